//! The JSON API keeps to RFC 9110 and to the proto3 mapping.

use std::io::Write;

use base64::prelude::*;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::harness::{Kemd, Sample, create};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn head_works_wherever_get_does_and_a_405_says_what_would() {
    let kemd = Kemd::new().started();
    create(&kemd.client().await, "a-b", "ml-kem-512").await;
    for http in [kemd.http(), kemd.http().http2()] {
        for (path, status) in [
            ("/v1/keys/a%2Db", 200),
            ("/v1/openapi.json", 200),
            ("/v1/keys/missing", 404),
        ] {
            let (get, head) = (
                http.get(path).await,
                http.send("HEAD", path, "").await.unwrap(),
            );
            assert_eq!(
                (get.status, head.status, head.body.len()),
                (status, status, 0)
            );
            assert_eq!(head.headers["content-length"], get.body.len().to_string());
            assert_eq!(head.headers["content-type"], "application/json");
            assert_eq!(get.headers.get_all("date").iter().count(), 1);
        }
        for (method, path, allowed) in [
            ("PUT", "/v1/keys", "POST, GET, HEAD"),
            ("POST", "/v1/whoami", "GET, HEAD"),
            ("HEAD", "/v1/keys/a-b/rotate", "POST"),
        ] {
            let reply = http.send(method, path, "").await.unwrap();
            assert_eq!(reply.status, 405);
            assert_eq!(reply.headers["allow"], allowed);
        }
    }
}

#[tokio::test]
async fn a_body_may_be_gzip_or_utf_16_and_other_codings_are_refused_by_name() {
    let kemd = Kemd::new().started();
    let text = "{\"name\": \"k\", \"dryRun\": true}\r\n";
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let packed = gzip(text.as_bytes());
    let post = async |coding: &str, body: Vec<u8>| {
        let http = kemd.http().header("content-encoding", coding);
        http.send("POST", "/v1/keys", body).await.unwrap()
    };
    for (coding, body) in [
        ("identity", units().flat_map(u16::to_le_bytes).collect()),
        ("identity", units().flat_map(u16::to_be_bytes).collect()),
        ("GZIP", packed.clone()),
        (
            "x-gzip",
            [gzip(&text.as_bytes()[..9]), gzip(&text.as_bytes()[9..])].concat(),
        ),
        ("UTF-8", text.into()),
    ] {
        assert_eq!(post(coding, body).await.json()["name"], "k", "{coding}");
    }

    let bomb = gzip(&vec![b' '; 1 << 20]).repeat(100);
    for (coding, body, status, cause) in [
        ("br", packed.clone(), 415, "\"br\""),
        ("gzip, gzip", gzip(&packed), 415, "gzip once"),
        ("gzip", text.into(), 400, "not valid gzip"),
        (
            "gzip",
            packed[..packed.len() - 1].into(),
            400,
            "not valid gzip",
        ),
        ("gzip", bomb, 413, "8388608"),
        (
            "identity",
            b"{\"name\": \"caf\xe9\"}".into(),
            400,
            "not UTF-8",
        ),
    ] {
        let reply = post(coding, body).await;
        assert_eq!(reply.status, status, "{}", reply.message());
        assert!(reply.message().contains(cause), "{}", reply.message());
        assert_eq!(reply.headers.contains_key("accept-encoding"), status == 415);
    }
}

#[tokio::test]
async fn the_api_and_kemctl_take_the_same_json_and_write_times_with_z() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let sample = Sample::of(&client, "k").await;
    let ciphertext = BASE64_STANDARD.encode(&sample.request.ciphertext);
    let secret = json!(BASE64_STANDARD.encode(&sample.secret));

    for version in ["\"1\"", "1.0", "10e-1"] {
        let (start, end) = ciphertext.split_at(76);
        let text = format!(
            "{{\"name\": \"k\", \"version\": {version}, \"fingerprint\": null, \"ciphertext\": \"{start}\n{end}\"}}"
        );
        kemd.write("saved.json", &text);
        assert_eq!(
            kemd.ctl("decapsulate --in saved.json")["sharedSecret"],
            secret
        );
        let reply = kemd
            .http()
            .send("POST", "/v1/keys/k/decapsulate", text)
            .await;
        assert_eq!(reply.unwrap().json()["sharedSecret"], secret);
    }
    for key in [
        kemd.http().get("/v1/keys/k").await.json(),
        kemd.ctl("key show k"),
    ] {
        assert!(key["createTime"].as_str().unwrap().ends_with('Z'), "{key}");
    }
}

#[tokio::test]
async fn the_checked_openapi_document_is_the_servers() {
    let kemd = Kemd::new().started();
    let served = kemd.http().get("/v1/openapi.json").await.json();
    let checked: serde_json::Value =
        serde_json::from_str(include_str!("../proto/openapi.json")).unwrap();
    assert!(
        served == checked,
        "write `GET /v1/openapi.json | jq .` to proto/openapi.json"
    );
}
