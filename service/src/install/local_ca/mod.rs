//! The certificate authority that a server makes for itself when it is given no certificate.

mod cluster;
mod issued;
mod revocation;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use kemd_proto::tls::{read_certificates, read_der};
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose, PublicKeyData, SanType,
    SerialNumber, SubjectPublicKeyInfo,
};
use rustls::pki_types::{CertificateDer, DnsName, ServerName};
use x509_parser::prelude::{FromDer, GeneralName, X509Certificate, X509CertificationRequest};
use zeroize::Zeroizing;

pub use self::issued::Issued;
use crate::install::files;
use crate::model::quoting::quoted;
use crate::model::{spiffe, x509};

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
        let key = KeyPair::generate()?;
        let (identity, certificate) = self.certify_client(name, lifetime, &key)?;
        files::write_private(&out.join("key.pem"), Zeroizing::new(key.serialize_pem()))?;
        self.hand_over(&certificate, out).map(|()| identity)
    }

    /// As [`issue`](Self::issue), for the key of a signing request, so with no `key.pem`. Of the
    /// request only its key counts.
    pub fn issue_for_request(
        &self,
        name: &str,
        request: &Path,
        lifetime: Duration,
        out: &Path,
    ) -> Result<String> {
        let der = read_der(request, "CERTIFICATE REQUEST")?.swap_remove(0);
        let unusable = || {
            format!(
                "{} is not a signed certificate request for an EC, Ed25519 or RSA key",
                request.display()
            )
        };
        let (_, request) = X509CertificationRequest::from_der(&der).with_context(unusable)?;
        request.verify_signature().with_context(unusable)?;
        let key = request.certification_request_info.subject_pki.raw;
        let key = SubjectPublicKeyInfo::from_der(key).with_context(unusable)?;
        let (identity, certificate) = self.certify_client(name, lifetime, &key)?;
        self.hand_over(&certificate, out).map(|()| identity)
    }

    /// Renews the CA's own certificate, with the same key, then the server's, the operator's and
    /// any backup job's. The server's keeps its names and gains `server_names`. A running server picks them up.
    pub fn renew(&self, server_names: &[String], lifetime: Duration) -> Result<()> {
        self.add_server_names(server_names, lifetime)?;
        self.self_sign(&self.key()?)?;
        if self.backup().join("cert.pem").exists() {
            self.issue(cluster::BACKUP, lifetime, &self.backup())?;
        }
        self.issue(ADMIN, lifetime, &self.admin()).map(drop)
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
            self.extend_list(&[])?;
        }
        self.issue(ADMIN, Self::DEFAULT_LIFETIME, &self.admin())?;
        self.issue_server(
            ["localhost", "127.0.0.1", "::1"].map(String::from).into(),
            Self::DEFAULT_LIFETIME,
        )
    }

    pub(crate) fn certificate(&self) -> PathBuf {
        self.own_or_scripts("ca/ca.pem", "ca/tls.crt")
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

    fn certify_client(
        &self,
        name: &str,
        lifetime: Duration,
        key: &impl PublicKeyData,
    ) -> Result<(String, Certificate)> {
        let (name, alternative_name) = client_name(name)?;
        let mut params = params(&name, lifetime)?;
        params.subject_alt_names = vec![alternative_name];
        let certificate = self.sign(params, ExtendedKeyUsagePurpose::ClientAuth, key)?;
        self.record(&certificate)?;
        Ok((format!("cert:{name}"), certificate))
    }

    fn hand_over(&self, certificate: &Certificate, out: &Path) -> Result<()> {
        files::write_private(&out.join("ca.pem"), files::read(&self.certificate())?)?;
        files::write_private(&out.join("cert.pem"), certificate.pem())
    }

    fn add_server_names(&self, added: &[String], lifetime: Duration) -> Result<()> {
        let mut names = self.server_names()?;
        names.extend(added.iter().map(|name| name.trim().to_ascii_lowercase()));
        names.sort();
        names.dedup();
        self.issue_server(names, lifetime)
    }

    fn issue_server(&self, names: Vec<String>, lifetime: Duration) -> Result<()> {
        check_server_names(&names)?;
        let (mut params, key) = (params("kemd", lifetime)?, KeyPair::generate()?);
        params.subject_alt_names = CertificateParams::new(names)?.subject_alt_names;
        let certificate = self.sign(params, ExtendedKeyUsagePurpose::ServerAuth, &key)?;
        let key = Zeroizing::new(key.serialize_pem());
        files::write_private(&self.server(), Zeroizing::new(certificate.pem() + &key))
    }

    fn server_names(&self) -> Result<Vec<String>> {
        let der = read_certificates(&self.server())?.swap_remove(0);
        let certificate = x509::parse(&der).context("the server's certificate is malformed")?;
        let names = x509::alternative_names(&certificate);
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

    fn sign(
        &self,
        mut params: CertificateParams,
        purpose: ExtendedKeyUsagePurpose,
        key: &impl PublicKeyData,
    ) -> Result<Certificate> {
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![purpose];
        params.use_authority_key_identifier_extension = true;
        Ok(params.signed_by(key, &self.issuer()?)?)
    }

    fn issuer(&self) -> Result<Issuer<'static, KeyPair>> {
        let key = self.key()?;
        Ok(Issuer::from_ca_cert_der(&self.certificate_der()?, key)?)
    }

    fn certificate_der(&self) -> Result<CertificateDer<'static>> {
        Ok(read_certificates(&self.certificate())?.swap_remove(0))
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
        self.own_or_scripts("ca/key.pem", "ca/tls.key")
    }

    /// A CA that `deploy/new-secrets` made can issue and revoke too.
    fn own_or_scripts(&self, own: &str, scripts: &str) -> PathBuf {
        let [own, scripts] = [own, scripts].map(|name| self.data_dir.join(name));
        if !own.exists() && scripts.exists() {
            scripts
        } else {
            own
        }
    }
}

/// A client's name as the policy spells it, and as its certificate has it.
fn client_name(name: &str) -> Result<(String, SanType)> {
    let name = name.trim().strip_prefix("cert:").unwrap_or(name.trim());
    if name.starts_with(spiffe::SCHEME) {
        spiffe::trust_domain(name)
            .map_err(|why| anyhow!("{} is not a SPIFFE URI: {why}", quoted(name)))?;
        return Ok((name.to_owned(), SanType::URI(name.try_into()?)));
    }
    ensure!(
        DnsName::try_from(name).is_ok(),
        "{} is neither a DNS name nor a spiffe:// URI",
        quoted(name)
    );
    let name = name.to_ascii_lowercase();
    Ok((name.clone(), SanType::DnsName(name.try_into()?)))
}

fn parse(der: &[u8]) -> Result<X509Certificate<'_>> {
    x509::parse(der).context("the certificate is malformed")
}

fn check_server_names(names: &[String]) -> Result<()> {
    for name in names {
        let is_valid = ServerName::try_from(name.trim_start_matches("*.")).is_ok();
        ensure!(
            is_valid,
            "{} is neither a DNS name nor an IP address",
            quoted(name)
        );
    }
    Ok(())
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
