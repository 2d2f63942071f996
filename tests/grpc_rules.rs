//! gRPC's rules for methods, content types, compression and health checks.

use std::process::Command;

use futures_util::StreamExt;
use kemd_proto::v1;
use prost::Message;
use rustix::process::Signal;
use serde_json::json;
use tonic::Code;
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::access::{grant, with_policy};
use crate::harness::{Http, Kemd, Sample, create};
use crate::http_rules::gzip;
use crate::identity::TokenIssuer;

fn framed(flag: u8, message: &[u8]) -> Vec<u8> {
    [&[flag][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

fn grpc(http: Http) -> Http {
    http.http2().header("content-type", "application/grpc")
}

#[tokio::test]
async fn only_a_post_of_protobuf_runs_a_call() {
    let kemd = Kemd::new().started();
    create(&kemd.client().await, "k", "ml-kem-512").await;
    let rotate = v1::RotateKeyRequest {
        name: "k".into(),
        ..Default::default()
    };
    for (method, content_type, status, reason) in [
        ("GET", "application/grpc", 405, "METHOD_NOT_ALLOWED"),
        ("PUT", "application/grpc", 405, "METHOD_NOT_ALLOWED"),
        ("POST", "application/grpc-web", 415, "UNSUPPORTED_ENCODING"),
        (
            "POST",
            "application/grpc-web+proto",
            415,
            "UNSUPPORTED_ENCODING",
        ),
        ("POST", "application/grpc+json", 415, "UNSUPPORTED_ENCODING"),
        ("POST", "application/json", 415, "UNSUPPORTED_ENCODING"),
        ("POST", "application/grpc+proto", 200, "OK"),
        ("POST", "Application/GRPC ; charset=utf-8", 200, "OK"),
    ] {
        let http = kemd.http().http2().header("content-type", content_type);
        let body = framed(0, &rotate.encode_to_vec());
        let reply = http
            .send(method, "/kem.v1.KemService/RotateKey", body)
            .await
            .unwrap();
        assert_eq!(
            (reply.status, reply.reason().as_str()),
            (status, reason),
            "{content_type}"
        );
        assert!(status != 405 || reply.headers["allow"] == "POST");
    }
    assert_eq!(
        kemd.http().get("/v1/keys/k").await.json()["latestVersion"],
        3
    );
}

#[tokio::test]
async fn gzip_is_read_and_other_compression_is_unimplemented() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let sample = Sample::of(&client, "k").await;

    for (rpc, message) in [
        ("Decapsulate", sample.request.encode_to_vec()),
        ("StreamDecapsulate", sample.stream_item(1).encode_to_vec()),
    ] {
        let bomb = gzip(&vec![0; 1 << 20]).repeat(9);
        for (coding, body, reason) in [
            ("gzip", framed(1, &gzip(&message)), "OK"),
            ("gzip", framed(0, &message), "OK"),
            ("snappy", framed(0, &message), "OK"),
            ("snappy", framed(1, &message), "UNSUPPORTED_ENCODING"),
            ("identity", framed(1, &message), "MALFORMED_REQUEST"),
            ("gzip", framed(1, &message), "MALFORMED_REQUEST"),
            ("gzip", framed(2, &message), "MALFORMED_REQUEST"),
            (
                "gzip",
                framed(0, &message)[..100].into(),
                "MALFORMED_REQUEST",
            ),
            ("gzip", framed(1, &bomb), "REQUEST_TOO_LARGE"),
        ] {
            let http = grpc(kemd.http()).header("grpc-encoding", coding);
            let path = format!("/kem.v1.KemService/{rpc}");
            let reply = http.send("POST", &path, body).await.unwrap();
            assert_eq!(
                (reply.status, reply.reason().as_str()),
                (200, reason),
                "{rpc} {coding}"
            );
            assert_eq!(reply.body.ends_with(&sample.secret), reason == "OK");
            if reason == "UNSUPPORTED_ENCODING" {
                assert_eq!(reply.headers["grpc-status"], "12");
                assert_eq!(reply.headers["grpc-accept-encoding"], "gzip,identity");
            }
        }
    }
}

#[tokio::test]
async fn health_needs_no_identity_and_is_on_the_plain_port_too() {
    let kemd = (TokenIssuer::new().trusted_by(Kemd::new()))
        .with("timeouts.header", "1h")
        .with("timeouts.drain_delay", "1h")
        .started();
    let check = "/grpc.health.v1.Health/Check";
    let reply = grpc(kemd.anonymous())
        .send("POST", check, vec![0; 5])
        .await
        .unwrap();
    assert_eq!(reply.body[5..], [8, 1], "SERVING");
    let reply = grpc(kemd.anonymous())
        .send("POST", check, framed(0, &[0; 2000]))
        .await
        .unwrap();
    assert_eq!(reply.reason(), "REQUEST_TOO_LARGE");
    assert_eq!(
        kemd.anonymous().grpc("WhoAmI", b"").await.unwrap().reason(),
        "UNAUTHENTICATED"
    );

    let plain = Endpoint::from_shared(format!("http://{}", kemd.probes)).unwrap();
    let mut health = HealthClient::new(plain.connect().await.unwrap());
    let about = |service: &str| HealthCheckRequest {
        service: service.into(),
    };
    assert_eq!(
        health.check(about("other")).await.unwrap_err().code(),
        Code::NotFound
    );
    let mut changes = health
        .watch(about("kem.v1.KemService"))
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        changes.next().await.unwrap().unwrap().status(),
        ServingStatus::Serving
    );
    kemd.signal(Signal::TERM);
    assert_eq!(
        changes.next().await.unwrap().unwrap().status(),
        ServingStatus::NotServing
    );
    let now = health.check(about("")).await.unwrap().into_inner();
    assert_eq!(now.status(), ServingStatus::NotServing);
}

#[tokio::test]
#[ignore = "needs Python's grpcio and protobuf"]
async fn pythons_channel_checks_health_sends_tokens_and_compresses() {
    let issuer = TokenIssuer::new();
    let policy = grant("jwt:*", "'*'", &["all"]);
    let kemd = with_policy(issuer.trusted_by(Kemd::new()), &policy).started();
    let output = Command::new("python3")
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../tests/python/grpc_client.py"
        ))
        .arg(format!("localhost:{}", kemd.api.port()))
        .arg(kemd.admin().join("ca.pem"))
        .arg(kemd.write("descriptor", kemd_proto::DESCRIPTOR))
        .arg(issuer.token(json!({})))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
