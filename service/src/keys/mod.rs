//! Keys above the store: the repository of authenticated records, the cache of loaded versions,
//! the changes that a key can go through, and use counts.

mod cache;
mod lifecycle;
mod repository;
mod stored;
#[cfg(test)]
pub(crate) mod testing;
mod usage;

use std::sync::Arc;

pub(crate) use self::cache::{Cache, Lookup, Pinned};
pub(crate) use self::lifecycle::{Added, Author, Lifecycle, Quotas, Source, Step, Trigger, Update};
pub(crate) use self::repository::{BackupSeal, Listed, MasterKeyUse, Repository, View, rows};
pub(crate) use self::stored::{StoredKey, StoredVersion};
use self::usage::UsageMeter;
use crate::engine::Engine;
use crate::install::settings::Settings;
use crate::model::clock::Clock;
use crate::store::History;

/// One replica's keys.
pub(crate) struct Keys {
    pub(crate) repository: Arc<Repository>,
    pub(crate) cache: Arc<Cache>,
    pub(crate) lifecycle: Lifecycle,
    pub(crate) usage: UsageMeter,
}

impl Keys {
    pub(crate) fn new(
        repository: Repository,
        engine: Arc<Engine>,
        clock: Clock,
        quotas: Quotas,
        settings: &Settings,
    ) -> Self {
        let repository = Arc::new(repository);
        let cache = Cache::new(
            repository.clone(),
            engine.clone(),
            settings.keys.cache_size.0,
            settings.store.max_staleness.0,
        );
        let limits = (quotas, History::capped(&settings.keys));
        Self {
            lifecycle: Lifecycle::new(repository.clone(), cache.clone(), engine, clock, limits),
            usage: UsageMeter::new(repository.clone()),
            repository,
            cache,
        }
    }

    /// Saves the use counts and closes the store.
    pub(crate) async fn close(&self) {
        self.usage.flush().await;
        self.repository.close().await;
    }
}
