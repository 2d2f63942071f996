//! The answers that a card must give before it is put in service.

use std::sync::Arc;

use kemd_core::kat::{self, NistRandom};
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SharedSecret};

use super::abilities::{MATRIX, sets};
use super::key::CardKey;
use super::lizard;
use super::registers::OPCODE_LOAD_SEED_BYTES;
use crate::Error;

/// A key that is no secret, with a valid ciphertext and one that must be rejected.
pub(super) struct KnownAnswer {
    pub(super) key: CardKey,
    pub(super) cases: [(Vec<u8>, SharedSecret); 2],
}

impl KnownAnswer {
    /// One for each set, and one more for a ring key that the card derives from its seed.
    pub(super) fn all() -> Result<Arc<[Self]>, Error> {
        let each = sets().map(|(algorithm, _)| Self::new(algorithm, algorithm == MATRIX));
        each.chain([Self::new(Algorithm::RLizardCat1, true)])
            .collect()
    }

    /// The answers come from the software scheme, once it has passed its own test.
    fn new(algorithm: Algorithm, derived: bool) -> Result<Self, Error> {
        let (backend, mut random) = (Backend::detect(), NistRandom::new(&[0; 48]));
        kat::self_test(algorithm, backend)?;
        let (card_key, key) = if derived {
            let seed = [0; OPCODE_LOAD_SEED_BYTES];
            let key = lizard::derive(algorithm, &seed)?;
            (CardKey::derived(&key, &seed), key)
        } else {
            let key = DecapsulationKey::generate(algorithm, backend, &mut random)?;
            (CardKey::new(&key)?, key)
        };
        let public_key = EncapsulationKey::from_bytes(algorithm, backend, key.public_key())?;
        let (valid, secret) = public_key.encapsulate(&mut random)?;

        // Too small a change to alter the message, so only the comparison can catch it.
        let mut altered = valid.clone();
        altered[valid.len() / 8 * 6] ^= 1;
        let rejection = key.decapsulate(&altered)?;
        Ok(Self {
            key: card_key,
            cases: [(valid, secret), (altered, rejection)],
        })
    }
}
