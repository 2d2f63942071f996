//! One call, from admission to its report: who made it, what it may touch, and what it used.

use std::sync::Arc;
use std::time::Instant;

use http::HeaderValue;
use kemd_formats::KeyName;
use parking_lot::Mutex;

use super::app::App;
use super::fields;
use super::operation::{Kind, Operation};
use super::tally::{self, Fared};
use crate::access::{Caller, Permissions, Right, Session};
use crate::engine::Ticket;
use crate::keys::{Author, Lookup};
use crate::limits::{Account, Reservation};
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::Identity;
use crate::telemetry::{Outcome, Report, Subject, Tally, Telemetry, TraceParent};

/// What the transport knows of a call before its body.
#[derive(Clone)]
pub(crate) struct Arrival {
    pub(crate) operation: Operation,
    pub(crate) protocol: &'static str,
    pub(crate) request_id: HeaderValue,
    pub(crate) trace_parent: TraceParent,
    pub(crate) session: Arc<Session>,
    pub(crate) authorization: Option<HeaderValue>,
    pub(crate) started: Instant,
    pub(crate) deadline: Instant,
}

/// An admitted call. It is reported exactly once: when it is settled, or else when it is dropped.
pub(crate) struct Call {
    pub(crate) arrival: Arrival,
    pub(super) caller: Arc<Caller>,
    pub(super) permissions: Arc<Permissions>,
    account: Account,
    memory: Mutex<Reservation<Identity>>,
    /// `None` once reported.
    notes: Mutex<Option<Notes>>,
    telemetry: Arc<Telemetry>,
}

#[derive(Default)]
struct Notes {
    subject: Subject,
    dry_run: bool,
    tallies: Vec<Tally>,
}

impl App {
    /// Identifies the caller and makes room for the call. A refusal has been reported.
    pub(crate) fn admit(&self, arrival: Arrival) -> Result<Call> {
        let refuse = |caller: Option<&Caller>, error: &Error| {
            arrival.report(&self.telemetry, caller, Notes::default(), Err(error.reason))
        };
        self.telemetry
            .audit
            .admit()
            .inspect_err(|error| refuse(None, error))?;
        let authorization = arrival.authorization.as_ref().map(HeaderValue::as_bytes);
        let caller = self
            .access
            .authenticate(&arrival.session, authorization)
            .inspect_err(|error| refuse(None, error))?;
        let permissions =
            (self.access.policy()).permissions(&caller.identity, caller.claims.as_ref());
        let account = (self.limits).account(&caller.identity, permissions.work_per_second);
        let (memory, account) = account
            .and_then(|account| Ok((account.reserve(CALL_OVERHEAD)?, account)))
            .inspect_err(|error| refuse(Some(&*caller), error))?;

        let call = Call {
            permissions,
            account,
            caller,
            arrival,
            memory: Mutex::new(memory),
            notes: Mutex::new(Some(Notes::default())),
            telemetry: self.telemetry.clone(),
        };
        let operation = call.arrival.operation;
        let checks = || {
            // A data call pays by the item, but a caller in debt is turned away unread.
            let is_data = operation.kind() == Kind::Data;
            call.spend(if is_data { 0 } else { CONTROL_WORK })?;
            if operation.right().is_some_and(Right::is_global) {
                call.require_right()?;
            }
            Ok::<_, Error>(())
        };
        checks().inspect_err(|error| call.settle(Err(error.reason)))?;
        Ok(call)
    }
}

impl Call {
    pub(crate) fn identity(&self) -> &Identity {
        &self.caller.identity
    }

    /// Counts memory against the caller's share, until the reply has been sent.
    pub(crate) fn hold(&self, bytes: usize) -> Result<()> {
        self.account.grow(&mut self.memory.lock(), bytes)
    }

    /// Gives up on `work` at the call's deadline.
    pub(crate) async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let late = |_| {
            Reason::DeadlineExceeded.because("the deadline passed before the call was answered")
        };
        tokio::time::timeout_at(self.arrival.deadline.into(), work)
            .await
            .map_err(late)?
    }

    pub(crate) fn settle(&self, outcome: Outcome) {
        let Some(notes) = self.notes.lock().take() else {
            return;
        };
        let has_paid = self.arrival.operation.kind() != Kind::Data || !notes.tallies.is_empty();
        if !has_paid && outcome.is_err_and(|reason| reason != Reason::RateLimited) {
            self.account.owe(CONTROL_WORK);
        }
        (self.arrival).report(&self.telemetry, Some(&self.caller), notes, outcome);
    }

    /// Settles the call by its result, and passes that on.
    pub(crate) fn settled<T>(&self, result: Result<T>) -> Result<T> {
        self.settle(outcome_of(&result));
        result
    }

    /// The key that the call names, if the caller has the call's right on it. The answer does not
    /// depend on whether the key exists.
    pub(super) fn key(&self, name: &str) -> Result<KeyName> {
        let name = parse_key_name(name)?;
        self.note(|notes| notes.subject.key = Some(name.clone()));
        self.authorize(&name)?;
        Ok(name)
    }

    /// As [`key`](Self::key), for a call that must also name a version.
    pub(super) fn key_version(&self, name: &str, version: u32) -> Result<KeyName> {
        self.note(|notes| notes.subject.version = Some(version).filter(|&version| version > 0));
        let name = self.key(name)?;
        require_version(version)?;
        Ok(name)
    }

    pub(super) fn authorize(&self, name: &KeyName) -> Result<()> {
        let right = self.arrival.operation.right();
        right.map_or(Ok(()), |right| self.authorize_for(right, name))
    }

    pub(super) fn authorize_for(&self, right: Right, name: &KeyName) -> Result<()> {
        if self.permissions.allows(right, name) {
            return Ok(());
        }
        Err(self.denied(format_args!("{right} right on key {name}")))
    }

    /// For calls that name no key: the caller must have the call's right on at least one.
    pub(super) fn require_right(&self) -> Result<()> {
        match self.arrival.operation.right() {
            Some(right) if !self.permissions.has(right) => {
                Err(self.denied(format_args!("{right} right")))
            }
            _ => Ok(()),
        }
    }

    /// What can be known of the caller's right before the body is read. `key` is the one that the
    /// path names.
    pub(crate) fn check_right_early(&self, key: Option<&str>) -> Result<()> {
        match key {
            Some(name) => self.key(name).map(drop),
            None => self.require_right(),
        }
    }

    /// Counts work that has already been done against the caller's rate limit.
    pub(crate) fn owe(&self, work: u64) {
        self.account.owe(work);
    }

    /// Counts work against the caller's rate limit.
    pub(crate) fn spend(&self, work: u64) -> Result<()> {
        self.account.spend(work)
    }

    /// The caller, as the author of a change.
    pub(super) fn author<'a>(&'a self, request_id: &'a str, dry_run: bool) -> Result<Author<'a>> {
        self.note(|notes| notes.dry_run = dry_run);
        Ok(Author {
            account: &self.account,
            deadline: self.arrival.deadline.into(),
            request_id: fields::request_id(request_id)?,
            dry_run,
        })
    }

    pub(super) fn ticket(&self) -> Ticket {
        Ticket {
            caller: self.identity().clone(),
            deadline: self.arrival.deadline,
        }
    }

    pub(super) fn lookup(&self) -> Lookup<'_> {
        Lookup {
            since: self.arrival.started.into(),
            account: &self.account,
        }
    }

    pub(super) fn note_version(&self, version: u32, algorithm: kemd_core::Algorithm) {
        self.note(|notes| {
            (notes.subject.version, notes.subject.algorithm) = (Some(version), Some(algorithm))
        });
    }

    /// Notes how each item fared.
    pub(super) fn tally<'a>(&self, items: impl IntoIterator<Item = Fared<'a>>) {
        self.note(|notes| tally::count(items, &mut notes.tallies));
    }

    /// Charges for and records the items that a protocol refused by itself.
    pub(crate) fn refuse_items(&self, reasons: &[Reason]) -> Result<()> {
        let mut subject = Subject::default();
        self.note(|notes| subject = notes.subject.clone());
        self.tally(reasons.iter().map(|&reason| Fared {
            subject: &subject,
            outcome: Err(reason),
            len: 0,
        }));
        self.owe(reasons.len() as u64);
        self.hold(reasons.len() * ITEM_OVERHEAD)
    }

    /// Adds a line for a key that the call touched, but whose items these were not.
    pub(super) fn mention(&self, subject: Subject) {
        let (outcome, items) = (Ok(()), 0);
        self.note(|notes| {
            notes.tallies.push(Tally {
                subject,
                outcome,
                items,
            })
        });
    }

    fn note(&self, write: impl FnOnce(&mut Notes)) {
        if let Some(notes) = &mut *self.notes.lock() {
            write(notes);
        }
    }

    fn denied(&self, what: std::fmt::Arguments<'_>) -> Error {
        Reason::PermissionDenied.because(format!(
            "{} lacks the {what}; the policy must grant it, and not deny it",
            self.identity()
        ))
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.settle(Err(Reason::Cancelled));
    }
}

impl Arrival {
    fn report(
        &self,
        telemetry: &Telemetry,
        caller: Option<&Caller>,
        notes: Notes,
        outcome: Outcome,
    ) {
        // A call can fail after its items were served, and must then show as failed.
        let mut tallies = notes.tallies;
        let items_served = tallies.iter().all(|tally| tally.outcome.is_ok());
        if tallies.is_empty() || (outcome.is_err() && items_served) {
            tallies.push(Tally {
                subject: notes.subject,
                outcome,
                items: 0,
            });
        }
        telemetry.report(&Report {
            operation: self.operation.name(),
            protocol: self.protocol,
            request_id: self.request_id.to_str().unwrap_or_default(),
            peer: Some(self.session.peer),
            caller: caller.map(|caller| &caller.identity),
            credential: caller.map(|caller| &caller.credential),
            trace_parent: &self.trace_parent,
            duration: self.started.elapsed(),
            outcome,
            dry_run: notes.dry_run,
            tallies: &tallies,
        });
    }
}

pub(super) fn outcome_of<T>(result: &Result<T>) -> Outcome {
    result.as_ref().map(drop).map_err(|error| error.reason)
}

pub(super) fn parse_key_name(name: &str) -> Result<KeyName> {
    name.parse()
        .map_err(|error| Reason::InvalidKeyName.because(error))
}

pub(super) fn require_version(version: u32) -> Result<()> {
    match version {
        0 => Err(Reason::VersionRequired
            .because("name the version, counting from 1; there is no \"latest\"")),
        _ => Ok(()),
    }
}

/// The memory of a call's bookkeeping and of a small reply.
const CALL_OVERHEAD: usize = 8 << 10;
/// The memory of one item's bookkeeping and reply.
pub(super) const ITEM_OVERHEAD: usize = 512;
/// What a call that uses no key, or is refused before its items, counts as in a rate limit.
const CONTROL_WORK: u64 = 10;
