//! What the RTL promises to any host, checked register by register on the simulator.

use std::collections::BTreeSet;
use std::time::Duration;

use kemd_core::kat::NistRandom;
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, Random};

use super::bus::{Bus, CardDevice};
use super::key::{CardKey, algorithms};
use super::registers::*;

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
        println!("{algorithm}: {job} cycles a decapsulation, {product} a ring product");
        assert!(product > 0 && job > 3 * product);
        if algorithm.name() == "rlizard-cat1" {
            assert!(job <= 8_000 && product <= 2_100);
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
        let (start, rest) = sample.key.image.split_at(260);
        host.open_slot(0, sample);
        host.write(KEY_DATA, start);
        let mut views = vec![host.dump(WINDOW_BYTES)];
        host.write(KEY_DATA, rest);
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
    let samples: Vec<_> = algorithms()
        .map(|algorithm| Sample::new(algorithm, 0))
        .collect();
    for (slot, sample) in (0..).zip(&samples) {
        host.load(slot, sample);
    }
    // The longest ciphertexts come often enough to wrap round the card's memory.
    let order = [3, 3, 3, 0, 2, 1, 3, 3];
    let depth = CONFIG_JOBS.get(host.get(CONFIG)) as usize;
    let mut cycles = 0;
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
                host.get(BUSY_CYCLES) > 4 * 2064,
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
    let sample = Sample::smallest();
    let mut host = Host::start();
    host.load(0, &sample);
    for pauses in 0..22 {
        host.set(SESSION, 1);
        host.send(0, &sample, &sample.valid);
        (0..pauses).for_each(|_| host.0.pause().unwrap());
        host.reset();
        let after = [STATUS, SESSION, RESULT_SECRET].map(|address| host.get(address));
        assert_eq!(after, [0; 3]);

        host.load(0, &sample);
        host.send(0, &sample, &sample.valid);
        host.await_status(STATUS_DONE, 1);
        host.expect_secret(&sample, &sample.valid);
    }
}

struct Sample {
    oracle: DecapsulationKey,
    key: CardKey,
    valid: Vec<u8>,
}

impl Sample {
    fn new(algorithm: Algorithm, seed: u8) -> Self {
        let (backend, mut random) = (Backend::detect(), NistRandom::new(&[seed; 48]));
        let oracle = DecapsulationKey::generate(algorithm, backend, &mut random).unwrap();
        let public = EncapsulationKey::from_bytes(algorithm, backend, oracle.public_key()).unwrap();
        Self {
            key: CardKey::new(&oracle),
            valid: public.encapsulate(&mut random).unwrap().0,
            oracle,
        }
    }

    fn smallest() -> Self {
        Self::new("rlizard-cat1".parse().unwrap(), 0)
    }

    /// Valid; wrong in c1, c2 or the tag; noise; and the two extremes.
    fn ciphertexts(&self) -> [Vec<u8>; 7] {
        let len = self.valid.len();
        let mut all = std::array::from_fn(|_| self.valid.clone());
        all[1][0] ^= 0x80;
        all[2][len * 3 / 4] ^= 1;
        all[3][len - 1] ^= 1;
        NistRandom::new(&[self.valid[0]; 48])
            .fill(&mut all[4])
            .unwrap();
        all[5].fill(0);
        all[6].fill(0xff);
        all
    }
}

/// A host that follows none of the driver's rules.
struct Host(Box<dyn Bus>);

impl Host {
    fn start() -> Self {
        let program = std::env::var("KEM_CARD_SIMULATOR").expect("set by hsm-driver/rtl/check");
        let device: CardDevice = format!("sim:{program}").parse().unwrap();
        let mut host = Self(device.connect(Duration::from_secs(60)).unwrap());
        host.0.pause().unwrap();
        host.await_status(STATUS_WIPING, 0);
        host
    }

    fn get(&mut self, address: u32) -> u32 {
        self.0.get(address).unwrap()
    }

    fn set(&mut self, address: u32, value: u32) {
        self.0.set(address, value).unwrap();
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        self.0.write(address, bytes.as_chunks().0).unwrap();
    }

    fn dump(&mut self, bytes: u32) -> Vec<u32> {
        let mut words = vec![[0; 4]; bytes as usize / 4];
        self.0.read(0, &mut words).unwrap();
        words.into_iter().map(u32::from_le_bytes).collect()
    }

    fn error(&mut self) -> u32 {
        STATUS_ERROR.get(self.get(STATUS))
    }

    fn await_status(&mut self, field: Field, value: u32) {
        for _ in 0..1000 {
            if field.get(self.get(STATUS)) == value {
                return;
            }
            self.0.pause().unwrap();
        }
        panic!("the status is stuck at {:#x}", self.get(STATUS));
    }

    fn reset(&mut self) {
        self.set(RESET, 0);
        self.await_status(STATUS_WIPING, 0);
    }

    fn open_slot(&mut self, slot: u32, sample: &Sample) {
        let set = KEY_LOAD_SET.with(sample.key.set);
        self.set(KEY_LOAD, KEY_LOAD_SLOT.with(slot) | set);
        self.await_status(STATUS_WIPING, 0);
    }

    fn load(&mut self, slot: u32, sample: &Sample) {
        self.open_slot(slot, sample);
        self.write(KEY_DATA, &sample.key.image);
    }

    fn send(&mut self, slot: u32, sample: &Sample, ciphertext: &[u8]) {
        let set = JOB_OPEN_SET.with(sample.key.set);
        self.set(JOB_OPEN, JOB_OPEN_SLOT.with(slot) | set);
        self.write(JOB_DATA, ciphertext);
    }

    /// Checks the oldest result, padding included, and drops it.
    fn expect_secret(&mut self, sample: &Sample, ciphertext: &[u8]) {
        let mut words = [[0; 4]; RESULT_SECRET_WORDS];
        self.0.read(RESULT_SECRET, &mut words).unwrap();
        let mut expected = sample
            .oracle
            .decapsulate(ciphertext)
            .unwrap()
            .as_bytes()
            .to_vec();
        expected.resize(4 * RESULT_SECRET_WORDS, 0);
        assert_eq!(words.as_flattened(), expected, "{}", sample.key.algorithm);
        self.set(RESULT_DROP, 0);
    }
}
