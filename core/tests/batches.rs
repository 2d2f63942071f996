//! Batches, lone requests and the back ends all give the same answers.

#![cfg(test)]

#[path = "../src/testing.rs"]
mod testing;

use kemd_core::kat::NistRandom;
use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, Error, SharedSecret, decapsulate_mixed,
};
use testing::{Seeded, backends};

/// One key on each back end, with the portable one last.
fn twins(algorithm: Algorithm, seed: u8) -> Vec<DecapsulationKey> {
    let generate = |backend| {
        DecapsulationKey::generate(algorithm, backend, &mut NistRandom::new(&[seed; 48])).unwrap()
    };
    let keys: Vec<_> = backends().into_iter().map(generate).collect();
    for key in &keys {
        assert!(key.to_bytes() == keys[0].to_bytes() && key.public_key() == keys[0].public_key());
    }
    keys
}

/// An honest, a damaged, a random or an extreme ciphertext.
fn ciphertext(random: &mut Seeded, public: &EncapsulationKey) -> Vec<u8> {
    let seed = random.bytes(48).try_into().unwrap();
    let (mut ciphertext, _) = public.encapsulate(&mut NistRandom::new(&seed)).unwrap();
    let len = ciphertext.len();
    match random.below(6) {
        0 => ciphertext[random.below(len)] ^= 1 << random.below(8),
        1 => ciphertext = random.bytes(len),
        2 => ciphertext.fill([0, 0x7f, 0x80, 0xff][random.below(4)]),
        _ => {}
    }
    ciphertext
}

fn public(key: &DecapsulationKey) -> EncapsulationKey {
    EncapsulationKey::from_bytes(key.algorithm(), Backend::detect(), key.public_key()).unwrap()
}

fn plain(
    results: impl IntoIterator<Item = Result<SharedSecret, Error>>,
) -> Vec<Result<Vec<u8>, Error>> {
    results
        .into_iter()
        .map(|result| result.map(|secret| secret.as_bytes().to_vec()))
        .collect()
}

fn agree_for_every_batch_size(algorithm: Algorithm, largest: usize) {
    let keys = twins(algorithm, 1);
    let (portable, fast) = keys.split_last().unwrap();
    let (mut random, public) = (Seeded(algorithm as u64), public(portable));
    let ciphertexts: Vec<_> = (0..largest)
        .map(|_| ciphertext(&mut random, &public))
        .collect();
    let ciphertexts: Vec<_> = ciphertexts.iter().map(Vec::as_slice).collect();
    let expected = plain(portable.decapsulate_batch(&ciphertexts));
    assert_eq!(
        plain([portable.decapsulate(ciphertexts[largest - 1])]),
        expected[largest - 1..]
    );
    for (size, fast) in (0..=largest).flat_map(|size| fast.iter().map(move |key| (size, key))) {
        let start = random.below(largest - size + 1);
        let window = start..start + size;
        assert_eq!(
            plain(fast.decapsulate_batch(&ciphertexts[window.clone()])),
            expected[window],
            "{algorithm}, {size} items"
        );
    }
}

#[test]
fn back_ends_agree_for_small_batches() {
    Algorithm::ALL
        .iter()
        .for_each(|&algorithm| agree_for_every_batch_size(algorithm, 9));
}

#[test]
#[ignore = "slow in a debug build"]
fn back_ends_agree_for_every_batch_size_up_to_70() {
    Algorithm::ALL
        .iter()
        .for_each(|&algorithm| agree_for_every_batch_size(algorithm, 70));
}

#[test]
fn a_mixed_batch_keeps_its_order_and_its_errors_apart() {
    let small = Algorithm::ALL
        .iter()
        .filter(|algorithm| algorithm.info().public_key_len < 10_000);
    let keys: Vec<_> = small
        .flat_map(|&algorithm| [1, 2, 3].map(|seed| twins(algorithm, seed)))
        .flatten()
        .collect();
    let mut random = Seeded(9);
    let requests: Vec<_> = (0..600)
        .map(|_| {
            let key = &keys[random.below(keys.len())];
            let mut ciphertext = ciphertext(&mut random, &public(key));
            if random.below(10) == 0 {
                ciphertext.pop();
            }
            (key, ciphertext)
        })
        .collect();
    let items: Vec<_> = requests
        .iter()
        .map(|(key, ciphertext)| (*key, ciphertext.as_slice()))
        .collect();
    let expected = plain(
        items
            .iter()
            .map(|(key, ciphertext)| key.decapsulate(ciphertext)),
    );
    assert!(expected.iter().any(Result::is_err));
    assert_eq!(plain(decapsulate_mixed(&items)), expected);
}
