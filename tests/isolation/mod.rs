//! The key process and the devices' processes. `.ci/run isolation` runs what needs root or Landlock.

mod alone;
mod confinement;
mod devices;
mod memory;
mod restarts;
mod socket;

use kemd_proto::v1;

use crate::harness::{Kemd, Process, Sample, eventually};

/// A server with a key process, whatever the environment says.
fn isolated(kemd: Kemd) -> Kemd {
    kemd.with("isolation", "process")
}

fn process(kemd: &Kemd, name: &str) -> Process {
    Process(kemd.pid()).find(name).expect(name)
}

/// The names of the protections that the status reports in force.
async fn in_force(kemd: &Kemd) -> Vec<String> {
    let status = kemd.client().await.call(v1::GetStatusRequest {}).await;
    let protections = status.unwrap().protections.into_iter();
    (protections.filter(|it| it.in_force).map(|it| it.name)).collect()
}

/// Waits until the sample is served. Until then, the only outcome allowed is a retryable one.
async fn recovers(kemd: &Kemd, sample: &Sample) {
    let client = kemd.client().await;
    eventually("the key is served again", async || {
        let outcome = sample.outcome(&client).await;
        assert!(["OK", UNAVAILABLE].contains(&&*outcome), "{outcome}");
        outcome == "OK"
    })
    .await;
}

const UNAVAILABLE: &str = "DEVICE_UNAVAILABLE";
