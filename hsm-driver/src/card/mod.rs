//! The driver of the FPGA card, which decapsulates ML-KEM, RLizard and one set of Lizard.
//!
//! Each card has a thread that owns its bus, and all of them take jobs from one queue. Keys wait in
//! this process's memory, a sealed one only as its blob, and go to a card's slot when a job needs
//! them there.

mod abilities;
mod bus;
mod fault;
mod job;
mod key;
mod lizard;
mod pool;
mod protocol;
mod registers;
#[cfg(test)]
mod rtl_tests;
mod sealed;
mod self_test;
mod session;
mod slots;
mod worker;

use std::fmt::Display;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, SharedSecret, SystemRandom,
};
use parking_lot::Mutex;

use self::abilities::MATRIX;
pub use self::bus::CardDevice;
use self::fault::Fault;
use self::key::CardKey;
use self::pool::Pool;
use self::protocol::Card;
pub use self::sealed::{Domain, DomainId};
pub(crate) use self::sealed::{SealedDriver, Ticket};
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
    tickets: Arc<[Ticket]>,
    /// What the cards can seal. The host's own keys may be of all but the matrix set.
    sealable: Vec<Algorithm>,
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
        Self::start(keyring, Backend::detect(), devices, &[], timeout, false)
    }

    /// If the devices `were_there` before, one that is missing now starts out of service.
    pub(crate) fn start(
        keyring: Arc<Keyring>,
        backend: Backend,
        devices: &[CardDevice],
        tickets: &[Ticket],
        timeout: Duration,
        were_there: bool,
    ) -> Result<Self, Error> {
        if devices.is_empty() || timeout.is_zero() {
            let problem = "the card driver needs a device and a timeout above zero";
            return Err(Error::Configuration(problem.into()));
        }
        let answers = KnownAnswer::all()?;

        let mut driver = Self {
            keyring,
            backend,
            capabilities: Capabilities {
                name: "card",
                algorithms: Vec::new(),
                // One batch waits in the queue while the answers to another are handed back.
                workers: 2 * devices.len(),
            },
            keys: HandleTable::new(),
            pool: Arc::new(Pool::new(devices.len())),
            tickets: tickets.into(),
            sealable: Vec::new(),
            threads: Mutex::default(),
        };
        for (index, device) in devices.iter().enumerate() {
            let worker = Worker {
                index,
                device: device.clone(),
                timeout,
                answers: answers.clone(),
                tickets: driver.tickets.clone(),
                pool: driver.pool.clone(),
            };
            let thread = worker.start(were_there)?;
            driver.threads.lock().push(thread);
        }
        // After a restart, callers still expect whatever the first life offered.
        let offered = abilities::sets().filter(|&(_, set)| were_there || driver.pool.may_have(set));
        driver.sealable = offered.map(|(algorithm, _)| algorithm).collect();
        driver.capabilities.algorithms = driver.sealable.clone();
        driver.capabilities.algorithms.retain(|&it| it != MATRIX);
        Ok(driver)
    }

    /// The driver of sealed keys on the same cards, if there are tickets.
    pub(crate) fn sealed(&self) -> Option<SealedDriver> {
        let (keyring, pool) = (self.keyring.clone(), self.pool.clone());
        let capabilities = Capabilities {
            name: "sealed",
            algorithms: self.sealable.clone(),
            workers: self.capabilities.workers,
        };
        SealedDriver::new(keyring, pool, &self.tickets, capabilities)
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
        CardKey::new(key)?;
        self.keyring.wrap_private_key(id, key)
    }

    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error> {
        self.capabilities.require(key.algorithm)?;
        let bytes = self.keyring.unwrap(key, Contents::PrivateKey)?;
        let checked = DecapsulationKey::from_bytes(key.algorithm, self.backend, &bytes)?;
        let key = CardKey::new(&checked)?;
        Ok(LoadedKey {
            memory_size: key.memory_size(),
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
        self.pool.decapsulate(&self.keys.resolve(items), items)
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

/// Resets a card that no driver is using, and asks for the key that its ticket must be sealed to.
pub fn read_identity(device: &CardDevice, timeout: Duration) -> Result<EncapsulationKey, Error> {
    let about = |problem: &dyn Display| format!("card {:?}: {problem}", device.to_string());
    let explain = |fault: Fault| match fault.is_misconfiguration() {
        true => Error::Configuration(about(&fault)),
        false => Error::Device(about(&fault)),
    };
    let mut card = Card::connect(device, timeout).map_err(explain)?;
    if !card.abilities.has_opcode(registers::OPCODE_IDENTITY) {
        return Err(Error::Refused(about(&session::NO_SEALING)));
    }
    let identity = card.identity().map_err(explain)?;
    Ok(EncapsulationKey::from_bytes(
        protocol::IDENTITY,
        Backend::detect(),
        &identity,
    )?)
}
