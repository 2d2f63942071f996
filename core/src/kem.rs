//! What a scheme provides, and the same with its key types erased.

use std::any::Any;

use arrayvec::ArrayVec;
use zeroize::Zeroizing;

use crate::buffer::Rows;
use crate::{Backend, Error, Random, SharedSecret};

/// The most requests a scheme is handed at once: enough to fill the hash lanes twice, and
/// few enough to stay in the cache.
pub(crate) const GROUP: usize = 8;

/// A key in the form its scheme computes with.
pub(crate) trait Prepared: Any + Send + Sync {
    /// Bytes held, on the heap too.
    fn memory_size(&self) -> usize;
}

/// One parameter set of a key encapsulation mechanism. Callers have checked every length.
pub(crate) trait Kem: Sync {
    type Public: Prepared;
    type Private: Prepared;

    /// Draws a private key, in its stored form.
    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error>;

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<Self::Public, Error>;

    /// Prepares a stored private key, and gives its public key unless the stored form ends with it.
    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(Self::Private, Option<Vec<u8>>), Error>;

    fn encapsulate(
        &self,
        backend: Backend,
        key: &Self::Public,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error>;

    /// The secret of each of 1 to [`GROUP`] requests.
    fn decapsulate(&self, backend: Backend, keys: &[&Self::Private], ciphertexts: &[&[u8]])
    -> Rows;

    /// Whether the stored form is the specification's private key with the public key added.
    fn appends_public_key(&self) -> bool {
        false
    }

    /// The length of a second stored form, for schemes whose usual one is a seed.
    fn expanded_len(&self) -> Option<usize> {
        None
    }

    /// The key in that second form.
    fn expand(&self, _key: &Self::Private) -> Option<Zeroizing<Vec<u8>>> {
        None
    }
}

type Erased = Box<dyn Prepared>;

/// [`Kem`] as a trait object. A key must come back to the scheme that prepared it.
pub(crate) trait AnyKem: Sync {
    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error>;
    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<Erased, Error>;
    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(Erased, Option<Vec<u8>>), Error>;
    fn encapsulate(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error>;
    fn decapsulate(&self, backend: Backend, keys: &[&dyn Prepared], ciphertexts: &[&[u8]]) -> Rows;
    fn appends_public_key(&self) -> bool;
    fn expanded_len(&self) -> Option<usize>;
    fn expand(&self, key: &dyn Prepared) -> Option<Zeroizing<Vec<u8>>>;
}

impl<K: Kem> AnyKem for K {
    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        Kem::generate(self, backend, random)
    }

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<Erased, Error> {
        Ok(Box::new(Kem::load_public(self, backend, bytes)?))
    }

    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(Erased, Option<Vec<u8>>), Error> {
        let (key, public_key) = Kem::load_private(self, backend, bytes)?;
        Ok((Box::new(key), public_key))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        Kem::encapsulate(self, backend, restore(key), random)
    }

    fn decapsulate(&self, backend: Backend, keys: &[&dyn Prepared], ciphertexts: &[&[u8]]) -> Rows {
        Kem::decapsulate(self, backend, &per_key(keys, restore), ciphertexts)
    }

    fn appends_public_key(&self) -> bool {
        Kem::appends_public_key(self)
    }

    fn expanded_len(&self) -> Option<usize> {
        Kem::expanded_len(self)
    }

    fn expand(&self, key: &dyn Prepared) -> Option<Zeroizing<Vec<u8>>> {
        Kem::expand(self, restore(key))
    }
}

/// One part of each key of a group.
pub(crate) fn per_key<'k, K: ?Sized, T>(
    keys: &[&'k K],
    part: impl Fn(&'k K) -> T,
) -> ArrayVec<T, GROUP> {
    keys.iter().map(|&key| part(key)).collect()
}

/// A key as the type that its scheme prepared.
pub(crate) fn restore<T: Prepared>(key: &dyn Prepared) -> &T {
    (key as &dyn Any)
        .downcast_ref()
        .expect("a key is stored beside the algorithm that prepared it")
}
