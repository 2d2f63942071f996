//! The start of an envelope or an offer: which key version it is for, and in which suite.

use kemd_core::EncapsulationKey;

use crate::hpke::{Aead, Kdf, Suite};
use crate::{Fingerprint, KeyName};

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Header {
    pub(crate) suite: Suite,
    pub(crate) version: u32,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) key_name: KeyName,
}

/// What is wrong with a header, in words.
type Flaw = &'static str;

impl Header {
    pub(crate) fn new(
        key_name: &KeyName,
        version: u32,
        key: &EncapsulationKey,
        kdf: Kdf,
        aead: Aead,
    ) -> Result<Self, Flaw> {
        if version == 0 {
            return Err(VERSION_ZERO);
        }
        Ok(Self {
            suite: Suite::new(key.algorithm(), kdf, aead),
            version,
            fingerprint: Fingerprint::of(key.as_bytes()),
            key_name: key_name.clone(),
        })
    }

    /// Reads from just after the magic number.
    pub(crate) fn parse(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        if take(bytes)? != [FORMAT_VERSION] {
            return Err("its format is unknown to this release");
        }
        let [kem, kdf, aead] = [take(bytes)?, take(bytes)?, take(bytes)?].map(u16::from_be_bytes);
        let suite =
            Suite::from_ids(kem, kdf, aead).ok_or("its suite is unknown to this release")?;
        let version = u32::from_be_bytes(take(bytes)?);
        if version == 0 {
            return Err(VERSION_ZERO);
        }
        let fingerprint = take(bytes)?.into();
        let [name_len] = take(bytes)?;
        let name = bytes.split_off(..name_len.into()).ok_or(CUT_SHORT)?;
        let key_name = (str::from_utf8(name).ok())
            .and_then(|name| name.parse().ok())
            .ok_or("its key name is malformed")?;
        Ok(Self {
            suite,
            version,
            fingerprint,
            key_name,
        })
    }

    pub(crate) fn enc_len(&self) -> usize {
        self.suite.algorithm().info().ciphertext_len
    }

    pub(crate) fn to_bytes(&self, magic: [u8; 4]) -> Vec<u8> {
        let name = self.key_name.as_str().as_bytes();
        [
            &magic[..],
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

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Flaw> {
    let (taken, rest) = bytes.split_first_chunk().ok_or(CUT_SHORT)?;
    *bytes = rest;
    Ok(*taken)
}

const FORMAT_VERSION: u8 = 1;
pub(crate) const CUT_SHORT: Flaw = "it is cut short";
const VERSION_ZERO: Flaw = "key versions count from 1";
