//! Prometheus metrics. Every label value but a team's comes from the code or the settings.

use std::sync::atomic::Ordering;

use kemd_hsm_driver::DeviceHealth;
use prometheus_client::encoding::{EncodeLabelSet, prometheus_text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::report::{Outcome, Report, Subject, outcome_name};
use crate::model::error::Reason;

type By<const N: usize, M> = Family<[(&'static str, &'static str); N], M, fn() -> M>;
type ByDevice<M> = Family<DeviceLabels, M>;
type Seconds = Gauge<f64, std::sync::atomic::AtomicU64>;

/// Defines the metrics; each field's name and text are what Prometheus shows.
macro_rules! metrics {
    ($($name:ident: $type:ty $(= $make:expr)?, $help:literal;)*) => {
        pub(crate) struct Metrics {
            registry: Registry,
            $(pub(crate) $name: $type),*
        }

        impl Metrics {
            fn register() -> Self {
                let mut registry = Registry::with_prefix("kemd");
                $(
                    let $name: $type = metrics!(@make $($make)?);
                    registry.register(stringify!($name), $help, $name.clone());
                )*
                Self { registry, $($name),* }
            }
        }
    };
    (@make) => { Default::default() };
    (@make $make:expr) => { Family::new_with_constructor($make) };
}

metrics! {
    requests: Family<CallLabels, Counter>, "Calls finished; each group of items read from a stream counts as one";
    items: Family<CallLabels, Counter>, "Ciphertexts, messages and encapsulations handled";
    team_items: Family<TeamLabels, Counter>, "Items served, by the label that metrics.team_label names";
    refusals: By<1, Counter>, "Calls, and single items of batches and streams, that were refused";
    public_requests: By<1, Counter>, "Requests on the public port";
    request_duration_seconds: By<1, Histogram> = durations, "Time from a call's headers to its reply";
    queue_wait_seconds: By<1, Histogram> = durations, "Time that work waited for a driver";
    driver_duration_seconds: By<1, Histogram> = durations, "Time that a driver took over one batch";
    batch_size: By<1, Histogram> = sizes, "Items in one batch given to a driver";
    queued_items: By<1, Gauge>, "Items waiting for a driver";
    abandoned_items: By<1, Counter>, "Items dropped from the queue because their call had expired or gone";
    fallback_items: By<1, Counter>, "Items of auto keys that the software driver took over from the card";
    device_up: ByDevice<Gauge>, "Whether the device is taking work";
    device_slots: ByDevice<Gauge>, "Keys that the device can hold; 0 for no fixed number";
    device_slots_used: ByDevice<Gauge>, "Keys that the device holds";
    device_decapsulations: ByDevice<Counter>, "Ciphertexts that the device has decapsulated";
    device_faults: ByDevice<Counter>, "Faults of the device";
    device_resets: ByDevice<Counter>, "Resets of the device";
    store_age_seconds: Seconds, "Time since the cached keys were last known to be current";
    store_forks: Counter, "Times that the store's history was not the one that this replica had seen";
    store_full: Gauge, "Whether changes to keys fail because the store's disk is full";
    cache_bytes: Gauge, "Memory that the cached keys take";
    schedule_overdue_seconds: Seconds, "How late the most overdue scheduled rotation or destruction is";
    clock_jump_seconds: Seconds, "How far the wall clock has jumped since start-up; negative for backwards";
    reload_failing: By<1, Gauge>, "Whether the file is broken, so that its last good contents are in use";
    certificate_expiry_timestamp_seconds: By<1, Gauge>, "When the certificate expires";
    issuers_failing: Gauge, "Token issuers whose keys could not be fetched at the last try";
    last_backup_timestamp_seconds: Gauge, "When any replica last completed a backup; 0 for never";
    audit_stalled: Gauge, "Whether the audit log cannot be written";
    audit_dropped_records: Counter, "Audit records that were not kept";
    connections: Gauge, "Open connections to the API";
    connections_refused: By<1, Counter>, "Connections that were closed before their first call";
    buffered_bytes: Gauge, "Memory that requests and replies in flight take";
    ready: Gauge, "Whether this replica is taking work";
    build_info: By<2, Gauge>, "The release and the back end in use";
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct CallLabels {
    operation: &'static str,
    algorithm: &'static str,
    driver: &'static str,
    outcome: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct DeviceLabels {
    driver: &'static str,
    device: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(crate) struct TeamLabels {
    pub(super) team: String,
    pub(super) operation: &'static str,
}

/// The series of one driver's queue.
pub(crate) struct LaneMetrics {
    pub(crate) wait: Histogram,
    pub(crate) duration: Histogram,
    pub(crate) batch_size: Histogram,
    pub(crate) abandoned: Counter,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let metrics = Self::register();
        // A counter that first appears at 1 shows no increase, and an alert would miss it.
        for reason in Reason::ALL {
            drop(metrics.refusals.get_or_create(&[("reason", reason.name())]));
        }
        for cause in ["handshake", "timeout", "limit"] {
            drop(
                metrics
                    .connections_refused
                    .get_or_create(&[("cause", cause)]),
            );
        }
        metrics
    }

    pub(crate) fn lane(&self, driver: &'static str) -> LaneMetrics {
        let labels = [("driver", driver)];
        LaneMetrics {
            wait: self.queue_wait_seconds.get_or_create_owned(&labels),
            duration: self.driver_duration_seconds.get_or_create_owned(&labels),
            batch_size: self.batch_size.get_or_create_owned(&labels),
            abandoned: self.abandoned_items.get_or_create_owned(&labels),
        }
    }

    pub(crate) fn set_device(&self, driver: &'static str, health: &DeviceHealth) {
        let device = health.name.clone();
        let labels = DeviceLabels { driver, device };
        self.device_up
            .get_or_create(&labels)
            .set(health.healthy.into());
        self.device_slots
            .get_or_create(&labels)
            .set(health.slots as i64);
        self.device_slots_used
            .get_or_create(&labels)
            .set(health.slots_used as i64);
        for (family, total) in [
            (&self.device_decapsulations, health.decapsulations),
            (&self.device_faults, health.faults),
            (&self.device_resets, health.resets),
        ] {
            family
                .get_or_create(&labels)
                .inner()
                .store(total, Ordering::Relaxed);
        }
    }

    pub(super) fn count(&self, report: &Report<'_>) {
        let labels = |subject: &Subject, outcome: Outcome| CallLabels {
            operation: report.operation,
            algorithm: subject
                .algorithm
                .map_or("none", |algorithm| algorithm.name()),
            driver: subject.driver.unwrap_or("none"),
            outcome: outcome_name(outcome),
        };
        self.requests
            .get_or_create(&labels(&report.tallies[0].subject, report.outcome))
            .inc();
        self.request_duration_seconds
            .get_or_create(&[("operation", report.operation)])
            .observe(report.duration.as_secs_f64());
        for tally in report.tallies {
            if tally.items > 0 {
                self.items
                    .get_or_create(&labels(&tally.subject, tally.outcome))
                    .inc_by(tally.items);
            }
            if let Err(reason) = tally.outcome {
                self.refusals
                    .get_or_create(&[("reason", reason.name())])
                    .inc_by(tally.items.max(1));
            }
        }
    }

    /// The Prometheus text format, which every scraper and `promtool` read.
    pub(crate) fn render(&self) -> String {
        let mut text = String::new();
        prometheus_text::encode(&mut text, &self.registry).expect("writing to memory cannot fail");
        text
    }
}

/// 25 µs to 13 s.
fn durations() -> Histogram {
    Histogram::new(exponential_buckets(25e-6, 2.0, 20))
}

fn sizes() -> Histogram {
    Histogram::new(exponential_buckets(1.0, 2.0, 8))
}
