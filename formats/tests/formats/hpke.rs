use kemd_core::{Algorithm, Backend, DecapsulationKey, SharedSecret};
use kemd_formats::Error;
use kemd_formats::hpke::{self, Aead, Exporter, Kdf, Suite};

use crate::{key_pair, standard_vectors, unhex};

#[test]
#[ignore = "needs KEM_VECTORS"]
fn the_drafts_vectors_open_and_export() {
    let mut opened = Vec::new();
    for case in standard_vectors("hpke-pq.json")["tests"]
        .as_array()
        .unwrap()
    {
        let [kem, kdf, aead] =
            ["kem_id", "kdf_id", "aead_id"].map(|id| case[id].as_u64().unwrap() as u16);
        let suite = Suite::from_ids(kem, kdf, aead).unwrap();
        let key = DecapsulationKey::from_bytes(
            suite.algorithm(),
            Backend::detect(),
            &unhex(&case["skRm"]),
        )
        .unwrap();
        assert_eq!(key.public_key(), unhex(&case["pkRm"]));
        let secret = key.decapsulate(&unhex(&case["enc"])).unwrap();
        let [aad, ciphertext, plaintext] =
            ["aad", "ct", "pt"].map(|field| unhex(&case["encryptions"][0][field]));
        let result = hpke::open(suite, &secret, &unhex(&case["info"]), &aad, &ciphertext);
        assert_eq!(*result.unwrap(), plaintext);
        let exports = case["exports"].as_array().unwrap();
        assert!(!exports.is_empty());
        for export in exports {
            let (context, expected) = (
                unhex(&export["exporter_context"]),
                unhex(&export["exported_value"]),
            );
            let exported = Exporter::from(suite).export(
                &secret,
                &unhex(&case["info"]),
                &context,
                expected.len(),
            );
            assert_eq!(*exported.unwrap(), expected);
        }
        opened.push(suite.algorithm().name());
    }
    assert_eq!(
        opened,
        [
            "ml-kem-512",
            "ml-kem-768",
            "ml-kem-1024",
            "x-wing",
            "x-wing",
            "ml-kem-1024"
        ]
    );
}

/// Cases of hpkewg/hpke-pq, from their shared secrets on.
#[test]
fn the_key_schedule_gives_published_answers() {
    for (suite, secret, ciphertext) in [
        (
            Suite::new(Algorithm::MlKem1024, Kdf::HkdfSha384, Aead::Aes256Gcm),
            "a9f5e349635145bb8a06c0b50b027bef523c5868dd3477a8a92cb5deecc4113b",
            "433d24cb45dba60451bfcdd3fcc9033a55cbcf128f6068a09cc617dee516d02bd1b15d8bb9f8acc788b29086566124414183c07dfe160d135213dc21b34e7320a19e54d979b2ba3f2d66",
        ),
        (
            Suite::new(Algorithm::XWing, Kdf::Shake256, Aead::ChaCha20Poly1305),
            "d9994083f7879bfd2333bab88dad36c0473eb67daeabb4f7d4e4dca56c63ddb4",
            "d56982e7b1b43cabf8210a30a3a427b880260c89989cb4dddbe13c8bff9f345c79dce1ce8f4ebed134a0c8edc66b5485f3c535e46335fccb41cb87273b2ddc69070138e56c08480c1857",
        ),
        (
            Suite::new(Algorithm::MlKem1024, Kdf::TurboShake256, Aead::Aes128Gcm),
            "6d3d3174abc633f10cc9ee967988926586d6174a53d4f83c4d1c1a1add2ffb04",
            "3f491e91c4f0b61d710c51f5a4cbf06ec2aa1171894418b660345b22ccdd7b8be4314e90caadc4554eb3d0ccef61c231f98547d8a16bca8f8f1556d619a85fb089bac81a24b17203421e",
        ),
    ] {
        let plaintext = hpke::open(
            suite,
            &SharedSecret::from_bytes(&hex::decode(secret).unwrap()).unwrap(),
            hex::encode("Ode on a Grecian Urn").as_bytes(),
            b"Count-0",
            &hex::decode(ciphertext).unwrap(),
        );
        assert_eq!(
            *plaintext.unwrap(),
            hex::encode("Beauty is truth, truth beauty").as_bytes()
        );
    }
}

#[test]
fn only_an_hkdf_takes_an_info_of_64_kib() {
    let (_, public) = key_pair(Algorithm::MlKem512);
    let seal = |kdf, len| hpke::seal(&public, kdf, Aead::default(), &vec![0; len], b"", b"");
    assert!(seal(Kdf::HkdfSha512, 65536).is_ok() && seal(Kdf::Shake128, 65535).is_ok());
    assert_eq!(seal(Kdf::Shake128, 65536), Err(Error::InfoTooLong));
}

#[test]
fn every_algorithm_has_its_own_id() {
    for &algorithm in Algorithm::ALL {
        let suite = Suite::new(algorithm, Kdf::HkdfSha256, Aead::Aes256Gcm);
        assert_eq!(Suite::from_ids(suite.kem_id(), 1, 2), Some(suite));
    }
}

#[test]
fn a_message_opens_only_with_its_suite_and_context() {
    let (private, public) = key_pair(Algorithm::XWing);
    let suites: Vec<_> = (Kdf::ALL.iter())
        .flat_map(|&kdf| {
            Aead::ALL
                .iter()
                .map(move |&aead| Suite::new(Algorithm::XWing, kdf, aead))
        })
        .collect();
    for &suite in &suites {
        let sealed =
            hpke::seal(&public, suite.kdf(), suite.aead(), b"info", b"aad", b"text").unwrap();
        let secret = private.decapsulate(&sealed.enc).unwrap();
        let open = |suite, info: &[u8], aad: &[u8]| {
            hpke::open(suite, &secret, info, aad, &sealed.ciphertext)
        };
        assert_eq!(*open(suite, b"info", b"aad").unwrap(), b"text");
        assert!(open(suite, b"", b"aad").is_err() && open(suite, b"info", b"").is_err());
        assert!(
            suites
                .iter()
                .all(|&other| open(other, b"info", b"aad").is_ok() == (other == suite))
        );
        assert!(hpke::open(suite, &secret, b"info", b"aad", b"short").is_err());
    }
}

#[test]
fn names_are_read_leniently() {
    assert_eq!(" HKDF_SHA-384".parse(), Ok(Kdf::HkdfSha384));
    assert_eq!("ChaCha20Poly1305".parse(), Ok(Aead::ChaCha20Poly1305));
    let error = "hkdf-sha1".parse::<Kdf>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown KDF; use one of hkdf-sha256, hkdf-sha384, hkdf-sha512, shake128, shake256, \
         turboshake128, turboshake256"
    );
}
