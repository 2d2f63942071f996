//! The software driver on two workers against one. It runs in this process, so that a machine
//! with two cores has none taken by the transport.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, value_parser};
use kemd_core::{Algorithm, Backend};
use kemd_hsm_driver::{Driver, Error, Item, KeyId, Keyring, SoftwareDriver};

use super::kernel::Kernel;
use super::report::{Report, greatest};

#[derive(Args)]
pub(super) struct Options {
    /// The key's algorithm
    #[arg(long, default_value_t)]
    algorithm: Algorithm,
    /// Samples of 100 ms for each number of workers
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

pub(super) fn run(options: Options, report: &mut Report) -> Result<()> {
    let driver = SoftwareDriver::new(Arc::new(Keyring::ephemeral()?), Backend::detect());
    let kernel = Kernel::new(options.algorithm)?;
    let key = driver.import(
        &KeyId {
            name: "scaling".parse()?,
            version: 1,
        },
        &kernel.key,
    )?;
    let handle = driver.load(&key)?.handle;
    let batch: Vec<_> = kernel
        .ciphertexts
        .iter()
        .map(|ciphertext| Item { handle, ciphertext })
        .collect();

    let (mut one, mut two) = (Vec::new(), Vec::new());
    for _ in 0..options.rounds {
        one.push(throughput(&driver, &batch, 1)?);
        two.push(throughput(&driver, &batch, 2)?);
    }
    let (one, two) = (greatest(one), greatest(two));
    report.heading(format!(
        "{}, the driver in batches of {}",
        options.algorithm,
        batch.len()
    ));
    report.note("one worker", one, "items/s");
    report.note("two workers", two, "items/s");
    report.at_least("two against one", two / one, "times", 1.8);
    Ok(())
}

fn throughput(driver: &SoftwareDriver, batch: &[Item<'_>], workers: usize) -> Result<f64, Error> {
    let start = Instant::now();
    let work = || {
        let mut items = 0;
        while start.elapsed() < Duration::from_millis(100) {
            driver
                .decapsulate(batch)
                .into_iter()
                .try_for_each(|secret| secret.map(drop))?;
            items += batch.len();
        }
        Ok(items)
    };
    let items: Result<usize, Error> = thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("drivers do not panic"))
            .sum()
    });
    Ok(items? as f64 / start.elapsed().as_secs_f64())
}
