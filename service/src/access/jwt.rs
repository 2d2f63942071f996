//! Bearer tokens, checked against a JWKS file, an issuer and an audience.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use aws_lc_rs::digest;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use quick_cache::sync::Cache;
use serde::Deserialize;

use super::Caller;
use crate::install::reload::Watched;
use crate::install::{files, settings};
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::Identity;
use crate::model::time::Time;

pub(super) struct TokenVerifier {
    keys: Vec<SigningKey>,
    leeway: Duration,
    /// By the token's digest. A signature check costs more than a decapsulation.
    verified: Cache<Vec<u8>, Arc<Caller>>,
}

struct SigningKey {
    id: Option<String>,
    key: DecodingKey,
    validation: Validation,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    exp: f64,
}

impl TokenVerifier {
    pub(super) fn watch(settings: &settings::Jwt) -> anyhow::Result<Option<Arc<Watched<Self>>>> {
        let Some(path) = settings.jwks.clone() else {
            return Ok(None);
        };
        let settings = settings.clone();
        let paths = vec![path.clone()];
        Watched::new("jwks", paths, move || {
            Self::load(&path, &settings).with_context(|| format!("in {}", path.display()))
        })
        .map(Some)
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
        let caller = self
            .verified
            .get_or_insert_with(digest.as_ref(), || self.decode(token).map(Arc::new))?;
        if Time::now() >= caller.expires.after(self.leeway) {
            return Err(refusal(&ErrorKind::ExpiredSignature));
        }
        Ok(caller)
    }

    fn decode(&self, token: &[u8]) -> Result<Caller> {
        let header = jsonwebtoken::decode_header(token).map_err(|error| refusal(error.kind()))?;
        let candidates = self.keys.iter().filter(|key| {
            key.validation.algorithms.contains(&header.alg)
                && (header.kid.is_none() || key.id.is_none() || key.id == header.kid)
        });
        for SigningKey {
            key, validation, ..
        } in candidates
        {
            match jsonwebtoken::decode::<Claims>(token, key, validation) {
                Ok(data) => {
                    let expires = Time::from_seconds(data.claims.exp as i64);
                    return Ok(Caller {
                        identity: Identity::of_subject(&data.claims.sub)?,
                        expires,
                    });
                }
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {}
                Err(error) => return Err(refusal(error.kind())),
            }
        }
        Err(refusal(&ErrorKind::InvalidSignature))
    }

    fn load(path: &Path, settings: &settings::Jwt) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<serde_json::Value>,
        }

        let set: KeySet = serde_json::from_str(&files::read_text(path)?)?;
        // RFC 7517 says to pass over keys that are not understood. Shared secrets go the same way:
        // whoever could check such a token could also mint one.
        let signing_key = |jwk: Jwk| {
            let key = DecodingKey::from_jwk(&jwk).ok()?;
            let signs = matches!(
                jwk.common.public_key_use,
                None | Some(PublicKeyUse::Signature)
            );
            let validation = validation(key.family(), settings);
            (signs && key.family() != AlgorithmFamily::Hmac).then_some(SigningKey {
                id: jwk.common.key_id,
                key,
                validation,
            })
        };
        let keys: Vec<_> = set
            .keys
            .into_iter()
            .filter_map(|jwk| signing_key(serde_json::from_value(jwk).ok()?))
            .collect();
        ensure!(
            !keys.is_empty(),
            "there is no RSA, EC or Ed25519 signing key"
        );
        Ok(Self {
            keys,
            leeway: settings.leeway.0,
            verified: Cache::new(CACHED_TOKENS),
        })
    }
}

fn validation(family: AlgorithmFamily, settings: &settings::Jwt) -> Validation {
    let mut validation = Validation::new_for_family(family);
    validation.set_required_spec_claims(&["sub", "exp", "iss", "aud"]);
    validation.set_issuer(settings.issuer.as_slice());
    validation.set_audience(settings.audience.as_slice());
    validation.validate_nbf = true;
    validation.leeway = settings.leeway.0.as_secs();
    validation
}

fn refusal(cause: &ErrorKind) -> Error {
    let why = match cause {
        ErrorKind::ExpiredSignature => "has expired",
        ErrorKind::ImmatureSignature => "is not valid yet",
        ErrorKind::InvalidAudience => "is for another audience",
        ErrorKind::InvalidIssuer => "is from another issuer",
        ErrorKind::InvalidSignature => "is not signed by a key that this server trusts",
        ErrorKind::MissingRequiredClaim(_) => "needs sub, exp, iss and aud claims",
        _ => "is not a signed JWT with a subject and an expiry",
    };
    Reason::Unauthenticated.because(format!("the bearer token {why}"))
}

const BEARER: &[u8] = b"bearer ";
const CACHED_TOKENS: usize = 4096;
