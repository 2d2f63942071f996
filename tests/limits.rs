//! Rate limits, quotas, the queue and the cache.

use futures_util::future::join_all;
use kemd_proto::v1;
use serde_json::json;

use crate::access::{grant, with_policy};
use crate::harness::{DAY, Http, Kemd, Sample, act, create, eventually, reason};

#[tokio::test]
async fn a_rate_limit_counts_work_and_says_when_to_return() {
    let policy = grant("cert:app", "'*'", &["decapsulate"])
        + "[[limit]]\ncallers = ['cert:app']\nwork_per_second = 1";
    let kemd = with_policy(Kemd::new(), &policy).started();
    let admin = kemd.client().await;
    create(&admin, "k", "ml-kem-768").await;
    let sample = Sample::of(&admin, "k").await;
    let algorithms = admin
        .call(v1::ListAlgorithmsRequest {})
        .await
        .unwrap()
        .algorithms;
    let cost = algorithms
        .iter()
        .find(|algorithm| algorithm.name == "ml-kem-768")
        .unwrap()
        .cost;

    let app = Http::new(kemd.api, &kemd.issue("app", DAY));
    let batch = json!({"items": vec![sample.item(); 100]});
    assert_eq!(
        app.post("/v1/keys/k/batch-decapsulate", batch.clone())
            .await
            .status,
        200
    );
    let refused = app.post("/v1/keys/k/batch-decapsulate", batch).await;
    assert_eq!(
        (
            refused.status,
            refused.reason().as_str(),
            &refused.json()["error"]["retryable"]
        ),
        (429, "RATE_LIMITED", &json!(true))
    );
    let wait: u32 = refused.headers["retry-after"]
        .to_str()
        .unwrap()
        .parse()
        .unwrap();
    assert!((50 * cost..=100 * cost).contains(&wait), "{wait}");
    assert_eq!(sample.outcome(&admin).await, "OK");
}

#[tokio::test]
async fn a_rewrap_refused_half_way_is_recorded_as_refused() {
    let kemd = Kemd::new().started();
    let admin = kemd.client().await;
    create(&admin, "k", "ml-kem-512").await;
    let envelope = admin.seal("k", b"", &[0; 7500]).await.unwrap();
    kemd.ctl("key rotate k --algorithm ml-kem-1024");

    // They all open, and their new envelopes are then too large together.
    let item = v1::RewrapItem {
        envelope: envelope.to_bytes().into(),
        ..Default::default()
    };
    let request = v1::BatchRewrapRequest {
        items: vec![item; 950],
        ..Default::default()
    };
    assert_eq!(reason(admin.call(request).await), "BATCH_TOO_LARGE");
    let refused = [
        r#"operation="batch_rewrap""#,
        r#"outcome="BATCH_TOO_LARGE""#,
    ];
    assert_eq!(kemd.metric("kemd_items_total", &refused), 950.0);
}

#[tokio::test]
async fn quotas_bound_what_an_owner_stores() {
    let limits =
        "[[limit]]\ncallers = ['*']\nmax_keys = 2\nmax_versions = 3\nmax_stored_bytes = '100KB'";
    let kemd = with_policy(
        Kemd::new(),
        &(grant("cert:app", "'*'", &["create"]) + limits),
    )
    .started();
    let http = kemd.http();
    let refusal = async |path: &str, body| {
        Some(http.post(path, body).await)
            .filter(|reply| reply.reason() == "QUOTA_EXCEEDED")
            .map(|reply| reply.message())
    };

    assert!(
        refusal(
            "/v1/keys",
            json!({"name": "large", "algorithm": "lizard-cat1-n536"})
        )
        .await
        .unwrap()
        .contains("max_stored_bytes")
    );
    assert_eq!(refusal("/v1/keys", json!({"name": "a"})).await, None);
    assert_eq!(refusal("/v1/keys", json!({"name": "b"})).await, None);
    assert!(
        refusal("/v1/keys", json!({"name": "c"}))
            .await
            .unwrap()
            .contains("max_keys")
    );
    assert_eq!(refusal("/v1/keys/a/rotate", json!({})).await, None);
    assert!(
        refusal("/v1/keys/a/rotate", json!({"dryRun": true}))
            .await
            .unwrap()
            .contains("max_versions")
    );
    assert_eq!(
        Http::new(kemd.api, &kemd.issue("app", DAY))
            .post("/v1/keys", json!({"name": "c"}))
            .await
            .reason(),
        "OK"
    );

    act(&kemd, "a", 1, "destroy", json!({"delay": "0s"})).await;
    eventually("destruction frees the quota", async || {
        http.post("/v1/keys/a/rotate", json!({})).await.reason() == "OK"
    })
    .await;
}

#[tokio::test]
async fn a_full_queue_refuses_at_once_and_retryably() {
    let kemd = Kemd::new()
        .with("workers", "1")
        .with("backend", "portable")
        .with("limits.queued_work", "1000")
        .started();
    let client = kemd.client().await;
    create(&client, "k", "rlizard-cat5").await;
    let sample = Sample::of(&client, "k").await;
    let batch = v1::BatchDecapsulateRequest {
        name: "k".into(),
        items: vec![sample.item(); 128],
    };

    let mut refusals = Vec::new();
    eventually("the queue overflows", async || {
        let results = join_all((0..8).map(|_| client.call(batch.clone()))).await;
        assert!(results.iter().any(Result::is_ok));
        refusals.extend(results.into_iter().filter_map(Result::err));
        !refusals.is_empty()
    })
    .await;
    assert!(
        refusals
            .iter()
            .all(|error| error.is_retryable() && error.reason() == Some("OVERLOADED"))
    );
    assert_eq!(
        kemd.metric("kemd_refusals_total", &[r#"reason="OVERLOADED""#]),
        128.0 * refusals.len() as f64
    );
    assert_eq!(reason(client.call(batch).await), "OK");
}

#[tokio::test]
async fn keys_that_outgrow_the_cache_still_work() {
    let kemd = Kemd::new().with("keys.cache_size", "1MiB").started();
    let client = kemd.client().await;
    let mut samples = Vec::new();
    for (index, algorithm) in ["rlizard-cat5"; 30]
        .into_iter()
        .chain(["lizard-cat1-n536"])
        .enumerate()
    {
        let key = create(&client, &format!("k{index}"), algorithm).await;
        samples.push(Sample::of(&client, &key.name).await);
    }
    for sample in &samples {
        assert_eq!(sample.outcome(&client).await, "OK");
        assert!(kemd.metric("kemd_cache_bytes", &[]) <= f64::from(1 << 20));
    }
    eventually("evicted keys leave the driver", async || {
        kemd.metric("kemd_device_slots_used", &[]) < 30.0
    })
    .await;
}
