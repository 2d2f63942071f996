//! The versions that this replica has loaded, bounded in bytes and kept in step with the store.
//!
//! Loading a key and forgetting it take the same lock. So a change that commits during a load is
//! forgotten after it, and a stale entry cannot outlive the poll that reports the change.
//!
//! A refusal is never served from memory older than the call: another replica may have just
//! created or enabled the version. Calls that were waiting together share one lookup.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use kemd_core::EncapsulationKey;
use kemd_formats::KeyName;
use quick_cache::sync::DefaultLifecycle;
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use tokio::sync::{Mutex, MutexGuard, Semaphore};

use super::vault::about;
use super::{
    KeyRecord, State, StoredVersion, Vault, VersionRecord, key_not_found, version_not_found,
};
use crate::access::Permissions;
use crate::engine::{Engine, Placed};
use crate::install::settings::Settings;
use crate::model::error::{Error, Reason, Result};
use crate::store::Changed;

pub(crate) struct Cache {
    vault: Arc<Vault>,
    engine: Arc<Engine>,
    /// Version 0 stands for the key itself.
    entries: quick_cache::sync::Cache<(KeyName, u32), Entry, ByMemory>,
    locks: [Mutex<Option<Miss>>; LOCKS],
    lock_hasher: RandomState,
    loading: Semaphore,
    /// When the entries were last known to be current.
    synced: parking_lot::Mutex<Instant>,
    max_staleness: Duration,
}

/// An enabled version, ready for use.
pub(crate) struct LoadedVersion {
    pub(crate) key: Arc<KeyRecord>,
    pub(crate) record: VersionRecord,
    pub(crate) private_key: Placed,
    pub(crate) public_key: EncapsulationKey,
}

/// Who wants a key, and since when.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub(crate) since: Instant,
    pub(crate) permissions: &'a Permissions,
}

#[derive(Clone)]
struct Entry {
    /// When the query that gave it began.
    read: Instant,
    key: Arc<KeyRecord>,
    version: Option<Result<Arc<LoadedVersion>>>,
}

/// The last lookup under a lock that found no key.
struct Miss {
    name: KeyName,
    read: Instant,
}

impl Cache {
    pub(crate) fn new(vault: Arc<Vault>, engine: Arc<Engine>, settings: &Settings) -> Self {
        let capacity = settings.keys.cache_size.0;
        // One shard, because an entry must fit in its shard and some take tens of megabytes.
        let options = OptionsBuilder::new()
            .shards(1)
            .weight_capacity(capacity)
            .estimated_items_capacity((capacity / 32_768) as usize)
            .build();
        let options = options.expect("both capacities are set");
        Self {
            vault,
            engine,
            entries: quick_cache::sync::Cache::with_options(
                options,
                ByMemory,
                DefaultHashBuilder::default(),
                DefaultLifecycle::default(),
            ),
            locks: std::array::from_fn(|_| Mutex::new(None)),
            lock_hasher: RandomState::new(),
            loading: Semaphore::new(MAX_LOADING),
            synced: parking_lot::Mutex::new(Instant::now()),
            max_staleness: settings.store.max_staleness.0,
        }
    }

    /// An enabled version; the primary one for `None`.
    pub(crate) async fn version(
        &self,
        name: &KeyName,
        version: Option<u32>,
        lookup: Lookup<'_>,
    ) -> Result<Arc<LoadedVersion>> {
        if self.is_stale() {
            let message = format!(
                "the key store has not answered for {} s, so cached keys are no longer trusted",
                self.age().as_secs()
            );
            return Err(Reason::StoreUnavailable
                .because(message)
                .retry_after(Duration::from_secs(1)));
        }
        if let Some(answer) = self.cached(name, version, lookup.since) {
            return answer;
        }
        // Boxed, so that the futures of calls that hit the cache stay small.
        Box::pin(self.look_up(name, version, lookup)).await
    }

    /// Drops what is cached of some keys, so that their next use reads the store.
    pub(crate) async fn forget(&self, names: &[KeyName]) {
        for name in names {
            // Wait for a load that may have read the store before the change.
            *self.lock(name).await = None;
        }
        let names: HashSet<_> = names.iter().collect();
        self.entries.retain(|(name, _), _| !names.contains(name));
    }

    /// Forgets what a poll that began at `read` found changed.
    pub(crate) async fn catch_up(&self, changed: Changed, read: Instant) {
        match changed {
            Changed::Keys(names) if names.is_empty() => {}
            Changed::Keys(names) => {
                let names: Vec<_> = names.iter().filter_map(|name| name.parse().ok()).collect();
                self.forget(&names).await;
            }
            Changed::Many | Changed::Forked => self.forget_all().await,
        }
        *self.synced.lock() = read;
    }

    async fn forget_all(&self) {
        for lock in &self.locks {
            *lock.lock().await = None;
        }
        self.entries.clear();
    }

    pub(crate) fn age(&self) -> Duration {
        self.synced.lock().elapsed()
    }

    pub(crate) fn is_stale(&self) -> bool {
        self.age() > self.max_staleness
    }

    pub(crate) fn memory_size(&self) -> u64 {
        self.entries.weight()
    }

    fn cached(
        &self,
        name: &KeyName,
        version: Option<u32>,
        since: Instant,
    ) -> Option<Result<Arc<LoadedVersion>>> {
        let key = || self.entries.get(&(name.clone(), 0));
        let version = version.or_else(|| Some(key()?.key.primary_version))?;
        match self.entries.get(&(name.clone(), version)) {
            Some(Entry {
                version: Some(answer),
                read,
                ..
            }) => (answer.is_ok() || read >= since).then_some(answer),
            _ => {
                let Entry { key, read, .. } = key()?;
                (read >= since && version > key.latest_version)
                    .then(|| Err(version_not_found(&key, version)))
            }
        }
    }

    async fn look_up(
        &self,
        name: &KeyName,
        version: Option<u32>,
        lookup: Lookup<'_>,
    ) -> Result<Arc<LoadedVersion>> {
        // So few at a time that one caller cannot take all the locks, or all the loading.
        let _turn = lookup.permissions.loading.acquire().await;
        let mut miss = self.lock(name).await;
        if let Some(answer) = self.cached(name, version, lookup.since) {
            return answer;
        }
        if miss
            .as_ref()
            .is_some_and(|miss| miss.name == *name && miss.read >= lookup.since)
        {
            return Err(key_not_found(name));
        }
        let throttled = |wait| {
            Reason::RateLimited
                .because("you have asked for too many uncached keys; retry shortly")
                .retry_after(wait)
        };
        lookup
            .permissions
            .lookups
            .spend(1, Instant::now())
            .map_err(throttled)?;

        let _loading = self.loading.acquire().await;
        let read = Instant::now();
        let Some(key) = self.vault.key(name).await?.map(|key| Arc::new(key.record)) else {
            *miss = Some(Miss {
                name: name.clone(),
                read,
            });
            return Err(key_not_found(name));
        };
        self.entries.insert(
            (name.clone(), 0),
            Entry {
                read,
                key: key.clone(),
                version: None,
            },
        );

        let version = version.unwrap_or(key.primary_version);
        if version > key.latest_version {
            return Err(version_not_found(&key, version));
        }
        let answer = self.load(key.clone(), version).await;
        self.entries.insert(
            (name.clone(), version),
            Entry {
                read,
                key,
                version: Some(answer.clone()),
            },
        );
        answer
    }

    async fn load(&self, key: Arc<KeyRecord>, version: u32) -> Result<Arc<LoadedVersion>> {
        let StoredVersion { record, key_pair } = self.vault.version(&key, version).await?;
        let key_pair = key_pair
            .filter(|_| record.state == State::Enabled)
            .ok_or_else(|| not_enabled(&record))?;
        let (engine, placement) = (self.engine.clone(), key.placement);
        let prepare = move || {
            let private_key = engine.load(placement, &key_pair)?;
            let public_key = EncapsulationKey::from_bytes(
                key_pair.algorithm,
                engine.backend,
                &key_pair.public_key,
            );
            Ok((
                private_key,
                public_key.map_err(kemd_hsm_driver::Error::from)?,
            ))
        };
        let (private_key, public_key) = tokio::task::spawn_blocking(prepare)
            .await?
            .map_err(about(&key.name, version))?;
        Ok(Arc::new(LoadedVersion {
            key,
            record,
            private_key,
            public_key,
        }))
    }

    async fn lock(&self, name: &KeyName) -> MutexGuard<'_, Option<Miss>> {
        self.locks[self.lock_hasher.hash_one(name) as usize % LOCKS]
            .lock()
            .await
    }
}

fn not_enabled(record: &VersionRecord) -> Error {
    let VersionRecord {
        name,
        version,
        state,
        ..
    } = record;
    Reason::VersionNotEnabled.because(format!(
        "key {name} version {version} is {}",
        state.explained()
    ))
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<(KeyName, u32), Entry> for ByMemory {
    fn weight(&self, _: &(KeyName, u32), entry: &Entry) -> u64 {
        let keys = match &entry.version {
            Some(Ok(version)) => {
                version.private_key.memory_size() + version.public_key.memory_size()
            }
            _ => 0,
        };
        // Small keys leave holes in the heap as they come and go. Large ones have pages of their own.
        let holes = keys.min(128 << 10) / 4 * 3;
        (ENTRY_OVERHEAD + keys + holes) as u64
    }
}

const LOCKS: usize = 256;
const MAX_LOADING: usize = 4;
const ENTRY_OVERHEAD: usize = 1024;
