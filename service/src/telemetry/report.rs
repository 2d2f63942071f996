//! What is known of one finished call.

use std::net::SocketAddr;
use std::time::Duration;

use kemd_core::Algorithm;
use kemd_formats::KeyName;

use super::trace_parent::TraceParent;
use crate::model::error::Reason;
use crate::model::identity::{Credential, Identity};

/// One finished call, or one group of items read from a stream.
pub(crate) struct Report<'a> {
    pub(crate) operation: &'static str,
    pub(crate) protocol: &'static str,
    pub(crate) request_id: &'a str,
    pub(crate) peer: Option<SocketAddr>,
    /// `None` if the caller could not be identified.
    pub(crate) caller: Option<&'a Identity>,
    pub(crate) credential: Option<&'a Credential>,
    pub(crate) trace_parent: &'a TraceParent,
    pub(crate) duration: Duration,
    pub(crate) outcome: Outcome,
    pub(crate) dry_run: bool,
    /// At least one.
    pub(crate) tallies: &'a [Tally],
}

/// The items of a call that had the same subject and fared alike.
pub(crate) struct Tally {
    pub(crate) subject: Subject,
    pub(crate) outcome: Outcome,
    pub(crate) items: u64,
}

/// What a call or item was about, as far as it got.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Subject {
    pub(crate) version: Option<u32>,
    pub(crate) key: Option<KeyName>,
    pub(crate) algorithm: Option<Algorithm>,
    /// The driver that it was sent to.
    pub(crate) driver: Option<&'static str>,
}

pub(crate) type Outcome = Result<(), Reason>;

pub(crate) fn outcome_name(outcome: Outcome) -> &'static str {
    outcome.map_or_else(Reason::name, |()| "OK")
}
