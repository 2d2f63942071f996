//! How many keys may be loading at once.

use std::sync::Arc;

use kemd_hsm_driver::custody::DriverKind;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Each driver has permits of its own, so that one which hangs holds up no other's keys.
pub(crate) struct LoadPermits([Arc<Semaphore>; 5]);

impl LoadPermits {
    pub(crate) fn new(each: usize) -> Self {
        Self(std::array::from_fn(|_| Arc::new(Semaphore::new(each))))
    }

    /// `None` is for records and public keys, which need no driver.
    pub(crate) async fn take(&self, driver: Option<DriverKind>) -> OwnedSemaphorePermit {
        let permits = match driver {
            None => &self.0[0],
            Some(DriverKind::Software) => &self.0[1],
            Some(DriverKind::Card) => &self.0[2],
            Some(DriverKind::Pkcs11) => &self.0[3],
            Some(DriverKind::Sealed) => &self.0[4],
        };
        let permit = permits.clone().acquire_owned().await;
        permit.expect("the semaphore is never closed")
    }
}
