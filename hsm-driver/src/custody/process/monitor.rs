//! The health of another process's devices, with counts that run on across its restarts.

use std::collections::HashMap;

use super::protocol::Description;
use crate::custody::DriverKind;
use crate::{DeviceHealth, Error};

pub(super) struct Devices {
    life: u64,
    /// Why the process is out of reach, if it is.
    lost: Option<String>,
    drivers: HashMap<DriverKind, Vec<Device>>,
}

struct Device {
    now: DeviceHealth,
    /// Its counts are those of the process's earlier lives.
    before: DeviceHealth,
}

impl Devices {
    pub(super) fn new(description: &Description) -> Self {
        let drivers = description.drivers.0.iter().map(|driver| {
            let devices = driver.devices.0.iter().map(|health| Device {
                now: health.0.clone(),
                before: DeviceHealth::default(),
            });
            (driver.kind, devices.collect())
        });
        Self {
            life: description.life,
            lost: None,
            drivers: drivers.collect(),
        }
    }

    pub(super) fn of(&self, driver: DriverKind) -> Vec<DeviceHealth> {
        let devices = self.drivers.get(&driver).into_iter().flatten();
        let report = |device: &Device| {
            let mut health = device.total();
            if let Some(cause) = &self.lost {
                (health.healthy, health.detail, health.slots_used) = (false, cause.clone(), 0);
            }
            health
        };
        devices.map(report).collect()
    }

    pub(super) fn update(&mut self, description: &Description) {
        if self.life != description.life {
            self.count_fault();
            for device in self.drivers.values_mut().flatten() {
                device.before = device.total();
                device.before.resets = device.before.resets.saturating_add(1);
            }
        }
        (self.life, self.lost) = (description.life, None);
        for driver in &description.drivers.0 {
            let known = self.drivers.get_mut(&driver.kind).into_iter().flatten();
            known
                .zip(&driver.devices.0)
                .for_each(|(device, health)| device.now = health.0.clone());
        }
    }

    pub(super) fn lose(&mut self, cause: &Error) {
        self.count_fault();
        self.lost = Some(cause.to_string());
    }

    /// Once for each absence.
    fn count_fault(&mut self) {
        if self.lost.is_none() {
            for Device { before, .. } in self.drivers.values_mut().flatten() {
                before.faults = before.faults.saturating_add(1);
            }
        }
    }
}

impl Device {
    fn total(&self) -> DeviceHealth {
        let Self { now, before } = self;
        DeviceHealth {
            decapsulations: now.decapsulations.saturating_add(before.decapsulations),
            faults: now.faults.saturating_add(before.faults),
            resets: now.resets.saturating_add(before.resets),
            ..now.clone()
        }
    }
}
