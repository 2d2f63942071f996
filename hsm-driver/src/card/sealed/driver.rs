//! The driver of sealed keys. It shares the cards with their other driver, and holds only blobs.

use std::sync::Arc;

use kemd_core::{Algorithm, DecapsulationKey, Random, SharedSecret, SystemRandom};

use super::blob::{Blob, label};
use super::{DomainId, Ticket};
use crate::card::abilities::{Need, set_of};
use crate::card::key::CardKey;
use crate::card::pool::Pool;
use crate::card::registers::{OPCODE_GENERATE, OPCODE_GENERATE_BYTES};
use crate::handles::HandleTable;
use crate::master_key::Contents;
use crate::{
    Capabilities, DeviceHealth, Driver, Error, Handle, Item, KeyId, Keyring, LoadedKey, WrappedKey,
};

pub(crate) struct SealedDriver {
    keyring: Arc<Keyring>,
    capabilities: Capabilities,
    /// Those of the tickets. New keys go in the first.
    domains: Vec<DomainId>,
    keys: HandleTable<CardKey>,
    pool: Arc<Pool>,
}

impl SealedDriver {
    /// There is none without a ticket.
    pub(in crate::card) fn new(
        keyring: Arc<Keyring>,
        pool: Arc<Pool>,
        tickets: &[Ticket],
        capabilities: Capabilities,
    ) -> Option<Self> {
        (!tickets.is_empty()).then(|| Self {
            keyring,
            capabilities,
            domains: tickets.iter().map(|ticket| ticket.domain).collect(),
            keys: HandleTable::new(),
            pool,
        })
    }
}

impl Driver for SealedDriver {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn generate(&self, id: &KeyId, algorithm: Algorithm) -> Result<WrappedKey, Error> {
        self.capabilities.require(algorithm)?;
        let need = Need {
            set: set_of(algorithm).expect("every set that is offered has a code"),
            opcode: OPCODE_GENERATE,
            domain: Some(self.domains[0]),
        };
        let mut input = [0; OPCODE_GENERATE_BYTES];
        let (name, random) = input.split_at_mut(32);
        name.copy_from_slice(&label(id));
        SystemRandom.fill(random)?;

        let mut public_key = self.pool.generate(algorithm, need, input)?;
        let blob = public_key.split_off(algorithm.info().public_key_len);
        let key = (self.keyring).wrap(id, algorithm, public_key, Contents::Sealed, &blob)?;
        match Blob::of(&key, &blob) {
            Ok(blob) if Some(blob.domain()) == need.domain => Ok(key),
            _ => Err(Error::Device("the card made the wrong key".into())),
        }
    }

    fn import(&self, _: &KeyId, _: &DecapsulationKey) -> Result<WrappedKey, Error> {
        let why = "a sealed key is born on a card, and cannot be imported; use placement card";
        Err(Error::Refused(why.into()))
    }

    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error> {
        self.capabilities.require(key.algorithm)?;
        let blob = Blob::of(key, &self.keyring.unwrap(key, Contents::Sealed)?)?;
        if !self.domains.contains(&blob.domain()) {
            return Err(Error::Refused(format!(
                "it is sealed in domain {}, and card.tickets has no ticket for that",
                blob.domain()
            )));
        }
        let key = CardKey::sealed(key.algorithm, &blob);
        Ok(LoadedKey {
            memory_size: key.memory_size(),
            handle: self.keys.insert(key),
        })
    }

    fn unload(&self, handle: Handle) {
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

    /// The cards' own driver reports them.
    fn health(&self) -> Vec<DeviceHealth> {
        Vec::new()
    }
}
