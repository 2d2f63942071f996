//! Keys that a sender and the holder of a private key both derive, by HPKE's secret export.
//!
//! An offer is an [envelope](crate::envelope)'s header, starting with `KEMS`, and then HPKE's `enc`.
//! The header is HPKE's `info`, and the caller's context is the exporter context.

use kemd_core::{EncapsulationKey, SharedSecret, SystemRandom};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::header::Header;
use crate::hpke::{Aead, Exporter, Kdf, Suite};
use crate::{Error, Fingerprint, KeyName};

/// What the side that starts a session sends to the other.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Offer {
    header: Header,
    enc: Vec<u8>,
}

/// One key for each direction, so that the two sides can count nonces apart. Wiped on drop.
#[derive(ZeroizeOnDrop)]
pub struct SessionKeys([[u8; 32]; 2]);

impl Offer {
    /// The first bytes of every offer.
    pub const MAGIC: [u8; 4] = *b"KEMS";

    /// Starts a session with the holder of `version` of the key `key_name`, whose public half is
    /// `key`. The other side needs the same `context`, which is not sent.
    pub fn new(
        key_name: &KeyName,
        version: u32,
        key: &EncapsulationKey,
        context: &[u8],
    ) -> Result<(Self, SessionKeys), Error> {
        let header = Header::new(key_name, version, key, Kdf::default(), Aead::default());
        let (enc, secret) = key.encapsulate(&mut SystemRandom)?;
        let offer = Self {
            header: header.map_err(Error::Offer)?,
            enc,
        };
        let exported = offer.export(&secret, context, SessionKeys::LEN)?;
        Ok((offer, SessionKeys::from_exported(&exported)?))
    }

    /// Reads an offer. Nothing proves what it claims: an altered one gives unrelated keys.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut enc = (bytes.strip_prefix(&Self::MAGIC))
            .ok_or(Error::Offer("it does not start with KEMS"))?;
        let header = Header::parse(&mut enc).map_err(Error::Offer)?;
        if enc.len() != header.enc_len() {
            return Err(Error::Offer("it has the wrong length"));
        }
        let enc = enc.to_vec();
        Ok(Self { header, enc })
    }

    /// The bytes to send.
    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.header.to_bytes(Self::MAGIC)[..], &self.enc].concat()
    }

    /// Derives `len` bytes, given the secret that [`enc`](Self::enc) decapsulates to.
    pub fn export(
        &self,
        secret: &SharedSecret,
        context: &[u8],
        len: usize,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let info = self.header.to_bytes(Self::MAGIC);
        Exporter::from(self.suite()).export(secret, &info, context, len)
    }

    /// The key that accepts it.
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

    /// The algorithms it was made with.
    pub fn suite(&self) -> Suite {
        self.header.suite
    }

    /// The KEM ciphertext.
    pub fn enc(&self) -> &[u8] {
        &self.enc
    }
}

impl SessionKeys {
    /// How many bytes to export for them.
    pub const LEN: usize = 64;

    /// Splits an exported secret.
    pub fn from_exported(secret: &[u8]) -> Result<Self, Error> {
        match secret.as_chunks() {
            (&[first, second], []) => Ok(Self([first, second])),
            _ => Err(Error::Offer("its secret does not have 64 bytes")),
        }
    }

    /// For what the side that made the offer sends.
    pub fn to_server(&self) -> &[u8; 32] {
        &self.0[0]
    }

    /// For what the side that accepted it sends.
    pub fn to_client(&self) -> &[u8; 32] {
        &self.0[1]
    }
}
