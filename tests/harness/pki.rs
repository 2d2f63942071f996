//! Certificates and revocation lists to order.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use rcgen::{
    BasicConstraints, CertificateParams, CertificateRevocationListParams, DnType, IsCa, Issuer,
    KeyIdMethod, KeyPair, RevokedCertParams, SanType,
};
use tempfile::TempDir;
use time::{Duration, OffsetDateTime};

use super::Kemd;

/// A certificate and its key.
pub struct Cert {
    pub pem: String,
    /// With the intermediate CAs above it.
    chain: String,
    params: CertificateParams,
    key: KeyPair,
}

impl Cert {
    pub fn root(name: &str) -> Self {
        Self::new(name, None, as_ca)
    }

    pub fn sub_ca(&self, name: &str) -> Self {
        self.sub_ca_with(name, |_| {})
    }

    pub fn sub_ca_with(&self, name: &str, change: impl FnOnce(&mut CertificateParams)) -> Self {
        Self::new(name, Some(self), |params| {
            as_ca(params);
            change(params);
        })
    }

    /// For a DNS name or a URI.
    pub fn issue(&self, name: &str) -> Self {
        self.issue_with(name, |_| {})
    }

    pub fn issue_with(&self, name: &str, change: impl FnOnce(&mut CertificateParams)) -> Self {
        Self::new("leaf", Some(self), |params| {
            params.subject_alt_names = vec![alternative_name(name)];
            change(params);
        })
    }

    pub fn new(
        name: &str,
        issuer: Option<&Self>,
        change: impl FnOnce(&mut CertificateParams),
    ) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        let (mut params, key) = (CertificateParams::default(), KeyPair::generate().unwrap());
        params.distinguished_name.push(DnType::CommonName, name);
        params.serial_number = Some(SERIAL.fetch_add(1, Ordering::Relaxed).into());
        params.use_authority_key_identifier_extension = true;
        change(&mut params);
        let certificate = match issuer {
            Some(issuer) => params.signed_by(&key, &issuer.issuer()),
            None => params.self_signed(&key),
        };
        let pem = certificate.unwrap().pem();
        Self {
            chain: issuer.map_or_else(String::new, |issuer| pem.clone() + &issuer.chain),
            pem,
            params,
            key,
        }
    }

    /// A list whose number is also its place in time.
    pub fn list(&self, number: u8, revoked: &[&Self]) -> String {
        self.list_with(number, revoked, |_| {})
    }

    pub fn list_with(
        &self,
        number: u8,
        revoked: &[&Self],
        change: impl FnOnce(&mut CertificateRevocationListParams),
    ) -> String {
        let issued = rcgen::date_time_ymd(2020, 1, 1) + Duration::days(number.into());
        let entry = |cert: &&Self| RevokedCertParams {
            serial_number: cert.params.serial_number.clone().unwrap(),
            revocation_time: issued,
            reason_code: None,
            invalidity_date: None,
        };
        let mut list = CertificateRevocationListParams {
            this_update: issued,
            next_update: in_days(7),
            crl_number: u64::from(number).into(),
            issuing_distribution_point: None,
            revoked_certs: revoked.iter().map(entry).collect(),
            key_identifier_method: KeyIdMethod::Sha256,
        };
        change(&mut list);
        list.signed_by(&self.issuer()).unwrap().pem().unwrap()
    }

    /// The certificate and its key, in one file.
    pub fn with_key(&self) -> String {
        self.pem.clone() + &self.key.serialize_pem()
    }

    /// A folder of credentials that trusts the local CA of `kemd`.
    pub fn credentials(&self, kemd: &Kemd) -> PathBuf {
        let folder = TempDir::new_in(kemd.path("")).unwrap().keep();
        fs::copy(kemd.admin().join("ca.pem"), folder.join("ca.pem")).unwrap();
        fs::write(folder.join("cert.pem"), &self.chain).unwrap();
        fs::write(folder.join("key.pem"), self.key.serialize_pem()).unwrap();
        folder
    }

    fn issuer(&self) -> Issuer<'_, &KeyPair> {
        Issuer::from_params(&self.params, &self.key)
    }
}

pub fn as_ca(params: &mut CertificateParams) {
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
}

pub fn alternative_name(name: &str) -> SanType {
    let kind = if name.contains(':') {
        SanType::URI
    } else {
        SanType::DnsName
    };
    kind(name.try_into().unwrap())
}

pub fn in_days(days: i64) -> OffsetDateTime {
    OffsetDateTime::now_utc() + Duration::days(days)
}
