//! Callers' names. Each starts with its source, so a token can never pass for a certificate.

use std::fmt;
use std::sync::Arc;

use x509_parser::prelude::{FromDer, GeneralName, X509Certificate};

use crate::clock::Time;
use crate::error::{Reason, Result};

/// `cert:` and a SPIFFE URI or DNS name, or `jwt:` and a subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity(Arc<str>);

/// An authenticated caller.
pub(crate) struct Caller {
    pub(crate) identity: Identity,
    /// When the certificate or token stops proving it.
    pub(crate) expires: Time,
}

impl Identity {
    /// The service itself, doing scheduled work. Having no source, it can be nobody else.
    pub(crate) fn service() -> Self {
        Self("kemd".into())
    }

    /// The owner named in an authenticated record.
    pub(crate) fn from_record(owner: &str) -> Self {
        Self(owner.into())
    }

    pub(super) fn of_subject(subject: &str) -> Result<Self> {
        Self::new("jwt", subject)
    }

    /// The certificate's SPIFFE URI or, if it has none, its first DNS name.
    pub(super) fn of_certificate(der: &[u8]) -> Result<Self> {
        let refuse =
            |why: &str| Reason::Unauthenticated.because(format!("the client certificate {why}"));
        let (_, certificate) =
            X509Certificate::from_der(der).map_err(|_| refuse("is malformed"))?;
        let extension = certificate
            .subject_alternative_name()
            .map_err(|_| refuse("is malformed"))?;
        let names = extension.map_or(&[][..], |extension| &extension.value.general_names);

        let mut spiffe_ids = names.iter().filter_map(|name| match name {
            GeneralName::URI(uri) if uri.starts_with("spiffe://") => Some(uri),
            _ => None,
        });
        // A "DNS name" with a colon could spell a SPIFFE URI, and slip past a CA's name constraints.
        let dns_name = names.iter().find_map(|name| match name {
            GeneralName::DNSName(name) if !name.contains(':') => Some(name),
            _ => None,
        });
        match (spiffe_ids.next(), spiffe_ids.next(), dns_name) {
            (Some(_), Some(_), _) => Err(refuse("has more than one SPIFFE URI")),
            (Some(uri), None, _) => Self::new("cert", uri),
            (None, _, Some(name)) => Self::new("cert", &name.to_ascii_lowercase()),
            (None, _, None) => Err(refuse(
                "needs a SPIFFE URI or a DNS name as a subject alternative name",
            )),
        }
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
