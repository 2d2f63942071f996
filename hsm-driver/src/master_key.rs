//! One master key, and the two formats that it protects.
//!
//! ```text
//! blob = format (1) ‖ master key id (8) ‖ contents (1) ‖ nonce (12) ‖ AES-256-GCM ciphertext and tag
//! tag  = format (1) ‖ master key id (8) ‖ HMAC-SHA256 (32)
//! ```
//!
//! The identifier and the two working keys are derived from the 32 secret bytes by HKDF-SHA256.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::{constant_time, digest, hkdf, hmac};
use kemd_core::{Random, SystemRandom};
use zeroize::Zeroizing;

use crate::{Error, WrappedKey};

/// A key that wraps private keys and authenticates stored records.
pub struct MasterKey {
    id: MasterKeyId,
    wrapping: LessSafeKey,
    authentication: hmac::Key,
}

impl MasterKey {
    /// The identifier that its blobs and tags carry.
    pub fn id(&self) -> MasterKeyId {
        self.id
    }

    /// The tag of a stored record, for [`Keyring::verify`](crate::Keyring::verify).
    pub fn authenticate(&self, record: &[u8]) -> Vec<u8> {
        let mut tag = self.prefix();
        let mut context = hmac::Context::with_key(&self.authentication);
        context.update(&tag);
        context.update(record);
        tag.extend_from_slice(context.sign().as_ref());
        tag
    }

    pub(crate) fn new(secret: &[u8; SECRET_LEN]) -> Self {
        let mut id = [0; ID_LEN];
        id.copy_from_slice(&derive(secret, &[b"master key id"])[..ID_LEN]);
        let wrapping = UnboundKey::new(&AES_256_GCM, &*derive(secret, &[b"wrapping"]))
            .expect("AES-256 takes 32 bytes");
        Self {
            id: MasterKeyId(id),
            wrapping: LessSafeKey::new(wrapping),
            authentication: hmac::Key::new(hmac::HMAC_SHA256, &*derive(secret, &[b"records"])),
        }
    }

    pub(crate) fn verify(&self, record: &[u8], tag: &[u8]) -> Result<(), Error> {
        constant_time::verify_slices_are_equal(&self.authenticate(record), tag)
            .map_err(|_| Error::Damaged("the record does not match its tag"))
    }

    /// Encrypts `secret` into a blob for `key`, whose own blob is not looked at.
    pub(crate) fn wrap(
        &self,
        key: &WrappedKey,
        contents: Contents,
        secret: &[u8],
    ) -> Result<Vec<u8>, Error> {
        // Random nonces are safe for 2^32 blobs under one master key.
        let mut nonce = [0; NONCE_LEN];
        SystemRandom.fill(&mut nonce)?;
        let mut blob = self.prefix();
        blob.push(contents as u8);
        blob.extend_from_slice(&nonce);

        let mut body = Zeroizing::new(secret.to_vec());
        let tag = self
            .wrapping
            .seal_in_place_separate_tag(
                Nonce::assume_unique_for_key(nonce),
                binding(&blob, key),
                &mut body,
            )
            .expect("a key is far shorter than GCM's limit");
        blob.extend_from_slice(&body);
        blob.extend_from_slice(tag.as_ref());
        Ok(blob)
    }

    pub(crate) fn unwrap(&self, key: &WrappedKey) -> Result<(Contents, Zeroizing<Vec<u8>>), Error> {
        const DAMAGED: Error =
            Error::Damaged("the wrapped key was altered or belongs to another key");
        let (header, body) = key.blob.split_at_checked(BLOB_HEADER_LEN).ok_or(DAMAGED)?;
        let nonce =
            Nonce::try_assume_unique_for_key(&header[PREFIX_LEN + 1..]).map_err(|_| DAMAGED)?;

        let mut secret = Zeroizing::new(body.to_vec());
        let opened = self
            .wrapping
            .open_in_place(nonce, binding(header, key), &mut secret);
        let len = opened.map_err(|_| DAMAGED)?.len();
        secret.truncate(len);
        match header[PREFIX_LEN] {
            0 => Ok((Contents::PrivateKey, secret)),
            1 => Ok((Contents::TokenReference, secret)),
            2 => Ok((Contents::Sealed, secret)),
            _ => Err(DAMAGED),
        }
    }

    /// A blob or tag, with the format and the id that this key would have given it.
    pub(crate) fn with_own_prefix(&self, bytes: &[u8]) -> Vec<u8> {
        [&self.prefix(), bytes.get(PREFIX_LEN..).unwrap_or_default()].concat()
    }

    fn prefix(&self) -> Vec<u8> {
        [&[FORMAT][..], &self.id.0].concat()
    }
}

/// The public name of a master key: 16 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MasterKeyId([u8; ID_LEN]);

impl MasterKeyId {
    /// The master key that a blob or tag names.
    pub(crate) fn named_in(bytes: &[u8], what: &'static str) -> Result<Self, Error> {
        match bytes.first_chunk::<PREFIX_LEN>() {
            Some([FORMAT, id @ ..]) => Ok(Self(*id)),
            Some(&[version, ..]) if version > FORMAT => Err(Error::NewerFormat { what, version }),
            _ => Err(Error::Damaged("its header has been altered")),
        }
    }
}

impl fmt::Display for MasterKeyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for MasterKeyId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut id = [0; ID_LEN];
        hex::decode_to_slice(text.trim(), &mut id)
            .map_err(|_| Error::Configuration("a master key id is 16 hex digits".into()))?;
        Ok(Self(id))
    }
}

/// What a blob holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    PrivateKey = 0,
    /// Where to find a private key that never leaves its token.
    TokenReference = 1,
    /// A private key that a card has wrapped under its domain key.
    Sealed = 2,
}

/// The associated data that ties a blob to its header and to its key's identity.
fn binding(header: &[u8], key: &WrappedKey) -> Aad<Vec<u8>> {
    let public_key = digest::digest(&digest::SHA256, &key.public_key);
    // Neither name can hold a zero byte, so the encoding is unambiguous.
    let parts: [&[u8]; 6] = [
        header,
        public_key.as_ref(),
        &key.id.version.to_be_bytes(),
        key.id.name.as_str().as_bytes(),
        &[0],
        key.algorithm.name().as_bytes(),
    ];
    Aad::from(parts.concat())
}

/// HKDF-SHA256 with kemd's salt; the parts of `info` are joined.
pub(crate) fn derive(secret: &[u8], info: &[&[u8]]) -> Zeroizing<[u8; SECRET_LEN]> {
    let mut key = Zeroizing::new([0; SECRET_LEN]);
    hkdf::Salt::new(hkdf::HKDF_SHA256, b"kemd v1")
        .extract(secret)
        .expand(info, hkdf::HKDF_SHA256)
        .and_then(|output| output.fill(&mut *key))
        .expect("HKDF-SHA256 gives 32 bytes");
    key
}

pub(crate) fn random_secret() -> Result<Zeroizing<[u8; SECRET_LEN]>, Error> {
    let mut secret = Zeroizing::new([0; SECRET_LEN]);
    SystemRandom.fill(&mut *secret)?;
    Ok(secret)
}

pub(crate) const SECRET_LEN: usize = 32;
const FORMAT: u8 = 1;
const ID_LEN: usize = 8;
const PREFIX_LEN: usize = 1 + ID_LEN;
const BLOB_HEADER_LEN: usize = PREFIX_LEN + 1 + NONCE_LEN;
