use std::fmt;
use std::str::FromStr;

use aws_lc_rs::digest::{SHA256, digest};

use crate::{Error, text};

/// The SHA-256 of a raw public key, written as lower-case hex.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// The fingerprint of a raw public key.
    pub fn of(public_key: &[u8]) -> Self {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(digest(&SHA256, public_key).as_ref());
        Self(bytes)
    }

    /// The digest itself.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl From<[u8; 32]> for Fingerprint {
    fn from(digest: [u8; 32]) -> Self {
        Self(digest)
    }
}

/// Takes either case, with spaces or colons between digits and an optional `sha256:` in front.
impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(input: &str) -> Result<Self, Error> {
        let input = input.trim().to_ascii_lowercase();
        text::decode_hex(input.strip_prefix("sha256:").unwrap_or(&input))
            .and_then(|bytes| bytes.as_slice().try_into().ok())
            .map(Self)
            .ok_or(Error::Fingerprint)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", base16ct::HexDisplay(&self.0))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}
