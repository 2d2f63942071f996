//! JWK sets as issuers publish them, and tokens that another library signed.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde_json::{Value, json};

use crate::harness::Kemd;
use crate::identity::{TokenIssuer, identity};
use crate::start_up::check;

fn their_keys() -> Vec<Value> {
    let set: Value = serde_json::from_str(include_str!("fixtures/tokens/jwks.json")).unwrap();
    set["keys"].as_array().unwrap().clone()
}

/// By algorithm, which is also the subject and the key's id.
fn their_tokens() -> BTreeMap<String, String> {
    serde_json::from_str(include_str!("fixtures/tokens/tokens.json")).unwrap()
}

fn trusting(jwks: Value) -> Kemd {
    let kemd = Kemd::new();
    let file = kemd.write("jwks.json", jwks.to_string());
    kemd.with("jwt.jwks", file)
        .with("jwt.issuer", "https://issuer.example")
        .with("jwt.audience", "kemd")
}

#[tokio::test]
async fn every_algorithm_works_and_no_altered_token_does() {
    let kemd = trusting(json!({"keys": their_keys()})).started();
    let tokens = their_tokens();
    assert_eq!(tokens.len(), 11);
    for (algorithm, token) in &tokens {
        assert_eq!(identity(&kemd, token).await, format!("jwt:{algorithm}"));
        let parts: Vec<_> = token.split('.').collect();
        let others = tokens.values().filter(|&other| other != token);
        let foreign: Vec<_> = others.flat_map(|other| other.split('.')).take(3).collect();
        for index in 0..3 {
            let mut altered = parts.clone();
            altered[index] = foreign[index];
            assert!(
                identity(&kemd, &altered.join("."))
                    .await
                    .contains("not signed by a key")
            );
        }
        assert!(
            identity(&kemd, &format!("{token}."))
                .await
                .contains("not a signed JWT")
        );
    }
    for (header, cause) in [
        (
            json!({"alg": "ES256K"}),
            "its alg is \"ES256K\", not one of RS256",
        ),
        (
            json!({"alg": "ES256", "crit": ["b64"], "b64": false}),
            "critical",
        ),
    ] {
        let token = BASE64_URL_SAFE_NO_PAD.encode(header.to_string()) + ".e30.AAAA";
        assert!(identity(&kemd, &token).await.contains(cause), "{header}");
    }
}

#[tokio::test]
async fn the_usual_slips_of_encoding_are_overlooked() {
    let signed = |bytes: &[u8]| [&[0], bytes].concat();
    let unsigned = |bytes: &[u8]| {
        bytes
            .iter()
            .copied()
            .skip_while(|&byte| byte == 0)
            .collect()
    };
    for slip in [signed as fn(&[u8]) -> Vec<u8>, unsigned] {
        let mut keys = their_keys();
        for key in &mut keys {
            let is_number = key["kty"] != "OKP";
            for name in ["n", "e", "x", "y"] {
                if let Some(value) = key[name].as_str() {
                    let bytes = BASE64_URL_SAFE_NO_PAD.decode(value).unwrap();
                    let bytes = if is_number { slip(&bytes) } else { bytes };
                    key[name] = BASE64_STANDARD.encode(bytes).into();
                }
            }
            key["kty"] = key["kty"].as_str().unwrap().to_lowercase().into();
            (key["use"], key["x5c"]) = (Value::Null, "not a list".into());
        }
        let kemd = trusting(keys.into()).started();
        for (algorithm, token) in their_tokens() {
            assert_eq!(identity(&kemd, &token).await, format!("jwt:{algorithm}"));
        }
    }
}

#[test]
fn a_key_that_is_passed_over_is_logged_with_the_reason() {
    let short = BASE64_URL_SAFE_NO_PAD.encode([0xff; 128]);
    let cases = [
        (
            json!({"kid": "a", "kty": "RSA", "use": "enc"}),
            "\"a\"",
            "its use is \"enc\"",
        ),
        (
            json!({"kid": "b", "kty": "RSA", "n": short, "e": "AQAB"}),
            "\"b\"",
            "1024 bits",
        ),
        (
            json!({"kid": 7, "kty": "EC", "crv": "secp256k1"}),
            "\"7\"",
            "secp256k1",
        ),
        (
            json!({"kty": "EC", "crv": "P-256", "x": "AQ", "y": "AQ"}),
            "number 4",
            "not a point",
        ),
        (
            json!({"kid": "x\ny", "kty": "oct", "k": "c2VjcmV0"}),
            r#""x\ny""#,
            "shared secret",
        ),
    ];
    let mut keys: Vec<_> = cases.iter().map(|(key, ..)| key.clone()).collect();
    let (passed, said) = check(&trusting(json!({"keys": keys})));
    assert!(
        !passed && said.contains("jwks.json") && said.contains("1024 bits"),
        "{said}"
    );

    keys.extend(their_keys());
    let log = trusting(json!({"keys": keys})).started().log();
    for (_, name, reason) in cases {
        assert!(
            log.lines()
                .any(|line| line.contains(name) && line.contains(reason)),
            "{log}"
        );
    }
    assert!(!log.contains("c2VjcmV0"));
    assert!(
        check(&trusting(json!({"jwks_uri": "x"})))
            .1
            .contains("discovery document")
    );
}

#[tokio::test]
async fn a_spiffe_bundle_vouches_for_its_trust_domain() {
    let issuer = TokenIssuer::new();
    let bundle = issuer.jwks().replace("\"sig\"", "\"jwt-svid\"");
    let kemd = trusting(bundle.parse().unwrap()).with("jwt.issuer", "spiffe://example.org");
    let kemd = kemd.started();
    for (subject, answer) in [
        (
            "spiffe://example.org/billing",
            "jwt:spiffe://example.org/billing",
        ),
        ("spiffe://example.org.uk/billing", "another issuer"),
        ("billing", "another issuer"),
    ] {
        let token = issuer.token(json!({"sub": subject, "iss": null}));
        assert!(identity(&kemd, &token).await.contains(answer), "{subject}");
    }
}
