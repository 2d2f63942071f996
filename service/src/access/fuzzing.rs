//! Fuzz targets for what says who is calling, and what they may do.

use std::sync::LazyLock;
use std::time::Duration;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use kemd_formats::text::decode_text;
use serde_json::{Value, json};
use strum::VariantArray;

use super::identity::CertifiedName;
use super::jwks::KeySet;
use super::jwt::{Token, TokenVerifier};
use super::revocation::Revocations;
use super::{Policy, Right};
use crate::install::settings::Issuer;
use crate::model::identity::Identity;
use crate::model::x509;

/// A caller, a key name and a policy, each on its own lines. The policy allows just what a plain
/// reading of its rules does, and lists just what it allows.
pub fn policy(bytes: &[u8]) {
    let text = decode_text(bytes).unwrap_or_default();
    let [caller, key, text] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        return;
    };
    let identity = match caller.strip_prefix("cert:") {
        Some(name) => Identity::of_certified_name(name),
        None => Identity::of_subject(None, caller),
    };
    let (Ok(identity), Ok(key), Ok(policy)) = (identity, key.parse(), Policy::parse(text)) else {
        return;
    };
    let file: Value = toml::from_str(text).unwrap_or_default();
    let permissions = policy.permissions(&identity, None);
    let name = kemd_formats::KeyName::as_str(&key);
    // Groups, claims and templates are beyond a plain reading.
    let is_plain = !["group", "claims", "{", "\\"]
        .iter()
        .any(|it| text.to_lowercase().contains(it));
    for &right in Right::VARIANTS.iter().filter(|right| !right.is_global()) {
        let is_listed = |[from, to]: &[String; 2]| (from.as_str()..to.as_str()).contains(&name);
        let is_allowed = permissions.allows(right, &key);
        assert_eq!(
            permissions.ranges(right, "").iter().any(is_listed),
            is_allowed
        );

        let applies = |rule: &Value| {
            // TOML lets a table be written as the list of its values. Only a denial omits any.
            let any = |index: usize, field: &str, fits: &dyn Fn(&str) -> bool| {
                let list = rule.get(field).unwrap_or(&rule[index]).as_array();
                list.is_none_or(|list| list.iter().filter_map(Value::as_str).any(fits))
            };
            any(0, "callers", &|pattern| names(pattern, identity.as_str()))
                && any(1, "keys", &|pattern| {
                    glob(&pattern.trim().to_ascii_lowercase(), name)
                })
                && any(2, "rights", &|word| {
                    [Ok(right), Ok(Right::All)].contains(&word.to_owned().try_into())
                })
        };
        let any = |kind: &str| file[kind].as_array().into_iter().flatten().any(applies);
        assert!(
            !is_plain || is_allowed == (any("grant") && !any("deny")),
            "{right}"
        );
    }
    policy.rules_on(&key);
}

fn names(pattern: &str, identity: &str) -> bool {
    let (source, name) = pattern.split_once(':').unwrap_or((pattern, ""));
    let (source, name) = (source.trim().to_ascii_lowercase(), name.trim());
    let Some(own) = identity.strip_prefix(&format!("{source}:")) else {
        return source == "*";
    };
    if source == "jwt" || name.contains(':') {
        return glob(name, own);
    }
    let is_dns_suffix = name.starts_with('*') && name != "*";
    glob(&name.to_ascii_lowercase(), own) && !(is_dns_suffix && own.contains(':'))
}

fn glob(pattern: &str, text: &str) -> bool {
    pattern
        .split_once('*')
        .map_or(pattern == text, |(start, end)| {
            text.len() >= start.len() + end.len() && text.starts_with(start) && text.ends_with(end)
        })
}

/// A JWK set or, if the input has two lines, a token's header and claims, which get a good
/// signature. A token is accepted only as its own subject, and never without that signature.
pub fn token(bytes: &[u8]) {
    static SIGNER: LazyLock<Ed25519KeyPair> =
        LazyLock::new(|| Ed25519KeyPair::from_seed_unchecked(&[7; 32]).expect("any seed will do"));
    let encode = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
    let text = String::from_utf8_lossy(bytes);
    let [header, claims] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        return drop(KeySet::parse(&text));
    };
    let key = json!({"kty": "OKP", "crv": "Ed25519", "x": encode(SIGNER.public_key().as_ref())});
    let issuer = Issuer {
        issuer: "issuer".into(),
        audience: "kemd".into(),
        ..Issuer::default()
    };
    let keys = KeySet::parse(&key.to_string()).expect("the key is well formed");
    let verifier = TokenVerifier::new(keys, &issuer, Duration::ZERO);
    let check = |text: &[u8]| {
        let token = Token::new(text);
        verifier.verify(&token, &token.parse()?)
    };
    let message = format!(
        "{}.{}",
        encode(header.as_bytes()),
        encode(claims.as_bytes())
    );
    let verify = |signed: &[u8]| {
        let signature = encode(SIGNER.sign(signed).as_ref());
        check(format!("{message}.{signature}").as_bytes())
    };
    assert!(verify(b"something else").is_err() && check(bytes).is_err());
    if let Ok(caller) = verify(message.as_bytes()) {
        let claims: Value = serde_json::from_str(claims).expect("accepted claims are JSON");
        assert_eq!(
            caller.identity.as_str().strip_prefix("jwt:"),
            claims["sub"].as_str()
        );
        assert!(claims["iss"].to_string().contains("\"issuer\""));
        assert!(claims["aud"].to_string().contains("\"kemd\""));
    }
}

/// Certificates and revocation lists, in PEM or DER. No name that is accepted can be read as another.
pub fn x509(file: &[u8]) {
    let ders = kemd_proto::tls::decode_der(file, "CERTIFICATE").unwrap_or_default();
    let lists = ders.iter().map(|der| der.as_slice()).chain([file]);
    let lists: Vec<_> = lists
        .filter_map(|list| Revocations::parse(list).ok())
        .collect();
    for certificate in ders.iter().filter_map(|der| x509::parse(der)) {
        for lists in &lists {
            let _ = lists.has_revoked(&certificate, &certificate);
            lists.seem_to_revoke(&certificate);
        }
        if let Ok(name) = CertifiedName::of(&certificate) {
            let _ = name.check_against(&certificate, None);
            let id = name.identity.as_str().strip_prefix("cert:spiffe://");
            assert!(id.is_none_or(|id| !id.contains(['%', '@', ':', '?', '#', '*'])));
            assert!(id.is_none_or(|id| !format!("{id}/").contains("/../")));
        }
    }
}
