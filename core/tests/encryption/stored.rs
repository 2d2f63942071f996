//! What earlier releases stored still opens. `tests/fixtures/README.md` describes the files.

use kemd_core::encryption::danger_cpa::{self, additive};
use kemd_core::encryption::{DecryptionKey, EncryptionKey, Parameters, cca};
use kemd_core::{Algorithm, Backend};
use sha2::{Digest, Sha256};

use crate::{pair, random};

#[test]
fn stored_packed_keys_and_ciphertexts_open() {
    let (parameters, backend) = (danger_cpa::lizard_32_packed(), Backend::detect());
    let private =
        DecryptionKey::from_bytes(parameters, backend, &fixture("lizard-32.key")).unwrap();
    assert_eq!(
        *private.decrypt(&fixture("lizard-32.ciphertext")).unwrap(),
        b"kemd"
    );

    let public = EncryptionKey::from_bytes(parameters, backend, &fixture("lizard-32.pub")).unwrap();
    let ciphertext = public.encrypt(b"more", &mut random()).unwrap();
    assert_eq!(*private.decrypt(&ciphertext).unwrap(), b"more");
}

#[test]
fn a_stored_packed_sum_opens_and_grows() {
    let (private, public) = pair(additive::parameters_packed());
    let sum = fixture("additive.sum");
    assert_eq!(*private.decrypt(&sum).unwrap(), [1 ^ 2 ^ 4; 32]);

    let sum = additive::add(&sum, &public.encrypt(&[8; 32], &mut random()).unwrap()).unwrap();
    assert_eq!(additive::additions(&sum), Ok(3));
    assert_eq!(*private.decrypt(&sum).unwrap(), [15; 32]);
}

/// These keys come to 60 MB, so each is made again from its seed and known by its digest.
#[test]
fn every_set_still_writes_and_opens_the_same_bytes() {
    let algorithms = || Algorithm::ALL.iter().copied();
    let mut released = String::new();
    released.extend(algorithms().flat_map(cca::parameters).map(digest));
    released.extend(algorithms().flat_map(danger_cpa::parameters).map(digest));
    released.extend([
        digest(danger_cpa::lizard_32()),
        digest(additive::parameters()),
    ]);
    assert_eq!(
        released,
        String::from_utf8(fixture("digests-unpacked")).unwrap()
    );

    let mut packed = String::from_iter(
        [
            danger_cpa::lizard_32_packed(),
            danger_cpa::lizard_classical(),
            danger_cpa::lizard_recommended(),
            danger_cpa::lizard_paranoid(),
            danger_cpa::lizard_smartphone(),
        ]
        .map(digest),
    );
    packed += &digest(additive::parameters_packed());
    assert_eq!(
        packed,
        String::from_utf8(fixture("digests-packed")).unwrap()
    );
}

/// Opens a seeded private key, public key and ciphertext, and gives a line with their SHA-256.
fn digest<Kind>(parameters: Parameters<Kind>) -> String {
    let (backend, mut random) = (Backend::detect(), random());
    let key = DecryptionKey::generate(parameters, backend, &mut random).unwrap();
    let (private, public) = (key.to_bytes(), key.public_key());
    let message = Vec::from_iter((0..parameters.message_len()).map(|i| i as u8));
    let sender = EncryptionKey::from_bytes(parameters, backend, &public).unwrap();
    let ciphertext = sender.encrypt(&message, &mut random).unwrap();
    let receiver = DecryptionKey::from_bytes(parameters, backend, &private).unwrap();
    assert_eq!(*receiver.decrypt(&ciphertext).unwrap(), message);

    let digest = Sha256::digest([&private[..], &public, &ciphertext].concat());
    format!("{} {parameters:?}\n", hex::encode(digest))
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("../tests/fixtures/v1-encryption/{name}")).expect(name)
}
