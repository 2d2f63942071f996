//! Callers' names. Each starts with its source, so a token can never pass for a certificate.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::error::{Reason, Result};

/// `cert:` and a SPIFFE URI or DNS name, or `jwt:` or `jwt@ISSUER:` and a subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity(Arc<str>);

/// What tells one certificate or token of a caller from another.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Credential {
    /// In hex.
    Serial(String),
    TokenId(String),
}

impl Identity {
    pub(crate) const OF_NAMED_ISSUER: &str = "jwt@";

    /// The service itself, doing scheduled work. Having no source, it can be nobody else.
    pub(crate) fn service() -> Self {
        Self("kemd".into())
    }

    /// Everyone who asks for a published key.
    pub(crate) fn stranger() -> Self {
        Self("stranger".into())
    }

    /// The owner named in an authenticated record.
    pub(crate) fn from_record(owner: &str) -> Self {
        Self(owner.into())
    }

    pub(crate) fn of_subject(issuer: Option<&str>, subject: &str) -> Result<Self> {
        let source = issuer.map(|name| format!("{}{name}", Self::OF_NAMED_ISSUER));
        Self::new(source.as_deref().unwrap_or("jwt"), subject)
    }

    /// `name` is a SPIFFE URI or a DNS name that a trusted CA has vouched for.
    pub(crate) fn of_certified_name(name: &str) -> Result<Self> {
        Self::new("cert", name)
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    fn new(source: &str, name: &str) -> Result<Self> {
        if name.is_empty() || name.len() > MAX_LEN || name.contains(char::is_control) {
            return Err(Reason::Unauthenticated.because(format!(
                "a caller's name must be 1 to {MAX_LEN} bytes of printable text"
            )));
        }
        Ok(Self(format!("{source}:{name}").into()))
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A certificate's serial number as OpenSSL prints it, but in lower case.
pub(crate) fn serial_in_hex(serial: &[u8]) -> String {
    let zeros = serial.iter().take_while(|&&byte| byte == 0).count();
    hex::encode(&serial[zeros.min(serial.len().saturating_sub(1))..])
}

const MAX_LEN: usize = 512;
