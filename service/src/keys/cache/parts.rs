//! What the cache holds of a key, and how each part is loaded.

use std::sync::Arc;

use kemd_core::EncapsulationKey;
use kemd_formats::KeyName;
use kemd_hsm_driver::WrappedKey;

use crate::engine::{Engine, Placed};
use crate::keys::repository::Repository;
use crate::keys::stored::{StoredVersion, about};
use crate::limits::SharedMemory;
use crate::model::error::{Reason, Result};
use crate::model::record::{KeyRecord, State, VersionRecord};

/// The halves of a version load apart, so that a sender never waits for a device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Key,
    Public(u32),
    Private(u32),
    /// The private half again, even if the version is disabled.
    Rescue(u32),
}

#[derive(Clone)]
pub(super) enum Value {
    Key(Arc<KeyRecord>),
    Public(Arc<Loaded<EncapsulationKey>>),
    Private(Arc<Loaded<Placed>>),
}

/// One half of a version, ready for use.
pub(crate) struct Loaded<H> {
    pub(crate) key: Arc<KeyRecord>,
    pub(crate) record: VersionRecord,
    pub(crate) half: H,
    pub(super) memory: SharedMemory,
}

pub(super) struct Loader {
    pub(super) repository: Arc<Repository>,
    pub(super) engine: Arc<Engine>,
}

impl Value {
    pub(super) fn memory_size(&self) -> usize {
        match self {
            Self::Key(key) => key.notes_len(),
            Self::Public(version) => version.memory.bytes(),
            Self::Private(version) => version.memory.bytes(),
        }
    }

    pub(super) fn is_lost(&self) -> bool {
        matches!(self, Self::Private(version) if version.half.is_lost())
    }
}

impl Loader {
    /// `key` is the key's record, if that is at hand and allows the part.
    pub(super) async fn load(
        &self,
        name: &KeyName,
        part: Part,
        key: Option<Arc<KeyRecord>>,
    ) -> Result<Value> {
        let key = match key {
            Some(key) => key,
            None => Arc::new(self.repository.latest().existing_key(name).await?.record),
        };
        Ok(match part {
            Part::Key => Value::Key(key),
            Part::Public(version) => Value::Public(self.public(key, version).await?.into()),
            Part::Private(version) => {
                Value::Private(self.private(key, version, ENABLED).await?.into())
            }
            Part::Rescue(version) => {
                Value::Private(self.private(key, version, RESCUABLE).await?.into())
            }
        })
    }

    async fn public(&self, key: Arc<KeyRecord>, number: u32) -> Result<Loaded<EncapsulationKey>> {
        let (version, key_pair) = self.usable(&key, number, ENABLED).await?;
        // Nobody should seal to a key whose private half is gone.
        self.repository.verify_blob(&version).await?;
        let backend = self.engine.backend;
        let prepare =
            move || EncapsulationKey::from_bytes(key_pair.algorithm, backend, &key_pair.public_key);
        let half = tokio::task::spawn_blocking(prepare).await?;
        let half = half.map_err(|error| version.explain(error.into()))?;
        Ok(Loaded {
            key,
            record: version.record,
            memory: SharedMemory::new(half.memory_size()),
            half,
        })
    }

    async fn private(
        &self,
        key: Arc<KeyRecord>,
        number: u32,
        states: &[State],
    ) -> Result<Loaded<Placed>> {
        let (version, key_pair) = self.usable(&key, number, states).await?;
        let (engine, placement) = (self.engine.clone(), key.placement);
        let home = engine.home(placement, key_pair.algorithm).cloned();
        let home = home.map_err(about(&key.name, number))?;
        let load = move || engine.load(&home, placement, &key_pair);
        let half = tokio::task::spawn_blocking(load).await?;
        let half = half.map_err(|error| version.explain(error))?;
        Ok(Loaded {
            key,
            record: version.record,
            memory: SharedMemory::new(half.memory_size()),
            half,
        })
    }

    async fn usable(
        &self,
        key: &KeyRecord,
        number: u32,
        states: &[State],
    ) -> Result<(StoredVersion, Arc<WrappedKey>)> {
        key.require_on()?;
        let version = self.repository.latest().version(key, number).await?;
        match (version.record.state, version.key_pair.clone()) {
            (state, Some(key_pair)) if states.contains(&state) => Ok((version, key_pair)),
            (state, _) => Err(Reason::VersionNotEnabled.because(format!(
                "key {} version {number} is {}",
                key.name,
                state.explained()
            ))),
        }
    }
}

const ENABLED: &[State] = &[State::Enabled];
const RESCUABLE: &[State] = &[State::Enabled, State::Disabled];
