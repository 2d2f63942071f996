//! Whatever a caller makes the server do is charged to that caller, refusals included.

use std::fs;

use futures_util::future::join_all;
use kemd_proto::v1;
use serde_json::{Value, json};

use crate::access::{grant, with_policy};
use crate::harness::{DAY, Http, Kemd, Sample, act, create, eventually, reason, rotate};

const SLOW: &str = "[[limit]]\ncallers = ['cert:*-slow']\nwork_per_second = 1\n";

#[tokio::test]
async fn refusals_of_every_kind_run_up_a_debt() {
    let policy = grant("cert:*-slow", "'k'", &["decapsulate"]) + SLOW;
    let kemd = with_policy(Kemd::new(), &policy).started();
    create(&kemd.client().await, "k", "ml-kem-512").await;
    let items = |item: Value| json!({"items": vec![item; 1000]});
    let (one, batch) = ("/v1/keys/k/decapsulate", "/v1/keys/k/batch-decapsulate");
    let calls = [
        (
            "denied",
            "/v1/keys/other/decapsulate",
            json!({"version": 1}),
        ),
        ("global", "/v1/master-key/rotate", json!({})),
        ("malformed", one, json!({"version": true})),
        ("unknown", batch, items(json!({"version": 9}))),
        ("unnamed", batch, items(json!({}))),
        ("short", batch, items(json!({"version": 1}))),
    ];
    for (kind, path, body) in calls {
        let caller = Http::new(kemd.api, &kemd.issue(&format!("{kind}-slow"), DAY));
        assert_ne!(
            caller.post(path, body.clone()).await.reason(),
            "RATE_LIMITED"
        );
        eventually(kind, async || {
            caller.post(path, body.clone()).await.reason() == "RATE_LIMITED"
        })
        .await;
    }
}

#[tokio::test]
async fn a_policy_reload_forgives_no_debt() {
    let policy = grant("cert:app-slow", "'k'", &["decapsulate"]) + SLOW;
    let kemd = with_policy(Kemd::new(), &policy).started();
    let admin = kemd.client().await;
    create(&admin, "k", "ml-kem-512").await;
    let batch = json!({"items": vec![Sample::of(&admin, "k").await.item(); 1000]});
    let app = Http::new(kemd.api, &kemd.issue("app-slow", DAY));
    let outcome = async || {
        (app.post("/v1/keys/k/batch-decapsulate", batch.clone())
            .await)
            .reason()
    };
    assert_eq!(outcome().await, "OK");

    let policy = fs::read_to_string(kemd.path("policy.toml")).unwrap();
    kemd.write("policy.toml", policy + &grant("cert:new", "'k'", &["read"]));
    let newcomer = Http::new(kemd.api, &kemd.issue("new", DAY));
    eventually("the policy is reloaded", async || {
        newcomer.get("/v1/keys/k").await.reason() == "OK"
    })
    .await;
    assert_eq!(outcome().await, "RATE_LIMITED");
}

#[tokio::test]
async fn a_batch_of_refusals_leaves_few_lines_that_count_every_item() {
    let mut kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let mut items: Vec<_> = (2..1002)
        .map(|version| json!({"version": version}))
        .collect();
    items.push(json!(Sample::of(&client, "k").await.item()));
    let path = "/v1/keys/k/batch-decapsulate";
    assert_eq!(
        kemd.http().post(path, json!({"items": items})).await.status,
        200
    );
    kemd.stop().await;

    let describe =
        |line: &Value| format!("{} {} {}", line["version"], line["items"], line["outcome"]);
    let lines = kemd.audit();
    let lines = (lines.iter())
        .filter(|line| line["operation"] == "batch_decapsulate" && line["key"] == "k");
    assert_eq!(
        lines.map(describe).collect::<Vec<_>>(),
        [
            r#"2 1 "VERSION_NOT_FOUND""#,
            r#"3 1 "VERSION_NOT_FOUND""#,
            r#"4 1 "VERSION_NOT_FOUND""#,
            r#"5 1 "VERSION_NOT_FOUND""#,
            r#"null 996 "VERSION_NOT_FOUND""#,
            r#"1 1 "OK""#,
        ]
    );
}

#[tokio::test]
async fn a_batch_cannot_pin_more_keys_than_its_callers_share_of_memory() {
    let kemd = Kemd::new().with("limits.buffer_size", "48MiB").started();
    let client = kemd.client().await;
    create(&client, "k", "lizard-cat5-n1088").await;
    let mut items = vec![Sample::of(&client, "k").await.item()];
    for _ in 0..5 {
        rotate(&client, "k").await;
        items.push(Sample::of(&client, "k").await.item());
    }
    let outcomes = async |items: &[v1::DecapsulateItem]| {
        let path = "/v1/keys/k/batch-decapsulate";
        let reply = kemd.http().post(path, json!({"items": items})).await.json();
        let results = reply["results"].as_array().unwrap().iter();
        let reasons = results.map(|result| result["error"]["reason"].as_str().unwrap_or("OK"));
        reasons.map(String::from).collect::<Vec<_>>()
    };
    let all = outcomes(&items).await;
    assert_eq!((&*all[0], &*all[5]), ("OK", "OVERLOADED"));
    assert_eq!(outcomes(&items[5..]).await, ["OK"]);
}

#[tokio::test]
async fn a_flood_of_large_keys_is_refused_while_another_callers_changes_pass() {
    let policy = grant("cert:noisy", "'*'", &["create"]);
    let kemd = with_policy(Kemd::new().with("limits.buffer_size", "48MiB"), &policy).started();
    create(&kemd.client().await, "quiet", "ml-kem-512").await;
    let noisy = kemd.client_as(&kemd.issue("noisy", DAY)).await;
    let flood = join_all((0..32).map(|number| {
        noisy.call(v1::CreateKeyRequest {
            name: format!("k{number}"),
            algorithm: "lizard-cat5-n1088".into(),
            allow_weak: true,
            ..Default::default()
        })
    }));
    let disable = act(&kemd, "quiet", 1, "disable", json!({"allowPrimary": true}));
    let (flood, disable) = tokio::join!(flood, disable);
    assert_eq!(disable.reason(), "OK");
    let outcomes: std::collections::BTreeSet<_> = flood.into_iter().map(reason).collect();
    assert_eq!(Vec::from_iter(outcomes), ["OK", "OVERLOADED"]);
}

#[tokio::test]
async fn a_disable_gets_through_a_flood_of_changes_to_its_key_on_another_replica() {
    let kemd = Kemd::new().started();
    let other = kemd.replica().started();
    let flooder = other.client().await;
    create(&flooder, "k", "ml-kem-512").await;
    let update = async |mut use_budget: u64| {
        loop {
            use_budget += 8;
            let request = v1::UpdateKeyRequest {
                name: "k".into(),
                use_budget: Some(use_budget),
                ..Default::default()
            };
            assert_eq!(reason(flooder.call(request).await), "OK");
        }
    };
    let steps = async {
        for step in ["disable", "enable"].repeat(5) {
            let body = if step == "disable" {
                json!({"allowPrimary": true})
            } else {
                json!({})
            };
            assert_eq!(act(&kemd, "k", 1, step, body).await.reason(), "OK");
        }
    };
    tokio::select! {
        () = steps => {}
        _ = join_all((0..8).map(update)) => unreachable!(),
    }
}

#[tokio::test]
async fn an_update_that_changes_nothing_adds_no_history() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    for _ in 0..3 {
        kemd.ctl("key update k --rotation-period 90d --use-budget 5");
        kemd.ctl("key update k --use-budget 5");
    }
    let history = kemd.http().get("/v1/keys/k/events").await.json();
    assert_eq!(history["events"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn overlapping_grants_list_each_key_once_and_in_order() {
    let patterns = "'b', 'a.x*', 'a.xy', 'a*', 'a', 'c.*', 'b', 'none'";
    let kemd = with_policy(Kemd::new(), &grant("cert:app", patterns, &["read"])).started();
    let admin = kemd.client().await;
    for name in ["a", "a.x", "a.xy", "ab", "b", "b.x", "c", "c.x", "d"] {
        create(&admin, name, "ml-kem-512").await;
    }
    let app = Http::new(kemd.api, &kemd.issue("app", DAY));
    let list = async |prefix: &str| {
        let (mut names, mut token) = (Vec::new(), String::new());
        loop {
            let path = format!("/v1/keys?pageSize=2&prefix={prefix}&pageToken={token}");
            let page: v1::ListKeysResponse =
                serde_json::from_value(app.get(&path).await.json()).unwrap();
            names.extend(page.keys.into_iter().map(|key| key.name));
            token = page.next_page_token;
            if token.is_empty() {
                return names.join(" ");
            }
        }
    };
    assert_eq!(list("").await, "a a.x a.xy ab b c.x");
    assert_eq!(list("a.x").await, "a.x a.xy");
    assert_eq!(list("b").await, "b");
    assert_eq!(list("d").await, "");
}
