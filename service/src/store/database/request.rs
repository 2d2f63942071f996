//! What a connection can be asked to do.

use std::time::Duration;

use super::value::Value;

pub(super) enum Request {
    Begin(Access),
    /// One statement. Only this gives rows.
    Query(String, Vec<Value>),
    /// Several statements.
    Script(String),
}

#[derive(Clone, Copy)]
pub(crate) enum Access {
    /// Reads one unchanging state.
    Snapshot,
    /// Is durable once it has committed.
    Write,
}

/// The limits on one request.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    pub(crate) answer: Duration,
    /// Shorter, so that a wait for a lock is not taken for a dead connection.
    pub(crate) lock: Duration,
}

impl Patience {
    pub(crate) fn of(timeout: Duration) -> Self {
        Self {
            answer: timeout,
            lock: timeout / 4 * 3,
        }
    }

    /// How long a writer may fall silent. Shorter again, so that those who wait for it still succeed.
    pub(super) fn stall(self) -> Duration {
        self.answer / 2
    }
}

/// As both databases take a time limit. To them, 0 is special.
pub(super) fn milliseconds(limit: Duration) -> u64 {
    limit.as_millis().clamp(1, i32::MAX as u128) as u64
}
