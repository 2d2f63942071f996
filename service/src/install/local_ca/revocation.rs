//! The local CA's revocation list.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kemd_proto::tls::{read_certificates, read_der};
use rcgen::{CertificateRevocationListParams, KeyIdMethod, RevokedCertParams, SerialNumber};
use time::OffsetDateTime;
use x509_parser::prelude::{CertificateRevocationList, FromDer, X509Certificate};

use super::{CA_LIFETIME, LocalCa, parse};
use crate::install::files;
use crate::model::identity::serial_in_hex;
use crate::model::quoting::quoted;
use crate::model::x509;

/// When each serial number, in hex, was revoked.
pub(super) type Revoked = BTreeMap<String, OffsetDateTime>;

impl LocalCa {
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

    pub(super) fn revoked(&self) -> Result<Revoked> {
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

/// OpenSSL finds a list's signer by this, and works it out in another way than we do.
fn key_id_of(authority: &X509Certificate<'_>) -> KeyIdMethod {
    x509::own_key_id(authority).map_or(KeyIdMethod::Sha256, |id| {
        KeyIdMethod::PreSpecified(id.into())
    })
}
