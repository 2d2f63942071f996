//! Holding keys and decapsulating with them: singly, in batches and as a stream, on both protocols.

use base64::prelude::*;
use futures_util::{TryStreamExt, stream};
use kemd_core::{Backend, EncapsulationKey, SystemRandom};
use kemd_proto::v1::{self, decapsulate_result, stream_decapsulate_response};
use serde_json::json;

use crate::harness::{Kemd, Sample, create, rotate};

#[tokio::test]
async fn every_algorithm_gives_the_senders_secret_before_and_after_a_crash() {
    let mut kemd = Kemd::new().started();
    let client = kemd.client().await;
    let algorithms = client
        .call(v1::ListAlgorithmsRequest {})
        .await
        .unwrap()
        .algorithms;
    assert_eq!(algorithms.len(), 22);

    let mut samples = Vec::new();
    for algorithm in &algorithms {
        let name = &algorithm.name;
        create(&client, name, name).await;
        let served = client
            .call(v1::GetPublicKeyRequest {
                name: name.clone(),
                ..Default::default()
            })
            .await
            .unwrap();
        assert_eq!(served.public_key.len(), algorithm.public_key_bytes as usize);
        let sender = EncapsulationKey::from_bytes(
            name.parse().unwrap(),
            Backend::detect(),
            &served.public_key,
        )
        .unwrap();
        let (ciphertext, secret) = sender.encapsulate(&mut SystemRandom).unwrap();
        let request = v1::DecapsulateRequest {
            name: name.clone(),
            version: 1,
            ciphertext: ciphertext.into(),
            fingerprint: served.fingerprint,
        };
        samples.extend([
            Sample {
                request,
                secret: secret.as_bytes().to_vec().into(),
            },
            Sample::of(&client, name).await,
        ]);
    }
    for sample in &samples {
        assert_eq!(sample.outcome(&client).await, "OK");
    }

    kemd.kill();
    kemd.set("backend", "portable");
    kemd.start();
    let client = kemd.client().await;
    assert_eq!(
        client.call(v1::GetStatusRequest {}).await.unwrap().backend,
        "portable"
    );
    for sample in &samples {
        assert_eq!(sample.outcome(&client).await, "OK");
    }
}

#[tokio::test]
async fn json_works_over_both_versions_of_http() {
    let kemd = Kemd::new().started();
    for (name, http) in [("one", kemd.http()), ("two", kemd.http().http2())] {
        let key = http
            .post(
                "/v1/keys",
                json!({"name": name, "algorithm": "RING_CATEGORY1"}),
            )
            .await
            .json();
        assert_eq!(
            (&key["algorithm"], &key["primaryVersion"]),
            (&json!("rlizard-cat1"), &json!(1))
        );
        assert_eq!(http.get(&format!("/v1/keys/{name}")).await.json(), key);

        let sent = http
            .post(&format!("/v1/keys/{name}/encapsulate"), json!({}))
            .await
            .json();
        assert_eq!(
            http.post(&format!("/v1/keys/{name}/rotate"), json!({}))
                .await
                .json()["primaryVersion"],
            2
        );
        let item = json!({"version": 1, "ciphertext": sent["ciphertext"]});
        let received = http
            .post(&format!("/v1/keys/{name}/decapsulate"), item.clone())
            .await
            .json();
        assert_eq!(
            received,
            json!({"version": 1, "sharedSecret": sent["sharedSecret"]})
        );
        let batch = http
            .post(
                &format!("/v1/keys/{name}/batch-decapsulate"),
                json!({"items": [item, {"version": 9}]}),
            )
            .await
            .json();
        assert_eq!(
            batch["results"][0],
            json!({"sharedSecret": sent["sharedSecret"]})
        );
        assert_eq!(batch["results"][1]["error"]["reason"], "VERSION_NOT_FOUND");

        let public = http
            .get(&format!("/v1/keys/{name}/public-key?version=1"))
            .await
            .json();
        let raw = BASE64_STANDARD
            .decode(public["publicKey"].as_str().unwrap())
            .unwrap();
        assert_eq!(
            public["fingerprint"],
            hex::encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &raw))
        );
        assert_eq!(public["cacheLifetime"], "300s");
    }
    let default = kemd
        .http()
        .post("/v1/keys", json!({"name": "default"}))
        .await
        .json();
    assert_eq!(default["algorithm"], "ml-kem-768");
}

#[tokio::test]
async fn a_full_batch_answers_each_item_in_order() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "rlizard-cat1").await;
    let mut samples = vec![
        Sample::of(&client, "k").await,
        Sample::of(&client, "k").await,
    ];
    rotate(&client, "k").await;
    samples.push(Sample::of(&client, "k").await);

    let mut items: Vec<_> = samples
        .iter()
        .cycle()
        .take(1024)
        .map(Sample::item)
        .collect();
    items[100].ciphertext.truncate(5);
    items[200].version = 0;
    items[300].fingerprint = "00".repeat(32);
    let results = client
        .call(v1::BatchDecapsulateRequest {
            name: "k".into(),
            items,
        })
        .await
        .unwrap()
        .results;

    assert_eq!(results.len(), 1024);
    let mut refused = Vec::new();
    for (index, result) in results.into_iter().enumerate() {
        match result.outcome.unwrap() {
            decapsulate_result::Outcome::SharedSecret(secret) => {
                assert_eq!(secret, samples[index % 3].secret)
            }
            decapsulate_result::Outcome::Error(error) => {
                refused.push(format!("{index} {}", error.reason))
            }
        }
    }
    assert_eq!(
        refused,
        [
            "100 WRONG_CIPHERTEXT_LENGTH",
            "200 VERSION_REQUIRED",
            "300 FINGERPRINT_MISMATCH"
        ]
    );

    let served = [
        r#"operation="batch_decapsulate""#,
        r#"algorithm="rlizard-cat1""#,
        r#"driver="software""#,
        r#"outcome="OK""#,
    ];
    assert_eq!(kemd.metric("kemd_items_total", &served), 1021.0);
    assert_eq!(kemd.metric("kemd_batch_size_sum", &[]), 1021.0);
    assert_eq!(kemd.metric("kemd_refusals_total", &[]), 3.0);
    assert_eq!(kemd.metric("kemd_queued_items", &[]), 0.0);
}

#[tokio::test]
async fn the_advertised_largest_batch_of_the_largest_ciphertexts_fits() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    let algorithms = client
        .call(v1::ListAlgorithmsRequest {})
        .await
        .unwrap()
        .algorithms;
    let largest = algorithms
        .iter()
        .max_by_key(|algorithm| algorithm.ciphertext_bytes)
        .unwrap();
    create(&client, "k", &largest.name).await;
    let sample = Sample::of(&client, "k").await;

    let item = v1::DecapsulateItem {
        fingerprint: sample.request.fingerprint.clone(),
        ..sample.item()
    };
    let items = vec![item; largest.max_batch_items as usize];
    let reply = kemd
        .http()
        .post("/v1/keys/k/batch-decapsulate", json!({"items": items}))
        .await
        .json();
    assert_eq!(
        reply["results"],
        json!(vec![
            json!({"sharedSecret": BASE64_STANDARD.encode(&sample.secret)});
            items.len()
        ])
    );
}

#[tokio::test]
async fn a_stream_answers_items_of_many_keys_by_id() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    let mut samples = Vec::new();
    for name in ["ml-kem-512", "tiger-128", "x-wing"] {
        create(&client, name, name).await;
        samples.push(Sample::of(&client, name).await);
    }
    let mut items: Vec<_> = (0..900)
        .map(|id| samples[id as usize % 3].stream_item(id))
        .collect();
    items[7].name = "missing".into();

    let replies = client
        .raw()
        .stream_decapsulate(stream::iter(items))
        .await
        .unwrap()
        .into_inner();
    let mut replies: Vec<_> = replies.try_collect().await.unwrap();
    replies.sort_by_key(|reply| reply.id);
    assert!(replies.iter().map(|reply| reply.id).eq(0..900));
    for reply in replies {
        match reply.outcome.unwrap() {
            stream_decapsulate_response::Outcome::SharedSecret(secret) => {
                assert!(reply.id != 7 && secret == samples[reply.id as usize % 3].secret)
            }
            stream_decapsulate_response::Outcome::Error(error) => {
                assert_eq!((reply.id, error.reason.as_str()), (7, "KEY_NOT_FOUND"))
            }
        }
    }
}

#[tokio::test]
async fn keys_are_listed_in_pages() {
    let kemd = Kemd::new().started();
    let (client, http) = (kemd.client().await, kemd.http());
    let names = ["0", "a", "a-b", "a.b", "a_b", "ab", "b"];
    for name in names.iter().rev() {
        create(&client, name, "ml-kem-512").await;
    }
    let (mut listed, mut token) = (Vec::new(), String::new());
    loop {
        let page = http
            .get(&format!("/v1/keys?pageSize=3&pageToken={token}"))
            .await
            .json();
        listed.extend(
            page["keys"]
                .as_array()
                .unwrap()
                .iter()
                .map(|key| key["name"].clone()),
        );
        token = page["nextPageToken"].as_str().unwrap().into();
        if token.is_empty() {
            break;
        }
    }
    assert_eq!(listed, names);
    assert_eq!(
        http.get("/v1/keys?prefix=a").await.json()["keys"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}
