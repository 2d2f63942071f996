//! The driver that runs the schemes on the host's processor.

use std::num::NonZero;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;

use kemd_core::{Algorithm, Backend, DecapsulationKey, SharedSecret, SystemRandom};

use crate::handles::HandleTable;
use crate::master_key::Contents;
use crate::{
    Capabilities, DeviceHealth, Driver, Error, Handle, Item, KeyId, Keyring, LoadedKey, WrappedKey,
};

/// Keeps prepared keys in this process's memory.
pub struct SoftwareDriver {
    keyring: Arc<Keyring>,
    backend: Backend,
    capabilities: Capabilities,
    keys: HandleTable<DecapsulationKey>,
    decapsulations: AtomicU64,
}

impl SoftwareDriver {
    /// A driver for every algorithm, on the given back end.
    pub fn new(keyring: Arc<Keyring>, backend: Backend) -> Self {
        Self {
            keyring,
            backend,
            capabilities: Capabilities {
                name: "software",
                algorithms: Algorithm::ALL.to_vec(),
                workers: Self::workers(),
            },
            keys: HandleTable::new(),
            decapsulations: AtomicU64::new(0),
        }
    }

    /// This follows the container's CPU limit as well as the affinity mask. The first answer is kept
    /// for a process that can no longer read the limit's file.
    pub(crate) fn workers() -> usize {
        static WORKERS: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
        *WORKERS
    }
}

impl Driver for SoftwareDriver {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn generate(&self, id: &KeyId, algorithm: Algorithm) -> Result<WrappedKey, Error> {
        self.import(
            id,
            &DecapsulationKey::generate(algorithm, self.backend, &mut SystemRandom)?,
        )
    }

    fn import(&self, id: &KeyId, key: &DecapsulationKey) -> Result<WrappedKey, Error> {
        self.capabilities.require(key.algorithm())?;
        self.keyring.wrap_private_key(id, key)
    }

    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error> {
        let bytes = self.keyring.unwrap(key, Contents::PrivateKey)?;
        let prepared = DecapsulationKey::from_bytes(key.algorithm, self.backend, &bytes)?;
        let memory_size = prepared.memory_size();
        Ok(LoadedKey {
            handle: self.keys.insert(prepared),
            memory_size,
        })
    }

    fn unload(&self, handle: Handle) {
        self.keys.remove(handle);
    }

    fn erase(&self, _key: &WrappedKey) -> Result<(), Error> {
        // The blob is the only lasting copy.
        Ok(())
    }

    fn decapsulate(&self, items: &[Item<'_>]) -> Vec<Result<SharedSecret, Error>> {
        let keys = self.keys.resolve(items);
        let mut loaded = Vec::with_capacity(items.len());
        loaded.extend(
            (keys.iter().zip(items))
                .filter_map(|(key, item)| Some((key.as_deref().ok()?, item.ciphertext))),
        );
        self.decapsulations
            .fetch_add(loaded.len() as u64, Ordering::Relaxed);

        let secrets = kemd_core::decapsulate_mixed(&loaded);
        // Secrets are copied out, not moved, so that dropping `secrets` wipes the originals.
        let mut secrets = secrets.iter().cloned();
        let next_secret = |key: Result<_, Error>| {
            key?;
            Ok(secrets.next().expect("one result for each loaded key")?)
        };
        keys.into_iter().map(next_secret).collect()
    }

    fn self_test(&self) -> Result<(), Error> {
        for &algorithm in Algorithm::ALL {
            kemd_core::kat::self_test(algorithm, self.backend)?;
        }
        return_free_memory();
        Ok(())
    }

    fn health(&self) -> Vec<DeviceHealth> {
        vec![DeviceHealth {
            name: "cpu".into(),
            healthy: true,
            detail: self.backend.name().into(),
            slots_used: self.keys.len(),
            decapsulations: self.decapsulations.load(Ordering::Relaxed),
            ..DeviceHealth::default()
        }]
    }
}

/// The matrix sets' self-tests take megabytes, which glibc would otherwise keep for good.
#[allow(
    unsafe_code,
    reason = "it asks the C library to return memory to the system"
)]
fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no precondition, is thread-safe, and touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}
