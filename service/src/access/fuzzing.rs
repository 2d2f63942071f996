//! Fuzz targets for what says who is calling, and what they may do.

use std::sync::LazyLock;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use kemd_formats::text::decode_text;
use serde_json::{Value, json};
use strum::VariantArray;

use super::identity::CertifiedName;
use super::jwks::KeySet;
use super::jwt::TokenVerifier;
use super::revocation::Revocations;
use super::{Policy, Right, x509};
use crate::install::settings::Jwt;
use crate::model::identity::Identity;

/// A caller, a key name and a policy, each on its own lines. The policy allows just what a plain
/// reading of its grants does.
pub fn policy(bytes: &[u8]) {
    let text = decode_text(bytes).unwrap_or_default();
    let [caller, key, text] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else {
        return;
    };
    let identity = match caller.strip_prefix("cert:") {
        Some(name) => Identity::of_certified_name(name),
        None => Identity::of_subject(caller),
    };
    let (Ok(identity), Ok(key), Ok(policy)) = (identity, key.parse(), Policy::parse(text)) else {
        return;
    };
    let file: Value = toml::from_str(text).unwrap_or_default();
    let Some(grants) = file["grant"].as_array() else {
        return;
    };
    let permissions = policy.permissions(&identity);
    for &right in Right::VARIANTS {
        let is_granted = grants.iter().any(|grant| {
            // TOML lets a table be written as the list of its values.
            let any = |index: usize, field: &str, fits: &dyn Fn(&str) -> bool| {
                let list = grant.get(field).unwrap_or(&grant[index]).as_array();
                list.into_iter()
                    .flatten()
                    .filter_map(Value::as_str)
                    .any(fits)
            };
            let key = kemd_formats::KeyName::as_str(&key);
            any(0, "callers", &|pattern| names(pattern, identity.as_str()))
                && any(1, "keys", &|pattern| {
                    glob(&pattern.trim().to_ascii_lowercase(), key)
                })
                && any(2, "rights", &|word| {
                    [Ok(right), Ok(Right::All)].contains(&word.to_owned().try_into())
                })
        });
        assert_eq!(permissions.allows(right, &key), is_granted, "{right}");
    }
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
    let settings = Jwt {
        issuer: Some("issuer".into()),
        audience: Some("kemd".into()),
        ..Jwt::default()
    };
    let keys = KeySet::parse(&key.to_string()).expect("the key is well formed");
    let verifier = TokenVerifier::new(keys, &settings);
    let message = format!(
        "{}.{}",
        encode(header.as_bytes()),
        encode(claims.as_bytes())
    );
    let verify = |signed: &[u8]| {
        let signature = encode(SIGNER.sign(signed).as_ref());
        verifier.verify(format!("Bearer {message}.{signature}").as_bytes())
    };
    assert!(verify(b"something else").is_err() && verifier.verify(bytes).is_err());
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
