//! Damaged ciphertexts, malformed keys, wrong lengths, unknown names and broken random sources.

#![cfg(test)]

use kemd_core::kat::NistRandom;
use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, Error, Random, Status, lizarmong,
};
use libcrux_sha3::{sha256 as sha3_256, sha512 as sha3_512, shake256};
use sha2::{Digest, Sha256, Sha512};

fn random(seed: u8) -> NistRandom {
    NistRandom::new(&[seed; 48])
}

fn generate(algorithm: Algorithm, seed: u8) -> DecapsulationKey {
    DecapsulationKey::generate(algorithm, Backend::detect(), &mut random(seed)).unwrap()
}

/// Each specification's rejection secret, from the stored key and other hash implementations.
fn rejection(algorithm: Algorithm, stored: &[u8], ciphertext: &[u8]) -> Vec<u8> {
    let info = algorithm.info();
    let sk = &stored[..stored.len().saturating_sub(info.public_key_len)];
    let tail = |len: usize| &sk[sk.len() - len..];
    let lizard = |t: &[u8]| {
        let digest = Sha512::digest([ciphertext, t].concat());
        (0..info.shared_secret_len).map(|i| digest[i ^ 7]).collect()
    };
    let lizarmong = |u_len| [&lizarmong::unpack(ciphertext).unwrap(), tail(u_len)].concat();
    let tiger = |u_len| shake256::<32>(&[tail(u_len), &sha3_256(ciphertext)].concat()).to_vec();
    match algorithm.name() {
        "lizarmong-comfort" => sha3_256(&lizarmong(64)).to_vec(),
        "lizarmong-strong" => sha3_512(&lizarmong(128)).to_vec(),
        "tiger-128" => tiger(16),
        "tiger-192" | "tiger-256" => tiger(32),
        name if name.starts_with("lac") => {
            Sha256::digest([&Sha256::digest(sk), ciphertext].concat()).to_vec()
        }
        name if name.starts_with("rlizard") => {
            lizard(&tail(info.public_key_len / 32 + 1)[..info.public_key_len / 32])
        }
        name if name.starts_with("lizard") => lizard(tail(info.shared_secret_len)),
        _ => shake256::<32>(&[&stored[32..], ciphertext].concat()).to_vec(),
    }
}

#[test]
fn altering_any_byte_gives_the_rejection_secret() {
    for &algorithm in Algorithm::ALL
        .iter()
        .filter(|&&algorithm| algorithm != Algorithm::XWing)
    {
        let key = generate(algorithm, 1);
        let public =
            EncapsulationKey::from_bytes(algorithm, Backend::detect(), key.public_key()).unwrap();
        let (ciphertext, stored) = (
            public.encapsulate(&mut random(2)).unwrap().0,
            key.to_bytes(),
        );
        // Matrix sets are sampled, from the end so that the tag is among the places.
        let step = if ciphertext.len() > 10_000 { 499 } else { 1 };
        for at in (0..ciphertext.len()).rev().step_by(step) {
            let mut altered = ciphertext.clone();
            altered[at] ^= 1 << ((at + at / 8) % 8);
            let secret = key.decapsulate(&altered).unwrap();
            assert_eq!(
                secret.as_bytes(),
                rejection(algorithm, &stored, &altered),
                "{algorithm}, byte {at}"
            );
        }
    }
}

#[test]
fn sizes_are_as_listed_and_other_lengths_are_refused_with_both() {
    for &algorithm in Algorithm::ALL {
        let (info, backend, key) = (algorithm.info(), Backend::detect(), generate(algorithm, 1));
        let public = EncapsulationKey::from_bytes(algorithm, backend, key.public_key()).unwrap();
        let (ciphertext, secret) = public.encapsulate(&mut random(2)).unwrap();
        assert_eq!(
            (
                key.to_bytes().len(),
                ciphertext.len(),
                secret.as_bytes().len()
            ),
            (
                info.private_key_len,
                info.ciphertext_len,
                info.shared_secret_len
            )
        );
        assert!(
            key.memory_size() > info.public_key_len && public.memory_size() > info.public_key_len
        );
        for (error, expected) in [
            (key.decapsulate(&[0; 7]).unwrap_err(), info.ciphertext_len),
            (
                DecapsulationKey::from_bytes(algorithm, backend, &[0; 7]).unwrap_err(),
                info.private_key_len,
            ),
            (
                EncapsulationKey::from_bytes(algorithm, backend, &[0; 7]).unwrap_err(),
                info.public_key_len,
            ),
        ] {
            assert!(
                error
                    .to_string()
                    .ends_with(&format!("expected {expected} bytes, got 7")),
                "{error}"
            );
        }
    }
}

#[test]
fn malformed_private_keys_are_refused() {
    type Damage = fn(&mut [u8]);
    let cases: [(Algorithm, Damage); 13] = [
        (Algorithm::RLizardCat1, |sk| sk[254] = 4),
        (Algorithm::RLizardCat1, |sk| sk[254] |= 0x80),
        (Algorithm::RLizardCat1, |sk| sk.copy_within(0..2, 254)),
        (Algorithm::RLizardCat1, |sk| sk[..4].rotate_left(2)),
        (Algorithm::RLizardCat1, |sk| sk[252..256].rotate_left(2)),
        (Algorithm::RLizardCat1, |sk| sk[384] = 129),
        (Algorithm::LizardCat1N536, |sk| sk[8575] = 2),
        (Algorithm::Lac128V2, |sk| sk[511] = 0xfe),
        (Algorithm::Lac128V2, |sk| sk[0] = 0x80),
        (Algorithm::LizarMongComfort, |sk| {
            sk[0] = u8::from(sk[0] == 0)
        }),
        (Algorithm::LizarMongComfort, |sk| {
            sk[0] = if sk[0] == 0 { 2 } else { 3 }
        }),
        (Algorithm::Tiger128, |sk| sk.copy_within(0..9, 9)),
        (Algorithm::Tiger128, |sk| sk[117] = 105),
    ];
    for (i, (algorithm, damage)) in cases.into_iter().enumerate() {
        let mut stored = generate(algorithm, 1).to_bytes();
        damage(&mut stored);
        for backend in [Backend::detect(), Backend::PORTABLE] {
            let result = DecapsulationKey::from_bytes(algorithm, backend, &stored);
            assert!(
                matches!(result, Err(Error::MalformedPrivateKey(_))),
                "case {i}"
            );
        }
    }
}

#[test]
fn malformed_public_keys_are_refused_alone_and_inside_private_keys() {
    use Algorithm::*;
    for (algorithm, at) in [
        (MlKem768, 0),
        (XWing, 0),
        (RLizardCat5, 8190),
        (LizardCat1N663, 0),
        (Lac256V2, 32),
    ] {
        let (backend, key) = (Backend::detect(), generate(algorithm, 1));
        let mut public = key.public_key().to_vec();
        public[at..at + 2].fill(0xff);
        assert!(matches!(
            EncapsulationKey::from_bytes(algorithm, backend, &public),
            Err(Error::MalformedPublicKey(_))
        ));

        let mut stored = key.expanded_bytes().unwrap_or_else(|| key.to_bytes());
        if let Some(start) = stored
            .windows(64)
            .position(|window| *window == key.public_key()[..64])
        {
            stored[start..][..public.len()].copy_from_slice(&public);
            assert!(matches!(
                DecapsulationKey::from_bytes(algorithm, backend, &stored),
                Err(Error::MalformedPublicKey(_))
            ));
        } else {
            assert_eq!(algorithm, XWing);
        }
    }
}

#[test]
fn halves_of_different_keys_fail_the_consistency_check() {
    for &algorithm in Algorithm::ALL
        .iter()
        .filter(|algorithm| algorithm.info().status != Status::Draft)
    {
        let [one, other] = [1, 2].map(|seed| generate(algorithm, seed));
        assert_eq!(one.check_consistency(&mut random(3)), Ok(()));
        let [mut mixed, other] =
            [&one, &other].map(|key| key.expanded_bytes().unwrap_or_else(|| key.to_bytes()));
        let public_at = mixed
            .windows(64)
            .position(|window| *window == one.public_key()[..64])
            .unwrap();
        mixed[..public_at].copy_from_slice(&other[..public_at]);
        let mixed = DecapsulationKey::from_bytes(algorithm, Backend::detect(), &mixed).unwrap();
        assert_eq!(
            mixed.check_consistency(&mut random(3)),
            Err(Error::InconsistentKey),
            "{algorithm}"
        );
    }
}

#[test]
fn a_stuck_random_source_is_a_fault_and_not_a_hang() {
    struct Stuck;
    impl Random for Stuck {
        fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
            out.fill(0);
            Ok(())
        }
    }
    for algorithm in [Algorithm::RLizardCat1, Algorithm::LizarMongStrong] {
        assert_eq!(
            DecapsulationKey::generate(algorithm, Backend::detect(), &mut Stuck).unwrap_err(),
            Error::Fault
        );
    }
}

#[test]
fn lizarmong_refuses_to_pack_what_no_sender_makes() {
    assert_eq!(
        lizarmong::pack(&[0xf0; 1024]).map(|packed| packed.len()),
        Some(640)
    );
    assert_eq!(lizarmong::pack(&[0xf4; 1024]), None);
    assert_eq!(lizarmong::pack(&[0; 640]), None);
}

#[test]
fn names_are_read_as_people_write_them() {
    for &algorithm in Algorithm::ALL {
        assert_eq!(algorithm.name().parse(), Ok(algorithm));
        assert_eq!(
            algorithm.name().to_uppercase().replace('-', "_").parse(),
            Ok(algorithm)
        );
    }
    for (name, algorithm) in [
        ("TiGER128", Algorithm::Tiger128),
        ("RING_CATEGORY1", Algorithm::RLizardCat1),
        ("KEM_CATEGORY5_N1088", Algorithm::LizardCat5N1088),
        (" LAC-192\n", Algorithm::Lac192V2),
    ] {
        assert_eq!(name.parse(), Ok(algorithm));
    }
    let message = |name: &str| name.parse::<Algorithm>().unwrap_err().to_string();
    assert!(message("ml-kem-786").ends_with("did you mean ml-kem-768?"));
    assert!(message("rsa").contains("x-wing, rlizard-cat1"));
    assert!(
        message(&"\u{1b}é".repeat(1 << 20)).len() < 1000 && !message("\u{1b}").contains('\u{1b}')
    );
}

#[test]
fn secrets_have_no_debug_output() {
    let key = generate(Algorithm::Lac128V2, 1);
    assert_eq!(
        format!("{key:?}"),
        "DecapsulationKey { algorithm: Lac128V2, .. }"
    );
    assert_eq!(
        format!("{:?}", key.decapsulate(&[0; 736]).unwrap()),
        "SharedSecret { .. }"
    );
}
