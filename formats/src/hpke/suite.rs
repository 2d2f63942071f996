//! The algorithms of an HPKE suite, with their names and identifiers.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::{aead, hkdf};
use kemd_core::Algorithm;

use crate::error::{Error, choose};

/// A KEM, a KDF and an AEAD.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Suite {
    algorithm: Algorithm,
    kdf: Kdf,
    aead: Aead,
}

impl Suite {
    pub(crate) const ID_LEN: usize = 6;

    /// Every combination is offered.
    pub fn new(algorithm: Algorithm, kdf: Kdf, aead: Aead) -> Self {
        Self {
            algorithm,
            kdf,
            aead,
        }
    }

    /// The suite that has these HPKE identifiers, if it is offered.
    pub fn from_ids(kem_id: u16, kdf_id: u16, aead_id: u16) -> Option<Self> {
        let (name, _) = KEM_IDS.iter().find(|&&(_, id)| id == kem_id)?;
        let kdf = Kdf::ALL.iter().find(|&&kdf| kdf as u16 == kdf_id)?;
        let aead = Aead::ALL.iter().find(|&&aead| aead as u16 == aead_id)?;
        Some(Self::new(name.parse().ok()?, *kdf, *aead))
    }

    /// The KEM.
    pub fn algorithm(self) -> Algorithm {
        self.algorithm
    }

    /// The KDF.
    pub fn kdf(self) -> Kdf {
        self.kdf
    }

    /// The AEAD.
    pub fn aead(self) -> Aead {
        self.aead
    }

    /// The HPKE identifier of the KEM.
    pub fn kem_id(self) -> u16 {
        let mut ids = KEM_IDS.iter();
        let entry = ids.find(|(name, _)| *name == self.algorithm.name());
        entry.expect("a test checks that KEM_IDS is complete").1
    }

    /// The three identifiers, big-endian.
    pub(crate) fn id(self) -> [u8; Self::ID_LEN] {
        let ids = [self.kem_id(), self.kdf as u16, self.aead as u16];
        let [[a, b], [c, d], [e, f]] = ids.map(u16::to_be_bytes);
        [a, b, c, d, e, f]
    }
}

/// A key derivation function. Its discriminant is its HPKE identifier.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Kdf {
    /// `hkdf-sha256`
    #[default]
    HkdfSha256 = 1,
    /// `hkdf-sha384`
    HkdfSha384 = 2,
}

impl Kdf {
    /// Every KDF.
    pub const ALL: &[Self] = &[Self::HkdfSha256, Self::HkdfSha384];

    /// The name used in the API.
    pub fn name(self) -> &'static str {
        match self {
            Self::HkdfSha256 => "hkdf-sha256",
            Self::HkdfSha384 => "hkdf-sha384",
        }
    }

    pub(super) fn algorithm(self) -> hkdf::Algorithm {
        match self {
            Self::HkdfSha256 => hkdf::HKDF_SHA256,
            Self::HkdfSha384 => hkdf::HKDF_SHA384,
        }
    }
}

/// Ignores case and punctuation.
impl FromStr for Kdf {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("KDF", name, Self::ALL, Self::name)
    }
}

impl fmt::Display for Kdf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An authenticated cipher. Its discriminant is its HPKE identifier.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Aead {
    /// `aes-128-gcm`
    Aes128Gcm = 1,
    /// `aes-256-gcm`
    #[default]
    Aes256Gcm = 2,
    /// `chacha20-poly1305`
    ChaCha20Poly1305 = 3,
}

impl Aead {
    /// Every AEAD.
    pub const ALL: &[Self] = &[Self::Aes128Gcm, Self::Aes256Gcm, Self::ChaCha20Poly1305];

    /// The name used in the API.
    pub fn name(self) -> &'static str {
        match self {
            Self::Aes128Gcm => "aes-128-gcm",
            Self::Aes256Gcm => "aes-256-gcm",
            Self::ChaCha20Poly1305 => "chacha20-poly1305",
        }
    }

    pub(super) fn algorithm(self) -> &'static aead::Algorithm {
        match self {
            Self::Aes128Gcm => &aead::AES_128_GCM,
            Self::Aes256Gcm => &aead::AES_256_GCM,
            Self::ChaCha20Poly1305 => &aead::CHACHA20_POLY1305,
        }
    }
}

/// Ignores case and punctuation.
impl FromStr for Aead {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        choose("AEAD", name, Self::ALL, Self::name)
    }
}

impl fmt::Display for Aead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Stored in envelopes, so never changed. Those from 0xff00 up are kemd's own, and unregistered.
const KEM_IDS: &[(&str, u16)] = &[
    ("ml-kem-512", 0x0040),
    ("ml-kem-768", 0x0041),
    ("ml-kem-1024", 0x0042),
    ("x-wing", 0x647a),
    ("rlizard-cat1", 0xff10),
    ("rlizard-cat3-n1024", 0xff11),
    ("rlizard-cat3-n2048", 0xff12),
    ("rlizard-cat5", 0xff13),
    ("lizard-cat1-n536", 0xff20),
    ("lizard-cat1-n663", 0xff21),
    ("lizard-cat3-n816", 0xff22),
    ("lizard-cat3-n952", 0xff23),
    ("lizard-cat5-n1088", 0xff24),
    ("lizard-cat5-n1300", 0xff25),
    ("lac-128-v2", 0xff30),
    ("lac-192-v2", 0xff31),
    ("lac-256-v2", 0xff32),
    ("lizarmong-comfort", 0xff40),
    ("lizarmong-strong", 0xff41),
    ("tiger-128", 0xff50),
    ("tiger-192", 0xff51),
    ("tiger-256", 0xff52),
];
