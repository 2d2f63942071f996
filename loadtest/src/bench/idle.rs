//! Memory at rest.

use std::time::Duration;

use anyhow::Result;
use kemd_core::Algorithm;
use tokio::time::sleep;

use super::report::Report;
use super::rig::{Rig, round_trip};

/// The most that a server at rest may take, in MB. Other benchmarks allow it on top of their bound.
pub(super) const IDLE_MEMORY: f64 = 30.0;

pub(super) async fn run(rig: &Rig, report: &mut Report) -> Result<()> {
    let kemd = rig.kemd("kemd", &[]).await?;
    report.heading("Resident memory at rest");
    sleep(SETTLE).await;
    report.at_most("after start-up", kemd.process.memory()?, "MB", IDLE_MEMORY);

    let client = kemd.client().await?;
    client.create_key("idle", Algorithm::default()).await?;
    round_trip(&client, "idle").await?;
    sleep(SETTLE).await;
    report.at_most(
        "after making and using a key",
        kemd.process.memory()?,
        "MB",
        IDLE_MEMORY,
    );
    Ok(())
}

const SETTLE: Duration = Duration::from_secs(3);
