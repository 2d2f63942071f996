//! The encryption schemes.

#![cfg(test)]

mod packed;
mod stored;
#[path = "../../src/testing.rs"]
mod testing;

use kemd_core::encryption::danger_cpa::{self, additive};
use kemd_core::encryption::{DecryptionKey, EncryptionKey, Parameters, cca};
use kemd_core::kat::NistRandom;
use kemd_core::{Algorithm, Backend, DecapsulationKey, Error};
use testing::{Seeded, backends};

fn random() -> NistRandom {
    NistRandom::new(&[1; 48])
}

fn header<Kind>(parameters: Parameters<Kind>) -> Vec<u8> {
    format!("kemd-pke-1 {parameters:?}\n").into_bytes()
}

fn pair<Kind>(parameters: Parameters<Kind>) -> (DecryptionKey<Kind>, EncryptionKey<Kind>) {
    let private = DecryptionKey::generate(parameters, Backend::detect(), &mut random()).unwrap();
    let public =
        EncryptionKey::from_bytes(parameters, Backend::detect(), &private.public_key()).unwrap();
    (private, public)
}

/// Checks that keys survive encoding and that the back ends agree, and returns a ciphertext.
fn round_trip<Kind>(parameters: Parameters<Kind>) -> (DecryptionKey<Kind>, Vec<u8>) {
    let (private, public) = pair(parameters);
    let message = Seeded(1).bytes(parameters.message_len());
    let ciphertext = public.encrypt(&message, &mut random()).unwrap();
    assert_eq!(ciphertext.len(), parameters.ciphertext_len());
    assert_ne!(
        public
            .encrypt(&message, &mut NistRandom::new(&[2; 48]))
            .unwrap(),
        ciphertext
    );
    for backend in backends() {
        let public = EncryptionKey::from_bytes(parameters, backend, &private.public_key()).unwrap();
        assert_eq!(public.encrypt(&message, &mut random()).unwrap(), ciphertext);
        let private = DecryptionKey::from_bytes(parameters, backend, &private.to_bytes()).unwrap();
        assert_eq!(
            *private.decrypt(&ciphertext).unwrap(),
            message,
            "{parameters:?}"
        );
    }
    assert!(matches!(
        public.encrypt(&message[1..], &mut random()),
        Err(Error::WrongLength { .. })
    ));
    assert!(matches!(
        private.decrypt(&ciphertext[1..]),
        Err(Error::WrongLength { .. })
    ));
    (private, ciphertext)
}

#[test]
fn cca_sets_round_trip_and_refuse_any_change_alike() {
    let sets: Vec<_> = Algorithm::ALL
        .iter()
        .filter_map(|&algorithm| cca::parameters(algorithm).ok())
        .collect();
    assert_eq!(sets.len(), 10);
    for parameters in sets {
        let (private, ciphertext) = round_trip(parameters);
        let last = ciphertext.len() - 1;
        for at in (0..=16).map(|step| step * last / 16) {
            let mut altered = ciphertext.clone();
            altered[at] ^= 1 << (at % 8);
            assert_eq!(
                private.decrypt(&altered),
                Err(Error::Decryption),
                "{parameters:?}, byte {at}"
            );
        }
    }
}

#[test]
fn cpa_sets_round_trip() {
    let sets: Vec<_> = Algorithm::ALL
        .iter()
        .filter_map(|&algorithm| danger_cpa::parameters(algorithm).ok())
        .collect();
    assert_eq!(sets.len(), 18);
    for parameters in sets.into_iter().chain([danger_cpa::lizard_32()]) {
        round_trip(parameters);
    }
    assert_eq!(danger_cpa::lizard_32().message_len(), 4);
}

#[test]
fn raw_errors_are_counted_before_correction() {
    let (private, public) = pair(danger_cpa::parameters(Algorithm::Lac192V2).unwrap());
    let mut ciphertext = public.encrypt(&[9; 32], &mut random()).unwrap();
    // The top bits of four coefficients of c2.
    ciphertext[1030] ^= 0x88;
    ciphertext[1040] ^= 0x88;
    let errors = private.raw_bit_errors(&[9; 32], &ciphertext).unwrap();
    assert_eq!((errors.wrong, errors.total), (4, 448));
    assert_eq!(*private.decrypt(&ciphertext).unwrap(), [9; 32]);
}

#[test]
fn a_hundred_additions_decrypt_and_the_next_is_refused() {
    add_a_hundred(additive::parameters());
    add_a_hundred(additive::parameters_packed());
}

fn add_a_hundred(parameters: Parameters<additive::Additive>) {
    let (private, first) = round_trip(parameters);
    let public = pair(parameters).1;
    let (mut sum, mut expected) = (first.clone(), private.decrypt(&first).unwrap());
    let (mut messages, mut coins) = (Seeded(2), NistRandom::new(&[3; 48]));
    for spent in 1..=100 {
        let message = messages.bytes(32);
        sum = additive::add(&sum, &public.encrypt(&message, &mut coins).unwrap()).unwrap();
        expected
            .iter_mut()
            .zip(message)
            .for_each(|(total, byte)| *total ^= byte);
        assert_eq!(additive::additions(&sum), Ok(spent));
        assert_eq!(private.decrypt(&sum).unwrap(), expected);
    }
    assert_eq!(additive::add(&sum, &first), Err(Error::AdditionBudget));
    sum[0] = 255;
    assert_eq!(additive::add(&sum, &sum), Err(Error::AdditionBudget));
    assert_eq!(private.decrypt(&sum), Err(Error::AdditionBudget));
}

#[test]
fn a_key_of_one_kind_is_no_key_of_another() {
    let (algorithm, backend) = (Algorithm::RLizardCat1, Backend::detect());
    let (safe, unsafe_set) = (
        cca::parameters(algorithm).unwrap(),
        danger_cpa::parameters(algorithm).unwrap(),
    );
    let cca_key = pair(safe).0.to_bytes();
    let kem_key = DecapsulationKey::generate(algorithm, backend, &mut random())
        .unwrap()
        .to_bytes();
    assert!(DecryptionKey::from_bytes(unsafe_set, backend, &cca_key).is_err());
    assert!(DecryptionKey::from_bytes(unsafe_set, backend, &kem_key).is_err());
    assert!(DecapsulationKey::from_bytes(algorithm, backend, &cca_key).is_err());
}
