//! Bearer tokens, checked against a JWKS file, an issuer and an audience.
//!
//! The usual JWT crate has neither ES512, which SPIFFE lists, nor the name Ed25519 (RFC 9864), so
//! the compact form is taken apart here.

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use aws_lc_rs::digest;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use quick_cache::sync::Cache;
use serde_json::Value;

use super::identity::Caller;
use super::jwks::{ALGORITHMS, KeySet, SigningKey, key_id};
use crate::install::reload::Watched;
use crate::install::{files, settings};
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::Identity;
use crate::model::quoting::quoted;
use crate::model::spiffe;
use crate::model::time::Time;

pub(super) struct TokenVerifier {
    keys: Vec<SigningKey>,
    settings: settings::Jwt,
    /// By the token's digest. A signature check costs more than a decapsulation.
    verified: Cache<Vec<u8>, Arc<Caller>>,
}

impl TokenVerifier {
    pub(super) fn watch(settings: &settings::Jwt) -> anyhow::Result<Option<Arc<Watched<Self>>>> {
        let Some(path) = settings.jwks.clone() else {
            return Ok(None);
        };
        let settings = settings.clone();
        Watched::new("jwks", vec![path.clone()], move || {
            Self::load(&path, &settings)
        })
        .map(Some)
    }

    pub(super) fn new(set: KeySet, settings: &settings::Jwt) -> Self {
        Self {
            keys: set.keys,
            settings: settings.clone(),
            verified: Cache::new(CACHED_TOKENS),
        }
    }

    pub(super) fn verify(&self, authorization: &[u8]) -> Result<Arc<Caller>> {
        let token = match authorization.trim_ascii().split_at_checked(BEARER.len()) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case(BEARER) => token.trim_ascii(),
            _ => {
                return Err(Reason::Unauthenticated
                    .because("the Authorization header must be \"Bearer\" and a token"));
            }
        };
        let digest = digest::digest(&digest::SHA256, token);
        let caller = (self.verified).get_or_insert_with(digest.as_ref(), || {
            let (claims, signer) = self.signed_claims(token)?;
            self.caller_of(&claims, signer).map(Arc::new)
        })?;
        if Time::now() >= caller.expires.after(self.settings.leeway.0) {
            return Err(refusal("has expired"));
        }
        Ok(caller)
    }

    fn load(path: &Path, settings: &settings::Jwt) -> anyhow::Result<Self> {
        let set = KeySet::parse(&files::read_text(path)?)
            .with_context(|| format!("cannot use {}", path.display()))?;
        for (key, reason) in &set.passed_over {
            tracing::warn!(file = %path.display(), %key, %reason, "passing over a token key");
        }
        Ok(Self::new(set, settings))
    }

    /// RFC 7515, section 5.2. The header only narrows the choice among the operator's keys.
    fn signed_claims(&self, token: &[u8]) -> Result<(Value, &SigningKey)> {
        let malformed = || refusal("is not a signed JWT");
        let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).map_err(|_| malformed());
        let json = |part| serde_json::from_slice::<Value>(&decode(part)?).map_err(|_| malformed());
        let parts: Vec<_> = token.splitn(4, |&byte| byte == b'.').collect();
        let [header, claims, signature] = parts[..] else {
            return Err(malformed());
        };
        let message = &token[..header.len() + 1 + claims.len()];
        let (header, signature) = (json(header)?, decode(signature)?);

        let algorithm = header["alg"].as_str().filter(|&name| name != "none");
        let algorithm = algorithm.ok_or_else(malformed)?;
        if !ALGORITHMS.contains(&algorithm) {
            let (found, known) = (quoted(algorithm), ALGORITHMS.join(", "));
            return Err(refusal(&format!(
                "{UNTRUSTED}: its alg is {found}, not one of {known}"
            )));
        }
        if header.get("crit").is_some() {
            return Err(refusal(
                "has critical header parameters, which are not supported",
            ));
        }
        let id = key_id(&header);
        let mut candidates =
            (self.keys.iter()).filter(|key| id.is_none() || key.id.is_none() || key.id == id);
        match candidates.find(|key| key.has_signed(algorithm, message, &signature)) {
            Some(signer) => Ok((json(claims)?, signer)),
            None => Err(refusal(UNTRUSTED)),
        }
    }

    /// RFC 7519, section 4.1. Expiry is judged at each use.
    fn caller_of(&self, claims: &Value, signer: &SigningKey) -> Result<Caller> {
        let time = |value: &Value| value.as_f64().map(|time| Time::from_seconds(time as i64));
        let names = |claim: &str, wanted: Option<&str>| match &claims[claim] {
            Value::Null => Err(refusal("needs sub, exp, iss and aud claims")),
            Value::Array(values) => Ok(values
                .iter()
                .filter_map(Value::as_str)
                .any(|value| Some(value) == wanted)),
            value => Ok(value.is_string() && value.as_str() == wanted),
        };
        let (subject, expires) = (claims["sub"].as_str().zip(time(&claims["exp"])))
            .ok_or_else(|| refusal("needs a subject as text and an expiry as a number"))?;

        let issuer = self.settings.issuer.as_deref();
        // A JWT-SVID needs no iss: its trust domain is its issuer.
        let is_from_issuer = match issuer.and_then(|issuer| issuer.strip_prefix(spiffe::SCHEME)) {
            Some(domain) if signer.is_for_svids => {
                spiffe::trust_domain(subject) == Ok(domain.trim_end_matches('/'))
            }
            _ => names("iss", issuer)?,
        };
        if !is_from_issuer {
            return Err(refusal("is from another issuer"));
        }
        if !names("aud", self.settings.audience.as_deref())? {
            return Err(refusal("is for another audience"));
        }
        let now = Time::now().after(self.settings.leeway.0);
        if !claims["nbf"].is_null() && time(&claims["nbf"]).is_none_or(|begins| now < begins) {
            return Err(refusal("is not valid yet"));
        }
        Ok(Caller {
            identity: Identity::of_subject(subject)?,
            expires,
        })
    }
}

fn refusal(why: &str) -> Error {
    Reason::Unauthenticated.because(format!("the bearer token {why}"))
}

const UNTRUSTED: &str = "is not signed by a key that this server trusts";
const BEARER: &[u8] = b"bearer ";
const CACHED_TOKENS: usize = 4096;
