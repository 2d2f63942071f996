//! Callers' names. Each starts with its source, so a token can never pass for a certificate.

use std::fmt;
use std::sync::Arc;

use super::error::{Reason, Result};

/// `cert:` and a SPIFFE URI or DNS name, or `jwt:` and a subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity(Arc<str>);

impl Identity {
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

    pub(crate) fn of_subject(subject: &str) -> Result<Self> {
        Self::new("jwt", subject)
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

const MAX_LEN: usize = 512;
