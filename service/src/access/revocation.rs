//! The revocation lists of `tls.crl`.
//!
//! The TLS library would use only the first list that bears a CA's name, and would never ask
//! about a CA that is itself trusted. Here a list belongs to the key that signed it, and counts
//! until a newer one of the same scope replaces it.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use x509_parser::num_bigint::BigUint;
use x509_parser::oid_registry::{OID_X509_EXT_DELTA_CRL_INDICATOR, OID_X509_EXT_ISSUER};
use x509_parser::prelude::{
    CertificateRevocationList, FromDer, ParsedExtension, X509Certificate, X509Name,
};

use super::signature::Signed;
use crate::model::time::Time;
use crate::model::x509;

/// By their issuers' names.
#[derive(Default)]
pub(super) struct Revocations(HashMap<String, Vec<List>>);

/// A list bears a CA's name, but that CA did not sign it, and nothing shows that another did.
#[derive(Debug)]
pub(super) struct Unverifiable;

struct List {
    signed: Signed,
    key_id: Option<Vec<u8>>,
    /// The public key that signed it. An intermediate CA's is first seen in a handshake.
    signer: OnceLock<Vec<u8>>,
    /// The issuing distribution point: a CA may split its revocations among several lists.
    scope: Option<Vec<u8>>,
    number: Option<BigUint>,
    issued: Time,
    next_due: Option<Time>,
    serials: HashSet<BigUint>,
}

impl Revocations {
    /// `file` is PEM or DER.
    pub(super) fn parse(file: &[u8]) -> Result<Self> {
        let mut lists = Self::default();
        for der in kemd_proto::tls::decode_der(file, "CRL").map_err(anyhow::Error::msg)? {
            let Ok((_, list)) = CertificateRevocationList::from_der(&der) else {
                bail!("it holds something other than a revocation list, in PEM or DER");
            };
            let whose = || format!("the list of {}", x509::shown(list.issuer()));
            let named = lists.0.entry(folded(list.issuer())).or_default();
            named.push(List::new(&list).with_context(whose)?);
        }
        Ok(lists)
    }

    /// Has `authority` claim the lists that it signed.
    pub(super) fn introduce(&self, authority: &X509Certificate<'_>) {
        for list in self.named(authority.subject()) {
            let _ = list.is_by(authority);
        }
    }

    /// Whether `issuer`, which signed `certificate`, has revoked it.
    pub(super) fn has_revoked(
        &self,
        issuer: &X509Certificate<'_>,
        certificate: &X509Certificate<'_>,
    ) -> Result<bool, Unverifiable> {
        Ok(is_named_by_newest(&self.of(issuer)?, certificate))
    }

    /// For a trusted CA whose own issuer is not at hand to verify a list. The operator supplied
    /// that list, and believing it can only shut callers out.
    pub(super) fn seem_to_revoke(&self, authority: &X509Certificate<'_>) -> bool {
        let key_id = x509::signer_key_id(authority.extensions());
        let lists = self.named(authority.issuer()).iter();
        let lists: Vec<_> = lists.filter(|list| !list.names_other_key(key_id)).collect();
        is_named_by_newest(&lists, authority)
    }

    /// When the last of the CA's lists says that another will have replaced it.
    pub(super) fn next_due(
        &self,
        issuer: &X509Certificate<'_>,
    ) -> Result<Option<Time>, Unverifiable> {
        Ok(self
            .of(issuer)?
            .iter()
            .filter_map(|list| list.next_due)
            .max())
    }

    fn of(&self, issuer: &X509Certificate<'_>) -> Result<Vec<&List>, Unverifiable> {
        let mut own = Vec::new();
        for list in self.named(issuer.subject()) {
            if list.is_by(issuer)? {
                own.push(list);
            }
        }
        Ok(own)
    }

    fn named(&self, issuer: &X509Name<'_>) -> &[List] {
        self.0.get(&folded(issuer)).map_or(&[], Vec::as_slice)
    }
}

impl List {
    fn new(list: &CertificateRevocationList<'_>) -> Result<Self> {
        let mut scope = None;
        for extension in list.extensions() {
            ensure!(
                extension.oid != OID_X509_EXT_DELTA_CRL_INDICATOR,
                "it is a delta list; use the CA's complete list"
            );
            match extension.parsed_extension() {
                ParsedExtension::IssuingDistributionPoint(point) => {
                    ensure!(!point.indirect_crl, INDIRECT);
                    scope = Some(extension.value.to_vec());
                }
                ParsedExtension::CRLNumber(_) | ParsedExtension::AuthorityKeyIdentifier(_) => {}
                _ => ensure!(
                    !extension.critical,
                    "its critical extension {} is not understood",
                    extension.oid
                ),
            }
        }
        let entries = || list.iter_revoked_certificates();
        let mut extensions = entries().flat_map(|entry| entry.extensions());
        ensure!(
            extensions.all(|extension| extension.oid != OID_X509_EXT_ISSUER),
            INDIRECT
        );

        Ok(Self {
            signed: Signed::new(
                list.tbs_cert_list.as_ref(),
                &list.signature_algorithm,
                &list.signature_value.data,
            ),
            key_id: x509::signer_key_id(list.extensions()).map(Vec::from),
            signer: OnceLock::new(),
            scope,
            number: list.crl_number().cloned(),
            issued: Time::from_seconds(list.last_update().timestamp()),
            next_due: list
                .next_update()
                .map(|due| Time::from_seconds(due.timestamp())),
            serials: entries().map(|entry| entry.serial().clone()).collect(),
        })
    }

    fn is_by(&self, issuer: &X509Certificate<'_>) -> Result<bool, Unverifiable> {
        let key = issuer.public_key().raw;
        if self.signer.get().is_none() && self.signed.is_by(issuer) {
            self.signer.get_or_init(|| key.into());
        }
        match self.signer.get() {
            Some(signer) => Ok(signer == key),
            None if self.names_other_key(x509::own_key_id(issuer)) => Ok(false),
            None => Err(Unverifiable),
        }
    }

    fn names_other_key(&self, key_id: Option<&[u8]>) -> bool {
        (self.key_id.as_deref().zip(key_id)).is_some_and(|(own, other)| own != other)
    }

    /// Where numbers and dates disagree or tie, neither list replaces the other, and both count.
    fn replaces(&self, other: &Self) -> bool {
        let by_date = self.issued.cmp(&other.issued);
        let numbers = self.number.as_ref().zip(other.number.as_ref());
        let by_number = numbers.map_or(by_date, |(own, other)| own.cmp(other));
        self.scope == other.scope
            && by_date.is_ge()
            && by_number.is_ge()
            && by_date.then(by_number).is_gt()
    }
}

fn is_named_by_newest(lists: &[&List], certificate: &X509Certificate<'_>) -> bool {
    // Files grow at their end, so from there the newest is found soonest.
    lists.iter().rev().any(|list| {
        list.serials.contains(&certificate.serial)
            && !lists.iter().rev().any(|other| other.replaces(list))
    })
}

/// One name, whatever string types and letter case it was written in.
fn folded(name: &X509Name<'_>) -> String {
    name.to_string().to_lowercase()
}

const INDIRECT: &str = "it is an indirect list; use one that the CA signs for its own certificates";
