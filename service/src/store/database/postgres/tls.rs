//! What a URL asks of TLS. Its files are read for each connection, so they can be renewed.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use kemd_formats::text;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, RootCertStore, SupportedProtocolVersion};
use tokio_postgres::config::{SslMode, SslNegotiation};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::parameters::Parameters;
use super::verifier::{Trust, Verifier};
use crate::install::files;

pub(super) struct Tls {
    mode: Mode,
    roots: Option<Roots>,
    revocations: Option<Pem>,
    certificate_and_key: Option<(Pem, Pem)>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_name: bool,
    pub(super) negotiation: SslNegotiation,
}

/// From the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

enum Roots {
    /// Mozilla's, which are built in.
    Public,
    System,
    File(Pem),
}

/// A file's path, or the PEM text itself.
struct Pem {
    parameter: &'static str,
    value: String,
}

impl Tls {
    pub(super) fn new(parameters: &mut Parameters, home: Option<&Path>) -> Result<Self> {
        let mut file = |parameter, default: &str| {
            let default = home.map(|home| home.join(".postgresql").join(default));
            let default = || {
                default
                    .filter(|path| path.exists())?
                    .to_str()
                    .map(String::from)
            };
            let value = parameters.take(parameter).or_else(default)?;
            Some(Pem { parameter, value })
        };
        let (roots, revocations) = (file("sslrootcert", "root.crt"), file("sslcrl", "root.crl"));
        let (certificate, key) = (
            file("sslcert", "postgresql.crt"),
            file("sslkey", "postgresql.key"),
        );
        // It is needed only for an encrypted key, which is refused when it is read.
        parameters.take("sslpassword");

        let (mode, roots) = match (mode(parameters)?, roots) {
            (None | Some(Mode::Require | Mode::VerifyCa | Mode::VerifyFull), Some(roots))
                if roots.value == "system" =>
            {
                (Mode::VerifyFull, Some(Roots::System))
            }
            (_, Some(roots)) if roots.value == "system" => {
                bail!("sslrootcert=system needs sslmode=verify-full")
            }
            // Anyone can get a certificate from a public CA, so only its name proves anything.
            (Some(Mode::VerifyCa | Mode::VerifyFull), None) => {
                (Mode::VerifyFull, Some(Roots::Public))
            }
            (mode, roots) => (mode.unwrap_or(Mode::Prefer), roots.map(Roots::File)),
        };
        // Not refused, since psql and the first release both accept it.
        if revocations.is_some() && (roots.is_none() || mode == Mode::Disable) {
            tracing::warn!(
                "ignoring sslcrl, since the database's certificate is not verified; \
                 set sslmode=verify-full and sslrootcert"
            );
        }
        let sends = parameters.choice("sslcertmode", &[("disable", false), ("allow", true)])?;
        let certificate_and_key = match certificate.filter(|_| sends != Some(false)) {
            Some(certificate) => Some((certificate, key.context("sslcert needs sslkey")?)),
            None => None,
        };
        let negotiations = [
            ("postgres", SslNegotiation::Postgres),
            ("direct", SslNegotiation::Direct),
        ];
        let negotiation = parameters.choice("sslnegotiation", &negotiations)?;
        ensure!(
            negotiation != Some(SslNegotiation::Direct) || mode >= Mode::Require,
            "sslnegotiation=direct needs sslmode=require or stronger"
        );
        Ok(Self {
            mode,
            roots,
            revocations,
            certificate_and_key,
            versions: versions(parameters)?,
            sends_name: parameters.choice("sslsni", &[("0", false), ("1", true)])? != Some(false),
            negotiation: negotiation.unwrap_or(SslNegotiation::Postgres),
        })
    }

    /// How to connect, and how to try again if the server's pg_hba.conf refuses that.
    pub(super) fn attempts(&self) -> (SslMode, Option<SslMode>) {
        match self.mode {
            Mode::Disable => (SslMode::Disable, None),
            Mode::Allow => (SslMode::Disable, Some(SslMode::Require)),
            Mode::Prefer => (SslMode::Prefer, Some(SslMode::Disable)),
            _ => (SslMode::Require, None),
        }
    }

    pub(super) fn load(&self) -> Result<MakeRustlsConnect> {
        let is_used = self.mode != Mode::Disable;
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let trust = self.roots.as_ref().filter(|_| is_used);
        let trust = trust.map(|roots| self.trust(roots)).transpose()?;
        let verifier = Verifier::new(trust, provider.clone())?;
        let builder = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&self.versions)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match self.certificate_and_key.as_ref().filter(|_| is_used) {
            None => builder.with_no_client_auth(),
            Some((certificate, key)) => builder
                .with_client_auth_cert(certificate.read("CERTIFICATE")?, key.private_key()?)
                .context("cannot use sslcert with sslkey")?,
        };
        config.enable_sni = self.sends_name;
        if self.negotiation == SslNegotiation::Direct {
            config.alpn_protocols = vec![b"postgresql".into()];
        }
        Ok(MakeRustlsConnect::new(config))
    }

    fn trust(&self, roots: &Roots) -> Result<Trust> {
        let mut store = RootCertStore::empty();
        let mut own: Vec<CertificateDer<'static>> = Vec::new();
        match roots {
            Roots::Public => store.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
            Roots::System => {
                store.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            }
            Roots::File(file) => {
                own = file.read("CERTIFICATE")?;
                store.add_parsable_certificates(own.iter().cloned());
            }
        }
        ensure!(!store.is_empty(), "sslrootcert gives no usable certificate");
        let revocations = self.revocations.as_ref().map(|file| file.read("CRL"));
        Ok(Trust {
            roots: store,
            own,
            revocations: revocations.transpose()?.unwrap_or_default(),
            checks_name: self.mode == Mode::VerifyFull,
        })
    }
}

impl Pem {
    /// The blocks whose label ends in `label`. There is at least one.
    fn read<T: From<Vec<u8>>>(&self, label: &str) -> Result<Vec<T>> {
        let Self { parameter, value } = self;
        let read = || -> Result<_> {
            Ok(match value.contains("-----BEGIN") {
                true => text::pem_blocks_of(value.as_bytes(), label)?,
                false => text::pem_blocks_of(&files::read(value.as_ref())?, label)?,
            })
        };
        let blocks =
            read().map_err(|error| anyhow!("cannot read {parameter}: {}", error.root_cause()))?;
        ensure!(
            !blocks.is_empty(),
            "{parameter} has no {label} block in PEM"
        );
        Ok(blocks
            .iter()
            .map(|block| block.contents.to_vec().into())
            .collect())
    }

    fn private_key(&self) -> Result<PrivateKeyDer<'static>> {
        let cure = "sslkey must be unencrypted, since kemd does not support sslpassword";
        let key: Vec<u8> = self.read("PRIVATE KEY").context(cure)?.swap_remove(0);
        key.try_into().ok().context(cure)
    }
}

fn mode(parameters: &mut Parameters) -> Result<Option<Mode>> {
    let modes = [
        ("disable", Mode::Disable),
        ("allow", Mode::Allow),
        ("prefer", Mode::Prefer),
        ("require", Mode::Require),
        ("verify-ca", Mode::VerifyCa),
        ("verify-full", Mode::VerifyFull),
    ];
    let mut mode = parameters.choice("sslmode", &modes)?;
    for name in ["ssl", "requiressl"] {
        let switch = [
            ("true", true),
            ("1", true),
            ("require", true),
            ("false", false),
            ("0", false),
        ];
        if parameters.choice(name, &switch)? == Some(true) {
            mode = mode.max(Some(Mode::Require));
        }
    }
    Ok(mode)
}

fn versions(parameters: &mut Parameters) -> Result<Vec<&'static SupportedProtocolVersion>> {
    let minors = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
    let least = parameters.choice("ssl_min_protocol_version", &minors)?;
    let most = parameters.choice("ssl_max_protocol_version", &minors[2..])?;
    let allowed = least.unwrap_or(2)..=most.unwrap_or(3);
    ensure!(
        !allowed.is_empty(),
        "ssl_min_protocol_version is above ssl_max_protocol_version"
    );
    let versions = [(3, &TLS13), (2, &TLS12)].into_iter();
    Ok(versions
        .filter_map(|(minor, version)| allowed.contains(&minor).then_some(version))
        .collect())
}
