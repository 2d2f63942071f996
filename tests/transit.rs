//! Vault's transit API. `integrations/tests` has its real clients.

use base64::prelude::*;
use kemd_proto::client::Envelope;
use serde_json::{Value, json};

use crate::access::{grant, with_policy};
use crate::harness::{DAY, Http, Kemd, create, eventually, rotate};
use crate::identity::TokenIssuer;

/// With the keys `k` and `other`.
async fn serving(kemd: Kemd) -> Kemd {
    let kemd = kemd.with("transit.enabled", "true").started();
    for name in ["k", "other"] {
        create(&kemd.client().await, name, "ml-kem-512").await;
    }
    kemd
}

async fn data(http: &Http, path: &str, body: Value) -> Value {
    let reply = http.post(&format!("/v1/transit/{path}"), body).await;
    assert_eq!(reply.status, 200, "{path}: {}", reply.json());
    reply.json()["data"].take()
}

/// The status, and the one error of Vault's shape.
async fn refusal(http: &Http, path: &str, body: Value) -> (u16, String) {
    let reply = http.post(&format!("/v1/{path}"), body).await;
    (
        reply.status,
        reply.json()["errors"][0].as_str().unwrap().into(),
    )
}

#[tokio::test]
async fn context_and_associated_data_are_bound_and_never_confused() {
    let kemd = serving(Kemd::new()).await;
    let http = kemd.http();
    let like_a_context = b"KEMT\x01\0\0\0\x01ab".as_slice();
    let bindings = [("", &b""[..]), ("ab", b""), ("", b"ab"), ("a", b"b"), ("", like_a_context)].map(|(context, data)| {
        json!({"context": BASE64_STANDARD.encode(context), "associated_data": BASE64_STANDARD.encode(data)})
    });
    let with = |binding: &Value, name: &str, value: Value| {
        let mut body = binding.clone();
        body[name] = value;
        body
    };
    for sealed_with in &bindings {
        let mut sealed = data(
            &http,
            "encrypt/k",
            with(sealed_with, "plaintext", "aGk=".into()),
        )
        .await;
        sealed = data(
            &http,
            "rewrap/k",
            with(sealed_with, "ciphertext", sealed["ciphertext"].take()),
        )
        .await;
        for binding in &bindings {
            let body = with(binding, "ciphertext", sealed["ciphertext"].clone());
            if binding == sealed_with {
                assert_eq!(
                    data(&http, "decrypt/k", body).await,
                    json!({"plaintext": "aGk="})
                );
            } else {
                let (status, error) = refusal(&http, "transit/decrypt/k", body).await;
                assert!(status == 400 && error.ends_with("(OPEN_FAILED)"), "{error}");
            }
        }
    }

    let key = data(
        &http,
        "datakey/plaintext/k",
        json!({"bits": "128", "associated_data": "YWI="}),
    )
    .await;
    let text = key["ciphertext"]
        .as_str()
        .unwrap()
        .strip_prefix("vault:v1:")
        .unwrap();
    let envelope = Envelope::parse(&BASE64_STANDARD.decode(text).unwrap()).unwrap();
    let opened = kemd.client().await.open(&envelope, b"ab").await.unwrap();
    assert_eq!(
        (opened.len(), json!(BASE64_STANDARD.encode(&opened))),
        (16, key["plaintext"].clone())
    );
    assert!(
        data(&http, "datakey/wrapped/k", json!({}))
            .await
            .get("plaintext")
            .is_none()
    );
}

#[tokio::test]
async fn a_batch_answers_each_item_in_its_place() {
    let kemd = serving(Kemd::new()).await;
    let http = kemd.http();
    rotate(&kemd.client().await, "k").await;
    let items = json!([{"plaintext": "", "reference": "a"}, {"plaintext": "!", "reference": "b"}, {"plaintext": "aGk="}]);
    let body = json!({"plaintext": null, "key_version": "1", "batch_input": items});
    let reply = http.post("/v1/transit/encrypt/k", body).await;
    let results = reply.json()["data"]["batch_results"].take();
    assert_eq!((reply.status, &results[2]["key_version"]), (400, &json!(1)));
    assert_eq!(
        results[1],
        json!({"error": "plaintext must be base64 (INVALID_ARGUMENT)", "reference": "b"})
    );

    let foreign = data(&http, "encrypt/other", json!({"plaintext": ""})).await;
    let items =
        [&results[0], &foreign, &results[2]].map(|it| json!({"ciphertext": it["ciphertext"]}));
    let body = json!({"batch_input": items, "partial_failure_response_code": 200});
    let moved = data(&http, "rewrap/k", body.clone()).await["batch_results"].take();
    assert_eq!(
        [0, 1, 2].map(|at| moved[at]["key_version"].as_u64()),
        [Some(2), None, Some(2)]
    );
    let opened = data(&http, "decrypt/k", body).await["batch_results"].take();
    assert_eq!(
        [0, 1, 2].map(|at| opened[at]["plaintext"].as_str()),
        [Some(""), None, Some("aGk=")]
    );

    eventually("the batch is in the audit log", async || {
        let is_it = |it: &Value| it["protocol"] == "transit" && it["operation"] == "open";
        kemd.audit()
            .iter()
            .any(|it| is_it(it) && it["key"] == "k" && it["items"] == 2)
    })
    .await;
}

#[tokio::test]
async fn items_that_are_refused_unread_are_charged_and_audited() {
    let policy = grant("cert:app", "'k'", &["open"])
        + "[[limit]]\ncallers = ['cert:app']\nwork_per_second = 1";
    let kemd = serving(with_policy(Kemd::new(), &policy)).await;
    let http = Http::new(kemd.api, &kemd.issue("app", DAY));
    let junk = json!({"batch_input": vec![json!({"ciphertext": "junk"}); 1000]});
    assert_eq!(
        http.post("/v1/transit/decrypt/k", junk.clone())
            .await
            .status,
        400
    );
    assert_eq!(refusal(&http, "transit/decrypt/k", junk).await.0, 429);
    eventually("the items are in the audit log", async || {
        let is_it = |it: &Value| it["outcome"] == "INVALID_ARGUMENT" && it["items"] == 1000;
        kemd.audit().iter().any(|it| is_it(it) && it["key"] == "k")
    })
    .await;
}

#[tokio::test]
async fn what_kemd_cannot_honour_is_refused_by_name() {
    let kemd = serving(Kemd::new()).await;
    let http = kemd.http();
    let sealed = data(&http, "encrypt/k", json!({"plaintext": ""})).await["ciphertext"].take();
    let relabelled = sealed.as_str().unwrap().replace("vault:v1", "vault:v2");
    data(&http, "keys/k/rotate", json!({})).await;
    kemd.ctl("key disable k --version 1");
    let one = json!([{"plaintext": ""}]);
    for (path, body, status, cause) in [
        (
            "transit/decrypt/k",
            json!({"ciphertext": sealed}),
            400,
            "VERSION_NOT_ENABLED",
        ),
        (
            "transit/decrypt/k",
            json!({"ciphertext": relabelled}),
            400,
            "another key or version",
        ),
        (
            "transit/decrypt/other",
            json!({"ciphertext": sealed}),
            400,
            "another key or version",
        ),
        (
            "transit/rewrap/other",
            json!({"ciphertext": sealed}),
            400,
            "another key or version",
        ),
        (
            "transit/decrypt/k",
            json!({"ciphertext": "vault:v1:AAAA"}),
            400,
            "Vault made it",
        ),
        (
            "transit/decrypt/k",
            json!({"ciphertext": "AAAA"}),
            400,
            "vault:vN:",
        ),
        (
            "transit/rewrap/k",
            json!({"ciphertext": sealed, "key_version": 1}),
            400,
            "key_version",
        ),
        (
            "transit/encrypt/absent",
            json!({"plaintext": ""}),
            400,
            "KEY_NOT_FOUND",
        ),
        ("transit/encrypt/k", json!({}), 400, "plaintext is missing"),
        (
            "transit/encrypt/k",
            json!({"plaintext": "", "nonce": "AAAA"}),
            400,
            "nonce",
        ),
        (
            "transit/encrypt/k",
            json!({"plaintext": "", "convergent_encryption": true}),
            400,
            "convergent",
        ),
        (
            "transit/encrypt/k",
            json!({"plaintext": "", "padding_scheme": "oaep"}),
            400,
            "column",
        ),
        (
            "transit/encrypt/k",
            json!({"batch_input": one, "context": "AAAA"}),
            400,
            "in each item",
        ),
        (
            "transit/encrypt/k",
            json!({"batch_input": []}),
            400,
            "empty",
        ),
        (
            "transit/encrypt/k",
            json!({"batch_input": vec![json!({}); 2000]}),
            413,
            "2000",
        ),
        (
            "transit/encrypt/k?context=AAAA",
            json!({"plaintext": ""}),
            400,
            "query",
        ),
        ("transit/datakey/wrapped/k", json!({"bits": 7}), 400, "bits"),
        (
            "transit/datakey/wrapped/k",
            json!({"batch_input": one}),
            400,
            "batch_input",
        ),
        ("transit/keys/new", json!({}), 405, "kemctl creates"),
        ("transit/sign/k", json!({}), 404, "transit has no"),
        (
            "auth/token/renew-self",
            json!({}),
            404,
            "no login or renewal",
        ),
    ] {
        let refusal = refusal(&http, path, body).await;
        assert!(
            refusal.0 == status && refusal.1.contains(cause),
            "{path}: {refusal:?}"
        );
    }
    for body in [json!("c2VjcmV0"), json!({"batch_input": ["c2VjcmV0"]})] {
        let (status, error) = refusal(&http, "transit/encrypt/k", body).await;
        assert!(status == 400 && !error.contains("c2VjcmV0"), "{error}");
    }
    let vault = kemd.http().header("x-vault-token", "unused");
    let (_, error) = refusal(&vault, "secret/data/k", json!({})).await;
    assert!(error.contains("only the mount transit/"), "{error}");
    assert_eq!(vault.get("/v1/keys/k").await.status, 200);
    for (header, cause) in [
        ("x-vault-namespace", "namespaces"),
        ("x-vault-wrap-ttl", "wrap"),
    ] {
        let http = kemd.http().header(header, "60");
        let (status, error) = refusal(&http, "transit/datakey/plaintext/k", json!({})).await;
        assert!(status == 400 && error.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn a_jwt_is_an_identity_and_a_placeholder_leaves_the_certificate_in_force() {
    let issuer = TokenIssuer::new();
    let kemd = serving(issuer.trusted_by(Kemd::new())).await;
    let outcome = async |http: Http, header, token: &str| {
        let reply = http.header(header, token).get("/v1/transit/keys/k").await;
        (reply.status, reply.json()["errors"][0].to_string())
    };
    for (header, token) in [
        ("x-vault-token", "hvs.abc"),
        ("x-vault-token", "s.a.b"),
        ("authorization", "Bearer root"),
    ] {
        assert_eq!(outcome(kemd.http(), header, token).await.0, 200);
        let (status, error) = outcome(kemd.anonymous(), header, token).await;
        assert!(
            status == 403 && error.contains("UNAUTHENTICATED"),
            "{error}"
        );
    }
    for http in [kemd.anonymous(), kemd.http()] {
        let (_, error) = outcome(http.clone(), "x-vault-token", &issuer.token(json!({}))).await;
        assert!(
            error.contains("jwt:system:serviceaccount:shop:api lacks"),
            "{error}"
        );
        let (_, error) = outcome(http, "x-vault-token", &issuer.token(json!({"exp": 1}))).await;
        assert!(error.contains("expired"), "{error}");
    }
}

#[tokio::test]
async fn it_is_off_by_default() {
    let kemd = Kemd::new().started();
    let (status, error) = refusal(&kemd.http(), "transit/encrypt/k", json!({})).await;
    assert!(
        status == 404 && error.contains("transit.enabled"),
        "{error}"
    );
}
