//! The calls that are now inside a vendor's module or on a card's bus.
//!
//! No thread can interrupt such a call, so a device's process ends itself when one lasts too long.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// When each began, oldest first.
static CALLS: Mutex<Vec<Instant>> = Mutex::new(Vec::new());

/// A call under way, until this is dropped.
pub(crate) struct Call(Instant);

pub(crate) fn enter() -> Call {
    let mut calls = CALLS.lock();
    let began = Instant::now();
    calls.push(began);
    Call(began)
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) fn longest_call() -> Duration {
    CALLS
        .lock()
        .first()
        .map_or(Duration::ZERO, Instant::elapsed)
}

impl Drop for Call {
    fn drop(&mut self) {
        let mut calls = CALLS.lock();
        if let Some(index) = calls.iter().position(|&began| began == self.0) {
            calls.remove(index);
        }
    }
}
