//! A replica's keys on a real store and a custody that can hang, for tests on paused time.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use kemd_core::Backend;
use kemd_formats::KeyName;
use kemd_hsm_driver::custody::Custody;
use tempfile::TempDir;
use tokio::time::Instant;

use super::{Author, Keys, Lookup, Repository, Source, Step};
use crate::engine::Engine;
use crate::engine::testing::TestCustody;
use crate::install::settings::{AuditSink, Period, Settings};
use crate::limits::{Account, Limits};
use crate::model::clock::Clock;
use crate::model::holdings::Holdings;
use crate::model::identity::Identity;
use crate::model::placement::Placement;
use crate::model::record::{KeyRecord, State};
use crate::model::time::Time;
use crate::store::{Location, Store};
use crate::telemetry::Telemetry;

pub(crate) struct Rig {
    pub(crate) settings: Settings,
    pub(crate) custody: Arc<TestCustody>,
    pub(crate) engine: Arc<Engine>,
    pub(crate) keys: Arc<Keys>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) limits: Limits,
    pub(crate) account: Account,
    /// What the wall clock is wrong by, in milliseconds.
    pub(crate) clock_error: Arc<AtomicI64>,
    _directory: TempDir,
    _holds_time: mpsc::Sender<()>,
}

impl Rig {
    pub(crate) async fn new() -> Self {
        // While a blocking task runs, time moves only when a test says so. Otherwise it would leap
        // ahead whenever every task waits for a thread.
        let (_holds_time, held) = mpsc::channel();
        tokio::task::spawn_blocking(move || held.recv());

        let _directory = TempDir::new().unwrap();
        let mut settings = Settings {
            data_dir: _directory.path().into(),
            ..Settings::default()
        };
        settings.audit.sink = AuditSink::Off;
        settings.store.timeout = Period(10_000 * HOUR);
        settings.timeouts.request = Period(HOUR);

        let custody = TestCustody::new(Backend::detect(), |_| {});
        let location = Location::from_settings(&settings).unwrap();
        let store = Store::open(location, &settings.store).unwrap();
        let master_key = custody.master_keys().active.to_string();
        store.migrate(&master_key).await.unwrap();

        let telemetry = Arc::new(Telemetry::start(&settings).unwrap());
        let shared: Arc<dyn Custody> = custody.clone();
        let engine = Arc::new(Engine::start(&shared, None, 1 << 30, &telemetry.metrics).unwrap());
        let (clock_error, right) = (Arc::<AtomicI64>::default(), (Time::now(), Instant::now()));
        let error = clock_error.clone();
        let wall = move || Time(right.0.after(right.1.elapsed()).0 + error.load(Ordering::Relaxed));
        let (repository, clock) = (Repository::new(store, shared), Clock::new(wall));
        let quotas = Box::new(|owner: &Identity| match owner.as_str() {
            "pauper" => Holdings::default(),
            _ => Holdings::UNLIMITED,
        });
        let keys = Keys::new(repository, engine.clone(), clock, quotas, &settings);

        let limits = Limits::new(1 << 30);
        Self {
            account: limits.account(&Identity::from_record("a"), None).unwrap(),
            keys: Arc::new(keys),
            settings,
            custody,
            engine,
            telemetry,
            limits,
            clock_error,
            _directory,
            _holds_time,
        }
    }

    pub(crate) fn author(&self) -> Author<'_> {
        Author {
            account: &self.account,
            deadline: Instant::now() + HOUR,
            request_id: "",
            dry_run: false,
        }
    }

    pub(crate) fn lookup(&self) -> Lookup<'_> {
        Lookup {
            since: Instant::now(),
            account: &self.account,
        }
    }

    pub(crate) fn blank(&self, name: &str, placement: Placement) -> KeyRecord {
        let now = self.keys.lifecycle.clock.now();
        KeyRecord {
            placement,
            ..KeyRecord::blank(name.parse().unwrap(), self.account.identity(), now)
        }
    }

    pub(crate) async fn create(&self, name: &str, placement: Placement) -> KeyName {
        let (key, author) = (self.blank(name, placement), self.author());
        let created = (self.keys.lifecycle).create(&key, &Source::Generate(None), &author);
        created.await.unwrap().key.name
    }

    /// Takes a step with the first version.
    pub(crate) async fn take(&self, name: &KeyName, step: Step) {
        let (lifecycle, author) = (&self.keys.lifecycle, self.author());
        lifecycle.take_step(name, 1, step, &author).await.unwrap();
    }

    /// A key, and the state of its first version.
    pub(crate) async fn read(&self, name: &KeyName) -> (KeyRecord, State) {
        let mut view = self.keys.repository.latest();
        let key = view.existing_key(name).await.unwrap().record;
        let (first, _) = view.version_record(&key, 1).await.unwrap();
        (key, first.state)
    }

    /// Lets tasks and threads run, and time pass by `step` at a go, until something holds.
    pub(crate) async fn until(&self, step: Duration, holds: impl AsyncFn() -> bool) {
        let started = std::time::Instant::now();
        while !holds().await {
            assert!(started.elapsed().as_secs() < 120, "it never happened");
            tokio::time::advance(step).await;
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Rig {
    /// The runtime waits for its blocking tasks.
    fn drop(&mut self) {
        self.custody.hang_token(false);
    }
}

pub(crate) const HOUR: Duration = Duration::from_hours(1);
pub(crate) const DISABLE: Step = Step::Disable {
    allow_primary: true,
};
