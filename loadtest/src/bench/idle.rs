//! Memory at rest.

use std::time::Duration;

use anyhow::Result;
use kemd_core::Algorithm;
use tokio::time::sleep;

use super::report::Report;
use super::rig::{Rig, round_trip};

/// The most that a server at rest may take, in MB. Other benchmarks allow it on top of their bound.
pub(super) fn idle_memory(rig: &Rig) -> f64 {
    if rig.is_isolated {
        IDLE_MEMORY_ISOLATED
    } else {
        IDLE_MEMORY
    }
}

pub(super) async fn run(rig: &Rig, report: &mut Report) -> Result<()> {
    let kemd = rig.kemd("kemd", &[]).await?;
    report.heading("Resident memory at rest");
    sleep(SETTLE).await;
    report.at_most(
        "after start-up",
        kemd.process.memory()?,
        "MB",
        idle_memory(rig),
    );

    let client = kemd.client().await?;
    client.create_key("idle", Algorithm::default()).await?;
    round_trip(&client, "idle").await?;
    sleep(SETTLE).await;
    report.at_most(
        "after making and using a key",
        kemd.process.memory()?,
        "MB",
        idle_memory(rig),
    );
    Ok(())
}

const IDLE_MEMORY: f64 = 30.0;
pub(super) const IDLE_MEMORY_ISOLATED: f64 = 45.0;
pub(super) const SETTLE: Duration = Duration::from_secs(3);
