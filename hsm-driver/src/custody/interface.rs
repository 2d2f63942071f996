//! What the service may ask of whoever holds its keys.

use kemd_core::{Algorithm, Backend, SharedSecret};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::{
    Capabilities, DeviceHealth, Error, Handle, Item, KeyId, LoadedKey, MasterKeyId, WrappedKey,
};

/// Holds the master keys and the drivers, in this process or in others.
///
/// Calls may come from several threads at once. They block, unless they say otherwise, and a slow
/// one holds up no other. While a process behind the boundary is dead or hung, they end in bounded
/// time with [`Error::Device`]. A driver that is not present gives [`Error::NotConfigured`].
///
/// # Altered headers
///
/// A tag or blob starts with its format and its master key's id. If a held key made the rest of it,
/// an altered header is [`Error::Damaged`]. If the rest is altered too, it cannot be told from the
/// work of another key, and gives [`Error::UnknownMasterKey`] with the id that it names. A caller
/// who knows which id it should name, as the store does, compares the two.
pub trait Custody: Send + Sync + 'static {
    /// The drivers that are present, software first. They never change. Does not block.
    fn drivers(&self) -> &[(DriverKind, Capabilities)];

    /// The software driver's back end. Does not block.
    fn backend(&self) -> Backend;

    /// The state of a driver's devices. Does not block, even if a device or a process hangs.
    fn health(&self, driver: DriverKind) -> Vec<DeviceHealth>;

    /// What guards the keys, and what does not. Does not block.
    fn protections(&self) -> Vec<Protection>;

    /// Makes a key pair, wrapped under the active master key. [`Error::Refused`] is final.
    fn generate(
        &self,
        driver: DriverKind,
        id: &KeyId,
        algorithm: Algorithm,
    ) -> Result<WrappedKey, Error>;

    /// The algorithm and the raw public key of an encoded private key, or [`Error::InvalidKey`].
    fn inspect_import(
        &self,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<(Algorithm, Vec<u8>), Error>;

    /// As [`generate`](Self::generate), for an encoded private key.
    fn import(
        &self,
        driver: DriverKind,
        id: &KeyId,
        encoded: &[u8],
        algorithm: Option<Algorithm>,
    ) -> Result<WrappedKey, Error>;

    /// Checks a stored key and prepares it. This fails while the driver's process is down.
    fn load(&self, driver: DriverKind, key: &WrappedKey) -> Result<LoadedKey, Error>;

    /// Wipes a loaded key.
    fn unload(&self, driver: DriverKind, handle: Handle);

    /// Erases whatever a device keeps of a key. Erasing a key twice is no error.
    fn erase(&self, driver: DriverKind, key: &WrappedKey) -> Result<(), Error>;

    /// One result for each item, in order. A handle from an earlier life of a process gives
    /// [`Error::UnknownHandle`]: load the key again.
    fn decapsulate(
        &self,
        driver: DriverKind,
        items: &[Item<'_>],
    ) -> Vec<Result<SharedSecret, Error>>;

    /// Decapsulates a little work on the software driver, and is fit for an async thread: it waits
    /// a few milliseconds at most. After `None`, queue the items for
    /// [`decapsulate`](Self::decapsulate).
    fn try_decapsulate(&self, items: &[Item<'_>]) -> Option<Vec<Result<SharedSecret, Error>>>;

    /// A tag for each record, and the one master key that made them all.
    fn sign(&self, target: Target, records: &[&[u8]])
    -> Result<(MasterKeyId, Vec<Vec<u8>>), Error>;

    /// One result for each record and its tag, in order.
    fn verify(&self, signed: &[(&[u8], &[u8])]) -> Vec<Result<(), Error>>;

    /// Checks the blob of `key`, and returns it encrypted afresh, with the master key that did so.
    fn rewrap(&self, target: Target, key: &WrappedKey) -> Result<(MasterKeyId, Vec<u8>), Error>;

    /// Starts a backup for the configured recipient, or gives [`Error::NotConfigured`]. A few may
    /// be open at once; one more ends the oldest.
    fn begin_backup(&self) -> Result<Backup, Error>;

    /// Wipes a backup's wrapping key.
    fn end_backup(&self, session: BackupSession);

    /// The master keys, as of the last call that read or changed them. Does not block.
    fn master_keys(&self) -> MasterKeyStatus;

    /// Reads the master key file again. A broken file is no error: it shows in the status.
    fn reload_master_keys(&self) -> Result<MasterKeyStatus, Error>;

    /// Makes a held master key the active one, also for later lives of the key process. It does not
    /// block if that key is active already.
    fn activate(&self, id: MasterKeyId) -> Result<(), Error>;

    /// Adds a key to the file and reloads it, without activating the key. Unless the file is this
    /// server's own, it gives [`Error::NotConfigured`].
    fn add_master_key(&self) -> Result<MasterKeyId, Error>;

    /// Wipes the cards, whose slots would outlive the process, and ends any process started here.
    fn close(&self);
}

/// One of the drivers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DriverKind {
    /// The host's processor.
    Software,
    /// The FPGA cards.
    Card,
    /// A PKCS#11 token.
    Pkcs11,
    /// The FPGA cards, for keys that leave them only wrapped. Its devices are listed under `Card`.
    Sealed,
}

impl DriverKind {
    /// The driver's name in metrics and logs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Software => "software",
            Self::Card => "card",
            Self::Pkcs11 => "pkcs11",
            Self::Sealed => "sealed",
        }
    }

    /// The driver that lists the devices that this one works on.
    pub(super) fn device_owner(self) -> Self {
        match self {
            Self::Sealed => Self::Card,
            other => other,
        }
    }
}

/// The master key to sign or wrap under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Target {
    /// The active one.
    Active,
    /// That of an open backup. One that has ended gives [`Error::Device`].
    Backup(BackupSession),
}

/// Stands for the wrapping key of an open backup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BackupSession(pub(super) u64);

/// A backup that has begun.
pub struct Backup {
    /// For [`Target::Backup`].
    pub session: BackupSession,
    /// The first bytes of the file.
    pub header: Vec<u8>,
    /// Encrypts the rest of the file. It opens no private key.
    pub stream_key: Zeroizing<[u8; 32]>,
}

/// Which master keys are held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MasterKeyStatus {
    /// Oldest first.
    pub ids: Vec<MasterKeyId>,
    /// The one that protects new blobs and records.
    pub active: MasterKeyId,
    /// Whether the file is broken or lacks the active key, so that older contents are in use.
    pub is_failing: bool,
}

/// One thing that guards the keys, or should.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protection {
    /// A fixed word, such as `seccomp`.
    pub name: String,
    /// Whether it holds.
    pub in_force: bool,
    /// What it does, or why it does not hold.
    pub detail: String,
}

impl Protection {
    /// A protection that holds, and does what `Ok` says, or does not, for the reason in `Err`.
    pub(super) fn new(name: &str, outcome: Result<&str, String>) -> Self {
        Self {
            name: name.into(),
            in_force: outcome.is_ok(),
            detail: outcome.map_or_else(|reason| reason, Into::into),
        }
    }
}
