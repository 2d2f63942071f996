use std::{fmt, str::FromStr};

pub use crate::catalog::Algorithm;
use crate::{Backend, Error};

impl Algorithm {
    /// The canonical name, such as `ml-kem-768`.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// Sizes, standing and known weaknesses.
    pub fn info(self) -> &'static AlgorithmInfo {
        &self.entry().info
    }

    /// Refuses a ciphertext of the wrong length. Nothing else can be wrong with one.
    pub fn check_ciphertext(self, bytes: &[u8]) -> Result<(), Error> {
        Error::check_length(self.name(), "ciphertext", self.info().ciphertext_len, bytes)
    }

    /// The length of the expanded private key of FIPS 203, for ML-KEM only.
    pub fn expanded_key_len(self) -> Option<usize> {
        self.kem(Backend::PORTABLE).expanded_len()
    }

    fn spellings(self) -> impl Iterator<Item = String> {
        let entry = self.entry();
        [&entry.name]
            .into_iter()
            .chain(entry.aliases)
            .map(|name| fold(name))
    }
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Algorithm {
    type Err = Error;

    /// Ignores case, spaces, `-` and `_`, and knows the papers' spellings.
    fn from_str(name: &str) -> Result<Self, Error> {
        let name: String = name.trim().chars().take(LONGEST_NAME).collect();
        let folded = fold(&name);
        let all = Self::ALL.iter().copied();
        if let Some(found) = all
            .clone()
            .find(|known| known.spellings().any(|s| s == folded))
        {
            return Ok(found);
        }
        let suggestion = all
            .map(|known| (strsim::osa_distance(&fold(known.name()), &folded), known))
            .min()
            .and_then(|(distance, known)| (distance <= 2).then_some(known));
        Err(Error::UnknownAlgorithm { name, suggestion })
    }
}

/// What a user should know before choosing an algorithm. Lengths are in bytes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AlgorithmInfo {
    /// How far the algorithm can be trusted.
    pub status: Status,
    /// The length of a public key.
    pub public_key_len: usize,
    /// The length of [`DecapsulationKey::to_bytes`](crate::DecapsulationKey::to_bytes) for a
    /// generated key.
    pub private_key_len: usize,
    /// The length of a ciphertext.
    pub ciphertext_len: usize,
    /// The length of a shared secret.
    pub shared_secret_len: usize,
    /// The NIST security category claimed for it, or less if its parameters cannot meet the claim.
    pub claimed_category: u8,
    /// Its designers' figure for how often an honest ciphertext fails, as a power of two.
    pub claimed_failure_log2: f64,
    /// The same figure recomputed for the scheme as built here, where that was done.
    pub recomputed_failure_log2: Option<f64>,
    /// Published attacks and known weaknesses.
    pub known_attacks: &'static str,
    /// Whose bytes this implementation matches.
    pub compatibility: &'static str,
    /// The price of one operation in units of work, at least 1. Policies set budgets in these
    /// units, so a price never changes, even when the algorithm gets faster.
    pub cost: u32,
}

/// How far an algorithm can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// A published standard.
    Standard,
    /// On its way to being a standard.
    Draft,
    /// From a paper, and never standardised.
    Research,
    /// Fails often enough to endanger a long-lived key.
    Weak,
}

impl Status {
    /// The status in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Draft => "draft",
            Self::Research => "research",
            Self::Weak => "weak",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

fn fold(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '_', '.', ' '], "")
}

/// Bounds the work and the error message for a hostile name.
const LONGEST_NAME: usize = 64;
