//! A key as it leaves the card.
//!
//! ```text
//! header = "KEMDSK" ‖ format (1) ‖ set (1) ‖ domain id (16) ‖ label (32) ‖ H(ek) (32)
//! blob   = header ‖ tag (32) ‖ the seed under its pad (64)
//! ```

use aws_lc_rs::digest::{SHA256, digest};

use super::DomainId;
use crate::card::abilities::set_of;
use crate::card::key::key_hash;
use crate::card::registers::OPCODE_LOAD_SEALED_BYTES;
use crate::{Error, KeyId, WrappedKey};

/// The host can check its header. Only the domain key can tell whether the rest is sound.
pub(in crate::card) struct Blob(pub(in crate::card) [u8; Self::LEN]);

impl Blob {
    pub(in crate::card) const LEN: usize = OPCODE_LOAD_SEALED_BYTES;

    pub(super) fn of(key: &WrappedKey, bytes: &[u8]) -> Result<Self, Error> {
        const DAMAGED: Error = Error::Damaged("the sealed key was altered or is another key's");
        match bytes.strip_prefix(b"KEMDSK") {
            Some([FORMAT, ..]) => {}
            Some(&[version, ..]) if version > FORMAT => {
                let what = "sealed key";
                return Err(Error::NewerFormat { what, version });
            }
            _ => return Err(DAMAGED),
        }
        let blob = Self(bytes.try_into().map_err(|_| DAMAGED)?);
        let agrees = Some(blob.set()) == set_of(key.algorithm)
            && blob.field(24) == label(&key.id)
            && blob.public_hash() == key_hash(key.algorithm, &key.public_key);
        agrees.then_some(blob).ok_or(DAMAGED)
    }

    pub(in crate::card) fn set(&self) -> u32 {
        self.0[7].into()
    }

    pub(in crate::card) fn domain(&self) -> DomainId {
        DomainId(self.field(8))
    }

    pub(in crate::card) fn public_hash(&self) -> [u8; 32] {
        self.field(56)
    }

    pub(in crate::card) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The header, and the wrapped seed.
    pub(super) fn parts(&self) -> (&[u8], &[u8]) {
        self.0.split_at(88)
    }

    fn field<const LEN: usize>(&self, start: usize) -> [u8; LEN] {
        std::array::from_fn(|index| self.0[start + index])
    }
}

/// Ties a blob to its key's name and version.
pub(super) fn label(id: &KeyId) -> [u8; 32] {
    let named = [&id.version.to_be_bytes(), id.name.as_str().as_bytes()].concat();
    let hash = digest(&SHA256, &named);
    hash.as_ref().try_into().expect("SHA-256 gives 32 bytes")
}

const FORMAT: u8 = 1;
