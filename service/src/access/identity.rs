//! Who a verified certificate says that the caller is.

use x509_parser::prelude::{FromDer, GeneralName, X509Certificate};

use crate::model::error::{Reason, Result};
use crate::model::identity::Identity;
use crate::model::time::Time;

/// An authenticated caller.
pub(crate) struct Caller {
    pub(crate) identity: Identity,
    /// When the certificate or token stops proving it.
    pub(crate) expires: Time,
}

/// The certificate's SPIFFE URI or, if it has none, its first DNS name.
pub(super) fn of_certificate(der: &[u8]) -> Result<Identity> {
    let refuse =
        |why: &str| Reason::Unauthenticated.because(format!("the client certificate {why}"));
    let (_, certificate) = X509Certificate::from_der(der).map_err(|_| refuse("is malformed"))?;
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
        (Some(uri), None, _) => Identity::of_certified_name(uri),
        (None, _, Some(name)) => Identity::of_certified_name(&name.to_ascii_lowercase()),
        (None, _, None) => Err(refuse(
            "needs a SPIFFE URI or a DNS name as a subject alternative name",
        )),
    }
}
