//! Writers take turns by caller, so that one caller's flood delays another by one write at most.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::{Mutex, MutexGuard, OwnedMutexGuard};

/// Each caller has a line of its own, and only the head of a line queues for the store. Tokio's
/// mutexes are first come, first served, which makes that a round robin.
#[derive(Default)]
pub(super) struct Turns {
    lines: parking_lot::Mutex<HashMap<String, Line>>,
    store: Mutex<()>,
}

pub(super) struct Turn<'a> {
    _store: MutexGuard<'a, ()>,
    _line: OwnedMutexGuard<()>,
    _place: Place<'a>,
}

#[derive(Default)]
struct Line {
    head: Arc<Mutex<()>>,
    length: usize,
}

/// Keeps a line alive for as long as someone is in it.
struct Place<'a> {
    turns: &'a Turns,
    caller: String,
}

impl Turns {
    pub(super) async fn take(&self, caller: &str) -> Turn<'_> {
        let head = {
            let mut lines = self.lines.lock();
            let line = lines.entry(caller.into()).or_default();
            line.length += 1;
            line.head.clone()
        };
        let _place = Place {
            turns: self,
            caller: caller.into(),
        };
        let _line = head.lock_owned().await;
        Turn {
            _store: self.store.lock().await,
            _line,
            _place,
        }
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut lines = self.turns.lines.lock();
        if let Some(line) = lines.get_mut(&self.caller) {
            line.length -= 1;
            if line.length == 0 {
                lines.remove(&self.caller);
            }
        }
    }
}
