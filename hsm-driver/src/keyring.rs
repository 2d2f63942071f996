//! The master keys in use: one active, and any that older records still name.

use std::sync::Arc;

use kemd_core::{Algorithm, DecapsulationKey};
use parking_lot::RwLock;
use zeroize::Zeroizing;

use crate::master_key::{Contents, random_secret};
use crate::{Error, KeyId, MasterKey, MasterKeyId, WrappedKey};

/// The master keys, shared by all drivers.
pub struct Keyring(RwLock<Keys>);

struct Keys {
    /// Oldest first.
    all: Vec<Arc<MasterKey>>,
    active: Arc<MasterKey>,
}

impl Keyring {
    /// A keyring whose active key is the last of `keys`.
    pub fn new(keys: Vec<MasterKey>) -> Result<Self, Error> {
        let all: Vec<_> = keys.into_iter().map(Arc::new).collect();
        let active = all.last().cloned();
        let active = active.ok_or_else(|| Error::Configuration("there is no master key".into()))?;
        Ok(Self(RwLock::new(Keys { all, active })))
    }

    /// A keyring with one random key that is stored nowhere, for benchmarks and tests.
    pub fn ephemeral() -> Result<Self, Error> {
        Self::new(vec![MasterKey::new(&*random_secret()?)])
    }

    /// The key that protects new blobs and records.
    pub fn active(&self) -> Arc<MasterKey> {
        self.0.read().active.clone()
    }

    /// Every key's identifier, oldest first.
    pub fn ids(&self) -> Vec<MasterKeyId> {
        self.0.read().all.iter().map(|key| key.id()).collect()
    }

    /// Makes one of the keys the active one.
    pub fn activate(&self, id: MasterKeyId) -> Result<(), Error> {
        let mut keys = self.0.write();
        keys.active = keys.get(id)?;
        Ok(())
    }

    /// Replaces all the keys, unless that would drop the active one.
    pub fn replace(&self, keys: Vec<MasterKey>) -> Result<(), Error> {
        let mut current = self.0.write();
        let active = current.active.id();
        if !keys.iter().any(|key| key.id() == active) {
            return Err(Error::UnknownMasterKey(active));
        }
        current.all = keys.into_iter().map(Arc::new).collect();
        Ok(())
    }

    /// Checks a tag made by [`MasterKey::authenticate`].
    pub fn verify(&self, record: &[u8], tag: &[u8]) -> Result<(), Error> {
        self.get(MasterKeyId::named_in(tag, "record tag")?)?
            .verify(record, tag)
    }

    /// Checks the blob of `key` and returns it encrypted afresh under `target`.
    pub fn rewrap(&self, key: &WrappedKey, target: &MasterKey) -> Result<Vec<u8>, Error> {
        let (contents, secret) = self.open(key)?;
        target.wrap(key, contents, &secret)
    }

    /// Whether one of the keys made this tag, whatever its header now says.
    pub(crate) fn made_tag(&self, record: &[u8], tag: &[u8]) -> bool {
        let keys = self.0.read().all.clone();
        (keys.iter()).any(|key| key.verify(record, &key.with_own_prefix(tag)).is_ok())
    }

    /// Whether one of the keys made this blob, whatever its header now says.
    pub(crate) fn made_blob(&self, wrapped: &WrappedKey) -> bool {
        let (keys, mut mended) = (self.0.read().all.clone(), wrapped.clone());
        keys.iter().any(|key| {
            mended.blob = key.with_own_prefix(&wrapped.blob);
            key.unwrap(&mended).is_ok()
        })
    }

    pub(crate) fn wrap_private_key(
        &self,
        id: &KeyId,
        key: &DecapsulationKey,
    ) -> Result<WrappedKey, Error> {
        let public_key = key.public_key().to_vec();
        self.wrap(
            id,
            key.algorithm(),
            public_key,
            Contents::PrivateKey,
            &key.to_bytes(),
        )
    }

    pub(crate) fn wrap(
        &self,
        id: &KeyId,
        algorithm: Algorithm,
        public_key: Vec<u8>,
        contents: Contents,
        secret: &[u8],
    ) -> Result<WrappedKey, Error> {
        let mut key = WrappedKey {
            id: id.clone(),
            algorithm,
            public_key,
            blob: Vec::new(),
        };
        key.blob = self.active().wrap(&key, contents, secret)?;
        Ok(key)
    }

    pub(crate) fn unwrap(
        &self,
        key: &WrappedKey,
        expected: Contents,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        match self.open(key)? {
            (contents, secret) if contents == expected => Ok(secret),
            _ => Err(Error::Damaged(
                "the wrapped key belongs to another kind of driver",
            )),
        }
    }

    fn open(&self, key: &WrappedKey) -> Result<(Contents, Zeroizing<Vec<u8>>), Error> {
        self.get(MasterKeyId::named_in(&key.blob, "wrapped key")?)?
            .unwrap(key)
    }

    fn get(&self, id: MasterKeyId) -> Result<Arc<MasterKey>, Error> {
        self.0.read().get(id)
    }
}

impl Keys {
    fn get(&self, id: MasterKeyId) -> Result<Arc<MasterKey>, Error> {
        let key = self.all.iter().find(|key| key.id() == id);
        key.cloned().ok_or(Error::UnknownMasterKey(id))
    }
}
