//! Single-shot HPKE and secret export in base mode (RFC 9180), with the KEMs of draft-ietf-hpke-pq.
//!
//! These KEMs feed their shared secret straight into the key schedule, so a receiver can
//! decapsulate behind a driver and [`open`] the message outside it.

mod export;
mod schedule;
mod suite;

use aws_lc_rs::aead::{Aad, LessSafeKey, Nonce, UnboundKey};
use kemd_core::{EncapsulationKey, SharedSecret, SystemRandom};
use zeroize::Zeroizing;

use crate::{Error, OpenError};
pub use export::Exporter;
use schedule::Schedule;
pub use suite::{Aead, Kdf, Suite};

/// An HPKE message.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Sealed {
    /// The KEM ciphertext.
    pub enc: Vec<u8>,
    /// The encrypted message and its tag.
    pub ciphertext: Vec<u8>,
}

/// Encrypts `plaintext` to `key`. Opening it takes the same `info` and `aad`.
pub fn seal(
    key: &EncapsulationKey,
    kdf: Kdf,
    aead: Aead,
    info: &[u8],
    aad: &[u8],
    plaintext: &[u8],
) -> Result<Sealed, Error> {
    let suite = Suite::new(key.algorithm(), kdf, aead);
    let (enc, secret) = key.encapsulate(&mut SystemRandom)?;
    let (key, nonce) = cipher(suite, &secret, info).ok_or(Error::InfoTooLong)?;
    // Room for the tag, so that no copy of the plaintext is left behind by growing.
    let mut ciphertext = Vec::with_capacity(plaintext.len() + TAG_LEN);
    ciphertext.extend_from_slice(plaintext);
    key.seal_in_place_append_tag(nonce, Aad::from(aad), &mut ciphertext)
        .or(Err(Error::TooLong))?;
    Ok(Sealed { enc, ciphertext })
}

/// Decrypts a message, given the secret that its `enc` decapsulates to.
pub fn open(
    suite: Suite,
    secret: &SharedSecret,
    info: &[u8],
    aad: &[u8],
    ciphertext: &[u8],
) -> Result<Zeroizing<Vec<u8>>, OpenError> {
    let (key, nonce) = cipher(suite, secret, info).ok_or(OpenError)?;
    let mut plaintext = Zeroizing::new(ciphertext.to_vec());
    let opened = key.open_in_place(nonce, Aad::from(aad), &mut plaintext);
    let len = opened.or(Err(OpenError))?.len();
    plaintext.truncate(len);
    Ok(plaintext)
}

fn cipher(suite: Suite, secret: &SharedSecret, info: &[u8]) -> Option<(LessSafeKey, Nonce)> {
    let schedule = Schedule::new(suite, secret.as_ref(), info)?;
    let key = UnboundKey::new(suite.aead().algorithm(), schedule.key());
    let key = LessSafeKey::new(key.expect("the key has the cipher's length"));
    Some((key, Nonce::from(schedule.nonce())))
}

/// How much longer a ciphertext is than its plaintext, under every [`Aead`].
pub(crate) const TAG_LEN: usize = 16;
