use base64::prelude::*;
use kemd_core::{Algorithm, Backend, DecapsulationKey};
use kemd_formats::Error;
use kemd_formats::keys::{self, PublicKeyFormat};
use kemd_formats::text::encode_pem;
use proptest::prelude::*;

use crate::{key_pair, standard_vectors, unhex};

fn private(file: &[u8], algorithm: Option<Algorithm>) -> Result<DecapsulationKey, Error> {
    keys::decode_private_key(file, algorithm, Backend::detect())
}

fn tagged(tag: u8, value: &[u8]) -> Vec<u8> {
    match (value.len() as u16).to_be_bytes() {
        [0, len @ ..128] => [&[tag, len], value].concat(),
        [high, low] => [&[tag, 0x82, high, low], value].concat(),
    }
}

fn pkcs8(oid: &str, key: &[u8]) -> Vec<u8> {
    let algorithm = tagged(0x30, &tagged(6, &hex::decode(oid).unwrap()));
    tagged(0x30, &[vec![2, 1, 0], algorithm, tagged(4, key)].concat())
}

fn both(seed: &[u8], expanded: &[u8]) -> Vec<u8> {
    pkcs8(
        ML_KEM_768,
        &tagged(0x30, &[tagged(4, seed), tagged(4, expanded)].concat()),
    )
}

const ML_KEM_768: &str = "608648016503040402";
const X_WING: &str = "2b0601040183e62d81c87a";

#[test]
#[ignore = "needs KEM_VECTORS"]
fn the_published_encodings_are_read_and_written() {
    let vectors = standard_vectors("ml-kem-key-encodings.json");
    let cases = vectors["tests"].as_array().unwrap();
    assert_eq!(cases.len(), 3);
    for case in cases {
        for form in ["pkcs8_seed", "pkcs8_expanded", "pkcs8_both"] {
            let key = private(&unhex(&case[form]), None).unwrap();
            assert_eq!(
                Ok(key.algorithm()),
                case["parameterSet"].as_str().unwrap().parse()
            );
            let spki =
                keys::encode_public_key(key.algorithm(), key.public_key(), PublicKeyFormat::Der);
            assert_eq!(spki.unwrap(), unhex(&case["spki"]));
        }
    }
}

#[test]
fn every_algorithms_keys_round_trip() {
    for &algorithm in Algorithm::ALL {
        let (key, _) = key_pair(algorithm);
        assert!(
            private(&key.to_bytes(), Some(algorithm))
                .unwrap()
                .public_key()
                == key.public_key()
        );
        for format in [
            PublicKeyFormat::Raw,
            PublicKeyFormat::Der,
            PublicKeyFormat::Pem,
            PublicKeyFormat::Jwk,
        ] {
            let named = (format == PublicKeyFormat::Raw).then_some(algorithm);
            let file = keys::encode_public_key(algorithm, key.public_key(), format);
            if named.is_none() && algorithm.info().status >= kemd_core::Status::Research {
                assert_eq!(file, Err(Error::RawOnly(algorithm)));
                continue;
            }
            let decoded =
                keys::decode_public_key(&file.unwrap(), named, Backend::detect()).unwrap();
            assert!(decoded.algorithm() == algorithm && decoded.as_bytes() == key.public_key());
        }
    }
}

#[test]
fn every_form_of_pkcs8_gives_the_same_key() {
    let [(ml_kem, _), (x_wing, _)] = [Algorithm::MlKem768, Algorithm::XWing].map(key_pair);
    let (seed, expanded) = (ml_kem.to_bytes(), ml_kem.expanded_bytes().unwrap());
    for (key, der) in [
        (&ml_kem, pkcs8(ML_KEM_768, &tagged(0x80, &seed))),
        (&ml_kem, pkcs8(ML_KEM_768, &tagged(4, &expanded))),
        (&ml_kem, pkcs8(ML_KEM_768, &seed)),
        (&ml_kem, both(&seed, &expanded)),
        (&x_wing, pkcs8(X_WING, &x_wing.to_bytes())),
    ] {
        for file in [
            format!("my key\r\n{}", *encode_pem("PRIVATE KEY", &der)).into_bytes(),
            BASE64_STANDARD.encode(&der).into_bytes(),
            hex::encode(&der).into_bytes(),
            [&der[..], b"\n"].concat(),
            der,
        ] {
            assert_eq!(private(&file, None).unwrap().public_key(), key.public_key());
        }
    }
}

#[test]
fn a_seed_that_happens_to_read_as_der_is_still_a_seed() {
    let seed = tagged(0x30, &tagged(4, &[0xa5; 60]));
    assert_eq!(
        *private(&seed, Some(Algorithm::MlKem768))
            .unwrap()
            .to_bytes(),
        seed
    );
}

#[test]
fn inconsistent_keys_are_refused() {
    let [(key, _), (other, _)] = [Algorithm::MlKem768; 2].map(key_pair);
    let expanded = key.expanded_bytes().unwrap();
    let altered = |at: usize| {
        let mut altered = expanded.to_vec();
        altered[at] ^= 1;
        altered
    };
    let (hash_at, z_at) = (2400 - 64, 2400 - 32);
    let foreign_half = [&other.expanded_bytes().unwrap()[..1152], &expanded[1152..]].concat();
    for file in [
        both(&key.to_bytes(), &altered(z_at)),
        both(&other.to_bytes(), &expanded),
        pkcs8(
            ML_KEM_768,
            &tagged(4, &[&expanded, other.public_key()].concat()),
        ),
        altered(hash_at),
        foreign_half,
    ] {
        assert!(private(&file, Some(Algorithm::MlKem768)).is_err());
    }
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    let der = pkcs8(ML_KEM_768, &tagged(0x80, &[0xa5; 64]));
    let pem = |label| encode_pem(label, &der).as_bytes().to_vec();
    for (file, algorithm, cause) in [
        (vec![0xa5; 64], None, "name its algorithm"),
        (
            vec![0xa5; 63],
            Some(Algorithm::MlKem768),
            "expected 64 or 2400 bytes, found 63",
        ),
        (
            der.clone(),
            Some(Algorithm::XWing),
            "for ml-kem-768, but x-wing was named",
        ),
        (pkcs8("2b6570", &[0; 34]), None, "OID 1.3.101.112"),
        (b"\r\n".to_vec(), None, "it is empty"),
        (b"# my key".to_vec(), None, "not PEM, hex or base64"),
        (pem("CERTIFICATE"), None, "found CERTIFICATE"),
        (pem("ENCRYPTED PRIVATE KEY"), None, "it is encrypted"),
        (pem("PRIVATE KEY").repeat(2), None, "more than one"),
    ] {
        let message = private(&file, algorithm).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_key_cut_short_is_refused(len in 0..86usize) {
        let der = pkcs8(ML_KEM_768, &tagged(0x80, &[0xa5; 64]));
        prop_assert!(private(&der[..len], None).is_err());
    }
}
