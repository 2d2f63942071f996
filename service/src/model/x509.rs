//! What is read from certificates and revocation lists in more than one place.

use x509_parser::prelude::{
    FromDer, GeneralName, ParsedExtension, X509Certificate, X509Extension, X509Name,
};

use super::quoting::quoted;
use super::time::Time;

pub(crate) fn parse(der: &[u8]) -> Option<X509Certificate<'_>> {
    Some(X509Certificate::from_der(der).ok()?.1)
}

pub(crate) fn expiry(certificate: &X509Certificate<'_>) -> Time {
    Time::from_seconds(certificate.validity().not_after.timestamp())
}

/// A distinguished name, to go in a message.
pub(crate) fn shown(name: &X509Name<'_>) -> String {
    quoted(&name.to_string())
}

/// Empty if the extension is missing or malformed.
pub(crate) fn alternative_names<'a>(certificate: &'a X509Certificate<'_>) -> &'a [GeneralName<'a>] {
    let extension = certificate.subject_alternative_name().ok().flatten();
    extension.map_or(&[], |extension| &extension.value.general_names)
}

pub(crate) fn uris<'a>(certificate: &'a X509Certificate<'_>) -> impl Iterator<Item = &'a str> {
    alternative_names(certificate)
        .iter()
        .filter_map(|name| match name {
            GeneralName::URI(uri) => Some(*uri),
            _ => None,
        })
}

/// What a CA calls its own key.
pub(crate) fn own_key_id<'a>(certificate: &X509Certificate<'a>) -> Option<&'a [u8]> {
    (certificate.extensions().iter()).find_map(|extension| match extension.parsed_extension() {
        ParsedExtension::SubjectKeyIdentifier(id) => Some(id.0),
        _ => None,
    })
}

/// What a certificate or list calls the key that signed it.
pub(crate) fn signer_key_id<'a>(extensions: &[X509Extension<'a>]) -> Option<&'a [u8]> {
    (extensions.iter()).find_map(|extension| match extension.parsed_extension() {
        ParsedExtension::AuthorityKeyIdentifier(id) => Some(id.key_identifier.as_ref()?.0),
        _ => None,
    })
}
