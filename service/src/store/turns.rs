//! Writers take turns by caller, so that one caller's flood delays another by one write at most.

use tokio::sync::{Mutex, MutexGuard};

use crate::limits::{Held, Locks};

/// Each caller has a line of its own, and only the head of a line queues for the store. Tokio's
/// mutexes are first come, first served, which makes that a round robin.
#[derive(Default)]
pub(super) struct Turns {
    lines: Locks<String>,
    store: Mutex<()>,
}

pub(super) struct Turn<'a> {
    _store: MutexGuard<'a, ()>,
    _line: Held<'a, String>,
}

impl Turns {
    pub(super) async fn take(&self, caller: &str) -> Turn<'_> {
        let _line = self.lines.lock(caller.into()).await;
        Turn {
            _store: self.store.lock().await,
            _line,
        }
    }
}
