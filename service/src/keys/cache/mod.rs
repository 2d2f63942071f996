//! The versions that this replica has loaded, kept in step with the store.
//!
//! A load runs in a task of its own, which every call that wants it shares, and which finishes even
//! if they all give up. A refusal is never older than the call that gets it: another replica may
//! have just created or enabled the version, or switched its key on.

mod parts;
mod shelf;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use kemd_core::EncapsulationKey;
use kemd_formats::KeyName;
use kemd_hsm_driver::custody::DriverKind;
use parking_lot::Mutex;
use tokio::time::Instant;

use self::parts::{Loaded, Loader, Part, Value};
use self::shelf::{Flight, Id, Shelf};
use super::repository::Repository;
use crate::engine::{Engine, Placed};
use crate::limits::{Account, LoadPermits, Reservation};
use crate::model::error::{Reason, Result};
use crate::model::identity::Identity;
use crate::model::record::KeyRecord;
use crate::store::Changed;

pub(crate) struct Cache {
    loader: Loader,
    shelf: Shelf,
    permits: LoadPermits,
    /// When the shelf was last known to be current.
    synced: Mutex<Instant>,
    max_staleness: Duration,
}

/// Who wants a key, and since when.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub(crate) since: Instant,
    pub(crate) account: &'a Account,
}

/// A version in use. It stays in memory even if the cache lets it go, so its caller is charged.
pub(crate) struct Pinned<H>(Arc<Loaded<H>>, Arc<Reservation<Identity>>);

impl Cache {
    pub(super) fn new(
        repository: Arc<Repository>,
        engine: Arc<Engine>,
        capacity: u64,
        max_staleness: Duration,
    ) -> Arc<Self> {
        Arc::new(Self {
            loader: Loader { repository, engine },
            shelf: Shelf::new(capacity),
            permits: LoadPermits::new(LOADS_AT_ONCE),
            synced: Mutex::new(Instant::now()),
            max_staleness,
        })
    }

    /// The public half of an enabled version; of the primary one for `None`.
    pub(crate) async fn public(
        self: &Arc<Self>,
        name: &KeyName,
        version: Option<u32>,
        lookup: Lookup<'_>,
    ) -> Result<Pinned<EncapsulationKey>> {
        self.require_current()?;
        let value = match version {
            Some(version) => self.half(name, version, Part::Public, lookup).await,
            None => Box::pin(self.primary(name, lookup)).await,
        };
        match value? {
            Value::Public(version) => Pinned::new(version, lookup.account),
            _ => unreachable!("a part has one kind of value"),
        }
    }

    /// The private half of an enabled version.
    pub(crate) async fn private(
        self: &Arc<Self>,
        name: &KeyName,
        version: u32,
        lookup: Lookup<'_>,
    ) -> Result<Pinned<Placed>> {
        self.require_current()?;
        match self.half(name, version, Part::Private, lookup).await? {
            Value::Private(version) => Pinned::new(version, lookup.account),
            _ => unreachable!("a part has one kind of value"),
        }
    }

    /// The private half of a version that is enabled or disabled. It is cached apart, so that no
    /// other use can come upon a disabled one.
    pub(crate) async fn to_rescue_from(
        self: &Arc<Self>,
        name: &KeyName,
        version: u32,
        lookup: Lookup<'_>,
    ) -> Result<Pinned<Placed>> {
        self.require_current()?;
        match self.half(name, version, Part::Rescue, lookup).await? {
            Value::Private(version) => Pinned::new(version, lookup.account),
            _ => unreachable!("a part has one kind of value"),
        }
    }

    /// Forgets what a poll that began at `read` found changed.
    pub(crate) fn catch_up(&self, changed: &Changed, read: Instant) {
        match changed {
            Changed::Keys(names) if names.is_empty() => {}
            Changed::Keys(names) => {
                let names: HashSet<_> = names.iter().map(String::as_str).collect();
                self.shelf.forget(|name| names.contains(name.as_str()));
            }
            Changed::Many | Changed::Forked => self.shelf.forget(|_| true),
        }
        *self.synced.lock() = read;
    }

    pub(crate) fn age(&self) -> Duration {
        self.synced.lock().elapsed()
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.age() > self.max_staleness
    }

    pub(crate) fn memory_size(&self) -> u64 {
        self.shelf.memory_size()
    }

    /// Drops what is cached of a key, so that its next use reads the store.
    pub(super) fn forget(&self, changed: &KeyName) {
        self.shelf.forget(|name| name == changed);
    }

    fn require_current(&self) -> Result<()> {
        if !self.is_stale() {
            return Ok(());
        }
        let error = Reason::StoreUnavailable.because(format!(
            "the key store has not answered for {} s, so cached keys are no longer trusted",
            self.age().as_secs()
        ));
        Err(error.retry_after(Duration::from_secs(1)))
    }

    /// The public half of the primary version.
    async fn primary(self: &Arc<Self>, name: &KeyName, lookup: Lookup<'_>) -> Result<Value> {
        let cached = self.key(name, lookup, |_| true).await?.primary_version;
        match self.half(name, cached, Part::Public, lookup).await {
            // It may have been replaced before it was disabled.
            Err(refusal) if refusal.reason == Reason::VersionNotEnabled => {
                let since = Instant::now();
                let key = self.key(name, Lookup { since, ..lookup }, |_| false);
                match key.await?.primary_version {
                    current if current == cached => Err(refusal),
                    current => self.half(name, current, Part::Public, lookup).await,
                }
            }
            found => found,
        }
    }

    async fn half(
        self: &Arc<Self>,
        name: &KeyName,
        version: u32,
        half: fn(u32) -> Part,
        lookup: Lookup<'_>,
    ) -> Result<Value> {
        let id = (name.clone(), half(version));
        if let Some((_, value)) = self.shelf.get(&id) {
            return Ok(value);
        }
        // Boxed, so that the futures of calls that hit the cache stay small.
        Box::pin(async {
            let has_it = |key: &KeyRecord| version <= key.latest_version;
            let key = self.key(name, lookup, has_it).await?;
            key.require_version(version)?;
            let is_private = matches!(id.1, Part::Private(_) | Part::Rescue(_));
            let driver = is_private.then(|| self.loader.engine.slowest(key.placement));
            let value = self.fetch(&id, driver, lookup, |_| true).await?;
            self.require_current().map(|()| value)
        })
        .await
    }

    async fn key(
        self: &Arc<Self>,
        name: &KeyName,
        lookup: Lookup<'_>,
        is_enough: impl Fn(&KeyRecord) -> bool,
    ) -> Result<Arc<KeyRecord>> {
        let is_enough = |value: &Value| matches!(value, Value::Key(key) if is_enough(key));
        let id = (name.clone(), Part::Key);
        match self.fetch(&id, None, lookup, is_enough).await? {
            Value::Key(key) => Ok(key),
            _ => unreachable!("a part has one kind of value"),
        }
    }

    /// A part that `is_enough`, or else whatever the store has said since the call began.
    async fn fetch(
        self: &Arc<Self>,
        id: &Id,
        driver: Option<DriverKind>,
        Lookup { since, account }: Lookup<'_>,
        is_enough: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let mut turn = None;
        loop {
            if let Some((read, value)) = self.shelf.get(id)
                && (read >= since || is_enough(&value))
            {
                return Ok(value);
            }
            let flight = match (self.shelf.flight(id), turn.take()) {
                (Some(flight), _) => flight,
                (None, Some(turn)) => {
                    account.spend_lookup()?;
                    self.start(id, driver, turn)
                }
                (None, None) => {
                    turn = Some(account.turn_to_load(driver).await);
                    continue;
                }
            };
            let landing = flight.landing().await?;
            let is_final = landing.read >= since
                || (landing.value.as_ref())
                    .map_or_else(|error| error.reason.is_retryable(), &is_enough);
            // This call began before the change, so it may count as having come first. Otherwise a
            // key that keeps changing would never load.
            if is_final && (!landing.is_overtaken || landing.read.elapsed() < OVERTAKEN_GRACE) {
                return landing.value;
            }
        }
    }

    /// The load keeps its caller's `turn`, so giving up on it frees nothing.
    fn start(
        self: &Arc<Self>,
        id: &Id,
        driver: Option<DriverKind>,
        turn: impl Send + 'static,
    ) -> Flight {
        let (flight, pilot) = self.shelf.board(id);
        let Some(pilot) = pilot else { return flight };
        let (cache, (name, part)) = (self.clone(), id.clone());
        tokio::spawn(async move {
            let _turns = (turn, cache.permits.take(driver).await);
            let read = Instant::now();
            // A record that would refuse the version is read again.
            let key = cache.shelf.key(&name).filter(|key| match part {
                Part::Key => false,
                Part::Public(version) | Part::Private(version) | Part::Rescue(version) => {
                    version <= key.latest_version && !key.disabled
                }
            });
            let value = cache.loader.load(&name, part, key).await;
            cache.shelf.land(pilot, read, value);
        });
        flight
    }
}

impl<H> Pinned<H> {
    fn new(version: Arc<Loaded<H>>, account: &Account) -> Result<Self> {
        let charge = account.share(&version.memory)?;
        Ok(Self(version, charge))
    }
}

impl<H> Clone for Pinned<H> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1.clone())
    }
}

impl<H> Deref for Pinned<H> {
    type Target = Loaded<H>;

    fn deref(&self) -> &Loaded<H> {
        &self.0
    }
}

/// For each driver, over all callers.
const LOADS_AT_ONCE: usize = 4;
const OVERTAKEN_GRACE: Duration = Duration::from_millis(500);
