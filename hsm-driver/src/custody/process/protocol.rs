//! The calls of [`Custody`] as frames. Each reply is a `Result`, of the type that its request names.
//!
//! A connection opens with the server's [`VERSION`] and the client's [`Hello`].

use kemd_core::{Algorithm, Backend};
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use super::fault::Fault;
use super::key_files::KeyFiles;
use super::wire::{Health, Id, Key, List, Named, Shared, Wiped};
use crate::MasterKeyId;
use crate::custody::config::backend_by_name;
use crate::custody::{BackupSession, Custody, DriverKind, MasterKeyStatus, Protection, Target};

/// Both ends must be the same release, since the frames carry no other version.
pub(super) const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " (frames 1)");

#[derive(Serialize, Deserialize)]
pub(super) struct Hello {
    /// The same on all of a client's connections. Its keys are unloaded when the last one closes.
    pub(super) client: u64,
    /// The master key that the client last activated, for a server that has not met it before.
    pub(super) active: Option<Named<MasterKeyId>>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request<'a> {
    /// Gives [`Secrets`].
    Decapsulate(DriverKind, #[serde(borrow)] List<(u64, &'a Bytes)>),
    /// Gives a [`Description`].
    Describe,
    /// Gives a [`Key`].
    Generate(DriverKind, Id, Named<Algorithm>),
    /// Gives the algorithm and the public key.
    InspectImport(&'a Bytes, Option<Named<Algorithm>>),
    /// Gives a [`Key`].
    Import(DriverKind, Id, &'a Bytes, Option<Named<Algorithm>>),
    /// Gives the handle and the memory that the key takes.
    Load(DriverKind, Key),
    Unload(DriverKind, u64),
    Erase(DriverKind, Key),
    /// Gives [`Tags`].
    Sign(Target, List<&'a Bytes>),
    /// Gives a result for each record and tag.
    Verify(List<(&'a Bytes, &'a Bytes)>),
    /// Gives the master key's id and the blob.
    Rewrap(Target, Key),
    /// Gives a [`NewBackup`].
    BeginBackup,
    EndBackup(BackupSession),
    /// Gives [`MasterKeys`].
    Reload,
    Activate(Named<MasterKeyId>),
    /// Gives the new key's id.
    AddMasterKey,
}

pub(super) type Secrets = List<Result<Shared, Fault>>;
pub(super) type Tags = (Named<MasterKeyId>, List<ByteBuf>);
/// The session, the header and the stream key.
pub(super) type NewBackup = (BackupSession, ByteBuf, Wiped);

/// All that a client answers from memory.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Description {
    /// Differs for each life of the process.
    pub(super) life: u64,
    #[serde(with = "backend_by_name")]
    pub(super) backend: Backend,
    pub(super) drivers: List<DriverState>,
    pub(super) protections: List<Protection>,
    pub(super) master_keys: MasterKeys,
    /// `None` from a device's process.
    pub(super) key_files: Option<KeyFiles>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct DriverState {
    pub(super) kind: DriverKind,
    pub(super) algorithms: List<Named<Algorithm>>,
    pub(super) workers: u16,
    pub(super) devices: List<Health>,
}

impl DriverState {
    pub(super) fn of_each(custody: &dyn Custody) -> List<Self> {
        let drivers = custody.drivers().iter();
        drivers
            .map(|&(kind, ref capabilities)| Self {
                kind,
                algorithms: capabilities.algorithms.iter().copied().map(Named).collect(),
                workers: capabilities.workers.try_into().unwrap_or(u16::MAX),
                devices: custody.health(kind).into_iter().map(Health).collect(),
            })
            .collect()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct MasterKeys {
    ids: List<Named<MasterKeyId>>,
    active: Named<MasterKeyId>,
    is_failing: bool,
}

impl From<MasterKeyStatus> for MasterKeys {
    fn from(status: MasterKeyStatus) -> Self {
        Self {
            ids: status.ids.into_iter().map(Named).collect(),
            active: Named(status.active),
            is_failing: status.is_failing,
        }
    }
}

impl From<MasterKeys> for MasterKeyStatus {
    fn from(keys: MasterKeys) -> Self {
        Self {
            ids: keys.ids.0.into_iter().map(|id| id.0).collect(),
            active: keys.active.0,
            is_failing: keys.is_failing,
        }
    }
}
