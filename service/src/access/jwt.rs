//! Bearer tokens, checked against one issuer's keys and audience.
//!
//! The usual JWT crate has neither ES512, which SPIFFE lists, nor the name Ed25519 (RFC 9864), so
//! the compact form is taken apart here.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::digest::{Digest, SHA256, digest};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use quick_cache::sync::Cache;
use serde_json::Value;

use super::identity::Caller;
use super::jwks::{ALGORITHMS, KeySet, SigningKey, key_id};
use crate::install::settings::Issuer;
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::{Credential, Identity};
use crate::model::quoting::quoted;
use crate::model::spiffe;
use crate::model::time::Time;

pub(super) struct Token<'a> {
    text: &'a [u8],
    digest: Digest,
}

/// A token's parts, none of which is yet to be believed.
pub(super) struct Signed<'a> {
    pub(super) key_id: Option<String>,
    algorithm: &'static str,
    claims: Value,
    message: &'a [u8],
    signature: Vec<u8>,
}

pub(super) struct TokenVerifier {
    pub(super) issuer: Issuer,
    pub(super) leeway: Duration,
    keys: Vec<SigningKey>,
    /// By the token's digest. A signature check costs more than a decapsulation.
    verified: Cache<Vec<u8>, Arc<Caller>>,
}

impl<'a> Token<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let text = text.trim_ascii();
        Self {
            text,
            digest: digest(&SHA256, text),
        }
    }

    /// RFC 7515, section 5.2.
    pub(super) fn parse(&self) -> Result<Signed<'a>> {
        let malformed = || refusal("is not a signed JWT");
        let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).map_err(|_| malformed());
        let json = |part| serde_json::from_slice::<Value>(&decode(part)?).map_err(|_| malformed());
        let parts: Vec<_> = self.text.splitn(4, |&byte| byte == b'.').collect();
        let [header, claims, signature] = parts[..] else {
            return Err(malformed());
        };
        let message = &self.text[..header.len() + 1 + claims.len()];
        let (header, signature) = (json(header)?, decode(signature)?);

        let named = header["alg"].as_str().filter(|&name| name != "none");
        let named = named.ok_or_else(malformed)?;
        let algorithm = ALGORITHMS
            .into_iter()
            .find(|&known| known == named)
            .ok_or_else(|| {
                let (found, known) = (quoted(named), ALGORITHMS.join(", "));
                refusal(&format!(
                    "{UNTRUSTED}: its alg is {found}, not one of {known}"
                ))
            })?;
        if header.get("crit").is_some() {
            return Err(refusal(
                "has critical header parameters, which are not supported",
            ));
        }
        Ok(Signed {
            key_id: key_id(&header),
            algorithm,
            claims: json(claims)?,
            message,
            signature,
        })
    }

    /// Its `jti` or, for a token without one, the start of its digest.
    fn id(&self, claims: &Value) -> String {
        match claims["jti"].as_str() {
            Some(id) if id.len() <= MAX_ID_LEN && !id.contains(char::is_control) => id.into(),
            _ => format!("sha256:{}", hex::encode(&self.digest.as_ref()[..16])),
        }
    }
}

impl TokenVerifier {
    pub(super) fn new(set: KeySet, issuer: &Issuer, leeway: Duration) -> Self {
        for (key, reason) in &set.passed_over {
            tracing::warn!(issuer = issuer.issuer, %key, %reason, "passing over a token key");
        }
        Self {
            issuer: issuer.clone(),
            leeway,
            keys: set.keys,
            verified: Cache::new(CACHED_TOKENS),
        }
    }

    /// The verdict on a token that has been verified before.
    pub(super) fn recall(&self, token: &Token<'_>) -> Option<Result<Arc<Caller>>> {
        (self.verified.get(token.digest.as_ref())).map(|caller| self.unless_expired(caller))
    }

    pub(super) fn may_have_issued(&self, token: &Signed<'_>) -> bool {
        let (own, named) = (&self.issuer.issuer, &token.claims["iss"]);
        own.starts_with(spiffe::SCHEME)
            || named == own
            || named
                .as_array()
                .is_some_and(|all| all.iter().any(|it| it == own))
    }

    pub(super) fn has_key(&self, id: Option<&str>) -> bool {
        self.candidates(id).next().is_some()
    }

    pub(super) fn verify(&self, token: &Token<'_>, signed: &Signed<'_>) -> Result<Caller> {
        let Signed {
            key_id,
            algorithm,
            claims,
            message,
            signature,
        } = signed;
        let mut candidates = self.candidates(key_id.as_deref());
        let signer = candidates.find(|key| key.has_signed(algorithm, message, signature));
        self.caller_of(token, claims, signer.ok_or_else(|| refusal(UNTRUSTED))?)
    }

    pub(super) fn remember(&self, token: &Token<'_>, caller: Caller) -> Result<Arc<Caller>> {
        let caller = Arc::new(caller);
        self.verified
            .insert(token.digest.as_ref().into(), caller.clone());
        self.unless_expired(caller)
    }

    /// The header only narrows the choice among the operator's keys.
    fn candidates(&self, id: Option<&str>) -> impl Iterator<Item = &SigningKey> {
        (self.keys.iter())
            .filter(move |key| id.is_none() || key.id.is_none() || key.id.as_deref() == id)
    }

    fn unless_expired(&self, caller: Arc<Caller>) -> Result<Arc<Caller>> {
        match Time::now() < caller.expires.after(self.leeway) {
            true => Ok(caller),
            false => Err(refusal("has expired")),
        }
    }

    /// RFC 7519, section 4.1. Expiry is judged at each use.
    fn caller_of(&self, token: &Token<'_>, claims: &Value, signer: &SigningKey) -> Result<Caller> {
        let time = |value: &Value| value.as_f64().map(|time| Time::from_seconds(time as i64));
        let names = |claim: &str, wanted: &str| match &claims[claim] {
            Value::Null => Err(refusal("needs sub, exp, iss and aud claims")),
            Value::Array(values) => Ok(values
                .iter()
                .filter_map(Value::as_str)
                .any(|value| value == wanted)),
            value => Ok(value == wanted),
        };
        let (subject, expires) = (claims["sub"].as_str().zip(time(&claims["exp"])))
            .ok_or_else(|| refusal("needs a subject as text and an expiry as a number"))?;

        let issuer = self.issuer.issuer.as_str();
        // A JWT-SVID needs no iss: its trust domain is its issuer.
        let is_from_issuer = match issuer.strip_prefix(spiffe::SCHEME) {
            Some(domain) if signer.is_for_svids => {
                spiffe::trust_domain(subject) == Ok(domain.trim_end_matches('/'))
            }
            _ => names("iss", issuer)?,
        };
        if !is_from_issuer {
            return Err(refusal("is from another issuer"));
        }
        if !names("aud", &self.issuer.audience)? {
            return Err(refusal("is for another audience"));
        }
        let now = Time::now().after(self.leeway);
        if !claims["nbf"].is_null() && time(&claims["nbf"]).is_none_or(|begins| now < begins) {
            return Err(refusal("is not valid yet"));
        }
        Ok(Caller {
            identity: Identity::of_subject(self.issuer.name.as_deref(), subject)?,
            credential: Credential::TokenId(token.id(claims)),
            claims: Some(claims.to_string().into()),
            expires,
        })
    }
}

pub(super) fn refusal(why: &str) -> Error {
    Reason::Unauthenticated.because(format!("the bearer token {why}"))
}

const UNTRUSTED: &str = "is not signed by a key that this server trusts";
const MAX_ID_LEN: usize = 128;
const CACHED_TOKENS: usize = 4096;
