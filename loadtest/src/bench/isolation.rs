//! What the key process costs. A server with one and a server with none take turns.

use std::num::NonZero;
use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::cpu::{Sampling, sample};
use super::idle::{IDLE_MEMORY_ISOLATED, SETTLE};
use super::report::{Report, least};
use super::rig::Rig;
use crate::load::{Load, Mode};

pub(super) async fn run(options: Sampling, rig: &Rig, report: &mut Report) -> Result<()> {
    let Sampling { algorithm, rounds } = options;
    let start = async |isolation| {
        let kemd = (rig.kemd(isolation, &[("KEMD_ISOLATION", isolation)])).await?;
        let workload = kemd.workload(algorithm, 1).await?;
        anyhow::Ok((kemd, workload))
    };
    let (none, process) = (start("none").await?, start("process").await?);
    let floor = (rig.floor().await?, none.1.for_floor());

    sleep(SETTLE).await;
    report.heading("Resident memory at rest, of all processes");
    report.note(NONE, none.0.process.memory()?, "MB");
    let memory = process.0.process.memory()?;
    report.at_most(PROCESS, memory, "MB", IDLE_MEMORY_ISOLATED);

    for mode in Mode::ALL {
        let mut costs = [const { Vec::new() }; 3];
        for _ in 0..rounds {
            for ((server, workload), costs) in [&floor, &none, &process].iter().zip(&mut costs) {
                costs.push(sample(server, mode, workload).await?.micros);
            }
        }
        let [floor, none, process] = costs.map(least);
        report.heading(format!("{algorithm}, {mode}: CPU per item"));
        report.note("floor", floor, "µs");
        report.note(NONE, none, "µs");
        let floors_allowed = if mode == Mode::Unary { 0.5 } else { 1.0 };
        report.at_most(PROCESS, process, "µs", none + floors_allowed * floor);
    }

    let lone = Load {
        in_flight: NonZero::new(1),
        ..Load::new(Mode::Unary, Duration::from_millis(200))
    };
    let mut medians = [const { Vec::new() }; 2];
    for _ in 0..rounds {
        for ((server, workload), medians) in [&none, &process].iter().zip(&mut medians) {
            let tally = lone.run(&server.target, workload).await?;
            medians.push(tally.all_served()?.latency_micros(0.5));
        }
    }
    let [none, process] = medians.map(least);
    report.heading(format!(
        "{algorithm}, one request in flight: median latency"
    ));
    report.note(NONE, none, "µs");
    report.at_most(PROCESS, process, "µs", 1.5 * none);
    Ok(())
}

const NONE: &str = "isolation = \"none\"";
const PROCESS: &str = "isolation = \"process\"";
