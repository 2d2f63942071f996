//! One caller floods a single worker with ten times what it can do, while another asks for little.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use kemd_core::Algorithm;

use super::idle::idle_memory;
use super::report::Report;
use super::rig::Rig;
use crate::load::{Load, Mode, parse_duration};

#[derive(Args)]
pub(super) struct Options {
    /// One whose decapsulation costs far more than sending its ciphertext
    #[arg(long, default_value = "x-wing")]
    algorithm: Algorithm,
    /// kemd's back end; "portable" makes most algorithms costlier
    #[arg(long, default_value = "auto")]
    backend: String,
    /// How long the flood lasts
    #[arg(long, default_value = "15s", value_parser = parse_duration)]
    duration: Duration,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let Options {
        algorithm,
        backend,
        duration,
    } = options;
    let kemd = rig
        .kemd("kemd", &[("KEMD_WORKERS", "1"), ("KEMD_BACKEND", &backend)])
        .await?;
    let workload = kemd.workload(algorithm, 1).await?;
    let flat_out = Load::new(Mode::Batch, Duration::from_secs(5));
    let capacity = flat_out
        .run(&kemd.target, &workload)
        .await?
        .all_served()?
        .goodput();

    // More in flight than the queue holds, so that the server must refuse.
    let flood = Load {
        connections: 4,
        in_flight: NonZero::new(256),
        rate: NonZero::new((FACTOR * capacity).ceil() as u32),
        ..Load::new(Mode::Batch, duration)
    };
    let quiet = Load {
        rate: NonZero::new(50),
        ..Load::new(Mode::Unary, duration)
    };
    let (flood, quiet) = tokio::try_join!(
        flood.run(&kemd.target, &workload),
        quiet.run(&kemd.other_callers_target, &workload)
    )?;

    report.heading(format!("{algorithm} on one worker, flooded with batches"));
    report.note("capacity", capacity, "items/s");
    report.at_least(
        "load offered",
        flood.answered() as f64 / duration.as_secs_f64() / capacity,
        "times",
        0.99 * FACTOR,
    );
    for (reason, &items) in &flood.refused {
        report.note(&format!("refused as {reason}"), items as f64, "items");
    }
    // This counts the time that the queue takes to drain, so the backlog is no bonus.
    report.at_least(
        "goodput against capacity",
        100.0 * flood.goodput() / capacity,
        "%",
        80.0,
    );
    report.at_most(
        "peak memory (limits.buffer_size plus idle)",
        kemd.process.peak_memory()?,
        "MB",
        BUFFERED + idle_memory(rig),
    );

    report.heading("A quiet caller beside the flood");
    let asked = quiet.answered() + quiet.unsent;
    report.at_least(
        "served",
        100.0 * quiet.verified as f64 / asked as f64,
        "%",
        100.0,
    );
    report.note("median latency", quiet.latency_micros(0.5) / 1e3, "ms");
    report.note("p99 latency", quiet.latency_micros(0.99) / 1e3, "ms");
    Ok(())
}

const FACTOR: f64 = 10.0;
/// The default of `limits.buffer_size`, in MB.
const BUFFERED: f64 = 256.0 * 1.048_576;
