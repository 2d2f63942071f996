//! Many small values under one data key, each bound to its row.
//!
//! | Bytes | Field |
//! |---|---|
//! | 1 | format version, 1 |
//! | 16 | the data key's id |
//! | 12 | a random nonce |
//! | the rest | AES-256-GCM of the value, with the first 17 bytes and then the row as associated data |
//!
//! The data key is kept apart, in an [`Envelope`](crate::Envelope).

use aws_lc_rs::aead::{AES_256_GCM, Aad, NONCE_LEN, Nonce, RandomizedNonceKey};
use zeroize::Zeroizing;

use crate::sealed_file::DataKey;
use crate::{Error, OpenError};

/// Names a data key. It is random, and not a secret.
pub type DataKeyId = [u8; 16];

/// A data key, ready for use. The caller must keep it to 2³² values, since nonces are random.
pub struct RowKey {
    id: DataKeyId,
    cipher: RandomizedNonceKey,
}

impl RowKey {
    /// Prepares `key`, which has this `id`.
    pub fn new(id: DataKeyId, key: &DataKey) -> Self {
        let cipher = RandomizedNonceKey::new(&AES_256_GCM, key.as_bytes());
        let cipher = cipher.expect("the key has the cipher's length");
        Self { id, cipher }
    }

    /// Encrypts a value. Decrypting it takes the same `row`, which is not stored.
    pub fn encrypt(&self, row: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        let mut value = Vec::with_capacity(OVERHEAD + plaintext.len());
        value.extend([FORMAT_VERSION].iter().chain(&self.id));
        value.extend([0; NONCE_LEN].iter().chain(plaintext));
        let (head, body) = value.split_at_mut(PREFIX_LEN + NONCE_LEN);
        let aad = Aad::from([&head[..PREFIX_LEN], row].concat());
        let sealed = self.cipher.seal_in_place_separate_tag(aad, body);
        let (nonce, tag) = sealed.or(Err(Error::TooLong))?;
        head[PREFIX_LEN..].copy_from_slice(nonce.as_ref());
        value.extend(tag.as_ref());
        Ok(value)
    }

    /// Decrypts a value whose [`key_id`] is this key's.
    pub fn decrypt(&self, row: &[u8], value: &[u8]) -> Result<Zeroizing<Vec<u8>>, OpenError> {
        let (prefix, rest) = value.split_at_checked(PREFIX_LEN).ok_or(OpenError)?;
        let (nonce, body) = rest.split_first_chunk::<NONCE_LEN>().ok_or(OpenError)?;
        let (aad, mut plaintext) = ([prefix, row].concat(), Zeroizing::new(body.to_vec()));
        let opened =
            (self.cipher).open_in_place(Nonce::from(nonce), Aad::from(aad), &mut plaintext);
        let len = opened.or(Err(OpenError))?.len();
        plaintext.truncate(len);
        Ok(plaintext)
    }
}

/// The id of the data key that a value claims to be under.
pub fn key_id(value: &[u8]) -> Result<DataKeyId, OpenError> {
    match value.split_first() {
        Some((&FORMAT_VERSION, rest)) if value.len() >= OVERHEAD => {
            rest.first_chunk().copied().ok_or(OpenError)
        }
        _ => Err(OpenError),
    }
}

/// The associated data of a data key's envelope, given the context of its values.
pub fn envelope_aad(id: &DataKeyId, context: &[u8]) -> Vec<u8> {
    [&b"KEMR"[..], &[FORMAT_VERSION], id, context].concat()
}

/// How much longer a value is than its plaintext.
const OVERHEAD: usize = PREFIX_LEN + NONCE_LEN + 16;
const PREFIX_LEN: usize = 1 + size_of::<DataKeyId>();
const FORMAT_VERSION: u8 = 1;
