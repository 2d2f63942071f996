//! The table from handles to a driver's loaded keys.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::RwLock;

use crate::{Error, Handle, Item};

pub(crate) struct HandleTable<K>(RwLock<HashMap<Handle, Arc<K>>>);

impl<K> HandleTable<K> {
    pub(crate) fn new() -> Self {
        Self(RwLock::default())
    }

    pub(crate) fn insert(&self, key: K) -> Handle {
        // One sequence for all drivers, so that a handle given to the wrong one finds nothing.
        // It starts at random, and so does one from another process, or an earlier life of this one.
        static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| AtomicU64::new(random_number()));
        let handle = Handle(NEXT.fetch_add(1, Ordering::Relaxed));
        self.0.write().insert(handle, Arc::new(key));
        handle
    }

    pub(crate) fn remove(&self, handle: Handle) -> Option<Arc<K>> {
        self.0.write().remove(&handle)
    }

    /// The key of each item. They stay usable even if they are unloaded meanwhile.
    pub(crate) fn resolve(&self, items: &[Item<'_>]) -> Vec<Result<Arc<K>, Error>> {
        let table = self.0.read();
        let mut keys = Vec::with_capacity(items.len());
        for run in items.chunk_by(|a, b| a.handle == b.handle) {
            let key = table.get(&run[0].handle);
            keys.extend(run.iter().map(|_| key.cloned().ok_or(Error::UnknownHandle)));
        }
        keys
    }

    pub(crate) fn len(&self) -> usize {
        self.0.read().len()
    }
}

/// For names that must differ between processes. It is no secret.
pub(crate) fn random_number() -> u64 {
    RandomState::new().hash_one(())
}
