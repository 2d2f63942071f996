//! What the service tells about its work: audit records, metrics, traces and logs.
//!
//! All of it comes from one [`Report`] a call. A report has no place for a secret, or for whether
//! a ciphertext was valid.

mod audit;
pub(crate) mod logs;
mod metrics;
mod otlp;
mod traces;

use std::net::SocketAddr;
use std::time::Duration;

use kemd_core::Algorithm;
use kemd_formats::KeyName;

use self::audit::Audit;
pub(crate) use self::metrics::{LaneMetrics, Metrics};
pub(crate) use self::traces::TraceParent;
use self::traces::Traces;
use crate::install::settings::Settings;
use crate::model::error::Reason;
use crate::model::identity::Identity;

pub(crate) struct Telemetry {
    pub(crate) audit: Audit,
    pub(crate) metrics: Metrics,
    traces: Option<Traces>,
}

/// One finished call, or one group of items read from a stream.
pub(crate) struct Report<'a> {
    pub(crate) operation: &'static str,
    pub(crate) protocol: &'static str,
    pub(crate) request_id: &'a str,
    pub(crate) peer: Option<SocketAddr>,
    /// `None` if the caller could not be identified.
    pub(crate) caller: Option<&'a Identity>,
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

/// Fails where [`Telemetry::start`] would on the settings of traces, and contacts nothing.
pub(crate) fn check(settings: &Settings) -> anyhow::Result<()> {
    otlp::Exporter::new(&settings.traces).map(drop)
}

impl Telemetry {
    pub(crate) fn start(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self {
            audit: Audit::start(settings)?,
            metrics: Metrics::new(),
            traces: Traces::start(&settings.traces)?,
        })
    }

    pub(crate) fn report(&self, report: &Report<'_>) {
        self.audit.record(report);
        self.metrics.count(report);
        if let Some(traces) = &self.traces {
            traces.record(report);
        }
    }

    /// Writes out what is buffered, blocking for about `patience` at most.
    pub(crate) fn flush(&self, patience: Duration) {
        self.audit.flush(patience);
        if let Some(traces) = &self.traces {
            traces.flush(patience);
        }
    }
}
