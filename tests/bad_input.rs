//! Wrong requests get their own clear refusal, and untidy ones work like clean ones.

use base64::prelude::*;
use kemd_proto::v1;
use prost::Message;
use serde_json::json;

use crate::harness::{Kemd, Sample, create};

#[tokio::test]
async fn each_mistake_has_its_own_status_and_names_its_cause() {
    let kemd = Kemd::new().started();
    create(&kemd.client().await, "k", "ml-kem-768").await;
    let oversized = format!(r#"{{"ciphertext": "{}"}}"#, "A".repeat(8 << 20));
    let crowded = json!({"items": vec![json!({}); 1025]}).to_string();

    for http in [kemd.http(), kemd.http().http2()] {
        for (method, path, body, status, reason, cause) in [
            (
                "POST",
                "/k/decapsulate",
                r#"{"version": 1, "ciphertext": "AAAA"}"#,
                400,
                "WRONG_CIPHERTEXT_LENGTH",
                "1088 bytes; this one has 3",
            ),
            (
                "POST",
                "/k/decapsulate",
                r#"{"ciphertext": "AAAA"}"#,
                400,
                "VERSION_REQUIRED",
                "latest",
            ),
            (
                "POST",
                "/k/decapsulate",
                r#"{"version": 2}"#,
                404,
                "VERSION_NOT_FOUND",
                "from 1 to 1",
            ),
            (
                "POST",
                "/other/decapsulate",
                r#"{"version": 1}"#,
                404,
                "KEY_NOT_FOUND",
                "other",
            ),
            (
                "POST",
                "/other/batch-decapsulate",
                r#"{"items": [{"version": 1}]}"#,
                404,
                "KEY_NOT_FOUND",
                "other",
            ),
            (
                "POST",
                "/k/decapsulate",
                r#"{"version": 1,"#,
                400,
                "MALFORMED_REQUEST",
                "line 1",
            ),
            (
                "POST",
                "/k/decapsulate",
                r#"{"version": 1, "ciphertext": "A*AA"}"#,
                400,
                "MALFORMED_REQUEST",
                "ciphertext is not base64",
            ),
            (
                "POST",
                "/k/decapsulate",
                r#"{"verison": 1}"#,
                400,
                "MALFORMED_REQUEST",
                "verison",
            ),
            (
                "POST",
                "/k/decapsulate",
                r#"{"name": "other", "version": 1}"#,
                400,
                "INVALID_ARGUMENT",
                "differs",
            ),
            (
                "POST",
                "/k/decapsulate",
                &oversized,
                413,
                "REQUEST_TOO_LARGE",
                "8388608",
            ),
            (
                "POST",
                "/k/batch-decapsulate",
                &crowded,
                413,
                "BATCH_TOO_LARGE",
                "1025",
            ),
            (
                "POST",
                "/k/rotate?dryRun=true",
                "",
                400,
                "MALFORMED_REQUEST",
                "JSON body",
            ),
            (
                "POST",
                "",
                r#"{"name": "k"}"#,
                409,
                "KEY_EXISTS",
                "rotate it",
            ),
            (
                "POST",
                "",
                r#"{"name": "No\nGood"}"#,
                400,
                "INVALID_KEY_NAME",
                "'N'",
            ),
            (
                "POST",
                "",
                r#"{"name": "n", "algorithm": "kyber"}"#,
                400,
                "UNKNOWN_ALGORITHM",
                "ml-kem-768",
            ),
            (
                "POST",
                "",
                r#"{"name": "n", "algorithm": "TiGER256"}"#,
                400,
                "WEAK_ALGORITHM",
                "allowWeak",
            ),
            (
                "POST",
                "/k/rotate",
                r#"{"algorithm": "lizarmong-strong"}"#,
                400,
                "WEAK_ALGORITHM",
                "allowWeak",
            ),
            (
                "POST",
                "",
                r#"{"name": "n", "purpose": "envelop"}"#,
                400,
                "INVALID_ARGUMENT",
                "did you mean envelope?",
            ),
            (
                "POST",
                "",
                r#"{"name": "n", "placement": "card"}"#,
                409,
                "PLACEMENT_UNAVAILABLE",
                "card.devices",
            ),
            (
                "POST",
                "",
                r#"{"name": "n", "rotationPeriod": "-1s"}"#,
                400,
                "INVALID_ARGUMENT",
                "rotationPeriod",
            ),
            (
                "POST",
                "/n/import",
                r#"{"privateKey": "AAAA"}"#,
                400,
                "INVALID_PRIVATE_KEY",
                "",
            ),
            (
                "GET",
                "/k/versions/one",
                "",
                400,
                "INVALID_ARGUMENT",
                "not a number",
            ),
            (
                "GET",
                "/k/versions?pageToken=x",
                "",
                400,
                "INVALID_ARGUMENT",
                "pageToken",
            ),
            (
                "GET",
                "/k/private-key",
                "",
                404,
                "ROUTE_NOT_FOUND",
                "openapi.json",
            ),
            ("DELETE", "/k", "", 405, "METHOD_NOT_ALLOWED", "GET"),
        ] {
            let reply = http
                .send(method, &format!("/v1/keys{path}"), body.to_owned())
                .await
                .unwrap();
            assert_eq!(
                (reply.status, reply.reason().as_str()),
                (status, reason),
                "{method} {path}: {}",
                reply.json()
            );
            assert!(
                reply.message().contains(cause),
                "{method} {path}: {}",
                reply.message()
            );
            assert_eq!(reply.json()["error"]["retryable"], false);
        }
    }
}

#[tokio::test]
async fn grpc_gives_the_same_reasons() {
    let kemd = Kemd::new().started();
    let request = |name: &str| {
        v1::DecapsulateRequest {
            name: name.into(),
            version: 1,
            ..Default::default()
        }
        .encode_to_vec()
    };
    for (rpc, message, code, reason) in [
        ("Decapsulate", request("missing"), "5", "KEY_NOT_FOUND"),
        (
            "Decapsulate",
            request(&"\u{1b}".repeat(100_000)),
            "3",
            "INVALID_KEY_NAME",
        ),
        ("Decapsulate", vec![0xff; 10], "3", "MALFORMED_REQUEST"),
        (
            "Decapsulate",
            vec![0; (8 << 20) + 1],
            "11",
            "REQUEST_TOO_LARGE",
        ),
        (
            "BatchOpen",
            [0x12, 0].repeat(100_000),
            "11",
            "BATCH_TOO_LARGE",
        ),
        (
            "StreamDecapsulate",
            vec![0xff; 10],
            "3",
            "MALFORMED_REQUEST",
        ),
        (
            "StreamDecapsulate",
            vec![0; 100_000],
            "11",
            "REQUEST_TOO_LARGE",
        ),
        ("ExportKey", Vec::new(), "12", "ROUTE_NOT_FOUND"),
    ] {
        let reply = kemd.http().grpc(rpc, &message).await.unwrap();
        assert_eq!(
            (
                reply.headers["grpc-status"].to_str().unwrap(),
                reply.reason().as_str()
            ),
            (code, reason),
            "{rpc}"
        );
    }
}

#[tokio::test]
async fn json_as_people_write_it_gives_the_same_secret() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-768").await;
    let sample = Sample::of(&client, "k").await;
    let standard = BASE64_STANDARD.encode(&sample.request.ciphertext);
    let wrapped = |with: &str| {
        standard
            .as_bytes()
            .chunks(76)
            .map(|line| str::from_utf8(line).unwrap().to_owned() + with)
            .collect::<String>()
    };
    let upper = sample.request.fingerprint.to_uppercase();

    for body in [
        format!(
            r#"{{"version": 1, "ciphertext": "{}"}}"#,
            BASE64_URL_SAFE_NO_PAD.encode(&sample.request.ciphertext)
        ),
        format!(r#"{{"version": 1, "ciphertext": "{}"}}"#, wrapped("\\r\\n")),
        format!(r#"{{"version": 1, "ciphertext" : "{}"}}"#, wrapped("\n  ")),
        format!(
            r#"{{"version": "1", "fingerprint": "{upper}", "ciphertext": "{}"}}"#,
            standard.replace('/', "\\/")
        ),
        format!("\u{feff}{{\r\n\"version\": 1,\r\n\"ciphertext\": \"{standard}\"\r\n}}\r\n"),
    ] {
        let reply = kemd
            .http()
            .send("POST", "/v1/keys/k/decapsulate", body)
            .await
            .unwrap()
            .json();
        assert_eq!(
            reply["sharedSecret"],
            BASE64_STANDARD.encode(&sample.secret),
            "{reply}"
        );
    }
    let snake =
        json!({"name": "weak", "algorithm": " Tiger_256 ", "allow_weak": true, "purpose": "BOTH"});
    assert_eq!(
        kemd.http().post("/v1/keys/", snake).await.json()["algorithm"],
        "tiger-256"
    );
    assert_eq!(
        kemd.http()
            .send("POST", "/v1/keys/k/rotate", "")
            .await
            .unwrap()
            .json()["primaryVersion"],
        2
    );
}
