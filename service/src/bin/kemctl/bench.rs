//! `kemctl bench`: the software driver's speed on one thread.
//!
//! Noise only ever adds time, so each figure is the best of many short samples. The algorithms
//! take turns throughout, so that a slow spell of the machine does not bend their ratios.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Args;
use kemd::BackendChoice;
use kemd_core::{Algorithm, Backend, EncapsulationKey, SharedSecret, SystemRandom};
use kemd_hsm_driver::{Driver, Handle, Item, KeyId, Keyring, SoftwareDriver};
use serde_json::json;

use crate::console::Console;
use crate::table::Table;

#[derive(Args)]
pub(crate) struct Bench {
    /// An algorithm to time; may be repeated [default: all]
    #[arg(
        long = "algorithm",
        short,
        value_name = "ALGORITHM",
        value_delimiter = ','
    )]
    algorithms: Vec<Algorithm>,
    /// The kernels to use
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    backend: BackendChoice,
}

impl Bench {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let backend = self.backend.get()?;
        let driver = SoftwareDriver::new(Arc::new(Keyring::ephemeral()?), backend);
        let algorithms = if self.algorithms.is_empty() {
            Algorithm::ALL
        } else {
            &self.algorithms
        };
        let subjects = algorithms
            .iter()
            .map(|&algorithm| Subject::new(&driver, algorithm, backend));
        let mut subjects = subjects.collect::<Result<Vec<_>>>()?;

        for round in console
            .progress("rounds", Some(ROUNDS.into()))
            .wrap_iter(1..=ROUNDS)
        {
            for subject in &mut subjects {
                subject.measure(&driver, TIME_PER_OPERATION * round / ROUNDS)?;
            }
        }

        let mut table = Table::new(&[
            "algorithm",
            "back end",
            "keygen",
            "encapsulate",
            "decapsulate",
            "in batches",
        ]);
        let mut results = Vec::new();
        for subject in &subjects {
            let algorithm = subject.public.algorithm().name();
            let times = [
                &subject.keygen,
                &subject.encapsulate,
                &subject.alone,
                &subject.batch,
            ];
            let [keygen, encapsulate, alone, batch] =
                times.map(|timer| timer.best.as_nanos() as u64);
            results.push(json!({
                "algorithm": algorithm,
                "backend": backend.name(),
                "keygenNs": keygen,
                "encapsulateNs": encapsulate,
                "decapsulateNs": alone,
                "batchDecapsulateNs": batch,
            }));
            let [keygen, encapsulate, alone, batch] =
                times.map(|timer| format!("{:.1} µs", timer.best.as_secs_f64() * 1e6));
            table.row(&[
                &algorithm,
                &backend.name(),
                &keygen,
                &encapsulate,
                &alone,
                &batch,
            ]);
        }
        console.show(&json!({"results": results}), table)
    }
}

/// One algorithm's key, ciphertexts and timings.
struct Subject {
    id: KeyId,
    handle: Handle,
    public: EncapsulationKey,
    ciphertexts: Vec<Vec<u8>>,
    keygen: Timer,
    encapsulate: Timer,
    alone: Timer,
    batch: Timer,
}

impl Subject {
    fn new(driver: &SoftwareDriver, algorithm: Algorithm, backend: Backend) -> Result<Self> {
        let id = KeyId {
            name: "bench".parse()?,
            version: 1,
        };
        let (mut keygen, mut encapsulate) = (Timer::new(), Timer::new());
        // Setting up counts as the first samples, which keeps the slowest sets within their time.
        let key = keygen.sample(1, || driver.generate(&id, algorithm))?;
        let public = EncapsulationKey::from_bytes(algorithm, backend, &key.public_key)?;
        let pairs =
            (0..BATCH).map(|_| encapsulate.sample(1, || public.encapsulate(&mut SystemRandom)));
        let (ciphertexts, sent): (Vec<_>, Vec<SharedSecret>) = pairs.collect::<Result<_, _>>()?;

        let (handle, mut batch) = (driver.load(&key)?.handle, Timer::new());
        let items = items(handle, &ciphertexts);
        for (received, sent) in batch
            .sample(BATCH, || driver.decapsulate(&items))
            .into_iter()
            .zip(sent)
        {
            ensure!(
                received?.as_bytes() == sent.as_bytes(),
                "{algorithm} gave a wrong secret"
            );
        }
        Ok(Self {
            id,
            handle,
            public,
            ciphertexts,
            keygen,
            encapsulate,
            alone: Timer::new(),
            batch,
        })
    }

    /// Samples each operation until it has had `allowance` in all.
    fn measure(&mut self, driver: &SoftwareDriver, allowance: Duration) -> Result<()> {
        let items = items(self.handle, &self.ciphertexts);
        while self.keygen.spent < allowance {
            self.keygen
                .sample(1, || driver.generate(&self.id, self.public.algorithm()))?;
        }
        while self.encapsulate.spent < allowance {
            let encapsulate = |_| {
                self.public
                    .encapsulate(&mut SystemRandom)
                    .map(|made| drop(black_box(made)))
            };
            self.encapsulate
                .sample(CALLS, || (0..CALLS).try_for_each(encapsulate))?;
        }
        while self.alone.spent < allowance {
            let decapsulate = |item| drop(black_box(driver.decapsulate(item)));
            self.alone.sample(CALLS, || {
                items.chunks(1).take(CALLS as usize).for_each(decapsulate)
            });
        }
        while self.batch.spent < allowance {
            self.batch.sample(BATCH, || driver.decapsulate(&items));
        }
        Ok(())
    }
}

fn items(handle: Handle, ciphertexts: &[Vec<u8>]) -> Vec<Item<'_>> {
    ciphertexts
        .iter()
        .map(|ciphertext| Item { handle, ciphertext })
        .collect()
}

struct Timer {
    /// The least time for one item.
    best: Duration,
    spent: Duration,
}

impl Timer {
    fn new() -> Self {
        Self {
            best: Duration::MAX,
            spent: Duration::ZERO,
        }
    }

    fn sample<T>(&mut self, items: u32, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(work());
        let elapsed = start.elapsed();
        self.best = self.best.min(elapsed / items);
        self.spent += elapsed;
        result
    }
}

const BATCH: u32 = 64;
/// Calls in one sample of a quick operation, so that reading the clock hardly counts.
const CALLS: u32 = 4;
const ROUNDS: u32 = 50;
/// Four of these, and the last sample of each, stay under a second.
const TIME_PER_OPERATION: Duration = Duration::from_millis(140);
