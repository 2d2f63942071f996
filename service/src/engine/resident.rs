//! What a driver holds on the service's behalf, and lets go of when it is dropped here.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kemd_hsm_driver::{Handle, WrappedKey};

use super::job::Work;
use super::lane::Lane;

/// A key that a driver has loaded.
pub(super) struct Resident {
    pub(super) lane: Arc<Lane>,
    pub(super) handle: Handle,
    pub(super) memory_size: usize,
    /// That of one decapsulation.
    pub(super) work: Work,
    /// Whether the handle has died with the driver's process.
    is_lost: AtomicBool,
}

impl Resident {
    /// Blocks.
    pub(super) fn load(
        lane: &Arc<Lane>,
        key: &WrappedKey,
        work: Work,
    ) -> Result<Self, kemd_hsm_driver::Error> {
        let loaded = lane.custody.load(lane.driver, key)?;
        Ok(Self {
            lane: lane.clone(),
            handle: loaded.handle,
            memory_size: loaded.memory_size,
            work,
            is_lost: AtomicBool::new(false),
        })
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    pub(super) fn mark_lost(&self) {
        self.is_lost.store(true, Ordering::Relaxed);
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        let (driver, handle) = (self.lane.driver, self.handle);
        self.lane
            .later(move |custody| custody.unload(driver, handle));
    }
}

/// A new key pair that no store has been asked to commit. Dropping it erases it from its device.
pub(crate) struct Unsaved {
    lane: Arc<Lane>,
    key_pair: Option<Arc<WrappedKey>>,
}

impl Unsaved {
    pub(super) fn new(lane: Arc<Lane>, key_pair: Arc<WrappedKey>) -> Self {
        Self {
            lane,
            key_pair: Some(key_pair),
        }
    }

    pub(crate) fn keep(mut self) {
        self.key_pair = None;
    }
}

impl Drop for Unsaved {
    fn drop(&mut self) {
        let (driver, Some(key_pair)) = (self.lane.driver, self.key_pair.take()) else {
            return;
        };
        self.lane.later(move |custody| {
            if let Err(error) = custody.erase(driver, &key_pair) {
                tracing::warn!(%error, "an unused key pair was left on its device");
            }
        });
    }
}
