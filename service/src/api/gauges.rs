//! The figures that no call's report holds.

use std::sync::atomic::Ordering;

use super::app::{App, RELEASE};
use super::call::Call;
use crate::model::record::KeyRecord;

impl App {
    pub(super) fn count_for_team(&self, call: &Call, key: &KeyRecord, items: u64) {
        (self.telemetry).count_for_team(&key.labels, call.arrival.operation.name(), items);
    }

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
            .set(self.keys.cache.age().as_secs_f64());
        metrics
            .store_full
            .set(self.keys.repository.is_full().into());
        metrics
            .cache_bytes
            .set(self.keys.cache.memory_size() as i64);
        metrics.buffered_bytes.set(self.limits.memory_used() as i64);
        metrics.audit_stalled.set(audit.is_stalled().into());
        metrics
            .audit_dropped_records
            .inner()
            .store(audit.dropped(), Ordering::Relaxed);
        for lane in self.engine.lanes() {
            (metrics.queued_items)
                .get_or_create(&[("driver", lane.driver.name())])
                .set(lane.queued_items() as i64);
        }
        for (driver, health) in self.engine.devices() {
            metrics.set_device(driver, &health);
        }
        for (certificate, expires) in self.access.expiries() {
            metrics
                .certificate_expiry_timestamp_seconds
                .get_or_create(&[("certificate", certificate)])
                .set(expires.seconds());
        }
        for (file, is_failing) in self.watched_files() {
            metrics
                .reload_failing
                .get_or_create(&[("file", file)])
                .set(is_failing.into());
        }
        metrics
            .issuers_failing
            .set(self.access.failing_issuers() as i64);
        metrics.render()
    }
}
