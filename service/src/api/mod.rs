//! The application layer: every call, written once for both protocols.
//!
//! Every key that a caller names passes [`Call::authorize`] before it is looked up.

mod backup;
mod call;
mod change;
mod decapsulate;
mod envelopes;
mod fields;
mod gauges;
mod information;
mod listing;
mod maintenance;
mod master_key;
mod new_versions;
mod operation;
mod schedules;
mod senders;
mod states;
mod stream;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tokio::sync::{Mutex, Semaphore};

pub(crate) use self::call::{Arrival, Call};
use self::change::KeyLocks;
pub(crate) use self::decapsulate::refuse_large_batch;
use self::gauges::Throughput;
pub(crate) use self::operation::{Kind, Operation, with_calls};
use crate::access::Access;
use crate::daemon::master_keys::MasterKeys;
use crate::engine::{Drivers, Engine};
use crate::install::settings::Settings;
use crate::keys::{Cache, UsageMeter, Vault};
use crate::limits::Budget;
use crate::model::identity::Identity;
use crate::telemetry::Telemetry;

pub(crate) struct App {
    pub(crate) settings: Settings,
    pub(crate) access: Access,
    pub(crate) telemetry: Arc<Telemetry>,
    master_keys: MasterKeys,
    vault: Arc<Vault>,
    cache: Cache,
    engine: Arc<Engine>,
    usage: UsageMeter,
    /// The bytes of requests and replies in flight.
    memory: Arc<Budget<Identity>>,
    key_locks: KeyLocks,
    rotating_master_key: Mutex<()>,
    backing_up: Arc<Semaphore>,
    /// Whether SQLite's log may still hold a destroyed key.
    scrub_due: AtomicBool,
    throughput: Throughput,
    started: Instant,
    stopping: AtomicBool,
}

impl App {
    pub(crate) async fn start(
        settings: Settings,
        access: Access,
        master_keys: MasterKeys,
        vault: Vault,
        drivers: Drivers,
    ) -> anyhow::Result<Arc<Self>> {
        let telemetry = Arc::new(Telemetry::start(&settings)?);
        let engine = Arc::new(Engine::start(drivers, &settings, &telemetry.metrics)?);
        let vault = Arc::new(vault);
        let app = Arc::new(Self {
            cache: Cache::new(vault.clone(), engine.clone(), &settings),
            memory: Budget::new(settings.limits.buffer_size.0),
            settings,
            access,
            telemetry,
            master_keys,
            vault,
            engine,
            usage: UsageMeter::default(),
            key_locks: KeyLocks::new(),
            rotating_master_key: Mutex::new(()),
            backing_up: Arc::new(Semaphore::new(1)),
            scrub_due: AtomicBool::new(true),
            throughput: Throughput::default(),
            started: Instant::now(),
            stopping: AtomicBool::new(false),
        });
        app.start_maintenance();
        Ok(app)
    }

    /// Whether to send this replica traffic. A failed card or token does not count, since the other
    /// keys still work.
    pub(crate) fn is_ready(&self) -> bool {
        self.why_unready().is_none()
    }

    pub(crate) fn why_unready(&self) -> Option<&'static str> {
        if self.stopping.load(Ordering::Relaxed) {
            Some("stopping")
        } else if self.cache.is_stale() {
            Some("the store does not answer")
        } else if self.telemetry.audit.admit().is_err() {
            Some("the audit log cannot be written")
        } else {
            None
        }
    }

    /// Turns unready. Calls are still served.
    pub(crate) fn announce_stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }

    /// Saves the use counts and closes the store.
    pub(crate) async fn close(&self) {
        self.usage.flush(&self.vault.store).await;
        self.vault.store.close().await;
    }
}

const RELEASE: &str = env!("CARGO_PKG_VERSION");
