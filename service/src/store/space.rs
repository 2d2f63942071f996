//! Whether the store's disk is full. Reads go on working, so nothing else would show it.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::database::{Kind, Outcome};

/// When a write last failed for lack of space.
#[derive(Default)]
pub(super) struct Space(Mutex<Option<Instant>>);

impl Space {
    pub(super) fn is_full(&self) -> bool {
        self.0.lock().is_some()
    }

    pub(super) fn watch<T>(&self, outcome: Outcome<T>) -> Outcome<T> {
        outcome.map_err(|failure| {
            if failure.kind != Kind::Full {
                return failure;
            }
            if self.0.lock().replace(Instant::now()).is_none() {
                tracing::error!(%failure, "the store's disk is full; no key can be changed or disabled until there is room");
            }
            Kind::Full.because(format!("its disk is full, or takes no writes ({failure})"))
        })
    }

    pub(super) fn key_was_written(&self) {
        self.clear(Duration::ZERO);
    }

    /// Use counts can fit where a key does not, so they prove little while changes still fail.
    pub(super) fn counts_were_written(&self) {
        self.clear(Duration::from_mins(10));
    }

    fn clear(&self, quiet: Duration) {
        if self
            .0
            .lock()
            .take_if(|failed| failed.elapsed() >= quiet)
            .is_some()
        {
            tracing::info!("the store's disk has room again");
        }
    }
}
