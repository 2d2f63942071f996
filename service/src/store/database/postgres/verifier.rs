//! Checks a database's certificate as libpq does, which differs from how a browser would.

use std::sync::Arc;

use anyhow::Context;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_parser::certificate::X509Certificate;
use x509_parser::time::ASN1Time;

pub(super) struct Trust {
    pub(super) roots: RootCertStore,
    /// Those of the roots that the operator supplied.
    pub(super) own: Vec<CertificateDer<'static>>,
    pub(super) revocations: Vec<CertificateRevocationListDer<'static>>,
    pub(super) checks_name: bool,
}

#[derive(Debug)]
pub(super) struct Verifier {
    provider: Arc<CryptoProvider>,
    /// `None` if the URL asks for encryption alone.
    checks: Option<Checks>,
}

#[derive(Debug)]
struct Checks {
    chain: Arc<WebPkiServerVerifier>,
    own_roots: Vec<CertificateDer<'static>>,
    name: bool,
}

impl Verifier {
    pub(super) fn new(trust: Option<Trust>, provider: Arc<CryptoProvider>) -> anyhow::Result<Self> {
        let checks = |trust: Trust| {
            let chain =
                WebPkiServerVerifier::builder_with_provider(trust.roots.into(), provider.clone())
                    .with_crls(trust.revocations)
                    .enforce_revocation_expiration()
                    .build();
            anyhow::Ok(Checks {
                chain: chain.context("cannot use sslcrl")?,
                own_roots: trust.own,
                name: trust.checks_name,
            })
        };
        Ok(Self {
            checks: trust.map(checks).transpose()?,
            provider,
        })
    }
}

impl Checks {
    fn verify(
        &self,
        der: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        now: UnixTime,
    ) -> Result<(), Error> {
        let certificate = parse(der)?;
        // A self-signed certificate is usually marked as a CA, which the web's rules forbid.
        let is_self_issued = certificate.issuer() == certificate.subject();
        if is_self_issued && self.own_roots.contains(der) {
            let now = ASN1Time::from_timestamp(now.as_secs() as i64);
            if !now.is_ok_and(|now| certificate.validity().is_valid_at(now)) {
                return Err(CertificateError::Expired.into());
            }
        } else {
            match self
                .chain
                .verify_server_cert(der, intermediates, name, &[], now)
            {
                // The name is checked last, so the chain is sound.
                Ok(_)
                | Err(Error::InvalidCertificate(
                    CertificateError::NotValidForName
                    | CertificateError::NotValidForNameContext { .. },
                )) => {}
                Err(_) if certificate.version().0 == 0 => return Err(version_1()),
                Err(_) if is_self_issued => return Err(CertificateError::UnknownIssuer.into()),
                Err(error) => return Err(error),
            }
        }
        let has_name = || {
            let parsed = der.try_into();
            parsed.is_ok_and(|parsed| verify_server_name(&parsed, name).is_ok())
                || !self.own_roots.is_empty() && has_common_name(&certificate, name)
        };
        match !self.name || has_name() {
            true => Ok(()),
            false => Err(CertificateError::NotValidForName.into()),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if let Some(checks) = &self.checks {
            checks.verify(certificate, intermediates, name, now)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if parse(certificate)?.version().0 == 0 {
            return Err(version_1());
        }
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        // By the key alone, which works for certificates of every version.
        let certificate = parse(certificate)?;
        let key = certificate.public_key().raw.into();
        let algorithms = &self.provider.signature_verification_algorithms;
        crypto::verify_tls13_signature_with_raw_key(message, &key, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider
            .signature_verification_algorithms
            .supported_schemes()
    }
}

fn parse<'a>(der: &'a CertificateDer<'_>) -> Result<X509Certificate<'a>, Error> {
    let parsed = x509_parser::parse_x509_certificate(der);
    Ok(parsed.map_err(|_| CertificateError::BadEncoding)?.1)
}

/// The common name counts only in a certificate that has no other names.
fn has_common_name(certificate: &X509Certificate<'_>, name: &ServerName<'_>) -> bool {
    let common = certificate.subject().iter_common_name().next();
    let common = common.and_then(|common| common.as_str().ok());
    matches!(certificate.subject_alternative_name(), Ok(None))
        && common.is_some_and(|common| common.eq_ignore_ascii_case(&name.to_str()))
}

fn version_1() -> Error {
    Error::General(
        "the server's certificate is X.509 version 1, which kemd cannot check; issue it again with a subjectAltName".into(),
    )
}
