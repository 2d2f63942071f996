//! Who a verified certificate says that the caller is, and whether its CAs may say so.

use std::sync::Arc;

use x509_parser::prelude::{GeneralName, X509Certificate};

use super::policy::Pattern;
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::{Credential, Identity};
use crate::model::spiffe;
use crate::model::time::Time;
use crate::model::x509;

/// An authenticated caller.
pub(crate) struct Caller {
    pub(crate) identity: Identity,
    /// When the certificate or token stops proving it.
    pub(crate) expires: Time,
    pub(crate) credential: Credential,
    /// A token's, as JSON.
    pub(crate) claims: Option<Arc<str>>,
}

/// A certificate's SPIFFE id or, if it has none, its first DNS name.
pub(super) struct CertifiedName {
    pub(super) identity: Identity,
    /// `None` for a DNS name.
    trust_domain: Option<String>,
}

impl CertifiedName {
    pub(super) fn of(leaf: &X509Certificate<'_>) -> Result<Self> {
        if let Some(id) = x509::uris(leaf).find(|uri| uri.starts_with(spiffe::SCHEME)) {
            return Self::of_svid(leaf, id);
        }
        // A "DNS name" with a colon could spell a SPIFFE URI, and slip past a CA's name constraints.
        let name = x509::alternative_names(leaf)
            .iter()
            .find_map(|name| match name {
                GeneralName::DNSName(name) if !name.contains(':') => Some(name),
                _ => None,
            });
        let name = name.ok_or_else(|| {
            refusal("needs a SPIFFE URI or a DNS name as a subject alternative name")
        })?;
        Ok(Self {
            identity: Identity::of_certified_name(&name.to_ascii_lowercase())?,
            trust_domain: None,
        })
    }

    /// Section 5.2 of the X509-SVID standard. Path validation has already refused a CA's certificate.
    fn of_svid(leaf: &X509Certificate<'_>, id: &str) -> Result<Self> {
        if x509::uris(leaf).count() > 1 {
            return Err(refusal("has a SPIFFE id, so it may have no other URI"));
        }
        let usage = leaf.key_usage().map_err(|_| refusal("is malformed"))?;
        if usage.is_some_and(|usage| usage.value.key_cert_sign() || usage.value.crl_sign()) {
            return Err(refusal(
                "has a SPIFFE id, so its key usage may have neither keyCertSign nor cRLSign",
            ));
        }
        let domain = spiffe::trust_domain(id)
            .map_err(|why| refusal(&format!("has an invalid SPIFFE id: {why}")))?;
        Ok(Self {
            identity: Identity::of_certified_name(id)?,
            trust_domain: Some(domain.into()),
        })
    }

    /// Refuses a name that a CA above it may not vouch for. `confined_to` is the operator's word on
    /// that CA, which replaces what its certificate implies.
    pub(super) fn check_against(
        &self,
        authority: &X509Certificate<'_>,
        confined_to: Option<&[NamePattern]>,
    ) -> Result<()> {
        let is_allowed = match confined_to {
            Some(patterns) => patterns.iter().any(|pattern| pattern.matches(self)),
            None => self.is_of_a_permitted_kind(authority) && self.is_in_domain_of(authority),
        };
        if is_allowed {
            return Ok(());
        }
        let cause = match confined_to {
            Some(_) => "tls.confined_cas",
            None => "its own name constraints or trust domain",
        };
        Err(refusal(&format!(
            "names {}, but the CA {} is confined to other names by {cause}",
            self.identity,
            x509::shown(authority.subject())
        )))
    }

    /// X.509 constrains each kind of name apart, so a CA that is held to one DNS name could issue
    /// any URI, and the reverse.
    fn is_of_a_permitted_kind(&self, authority: &X509Certificate<'_>) -> bool {
        let Ok(constraints) = authority.name_constraints() else {
            return false;
        };
        let permitted = constraints.and_then(|found| found.value.permitted_subtrees.as_ref());
        let bases = || permitted.into_iter().flatten().map(|subtree| &subtree.base);
        let has_dns = bases().any(|base| matches!(base, GeneralName::DNSName(_)));
        let has_uri = bases().any(|base| matches!(base, GeneralName::URI(_)));
        has_dns == has_uri || has_uri == self.trust_domain.is_some()
    }

    /// A CA with a SPIFFE id of its own speaks for that trust domain alone.
    fn is_in_domain_of(&self, authority: &X509Certificate<'_>) -> bool {
        let mut domains = x509::uris(authority)
            .filter_map(|uri| uri.strip_prefix(spiffe::SCHEME)?.split('/').next())
            .peekable();
        match &self.trust_domain {
            Some(own) if domains.peek().is_some() => domains.any(|domain| domain == own),
            _ => true,
        }
    }
}

/// A trust domain, or a SPIFFE id or DNS name in which one `*` may stand for any text.
#[derive(Clone)]
pub(super) struct NamePattern {
    pattern: Pattern,
    is_spiffe: bool,
}

impl NamePattern {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let name = text.strip_prefix("cert:").unwrap_or(text);
        let id = name.strip_prefix(spiffe::SCHEME);
        let pattern = match id.map(|id| id.trim_end_matches('/')) {
            Some(domain) if !domain.contains('/') => format!("cert:{}{domain}/*", spiffe::SCHEME),
            _ => format!("cert:{name}"),
        };
        Ok(Self {
            pattern: Pattern::of_callers(&pattern)?,
            is_spiffe: id.is_some(),
        })
    }

    fn matches(&self, name: &CertifiedName) -> bool {
        self.is_spiffe == name.trust_domain.is_some()
            && self.pattern.matches(name.identity.as_str())
    }
}

fn refusal(why: &str) -> Error {
    Reason::Unauthenticated.because(format!("the client certificate {why}"))
}
