use kemd_core::{Algorithm, Backend, DecapsulationKey, SharedSecret};
use kemd_formats::hpke::{self, Aead, Kdf, Suite};

use crate::{key_pair, standard_vectors, unhex};

#[test]
#[ignore = "needs KEM_VECTORS"]
fn the_drafts_vectors_open() {
    let mut opened = Vec::new();
    for case in standard_vectors("hpke-pq.json")["tests"]
        .as_array()
        .unwrap()
    {
        let [kem, kdf, aead] =
            ["kem_id", "kdf_id", "aead_id"].map(|id| case[id].as_u64().unwrap() as u16);
        let Some(suite) = Suite::from_ids(kem, kdf, aead) else {
            assert!(kdf >= 0x10, "only the SHAKE KDFs are not offered");
            continue;
        };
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
        opened.push(suite.algorithm().name());
    }
    assert_eq!(
        opened,
        ["ml-kem-512", "ml-kem-768", "ml-kem-1024", "x-wing"]
    );
}

/// The ML-KEM-1024 case of hpkewg/hpke-pq, from its shared secret on.
#[test]
fn the_key_schedule_gives_a_published_answer() {
    let secret =
        hex::decode("a9f5e349635145bb8a06c0b50b027bef523c5868dd3477a8a92cb5deecc4113b").unwrap();
    let ciphertext = hex::decode("433d24cb45dba60451bfcdd3fcc9033a55cbcf128f6068a09cc617dee516d02bd1b15d8bb9f8acc788b29086566124414183c07dfe160d135213dc21b34e7320a19e54d979b2ba3f2d66").unwrap();
    let plaintext = hpke::open(
        Suite::new(Algorithm::MlKem1024, Kdf::HkdfSha384, Aead::Aes256Gcm),
        &SharedSecret::from_bytes(&secret).unwrap(),
        hex::encode("Ode on a Grecian Urn").as_bytes(),
        b"Count-0",
        &ciphertext,
    );
    assert_eq!(
        *plaintext.unwrap(),
        hex::encode("Beauty is truth, truth beauty").as_bytes()
    );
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
    let error = "hkdf-sha512".parse::<Kdf>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "unknown KDF; use one of hkdf-sha256, hkdf-sha384"
    );
}
