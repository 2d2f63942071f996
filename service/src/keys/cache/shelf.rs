//! The cached parts and the loads in flight, bounded in bytes.
//!
//! A load is registered before it reads anything, and forgetting a key strikes its loads off. So
//! what was read before a change is never shelved after it, and nothing waits for a load to end.

use std::collections::HashMap;
use std::sync::Arc;

use kemd_formats::KeyName;
use parking_lot::Mutex;
use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{DefaultHashBuilder, OptionsBuilder, Weighter};
use tokio::sync::watch;
use tokio::time::Instant;

use super::parts::{Part, Value};
use crate::model::error::{Reason, Result};
use crate::model::record::KeyRecord;

pub(super) type Id = (KeyName, Part);

pub(super) struct Shelf {
    entries: Cache<Id, (Instant, Value), ByMemory>,
    /// Its lock also covers every change to `entries`.
    flights: Mutex<HashMap<Id, Flight>>,
}

/// A load that any number of calls may wait for.
#[derive(Clone)]
pub(super) struct Flight(watch::Receiver<Option<Landing>>);

/// The duty to carry out a load.
pub(super) struct Pilot {
    id: Id,
    sender: watch::Sender<Option<Landing>>,
}

#[derive(Clone)]
pub(super) struct Landing {
    /// When it began to read.
    pub(super) read: Instant,
    pub(super) value: Result<Value>,
    /// Whether its key changed meanwhile.
    pub(super) is_overtaken: bool,
}

impl Shelf {
    pub(super) fn new(capacity: u64) -> Self {
        // One shard, because an entry must fit in its shard and some take tens of megabytes.
        let options = OptionsBuilder::new()
            .shards(1)
            .weight_capacity(capacity)
            .estimated_items_capacity((capacity / 32_768) as usize)
            .build();
        Self {
            entries: Cache::with_options(
                options.expect("both capacities are set"),
                ByMemory,
                DefaultHashBuilder::default(),
                DefaultLifecycle::default(),
            ),
            flights: Mutex::default(),
        }
    }

    /// A part, and when it was read.
    pub(super) fn get(&self, id: &Id) -> Option<(Instant, Value)> {
        self.entries.get(id).filter(|(_, value)| !value.is_lost())
    }

    pub(super) fn key(&self, name: &KeyName) -> Option<Arc<KeyRecord>> {
        match self.get(&(name.clone(), Part::Key))? {
            (_, Value::Key(key)) => Some(key),
            _ => None,
        }
    }

    pub(super) fn flight(&self, id: &Id) -> Option<Flight> {
        let flights = self.flights.lock();
        flights.get(id).filter(|flight| flight.is_flown()).cloned()
    }

    /// The load of a part. If there was none, the caller must carry it out.
    pub(super) fn board(&self, id: &Id) -> (Flight, Option<Pilot>) {
        let mut flights = self.flights.lock();
        if let Some(flight) = flights.get(id).filter(|flight| flight.is_flown()) {
            return (flight.clone(), None);
        }
        let ((sender, receiver), id) = (watch::channel(None), id.clone());
        flights.insert(id.clone(), Flight(receiver.clone()));
        (Flight(receiver), Some(Pilot { id, sender }))
    }

    pub(super) fn land(&self, Pilot { id, sender }: Pilot, read: Instant, value: Result<Value>) {
        let mut flights = self.flights.lock();
        let is_ours = |flight: &Flight| flight.0.same_channel(&sender.subscribe());
        let is_overtaken = !flights.get(&id).is_some_and(is_ours);
        if !is_overtaken {
            flights.remove(&id);
            match &value {
                Ok(value) => self.entries.insert(id, (read, value.clone())),
                // While the store is down, what is shelved is all there is to serve.
                Err(error) if error.reason.is_retryable() => {}
                Err(_) => drop(self.entries.remove(&id)),
            }
        }
        drop(flights);
        sender.send_replace(Some(Landing {
            read,
            value,
            is_overtaken,
        }));
    }

    pub(super) fn forget(&self, is_changed: impl Fn(&KeyName) -> bool) {
        let mut flights = self.flights.lock();
        flights.retain(|(name, _), _| !is_changed(name));
        self.entries.retain(|(name, _), _| !is_changed(name));
    }

    pub(super) fn memory_size(&self) -> u64 {
        self.entries.weight()
    }
}

impl Flight {
    pub(super) async fn landing(mut self) -> Result<Landing> {
        let landing = self.0.wait_for(Option::is_some).await;
        (landing.ok().and_then(|landing| landing.clone()))
            .ok_or_else(|| Reason::Internal.because("loading the key failed; see the server's log"))
    }

    /// False if its task has panicked.
    fn is_flown(&self) -> bool {
        self.0.has_changed().is_ok()
    }
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<Id, (Instant, Value)> for ByMemory {
    fn weight(&self, _: &Id, (_, value): &(Instant, Value)) -> u64 {
        let keys = value.memory_size();
        // Small keys leave holes in the heap as they come and go. Large ones have pages of their own.
        let holes = keys.min(128 << 10) / 4 * 3;
        (ENTRY_OVERHEAD + keys + holes) as u64
    }
}

const ENTRY_OVERHEAD: usize = 1024;
