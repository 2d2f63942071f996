//! Lizard's key generation and encapsulation, and the matrix module, against the software.

use std::collections::BTreeSet;

use kemd_core::{Algorithm, Backend, EncapsulationKey};

use super::host::{Host, Sample};
use crate::card::abilities::{MATRIX, ML_KEM, sets};
use crate::card::lizard::{self, Replay};
use crate::card::registers::*;

#[test]
#[ignore = "needs the simulated card"]
fn ring_keys_and_ciphertexts_agree_with_the_software_in_fixed_times() {
    let mut host = Host::start();
    for (algorithm, _) in sets().filter(|(it, _)| !ML_KEM.contains(it) && *it != MATRIX) {
        let counts = (0..3).map(|seed| exercise(&mut host, algorithm, seed, &[0, 1]));
        report(algorithm, counts.collect());
    }
}

#[test]
#[ignore = "needs the simulated card"]
fn matrix_keys_and_ciphertexts_agree_with_the_software_in_fixed_times() {
    let mut host = Host::with_matrix();
    // Valid and wrong in c1; then wrong in c2 and in the tag.
    let counts = [(0, [0, 1]), (1, [2, 3])];
    let counts = counts.map(|(seed, cases)| exercise(&mut host, MATRIX, seed, &cases));
    let cycles = report(MATRIX, counts.into());
    println!("{MATRIX}: {} of them to decrypt", cycles.product);
    assert!(cycles.decapsulation <= 300_000);
    assert!((16 * 16 * 536 / 64..=2_600).contains(&cycles.product));
}

#[test]
#[ignore = "needs the simulated card"]
fn an_encapsulation_needs_a_key_and_leaves_it_in_place() {
    let (mut host, sample) = (Host::on_board(1, None), Sample::smallest());
    host.set(JOB_OPEN, JOB_OPEN_OPCODE.with(OPCODE_ENCAPSULATE));
    assert_eq!(host.error(), ERROR_NO_KEY);
    host.reset();

    // The failure of an earlier command is not taken for this one's.
    let outcome = host.command(OPCODE_GENERATE, 1, 0, &[0; 64]);
    assert_eq!(outcome, Err(OUTCOME_NOT_ENROLLED));
    host.load(0, &sample);
    let output = host.command(OPCODE_ENCAPSULATE, 0, 0, &[7; 128]).unwrap();
    assert_eq!(host.loaded(), 1);
    host.send(0, &sample, &output[64..][..sample.valid.len()]);
    host.await_status(STATUS_DONE, 1);
    assert_eq!(host.read(RESULT_SECRET, 64), output[..64]);
    assert_eq!(host.read_reply(4096), [0; 4096]);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Cycles {
    key: u32,
    encapsulation: u32,
    decapsulation: u32,
    product: u32,
}

/// Has the card make a key and encapsulate to it, then decapsulate some of the software's cases.
fn exercise(host: &mut Host, algorithm: Algorithm, seed: u8, cases: &[usize]) -> Cycles {
    let sample = Sample::from_seed(algorithm, seed);
    let (slot, set) = (seed.into(), sample.key.need.set);
    let made = host.command(OPCODE_LOAD_SEED, slot, set, &sample.key.image);
    let (made, key) = (made.unwrap(), host.command_cycles);
    let compact = &made[64..][..lizard::compact_len(algorithm)];
    let public_key = lizard::expand_public_key(algorithm, compact);
    assert!(public_key == sample.public_key(), "{algorithm}");
    assert_eq!(made[..32], sample.key.public_hash);

    let message = &compact[..lizard::message_len(algorithm)];
    let sender = EncapsulationKey::from_bytes(algorithm, Backend::detect(), &public_key).unwrap();
    let (ciphertext, secret) = sender.encapsulate(&mut Replay(message)).unwrap();
    let output = host.command(OPCODE_ENCAPSULATE, slot, set, message);
    let (output, encapsulation) = (output.unwrap(), host.command_cycles);
    assert!(output[64..].starts_with(&ciphertext), "{algorithm}");
    assert!(output.starts_with(secret.as_bytes()), "{algorithm}");

    let decapsulate = |&case: &usize| {
        let ciphertext = &sample.ciphertexts()[case];
        host.send(slot, &sample, ciphertext);
        host.await_status(STATUS_DONE, 1);
        let [decapsulation, product] = [RESULT_CYCLES, PRODUCT_CYCLES].map(|it| host.get(it));
        host.expect_secret(&sample, ciphertext);
        Cycles {
            key,
            encapsulation,
            decapsulation,
            product,
        }
    };
    only(cases.iter().map(decapsulate).collect())
}

fn report(algorithm: Algorithm, counts: BTreeSet<Cycles>) -> Cycles {
    let cycles = only(counts);
    println!(
        "{algorithm}: {} cycles a key from its seed, {} an encapsulation, {} a decapsulation",
        cycles.key, cycles.encapsulation, cycles.decapsulation
    );
    cycles
}

fn only(mut counts: BTreeSet<Cycles>) -> Cycles {
    assert_eq!(counts.len(), 1, "the time varies: {counts:?}");
    counts.pop_first().unwrap()
}
