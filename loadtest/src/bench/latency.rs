//! The latency of unary calls, beside the floor's under the same load.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};
use kemd_core::Algorithm;

use super::kernel::Kernel;
use super::report::{Report, greatest, least, median};
use super::rig::Rig;
use crate::load::{Load, Mode};

#[derive(Args)]
pub(super) struct Options {
    /// The key's algorithm
    #[arg(long, default_value_t)]
    algorithm: Algorithm,
    /// One-second samples of each figure
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let Options { algorithm, rounds } = options;
    let (kemd, floor) = (rig.kemd("kemd", &[]).await?, rig.floor().await?);
    let (kernel, workload) = (Kernel::new(algorithm)?, kemd.workload(algorithm, 1).await?);
    let busy = Load::new(Mode::Unary, Duration::from_secs(1));
    // The given quantile of each round, for the floor and for kemd in turn.
    let compare = async |load: Load, quantile: f64| {
        let (mut floors, mut kemds) = (Vec::new(), Vec::new());
        for _ in 0..rounds {
            let tally = load.run(&floor.target, &workload.for_floor()).await?;
            floors.push(tally.all_served()?.latency_micros(quantile));
            let tally = load.run(&kemd.target, &workload).await?;
            kemds.push(tally.all_served()?.latency_micros(quantile));
        }
        anyhow::Ok((floors, kemds))
    };

    let (floors, kemds) = compare(
        Load {
            in_flight: NonZero::new(1),
            ..busy
        },
        0.5,
    )
    .await?;
    let (kernel, lone_floor) = (
        least((0..rounds).map(|_| kernel.micros(Mode::Unary))),
        least(floors),
    );
    report.heading(format!(
        "{algorithm}, one request in flight: median latency"
    ));
    report.note("kernel", kernel, "µs");
    report.note("floor", lone_floor, "µs");
    let allowed = (lone_floor + kernel + 30.0) * if rig.is_isolated { 1.5 } else { 1.0 };
    report.at_most("kemd", least(kemds), "µs", allowed);

    let mut rates = Vec::new();
    for _ in 0..rounds {
        rates.push(
            busy.run(&kemd.target, &workload)
                .await?
                .all_served()?
                .goodput(),
        );
    }
    let peak = greatest(rates);
    let (floors, kemds) = compare(
        Load {
            rate: NonZero::new((peak / 2.0).ceil() as u32),
            ..busy
        },
        0.99,
    )
    .await?;
    // The best round would hide the very tail that a p99 is there to show.
    report.heading(format!(
        "{algorithm}, half of peak load at a fixed rate: p99 latency"
    ));
    report.note("kemd's peak", peak, "calls/s");
    report.note("floor, median round", median(&floors), "µs");
    report.at_most("kemd, median round", median(&kemds), "µs", 2000.0);
    report.note("kemd, worst round", greatest(kemds), "µs");
    Ok(())
}
