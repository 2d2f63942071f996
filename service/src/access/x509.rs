//! What is read from certificates and revocation lists in more than one place.

use std::sync::{Arc, LazyLock};

use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use x509_parser::prelude::{
    AlgorithmIdentifier, FromDer, GeneralName, ParsedExtension, X509Certificate, X509Extension,
    X509Name,
};

use crate::model::quoting::quoted;
use crate::model::time::Time;

pub(super) static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| aws_lc_rs::default_provider().into());

pub(super) fn parse(der: &[u8]) -> Option<X509Certificate<'_>> {
    Some(X509Certificate::from_der(der).ok()?.1)
}

pub(super) fn expiry(certificate: &X509Certificate<'_>) -> Time {
    Time::from_seconds(certificate.validity().not_after.timestamp())
}

/// A distinguished name, to go in a message.
pub(super) fn shown(name: &X509Name<'_>) -> String {
    quoted(&name.to_string())
}

/// Empty if the extension is missing or malformed.
pub(super) fn alternative_names<'a>(certificate: &'a X509Certificate<'_>) -> &'a [GeneralName<'a>] {
    let extension = certificate.subject_alternative_name().ok().flatten();
    extension.map_or(&[], |extension| &extension.value.general_names)
}

pub(super) fn uris<'a>(certificate: &'a X509Certificate<'_>) -> impl Iterator<Item = &'a str> {
    alternative_names(certificate)
        .iter()
        .filter_map(|name| match name {
            GeneralName::URI(uri) => Some(*uri),
            _ => None,
        })
}

/// What a CA calls its own key.
pub(super) fn own_key_id<'a>(certificate: &X509Certificate<'a>) -> Option<&'a [u8]> {
    (certificate.extensions().iter()).find_map(|extension| match extension.parsed_extension() {
        ParsedExtension::SubjectKeyIdentifier(id) => Some(id.0),
        _ => None,
    })
}

/// What a certificate or list calls the key that signed it.
pub(super) fn signer_key_id<'a>(extensions: &[X509Extension<'a>]) -> Option<&'a [u8]> {
    (extensions.iter()).find_map(|extension| match extension.parsed_extension() {
        ParsedExtension::AuthorityKeyIdentifier(id) => Some(id.key_identifier.as_ref()?.0),
        _ => None,
    })
}

/// The signed part of a certificate or list, and its signature.
pub(super) struct Signed {
    message: Vec<u8>,
    algorithm_oid: Vec<u8>,
    signature: Vec<u8>,
}

impl Signed {
    pub(super) fn new(
        message: &[u8],
        algorithm: &AlgorithmIdentifier<'_>,
        signature: &[u8],
    ) -> Self {
        Self {
            message: message.into(),
            algorithm_oid: algorithm.oid().as_bytes().into(),
            signature: signature.into(),
        }
    }

    pub(super) fn of(certificate: &X509Certificate<'_>) -> Self {
        Self::new(
            certificate.tbs_certificate.as_ref(),
            &certificate.signature_algorithm,
            &certificate.signature_value.data,
        )
    }

    /// Takes the algorithms that a handshake takes, so no SHA-1.
    pub(super) fn is_by(&self, signer: &X509Certificate<'_>) -> bool {
        let key = SubjectPublicKeyInfoDer::from(signer.public_key().raw);
        let Ok(key) = webpki::RawPublicKeyEntity::try_from(&key) else {
            return false;
        };
        let algorithms = PROVIDER.signature_verification_algorithms.all;
        algorithms.iter().any(|&algorithm| {
            // An identifier is the OID's tag and length, the OID, then any parameters.
            algorithm.signature_alg_id()[2..].starts_with(&self.algorithm_oid)
                && (key.verify_signature(algorithm, &self.message, &self.signature)).is_ok()
        })
    }
}
