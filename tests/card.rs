//! Keys on the simulated FPGA card, through the running service.

mod board;
mod exposure;
mod lizard;
mod sealed;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::env;

use kemd_proto::Client;
use kemd_proto::v1::{self, decapsulate_result::Outcome};
use rustix::process::Signal;

use crate::harness::{Kemd, Process, Sample, eventually};

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn card_keys_are_served_by_the_card_before_and_after_a_restart() {
    let mut kemd = start();
    let client = kemd.client().await;
    let mut samples = Vec::new();
    for set in ["rlizard-cat1", "rlizard-cat5", "ml-kem-512", "ml-kem-1024"] {
        kemd.ctl(&format!(
            "key create {set} --algorithm {set} --placement card"
        ));
        samples.push(Sample::of(&client, set).await);
    }
    let refusal = kemd.run("key create other --algorithm x-wing --placement card", b"");
    assert!(
        String::from_utf8_lossy(&refusal.stderr).contains("does not support"),
        "{refusal:?}"
    );

    for restarted in [false, true] {
        let client = kemd.client().await;
        for sample in &samples {
            assert_eq!(sample.outcome(&client).await, "OK");
        }
        let card = status(&client).await;
        assert_eq!(
            (card.healthy, card.slots, card.decapsulations),
            (true, 8, 4)
        );
        // A new key leaves its slot once more, when the store's next poll reports it as changed.
        eventually("each key has a slot", async || {
            !restarted || status(&client).await.slots_used == 4
        })
        .await;
        assert_eq!(
            kemd.metric("kemd_device_decapsulations_total", &[CARD]),
            4.0
        );
        assert!(String::from_utf8_lossy(&kemd.run("status", b"").stdout).contains("card0"));
        assert!(kemd.stop().await.success());
        kemd.start();
    }
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn auto_fills_the_card_and_spills_the_rest() {
    let kemd = start();
    let client = kemd.client().await;
    let samples = samples(&kemd, "auto", 4).await;
    let batch: Vec<_> = samples.iter().cycle().take(200).cloned().collect();
    assert_eq!(
        outcomes(&client, &batch).await,
        BTreeSet::from(["OK".into()])
    );

    let on_card = status(&client).await.decapsulations;
    let spilled = kemd.metric("kemd_fallback_items_total", &["cause=\"full\""]) as u64;
    assert!(
        on_card > 0 && spilled > 0 && on_card + spilled == 200,
        "{on_card} + {spilled}"
    );
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn an_ml_kem_key_without_a_seed_stays_in_software() {
    let kemd = start();
    kemd.write(
        "expanded",
        include_bytes!("fixtures/keys/openssl-priv-only.key"),
    );
    let refusal = kemd.run("key import k --in expanded --placement card", b"");
    assert!(
        String::from_utf8_lossy(&refusal.stderr).contains("only as its seed"),
        "{refusal:?}"
    );
    kemd.ctl("key import k --in expanded --placement auto");
    let client = kemd.client().await;
    assert_eq!(Sample::of(&client, "k").await.outcome(&client).await, "OK");
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn a_hung_card_is_survived() {
    survives(Signal::STOP).await;
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn a_reset_in_mid_batch_is_survived() {
    survives(Signal::USR1).await;
}

#[tokio::test]
#[ignore = "needs the simulated card"]
async fn a_killed_simulator_is_survived() {
    survives(Signal::KILL).await;
}

#[test]
fn a_misconfigured_card_stops_the_server_and_a_dead_one_does_not() {
    let mut kemd = Kemd::new().with("card.devices", "pci:1");
    let check = kemd.command().arg("check").output().unwrap();
    assert!(
        String::from_utf8_lossy(&check.stderr).contains("mmap:PATH"),
        "{check:?}"
    );

    let device = kemd.path("device");
    kemd.set("card.devices", format!("mmap:{}", device.display()));
    assert!(kemd.try_start().unwrap_err().contains("cannot be opened"));

    // A PCIe device that does not answer reads as all ones.
    kemd.write("device", [0xff; 4096]);
    kemd.start();
    assert!(kemd.is_ready());
    assert_eq!(kemd.metric("kemd_device_up", &[CARD]), 0.0);
    assert!(kemd.metric("kemd_device_faults_total", &[CARD]) > 0.0);
}

/// Signals the simulator under batches for a `card` key and an `auto` key.
async fn survives(signal: Signal) {
    let kemd = start();
    let client = kemd.client().await;
    let (pinned, auto) = (
        samples(&kemd, "card", 16).await,
        samples(&kemd, "auto", 16).await,
    );

    let (sending, refused) = (Cell::new(true), Cell::new(false));
    let pinned_traffic = async {
        while sending.get() {
            let seen = outcomes(&client, &pinned).await;
            refused.set(refused.get() || seen.contains("DEVICE_UNAVAILABLE"));
        }
    };
    let auto_traffic = async {
        while sending.get() {
            assert_eq!(
                outcomes(&client, &auto).await,
                BTreeSet::from(["OK".into()])
            );
        }
    };
    let fault = async {
        eventually("the card is busy", async || {
            status(&client).await.decapsulations > 4
        })
        .await;
        let simulator = Process(kemd.pid()).find("kemd-card-sim");
        simulator.unwrap().signal(signal);
        eventually(
            "the card key is refused and the auto key falls back",
            async || {
                refused.get()
                    && kemd.metric("kemd_fallback_items_total", &["cause=\"failed\""]) > 0.0
            },
        )
        .await;
        sending.set(false);
    };
    tokio::join!(pinned_traffic, auto_traffic, fault);
    assert!(kemd.is_ready());

    eventually("the card returns, with no traffic", async || {
        status(&client).await.resets > 0
    })
    .await;
    let before = status(&client).await;
    assert!(before.healthy && before.faults > 0);
    for batch in [&pinned, &auto] {
        assert_eq!(
            outcomes(&client, batch).await,
            BTreeSet::from(["OK".into()])
        );
    }
    assert_eq!(
        status(&client).await.decapsulations,
        before.decapsulations + 32
    );
}

fn start() -> Kemd {
    let simulator = env::var("KEM_CARD_SIMULATOR").expect("set by hsm-driver/rtl/check");
    // Longer than the default, because the simulator competes with other tests for the CPU.
    let kemd = Kemd::new().with("card.timeout", "4s");
    kemd.with("card.devices", format!("sim:{simulator}"))
        .started()
}

/// Ciphertexts for a new key that is named after its placement.
async fn samples(kemd: &Kemd, placement: &str, count: usize) -> Vec<Sample> {
    kemd.ctl(&format!(
        "key create {placement} --algorithm rlizard-cat1 --placement {placement}"
    ));
    let (client, mut samples) = (kemd.client().await, Vec::new());
    for _ in 0..count {
        samples.push(Sample::of(&client, placement).await);
    }
    samples
}

/// "OK" and the reasons seen in one batch. A wrong secret or a final error fails the test.
async fn outcomes(client: &Client, batch: &[Sample]) -> BTreeSet<String> {
    let request = v1::BatchDecapsulateRequest {
        name: batch[0].request.name.clone(),
        items: batch.iter().map(Sample::item).collect(),
    };
    let results = match client.call(request).await {
        Ok(reply) => reply.results,
        Err(error) => {
            assert!(error.is_retryable(), "{error}");
            return BTreeSet::from([error.reason().unwrap().into()]);
        }
    };
    assert_eq!(results.len(), batch.len());
    let outcome = |(result, sample): (v1::DecapsulateResult, &Sample)| match result.outcome.unwrap()
    {
        Outcome::SharedSecret(secret) => {
            assert!(secret == sample.secret, "wrong secret");
            "OK".into()
        }
        Outcome::Error(error) => {
            assert!(error.retryable, "{error:?}");
            error.reason
        }
    };
    results.into_iter().zip(batch).map(outcome).collect()
}

async fn status(client: &Client) -> v1::Device {
    let devices = client.call(v1::GetStatusRequest {}).await.unwrap().devices;
    devices
        .into_iter()
        .find(|device| device.driver == "card")
        .unwrap()
}

const CARD: &str = "driver=\"card\"";
