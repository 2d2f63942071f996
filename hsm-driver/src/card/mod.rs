//! The driver of the FPGA card, which decapsulates the four RLizard sets.
//!
//! Each card has a thread that owns its bus, and all of them take jobs from one queue. Keys wait in
//! this process's memory and go to a card's slot when a job needs them there.

mod bus;
mod fault;
mod key;
mod pool;
mod protocol;
mod registers;
#[cfg(test)]
mod rtl_tests;
mod self_test;
mod slots;
mod worker;

use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use kemd_core::{Algorithm, Backend, DecapsulationKey, SharedSecret, SystemRandom};
use parking_lot::Mutex;

pub use self::bus::CardDevice;
use self::key::CardKey;
use self::pool::{Job, Pool};
use self::self_test::KnownAnswer;
use self::worker::Worker;
use crate::handles::HandleTable;
use crate::master_key::Contents;
use crate::{
    Capabilities, DeviceHealth, Driver, Error, Handle, Item, KeyId, Keyring, LoadedKey, WrappedKey,
};

/// Decapsulates on one or more cards.
///
/// A card that fails is reset, tested and put back in service in the background. While no card is
/// in service, keys still load, and decapsulation fails at once with [`Error::Device`].
pub struct CardDriver {
    keyring: Arc<Keyring>,
    /// For making and checking keys, which the host does.
    backend: Backend,
    capabilities: Capabilities,
    keys: HandleTable<CardKey>,
    pool: Arc<Pool>,
    threads: Mutex<Vec<JoinHandle<()>>>,
}

impl CardDriver {
    /// Resets and tests each card. One that makes no progress for `timeout` has failed.
    ///
    /// It is an error if a device cannot be opened or is not a kemd card. A card that is there but
    /// does not work starts out of service.
    pub fn open(
        keyring: Arc<Keyring>,
        devices: &[CardDevice],
        timeout: Duration,
    ) -> Result<Self, Error> {
        Self::start(keyring, Backend::detect(), devices, timeout, false)
    }

    /// If the devices `were_there` before, one that is missing now starts out of service.
    pub(crate) fn start(
        keyring: Arc<Keyring>,
        backend: Backend,
        devices: &[CardDevice],
        timeout: Duration,
        were_there: bool,
    ) -> Result<Self, Error> {
        if devices.is_empty() || timeout.is_zero() {
            let problem = "the card driver needs a device and a timeout above zero";
            return Err(Error::Configuration(problem.into()));
        }
        let algorithms: Vec<_> = key::algorithms().collect();
        let answers = algorithms.iter().copied().map(KnownAnswer::new);
        let answers = answers.collect::<Result<Arc<[_]>, _>>()?;

        let driver = Self {
            keyring,
            backend,
            capabilities: Capabilities {
                name: "card",
                algorithms,
                // One batch waits in the queue while the answers to another are handed back.
                workers: 2 * devices.len(),
            },
            keys: HandleTable::new(),
            pool: Arc::new(Pool::new(devices.len())),
            threads: Mutex::default(),
        };
        for (index, device) in devices.iter().enumerate() {
            let worker = Worker {
                index,
                device: device.clone(),
                timeout,
                answers: answers.clone(),
                pool: driver.pool.clone(),
            };
            let thread = worker.start(were_there)?;
            driver.threads.lock().push(thread);
        }
        Ok(driver)
    }

    /// Resets every card, which wipes its slots, and fails all work from then on. Dropping the
    /// driver does the same.
    pub fn close(&self) {
        self.pool.close();
        for thread in self.threads.lock().drain(..) {
            // A panic has already been reported by its own thread.
            let _ = thread.join();
        }
    }
}

impl Driver for CardDriver {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn generate(&self, id: &KeyId, algorithm: Algorithm) -> Result<WrappedKey, Error> {
        self.capabilities.require(algorithm)?;
        let key = DecapsulationKey::generate(algorithm, self.backend, &mut SystemRandom)?;
        self.import(id, &key)
    }

    fn import(&self, id: &KeyId, key: &DecapsulationKey) -> Result<WrappedKey, Error> {
        self.capabilities.require(key.algorithm())?;
        self.keyring.wrap_private_key(id, key)
    }

    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error> {
        self.capabilities.require(key.algorithm)?;
        let bytes = self.keyring.unwrap(key, Contents::PrivateKey)?;
        let checked = DecapsulationKey::from_bytes(key.algorithm, self.backend, &bytes)?;
        let key = CardKey::new(&checked);
        Ok(LoadedKey {
            memory_size: size_of::<CardKey>() + key.image.len(),
            handle: self.keys.insert(key),
        })
    }

    fn unload(&self, handle: Handle) {
        // Each card wipes its copy as soon as the jobs that it holds are done.
        self.keys.remove(handle);
        self.pool.wake();
    }

    fn erase(&self, _key: &WrappedKey) -> Result<(), Error> {
        // A card keeps nothing that outlasts its handle.
        Ok(())
    }

    fn decapsulate(&self, items: &[Item<'_>]) -> Vec<Result<SharedSecret, Error>> {
        let (reply, replies) = mpsc::channel();
        let mut jobs = Vec::with_capacity(items.len());
        let mut results = Vec::with_capacity(items.len());
        for (index, (key, item)) in self.keys.resolve(items).into_iter().zip(items).enumerate() {
            match key.and_then(|key| Job::new(key, item.ciphertext, index, reply.clone())) {
                Ok(job) => {
                    jobs.push(job);
                    results.push(Err(Error::Device("no card is in service".into())));
                }
                Err(refusal) => results.push(Err(refusal)),
            }
        }
        drop(reply);

        // Grouped by key, a batch loads each key once, however few slots there are.
        jobs.sort_by_key(|job| Arc::as_ptr(&job.key));
        self.pool.submit(jobs);
        // This ends when every job has been answered, or dropped for want of a card.
        for (index, secret) in replies {
            results[index] = Ok(SharedSecret::clone(&secret));
        }
        results
    }

    fn self_test(&self) -> Result<(), Error> {
        self.pool.self_test()
    }

    fn health(&self) -> Vec<DeviceHealth> {
        self.pool.health()
    }
}

impl Drop for CardDriver {
    fn drop(&mut self) {
        self.close();
    }
}
