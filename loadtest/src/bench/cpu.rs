//! Server CPU per item. The kernel, the floor and kemd take turns, and the best of each is kept.

use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};
use kemd_core::Algorithm;

use super::kernel::Kernel;
use super::report::{Report, greatest, least};
use super::rig::{Rig, Server};
use crate::load::{Load, Mode, Workload};

#[derive(Args)]
pub(super) struct Options {
    /// Repeat to measure several
    #[arg(long = "algorithm", value_name = "NAME", default_value = "ml-kem-768")]
    algorithms: Vec<Algorithm>,
    /// Samples of each server in each mode
    #[arg(long, default_value_t = 40, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

/// The options of the other benchmarks that take these samples.
#[derive(Args)]
pub(super) struct Sampling {
    /// The key's algorithm
    #[arg(long, default_value_t)]
    pub(super) algorithm: Algorithm,
    /// Samples of 200 ms for each figure
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    pub(super) rounds: u32,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let (kemd, floor) = (rig.kemd("kemd", &[]).await?, rig.floor().await?);
    for algorithm in options.algorithms {
        let (kernel, workload) = (Kernel::new(algorithm)?, kemd.workload(algorithm, 1).await?);
        for mode in Mode::ALL {
            let (mut kernels, mut floors, mut kemds) = (Vec::new(), Vec::new(), Vec::new());
            for _ in 0..options.rounds {
                kernels.push(kernel.micros(mode));
                floors.push(sample(&floor, mode, &workload.for_floor()).await?);
                kemds.push(sample(&kemd, mode, &workload).await?);
            }
            let cost = |samples: &[Sample]| least(samples.iter().map(|sample| sample.micros));
            let (kernel, floor, kemd) = (least(kernels), cost(&floors), cost(&kemds));
            let floors_allowed = match (mode, rig.is_isolated) {
                (Mode::Unary, false) => 1.5,
                (Mode::Unary, true) | (_, false) => 2.0,
                (_, true) => 3.0,
            };

            report.heading(format!("{algorithm}, {mode}: CPU per item"));
            report.note("kernel", kernel, "µs");
            report.note("floor", floor, "µs");
            report.at_most("kemd", kemd, "µs", kernel + floors_allowed * floor);
            report.note("kemd, less the kernel", (kemd - kernel) / floor, "floors");
            report.note(
                "kemd's throughput",
                greatest(kemds.iter().map(|sample| sample.rate)),
                "items/s",
            );
        }
    }
    Ok(())
}

pub(super) struct Sample {
    pub(super) micros: f64,
    rate: f64,
}

pub(super) async fn sample(server: &Server, mode: Mode, workload: &Workload) -> Result<Sample> {
    let before = server.process.cpu_time()?;
    let tally = Load::new(mode, SAMPLE_TIME)
        .run(&server.target, workload)
        .await?
        .all_served()?;
    Ok(Sample {
        micros: tally.micros_per_item(server.process.cpu_time()? - before),
        rate: tally.goodput(),
    })
}

/// Short, so that some samples fall between the machine's slow spells, as the kernel's do.
pub(super) const SAMPLE_TIME: Duration = Duration::from_millis(200);
