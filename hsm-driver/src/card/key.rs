//! A private key in the form that a card takes.

use aws_lc_rs::digest::{SHA3_256, digest};
use kemd_core::{Algorithm, DecapsulationKey};
use zeroize::Zeroizing;

use super::abilities::{ML_KEM, Need, set_of};
use super::sealed::Blob;
use super::{lizard, registers as reg};
use crate::Error;

#[derive(Clone)]
pub(super) struct CardKey {
    pub(super) algorithm: Algorithm,
    /// Its opcode is that of the command that loads the key. For the host's RLizard keys there is
    /// none, and it is `DECAPSULATE`.
    pub(super) need: Need,
    /// A key's seed or blob, or what an RLizard key's `KEY_DATA` takes.
    pub(super) image: Zeroizing<Vec<u8>>,
    /// What the command that loads the key must answer.
    pub(super) public_hash: [u8; 32],
}

impl CardKey {
    /// The key must be of a set that a card may have.
    pub(super) fn new(key: &DecapsulationKey) -> Result<Self, Error> {
        let algorithm = key.algorithm();
        let (opcode, image) = match key.to_bytes() {
            _ if !ML_KEM.contains(&algorithm) => (reg::OPCODE_DECAPSULATE, rlizard_image(key)),
            seed if seed.len() == reg::OPCODE_LOAD_SEED_BYTES => (reg::OPCODE_LOAD_SEED, seed),
            _ => {
                let why = "a card takes an ML-KEM key only as its seed, and this one has none";
                return Err(Error::Refused(why.into()));
            }
        };
        Ok(Self {
            algorithm,
            need: Need {
                set: set_of(algorithm).expect("the caller checked the algorithm"),
                opcode,
                domain: None,
            },
            image,
            public_hash: public_hash(key.public_key()),
        })
    }

    /// The Lizard key that `seed` derives.
    pub(super) fn derived(key: &DecapsulationKey, seed: &[u8]) -> Self {
        let algorithm = key.algorithm();
        Self {
            algorithm,
            need: Need {
                set: set_of(algorithm).expect("it was derived for a card"),
                opcode: reg::OPCODE_LOAD_SEED,
                domain: None,
            },
            image: Zeroizing::new(seed.into()),
            public_hash: key_hash(algorithm, key.public_key()),
        }
    }

    pub(super) fn sealed(algorithm: Algorithm, blob: &Blob) -> Self {
        Self {
            algorithm,
            need: Need {
                set: blob.set(),
                opcode: reg::OPCODE_LOAD_SEALED,
                domain: Some(blob.domain()),
            },
            image: Zeroizing::new(blob.as_bytes().into()),
            public_hash: blob.public_hash(),
        }
    }

    pub(super) fn memory_size(&self) -> usize {
        size_of::<Self>() + self.image.len()
    }
}

/// What a card answers when it has loaded the key.
pub(super) fn key_hash(algorithm: Algorithm, public_key: &[u8]) -> [u8; 32] {
    public_hash(lizard::hashed_part(algorithm, public_key))
}

/// H(ek) of FIPS 203.
pub(super) fn public_hash(public_key: &[u8]) -> [u8; 32] {
    let hash = digest(&SHA3_256, public_key);
    hash.as_ref().try_into().expect("SHA3-256 gives 32 bytes")
}

/// The positions of s as big-endian 16-bit integers, with the top bit set for -1; then t; then the
/// public key.
fn rlizard_image(key: &DecapsulationKey) -> Zeroizing<Vec<u8>> {
    let (stored, public_key) = (key.to_bytes(), key.public_key());
    // Stored are the positions, those of +1 first; t, of n bits; the number of +1 entries, in one
    // byte; and the public key, of 4n bytes.
    let count_at = stored.len() - public_key.len() - 1;
    let positions_len = count_at - public_key.len() / 32;
    let positives = u16::from(stored[count_at]);

    let mut image = Zeroizing::new([&stored[..count_at], public_key].concat());
    for (index, position) in (0u16..).zip(image[..positions_len].chunks_exact_mut(2)) {
        // The count is secret: take the sign from a borrow, not a comparison.
        let [borrow, _] = index.wrapping_sub(positives).to_be_bytes();
        position[0] |= !borrow & 0x80;
    }
    image
}
