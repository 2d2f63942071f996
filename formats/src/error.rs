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

    /// The input is text, so not raw bytes, but in no encoding of bytes either.
    #[error("it is text, but neither hex nor base64: it has foreign characters, or is cut short")]
    NotEncoded,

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
         ({expected} bytes) only as {unlikely}; check that it is whole and meant for this algorithm"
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

    /// A name is not one of those on offer.
    #[error("unknown {kind}; use one of {}", .known.join(", "))]
    UnknownName {
        /// What was to be named, such as `KDF`.
        kind: &'static str,
        /// The names on offer.
        known: Vec<&'static str>,
    },

    /// A key file cannot be used.
    #[error("invalid key file: {0}")]
    KeyFile(String),

    /// The algorithm has no standard DER, PEM or JWK form.
    #[error("{0} has no standard DER, PEM or JWK form; use the raw format")]
    RawOnly(kemd_core::Algorithm),

    /// A message is past the cipher's limit.
    #[error("the message is too long to seal in one piece; use a sealed file")]
    TooLong,

    /// HPKE's `info` is past the limit of a SHAKE KDF.
    #[error("the info is longer than 65,535 bytes, which only the HKDFs allow")]
    InfoTooLong,

    /// The bytes are not an envelope.
    #[error("invalid envelope: {0}")]
    Envelope(&'static str),

    /// The bytes are not the offer of a session.
    #[error("invalid offer: {0}")]
    Offer(&'static str),

    /// HPKE cannot export that many bytes.
    #[error("an exported secret has 1 to 8,160 bytes")]
    ExportLength,

    /// The scheme refused a key, or could not get random bytes.
    #[error(transparent)]
    Scheme(#[from] kemd_core::Error),
}

/// A message did not open. Which part of it was wrong is deliberately not told.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, thiserror::Error)]
#[error("the message does not open: it was altered, or sealed with another key or context")]
#[non_exhaustive]
pub struct OpenError;

/// Finds `name` among `choices`, however it is spelt.
pub(crate) fn choose<T: Copy>(
    kind: &'static str,
    name: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, Error> {
    let mut candidates = choices.iter().copied();
    candidates
        .find(|&choice| crate::text::is_same_name(name_of(choice), name))
        .ok_or_else(|| Error::UnknownName {
            kind,
            known: choices.iter().copied().map(name_of).collect(),
        })
}

fn alternatives(lens: &[usize]) -> String {
    let lens: Vec<_> = lens.iter().map(usize::to_string).collect();
    lens.join(" or ")
}
