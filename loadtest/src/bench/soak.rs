//! Memory under a long load of unary calls, batches and a stream, all at once.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use futures_util::future::try_join_all;
use kemd_core::Algorithm;

use super::report::{Report, median};
use super::rig::Rig;
use crate::load::{Load, Mode, parse_duration};

#[derive(Args)]
pub(super) struct Options {
    /// The algorithm of the 16 keys
    #[arg(long, default_value = "rlizard-cat1")]
    algorithm: Algorithm,
    /// How long the load lasts
    #[arg(long, default_value = "10m", value_parser = parse_duration)]
    duration: Duration,
    /// Items a second in each of the three modes [default: peak load]
    #[arg(long)]
    rate: Option<NonZero<u32>>,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let Options {
        algorithm,
        duration,
        rate,
    } = options;
    let kemd = rig.kemd("kemd", &[]).await?;
    let workload = kemd.workload(algorithm, 16).await?;
    report.heading(format!(
        "{algorithm}, {}: resident memory",
        humantime::format_duration(duration)
    ));

    let loads = Mode::ALL.map(|mode| {
        Load {
            rate,
            ..Load::new(mode, duration)
        }
        .run(&kemd.target, &workload)
    });
    let watch = async {
        let mut medians = Vec::new();
        for tenth in 1..=10 {
            let mut samples = Vec::new();
            for _ in 0..SAMPLES {
                tokio::time::sleep(duration / 10 / SAMPLES).await;
                samples.push(kemd.process.memory()?);
            }
            report.note(&format!("median in tenth {tenth}"), median(&samples), "MB");
            medians.push(median(&samples));
        }
        Ok(medians)
    };
    let (tallies, medians) = tokio::try_join!(try_join_all(loads), watch)?;

    for (mode, tally) in Mode::ALL.into_iter().zip(tallies) {
        report.note(
            &format!("{mode}, verified"),
            tally.all_served()?.goodput(),
            "items/s",
        );
    }
    // The first tenth is warm-up. "Flat" allows for the allocator's ebb and flow.
    let growth = median(&medians[7..]) / median(&medians[1..4]) - 1.0;
    report.at_most(
        "growth from tenths 2-4 to tenths 8-10",
        100.0 * growth,
        "%",
        5.0,
    );
    report.at_most("peak", kemd.process.peak_memory()?, "MB", 100.0);
    Ok(())
}

const SAMPLES: u32 = 15;
