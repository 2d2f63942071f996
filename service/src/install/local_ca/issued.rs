//! The record of what the local CA has issued to clients: `ca/issued/SERIAL.pem`.

use std::path::PathBuf;
use std::time::SystemTime;
use std::{fs, io};

use anyhow::{Result, bail, ensure};
use kemd_proto::tls::read_certificates;
use x509_parser::prelude::GeneralName;

use super::revocation::Revoked;
use super::{LocalCa, client_name, parse};
use crate::install::files;
use crate::model::identity::serial_in_hex;
use crate::model::quoting::suggestion;
use crate::model::x509;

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
}

fn describe(der: &[u8], revoked: &Revoked) -> Result<Issued> {
    let certificate = parse(der)?;
    let Some(GeneralName::DNSName(name) | GeneralName::URI(name)) =
        x509::alternative_names(&certificate).first()
    else {
        bail!("a certificate on record has no name");
    };
    let serial = serial_in_hex(certificate.raw_serial());
    Ok(Issued {
        identity: format!("cert:{name}"),
        expires: certificate.validity().not_after.to_datetime().into(),
        is_revoked: revoked.contains_key(&serial),
        serial,
    })
}
