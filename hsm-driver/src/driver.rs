//! The interface between the service and whatever holds its private keys.

use kemd_core::{Algorithm, DecapsulationKey, SharedSecret};
use kemd_formats::KeyName;

use crate::Error;

/// Makes, holds and uses private keys. Calls block, and may come from several threads at once.
///
/// Drivers live in this crate, since only it can open a wrapped key. Other crates may wrap one.
pub trait Driver: Send + Sync + 'static {
    /// What this driver supports.
    fn capabilities(&self) -> &Capabilities;

    /// Makes a key pair and returns it wrapped, ready to be stored.
    fn generate(&self, id: &KeyId, algorithm: Algorithm) -> Result<WrappedKey, Error>;

    /// Takes in a key that was made elsewhere and returns it wrapped, ready to be stored.
    fn import(&self, id: &KeyId, key: &DecapsulationKey) -> Result<WrappedKey, Error>;

    /// Checks a stored key and prepares it for use.
    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error>;

    /// Wipes a loaded key. Handles are never reused, so a stale one is only ever an error.
    fn unload(&self, handle: Handle);

    /// Erases whatever the driver keeps of a key besides its blob and its handles. Erasing a key
    /// twice is no error.
    fn erase(&self, key: &WrappedKey) -> Result<(), Error>;

    /// Decapsulates with any mix of loaded keys, giving one result for each item, in order.
    ///
    /// A ciphertext of the right length always yields a secret; nothing tells whether it was valid.
    fn decapsulate(&self, items: &[Item<'_>]) -> Vec<Result<SharedSecret, Error>>;

    /// Checks the driver against known answers.
    fn self_test(&self) -> Result<(), Error>;

    /// The state of each device. Returns at once, even if a device hangs.
    fn health(&self) -> Vec<DeviceHealth>;
}

/// What a driver supports.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// The driver's name in metrics and logs.
    pub name: &'static str,
    /// The algorithms it implements.
    pub algorithms: Vec<Algorithm>,
    /// How many concurrent calls of [`Driver::decapsulate`] it takes to keep the driver busy.
    pub workers: usize,
}

impl Capabilities {
    pub(crate) fn require(&self, algorithm: Algorithm) -> Result<(), Error> {
        if self.algorithms.contains(&algorithm) {
            Ok(())
        } else {
            Err(Error::Unsupported {
                driver: self.name,
                algorithm,
            })
        }
    }
}

/// Names one key pair.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KeyId {
    /// The key's name.
    pub name: KeyName,
    /// The version, from 1.
    pub version: u32,
}

/// A key pair as it is stored. The blob opens only beside the other three fields.
#[derive(Clone, PartialEq, Eq)]
pub struct WrappedKey {
    /// Which key pair this is.
    pub id: KeyId,
    /// Its algorithm.
    pub algorithm: Algorithm,
    /// The raw public key.
    pub public_key: Vec<u8>,
    /// The private key, or a reference to it, encrypted under a master key.
    pub blob: Vec<u8>,
}

/// Stands for a loaded key, to the driver that loaded it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub(crate) u64);

/// The result of [`Driver::load`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LoadedKey {
    /// Valid until it is unloaded.
    pub handle: Handle,
    /// The host memory that the key takes until then.
    pub memory_size: usize,
}

/// One ciphertext to decapsulate.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    /// The key to use.
    pub handle: Handle,
    /// The sender's ciphertext.
    pub ciphertext: &'a [u8],
}

/// The state of one device. Counts run from when the driver was opened.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceHealth {
    /// Unique among the driver's devices, and short enough for a metric label.
    pub name: String,
    /// Whether it is taking work.
    pub healthy: bool,
    /// What it is, or what is wrong with it.
    pub detail: String,
    /// How many keys it holds.
    pub slots_used: usize,
    /// How many it can hold; 0 for no fixed number.
    pub slots: usize,
    /// Ciphertexts decapsulated.
    pub decapsulations: u64,
    /// Faults seen.
    pub faults: u64,
    /// Resets made.
    pub resets: u64,
}
