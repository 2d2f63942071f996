//! What the service tells about its work: audit records, metrics, traces and logs.
//!
//! All of it comes from one [`Report`] a call. A report has no place for a secret, or for whether
//! a ciphertext was valid.

mod audit;
pub(crate) mod logs;
mod metrics;
mod otlp;
mod report;
mod teams;
mod trace_parent;
mod traces;

use std::time::Duration;

use self::audit::Audit;
use self::metrics::TeamLabels;
pub(crate) use self::metrics::{LaneMetrics, Metrics};
pub(crate) use self::report::{Outcome, Report, Subject, Tally, outcome_name};
use self::teams::Teams;
pub(crate) use self::trace_parent::TraceParent;
use self::traces::Traces;
use crate::install::settings::Settings;
use crate::model::labels::Labels;

pub(crate) struct Telemetry {
    pub(crate) audit: Audit,
    pub(crate) metrics: Metrics,
    traces: Option<Traces>,
    teams: Option<Teams>,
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
            teams: Teams::new(&settings.metrics),
        })
    }

    pub(crate) fn report(&self, report: &Report<'_>) {
        self.audit.record(report);
        self.metrics.count(report);
        if let Some(traces) = &self.traces {
            traces.record(report);
        }
    }

    pub(crate) fn count_for_team(&self, labels: &Labels, operation: &'static str, items: u64) {
        if let Some(teams) = &self.teams {
            let labels = TeamLabels {
                team: teams.of(labels),
                operation,
            };
            self.metrics.team_items.get_or_create(&labels).inc_by(items);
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
