//! The full vector files, on every back end. Decoder and sampler files are checked by unit tests.

#![cfg(test)]

#[path = "../src/testing.rs"]
mod testing;

use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, Error, Random, Status, kat, lizarmong,
};
use serde_json::Value;
use testing::{backends, bytes, cases, vectors};

/// Hands out exactly these bytes.
struct Fixed(Vec<u8>);

impl Random for Fixed {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        out.copy_from_slice(self.0.drain(..out.len()).as_slice());
        Ok(())
    }
}

fn named(value: &Value) -> Algorithm {
    value.as_str().unwrap().parse().unwrap()
}

fn open(key: &DecapsulationKey, ciphertext: &[u8]) -> Vec<u8> {
    key.decapsulate(ciphertext).unwrap().as_bytes().to_vec()
}

fn encapsulate(
    algorithm: Algorithm,
    backend: Backend,
    public_key: &[u8],
    coins: Vec<u8>,
) -> (Vec<u8>, Vec<u8>) {
    let key = EncapsulationKey::from_bytes(algorithm, backend, public_key).unwrap();
    let (ciphertext, secret) = key.encapsulate(&mut Fixed(coins)).unwrap();
    (ciphertext, secret.as_bytes().to_vec())
}

#[test]
#[ignore = "needs the vector files in KEM_VECTORS"]
fn research_schemes_match_their_known_answers_and_rejections() {
    for &algorithm in Algorithm::ALL
        .iter()
        .filter(|algorithm| algorithm.info().status >= Status::Research)
    {
        let folder = algorithm
            .name()
            .split('-')
            .next()
            .unwrap()
            .trim_start_matches('r');
        let file = vectors(&format!("{folder}/{algorithm}.json"));
        for backend in backends() {
            for (expected, case) in cases(&file, "cases")
                .iter()
                .zip(kat::cases(algorithm, backend))
            {
                let case = case.unwrap();
                for (name, value) in [
                    ("seed", &case.seed),
                    ("pk", &case.pk),
                    ("sk", &case.sk),
                    ("ct", &case.ct),
                    ("ss", &case.ss),
                ] {
                    let matches = match expected.get(name) {
                        Some(_) => *value == bytes(expected, name),
                        None => {
                            libcrux_sha3::sha256(value)[..]
                                == bytes(expected, &format!("{name}_sha3_256"))
                        }
                    };
                    assert!(
                        matches,
                        "{name} of {algorithm}, count {}, on {backend}",
                        case.count
                    );
                }

                let stored = if folder == "lac" {
                    case.sk
                } else {
                    [case.sk, case.pk].concat()
                };
                let key = DecapsulationKey::from_bytes(algorithm, backend, &stored).unwrap();
                if folder != "lizard" {
                    assert_eq!(
                        open(&key, &bytes(expected, "bad_ct")),
                        bytes(expected, "bad_ss")
                    );
                } else if case.count == 0 {
                    let file = vectors(&format!("lizard/reject/{algorithm}.json"));
                    for rejection in cases(&file["cases"][0], "rejections") {
                        let mut damaged = case.ct.clone();
                        damaged[rejection["offset"].as_u64().unwrap() as usize] ^=
                            rejection["xor"].as_u64().unwrap() as u8;
                        assert_eq!(open(&key, &damaged), bytes(rejection, "ss"));
                    }
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the vector files in KEM_VECTORS"]
fn lac_corrects_noisy_ciphertexts() {
    let file = vectors("lac/noisy.json");
    let v2: Vec<_> = cases(&file, "cases")
        .iter()
        .filter(|case| case["set"].as_str().unwrap().ends_with("v2"))
        .collect();
    assert!(v2.len() >= 3);
    for case in v2 {
        for backend in backends() {
            let algorithm = named(&case["set"]);
            let key = DecapsulationKey::generate(algorithm, backend, &mut Fixed(bytes(case, "d")))
                .unwrap();
            let sent = encapsulate(algorithm, backend, key.public_key(), bytes(case, "m"));
            assert_eq!(sent, (bytes(case, "ct"), bytes(case, "ss")));
            assert_eq!(open(&key, &sent.0), sent.1);
        }
    }
}

#[test]
#[ignore = "needs the vector files in KEM_VECTORS"]
fn lizarmong_opens_noisy_ciphertexts_that_its_authors_program_cannot() {
    for algorithm in [Algorithm::LizarMongComfort, Algorithm::LizarMongStrong] {
        let file = vectors(&format!("lizarmong/{algorithm}-noisy.json"));
        for backend in backends() {
            let key = DecapsulationKey::from_bytes(
                algorithm,
                backend,
                &[bytes(&file, "sk"), bytes(&file, "pk")].concat(),
            )
            .unwrap();
            for (list, secret) in [("corrected", "ss"), ("failures", "encaps_ss")] {
                for case in cases(&file, list) {
                    let packed = lizarmong::pack(&bytes(case, "ct")).unwrap();
                    let sent = encapsulate(
                        algorithm,
                        backend,
                        key.public_key(),
                        [bytes(case, "delta"), vec![0]].concat(),
                    );
                    assert_eq!(lizarmong::unpack(&sent.0).unwrap(), bytes(case, "ct"));
                    assert_eq!(open(&key, &packed), bytes(case, secret));
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the vector files in KEM_VECTORS"]
fn ml_kem_passes_acvp() {
    let files =
        ["keygen", "encapdecap"].map(|mode| vectors(&format!("standards/acvp-ml-kem-{mode}.json")));
    for group in files.iter().flat_map(|file| cases(file, "testGroups")) {
        let algorithm = named(&group["parameterSet"]);
        for (test, backend) in cases(group, "tests")
            .iter()
            .flat_map(|test| backends().into_iter().map(move |backend| (test, backend)))
        {
            let field = |name| bytes(test, name);
            let load = |bytes: Vec<u8>| DecapsulationKey::from_bytes(algorithm, backend, &bytes);
            match group["function"].as_str() {
                None => {
                    let key = load([field("d"), field("z")].concat()).unwrap();
                    assert_eq!(key.public_key(), field("ek"));
                    assert_eq!(*key.expanded_bytes().unwrap(), field("dk"));
                }
                Some("encapsulation") => assert_eq!(
                    encapsulate(algorithm, backend, &field("ek"), field("m")),
                    (field("c"), field("k"))
                ),
                Some("decapsulation") => {
                    assert_eq!(open(&load(field("dk")).unwrap(), &field("c")), field("k"))
                }
                Some("decapsulationKeyCheck") => {
                    assert_eq!(load(field("dk")).is_ok(), test["testPassed"])
                }
                Some("encapsulationKeyCheck") => assert_eq!(
                    EncapsulationKey::from_bytes(algorithm, backend, &field("ek")).is_ok(),
                    test["testPassed"]
                ),
                Some(other) => panic!("unknown function {other}"),
            }
        }
    }
}

#[test]
#[ignore = "needs the vector files in KEM_VECTORS"]
fn x_wing_matches_its_draft() {
    for test in cases(&vectors("standards/xwing.json"), "tests") {
        for backend in backends() {
            let key = DecapsulationKey::generate(
                Algorithm::XWing,
                backend,
                &mut Fixed(bytes(test, "seed")),
            )
            .unwrap();
            assert_eq!(
                (&key.to_bytes()[..], key.public_key()),
                (&bytes(test, "sk")[..], &bytes(test, "pk")[..])
            );
            let sent = encapsulate(
                Algorithm::XWing,
                backend,
                key.public_key(),
                bytes(test, "eseed"),
            );
            assert_eq!(sent, (bytes(test, "ct"), bytes(test, "ss")));
            assert_eq!(open(&key, &sent.0), sent.1);
        }
    }
}
