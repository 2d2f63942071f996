//! kill -9 at arbitrary points: whatever was acknowledged is still there.

use std::process::Stdio;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use kemd_proto::{Client, v1};
use tokio::time::sleep;

use crate::harness::{Kemd, Sample, create};

macro_rules! on_both {
    ($($case:ident),*) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $case() {
                super::$case(super::Kemd::new()).await;
            })*
        }
        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs the PostgreSQL server of .ci/run"]
            async fn $case() {
                super::$case(super::Kemd::new().on_postgres().await).await;
            })*
        }
    };
}

on_both!(in_create_and_rotate, in_master_key_rotation, in_restore);

/// Up to `longest` milliseconds, spread evenly over the rounds. The scheduler adds the rest of the chance.
fn pause(round: u32, longest: f64) -> Duration {
    Duration::from_secs_f64((f64::from(round) * 0.618_034).fract() * longest / 1000.0)
}

async fn fill(client: &Client, count: usize) -> Vec<Sample> {
    let one = |index| async move {
        let key = create(client, &format!("k{index}"), "ml-kem-512").await;
        Sample::of(client, &key.name).await
    };
    stream::iter(0..count).then(one).collect().await
}

async fn all_decapsulate(client: &Client, samples: &[Sample]) {
    for sample in samples {
        assert_eq!(sample.outcome(client).await, "OK");
    }
}

async fn in_create_and_rotate(mut kemd: Kemd) {
    let mut acknowledged = Vec::new();
    for round in 1..=8 {
        kemd.start();
        let client = kemd.client().await;
        let name = |index| format!("r{round}-{index}");
        acknowledged.push((create(&client, &name(0), "ml-kem-512").await.name, 1));
        let write = async {
            for index in 1.. {
                let created = client.call(v1::CreateKeyRequest {
                    name: name(index),
                    ..Default::default()
                });
                let rotated = client.call(v1::RotateKeyRequest {
                    name: name(0),
                    ..Default::default()
                });
                let results: [_; 2] = tokio::join!(created, rotated).into();
                acknowledged.extend(
                    results
                        .iter()
                        .flatten()
                        .map(|key| (key.name.clone(), key.latest_version)),
                );
                if results.iter().any(Result::is_err) {
                    break;
                }
            }
        };
        tokio::join!(write, async {
            sleep(pause(round, 150.0)).await;
            kemd.kill();
        });
    }

    kemd.start();
    let client = kemd.client().await;
    for (name, version) in acknowledged {
        let sent = client
            .call(v1::EncapsulateRequest {
                name: name.clone(),
                version,
            })
            .await
            .unwrap();
        let received = client
            .call(v1::DecapsulateRequest {
                name,
                version,
                ciphertext: sent.ciphertext,
                ..Default::default()
            })
            .await;
        assert_eq!(received.unwrap().shared_secret, sent.shared_secret);
    }
    // Nor is any change half made: each version has its line of history.
    for key in client
        .call(v1::ListKeysRequest {
            page_size: 1000,
            ..Default::default()
        })
        .await
        .unwrap()
        .keys
    {
        let history = client
            .call(v1::ListKeyEventsRequest {
                name: key.name,
                page_size: 1000,
                ..Default::default()
            })
            .await;
        assert_eq!(history.unwrap().events.len(), key.latest_version as usize);
    }
}

async fn in_master_key_rotation(mut kemd: Kemd) {
    kemd.start();
    let samples = fill(&kemd.client().await, 40).await;
    let mut interrupted = 0;
    for round in 1..=6 {
        kemd.ctl("master-key generate");
        let client = kemd.client().await;
        client.call(v1::RotateMasterKeyRequest {}).await.unwrap();
        let _ = tokio::join!(client.call(v1::RewrapRecordsRequest::default()), async {
            sleep(pause(round, 60.0)).await;
            kemd.kill();
        });
        kemd.start();
        let client = kemd.client().await;
        interrupted += client
            .call(v1::GetMasterKeyStatusRequest {})
            .await
            .unwrap()
            .pending_records
            .min(1);
        all_decapsulate(&client, &samples).await;
    }
    assert!(interrupted > 0, "no rotation was caught half-way");

    kemd.ctl("master-key generate");
    kemd.ctl("master-key rotate");
    let client = kemd.client().await;
    assert_eq!(
        client
            .call(v1::GetMasterKeyStatusRequest {})
            .await
            .unwrap()
            .pending_records,
        0
    );
    all_decapsulate(&client, &samples).await;
}

async fn in_restore(mut target: Kemd) {
    let source = Kemd::new().started();
    let samples = fill(&source.client().await, 40).await;
    source.ctl("backup recovery-key --out recovery.pem");
    source.ctl("backup create --out backup");
    let mut restore = target.kemctl();
    restore
        .args(["--yes", "backup", "restore"])
        .arg(source.path("backup"))
        .arg("--recovery-key")
        .arg(source.path("recovery.pem"));
    restore.stdout(Stdio::null()).stderr(Stdio::null());

    // Each attempt gets a little longer, until one leaves keys behind: and then it must be all of them.
    for round in 0.. {
        assert!(round < 60, "no restore ever finished");
        let mut child = restore.spawn().unwrap();
        sleep(Duration::from_secs_f64(0.01 * 1.25_f64.powi(round))).await;
        child.kill().unwrap();
        let status = child.wait().unwrap();
        // An exit of its own is success, or the refusal of a store that a killed attempt had filled.
        if status.code().is_some() {
            assert!(round > 0, "no restore was interrupted");
            break;
        }
    }
    target.start();
    all_decapsulate(&target.client().await, &samples).await;
}
