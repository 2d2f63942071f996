//! The parts of a running replica that calls use.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tokio::sync::Semaphore;

use crate::access::Access;
use crate::engine::Engine;
use crate::install::settings::Settings;
use crate::keys::Keys;
use crate::limits::{Limits, Strangers};
use crate::telemetry::Telemetry;

pub(crate) struct App {
    pub(crate) settings: Settings,
    pub(crate) access: Arc<Access>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(super) limits: Limits,
    pub(super) strangers: Strangers,
    pub(super) handshakes: Strangers,
    pub(super) keys: Arc<Keys>,
    pub(super) engine: Arc<Engine>,
    pub(super) backing_up: Arc<Semaphore>,
    pub(super) started: Instant,
    stopping: AtomicBool,
}

impl App {
    pub(crate) fn new(
        settings: Settings,
        (access, limits): (Arc<Access>, Limits),
        (keys, engine): (Arc<Keys>, Arc<Engine>),
        telemetry: Arc<Telemetry>,
    ) -> Self {
        Self {
            settings,
            access,
            telemetry,
            limits,
            strangers: Strangers::new(),
            handshakes: Strangers::new(),
            keys,
            engine,
            backing_up: Arc::new(Semaphore::new(1)),
            started: Instant::now(),
            stopping: AtomicBool::new(false),
        }
    }

    /// Whether to send this replica traffic. A failed card or token does not count, since the other
    /// keys still work.
    pub(crate) fn is_ready(&self) -> bool {
        self.why_unready().is_none()
    }

    pub(crate) fn why_unready(&self) -> Option<&'static str> {
        if self.stopping.load(Ordering::Relaxed) {
            Some("stopping")
        } else if !self.engine.software().health().iter().all(|it| it.healthy) {
            Some("the key process does not answer")
        } else if self.keys.cache.is_stale() {
            Some("the store does not answer")
        } else if self.telemetry.audit.admit().is_err() {
            Some("the audit log cannot be written")
        } else if self.access.awaits_token_keys() {
            Some("a token issuer's keys have not been fetched yet")
        } else {
            None
        }
    }

    /// Turns unready. Calls are still served.
    pub(crate) fn announce_stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }

    /// Each file that is followed, and whether it is broken.
    pub(super) fn watched_files(&self) -> impl Iterator<Item = (&'static str, bool)> {
        let files = self.access.watched().into_iter();
        let master_key = ("master_key", self.keys.repository.master_keys.is_failing());
        (files.map(|file| (file.name(), file.is_failing()))).chain([master_key])
    }
}

pub(super) const RELEASE: &str = env!("CARGO_PKG_VERSION");
