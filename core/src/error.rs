use crate::Algorithm;

/// Why an operation was refused. An invalid ciphertext of the right length is never an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name matches no algorithm.
    #[error("unknown algorithm {name:?}; {}", advice(*.suggestion))]
    UnknownAlgorithm {
        /// The name as given, cut short if it was long.
        name: String,
        /// The closest known name, if one is close.
        suggestion: Option<Algorithm>,
    },
    /// A key, ciphertext or message has the wrong size.
    #[error("wrong {what} length for {algorithm}: expected {expected} bytes, got {actual}")]
    WrongLength {
        /// The name of the parameter set.
        algorithm: &'static str,
        /// Which input it was.
        what: &'static str,
        /// The size the parameter set requires.
        expected: usize,
        /// The size given.
        actual: usize,
    },
    /// A public key of the right size breaks its scheme's import rules.
    #[error("malformed public key: {0}")]
    MalformedPublicKey(&'static str),
    /// A private key of the right size breaks its scheme's import rules.
    #[error("malformed private key: {0}")]
    MalformedPrivateKey(&'static str),
    /// The two halves of a key pair do not belong together.
    #[error("the private key does not belong to its public key")]
    InconsistentKey,
    /// The random source failed, or gave bytes that cannot be random.
    #[error("the random source failed: {0}")]
    Random(String),
    /// A sampler stopped short: the machine or the random source is faulty.
    #[error("a sampler stopped short; the machine or the random source is faulty")]
    Fault,
    /// The algorithm has no encryption scheme of the kind asked for.
    #[cfg(feature = "encryption")]
    #[error("{0} has no such encryption scheme")]
    NoSuchEncryption(Algorithm),
    /// A ciphertext of Lizard.CCA or RLizard.CCA was refused. The cause is never told.
    #[cfg(feature = "encryption")]
    #[error("decryption failed")]
    Decryption,
    /// A homomorphic sum has, or would have, more additions behind it than decryption can bear.
    #[cfg(feature = "encryption")]
    #[error("a ciphertext bears at most 100 homomorphic additions")]
    AdditionBudget,
    /// A computation gave a wrong answer: the machine or the build is faulty.
    #[error("{0} failed its known-answer self-test")]
    SelfTest(Algorithm),
}

impl Error {
    pub(crate) fn check_length(
        algorithm: &'static str,
        what: &'static str,
        expected: usize,
        bytes: &[u8],
    ) -> Result<(), Self> {
        match bytes.len() {
            actual if actual == expected => Ok(()),
            actual => Err(Self::WrongLength {
                algorithm,
                what,
                expected,
                actual,
            }),
        }
    }
}

fn advice(suggestion: Option<Algorithm>) -> String {
    match suggestion {
        Some(algorithm) => format!("did you mean {algorithm}?"),
        None => {
            let names: Vec<_> = Algorithm::ALL.iter().map(|known| known.name()).collect();
            format!("choose from {}", names.join(", "))
        }
    }
}
