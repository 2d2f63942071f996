//! The keys that sign tokens, from a JWK set or a SPIFFE bundle.

use anyhow::{Context, bail, ensure};
use aws_lc_rs::signature::{self, ParsedPublicKey, RsaPublicKeyComponents};
use kemd_formats::text;
use serde_json::Value;

use crate::model::quoting::quoted;

#[derive(Default)]
pub(super) struct KeySet {
    pub(super) keys: Vec<SigningKey>,
    /// The others: each one's id or place, and the reason. RFC 7517 says to carry on without them.
    pub(super) passed_over: Vec<(String, String)>,
}

pub(super) struct SigningKey {
    pub(super) id: Option<String>,
    pub(super) is_for_svids: bool,
    /// The key, made ready for each JOSE algorithm of its type.
    verifiers: Vec<(&'static str, ParsedPublicKey)>,
}

impl KeySet {
    pub(super) fn parse(json: &str) -> anyhow::Result<Self> {
        let file: Value = serde_json::from_str(json).context("it is not JSON")?;
        let jwks = match (file.get("keys").unwrap_or(&file), file.get("jwks_uri")) {
            (Value::Array(jwks), _) => jwks.as_slice(),
            (jwk, _) if jwk.get("kty").is_some() => std::slice::from_ref(jwk),
            (_, Some(_)) => bail!("it is a discovery document; save what its jwks_uri serves"),
            _ => bail!("it is not a JWK set: it has no list of \"keys\""),
        };
        let (mut keys, mut passed_over) = (Vec::new(), Vec::new());
        for (number, jwk) in (1..).zip(jwks) {
            match SigningKey::new(jwk) {
                Ok(key) => keys.push(key),
                Err(reason) => {
                    let name = key_id(jwk).map_or(format!("number {number}"), |id| quoted(&id));
                    passed_over.push((name, reason.to_string()));
                }
            }
        }
        if keys.is_empty() {
            let reasons = passed_over.iter().take(8);
            let reasons: String = reasons
                .map(|(key, why)| format!("; key {key}: {why}"))
                .collect();
            bail!("there is no RSA, EC or Ed25519 signing key{reasons}");
        }
        Ok(Self { keys, passed_over })
    }
}

impl SigningKey {
    pub(super) fn has_signed(&self, algorithm: &str, message: &[u8], signature: &[u8]) -> bool {
        (self.verifiers.iter())
            .any(|(name, key)| *name == algorithm && key.verify_sig(message, signature).is_ok())
    }

    fn new(jwk: &Value) -> anyhow::Result<Self> {
        let word = |name| jwk[name].as_str().unwrap_or_default();
        let is = |name, value| text::is_same_name(word(name), value);
        ensure!(
            is("use", "") || is("use", "sig") || is("use", "jwt-svid"),
            "its use is {}, not \"sig\" or \"jwt-svid\"",
            quoted(word("use"))
        );
        let verifiers = if is("kty", "RSA") {
            rsa(jwk)?
        } else if is("kty", "EC") {
            ecdsa(jwk, word("crv"))?
        } else if is("kty", "OKP") {
            ensure!(
                is("crv", "Ed25519"),
                "its curve is {}, not Ed25519",
                quoted(word("crv"))
            );
            let key = ParsedPublicKey::new(&signature::ED25519, bytes(jwk, "x")?);
            let key = key.ok().context("its x is not an Ed25519 key")?;
            vec![("EdDSA", key.clone()), ("Ed25519", key)]
        } else if is("kty", "oct") {
            bail!("it is a shared secret, and whoever could check a token could also mint one");
        } else {
            bail!("its kty is {}, not RSA, EC or OKP", quoted(word("kty")));
        };
        Ok(Self {
            id: key_id(jwk),
            is_for_svids: is("use", "jwt-svid"),
            verifiers,
        })
    }
}

/// Of a JWK or of a token's header. Some issuers write a number.
pub(super) fn key_id(holder: &Value) -> Option<String> {
    match &holder["kid"] {
        Value::String(id) => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}

fn rsa(jwk: &Value) -> anyhow::Result<Vec<(&'static str, ParsedPublicKey)>> {
    let (n, e) = (integer(jwk, "n")?, integer(jwk, "e")?);
    let bits = 8 * n.len() - n.first().map_or(0, |top| top.leading_zeros() as usize);
    ensure!(
        (2048..=8192).contains(&bits),
        "it has {bits} bits, not 2048 to 8192"
    );
    let key = RsaPublicKeyComponents { n, e };
    let ready = |(name, scheme)| Some((name, key.to_parsed_public_key(scheme).ok()?));
    let schemes = [
        ("RS256", &signature::RSA_PKCS1_2048_8192_SHA256),
        ("RS384", &signature::RSA_PKCS1_2048_8192_SHA384),
        ("RS512", &signature::RSA_PKCS1_2048_8192_SHA512),
        ("PS256", &signature::RSA_PSS_2048_8192_SHA256),
        ("PS384", &signature::RSA_PSS_2048_8192_SHA384),
        ("PS512", &signature::RSA_PSS_2048_8192_SHA512),
    ];
    let verifiers: Option<_> = schemes.into_iter().map(ready).collect();
    verifiers.context("its n and e are not an RSA key")
}

fn ecdsa(jwk: &Value, curve: &str) -> anyhow::Result<Vec<(&'static str, ParsedPublicKey)>> {
    let curves = [
        ("P-256", 32, "ES256", &signature::ECDSA_P256_SHA256_FIXED),
        ("P-384", 48, "ES384", &signature::ECDSA_P384_SHA384_FIXED),
        ("P-521", 66, "ES512", &signature::ECDSA_P521_SHA512_FIXED),
    ];
    let known = curves
        .into_iter()
        .find(|known| text::is_same_name(known.0, curve));
    let (curve, len, name, scheme) = known
        .with_context(|| format!("its curve is {}, not P-256, P-384 or P-521", quoted(curve)))?;
    // SEC 1's uncompressed form.
    let mut point = vec![4];
    for coordinate in [integer(jwk, "x")?, integer(jwk, "y")?] {
        point.resize(
            point.len() + usize::saturating_sub(len, coordinate.len()),
            0,
        );
        point.extend(coordinate);
    }
    let key = ParsedPublicKey::new(scheme, point).ok();
    Ok(vec![(
        name,
        key.with_context(|| format!("its x and y are not a point on {curve}"))?,
    )])
}

/// Without leading zeros, which Java adds as a sign and others drop from a coordinate.
fn integer(jwk: &Value, name: &str) -> anyhow::Result<Vec<u8>> {
    Ok(bytes(jwk, name)?
        .into_iter()
        .skip_while(|&byte| byte == 0)
        .collect())
}

fn bytes(jwk: &Value, name: &str) -> anyhow::Result<Vec<u8>> {
    let value = jwk[name]
        .as_str()
        .with_context(|| format!("it has no {name}"))?;
    let value = text::decode_base64(value).ok();
    Ok(value
        .with_context(|| format!("its {name} is not base64"))?
        .to_vec())
}

/// Every `alg` that a key above can have.
pub(super) const ALGORITHMS: [&str; 11] = [
    "RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA",
    "Ed25519",
];
