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
        if version == 0 {
            return Err(VERSION_ZERO);
        }
        let header = Header {
            suite: Suite::new(key.algorithm(), kdf, aead),
            version,
            fingerprint: Fingerprint::of(key.as_bytes()),
            key_name: key_name.clone(),
        };
        let info = header.to_bytes();
        let message = hpke::seal(key, kdf, aead, &info, aad, plaintext)?;
        Ok(Self {
            header,
            header_len: info.len(),
            bytes: [info, message.enc, message.ciphertext].concat(),
        })
    }

    /// Reads an envelope. What it claims is unproven until it opens.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut message = bytes;
        let header = Header::parse(&mut message)?;
        if message.len() < header.enc_len() + hpke::TAG_LEN {
            return Err(CUT_SHORT);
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

#[derive(Clone, Debug, Eq, PartialEq)]
struct Header {
    suite: Suite,
    version: u32,
    fingerprint: Fingerprint,
    key_name: KeyName,
}

impl Header {
    fn parse(bytes: &mut &[u8]) -> Result<Self, Error> {
        if take(bytes) != Ok(Envelope::MAGIC) {
            return Err(Error::Envelope("it does not start with KEME"));
        }
        if take(bytes)? != [FORMAT_VERSION] {
            return Err(Error::Envelope("its format is unknown to this release"));
        }
        let [kem, kdf, aead] = [take(bytes)?, take(bytes)?, take(bytes)?].map(u16::from_be_bytes);
        let suite = Suite::from_ids(kem, kdf, aead)
            .ok_or(Error::Envelope("its suite is unknown to this release"))?;
        let version = u32::from_be_bytes(take(bytes)?);
        if version == 0 {
            return Err(VERSION_ZERO);
        }
        let fingerprint = take(bytes)?.into();
        let [name_len] = take(bytes)?;
        let name = bytes.split_off(..name_len.into()).ok_or(CUT_SHORT)?;
        let key_name = (str::from_utf8(name).ok())
            .and_then(|name| name.parse().ok())
            .ok_or(Error::Envelope("its key name is malformed"))?;
        Ok(Self {
            suite,
            version,
            fingerprint,
            key_name,
        })
    }

    fn enc_len(&self) -> usize {
        self.suite.algorithm().info().ciphertext_len
    }

    fn to_bytes(&self) -> Vec<u8> {
        let name = self.key_name.as_str().as_bytes();
        [
            &Envelope::MAGIC[..],
            &[FORMAT_VERSION],
            &self.suite.id(),
            &self.version.to_be_bytes(),
            self.fingerprint.as_bytes(),
            &[name.len() as u8],
            name,
        ]
        .concat()
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(CUT_SHORT)?;
    *bytes = rest;
    Ok(*taken)
}

const FORMAT_VERSION: u8 = 1;
const CUT_SHORT: Error = Error::Envelope("it is cut short");
const VERSION_ZERO: Error = Error::Envelope("key versions count from 1");
