//! Commands: enrolment, and the making and loading of sealed keys.

use std::collections::BTreeSet;

use kemd_core::{Algorithm, Backend, EncapsulationKey, SystemRandom};

use super::host::{Host, Sample};
use crate::card::abilities::{MATRIX, set_of, sets};
use crate::card::registers::*;
use crate::card::{Domain, Ticket};

#[test]
#[ignore = "needs the simulated card"]
fn a_key_made_on_one_card_works_on_any_card_of_its_domain() {
    let domain = Domain::generate().unwrap();
    let (mut maker, mut user) = (enrolled(1, &domain), enrolled(2, &domain));
    for (algorithm, set) in sets().filter(|&(algorithm, _)| algorithm != MATRIX) {
        let (public_key, blob) = generate(&mut maker, algorithm).unwrap();
        assert_eq!(maker.loaded(), 0);
        user.command(OPCODE_LOAD_SEALED, 3, set, &blob).unwrap();
        let (made, loaded) = (maker.command_cycles, user.command_cycles);
        println!("{algorithm}: {made} cycles to make a sealed key, {loaded} to load it");

        let sender = EncapsulationKey::from_bytes(algorithm, Backend::detect(), &public_key);
        let (ciphertext, secret) = sender.unwrap().encapsulate(&mut SystemRandom).unwrap();
        user.open(OPCODE_DECAPSULATE, 3, set, &ciphertext);
        user.await_status(STATUS_DONE, 1);
        assert!(user.read(RESULT_SECRET, 64).starts_with(secret.as_bytes()));
        assert_eq!(user.read(REPLY, 2048), [0; 2048]);
        user.set(RESULT_DROP, 0);
    }
}

#[test]
#[ignore = "needs the simulated card"]
fn a_bad_blob_gets_its_own_outcome_and_empties_the_slot() {
    let mut host = enrolled(1, &Domain::generate().unwrap());
    let mut stranger = enrolled(1, &Domain::generate().unwrap());
    let blob = generate(&mut host, SMALL).unwrap().1;
    let foreign = generate(&mut stranger, SMALL).unwrap().1;

    let mut cases = vec![
        (SMALL_SET, foreign, OUTCOME_WRONG_DOMAIN),
        (SMALL_SET + 1, blob.clone(), OUTCOME_ALTERED_BLOB),
    ];
    for word in 0..blob.len() / 8 {
        let mut altered = blob.clone();
        altered[8 * word + word % 8] ^= 1 << (word % 7);
        let outcome = match word {
            1 | 2 => OUTCOME_WRONG_DOMAIN,
            _ => OUTCOME_ALTERED_BLOB,
        };
        cases.push((SMALL_SET, altered, outcome));
    }
    for (set, bad, outcome) in cases {
        (host.command(OPCODE_LOAD_SEALED, 0, SMALL_SET, &blob)).unwrap();
        assert_eq!(host.loaded(), 1);
        assert_eq!(host.command(OPCODE_LOAD_SEALED, 0, set, &bad), Err(outcome));
        assert_eq!(host.loaded(), 0);
    }
    host.set(JOB_OPEN, JOB_OPEN_SET.with(SMALL_SET));
    assert_eq!(host.error(), ERROR_NO_KEY);
}

#[test]
#[ignore = "needs the simulated card"]
fn a_wrong_ticket_leaves_the_card_in_no_domain_and_with_no_keys() {
    let domain = Domain::generate().unwrap();
    let mut host = Host::on_board(1, None);
    let good = ticket(&mut host, &domain);
    let mut wrong = vec![ticket(&mut Host::on_board(2, None), &domain)];
    // In the ciphertext, the tag and the body.
    for index in [0, 1568, 1631] {
        wrong.push(good.clone());
        wrong.last_mut().unwrap()[index] ^= 1;
    }
    for ticket in wrong {
        enrol(&mut host, &good).unwrap();
        let blob = generate(&mut host, SMALL).unwrap().1;
        (host.command(OPCODE_LOAD_SEALED, 5, SMALL_SET, &blob)).unwrap();

        assert_eq!(enrol(&mut host, &ticket), Err(OUTCOME_WRONG_TICKET));
        assert_eq!(host.get(STATUS), 0);
        assert_eq!(generate(&mut host, SMALL), Err(OUTCOME_NOT_ENROLLED));
        let load = host.command(OPCODE_LOAD_SEALED, 5, SMALL_SET, &blob);
        assert_eq!(load, Err(OUTCOME_NOT_ENROLLED));
    }
}

#[test]
#[ignore = "needs the simulated card"]
fn stuck_or_biased_entropy_stops_new_keys_and_nothing_else() {
    let domain = Domain::generate().unwrap();
    let blob = generate(&mut enrolled(2, &domain), SMALL).unwrap().1;
    // The last has runs of only seven, so it is for the proportion test to catch.
    for samples in [0x00, 0xff, 0x7f] {
        let mut host = Host::on_board(1, Some(&[samples]));
        let ticket = ticket(&mut host, &domain);
        enrol(&mut host, &ticket).unwrap();
        assert_eq!(generate(&mut host, SMALL), Err(OUTCOME_BAD_ENTROPY));
        assert_eq!(STATUS_BAD_ENTROPY.get(host.get(STATUS)), 1);
        assert_eq!(host.loaded(), 0);
        (host.command(OPCODE_LOAD_SEALED, 0, SMALL_SET, &blob)).unwrap();
    }
}

/// From reset, the same transfers meet the same samples, so each input can be changed alone.
#[test]
#[ignore = "needs the simulated card"]
fn a_new_key_depends_on_the_card_its_samples_the_host_the_domain_and_a_counter() {
    let domains = [(); 2].map(|()| Domain::generate().unwrap());
    let two_keys = |(secret, samples, from_host, domain): (_, _, _, usize)| {
        let mut host = Host::on_board(secret, Some(&[samples]));
        let ticket = ticket(&mut host, &domains[domain]);
        enrol(&mut host, &ticket).unwrap();
        let input = [[0; 32], [from_host; 32]].concat();
        [(); 2]
            .map(|()| host.command(OPCODE_GENERATE, 0, SMALL_SET, &input).unwrap()[..32].to_vec())
    };
    let reference = two_keys((1, 0x35, 0, 0));
    assert_eq!(two_keys((1, 0x35, 0, 0)), reference);
    let others = [
        (2, 0x35, 0, 0),
        (1, 0x17, 0, 0),
        (1, 0x35, 1, 0),
        (1, 0x35, 0, 1),
    ]
    .map(two_keys);
    let all = BTreeSet::from_iter(others.as_flattened().iter().chain(&reference));
    assert_eq!(all.len(), 10);
}

#[test]
#[ignore = "needs the simulated card"]
fn a_command_shows_nothing_while_it_runs_and_a_reset_leaves_nothing_of_it() {
    let domain = Domain::generate().unwrap();
    let mut host = Host::on_board(1, None);
    let ticket = ticket(&mut host, &domain);
    enrol(&mut host, &ticket).unwrap();
    let blob = generate(&mut host, SMALL).unwrap().1;

    for (opcode, set, input, pauses) in [
        (
            OPCODE_GENERATE,
            SMALL_SET,
            &[0; 64][..],
            &[0, 6, 14, 24][..],
        ),
        (OPCODE_GENERATE, 0, &[0; 64], &[8, 11, 13, 16, 20]),
        (OPCODE_LOAD_SEALED, SMALL_SET, &blob, &[0, 5, 10]),
        (OPCODE_ENROL, LARGE_SET, &ticket, &[0, 45, 65]),
    ] {
        for &pauses in pauses {
            host.set(SESSION, 1);
            host.open(opcode, 0, set, input);
            host.pause(pauses);
            let shown = [RESULT_SECRET, REPLY].map(|address| host.read(address, 64));
            assert_eq!(STATUS_DONE.get(host.get(STATUS)), 0, "{opcode}: {pauses}");
            assert_eq!(shown, [[0; 64]; 2]);

            host.reset();
            let after = [STATUS, SESSION, RESULT_SECRET, REPLY].map(|address| host.get(address));
            assert_eq!(after, [0; 4]);
            enrol(&mut host, &ticket).unwrap();
        }
    }
    (host.command(OPCODE_LOAD_SEALED, 0, SMALL_SET, &blob)).unwrap();
}

#[test]
#[ignore = "needs the simulated card"]
fn a_command_has_the_queue_to_itself() {
    let (mut host, sample) = (Host::start(), Sample::new(SMALL, 0));
    let job = |opcode, slot| {
        JOB_OPEN_OPCODE.with(opcode) | JOB_OPEN_SET.with(SMALL_SET) | JOB_OPEN_SLOT.with(slot)
    };
    host.load(0, &sample);
    host.send(0, &sample, &sample.valid);
    host.set(JOB_OPEN, job(OPCODE_LOAD_SEED, 0));
    assert_eq!(host.error(), ERROR_BUSY);
    host.await_status(STATUS_DONE, 1);
    host.expect_secret(&sample, &sample.valid);

    for (address, value, error) in [
        (JOB_OPEN, job(OPCODE_DECAPSULATE, 0), ERROR_BUSY),
        (JOB_OPEN, job(OPCODE_LOAD_SEED, 0), ERROR_BUSY),
        (KEY_WIPE, 1, ERROR_BUSY),
        (KEY_LOAD, 1, ERROR_BUSY),
        (KEY_DATA, 0, ERROR_STRAY_DATA),
    ] {
        host.reset();
        host.load(0, &sample);
        host.open(OPCODE_LOAD_SEED, 1, SMALL_SET, &sample.key.image);
        host.pause(6);
        host.set(address, value);
        assert_eq!(host.error(), error);
        host.await_status(STATUS_DONE, 1);
        host.set(RESULT_DROP, 0);
        host.send(1, &sample, &sample.valid);
        host.await_status(STATUS_DONE, 1);
        host.expect_secret(&sample, &sample.valid);
    }
}

#[test]
#[ignore = "needs the simulated card"]
fn a_card_refuses_what_its_capabilities_lack() {
    let (mut plain, mut sealing) = (Host::start(), Host::on_board(1, None));
    assert_eq!(plain.get(CAPABILITIES), 0x0043_007f);
    assert_eq!(sealing.get(CAPABILITIES), 0x007f_007f);

    let job = |opcode, set| {
        (
            JOB_OPEN,
            JOB_OPEN_OPCODE.with(opcode) | JOB_OPEN_SET.with(set),
        )
    };
    let refuses = |host: &mut Host, (address, value)| {
        host.set(address, value);
        assert_eq!(host.error(), ERROR_UNSUPPORTED, "{value:#x}");
        host.reset();
    };
    refuses(&mut plain, job(OPCODE_IDENTITY, LARGE_SET));
    for write in [
        job(OPCODE_DECAPSULATE, 7),
        job(OPCODE_DECAPSULATE, 8),
        job(OPCODE_ENCAPSULATE, SMALL_SET),
        job(7, SMALL_SET),
        job(9, SMALL_SET),
        job(OPCODE_GENERATE, 7),
        job(OPCODE_ENROL, SMALL_SET),
        (KEY_LOAD, KEY_LOAD_SET.with(SMALL_SET)),
    ] {
        refuses(&mut sealing, write);
    }
}

fn enrolled(secret: u8, domain: &Domain) -> Host {
    let mut host = Host::on_board(secret, None);
    let ticket = ticket(&mut host, domain);
    assert_eq!(enrol(&mut host, &ticket).unwrap()[..16], domain.id().0);
    host
}

fn ticket(host: &mut Host, domain: &Domain) -> Vec<u8> {
    let output = host
        .command(OPCODE_IDENTITY, 0, LARGE_SET, &[0; 8])
        .unwrap();
    assert_eq!(host.loaded(), 0);
    let (algorithm, backend) = (Algorithm::MlKem1024, Backend::detect());
    let identity = EncapsulationKey::from_bytes(algorithm, backend, &output[64..][..1568]);
    let pem = domain.ticket(&identity.unwrap()).unwrap();
    Ticket::from_pem(pem.as_bytes()).unwrap().sealed
}

fn enrol(host: &mut Host, ticket: &[u8]) -> Result<Vec<u8>, u32> {
    host.command(OPCODE_ENROL, 0, LARGE_SET, ticket)
}

/// The public key and the blob.
fn generate(host: &mut Host, algorithm: Algorithm) -> Result<(Vec<u8>, Vec<u8>), u32> {
    let output = host.command(OPCODE_GENERATE, 0, set_of(algorithm).unwrap(), &[7; 64])?;
    let (public_key, rest) = output[64..].split_at(algorithm.info().public_key_len);
    Ok((public_key.into(), rest[..OPCODE_LOAD_SEALED_BYTES].into()))
}

const SMALL: Algorithm = Algorithm::MlKem512;
const SMALL_SET: u32 = 4;
const LARGE_SET: u32 = 6;
