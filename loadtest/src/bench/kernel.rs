//! What a decapsulation costs with no service around it.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};

use super::report::least;
use crate::load::{Load, Mode};

pub(super) struct Kernel {
    pub(super) key: DecapsulationKey,
    /// One batch.
    pub(super) ciphertexts: Vec<Vec<u8>>,
}

impl Kernel {
    pub(super) fn new(algorithm: Algorithm) -> Result<Self> {
        let key = DecapsulationKey::generate(algorithm, Backend::detect(), &mut SystemRandom)?;
        let public = EncapsulationKey::from_bytes(algorithm, Backend::detect(), key.public_key())?;
        let ciphertexts =
            (0..Load::BATCH_SIZE).map(|_| Ok(public.encapsulate(&mut SystemRandom)?.0));
        Ok(Self {
            key,
            ciphertexts: ciphertexts.collect::<Result<_>>()?,
        })
    }

    /// Microseconds an item: alone for unary calls, and in a batch for the other modes.
    pub(super) fn micros(&self, mode: Mode) -> f64 {
        let batch: Vec<_> = self.ciphertexts.iter().map(Vec::as_slice).collect();
        let sample = || {
            let start = Instant::now();
            match mode {
                Mode::Unary => batch
                    .iter()
                    .for_each(|item| drop(black_box(self.key.decapsulate(item)))),
                Mode::Batch | Mode::Stream => drop(black_box(self.key.decapsulate_batch(&batch))),
            }
            start.elapsed().as_secs_f64() * 1e6 / batch.len() as f64
        };
        let end = Instant::now() + Duration::from_millis(50);
        least(std::iter::from_fn(|| (Instant::now() < end).then(sample)))
    }
}
