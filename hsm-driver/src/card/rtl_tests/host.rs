//! A host that follows none of the driver's rules, and keys for it to use.

use std::path::Path;
use std::time::Duration;
use std::{env, fs, os};

use kemd_core::kat::NistRandom;
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, Random};
use tempfile::TempDir;

use crate::card::abilities::{MATRIX, sets};
use crate::card::bus::{Bus, CardDevice};
use crate::card::key::CardKey;
use crate::card::lizard;
use crate::card::registers::*;

pub(super) struct Sample {
    oracle: DecapsulationKey,
    pub(super) key: CardKey,
    pub(super) valid: Vec<u8>,
}

impl Sample {
    pub(super) fn new(algorithm: Algorithm, seed: u8) -> Self {
        let (backend, mut random) = (Backend::detect(), NistRandom::new(&[seed; 48]));
        let oracle = DecapsulationKey::generate(algorithm, backend, &mut random).unwrap();
        Self::of(CardKey::new(&oracle).unwrap(), oracle, &mut random)
    }

    /// A Lizard key that the card is to derive.
    pub(super) fn from_seed(algorithm: Algorithm, seed: u8) -> Self {
        let oracle = lizard::derive(algorithm, &[seed; 64]).unwrap();
        let key = CardKey::derived(&oracle, &[seed; 64]);
        Self::of(key, oracle, &mut NistRandom::new(&[seed; 48]))
    }

    fn of(key: CardKey, oracle: DecapsulationKey, random: &mut NistRandom) -> Self {
        let public =
            EncapsulationKey::from_bytes(key.algorithm, Backend::detect(), oracle.public_key());
        let valid = public.unwrap().encapsulate(random).unwrap().0;
        Self { oracle, key, valid }
    }

    pub(super) fn public_key(&self) -> &[u8] {
        self.oracle.public_key()
    }

    pub(super) fn smallest() -> Self {
        Self::new("rlizard-cat1".parse().unwrap(), 0)
    }

    /// Valid; wrong in c1, c2 or the tag; noise; and the two extremes.
    pub(super) fn ciphertexts(&self) -> [Vec<u8>; 7] {
        let len = self.valid.len();
        let mut all = std::array::from_fn(|_| self.valid.clone());
        all[1][0] ^= 0x80;
        all[2][if self.key.algorithm == MATRIX {
            len - 40
        } else {
            len * 3 / 4
        }] ^= 1;
        all[3][len - 1] ^= 1;
        NistRandom::new(&[self.valid[0]; 48])
            .fill(&mut all[4])
            .unwrap();
        all[5].fill(0);
        all[6].fill(0xff);
        all
    }
}

pub(super) struct Host {
    bus: Box<dyn Bus>,
    /// How long the last command took.
    pub(super) command_cycles: u32,
}

impl Host {
    /// Of a card with no device secret.
    pub(super) fn start() -> Self {
        Self::connect(&device(simulator().as_ref()))
    }

    pub(super) fn with_matrix() -> Self {
        let program = env::var("KEM_CARD_MATRIX").expect("set by hsm-driver/rtl/check");
        Self::connect(&device(program.as_ref()))
    }

    pub(super) fn on_board(secret: u8, samples: Option<&[u8]>) -> Self {
        let (_files, device) = board(secret, samples);
        Self::connect(&device)
    }

    fn connect(device: &CardDevice) -> Self {
        let mut host = Self {
            bus: device.connect(Duration::from_secs(60)).unwrap(),
            command_cycles: 0,
        };
        host.pause(1);
        host.await_status(STATUS_WIPING, 0);
        host
    }

    pub(super) fn pause(&mut self, times: u32) {
        (0..times).for_each(|_| self.bus.pause().unwrap());
    }

    pub(super) fn read(&mut self, address: u32, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.bus.read(address, bytes.as_chunks_mut().0).unwrap();
        bytes
    }

    /// Whole pages, and then shows the first again.
    pub(super) fn read_reply(&mut self, len: usize) -> Vec<u8> {
        let mut reply = Vec::new();
        for page in 0..len.div_ceil(4 * REPLY_WORDS) {
            self.set(REPLY_PAGE, page as u32);
            reply.extend(self.read(REPLY, 4 * REPLY_WORDS));
        }
        self.set(REPLY_PAGE, 0);
        reply
    }

    pub(super) fn loaded(&mut self) -> u32 {
        STATUS_LOADED.get(self.get(STATUS))
    }

    pub(super) fn get(&mut self, address: u32) -> u32 {
        self.bus.get(address).unwrap()
    }

    pub(super) fn set(&mut self, address: u32, value: u32) {
        self.bus.set(address, value).unwrap();
    }

    pub(super) fn write(&mut self, address: u32, bytes: &[u8]) {
        self.bus.write(address, bytes.as_chunks().0).unwrap();
    }

    pub(super) fn dump(&mut self, bytes: u32) -> Vec<u32> {
        let mut words = vec![[0; 4]; bytes as usize / 4];
        self.bus.read(0, &mut words).unwrap();
        words.into_iter().map(u32::from_le_bytes).collect()
    }

    pub(super) fn error(&mut self) -> u32 {
        STATUS_ERROR.get(self.get(STATUS))
    }

    pub(super) fn await_status(&mut self, field: Field, value: u32) {
        for _ in 0..2000 {
            if field.get(self.get(STATUS)) == value {
                return;
            }
            self.bus.pause().unwrap();
        }
        panic!("the status is stuck at {:#x}", self.get(STATUS));
    }

    pub(super) fn reset(&mut self) {
        self.set(RESET, 0);
        self.await_status(STATUS_WIPING, 0);
    }

    pub(super) fn open_slot(&mut self, slot: u32, sample: &Sample) {
        let set = KEY_LOAD_SET.with(sample.key.need.set);
        self.set(KEY_LOAD, KEY_LOAD_SLOT.with(slot) | set);
        self.await_status(STATUS_WIPING, 0);
    }

    pub(super) fn load(&mut self, slot: u32, sample: &Sample) {
        let CardKey { need, image, .. } = &sample.key;
        if need.opcode == OPCODE_LOAD_SEED {
            let output = self.command(need.opcode, slot, need.set, image).unwrap();
            assert_eq!(output[..32], sample.key.public_hash);
        } else {
            self.open_slot(slot, sample);
            self.write(KEY_DATA, image);
        }
    }

    pub(super) fn send(&mut self, slot: u32, sample: &Sample, ciphertext: &[u8]) {
        self.open(OPCODE_DECAPSULATE, slot, sample.key.need.set, ciphertext);
    }

    pub(super) fn open(&mut self, opcode: u32, slot: u32, set: u32, input: &[u8]) {
        let job = JOB_OPEN_OPCODE.with(opcode) | JOB_OPEN_SET.with(set);
        self.set(JOB_OPEN, job | JOB_OPEN_SLOT.with(slot));
        self.write(JOB_DATA, input);
    }

    /// The result followed by the reply, or the outcome of a failure, which must show nothing else.
    pub(super) fn command(
        &mut self,
        opcode: u32,
        slot: u32,
        set: u32,
        input: &[u8],
    ) -> Result<Vec<u8>, u32> {
        self.open(opcode, slot, set, input);
        self.await_status(STATUS_DONE, 1);
        self.command_cycles = self.get(RESULT_CYCLES);
        let outcome = self.get(RESULT_OUTCOME);
        let algorithm = sets().find(|&(_, code)| code == set).unwrap().0;
        let longest = lizard::compact_len(algorithm) + OPCODE_LOAD_SEALED_BYTES;
        let output = [self.read(RESULT_SECRET, 64), self.read_reply(longest)].concat();
        self.set(RESULT_DROP, 0);
        self.await_status(STATUS_WIPING, 0);
        assert_eq!(outcome != 0, output.iter().all(|&byte| byte == 0));
        if outcome == 0 {
            Ok(output)
        } else {
            Err(outcome)
        }
    }

    /// Checks the oldest result, padding included, and drops it.
    pub(super) fn expect_secret(&mut self, sample: &Sample, ciphertext: &[u8]) {
        let mut words = [[0; 4]; RESULT_SECRET_WORDS];
        self.bus.read(RESULT_SECRET, &mut words).unwrap();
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

/// A card whose device secret repeats one byte. It repeats `samples` too, if there are any.
pub(super) fn board(secret: u8, samples: Option<&[u8]>) -> (TempDir, CardDevice) {
    let directory = TempDir::new().unwrap();
    let program = directory.path().join("card");
    os::unix::fs::symlink(simulator(), &program).unwrap();
    fs::write(program.with_extension("secret"), [secret; 32]).unwrap();
    if let Some(samples) = samples {
        fs::write(program.with_extension("entropy"), samples).unwrap();
    }
    (directory, device(&program))
}

fn device(program: &Path) -> CardDevice {
    format!("sim:{}", program.display()).parse().unwrap()
}

fn simulator() -> String {
    env::var("KEM_CARD_SIMULATOR").expect("set by hsm-driver/rtl/check")
}
