//! The cryptography of TLS, and signatures on certificates and lists checked by it.

use std::sync::{Arc, LazyLock};

use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use x509_parser::prelude::{AlgorithmIdentifier, X509Certificate};

pub(super) static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| aws_lc_rs::default_provider().into());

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
