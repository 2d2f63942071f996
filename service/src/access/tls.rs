//! TLS 1.3, with the hybrid post-quantum group preferred.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, UnixTime};
use rustls::server::danger::ClientCertVerifier;
use rustls::server::{
    ClientHello, NoServerSessionStorage, ResolvesServerCert, WebPkiClientVerifier,
};
use rustls::sign::CertifiedKey;
use rustls::{RootCertStore, ServerConfig};
use x509_parser::prelude::{FromDer, X509Certificate};

use super::Caller;
use crate::install::data_dir::TlsFiles;
use crate::install::files;
use crate::install::reload::Watched;
use crate::model::error::{Reason, Result};
use crate::model::time::Time;

pub(super) struct ServerCertificate {
    key: Arc<CertifiedKey>,
    pub(super) expires: Time,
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

    fn load(cert: &Path, key: &Path) -> anyhow::Result<Self> {
        let chain = read_certificates(cert)?;
        let expires = first_expiry(&chain)
            .with_context(|| format!("{} holds a malformed certificate", cert.display()))?;
        let der = files::read_pem(key, "PRIVATE KEY")?.swap_remove(0);
        let der = PrivateKeyDer::try_from(der)
            .map_err(|_| anyhow!("{} is malformed or encrypted", key.display()))?;
        let certified = CertifiedKey::from_der(chain, der, &provider()).with_context(|| {
            format!(
                "{} is not a usable key for {}",
                key.display(),
                cert.display()
            )
        })?;
        Ok(Self {
            key: Arc::new(certified),
            expires,
        })
    }
}

/// Which client certificates are accepted, and the TLS configuration that demands them.
pub(super) struct ClientTrust {
    verifier: Arc<dyn ClientCertVerifier>,
    pub(super) config: Arc<ServerConfig>,
    pub(super) expires: Option<Time>,
}

impl ClientTrust {
    pub(super) fn watch(
        files: &TlsFiles,
        certificate: Arc<Watched<ServerCertificate>>,
        accept_tokens: bool,
    ) -> anyhow::Result<Arc<Watched<Self>>> {
        let (files, resolver) = (files.clone(), Arc::new(Latest(certificate)));
        let paths = files.client_ca.iter().chain(&files.crl).cloned().collect();
        Watched::new("client_ca", paths, move || {
            Self::load(&files, resolver.clone(), accept_tokens)
        })
    }

    pub(super) fn verify(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
    ) -> Result<Caller> {
        let refuse = |why: &dyn fmt::Display| {
            Reason::Unauthenticated.because(format!(
                "the client certificate is no longer accepted: {why}"
            ))
        };
        if !self.verifier.offer_client_auth() {
            return Err(refuse(&"no client CA is configured"));
        }
        self.verifier
            .verify_client_cert(leaf, intermediates, UnixTime::now())
            .map_err(|error| refuse(&error))?;
        let expires = first_expiry(intermediates.iter().chain([leaf]))
            .ok_or_else(|| refuse(&"it is malformed"))?;
        Ok(Caller {
            identity: super::identity::of_certificate(leaf)?,
            expires,
        })
    }

    fn load(files: &TlsFiles, resolver: Arc<Latest>, accept_tokens: bool) -> anyhow::Result<Self> {
        let (verifier, expires) = match &files.client_ca {
            Some(path) => {
                let authorities = read_certificates(path)?;
                let expires = first_expiry(&authorities);
                let mut roots = RootCertStore::empty();
                for authority in authorities {
                    roots.add(authority).with_context(|| {
                        format!("{} holds a malformed certificate", path.display())
                    })?;
                }
                (
                    verifier(roots, files.crl.as_deref(), accept_tokens)?,
                    expires,
                )
            }
            None => (WebPkiClientVerifier::no_client_auth(), None),
        };

        let mut config = ServerConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_client_cert_verifier(verifier.clone())
            .with_cert_resolver(resolver);
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        // No resumption: every handshake proves the certificate afresh.
        config.session_storage = Arc::new(NoServerSessionStorage {});
        config.send_tls13_tickets = 0;
        Ok(Self {
            verifier,
            config: Arc::new(config),
            expires,
        })
    }
}

fn verifier(
    roots: RootCertStore,
    crl: Option<&Path>,
    accept_tokens: bool,
) -> anyhow::Result<Arc<dyn ClientCertVerifier>> {
    let lists = crl
        .map(|path| files::read_pem(path, "X509 CRL"))
        .transpose()?
        .unwrap_or_default();
    // A CA that publishes no list has revoked nothing.
    let builder = WebPkiClientVerifier::builder_with_provider(roots.into(), provider())
        .with_crls(lists.into_iter().map(Into::into))
        .allow_unknown_revocation_status();
    let builder = if accept_tokens {
        builder.allow_unauthenticated()
    } else {
        builder
    };
    builder.build().context("a revocation list is malformed")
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

fn provider() -> Arc<CryptoProvider> {
    Arc::new(aws_lc_rs::default_provider())
}

fn read_certificates(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    Ok(files::read_pem(path, "CERTIFICATE")?
        .into_iter()
        .map(Into::into)
        .collect())
}

/// `None` if a certificate is malformed.
fn first_expiry<'a, 'der: 'a>(
    certificates: impl IntoIterator<Item = &'a CertificateDer<'der>>,
) -> Option<Time> {
    let expiry = |der: &CertificateDer<'_>| {
        let (_, certificate) = X509Certificate::from_der(der).ok()?;
        Some(Time::from_seconds(
            certificate.validity().not_after.timestamp(),
        ))
    };
    certificates.into_iter().map(expiry).min().flatten()
}
