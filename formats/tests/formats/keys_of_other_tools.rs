//! The files that `tests/fixtures/keys/make` has OpenSSL, Java, WebCrypto and age write.

use std::fs;
use std::path::Path;

use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey};
use kemd_formats::Error;
use kemd_formats::keys::{self, PublicKeyFormat};
use serde_json::{Value, json};

const FOLDER: &str = "../tests/fixtures/keys";

fn fixture(name: impl AsRef<Path>) -> Vec<u8> {
    fs::read(Path::new(FOLDER).join(name)).unwrap()
}

fn private(file: &[u8]) -> Result<DecapsulationKey, Error> {
    keys::decode_private_key(file, None, Backend::detect())
}

fn public(file: &[u8]) -> Result<EncapsulationKey, Error> {
    keys::decode_public_key(file, None, Backend::detect())
}

fn jwk(name: &str) -> Value {
    serde_json::from_slice(&fixture(name)).unwrap()
}

#[test]
fn private_keys_and_certificates_give_the_tools_own_public_key() {
    let (mut keys, mut certificates) = (0, 0);
    for entry in fs::read_dir(FOLDER).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let found = if name.ends_with(".key") {
            keys += 1;
            private(&fixture(&name)).map(|key| key.public_key().to_vec())
        } else if name.ends_with(".crt") {
            certificates += 1;
            public(&fixture(&name)).map(|key| key.as_bytes().to_vec())
        } else {
            continue;
        };
        let expected = public(&fixture(Path::new(&name).with_extension("pub"))).unwrap();
        assert_eq!(found.as_deref(), Ok(expected.as_bytes()), "{name}");
    }
    assert_eq!((keys, certificates), (16, 3));
}

#[test]
fn an_age_recipient_is_written_as_age_writes_it() {
    let key = private(&fixture("age.key")).unwrap();
    let ours = keys::encode_public_key(key.algorithm(), key.public_key(), PublicKeyFormat::Age);
    assert_eq!(ours.unwrap(), fixture("age.pub"));
}

#[test]
fn an_age_identity_is_read_as_people_save_it_and_refused_if_mistyped() {
    let file = String::from_utf8(fixture("age.key")).unwrap();
    let (expected, line) = (
        private(file.as_bytes()).unwrap(),
        file.lines().last().unwrap(),
    );
    for saved in [
        format!("\u{feff}{}", file.replace('\n', " \r\n")),
        file.to_lowercase(),
        line.into(),
    ] {
        assert_eq!(
            private(saved.as_bytes()).unwrap().public_key(),
            expected.public_key()
        );
    }
    let refusal = |text: &str| private(text.as_bytes()).unwrap_err().to_string();
    for at in "AGE-SECRET-KEY-PQ-1".len()..line.len() {
        for typo in ["Q", "P", "B", ""]
            .into_iter()
            .filter(|&typo| typo != &line[at..=at])
        {
            let typed = [&line[..at], typo, &line[at + 1..]].concat();
            assert!(refusal(&typed).contains("mistyped"), "{typed}");
        }
    }
    assert!(refusal(&format!("{file}{file}")).contains("more than one"));
    assert!(refusal(&line.replace("-PQ", "")).contains("age-keygen -pq"));
    assert!(private(&fixture("age.pub")).is_err() && public(file.as_bytes()).is_err());
}

#[test]
fn a_jwk_is_written_as_webcrypto_writes_it() {
    for name in ["ml-kem-512", "ml-kem-768", "ml-kem-1024", "mlkem768-x25519"] {
        let name = format!("webcrypto-{name}.pub");
        let (key, theirs) = (public(&fixture(&name)).unwrap(), jwk(&name));
        let ours = keys::encode_public_key(key.algorithm(), key.as_bytes(), PublicKeyFormat::Jwk);
        assert_eq!(
            serde_json::from_slice::<Value>(&ours.unwrap()).unwrap(),
            json!({"kty": theirs["kty"], "alg": theirs["alg"], "pub": theirs["pub"]})
        );
    }
}

#[test]
fn a_refusal_says_what_the_file_is_and_quotes_no_secret() {
    let good = jwk("webcrypto-ml-kem-768.key");
    let changed = |member: &str, value: Value| {
        let mut jwk = good.clone();
        jwk[member] = value;
        jwk.to_string().into_bytes()
    };
    let seed = &good["priv"];
    for (file, cause) in [
        (fixture("refused/encrypted.der"), "openssl pkey"),
        (fixture("refused/bundle.p12"), "openssl pkcs12"),
        (fixture("webcrypto-ml-kem-768.pub"), "has no \"priv\""),
        (changed("kty", json!("OKP")), "another kind of key"),
        (changed("alg", json!("ML-DSA-65")), "\"alg\" must be one of"),
        (changed("priv", json!([seed])), "not a single JWK"),
        (
            json!({"keys": [good]}).to_string().into(),
            "not a single JWK",
        ),
    ] {
        let message = private(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert!(!message.contains(seed.as_str().unwrap()));
    }

    let foreign_seed = changed("priv", json!("A".repeat(86)));
    let inconsistent = kemd_core::Error::InconsistentKey.into();
    assert_eq!(private(&foreign_seed).err(), Some(inconsistent));
    let message = public(&fixture("refused/ed25519.crt")).unwrap_err();
    assert!(message.to_string().contains("neither ML-KEM nor X-Wing"));
    let file = fixture("webcrypto-ml-kem-768.pub");
    assert!(keys::decode_public_key(&file, Some(Algorithm::XWing), Backend::detect()).is_err());
}
