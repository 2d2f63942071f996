//! The algorithms of an HPKE suite, with their names and identifiers.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::aead;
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
    pub(super) const PER_KDF: usize = KEM_IDS.len() * Aead::ALL.len();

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
        let (algorithm, _) = KEM_IDS.iter().find(|&&(_, id)| id == kem_id)?;
        let kdf = Kdf::ALL.iter().find(|&&kdf| kdf as u16 == kdf_id)?;
        let aead = Aead::ALL.iter().find(|&&aead| aead as u16 == aead_id)?;
        Some(Self::new(*algorithm, *kdf, *aead))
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
        KEM_IDS[self.kem_index()].1
    }

    /// The three identifiers, big-endian.
    pub(crate) fn id(self) -> [u8; Self::ID_LEN] {
        let ids = [self.kem_id(), self.kdf as u16, self.aead as u16];
        let [[a, b], [c, d], [e, f]] = ids.map(u16::to_be_bytes);
        [a, b, c, d, e, f]
    }

    /// Below `PER_KDF`, and different for each suite that has this KDF.
    pub(super) fn index_for_kdf(self) -> usize {
        self.kem_index() * Aead::ALL.len() + (self.aead as usize - 1)
    }

    fn kem_index(self) -> usize {
        let index = KEM_IDS.iter().position(|&(kem, _)| kem == self.algorithm);
        index.expect("a test checks that KEM_IDS is complete")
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
    /// `hkdf-sha512`
    HkdfSha512 = 3,
    /// `shake128`
    Shake128 = 0x10,
    /// `shake256`
    Shake256 = 0x11,
    /// `turboshake128`
    TurboShake128 = 0x12,
    /// `turboshake256`
    TurboShake256 = 0x13,
}

impl Kdf {
    /// Every KDF.
    pub const ALL: &[Self] = &[
        Self::HkdfSha256,
        Self::HkdfSha384,
        Self::HkdfSha512,
        Self::Shake128,
        Self::Shake256,
        Self::TurboShake128,
        Self::TurboShake256,
    ];

    /// The name used in the API.
    pub fn name(self) -> &'static str {
        match self {
            Self::HkdfSha256 => "hkdf-sha256",
            Self::HkdfSha384 => "hkdf-sha384",
            Self::HkdfSha512 => "hkdf-sha512",
            Self::Shake128 => "shake128",
            Self::Shake256 => "shake256",
            Self::TurboShake128 => "turboshake128",
            Self::TurboShake256 => "turboshake256",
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
const KEM_IDS: &[(Algorithm, u16)] = &[
    (Algorithm::MlKem512, 0x0040),
    (Algorithm::MlKem768, 0x0041),
    (Algorithm::MlKem1024, 0x0042),
    (Algorithm::XWing, 0x647a),
    (Algorithm::RLizardCat1, 0xff10),
    (Algorithm::RLizardCat3N1024, 0xff11),
    (Algorithm::RLizardCat3N2048, 0xff12),
    (Algorithm::RLizardCat5, 0xff13),
    (Algorithm::LizardCat1N536, 0xff20),
    (Algorithm::LizardCat1N663, 0xff21),
    (Algorithm::LizardCat3N816, 0xff22),
    (Algorithm::LizardCat3N952, 0xff23),
    (Algorithm::LizardCat5N1088, 0xff24),
    (Algorithm::LizardCat5N1300, 0xff25),
    (Algorithm::Lac128V2, 0xff30),
    (Algorithm::Lac192V2, 0xff31),
    (Algorithm::Lac256V2, 0xff32),
    (Algorithm::LizarMongComfort, 0xff40),
    (Algorithm::LizarMongStrong, 0xff41),
    (Algorithm::Tiger128, 0xff50),
    (Algorithm::Tiger192, 0xff51),
    (Algorithm::Tiger256, 0xff52),
];
