//! The certificate authority that a server makes for itself when it is given no certificate.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use kemd_proto::tls::{read_certificates, read_der};
use rcgen::{
    BasicConstraints, CertificateParams, CertificateRevocationListParams, DistinguishedName,
    DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyIdMethod, KeyPair, KeyUsagePurpose,
    RevokedCertParams, SanType, SerialNumber,
};
use rustls::pki_types::DnsName;
use time::OffsetDateTime;
use x509_parser::prelude::{CertificateRevocationList, FromDer, GeneralName, X509Certificate};
use zeroize::Zeroizing;

use crate::install::files;
use crate::model::quoting::quoted;
use crate::model::spiffe;

/// The local CA of a data directory.
pub struct LocalCa {
    data_dir: PathBuf,
}

impl LocalCa {
    /// How long certificates last unless told otherwise.
    pub const DEFAULT_LIFETIME: Duration = Duration::from_hours(365 * 24);

    /// The CA in `data_dir`. Nothing is read yet.
    pub fn at(data_dir: &Path) -> Self {
        Self {
            data_dir: data_dir.into(),
        }
    }

    /// Writes `ca.pem`, `cert.pem` and `key.pem` to `out` for a client whose name is a DNS name or
    /// a SPIFFE URI. Returns its identity, as the policy spells it.
    pub fn issue(&self, name: &str, lifetime: Duration, out: &Path) -> Result<String> {
        let name = name.trim().strip_prefix("cert:").unwrap_or(name.trim());
        let (name, alternative_name) = if name.starts_with(spiffe::SCHEME) {
            spiffe::trust_domain(name)
                .map_err(|why| anyhow!("{} is not a SPIFFE URI: {why}", quoted(name)))?;
            (name.to_owned(), SanType::URI(name.try_into()?))
        } else {
            ensure!(
                DnsName::try_from(name).is_ok(),
                "{} is neither a DNS name nor a spiffe:// URI",
                quoted(name)
            );
            (
                name.to_ascii_lowercase(),
                SanType::DnsName(name.to_ascii_lowercase().try_into()?),
            )
        };
        let mut params = params(&name, lifetime)?;
        params.subject_alt_names = vec![alternative_name];
        let (certificate, key) = self.sign(params, ExtendedKeyUsagePurpose::ClientAuth)?;
        files::write_private(&out.join("ca.pem"), files::read(&self.certificate())?)?;
        files::write_private(&out.join("key.pem"), key)?;
        files::write_private(&out.join("cert.pem"), certificate)?;
        Ok(format!("cert:{name}"))
    }

    /// Renews the CA's own certificate, with the same key, then the server's and the operator's.
    /// The server's keeps its names and gains `server_names`. A running server picks them up.
    pub fn renew(&self, server_names: &[String], lifetime: Duration) -> Result<()> {
        let mut names = self.server_names()?;
        names.extend(
            server_names
                .iter()
                .map(|name| name.trim().to_ascii_lowercase()),
        );
        names.sort();
        names.dedup();
        self.issue_server(names, lifetime)?;
        self.self_sign(&self.key()?)?;
        self.issue(ADMIN, lifetime, &self.admin()).map(drop)
    }

    /// Revokes the client certificate in a file. A running server refuses it within seconds.
    pub fn revoke(&self, certificate: &Path) -> Result<()> {
        let der = read_certificates(certificate)?.swap_remove(0);
        let (_, revoked) =
            X509Certificate::from_der(&der).context("the certificate is malformed")?;
        ensure!(
            !revoked.is_ca(),
            "{} starts with a CA's certificate, not a client's",
            certificate.display()
        );
        let own_name = self.name()?;
        let mut issuers = revoked.issuer().iter_common_name();
        let ours = issuers.any(|name| name.as_str().is_ok_and(|name| name == own_name));
        ensure!(ours, "{} was not issued by this CA", certificate.display());

        let _lock = files::lock_dir(&self.data_dir)?;
        let der = read_der(&self.revocation_list(), "X509 CRL")?.swap_remove(0);
        let (_, list) = CertificateRevocationList::from_der(&der)
            .context("the revocation list is malformed")?;
        let earlier = list
            .iter_revoked_certificates()
            .filter(|entry| entry.raw_serial() != revoked.raw_serial());
        let entries =
            earlier.map(|entry| (entry.raw_serial(), entry.revocation_date.to_datetime()));
        self.publish(entries.chain([(revoked.raw_serial(), OffsetDateTime::now_utc())]))
    }

    /// Creates the CA on first use. The server's certificate comes last, and marks it complete.
    pub(crate) fn create_missing(&self) -> Result<()> {
        if self.server().exists() {
            return Ok(());
        }
        if !self.certificate().exists() {
            let key = KeyPair::generate()?;
            files::write_private(&self.key_file(), Zeroizing::new(key.serialize_pem()))?;
            self.self_sign(&key)?;
        }
        if !self.revocation_list().exists() {
            self.publish([])?;
        }
        self.issue(ADMIN, Self::DEFAULT_LIFETIME, &self.admin())?;
        self.issue_server(
            ["localhost", "127.0.0.1", "::1"].map(String::from).into(),
            Self::DEFAULT_LIFETIME,
        )
    }

    pub(crate) fn certificate(&self) -> PathBuf {
        self.data_dir.join("ca/ca.pem")
    }

    pub(crate) fn revocation_list(&self) -> PathBuf {
        self.data_dir.join("ca/crl.pem")
    }

    /// The server's certificate and key share a file, so that they are replaced together.
    pub(crate) fn server(&self) -> PathBuf {
        self.data_dir.join("server.pem")
    }

    pub(crate) fn admin(&self) -> PathBuf {
        self.data_dir.join("admin")
    }

    fn self_sign(&self, key: &KeyPair) -> Result<()> {
        files::write_private(
            &self.certificate(),
            authority_params(key)?.self_signed(key)?.pem(),
        )
    }

    fn issue_server(&self, names: Vec<String>, lifetime: Duration) -> Result<()> {
        for name in &names {
            let valid =
                rustls::pki_types::ServerName::try_from(name.trim_start_matches("*.")).is_ok();
            ensure!(
                valid,
                "{} is neither a DNS name nor an IP address",
                quoted(name)
            );
        }
        let mut params = params("kemd", lifetime)?;
        params.subject_alt_names = CertificateParams::new(names)?.subject_alt_names;
        let (certificate, key) = self.sign(params, ExtendedKeyUsagePurpose::ServerAuth)?;
        files::write_private(&self.server(), Zeroizing::new(certificate + &key))
    }

    fn server_names(&self) -> Result<Vec<String>> {
        let der = read_certificates(&self.server())?.swap_remove(0);
        let (_, certificate) =
            X509Certificate::from_der(&der).context("the server's certificate is malformed")?;
        let names = certificate
            .subject_alternative_name()?
            .map_or(&[][..], |names| &names.value.general_names);
        let text = |name: &GeneralName<'_>| match *name {
            GeneralName::DNSName(name) => Some(name.to_owned()),
            GeneralName::IPAddress(bytes) => {
                let v4 = <[u8; 4]>::try_from(bytes).map(std::net::IpAddr::from);
                v4.or(<[u8; 16]>::try_from(bytes).map(Into::into))
                    .ok()
                    .map(|address| address.to_string())
            }
            _ => None,
        };
        Ok(names.iter().filter_map(text).collect())
    }

    /// A certificate for a new key, and that key, as PEM.
    fn sign(
        &self,
        mut params: CertificateParams,
        purpose: ExtendedKeyUsagePurpose,
    ) -> Result<(String, Zeroizing<String>)> {
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![purpose];
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        Ok((
            params.signed_by(&key, &self.issuer()?)?.pem(),
            Zeroizing::new(key.serialize_pem()),
        ))
    }

    fn publish<'a>(
        &self,
        revoked: impl IntoIterator<Item = (&'a [u8], OffsetDateTime)>,
    ) -> Result<()> {
        let entry = |(serial, revocation_time)| RevokedCertParams {
            serial_number: SerialNumber::from_slice(serial),
            revocation_time,
            reason_code: None,
            invalidity_date: None,
        };
        let revoked_certs: Vec<_> = revoked.into_iter().map(entry).collect();
        let list = CertificateRevocationListParams {
            this_update: OffsetDateTime::now_utc(),
            next_update: (SystemTime::now() + CA_LIFETIME).into(),
            crl_number: (1 + revoked_certs.len() as u64).into(),
            issuing_distribution_point: None,
            revoked_certs,
            key_identifier_method: KeyIdMethod::Sha256,
        };
        files::write_private(
            &self.revocation_list(),
            list.signed_by(&self.issuer()?)?.pem()?,
        )
    }

    fn issuer(&self) -> Result<Issuer<'static, KeyPair>> {
        let key = self.key()?;
        Ok(Issuer::new(authority_params(&key)?, key))
    }

    fn name(&self) -> Result<String> {
        Ok(authority_name(&self.key()?))
    }

    fn key(&self) -> Result<KeyPair> {
        let path = self.key_file();
        ensure!(
            path.exists(),
            "there is no local CA in {}; kemd creates one when it first runs there without tls.cert",
            self.data_dir.display()
        );
        let der = read_der(&path, "PRIVATE KEY")?.swap_remove(0);
        KeyPair::try_from(der.as_slice())
            .with_context(|| format!("{} is malformed", path.display()))
    }

    fn key_file(&self) -> PathBuf {
        self.data_dir.join("ca/key.pem")
    }
}

fn authority_params(key: &KeyPair) -> Result<CertificateParams> {
    let mut params = params(&authority_name(key), CA_LIFETIME)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    Ok(params)
}

/// Named after its key, so that no two CAs share a name.
fn authority_name(key: &KeyPair) -> String {
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, key.public_key_raw());
    format!("kemd local CA {}", hex::encode(&digest.as_ref()[..6]))
}

fn params(common_name: &str, lifetime: Duration) -> Result<CertificateParams> {
    ensure!(
        !lifetime.is_zero() && lifetime <= CA_LIFETIME,
        "a certificate's lifetime must be from a second to ten years"
    );
    let mut serial = [0; 16];
    aws_lc_rs::rand::fill(&mut serial)
        .ok()
        .context("the random source failed")?;
    // Positive, and with no leading zero for DER to drop.
    serial[0] = serial[0] & 0x3f | 0x40;

    let mut params = CertificateParams::default();
    params.serial_number = Some(SerialNumber::from_slice(&serial));
    params.distinguished_name = DistinguishedName::new();
    // X.509 allows 64 characters. Identity comes from the alternative name, not from this.
    params.distinguished_name.push(
        DnType::CommonName,
        &common_name[..common_name.floor_char_boundary(64)],
    );
    params.not_before = (SystemTime::now() - CLOCK_SKEW).into();
    params.not_after = (SystemTime::now() + lifetime).into();
    Ok(params)
}

const ADMIN: &str = "kemd-admin";
const CA_LIFETIME: Duration = Duration::from_hours(3653 * 24);
const CLOCK_SKEW: Duration = Duration::from_mins(5);
