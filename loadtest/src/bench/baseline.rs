//! Server CPU per item against another build of kemd. The two take turns.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use kemd_core::Algorithm;

use super::cpu::sample;
use super::report::{Report, least};
use super::rig::Rig;
use crate::load::Mode;

#[derive(Args)]
pub(super) struct Options {
    /// The other kemd program
    baseline: PathBuf,
    /// The key's algorithm
    #[arg(long, default_value_t)]
    algorithm: Algorithm,
    /// Samples of 200 ms for each figure
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    // With its own defaults, since it may lack the `isolation` setting.
    let other = Rig::new(Some(options.baseline), true)?;
    let mut servers = Vec::new();
    for rig in [&other, rig] {
        let kemd = rig.kemd("kemd", &[]).await?;
        servers.push((kemd.workload(options.algorithm, 1).await?, kemd));
    }
    for mode in Mode::ALL {
        let mut costs = [const { Vec::new() }; 2];
        for _ in 0..options.rounds {
            for ((workload, kemd), costs) in servers.iter().zip(&mut costs) {
                costs.push(sample(kemd, mode, workload).await?.micros);
            }
        }
        let [baseline, kemd] = costs.map(least);
        report.heading(format!("{}, {mode}: CPU per item", options.algorithm));
        report.note("baseline", baseline, "µs");
        match mode {
            Mode::Unary => report.note("kemd", kemd, "µs"),
            Mode::Batch | Mode::Stream => report.at_most("kemd", kemd, "µs", baseline / 2.0),
        }
    }
    Ok(())
}
