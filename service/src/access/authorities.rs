//! The CAs that vouch for clients: whom each has revoked, and which names it may give.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use kemd_proto::tls::{self, Unusable};
use rustls::pki_types::{CertificateDer, TrustAnchor, UnixTime};
use rustls::{CertificateError, OtherError};
use webpki::{EndEntityCert, KeyUsage, VerifiedPath};
use x509_parser::prelude::X509Certificate;

use super::identity::{Caller, CertifiedName, NamePattern};
use super::revocation::{Revocations, Unverifiable};
use super::signature::{PROVIDER, Signed};
use crate::install::data_dir::TlsFiles;
use crate::install::files;
use crate::model::error::{Reason, Result};
use crate::model::identity::{Credential, serial_in_hex};
use crate::model::time::Time;
use crate::model::x509;

pub(super) struct Authorities {
    trusted: Vec<Authority>,
    /// One for each of `trusted`.
    pub(super) anchors: Vec<TrustAnchor<'static>>,
    revocations: Revocations,
    /// By public key, so that no other certificate for a CA frees it.
    confined: HashMap<Vec<u8>, Vec<NamePattern>>,
}

struct Authority {
    der: CertificateDer<'static>,
    /// Itself, then the trusted CAs above it. Path validation stops at the first trusted CA that it
    /// meets, but what binds those above binds that one too.
    lineage: Vec<usize>,
    is_revoked: bool,
}

impl Authorities {
    /// Logs what the operator should know, once all is well.
    pub(super) fn load(files: &TlsFiles) -> anyhow::Result<Self> {
        let (mut ders, mut anchors, mut confined) = (Vec::new(), Vec::new(), HashMap::new());
        let confined_cas = files.confined_cas.iter();
        let sources = (files.client_ca.iter().map(|path| (path, None)))
            .chain(confined_cas.map(|entry| (&entry.file, Some(&entry.names))));
        for (path, names) in sources {
            let pattern = names.map(|names| NamePattern::parse(names)).transpose();
            let pattern = pattern.map_err(|why| anyhow!("in tls.confined_cas, {why}"))?;
            for der in tls::read_certificates(path)? {
                let malformed = || Unusable::new(path, "it holds a malformed certificate");
                let key = x509::parse(&der)
                    .ok_or_else(malformed)?
                    .public_key()
                    .raw
                    .to_vec();
                if let Some(pattern) = pattern.clone() {
                    confined.entry(key).or_insert_with(Vec::new).push(pattern);
                }
                if !ders.contains(&der) {
                    let anchor = webpki::anchor_from_trusted_cert(&der).map_err(|_| malformed())?;
                    anchors.push(anchor.to_owned());
                    ders.push(der);
                }
            }
        }

        let in_lists = || {
            format!(
                "cannot use {}",
                files.crl.clone().unwrap_or_default().display()
            )
        };
        let revocations = match &files.crl {
            Some(path) => Revocations::parse(&files::read(path)?).with_context(in_lists)?,
            None => Revocations::default(),
        };
        Ok(Self {
            trusted: survey(&ders, &revocations).with_context(in_lists)?,
            anchors,
            revocations,
            confined,
        })
    }

    /// The CAs above a client's certificate, if they are valid and have not revoked it.
    pub(super) fn vouch_for(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<Vec<CertificateDer<'static>>, rustls::Error> {
        let leaf = EndEntityCert::try_from(leaf).map_err(flaw)?;
        let path = leaf.verify_for_usage(
            PROVIDER.signature_verification_algorithms.all,
            &self.anchors,
            intermediates,
            now,
            KeyUsage::client_auth(),
            None,
            Some(&|path| self.check_revocation(path)),
        );
        let path = path.map_err(flaw)?;
        let sent = path
            .intermediate_certificates()
            .map(|ca| ca.der().into_owned());
        let lineage = self.anchor_of(&path).lineage.iter();
        Ok(sent
            .chain(lineage.map(|&index| self.trusted[index].der.clone()))
            .collect())
    }

    pub(super) fn identify(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
    ) -> Result<Caller> {
        let above = (self.vouch_for(leaf, intermediates, UnixTime::now()))
            .map_err(|error| Reason::Unauthenticated.because(tls::explain(&error, "the client")))?;
        let parse = |der| {
            x509::parse(der).ok_or_else(|| {
                Reason::Unauthenticated.because("the client certificate is malformed")
            })
        };
        let leaf = parse(leaf)?;
        let name = CertifiedName::of(&leaf)?;
        for der in &above {
            let authority = parse(der)?;
            let confined_to = self.confined.get(authority.public_key().raw);
            name.check_against(&authority, confined_to.map(Vec::as_slice))?;
        }
        let mut expires = x509::expiry(&leaf);
        for der in intermediates {
            expires = expires.min(x509::expiry(&parse(der)?));
        }
        Ok(Caller {
            identity: name.identity,
            expires,
            credential: Credential::Serial(serial_in_hex(leaf.raw_serial())),
            claims: None,
        })
    }

    /// When the next CA expires or, if all have, when the last did. One that has been renewed,
    /// revoked or left behind needs nobody's attention.
    pub(super) fn next_expiry(&self, now: Time) -> Option<Time> {
        let mut by_key = HashMap::new();
        let in_use = self
            .trusted
            .iter()
            .filter(|authority| !authority.is_revoked);
        for certificate in in_use.filter_map(|authority| x509::parse(&authority.der)) {
            let key = certificate.tbs_certificate.subject_pki.raw;
            let expires = by_key.entry(key).or_insert(Time(0));
            *expires = x509::expiry(&certificate).max(*expires);
        }
        let expiries = || by_key.values().copied();
        (expiries().filter(|&time| time > now).min()).or_else(|| expiries().max())
    }

    fn check_revocation(&self, path: &VerifiedPath<'_>) -> Result<(), webpki::Error> {
        let anchor = self.anchor_of(path);
        if anchor.is_revoked {
            return Err(webpki::Error::CertRevoked);
        }
        let mut ders = vec![path.end_entity().der()];
        ders.extend(path.intermediate_certificates().map(webpki::Cert::der));
        ders.push(anchor.der.as_ref().into());
        let chain: Option<Vec<_>> = ders.iter().map(|der| x509::parse(der)).collect();
        for [certificate, issuer] in chain.ok_or(webpki::Error::BadDer)?.array_windows() {
            match self.revocations.has_revoked(issuer, certificate) {
                Ok(false) => {}
                Ok(true) => return Err(webpki::Error::CertRevoked),
                Err(Unverifiable) => return Err(webpki::Error::UnknownRevocationStatus),
            }
        }
        Ok(())
    }

    fn anchor_of(&self, path: &VerifiedPath<'_>) -> &Authority {
        let index = (self.anchors.iter()).position(|anchor| std::ptr::eq(anchor, path.anchor()));
        &self.trusted[index.expect("a path ends at one of the anchors that were given")]
    }
}

/// Works out how the trusted CAs stand to each other. Fails on a list that cannot be verified.
fn survey(ders: &[CertificateDer<'static>], lists: &Revocations) -> anyhow::Result<Vec<Authority>> {
    let all: Vec<_> = ders.iter().filter_map(|der| x509::parse(der)).collect();
    all.iter().for_each(|authority| lists.introduce(authority));
    let unverifiable = |authority: &X509Certificate<'_>| {
        anyhow!(
            "a list in the name of {} does not verify with that CA's key: it is damaged, is signed \
             with SHA-1, or is left from an earlier key",
            x509::shown(authority.subject())
        )
    };

    let (mut issuers, mut is_listed, mut due) = (Vec::new(), Vec::new(), Vec::new());
    for authority in &all {
        let signed = Signed::of(authority);
        let is_issuer = |&index: &usize| {
            all[index].subject().as_raw() == authority.issuer().as_raw()
                && signed.is_by(&all[index])
        };
        let own: Vec<_> = (0..all.len()).filter(is_issuer).collect();
        is_listed.push(match own.first().map(|&index| &all[index]) {
            Some(issuer) => lists
                .has_revoked(issuer, authority)
                .map_err(|_| unverifiable(issuer))?,
            None => lists.seem_to_revoke(authority),
        });
        due.push(
            lists
                .next_due(authority)
                .map_err(|_| unverifiable(authority))?,
        );
        issuers.push(own);
    }

    let now = Time::now();
    let describe = |(index, certificate): (usize, &X509Certificate<'_>)| {
        let lineage = lineage(index, &all, &issuers);
        let is_revoked = lineage.iter().any(|&index| is_listed[index]);
        let (ca, expires) = (
            x509::shown(certificate.subject()),
            x509::expiry(certificate),
        );
        if is_revoked {
            tracing::warn!(%ca, "a client CA is revoked, and admits nobody");
        } else if expires < now {
            tracing::warn!(%ca, %expires, "a client CA has expired, and is trusted until it is removed");
        }
        if let Some(due) = due[index].filter(|&due| due < now) {
            tracing::warn!(%ca, %due, "a client CA's revocation list is outdated, and stays in force");
        }
        Authority {
            der: ders[index].clone(),
            lineage,
            is_revoked,
        }
    };
    Ok(all.iter().enumerate().map(describe).collect())
}

/// `start` and every CA above it. A root's other certificates are beside it, not above.
fn lineage(start: usize, all: &[X509Certificate<'_>], issuers: &[Vec<usize>]) -> Vec<usize> {
    let key = |index: usize| all[index].public_key().raw;
    let (mut lineage, mut visited) = (vec![start], 0);
    while let Some(&below) = lineage.get(visited) {
        for &above in &issuers[below] {
            if key(above) != key(below) && !lineage.contains(&above) {
                lineage.push(above);
            }
        }
        visited += 1;
    }
    lineage
}

/// The error that makes the TLS library send the fitting alert.
fn flaw(error: webpki::Error) -> rustls::Error {
    use webpki::Error::*;
    rustls::Error::InvalidCertificate(match error {
        CertExpired { time, not_after } => CertificateError::ExpiredContext { time, not_after },
        CertNotValidYet { time, not_before } => {
            CertificateError::NotValidYetContext { time, not_before }
        }
        CertRevoked => CertificateError::Revoked,
        UnknownIssuer => CertificateError::UnknownIssuer,
        UnknownRevocationStatus => CertificateError::UnknownRevocationStatus,
        InvalidSignatureForPublicKey => CertificateError::BadSignature,
        RequiredEkuNotFoundContext(_) => CertificateError::InvalidPurposeContext {
            required: rustls::ExtendedKeyPurpose::ClientAuth,
            presented: Vec::new(),
        },
        other => CertificateError::Other(OtherError(Arc::new(other))),
    })
}
