//! Several servers on one PostgreSQL database.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use kemd_proto::{Client, v1};
use serde_json::json;

use crate::harness::{Kemd, Sample, act, create, eventually, pg_ctl, reason, rotate};

/// Three replicas, started at the same moment on an empty database.
async fn cluster(first: Kemd) -> ([Kemd; 3], Vec<Client>) {
    let first = first.on_postgres().await;
    let mut replicas = [first.replica(), first.replica(), first];
    replicas
        .iter_mut()
        .for_each(|replica| replica.spawn(replica.command()));
    replicas
        .iter_mut()
        .for_each(|replica| replica.wait_until_live().unwrap());
    let clients = join_all(replicas.iter().map(Kemd::client)).await;
    (replicas, clients)
}

/// Until `done`, encapsulates on each replica and decapsulates on the next. Returns the samples.
async fn load(clients: &[Client], done: &Cell<bool>) -> Vec<Sample> {
    let worker = |index: usize| async move {
        let mut samples = Vec::new();
        while !done.get() {
            let sample = Sample::of(&clients[index % 3], "k").await;
            assert_eq!(sample.outcome(&clients[(index + 1) % 3]).await, "OK");
            samples.push(sample);
        }
        samples
    };
    join_all((0..6).map(worker)).await.concat()
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn postgres_replicas_serve_through_100_rotations() {
    let (_replicas, clients) = cluster(Kemd::new()).await;
    create(&clients[0], "k", "rlizard-cat1").await;
    let done = Cell::new(false);
    let (samples, ()) = tokio::join!(load(&clients, &done), async {
        for round in 0..50 {
            // Two at once on different replicas, so that they also race each other.
            tokio::join!(
                rotate(&clients[round % 3], "k"),
                rotate(&clients[(round + 1) % 3], "k")
            );
        }
        done.set(true);
    });

    assert_eq!(
        clients[2]
            .call(v1::GetKeyRequest { name: "k".into() })
            .await
            .unwrap()
            .primary_version,
        101
    );
    let versions: std::collections::HashSet<_> = samples
        .iter()
        .map(|sample| sample.request.version)
        .collect();
    println!(
        "{} round trips over {} versions",
        samples.len(),
        versions.len()
    );
    assert!(versions.len() >= 10);
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn postgres_notifications_alone_disable_a_version_everywhere() {
    let (replicas, clients) = cluster(
        Kemd::new()
            .with("store.poll_interval", "1h")
            .with("store.max_staleness", "2h"),
    )
    .await;
    create(&clients[0], "k", "ml-kem-768").await;
    let sample = Sample::of(&clients[1], "k").await;
    for client in &clients {
        assert_eq!(sample.outcome(client).await, "OK");
    }
    act(
        &replicas[0],
        "k",
        1,
        "disable",
        json!({"allowPrimary": true}),
    )
    .await;
    for client in &clients {
        eventually("the version is refused", async || {
            sample.outcome(client).await == "VERSION_NOT_ENABLED"
        })
        .await;
    }
    // A refusal is checked against the store, so this needs no waiting.
    act(&replicas[1], "k", 1, "enable", json!({})).await;
    assert_eq!(sample.outcome(&clients[2]).await, "OK");
}

#[tokio::test]
async fn polling_alone_disables_a_version_everywhere() {
    let first = Kemd::new().started();
    let second = first.replica().started();
    create(&first.client().await, "k", "ml-kem-768").await;
    let client = second.client().await;
    let sample = Sample::of(&client, "k").await;
    act(&first, "k", 1, "disable", json!({"allowPrimary": true})).await;
    eventually("the version is refused", async || {
        sample.outcome(&client).await == "VERSION_NOT_ENABLED"
    })
    .await;
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn postgres_replicas_rotate_once_for_each_period() {
    let (replicas, clients) = cluster(Kemd::new()).await;
    replicas[0]
        .http()
        .post("/v1/keys", json!({"name": "k", "rotationPeriod": "2s"}))
        .await;
    let events = async || {
        clients[1]
            .call(v1::ListKeyEventsRequest {
                name: "k".into(),
                ..Default::default()
            })
            .await
            .unwrap()
            .events
    };
    eventually("three rotations", async || events().await.len() > 3).await;

    let times: Vec<_> = events()
        .await
        .iter()
        .map(|event| event.time.unwrap())
        .map(|time| time.seconds as f64 + f64::from(time.nanos) / 1e9)
        .collect();
    assert!(
        times.windows(2).all(|pair| pair[1] - pair[0] > 1.5),
        "{times:?}"
    );
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn postgres_replicas_serve_through_a_master_key_rotation() {
    let (replicas, clients) = cluster(Kemd::new()).await;
    create(&clients[0], "k", "ml-kem-768").await;
    join_all((0..20).map(|_| rotate(&clients[0], "k"))).await;
    assert_eq!(
        reason(clients[0].call(v1::RotateMasterKeyRequest {}).await),
        "NOT_CONFIGURED"
    );
    replicas[0].ctl("master-key generate");
    for client in &clients {
        assert!(
            client
                .call(v1::GetMasterKeyStatusRequest {})
                .await
                .unwrap()
                .master_keys
                .iter()
                .all(|key| key.loaded)
        );
    }

    let done = Cell::new(false);
    tokio::join!(load(&clients, &done), async {
        clients[0]
            .call(v1::RotateMasterKeyRequest {})
            .await
            .unwrap();
        rotate(&clients[1], "k").await;
        while clients[2]
            .call(v1::RewrapRecordsRequest::default())
            .await
            .unwrap()
            .rewrapped_records
            > 0
        {}
        done.set(true);
    });
    assert_eq!(
        clients[1]
            .call(v1::GetMasterKeyStatusRequest {})
            .await
            .unwrap()
            .pending_records,
        0
    );
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn postgres_can_crash_under_load_and_lose_nothing() {
    let (_replicas, clients) = cluster(Kemd::new()).await;
    create(&clients[0], "k", "ml-kem-768").await;
    for client in &clients {
        Sample::of(client, "k").await;
    }
    let (done, mut acknowledged) = (Cell::new(false), Vec::new());
    let write = async {
        for index in (0..).take_while(|_| !done.get()) {
            match clients[index % 3]
                .call(v1::CreateKeyRequest {
                    name: format!("new-{index}"),
                    ..Default::default()
                })
                .await
            {
                Ok(key) => acknowledged.push(key.name),
                Err(error) => assert!(error.is_retryable(), "{error}"),
            }
        }
    };
    tokio::join!(load(&clients, &done), write, async {
        for _ in 0..2 {
            tokio::time::sleep(Duration::from_secs(2)).await;
            pg_ctl("restart -m immediate").await;
        }
        done.set(true);
    });

    assert!(!acknowledged.is_empty());
    eventually("the store is back", async || {
        clients[0]
            .call(v1::GetKeyRequest { name: "k".into() })
            .await
            .is_ok()
    })
    .await;
    for name in acknowledged {
        assert_eq!(
            Sample::of(&clients[0], &name)
                .await
                .outcome(&clients[0])
                .await,
            "OK"
        );
    }
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn postgres_outage_is_ridden_out_for_the_stated_time() {
    let patient = Kemd::new()
        .with("store.timeout", "2s")
        .on_postgres()
        .await
        .started();
    let strict = patient
        .replica()
        .with("store.max_staleness", "3s")
        .started();
    let clients = [patient.client().await, strict.client().await];
    create(&clients[0], "k", "ml-kem-768").await;
    // Past the notification of the key's creation, which would empty the caches again.
    tokio::time::sleep(Duration::from_secs(2)).await;
    let sample = Sample::of(&clients[0], "k").await;
    for client in &clients {
        assert_eq!(sample.outcome(client).await, "OK");
    }

    pg_ctl("stop -m fast").await;
    eventually("the strict replica turns unready", async || {
        !strict.is_ready()
    })
    .await;
    let unknown = reason(
        clients[0]
            .call(v1::DecapsulateRequest {
                version: 2,
                ..sample.request.clone()
            })
            .await,
    );
    let during = (
        sample.outcome(&clients[0]).await,
        patient.is_ready(),
        sample.outcome(&clients[1]).await,
        strict.probe("/healthz"),
    );
    pg_ctl("start").await;

    assert_eq!(unknown, "STORE_UNAVAILABLE");
    assert_eq!(
        during,
        (
            "OK".into(),
            true,
            "STORE_UNAVAILABLE".into(),
            Some((200, "ok\n".into()))
        )
    );
    eventually("it serves again", async || {
        strict.is_ready() && sample.outcome(&clients[1]).await == "OK"
    })
    .await;
}
