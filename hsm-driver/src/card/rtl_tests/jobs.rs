//! Loading the host's keys, and decapsulating.

use std::collections::BTreeSet;

use kemd_core::Algorithm;

use super::host::{Host, Sample};
use crate::card::abilities::{MATRIX, ML_KEM, sets};
use crate::card::registers::*;

#[test]
#[ignore = "needs the simulated card"]
fn cycle_counts_depend_only_on_the_parameter_set() {
    let mut host = Host::start();
    for algorithm in algorithms() {
        let mut counts = BTreeSet::new();
        for seed in 0..4 {
            let sample = Sample::new(algorithm, seed);
            host.load(seed.into(), &sample);
            for ciphertext in sample.ciphertexts() {
                host.send(seed.into(), &sample, &ciphertext);
                host.await_status(STATUS_DONE, 1);
                counts.insert((host.get(RESULT_CYCLES), host.get(PRODUCT_CYCLES)));
                host.expect_secret(&sample, &ciphertext);
            }
        }
        assert_eq!(counts.len(), 1, "{algorithm}: {counts:?}");

        let (job, product) = counts.pop_first().unwrap();
        println!("{algorithm}: {job} cycles a decapsulation");
        if ML_KEM.contains(&algorithm) {
            println!("{algorithm}: {} to load a seed", host.command_cycles);
        } else {
            println!("{algorithm}: {product} a ring product");
            assert!(product > 0 && job > 3 * product);
        }
        match algorithm.name() {
            "rlizard-cat1" => assert!(job <= 8_000 && product <= 2_100),
            "ml-kem-512" => assert!(job <= 4_000),
            "ml-kem-768" => assert!(job <= 5_500),
            "ml-kem-1024" => assert!(job <= 7_500),
            _ => {}
        }
    }
}

/// Fresh cards that are given different keys and ciphertexts, valid or not, must look the same at
/// every address but the result's: during the load, during the job and after it.
#[test]
#[ignore = "needs the simulated card"]
fn the_address_space_shows_nothing_secret_but_the_result() {
    let observe = |sample: &Sample, ciphertext: &[u8]| {
        let mut host = Host::start();
        let mut views = Vec::new();
        let is_ml_kem = ML_KEM.contains(&sample.key.algorithm);
        if is_ml_kem {
            host.load(0, sample);
        } else {
            let (start, rest) = sample.key.image.split_at(260);
            host.open_slot(0, sample);
            host.write(KEY_DATA, start);
            views.push(host.dump(WINDOW_BYTES));
            host.write(KEY_DATA, rest);
        }
        let counters = [CYCLES, BUSY_CYCLES].map(|address| (address, host.get(address)));
        host.send(0, sample, ciphertext);
        // A whole dump takes most of a job's time, so only the registers are watched during it.
        for _ in 0..1000 {
            let view = host.dump(0x100);
            if STATUS_DONE.get(host.get(STATUS)) == 1 {
                break;
            }
            views.push(view);
        }

        let mut finished = host.dump(WINDOW_BYTES);
        finished[RESULT_SECRET as usize / 4..][..RESULT_SECRET_WORDS].fill(0);
        views.push(finished);
        host.expect_secret(sample, ciphertext);
        views.push(host.dump(WINDOW_BYTES));
        // The time that an ML-KEM key takes to load depends on its public seed.
        for view in views.iter_mut().filter(|_| is_ml_kem) {
            for (address, at_start) in counters {
                view[address as usize / 4] -= at_start;
            }
        }
        views
    };

    for algorithm in algorithms() {
        let (first, second) = (Sample::new(algorithm, 0), Sample::new(algorithm, 1));
        let reference = observe(&first, &first.valid);
        for ciphertext in &second.ciphertexts()[..5] {
            assert!(observe(&second, ciphertext) == reference, "{algorithm}");
        }
    }
}

#[test]
#[ignore = "needs the simulated card"]
fn jobs_queue_while_the_engine_works_and_finish_in_order() {
    let mut host = Host::start();
    let mut samples = Vec::from_iter(algorithms().map(|algorithm| Sample::new(algorithm, 0)));
    samples.sort_by_key(|sample| sample.key.need.set);
    for (slot, sample) in (0..).zip(&samples) {
        host.load(slot, sample);
    }
    // The longest ciphertexts come often enough to wrap round the card's memory.
    let order = [3, 3, 3, 4, 0, 6, 5, 2, 1, 3, 3];
    let depth = CONFIG_JOBS.get(host.get(CONFIG)) as usize;
    let loading = host.get(BUSY_CYCLES);
    let mut cycles = loading;
    for turn in 0..order.len() + depth {
        if let Some(oldest) = turn.checked_sub(depth) {
            let sample = &samples[order[oldest]];
            host.await_status(STATUS_DONE, 1);
            cycles += host.get(RESULT_CYCLES);
            host.expect_secret(sample, &sample.valid);
        }
        if let Some(&slot) = order.get(turn) {
            host.send(slot as u32, &samples[slot], &samples[slot].valid);
        }
        if turn == 1 {
            assert!(
                host.get(BUSY_CYCLES) - loading > 4 * 2064,
                "the transfer did not overlap"
            );
        }
    }
    assert_eq!(host.get(BUSY_CYCLES), cycles);
    assert_eq!(host.error(), 0);
}

#[test]
#[ignore = "needs the simulated card"]
fn a_slot_is_usable_only_while_it_holds_a_whole_key() {
    let sample = Sample::smallest();
    let spoilers: [fn(&mut Host, &Sample); 4] = [
        |host, _| host.set(KEY_WIPE, 0),
        |host, _| host.reset(),
        |host, sample| host.open_slot(0, sample),
        |host, sample| {
            host.open_slot(0, sample);
            host.write(KEY_DATA, &sample.key.image[4..]);
        },
    ];
    for spoil in spoilers {
        let mut host = Host::start();
        host.load(0, &sample);
        assert_eq!(STATUS_LOADED.get(host.get(STATUS)), 1);
        spoil(&mut host, &sample);
        assert_eq!(STATUS_LOADED.get(host.get(STATUS)), 0);
        host.send(0, &sample, &sample.valid);
        assert_eq!((host.error(), host.get(BUSY_CYCLES)), (ERROR_NO_KEY, 0));
    }
}

#[test]
#[ignore = "needs the simulated card"]
fn a_refused_write_is_reported_and_leaves_a_running_job_alone() {
    let sample = Sample::smallest();
    let cases: [(u32, &[(u32, u32)]); 11] = [
        (ERROR_BAD_WRITE, &[(RESULT_SECRET, 0)]),
        (ERROR_BAD_WRITE, &[(RESET + 1, 0)]),
        (ERROR_BAD_SLOT, &[(KEY_WIPE, 128)]),
        (ERROR_BAD_SLOT, &[(JOB_OPEN, 128)]),
        (ERROR_BUSY, &[(KEY_WIPE, 0)]),
        (ERROR_BUSY, &[(KEY_LOAD, 0), (KEY_DATA, 0), (KEY_DATA, 0)]),
        (ERROR_NO_KEY, &[(JOB_OPEN, JOB_OPEN_SET.with(1))]),
        (ERROR_QUEUE_FULL, &[(JOB_OPEN, 0), (JOB_OPEN, 0)]),
        (ERROR_STRAY_DATA, &[(KEY_DATA, 0), (KEY_DATA, 0)]),
        (ERROR_STRAY_DATA, &[(JOB_DATA, 0), (JOB_DATA, 0)]),
        (ERROR_NO_RESULT, &[(RESULT_DROP, 0)]),
    ];
    let mut host = Host::start();
    for (error, writes) in cases {
        host.load(0, &sample);
        host.send(0, &sample, &sample.valid);
        for &(address, value) in writes {
            host.set(address, value);
        }
        assert_eq!(host.error(), error, "{writes:x?}");
        host.await_status(STATUS_DONE, 1);
        host.expect_secret(&sample, &sample.valid);
        host.reset();
    }

    host.load(0, &sample);
    for _ in 0..CONFIG_JOBS.get(host.get(CONFIG)) {
        host.send(0, &sample, &sample.valid);
    }
    assert_eq!(host.error(), 0);
    host.send(0, &sample, &vec![0; sample.valid.len()]);
    assert_eq!(host.error(), ERROR_QUEUE_FULL);
    host.await_status(STATUS_DONE, 1);
    host.expect_secret(&sample, &sample.valid);
}

#[test]
#[ignore = "needs the simulated card"]
fn a_reset_at_any_stage_of_a_job_leaves_no_result_and_a_working_card() {
    let (rlizard, ml_kem) = (Sample::smallest(), Sample::new(Algorithm::MlKem512, 0));
    let stages = (0..17).map(|pauses| (&rlizard, pauses));
    let mut host = Host::start();
    for (sample, pauses) in stages.chain((0..9).map(|pauses| (&ml_kem, pauses))) {
        host.load(0, sample);
        host.set(SESSION, 1);
        host.send(0, sample, &sample.valid);
        host.pause(pauses);
        host.reset();
        let after = [STATUS, SESSION, RESULT_SECRET].map(|address| host.get(address));
        assert_eq!(after, [0; 3]);

        host.load(0, sample);
        host.send(0, sample, &sample.valid);
        host.await_status(STATUS_DONE, 1);
        host.expect_secret(sample, &sample.valid);
    }
}

fn algorithms() -> impl Iterator<Item = Algorithm> {
    sets()
        .map(|(algorithm, _)| algorithm)
        .filter(|&algorithm| algorithm != MATRIX)
}
