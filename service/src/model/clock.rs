//! The wall clock, and a steady one to doubt it by.

use tokio::time::Instant;

use super::time::Time;

/// The steady clock is the wall clock at start-up plus the time that has really passed. After a
/// jump, nothing tells which of the two is right, so what cannot be undone waits for both.
pub(crate) struct Clock {
    wall: Box<dyn Fn() -> Time + Send + Sync>,
    origin: (Time, Instant),
}

impl Clock {
    pub(crate) fn new(wall: impl Fn() -> Time + Send + Sync + 'static) -> Self {
        Self {
            origin: (wall(), Instant::now()),
            wall: Box::new(wall),
        }
    }

    pub(crate) fn now(&self) -> Time {
        (self.wall)()
    }

    /// A time that has come by both clocks.
    pub(crate) fn earliest(&self) -> Time {
        self.now().min(self.steady())
    }

    /// A time that neither clock has passed.
    pub(crate) fn latest(&self) -> Time {
        self.now().max(self.steady())
    }

    /// How far the wall clock has jumped since start-up, in seconds; negative for backwards.
    pub(crate) fn jumped(&self) -> f64 {
        self.now().0.saturating_sub(self.steady().0) as f64 / 1000.0
    }

    fn steady(&self) -> Time {
        self.origin.0.after(self.origin.1.elapsed())
    }
}
