//! Rotation, the states of a version, import, use counts and history.

use std::fs;

use base64::prelude::*;
use futures_util::future::join_all;
use kemd_core::{Algorithm, Backend, DecapsulationKey, SystemRandom};
use serde_json::{Value, json};

use crate::harness::{Kemd, Sample, act, create, eventually, rotate};

async fn history(kemd: &Kemd, name: &str) -> Vec<String> {
    let page = kemd
        .http()
        .get(&format!("/v1/keys/{name}/events"))
        .await
        .json();
    page["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| format!("{} {}", event["action"].as_str().unwrap(), event["version"]))
        .collect()
}

async fn version(kemd: &Kemd, name: &str, version: u32) -> Value {
    kemd.http()
        .get(&format!("/v1/keys/{name}/versions/{version}"))
        .await
        .json()
}

#[tokio::test]
async fn a_staged_rotation_to_another_algorithm_keeps_old_versions_working() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "rlizard-cat1").await;
    let staged = kemd
        .http()
        .post(
            "/v1/keys/k/rotate",
            json!({"algorithm": "ml-kem-768", "staged": true}),
        )
        .await
        .json();
    assert_eq!(
        (
            &staged["primaryVersion"],
            &staged["latestVersion"],
            &staged["algorithm"]
        ),
        (&json!(1), &json!(2), &json!("rlizard-cat1"))
    );
    let old = Sample::of(&client, "k").await;

    assert_eq!(
        act(&kemd, "k", 2, "promote", json!({})).await.json()["algorithm"],
        "ml-kem-768"
    );
    let new = Sample::of(&client, "k").await;
    assert_eq!((old.request.version, new.request.version), (1, 2));
    assert_eq!(
        [old.outcome(&client).await, new.outcome(&client).await],
        ["OK", "OK"]
    );
    assert_eq!(rotate(&client, "k").await.algorithm, "ml-kem-768");
    assert_eq!(
        history(&kemd, "k").await,
        ["create 1", "stage 2", "promote 2", "rotate 3"]
    );
}

#[tokio::test]
async fn a_version_moves_only_along_its_states() {
    let kemd = Kemd::new().with("keys.min_destroy_delay", "1h").started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let sample = Sample::of(&client, "k").await;
    for action in ["disable", "destroy"] {
        assert_eq!(
            act(&kemd, "k", 1, action, json!({})).await.reason(),
            "VERSION_IS_PRIMARY"
        );
    }
    rotate(&client, "k").await;
    assert!(
        act(&kemd, "k", 1, "destroy", json!({"delay": "1s"}))
            .await
            .message()
            .contains("keys.min_destroy_delay")
    );

    for (action, refusal, state) in [
        ("restore", Some("it is enabled"), "enabled"),
        ("disable", None, "disabled"),
        ("disable", None, "disabled"),
        ("promote", Some("enable it first"), "disabled"),
        ("destroy", None, "destruction-scheduled"),
        ("enable", Some("restore it first"), "destruction-scheduled"),
        ("restore", None, "disabled"),
        ("enable", None, "enabled"),
    ] {
        let reply = act(&kemd, "k", 1, action, json!({})).await;
        match refusal {
            Some(cause) => assert!(
                reply.reason() == "ILLEGAL_STATE_CHANGE" && reply.message().contains(cause),
                "{}",
                reply.json()
            ),
            None => assert_eq!(reply.json()["state"], state),
        }
        let stored = version(&kemd, "k", 1).await;
        assert_eq!(
            (&stored["state"], stored["destroyTime"].is_string()),
            (&json!(state), state == "destruction-scheduled")
        );
        assert_eq!(
            sample.outcome(&client).await,
            if state == "enabled" {
                "OK"
            } else {
                "VERSION_NOT_ENABLED"
            }
        );
    }
    assert_eq!(
        history(&kemd, "k").await[2..],
        [
            "disable 1",
            "schedule-destruction 1",
            "restore 1",
            "enable 1"
        ]
    );
}

#[tokio::test]
async fn a_destroyed_key_is_in_no_file_and_no_driver() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    // The smallest rows, written out of order, so that SQLite moves them between pages.
    let names: Vec<_> = (0..12)
        .map(|index| format!("k{}", index * 5 % 12))
        .collect();
    for name in &names {
        create(&client, name, "tiger-128").await;
        Sample::of(&client, name).await;
    }
    let blobs: Vec<Vec<u8>> = {
        let database = kemd.sqlite();
        let mut query = database
            .prepare("SELECT wrapped_key FROM versions")
            .unwrap();
        let rows = query.query_map([], |row| row.get(0)).unwrap();
        rows.map(Result::unwrap).collect()
    };
    let traces = || {
        let files = ["data/kemd.db", "data/kemd.db-wal"]
            .map(|name| fs::read(kemd.path(name)).unwrap_or_default())
            .concat();
        let pieces: std::collections::HashSet<_> = blobs
            .iter()
            .flat_map(|blob| blob[10..].chunks_exact(16))
            .collect();
        files
            .windows(16)
            .filter(|window| pieces.contains(window))
            .count()
    };
    assert!(traces() > 0);

    for name in &names {
        assert_eq!(
            act(
                &kemd,
                name,
                1,
                "destroy",
                json!({"delay": "0s", "allowPrimary": true})
            )
            .await
            .reason(),
            "OK"
        );
    }
    eventually("the wrapped keys are gone", async || traces() == 0).await;
    eventually("the driver has let go", async || {
        kemd.metric("kemd_device_slots_used", &[]) == 0.0
    })
    .await;
    assert_eq!(version(&kemd, "k0", 1).await["state"], "destroyed");
    assert!(
        act(&kemd, "k0", 1, "restore", json!({}))
            .await
            .message()
            .contains("only a backup")
    );
    assert_eq!(rotate(&client, "k0").await.primary_version, 2);
}

#[tokio::test]
async fn a_repeated_request_acts_once_and_a_dry_run_never() {
    let kemd = Kemd::new().started();
    let http = kemd.http();
    assert_eq!(
        http.post("/v1/keys", json!({"name": "k", "dryRun": true}))
            .await
            .json()["primaryVersion"],
        1
    );
    assert_eq!(http.get("/v1/keys/k").await.reason(), "KEY_NOT_FOUND");

    for (path, body, primary) in [
        ("/v1/keys", json!({"name": "k", "requestId": "a"}), 1),
        ("/v1/keys/k/rotate", json!({"requestId": "b"}), 2),
    ] {
        for reply in join_all((0..5).map(|_| http.post(path, body.clone()))).await {
            assert_eq!(reply.json()["primaryVersion"], primary);
        }
    }
    assert_eq!(
        http.post("/v1/keys/k/rotate", json!({"requestId": "a"}))
            .await
            .reason(),
        "REQUEST_ID_REUSED"
    );
    assert_eq!(
        http.post("/v1/keys/k/rotate", json!({"dryRun": true}))
            .await
            .json()["primaryVersion"],
        3
    );
    assert_eq!(
        act(&kemd, "k", 1, "destroy", json!({"dryRun": true}))
            .await
            .json()["state"],
        "destruction-scheduled"
    );
    assert_eq!(history(&kemd, "k").await, ["create 1", "rotate 2"]);
}

#[tokio::test]
async fn keys_rotate_by_schedule_and_by_use() {
    let kemd = Kemd::new().started();
    let (client, http) = (kemd.client().await, kemd.http());
    http.post("/v1/keys", json!({"name": "timed", "rotationPeriod": "1s"}))
        .await;
    http.post("/v1/keys", json!({"name": "counted", "useBudget": 3}))
        .await;

    let sample = Sample::of(&client, "counted").await;
    for count in ["1", "2", "3"] {
        assert_eq!(history(&kemd, "counted").await, ["create 1"]);
        assert_eq!(sample.outcome(&client).await, "OK");
        eventually("the use is counted", async || {
            version(&kemd, "counted", 1).await["useCount"] == count
        })
        .await;
    }
    eventually("the budget rotates it", async || {
        history(&kemd, "counted").await == ["create 1", "rotate 2"]
    })
    .await;
    assert!(
        version(&kemd, "counted", 1).await["lastUseTime"].is_string()
            && version(&kemd, "counted", 2).await["lastUseTime"].is_null()
    );

    eventually("the schedule rotates it", async || {
        history(&kemd, "timed").await.len() >= 3
    })
    .await;
    assert_eq!(
        http.get("/v1/keys/timed/events").await.json()["events"][1]["actor"],
        "kemd"
    );
    assert!(
        http.post("/v1/keys/timed/update", json!({"rotationPeriod": "0s"}))
            .await
            .json()["nextRotationTime"]
            .is_null()
    );
}

#[tokio::test]
async fn an_imported_key_is_checked_and_then_served() {
    let kemd = Kemd::new().started();
    let (client, http) = (kemd.client().await, kemd.http());
    let generate = || {
        DecapsulationKey::generate(Algorithm::RLizardCat1, Backend::detect(), &mut SystemRandom)
            .unwrap()
    };
    let (key, other) = (generate(), generate());
    let import = |bytes: &[u8], new_version| json!({"algorithm": "rlizard-cat1", "privateKey": BASE64_STANDARD.encode(bytes), "newVersion": new_version});

    let secret_len = key.to_bytes().len() - key.public_key().len();
    let mismatched = [&key.to_bytes()[..secret_len], other.public_key()].concat();
    assert_eq!(
        http.post("/v1/keys/k/import", import(&mismatched, false))
            .await
            .reason(),
        "INVALID_PRIVATE_KEY"
    );
    assert_eq!(
        http.post("/v1/keys/k/import", import(&key.to_bytes(), false))
            .await
            .reason(),
        "OK"
    );
    let sample = Sample::of(&client, "k").await;
    assert_eq!(
        key.decapsulate(&sample.request.ciphertext)
            .unwrap()
            .as_bytes(),
        sample.secret
    );

    assert_eq!(
        http.post("/v1/keys/k/import", import(&other.to_bytes(), false))
            .await
            .reason(),
        "KEY_EXISTS"
    );
    assert_eq!(
        http.post("/v1/keys/k/import", import(&other.to_bytes(), true))
            .await
            .json()["primaryVersion"],
        1
    );
    assert_eq!(version(&kemd, "k", 2).await["imported"], true);
    for (private_key, reason) in [(&key, "OK"), (&key, "OK"), (&other, "REQUEST_ID_REUSED")] {
        let mut request = import(&private_key.to_bytes(), false);
        request["requestId"] = json!("once");
        assert_eq!(
            http.post("/v1/keys/again/import", request).await.reason(),
            reason
        );
    }
    assert_eq!(
        http.get("/v1/keys/k/public-key?format=pem").await.reason(),
        "INVALID_ARGUMENT"
    );
}

#[tokio::test]
async fn an_envelope_key_never_gives_out_raw_secrets() {
    let kemd = Kemd::new().started();
    let http = kemd.http();
    http.post(
        "/v1/keys",
        json!({"name": "envelopes", "purpose": "envelope"}),
    )
    .await;
    http.post("/v1/keys", json!({"name": "raw", "purpose": "decapsulate"}))
        .await;
    let item = json!({"version": 1, "ciphertext": BASE64_STANDARD.encode([0; 1088])});
    for (path, body) in [
        ("envelopes/decapsulate", item.clone()),
        ("envelopes/batch-decapsulate", json!({"items": [item]})),
        ("raw/open", item),
    ] {
        assert_eq!(
            http.post(&format!("/v1/keys/{path}"), body).await.reason(),
            "WRONG_PURPOSE"
        );
    }
}
