//! Seal, data keys and sessions.

use base64::prelude::*;
use bytes::Bytes;
use kemd_core::SystemRandom;
use kemd_formats::hpke::{Aead, Exporter, Kdf, Suite};
use kemd_proto::client::{Envelope, Offer};
use kemd_proto::v1;
use serde_json::{Value, json};

use crate::access::{grant, with_policy};
use crate::harness::{DAY, Kemd, act, create, reason, rotate};

fn bytes(field: &Value) -> Vec<u8> {
    BASE64_STANDARD.decode(field.as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn the_service_seals_to_any_algorithm_and_a_bad_item_stays_alone() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    for name in ["ml-kem-768", "tiger-128"] {
        create(&client, name, name).await;
        let (path, body) = (
            format!("/v1/keys/{name}/seal"),
            json!({"plaintext": "aGk=", "aad": "cg=="}),
        );
        let sealed = kemd.http().post(&path, body).await.json();
        assert_eq!(sealed["version"], 1);
        let envelope = Envelope::parse(&bytes(&sealed["envelope"])).unwrap();
        assert_eq!(*client.open(&envelope, b"r").await.unwrap(), b"hi");
        assert_eq!(reason(client.open(&envelope, b"s").await), "OPEN_FAILED");
    }

    let mut items =
        Vec::from_iter((0..1100).map(|n| (format!("text {n}").into(), format!("row {n}").into())));
    items[3].0 = vec![0; (4 << 20) + 1].into();
    let sealed = client.seal_all("ml-kem-768", &items).await.unwrap();
    assert_eq!(reason(sealed[3].clone()), "INVALID_ARGUMENT");
    let envelope =
        |sealed: &Result<Envelope, _>| sealed.as_ref().map_or(vec![1], Envelope::to_bytes);
    let stored = (sealed.iter().zip(&items))
        .map(|(sealed, (_, aad))| (envelope(sealed).into(), aad.clone()));
    let opened = client
        .open_all("ml-kem-768", &Vec::from_iter(stored))
        .await
        .unwrap();
    assert_eq!(opened.len(), items.len());
    for (n, opened) in opened.into_iter().enumerate() {
        match n {
            3 => assert_eq!(reason(opened), "OPEN_FAILED"),
            _ => assert_eq!(*opened.unwrap(), items[n].0),
        }
    }

    kemd.ctl("key create raw --purpose decapsulate");
    let refused = kemd.http().post("/v1/keys/raw/seal", json!({})).await;
    assert_eq!(refused.reason(), "WRONG_PURPOSE");
}

#[tokio::test]
async fn a_batch_whose_envelopes_would_not_fit_is_refused_and_the_client_splits_it() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let request = v1::BatchSealRequest {
        name: "k".into(),
        items: vec![
            v1::SealItem {
                plaintext: vec![0; 8000].into(),
                ..Default::default()
            };
            1000
        ],
        ..Default::default()
    };
    assert_eq!(reason(client.call(request).await), "BATCH_TOO_LARGE");
    let items = vec![(Bytes::from(vec![0; 8000]), Bytes::new()); 1000];
    let sealed = client.seal_all("k", &items).await.unwrap();
    assert_eq!(sealed.iter().flatten().count(), 1000);
}

#[tokio::test]
async fn a_data_key_is_what_its_envelope_opens_to() {
    let kemd = Kemd::new().started();
    let (client, http) = (kemd.client().await, kemd.http());
    create(&client, "k", "x-wing").await;
    let open = async |reply: &Value| {
        let envelope = Envelope::parse(&bytes(&reply["envelope"])).unwrap();
        client.open(&envelope, b"r").await.unwrap().to_vec()
    };
    let make = async |body| http.post("/v1/keys/k/data-key", body).await;

    let [first, second] = [
        make(json!({"aad": "cg=="})).await.json(),
        kemd.ctl("data-key k --context r"),
    ];
    for key in [&first, &second] {
        assert_eq!(open(key).await, bytes(&key["plaintext"]));
        assert_eq!(open(key).await.len(), 32);
    }
    assert_ne!(first["plaintext"], second["plaintext"]);

    let blind = make(json!({"aad": "cg==", "length": 64, "withoutPlaintext": true}))
        .await
        .json();
    assert!(blind["plaintext"].as_str().is_none_or(str::is_empty));
    assert_eq!(open(&blind).await.len(), 64);
    for length in [15, 1025] {
        assert_eq!(
            make(json!({"length": length})).await.reason(),
            "INVALID_ARGUMENT"
        );
    }
}

#[tokio::test]
async fn a_large_message_does_not_starve_itself_under_a_rate_limit() {
    let limit = "[[limit]]\ncallers = ['cert:slow']\nwork_per_second = 100\n";
    let kemd = with_policy(Kemd::new(), &(grant("cert:slow", "'*'", &["all"]) + limit)).started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let envelope = client.seal("k", b"", &[0; 1 << 20]).await.unwrap();
    let slow = kemd.client_as(&kemd.issue("slow", DAY)).await;
    assert_eq!(reason(slow.rewrap(&envelope, b"").await), "OK");
    assert_eq!(reason(slow.rewrap(&envelope, b"").await), "RATE_LIMITED");
}

#[tokio::test]
async fn both_sides_of_a_session_agree_only_in_the_same_context() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "x-wing").await;
    create(&client, "other", "x-wing").await;
    let (offer, sent) = client.offer_session("k", b"chat").await.unwrap();
    rotate(&client, "k").await;
    let accept = async |name, offer, context| client.accept_session(name, offer, context).await;

    let received = accept("k", &offer, b"chat").await.unwrap();
    assert_eq!(
        (sent.to_server(), sent.to_client()),
        (received.to_server(), received.to_client())
    );
    assert_ne!(sent.to_server(), sent.to_client());
    assert_ne!(
        accept("k", &offer, b"shop").await.unwrap().to_server(),
        sent.to_server()
    );

    let mut altered = offer.to_bytes();
    altered[100] ^= 1;
    let altered = Offer::parse(&altered).unwrap();
    assert_ne!(
        accept("k", &altered, b"chat").await.unwrap().to_server(),
        sent.to_server()
    );
    assert_eq!(
        reason(accept("other", &offer, b"chat").await),
        "OPEN_FAILED"
    );
    act(&kemd, "k", 1, "disable", json!({})).await;
    assert_eq!(
        reason(accept("k", &offer, b"chat").await),
        "VERSION_NOT_ENABLED"
    );

    let offered = kemd.ctl("session offer k --out offer --context chat");
    assert_eq!(
        kemd.ctl("session accept k --in offer --context chat"),
        offered
    );
    assert_eq!(bytes(&offered["toServer"]).len(), 32);
}

#[tokio::test]
async fn a_plain_hpke_sender_exports_the_same_secret() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let key = client.recipient("k").await.unwrap();
    let algorithm = key.key().algorithm();
    for (aead, exporter) in [
        (
            "",
            Suite::new(algorithm, Kdf::Shake256, Aead::default()).into(),
        ),
        (
            "Export-Only",
            Exporter::without_aead(algorithm, Kdf::Shake256),
        ),
    ] {
        let (enc, secret) = key.key().encapsulate(&mut SystemRandom).unwrap();
        let request = v1::ExportSecretRequest {
            name: "k".into(),
            version: 1,
            enc: enc.into(),
            info: "app".into(),
            context: "chat".into(),
            length: 100,
            kdf: "shake256".into(),
            aead: aead.into(),
            ..Default::default()
        };
        let expected = exporter.export(&secret, b"app", b"chat", 100).unwrap();
        assert_eq!(client.call(request).await.unwrap().secret, *expected);
    }
}

#[tokio::test]
async fn kemctl_seals_through_the_service_and_says_what_files_are() {
    let kemd = Kemd::new().started();
    let fingerprint = {
        kemd.ctl("key create k");
        kemd.ctl("key public k")["fingerprint"].clone()
    };
    kemd.write("plain", "\u{feff}one\r\ntwo\r\n");
    kemd.ctl("seal k --remote --in plain --out file");
    assert_eq!(
        kemd.run("open --in file", b"").stdout,
        "\u{feff}one\r\ntwo\r\n".as_bytes()
    );
    let lines = kemd.run("seal k --remote --lines --in plain", b"").stdout;
    let lines = Vec::from_iter(str::from_utf8(&lines).unwrap().lines());
    let opened = lines
        .iter()
        .map(|line| kemd.run("open", line.as_bytes()).stdout);
    assert_eq!(Vec::from_iter(opened), [b"one", b"two"]);

    kemd.write("envelope", format!("{}\r\n", lines[0]));
    kemd.ctl("session offer k --out offer");
    kemd.ctl("key public k --out named");
    kemd.ctl("key public k --format pem --out bare");
    for (file, kind, name) in [
        ("file", "sealed file", json!("k")),
        ("envelope", "envelope", json!("k")),
        ("offer", "session offer", json!("k")),
        ("named", "public key", json!("k")),
        ("bare", "public key", Value::Null),
    ] {
        let found = kemd.ctl(&format!("--server https://localhost:1 inspect {file}"));
        assert_eq!(
            (&found["kind"], &found["name"]),
            (&json!(kind), &name),
            "{file}"
        );
        assert_eq!(found["fingerprint"], fingerprint, "{file}");
    }
    kemd.write("seed", "07".repeat(64));
    assert_eq!(
        kemd.ctl("inspect seed --algorithm ml-kem-512")["kind"],
        "private key"
    );
    assert_eq!(kemd.run("inspect plain", b"").status.code(), Some(6));
}
