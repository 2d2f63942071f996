//! Each device's rate, between the last two samples.

use std::collections::HashMap;

use kemd_hsm_driver::DeviceHealth;
use parking_lot::Mutex;
use tokio::time::Instant;

#[derive(Default)]
pub(crate) struct Throughput(Mutex<HashMap<(&'static str, String), Sample>>);

struct Sample {
    time: Instant,
    total: u64,
    rate: f64,
}

impl Throughput {
    pub(crate) fn of(&self, driver: &'static str, device: &str) -> f64 {
        let samples = self.0.lock();
        let sample = samples.get(&(driver, device.into()));
        sample.map_or(0.0, |sample| sample.rate)
    }

    pub(crate) fn sample(&self, devices: impl Iterator<Item = (&'static str, DeviceHealth)>) {
        for (driver, health) in devices {
            let (id, total) = ((driver, health.name), health.decapsulations);
            let (time, mut samples) = (Instant::now(), self.0.lock());
            let rate = samples.get(&id).map_or(0.0, |last| {
                total.saturating_sub(last.total) as f64 / (time - last.time).as_secs_f64()
            });
            samples.insert(id, Sample { time, total, rate });
        }
    }
}
