//! The answers that a card must give before it is put in service.

use kemd_core::kat::{self, NistRandom};
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SharedSecret};

use super::key::CardKey;
use crate::Error;

/// A key that is no secret, with a valid ciphertext and one that must be rejected.
pub(super) struct KnownAnswer {
    pub(super) key: CardKey,
    pub(super) cases: [(Vec<u8>, SharedSecret); 2],
}

impl KnownAnswer {
    /// The answers come from the software scheme, once it has passed its own test.
    pub(super) fn new(algorithm: Algorithm) -> Result<Self, Error> {
        let (backend, mut random) = (Backend::detect(), NistRandom::new(&[0; 48]));
        kat::self_test(algorithm, backend)?;
        let key = DecapsulationKey::generate(algorithm, backend, &mut random)?;
        let public_key = EncapsulationKey::from_bytes(algorithm, backend, key.public_key())?;
        let (valid, secret) = public_key.encapsulate(&mut random)?;

        // Too small a change to alter the message, so only the comparison can catch it.
        let mut altered = valid.clone();
        altered[valid.len() / 8 * 6] ^= 1;
        let rejection = key.decapsulate(&altered)?;
        Ok(Self {
            key: CardKey::new(&key)?,
            cases: [(valid, secret), (altered, rejection)],
        })
    }
}
