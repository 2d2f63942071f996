//! TLS 1.3, with the hybrid post-quantum group preferred.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use kemd_proto::tls::{self, Unusable};
use rustls::client::danger::HandshakeSignatureValid;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ClientHello, NoServerSessionStorage, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{
    DigitallySignedStruct, DistinguishedName, PeerIncompatible, ServerConfig, SignatureScheme,
};
use x509_parser::prelude::X509Certificate;

use super::authorities::Authorities;
use super::signature::PROVIDER;
use crate::install::data_dir::TlsFiles;
use crate::install::reload::Watched;
use crate::model::time::Time;
use crate::model::x509;

pub(super) struct ServerCertificate {
    key: Arc<CertifiedKey>,
    pub(super) expires: Time,
    /// Why every client will refuse it. It is served anyway, since a reload can mend that.
    pub(super) flaw: Option<String>,
}

impl ServerCertificate {
    pub(super) fn watch(files: &TlsFiles) -> anyhow::Result<Arc<Watched<Self>>> {
        let (cert, key) = (files.cert.clone(), files.key.clone());
        Watched::new(
            "server_certificate",
            vec![cert.clone(), key.clone()],
            move || Self::load(&cert, &key),
        )
    }

    /// For the public port, which asks for no certificate.
    pub(super) fn without_client_auth(
        watched: &Arc<Watched<Self>>,
    ) -> anyhow::Result<Arc<ServerConfig>> {
        let mut config = ServerConfig::builder_with_provider(PROVIDER.clone())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(Latest(watched.clone())));
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }

    fn load(cert: &Path, key: &Path) -> anyhow::Result<Self> {
        let (certified, _) = tls::read_identity(cert, key)?;
        let chain: Option<Vec<_>> = certified.cert.iter().map(|der| x509::parse(der)).collect();
        let chain = chain.ok_or_else(|| Unusable::new(cert, "it holds a malformed certificate"))?;
        let (own, file) = (&chain[0], cert.display());
        let expires = (chain.iter().map(x509::expiry)).fold(x509::expiry(own), Time::min);

        let flaw = flaw(own).map(|flaw| format!("the server's certificate in {file} {flaw}"));
        if let Some(flaw) = &flaw {
            tracing::error!("{flaw}");
        } else if expires < Time::now() {
            tracing::warn!(%file, %expires, "a CA in the server's chain has expired");
        }
        if own.is_ca() {
            tracing::warn!(%file, "the server's certificate is a CA's (CA:TRUE), which kemctl refuses");
        }
        if x509::alternative_names(own).is_empty() {
            tracing::warn!(%file, "the server's certificate has no subject alternative name, which most clients need");
        }
        Ok(Self {
            key: Arc::new(certified),
            expires,
            flaw,
        })
    }
}

fn flaw(certificate: &X509Certificate<'_>) -> Option<String> {
    let begins = Time::from_seconds(certificate.validity().not_before.timestamp());
    let (expires, now) = (x509::expiry(certificate), Time::now());
    let usage = certificate.extended_key_usage().ok().flatten();
    if expires < now {
        Some(format!("expired at {expires}; renew it"))
    } else if now < begins {
        Some(format!("is not valid until {begins}; check the clock"))
    } else if usage.is_some_and(|usage| !usage.value.server_auth && !usage.value.any) {
        Some("has an extended key usage without serverAuth; issue it again".into())
    } else {
        None
    }
}

/// Which client certificates are accepted, and the TLS configuration that demands them.
pub(super) struct ClientTrust {
    pub(super) authorities: Arc<Authorities>,
    pub(super) config: Arc<ServerConfig>,
}

impl ClientTrust {
    pub(super) fn watch(
        files: &TlsFiles,
        certificate: Arc<Watched<ServerCertificate>>,
        accept_tokens: bool,
    ) -> anyhow::Result<Arc<Watched<Self>>> {
        let (files, resolver) = (files.clone(), Arc::new(Latest(certificate)));
        let confined = files.confined_cas.iter().map(|entry| &entry.file);
        let paths = files.client_ca.iter().chain(&files.crl).chain(confined);
        Watched::new("client_ca", paths.cloned().collect(), move || {
            Self::load(&files, resolver.clone(), accept_tokens)
        })
    }

    fn load(files: &TlsFiles, resolver: Arc<Latest>, accept_tokens: bool) -> anyhow::Result<Self> {
        let authorities = Arc::new(Authorities::load(files)?);
        let anchors = authorities.anchors.iter();
        let verifier = Verifier {
            hints: anchors
                .map(|anchor| DistinguishedName::in_sequence(&anchor.subject))
                .collect(),
            authorities: authorities.clone(),
            accept_tokens,
        };
        let mut config = ServerConfig::builder_with_provider(PROVIDER.clone())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_client_cert_verifier(Arc::new(verifier))
            .with_cert_resolver(resolver);
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        // No resumption: every handshake proves the certificate afresh.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(Self {
            authorities,
            config: Arc::new(config),
        })
    }
}

/// Judges the chain in a handshake. Its name is judged at the first call, where a refusal can
/// explain itself and a token can stand in.
struct Verifier {
    authorities: Arc<Authorities>,
    hints: Vec<DistinguishedName>,
    accept_tokens: bool,
}

impl ClientCertVerifier for Verifier {
    fn offer_client_auth(&self) -> bool {
        !self.hints.is_empty()
    }

    fn client_auth_mandatory(&self) -> bool {
        self.offer_client_auth() && !self.accept_tokens
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &self.hints
    }

    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        self.authorities.vouch_for(leaf, intermediates, now)?;
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _message: &[u8],
        _leaf: &CertificateDer<'_>,
        _signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(PeerIncompatible::Tls12NotOfferedOrEnabled.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let algorithms = &PROVIDER.signature_verification_algorithms;
        rustls::crypto::verify_tls13_signature(message, leaf, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER
            .signature_verification_algorithms
            .supported_schemes()
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Verifier")
    }
}

/// Hands each handshake the server certificate that was loaded last.
struct Latest(Arc<Watched<ServerCertificate>>);

impl ResolvesServerCert for Latest {
    fn resolve(&self, _hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.0.get().key.clone())
    }
}

impl fmt::Debug for Latest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Latest")
    }
}
