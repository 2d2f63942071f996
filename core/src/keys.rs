use std::fmt;

use arrayvec::ArrayVec;
use zeroize::Zeroizing;

use crate::ct::{self, Mask};
use crate::kem::{GROUP, Prepared};
use crate::{Algorithm, Backend, Error, Random, SharedSecret};

/// A private key, prepared for fast decapsulation. Wiped on drop.
pub struct DecapsulationKey {
    algorithm: Algorithm,
    backend: Backend,
    stored: Zeroizing<Vec<u8>>,
    /// `None` when `stored` ends with the public key, which can be megabytes long.
    derived_public_key: Option<Vec<u8>>,
    prepared: Box<dyn Prepared>,
}

impl DecapsulationKey {
    /// Generates a key pair.
    pub fn generate(
        algorithm: Algorithm,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Self, Error> {
        let mut stored = algorithm.kem(backend).generate(backend, random)?;
        // Public: a stored form that is no mere seed ends with the public key.
        if let Some(start) = stored.len().checked_sub(algorithm.info().public_key_len) {
            ct::declassify(&mut stored[start..]);
        }
        Self::prepare(algorithm, backend, stored)
    }

    /// Loads the output of [`to_bytes`](Self::to_bytes), or an expanded FIPS 203 key.
    ///
    /// This applies the scheme's import rules. For a key from outside, also call
    /// [`check_consistency`](Self::check_consistency).
    pub fn from_bytes(algorithm: Algorithm, backend: Backend, bytes: &[u8]) -> Result<Self, Error> {
        if algorithm.expanded_key_len() != Some(bytes.len()) {
            let expected = algorithm.info().private_key_len;
            Error::check_length(algorithm.name(), "private key", expected, bytes)?;
        }
        Self::prepare(algorithm, backend, Zeroizing::new(bytes.to_vec()))
    }

    /// The stored form: a seed for ML-KEM and X-Wing (unless loaded expanded), and the private key
    /// followed by the public key for the other schemes.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        self.stored.clone()
    }

    /// The expanded key of FIPS 203, for ML-KEM only.
    pub fn expanded_bytes(&self) -> Option<Zeroizing<Vec<u8>>> {
        self.algorithm.kem(self.backend).expand(&*self.prepared)
    }

    /// The algorithm of this key.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The encoded public key.
    pub fn public_key(&self) -> &[u8] {
        match &self.derived_public_key {
            Some(bytes) => bytes,
            None => &self.stored[self.stored.len() - self.algorithm.info().public_key_len..],
        }
    }

    /// Roughly how many bytes this key holds, for sizing caches.
    pub fn memory_size(&self) -> usize {
        let derived = self.derived_public_key.as_ref().map_or(0, Vec::len);
        size_of::<Self>() + self.stored.len() + derived + self.prepared.memory_size()
    }

    /// Recovers the secret in `ciphertext`.
    ///
    /// The only error is a wrong length. A forged or damaged ciphertext yields an unrelated secret
    /// in the same time, so callers must authenticate whatever they protect with it.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.algorithm.check_ciphertext(ciphertext)?;
        let kem = self.algorithm.kem(self.backend);
        Ok(SharedSecret::new(
            &kem.decapsulate(self.backend, &[&*self.prepared], &[ciphertext])[0],
        ))
    }

    /// [`decapsulate`](Self::decapsulate) for each ciphertext, sharing vector lanes among them.
    pub fn decapsulate_batch(&self, ciphertexts: &[&[u8]]) -> Vec<Result<SharedSecret, Error>> {
        let items: Vec<_> = ciphertexts
            .iter()
            .map(|&ciphertext| (self, ciphertext))
            .collect();
        decapsulate_mixed(&items)
    }

    /// Checks that the private half opens what is sent to the public half.
    pub fn check_consistency(&self, random: &mut dyn Random) -> Result<(), Error> {
        let (ciphertext, sent) = self.encapsulate_to_self(random)?;
        let received = self.decapsulate(&ciphertext)?;
        // Public: it is the answer asked for, and both secrets are thrown away.
        let agree =
            Mask::same_bytes(self.backend, sent.as_bytes(), received.as_bytes()).declassify();
        agree.then_some(()).ok_or(Error::InconsistentKey)
    }

    pub(crate) fn encapsulate_to_self(
        &self,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let kem = self.algorithm.kem(self.backend);
        kem.encapsulate(
            self.backend,
            &*kem.load_public(self.backend, self.public_key())?,
            random,
        )
    }

    fn prepare(
        algorithm: Algorithm,
        backend: Backend,
        stored: Zeroizing<Vec<u8>>,
    ) -> Result<Self, Error> {
        let (prepared, derived_public_key) =
            algorithm.kem(backend).load_private(backend, &stored)?;
        Ok(Self {
            algorithm,
            backend,
            stored,
            derived_public_key,
            prepared,
        })
    }
}

impl fmt::Debug for DecapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DecapsulationKey")
            .field("algorithm", &self.algorithm)
            .finish_non_exhaustive()
    }
}

/// Decapsulates under any mix of keys and algorithms, and returns the results in order.
///
/// Items of one algorithm share vector lanes even when their keys differ.
pub fn decapsulate_mixed(items: &[(&DecapsulationKey, &[u8])]) -> Vec<Result<SharedSecret, Error>> {
    let mut results = Vec::with_capacity(items.len());
    let mut order = Vec::with_capacity(items.len());
    for (index, (key, ciphertext)) in items.iter().enumerate() {
        let checked = key.algorithm.check_ciphertext(ciphertext);
        order.extend(checked.is_ok().then_some(index));
        results.push(checked.map(|()| SharedSecret::new(&[])));
    }

    // Each back end lays a prepared key out in its own way, so a group never mixes them.
    // Items that share a key end up side by side, and find it in the processor's cache.
    let kind = |index: usize| (items[index].0.algorithm, items[index].0.backend.0);
    order.sort_unstable_by_key(|&index| (kind(index), std::ptr::from_ref(items[index].0)));

    for group in order
        .chunk_by(|&a, &b| kind(a) == kind(b))
        .flat_map(|run| run.chunks(GROUP))
    {
        let keys: ArrayVec<_, GROUP> = group
            .iter()
            .map(|&index| &*items[index].0.prepared)
            .collect();
        let ciphertexts: ArrayVec<_, GROUP> = group.iter().map(|&index| items[index].1).collect();
        let first = items[group[0]].0;
        let secrets =
            first
                .algorithm
                .kem(first.backend)
                .decapsulate(first.backend, &keys, &ciphertexts);
        for (row, &index) in group.iter().enumerate() {
            results[index] = Ok(SharedSecret::new(&secrets[row]));
        }
    }
    results
}

/// A public key, prepared for fast encapsulation.
pub struct EncapsulationKey {
    algorithm: Algorithm,
    backend: Backend,
    bytes: Vec<u8>,
    prepared: Box<dyn Prepared>,
}

impl EncapsulationKey {
    /// Loads an encoded public key, applying the scheme's import rules.
    pub fn from_bytes(algorithm: Algorithm, backend: Backend, bytes: &[u8]) -> Result<Self, Error> {
        let expected = algorithm.info().public_key_len;
        Error::check_length(algorithm.name(), "public key", expected, bytes)?;
        let prepared = algorithm.kem(backend).load_public(backend, bytes)?;
        Ok(Self {
            algorithm,
            backend,
            bytes: bytes.to_vec(),
            prepared,
        })
    }

    /// The algorithm of this key.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The encoded public key.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Roughly how many bytes this key holds, for sizing caches.
    pub fn memory_size(&self) -> usize {
        size_of::<Self>() + self.bytes.len() + self.prepared.memory_size()
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's holder.
    pub fn encapsulate(&self, random: &mut dyn Random) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.algorithm
            .kem(self.backend)
            .encapsulate(self.backend, &*self.prepared, random)
    }
}

impl fmt::Debug for EncapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EncapsulationKey")
            .field("algorithm", &self.algorithm)
            .finish_non_exhaustive()
    }
}
