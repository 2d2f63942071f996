//! An HPKE message that names its key, so that opening it needs nothing else.
//!
//! | Bytes | Field |
//! |---|---|
//! | 4 | `KEME` |
//! | 1 | format version, 1 |
//! | 2, 2, 2 | HPKE identifiers of the KEM, KDF and AEAD |
//! | 4 | key version |
//! | 32 | fingerprint |
//! | 1, n | length of the key name, key name |
//! | set by the KEM | HPKE `enc` |
//! | the rest | HPKE ciphertext |
//!
//! Numbers are big-endian. Everything before `enc` is the header, which is HPKE's `info` and is
//! thereby authenticated.

use kemd_core::{EncapsulationKey, SharedSecret};
use zeroize::Zeroizing;

use crate::header::{CUT_SHORT, Header};
use crate::hpke::{self, Aead, Kdf, Suite};
use crate::{Error, Fingerprint, KeyName, OpenError};

/// A sealed message and the key version that opens it.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Envelope {
    header: Header,
    /// All of the envelope.
    bytes: Vec<u8>,
    header_len: usize,
}

impl Envelope {
    /// The first bytes of every envelope.
    pub const MAGIC: [u8; 4] = *b"KEME";

    /// Seals `plaintext` to `key`, which is the public half of `version` of the key `key_name`.
    /// Opening it takes the same `aad`, which is not stored.
    pub fn seal(
        key_name: &KeyName,
        version: u32,
        key: &EncapsulationKey,
        kdf: Kdf,
        aead: Aead,
        aad: &[u8],
        plaintext: &[u8],
    ) -> Result<Self, Error> {
        let header = Header::new(key_name, version, key, kdf, aead).map_err(Error::Envelope)?;
        let info = header.to_bytes(Self::MAGIC);
        let message = hpke::seal(key, kdf, aead, &info, aad, plaintext)?;
        Ok(Self {
            header,
            header_len: info.len(),
            bytes: [info, message.enc, message.ciphertext].concat(),
        })
    }

    /// Reads an envelope. What it claims is unproven until it opens.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut message = (bytes.strip_prefix(&Self::MAGIC))
            .ok_or(Error::Envelope("it does not start with KEME"))?;
        let header = Header::parse(&mut message).map_err(Error::Envelope)?;
        if message.len() < header.enc_len() + hpke::TAG_LEN {
            return Err(Error::Envelope(CUT_SHORT));
        }
        Ok(Self {
            header,
            header_len: bytes.len() - message.len(),
            bytes: bytes.to_vec(),
        })
    }

    /// The bytes to store or send.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.bytes.clone()
    }

    /// Decrypts the message, given the secret that [`enc`](Self::enc) decapsulates to.
    pub fn open(&self, secret: &SharedSecret, aad: &[u8]) -> Result<Zeroizing<Vec<u8>>, OpenError> {
        let (info, message) = self.bytes.split_at(self.header_len);
        let ciphertext = &message[self.header.enc_len()..];
        hpke::open(self.suite(), secret, info, aad, ciphertext)
    }

    /// The key that opens it.
    pub fn key_name(&self) -> &KeyName {
        &self.header.key_name
    }

    /// The version of that key, from 1.
    pub fn version(&self) -> u32 {
        self.header.version
    }

    /// The fingerprint of that version.
    pub fn fingerprint(&self) -> Fingerprint {
        self.header.fingerprint
    }

    /// The algorithms it was sealed with.
    pub fn suite(&self) -> Suite {
        self.header.suite
    }

    /// The KEM ciphertext, which has the length that the suite's KEM expects.
    pub fn enc(&self) -> &[u8] {
        &self.bytes[self.header_len..][..self.header.enc_len()]
    }
}
