//! A first-come, first-served lock for each name, which takes no memory while nobody wants it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};

pub(crate) struct Locks<K>(parking_lot::Mutex<HashMap<K, Line>>);

pub(crate) struct Held<'a, K: Eq + Hash> {
    _guard: OwnedMutexGuard<()>,
    _place: Place<'a, K>,
}

#[derive(Default)]
struct Line {
    lock: Arc<Mutex<()>>,
    length: usize,
}

/// Keeps a line alive for as long as someone is in it.
struct Place<'a, K: Eq + Hash>(&'a Locks<K>, K);

impl<K: Clone + Eq + Hash> Locks<K> {
    pub(crate) async fn lock(&self, name: K) -> Held<'_, K> {
        let lock = {
            let mut lines = self.0.lock();
            let line = lines.entry(name.clone()).or_default();
            line.length += 1;
            line.lock.clone()
        };
        let _place = Place(self, name);
        Held {
            _guard: lock.lock_owned().await,
            _place,
        }
    }
}

impl<K> Default for Locks<K> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<K: Eq + Hash> Drop for Place<'_, K> {
    fn drop(&mut self) {
        let mut lines = self.0.0.lock();
        if let Some(line) = lines.get_mut(&self.1) {
            line.length -= 1;
            if line.length == 0 {
                lines.remove(&self.1);
            }
        }
    }
}
