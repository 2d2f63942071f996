/// Why some input could not be read. Messages never quote input that may be secret.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text breaks the rule for key names.
    #[error(
        "invalid key name: {0}; use 1 to 128 of a-z 0-9 . _ -, starting with a letter or digit"
    )]
    KeyName(String),

    /// The text is not a fingerprint.
    #[error("invalid fingerprint: expected 64 hex digits, the SHA-256 of the raw public key")]
    Fingerprint,

    /// The bytes are not text.
    #[error("not text: expected UTF-8, or UTF-16 with a byte order mark")]
    NotText,

    /// The text is not base64.
    #[error("invalid base64: it has a foreign character, or is cut short")]
    Base64,

    /// The text is not PEM.
    #[error("invalid PEM: {0}")]
    Pem(&'static str),

    /// A value has a length that is not allowed.
    #[error("expected {} bytes, found {found} (read as {encoding})", alternatives(.expected))]
    Length {
        /// The allowed lengths, in bytes.
        expected: Vec<usize>,
        /// The length after decoding.
        found: usize,
        /// How the input was read.
        encoding: &'static str,
    },

    /// The input has the right length only under an unlikely reading.
    #[error(
        "ambiguous input: it looks like {found} bytes of {likely}, but has the right length \
         ({expected} bytes) only as {unlikely}; check that it is whole, or save it as hex"
    )]
    Ambiguous {
        /// What the input looks like.
        likely: &'static str,
        /// Its length under that reading.
        found: usize,
        /// The reading that would fit.
        unlikely: &'static str,
        /// Its length under that reading.
        expected: usize,
    },
}

fn alternatives(lens: &[usize]) -> String {
    let lens: Vec<_> = lens.iter().map(usize::to_string).collect();
    lens.join(" or ")
}
