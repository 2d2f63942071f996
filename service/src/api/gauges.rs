//! The figures that are read from the running service, not counted call by call.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Instant;

use kemd_hsm_driver::DeviceHealth;
use parking_lot::Mutex;

use super::{App, RELEASE};

/// Each device's rate, between the last two samples.
#[derive(Default)]
pub(super) struct Throughput(Mutex<HashMap<(&'static str, String), Sample>>);

#[derive(Clone, Copy)]
struct Sample {
    time: Instant,
    total: u64,
    rate: f64,
}

impl Throughput {
    pub(super) fn of(&self, driver: &'static str, device: &str) -> f64 {
        let samples = self.0.lock();
        let sample = samples.get(&(driver, device.into()));
        sample.map_or(0.0, |sample| sample.rate)
    }
}

impl App {
    /// Reads the gauges afresh and renders every metric.
    pub(crate) fn metrics(&self) -> String {
        let (metrics, audit) = (&self.telemetry.metrics, &self.telemetry.audit);
        metrics
            .build_info
            .get_or_create(&[
                ("version", RELEASE),
                ("backend", self.engine.backend.name()),
            ])
            .set(1);
        metrics.ready.set(self.is_ready().into());
        metrics
            .store_age_seconds
            .set(self.cache.age().as_secs_f64());
        metrics.cache_bytes.set(self.cache.memory_size() as i64);
        metrics.buffered_bytes.set(self.memory.used() as i64);
        metrics.audit_stalled.set(audit.is_stalled().into());
        metrics
            .audit_dropped_records
            .inner()
            .store(audit.dropped(), Ordering::Relaxed);
        for (driver, health) in self.devices() {
            metrics.set_device(driver, &health);
        }
        for (certificate, expires) in self.access.expiries() {
            metrics
                .certificate_expiry_timestamp_seconds
                .get_or_create(&[("certificate", certificate)])
                .set(expires.seconds());
        }
        for file in self.watched_files() {
            metrics
                .reload_failing
                .get_or_create(&[("file", file.name())])
                .set(file.is_failing().into());
        }
        metrics.render()
    }

    pub(super) fn sample_throughput(&self) {
        for (driver, health) in self.devices() {
            let (time, total) = (Instant::now(), health.decapsulations);
            let update = |last: &mut Sample| {
                let rate =
                    total.saturating_sub(last.total) as f64 / (time - last.time).as_secs_f64();
                *last = Sample { time, total, rate };
            };
            self.throughput
                .0
                .lock()
                .entry((driver, health.name))
                .and_modify(update)
                .or_insert(Sample {
                    time,
                    total,
                    rate: 0.0,
                });
        }
    }

    pub(super) fn devices(&self) -> impl Iterator<Item = (&'static str, DeviceHealth)> {
        self.engine.lanes().flat_map(|lane| {
            lane.driver
                .health()
                .into_iter()
                .map(|health| (lane.name(), health))
        })
    }
}
