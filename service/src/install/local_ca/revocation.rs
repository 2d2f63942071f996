//! What the local CA has issued to clients, and what it has revoked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use kemd_proto::tls::{read_certificates, read_der};
use rcgen::{CertificateRevocationListParams, KeyIdMethod, RevokedCertParams, SerialNumber};
use time::OffsetDateTime;
use x509_parser::prelude::{
    CertificateRevocationList, FromDer, GeneralName, ParsedExtension, X509Certificate,
};

use super::{CA_LIFETIME, LocalCa, client_name};
use crate::install::files;
use crate::model::identity::serial_in_hex;
use crate::model::quoting::{quoted, suggestion};

/// A client's certificate.
pub struct Issued {
    /// As the policy spells it.
    pub identity: String,
    /// In hex, as the audit log has it.
    pub serial: String,
    /// When it stops being valid.
    pub expires: SystemTime,
    /// Whether it is on the revocation list.
    pub is_revoked: bool,
}

/// When each serial number, in hex, was revoked.
type Revoked = BTreeMap<String, OffsetDateTime>;

impl LocalCa {
    /// The certificates on record, by identity and expiry. The first release kept no record.
    pub fn issued(&self) -> Result<Vec<Issued>> {
        self.key()?;
        let (revoked, mut issued) = (self.revoked()?, Vec::new());
        let entries = match fs::read_dir(self.records()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(issued),
            entries => entries?,
        };
        for entry in entries {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == "pem") {
                issued.push(describe(&read_certificates(&path)?[0], &revoked)?);
            }
        }
        issued.sort_by(|a, b| (&a.identity, a.expires).cmp(&(&b.identity, b.expires)));
        Ok(issued)
    }

    /// The serial numbers on record for a DNS name or SPIFFE URI. There is at least one.
    pub fn serials_of(&self, name: &str) -> Result<Vec<String>> {
        let (identity, issued) = (format!("cert:{}", client_name(name)?.0), self.issued()?);
        let own = issued.iter().filter(|it| it.identity == identity);
        let serials = Vec::from_iter(own.map(|it| it.serial.clone()));
        ensure!(
            !serials.is_empty(),
            "no certificate for {identity} is on record, so use its serial from the audit log, or a \
             deny rule{}",
            suggestion(&identity, issued.iter().map(|it| &it.identity))
        );
        Ok(serials)
    }

    /// Revokes the client certificate in a file. A running server refuses it within seconds.
    pub fn revoke(&self, certificate: &Path) -> Result<()> {
        let (der, own) = (read_certificates(certificate)?, self.certificate_der()?);
        let (revoked, file) = (parse(&der[0])?, certificate.display());
        ensure!(
            !revoked.is_ca(),
            "{file} starts with a CA's certificate, not a client's"
        );
        ensure!(
            revoked.issuer() == parse(&own)?.subject(),
            "{file} was not issued by this CA"
        );
        self.revoke_serials(&[serial_in_hex(revoked.raw_serial())])
    }

    /// A serial number as the audit log has it, from hex with any colons and in either case.
    pub fn serial(written: &str) -> Result<String> {
        let digits = written.to_ascii_lowercase().replace([':', ' '], "");
        let digits = digits
            .trim_start_matches("serial=")
            .trim_start_matches("0x");
        let bytes = hex::decode(format!("{}{digits}", "0".repeat(digits.len() % 2))).ok();
        let bytes = bytes.filter(|bytes| (1..=21).contains(&bytes.len()));
        Ok(serial_in_hex(&bytes.with_context(|| {
            format!("{} is not a serial number in hex", quoted(written))
        })?))
    }

    /// Revokes by serial number, whether or not the certificates are on record.
    pub fn revoke_serials(&self, serials: &[String]) -> Result<()> {
        self.key()?;
        let _lock = files::lock_dir(&self.data_dir)?;
        self.extend_list(serials)
    }

    /// The caller holds the directory's lock.
    pub(super) fn extend_list(&self, serials: &[String]) -> Result<()> {
        let (issuer, own) = (self.issuer()?, self.certificate_der()?);
        let (mut revoked, now) = (self.revoked()?, OffsetDateTime::now_utc());
        for serial in serials {
            revoked.entry(Self::serial(serial)?).or_insert(now);
        }
        let entry = |(serial, &revocation_time)| {
            Ok(RevokedCertParams {
                serial_number: SerialNumber::from(hex::decode(serial)?),
                revocation_time,
                reason_code: None,
                invalidity_date: None,
            })
        };
        let list = CertificateRevocationListParams {
            this_update: now,
            next_update: now + CA_LIFETIME,
            crl_number: (1 + revoked.len() as u64).into(),
            issuing_distribution_point: None,
            revoked_certs: revoked.iter().map(entry).collect::<Result<_>>()?,
            key_identifier_method: key_id_of(&parse(&own)?),
        };
        files::write_private(&self.revocation_list(), list.signed_by(&issuer)?.pem()?)
    }

    /// Before it is handed out, so that none escapes the record.
    pub(super) fn record(&self, certificate: &rcgen::Certificate) -> Result<()> {
        let serial = serial_in_hex(parse(certificate.der())?.raw_serial());
        files::write_private(
            &self.records().join(format!("{serial}.pem")),
            certificate.pem(),
        )
    }

    fn records(&self) -> PathBuf {
        self.data_dir.join("ca/issued")
    }

    fn revoked(&self) -> Result<Revoked> {
        if !self.revocation_list().exists() {
            // A new list in place of a lost one would let revoked clients in again.
            ensure!(
                !self.server().exists(),
                "{} is missing; put it back",
                self.revocation_list().display()
            );
            return Ok(Revoked::new());
        }
        let der = read_der(&self.revocation_list(), "X509 CRL")?.swap_remove(0);
        let (_, list) = CertificateRevocationList::from_der(&der)
            .context("the revocation list is malformed")?;
        let entries = list.iter_revoked_certificates();
        Ok(entries
            .map(|it| {
                (
                    serial_in_hex(it.raw_serial()),
                    it.revocation_date.to_datetime(),
                )
            })
            .collect())
    }
}

fn describe(der: &[u8], revoked: &Revoked) -> Result<Issued> {
    let certificate = parse(der)?;
    let names = certificate.subject_alternative_name()?;
    let Some(GeneralName::DNSName(name) | GeneralName::URI(name)) =
        names.and_then(|it| it.value.general_names.first())
    else {
        anyhow::bail!("a certificate on record has no name");
    };
    let serial = serial_in_hex(certificate.raw_serial());
    Ok(Issued {
        identity: format!("cert:{name}"),
        expires: certificate.validity().not_after.to_datetime().into(),
        is_revoked: revoked.contains_key(&serial),
        serial,
    })
}

/// OpenSSL finds a list's signer by this, and works it out in another way than we do.
fn key_id_of(authority: &X509Certificate<'_>) -> KeyIdMethod {
    let own = authority
        .extensions()
        .iter()
        .find_map(|it| match it.parsed_extension() {
            ParsedExtension::SubjectKeyIdentifier(id) => Some(id.0.to_vec()),
            _ => None,
        });
    own.map_or(KeyIdMethod::Sha256, KeyIdMethod::PreSpecified)
}

fn parse(der: &[u8]) -> Result<X509Certificate<'_>> {
    Ok(X509Certificate::from_der(der)
        .context("the certificate is malformed")?
        .1)
}
