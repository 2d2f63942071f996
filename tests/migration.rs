//! Moving data between versions and keys, in batches and in files.

use std::fs;

use bytes::Bytes;
use kemd_proto::client::{Envelope, Error, RewrapOptions};
use kemd_proto::{Client, v1};
use serde_json::json;

use crate::access::{grant, with_policy};
use crate::harness::{DAY, Kemd, act, create, eventually, reason, rotate};

async fn item(client: &Client, name: &str) -> (Bytes, Bytes) {
    let envelope = client.seal(name, b"row", name.as_bytes()).await.unwrap();
    (envelope.to_bytes().into(), "row".into())
}

fn place(envelope: &Envelope) -> (&str, u32) {
    (envelope.key_name().as_str(), envelope.version())
}

#[tokio::test]
async fn a_batch_moves_envelopes_of_many_keys_beside_bad_ones() {
    let kemd = with_policy(
        Kemd::new(),
        &grant("cert:mover", "'a', 'b', 'c'", &["rewrap"]),
    )
    .started();
    let admin = kemd.client().await;
    let mut items = Vec::new();
    for name in ["a", "b", "c", "forbidden"] {
        create(&admin, name, "ml-kem-768").await;
        items.push(item(&admin, name).await);
    }
    rotate(&admin, "a").await;
    kemd.ctl("key rotate c --algorithm ml-kem-512");
    items.extend([
        (items[0].0.clone(), "other".into()),
        ("junk".into(), Bytes::new()),
    ]);

    let mover = kemd.client_as(&kemd.issue("mover", DAY)).await;
    let moved = mover.rewrap_all(&items, &Default::default()).await.unwrap();
    assert_eq!(
        Vec::from_iter(moved.iter().cloned().map(reason)),
        [
            "OK",
            "OK",
            "CONSENT_REQUIRED",
            "PERMISSION_DENIED",
            "OPEN_FAILED",
            "OPEN_FAILED"
        ]
    );
    for (envelope, expected) in moved.iter().flatten().zip([("a", 2), ("b", 1)]) {
        assert_eq!(place(envelope), expected);
        assert_eq!(
            *admin.open(envelope, b"row").await.unwrap(),
            expected.0.as_bytes()
        );
    }

    let junk = json!({"items": [{"envelope": "AAAA"}]});
    let reply = kemd.http().post("/v1/envelopes/batch-rewrap", junk).await;
    assert_eq!(reply.json()["results"][0]["error"]["reason"], "OPEN_FAILED");
}

#[tokio::test]
async fn moving_to_another_key_takes_the_right_to_open() {
    let policy = grant("cert:*", "'theirs', 'mine'", &["rewrap"])
        + &grant("cert:thief", "'mine'", &["all"])
        + &grant("cert:reader", "'theirs'", &["open"]);
    let kemd = with_policy(Kemd::new(), &policy).started();
    let admin = kemd.client().await;
    for name in ["theirs", "mine", "third"] {
        create(&admin, name, "ml-kem-768").await;
    }
    let items = [item(&admin, "theirs").await];
    let to = async |caller: &str, target: &str| {
        let client = kemd.client_as(&kemd.issue(caller, DAY)).await;
        let options = RewrapOptions::default().to(target);
        let unary = client.call(v1::RewrapRequest {
            envelope: items[0].0.clone(),
            aad: items[0].1.clone(),
            target_key: target.into(),
            ..Default::default()
        });
        let unary = reason(unary.await);
        let moved = client.rewrap_all(&items, &options).await;
        let moved = moved.and_then(|mut results| results.remove(0));
        assert_eq!(reason(moved.clone()), unary);
        moved
    };

    assert_eq!(reason(to("thief", "mine").await), "PERMISSION_DENIED");
    assert_eq!(reason(to("reader", "third").await), "PERMISSION_DENIED");
    let moved = to("reader", "mine").await.unwrap();
    assert_eq!(place(&moved), ("mine", 1));
    assert_eq!(*admin.open(&moved, b"row").await.unwrap(), b"theirs");
    for (caller, key, outcome) in [
        ("cert:thief", "theirs", "PERMISSION_DENIED"),
        ("cert:reader", "theirs", "OK"),
        ("cert:reader", "mine", "OK"),
    ] {
        eventually("the audit log names both keys", async || {
            kemd.audit().iter().any(|line| {
                ["operation", "caller", "key", "outcome"].map(|field| &line[field])
                    == [
                        &json!("batch_rewrap"),
                        &json!(caller),
                        &json!(key),
                        &json!(outcome),
                    ]
            })
        })
        .await;
    }
}

#[tokio::test]
async fn a_rescue_moves_data_off_a_version_that_stays_refused() {
    let policy =
        grant("cert:mover", "'*'", &["rewrap"]) + &grant("cert:rescuer", "'*'", &["rescue"]);
    let kemd = with_policy(Kemd::new(), &policy).started();
    let admin = kemd.client().await;
    create(&admin, "k", "ml-kem-768").await;
    let items = [item(&admin, "k").await];
    let leaked = Envelope::parse(&items[0].0).unwrap();
    rotate(&admin, "k").await;
    act(&kemd, "k", 1, "disable", json!({})).await;
    let rescue = async |caller| {
        let client = kemd.client_as(&kemd.issue(caller, DAY)).await;
        client
            .rescue_all(&items, &Default::default())
            .await?
            .remove(0)
    };

    let elsewhere = RewrapOptions::default().to("other");
    let refused = admin.rescue_all(&items, &elsewhere).await;
    assert!(matches!(refused, Err(Error::Configuration(_))));
    assert_eq!(reason(rescue("mover").await), "PERMISSION_DENIED");
    let rescued = rescue("rescuer").await.unwrap();
    assert_eq!(place(&rescued), ("k", 2));
    assert_eq!(*admin.open(&rescued, b"row").await.unwrap(), b"k");
    // The rescue has left the private key loaded.
    assert_eq!(
        reason(admin.open(&leaked, b"row").await),
        "VERSION_NOT_ENABLED"
    );
    assert_eq!(
        reason(admin.rewrap(&leaked, b"row").await),
        "VERSION_NOT_ENABLED"
    );

    act(&kemd, "k", 1, "destroy", json!({})).await;
    assert_eq!(reason(rescue("rescuer").await), "VERSION_NOT_ENABLED");
}

#[tokio::test]
async fn kemctl_rewraps_many_files_and_leaves_a_bad_one_as_it_was() {
    let kemd = Kemd::new().started();
    kemd.ctl("key create k");
    kemd.ctl("key create next");
    kemd.write("plain", "text");
    kemd.ctl("seal k --in plain --out file --context c");
    kemd.ctl("seal k --in plain --out envelope --envelope --context c");
    kemd.ctl("seal k --in plain --out bad --context other");
    kemd.ctl("key rotate k");
    kemd.ctl("key disable k --version 1 --yes");
    let bad = fs::read(kemd.path("bad")).unwrap();
    let place = |file| {
        let found = kemd.ctl(&format!("inspect {file}"));
        format!("{} {}", found["name"].as_str().unwrap(), found["version"])
    };

    assert!(
        !kemd
            .run("rewrap file envelope --context c", b"")
            .status
            .success()
    );
    kemd.ctl("rewrap file envelope --context c --rescue --dry-run");
    assert_eq!(place("file"), "k 1");
    let partly = kemd.run("rewrap bad file missing envelope --context c --rescue", b"");
    let said = String::from_utf8(partly.stderr).unwrap();
    assert!(
        !partly.status.success() && said.contains("moved 2 of 4 files"),
        "{said}"
    );
    assert_eq!(fs::read(kemd.path("bad")).unwrap(), bad);
    assert_eq!(["file", "envelope"].map(place), ["k 2"; 2]);

    kemd.ctl("rewrap file envelope --context c --to next");
    for file in ["file", "envelope"] {
        assert_eq!(place(file), "next 1");
        assert_eq!(
            kemd.run(&format!("open --in {file} --context c"), b"")
                .stdout,
            b"text"
        );
    }
}
