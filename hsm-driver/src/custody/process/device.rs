//! A card's or a token's driver that is in another process.
//!
//! That process is given no master key. It has a *device key* instead, made up by the supervisor,
//! and each blob is moved under that key on its way there, and back on its way out.

use std::sync::Arc;

use kemd_core::{Algorithm, DecapsulationKey, SharedSecret};

use super::remote::RemoteCustody;
use crate::custody::{Custody, DriverKind};
use crate::master_key::Contents;
use crate::{
    Capabilities, DeviceHealth, Driver, Error, Handle, Item, KeyId, Keyring, LoadedKey, WrappedKey,
};

pub(super) struct DeviceDriver {
    pub(super) kind: DriverKind,
    pub(super) capabilities: Capabilities,
    pub(super) process: Arc<RemoteCustody>,
    pub(super) master_keys: Arc<Keyring>,
    pub(super) device_key: Arc<Keyring>,
}

impl DeviceDriver {
    fn for_device(&self, key: &WrappedKey) -> Result<WrappedKey, Error> {
        // So a token's process is never shown a software key, whatever the caller asks.
        let contents = match self.kind {
            DriverKind::Pkcs11 => Contents::TokenReference,
            DriverKind::Sealed => Contents::Sealed,
            _ => Contents::PrivateKey,
        };
        let secret = self.master_keys.unwrap(key, contents)?;
        self.capabilities.require(key.algorithm)?;
        let blob = self.device_key.active().wrap(key, contents, &secret)?;
        Ok(WrappedKey {
            blob,
            ..key.clone()
        })
    }

    /// The blob opens only if the process made the key that it was asked for.
    fn for_store(
        &self,
        id: &KeyId,
        algorithm: Algorithm,
        made: WrappedKey,
    ) -> Result<WrappedKey, Error> {
        let mut key = WrappedKey {
            id: id.clone(),
            algorithm,
            ..made
        };
        key.blob = self.device_key.rewrap(&key, &self.master_keys.active())?;
        Ok(key)
    }
}

impl Driver for DeviceDriver {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn generate(&self, id: &KeyId, algorithm: Algorithm) -> Result<WrappedKey, Error> {
        self.for_store(
            id,
            algorithm,
            self.process.generate(self.kind, id, algorithm)?,
        )
    }

    fn import(&self, id: &KeyId, key: &DecapsulationKey) -> Result<WrappedKey, Error> {
        let algorithm = key.algorithm();
        self.capabilities.require(algorithm)?;
        let made = self
            .process
            .import(self.kind, id, &key.to_bytes(), Some(algorithm))?;
        self.for_store(id, algorithm, made)
    }

    fn load(&self, key: &WrappedKey) -> Result<LoadedKey, Error> {
        self.process.load(self.kind, &self.for_device(key)?)
    }

    fn unload(&self, handle: Handle) {
        self.process.unload(self.kind, handle);
    }

    fn erase(&self, key: &WrappedKey) -> Result<(), Error> {
        match self.kind {
            // A card keeps nothing, so its keys can be destroyed while it is away.
            DriverKind::Card | DriverKind::Sealed => Ok(()),
            _ => self.process.erase(self.kind, &self.for_device(key)?),
        }
    }

    fn decapsulate(&self, items: &[Item<'_>]) -> Vec<Result<SharedSecret, Error>> {
        self.process.decapsulate(self.kind, items)
    }

    /// The process tests its devices whenever it starts, so this reports what it found.
    fn self_test(&self) -> Result<(), Error> {
        let broken = self.health().into_iter().find(|device| !device.healthy);
        broken.map_or(Ok(()), |device| Err(Error::Device(device.detail)))
    }

    fn health(&self) -> Vec<DeviceHealth> {
        self.process.health(self.kind)
    }
}
