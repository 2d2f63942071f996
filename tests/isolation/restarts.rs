//! The key process dies, hangs, or loses its kemd.

use std::cell::Cell;

use futures_util::future::join_all;
use kemd_proto::Client;
use kemd_proto::v1::{self, decapsulate_result::Outcome};
use rustix::process::Signal;

use super::{UNAVAILABLE, isolated, process, recovers};
use crate::harness::{Kemd, Process, Sample, create, eventually};

#[tokio::test]
async fn kill_9_under_load_gives_retryable_errors_and_no_wrong_secret() {
    let kemd = isolated(Kemd::new()).started();
    let client = kemd.client().await;
    // Of one algorithm, so that a handle that reached the wrong key would give a wrong secret.
    let mut samples = Vec::new();
    for name in ["a", "b", "c", "d"] {
        create(&client, name, "ml-kem-768").await;
        samples.push(Sample::of(&client, name).await);
    }

    let (is_sending, served, refused) = (Cell::new(true), Cell::new(0), Cell::new(0));
    let traffic = samples.iter().map(async |sample| {
        while is_sending.get() {
            for outcome in [sample.outcome(&client).await, batch(&client, sample).await] {
                assert!(["OK", UNAVAILABLE].contains(&&*outcome), "{outcome}");
                (if outcome == "OK" { &served } else { &refused }).update(|count| count + 1);
            }
        }
    });
    let faults = async {
        for name in ["kemd-keys", "kemd-supervisor", "kemd-keys"] {
            let (before, keys) = (served.get(), process(&kemd, "kemd-keys"));
            eventually("there is load", async || served.get() > before + 8).await;
            process(&kemd, name).signal(Signal::KILL);
            eventually("the key process ends", async || keys.has_ended()).await;
            for sample in &samples {
                recovers(&kemd, sample).await;
            }
        }
        is_sending.set(false);
    };
    tokio::join!(join_all(traffic), faults);
    assert!(refused.get() > 0);
    create(&client, "after", "x-wing").await;
    eventually("the restarts are counted", async || {
        kemd.metric("kemd_device_resets_total", &[]) > 0.0 && kemd.is_ready()
    })
    .await;
}

#[tokio::test]
async fn a_key_process_that_hangs_is_replaced_even_while_the_master_key_file_is_broken() {
    let kemd = isolated(Kemd::new()).started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let sample = Sample::of(&client, "k").await;
    assert_eq!(sample.outcome(&client).await, "OK");

    kemd.write("data/master.key", "broken");
    let hung = process(&kemd, "kemd-keys");
    hung.signal(Signal::STOP);
    eventually("it is killed", async || {
        let outcome = sample.outcome(&client).await;
        assert!(["OK", UNAVAILABLE].contains(&&*outcome), "{outcome}");
        hung.has_ended()
    })
    .await;
    recovers(&kemd, &sample).await;
    assert!(kemd.log().contains("was silent"));
}

#[tokio::test]
async fn no_process_outlives_kemd() {
    for signal in [Signal::KILL, Signal::TERM] {
        let mut kemd = isolated(Kemd::new()).started();
        let family = Process(kemd.pid()).family();
        assert_eq!(family.len(), 3);
        // Not even one that cannot notice.
        process(&kemd, "kemd-keys").signal(Signal::STOP);
        kemd.signal(signal);
        kemd.wait().await;
        eventually("all end", async || family.iter().all(|it| it.has_ended())).await;
    }
}

#[tokio::test]
async fn a_stop_signal_to_every_process_leaves_the_keys_for_the_drain() {
    let kemd = isolated(Kemd::new()).with("timeouts.drain_delay", "1h");
    let kemd = kemd.started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let (sample, family) = (Sample::of(&client, "k").await, Process(kemd.pid()).family());
    family.iter().for_each(|it| it.signal(Signal::TERM));
    eventually("the drain begins", async || !kemd.is_ready()).await;
    assert_eq!(sample.outcome(&client).await, "OK");
    assert_eq!(Process(kemd.pid()).family(), family);
}

/// "OK", or the reason for a refusal. A wrong secret fails the test.
async fn batch(client: &Client, sample: &Sample) -> String {
    let request = v1::BatchDecapsulateRequest {
        name: sample.request.name.clone(),
        items: vec![sample.item(); 100],
    };
    let results = match client.call(request).await {
        Ok(reply) => reply.results,
        Err(error) => return error.reason().unwrap().into(),
    };
    let mut outcome = "OK".into();
    for result in results {
        match result.outcome.unwrap() {
            Outcome::SharedSecret(secret) => assert!(secret == sample.secret, "wrong secret"),
            Outcome::Error(error) => outcome = error.reason,
        }
    }
    outcome
}
