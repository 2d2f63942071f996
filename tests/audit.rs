//! What the service records about calls, and what it never does.

use std::convert::Infallible;
use std::fs;
use std::process::Command;

use base64::prelude::*;
use http_body_util::{BodyExt, Empty};
use hyper_util::rt::{TokioExecutor, TokioIo};
use kemd_core::{Algorithm, Backend, DecapsulationKey, SystemRandom};
use kemd_proto::v1;
use serde_json::{Value, json};

use crate::harness::{DAY, Http, Kemd, Sample, create, eventually, rotate};

#[tokio::test]
async fn each_use_and_each_denial_has_a_record() {
    let mut kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let old = Sample::of(&client, "k").await;
    rotate(&client, "k").await;
    let new = Sample::of(&client, "k").await;
    let short = v1::DecapsulateItem {
        version: 2,
        ..Default::default()
    };
    let http = kemd
        .http()
        .header("x-request-id", r#"order","outcome":"forged"#);
    let reply = http
        .post(
            "/v1/keys/k/batch-decapsulate",
            json!({"items": [old.item(), new.item(), short, old.item()]}),
        )
        .await;
    Http::new(kemd.api, &kemd.issue("stranger", DAY))
        .post("/v1/keys/k/decapsulate", json!({"version": 1}))
        .await;
    kemd.stop().await;

    let records = kemd.audit();
    let summary = |record: &Value| {
        ["caller", "operation", "key", "version", "items", "outcome"]
            .map(|field| record[field].to_string())
            .join(" ")
            .replace('"', "")
    };
    assert_eq!(
        records.iter().map(summary).collect::<Vec<_>>(),
        [
            "cert:kemd-admin create_key k 1 0 OK",
            "cert:kemd-admin encapsulate k 1 1 OK",
            "cert:kemd-admin rotate_key k 2 0 OK",
            "cert:kemd-admin encapsulate k 2 1 OK",
            "cert:kemd-admin batch_decapsulate k 1 2 OK",
            "cert:kemd-admin batch_decapsulate k 2 1 OK",
            "cert:kemd-admin batch_decapsulate k 2 1 WRONG_CIPHERTEXT_LENGTH",
            "cert:stranger decapsulate k 1 0 PERMISSION_DENIED",
        ]
    );
    assert_eq!(
        records[4]["requestId"],
        reply.headers["x-request-id"].to_str().unwrap()
    );
    assert_eq!(records[4]["requestId"], r#"order","outcome":"forged"#);
}

#[tokio::test]
async fn valid_and_invalid_ciphertexts_leave_the_same_traces() {
    let mut traces = Vec::new();
    for flip in [0, 1] {
        let mut kemd = Kemd::new().with("log.level", "debug").started();
        let client = kemd.client().await;
        for name in ["ml-kem-768", "rlizard-cat1", "lac-128-v2"] {
            create(&client, name, name).await;
            let Sample {
                mut request,
                secret,
            } = Sample::of(&client, name).await;
            request.ciphertext = [&[request.ciphertext[0] ^ flip], &request.ciphertext[1..]]
                .concat()
                .into();
            let reply = client.call(request).await.unwrap();
            assert_eq!(
                (reply.shared_secret == secret, reply.shared_secret.len()),
                (flip == 0, secret.len())
            );
        }
        let is_count = |line: &&str| line.contains("_total") || line.contains("_count{");
        let mut counts: Vec<_> = kemd
            .metrics()
            .lines()
            .filter(is_count)
            .map(String::from)
            .collect();
        counts.sort();
        kemd.stop().await;

        let mut records = kemd.audit();
        for record in &mut records {
            record.as_object_mut().unwrap().retain(|field, _| {
                !["time", "requestId", "peer", "serial"].contains(&field.as_str())
            });
        }
        traces.push((counts, records, kemd.log().lines().count()));
    }
    assert_eq!(traces[0], traces[1]);
}

#[tokio::test]
async fn no_secret_reaches_a_log_a_record_a_metric_an_error_or_the_store() {
    let mut kemd = Kemd::new().with("log.level", "debug").started();
    let (client, http) = (kemd.client().await, kemd.http());
    let private_key =
        DecapsulationKey::generate(Algorithm::MlKem768, Backend::detect(), &mut SystemRandom)
            .unwrap()
            .to_bytes();
    let encoded = BASE64_STANDARD.encode(&*private_key);
    assert_eq!(
        http.post(
            "/v1/keys/k/import",
            json!({"algorithm": "ml-kem-768", "privateKey": encoded})
        )
        .await
        .reason(),
        "OK"
    );

    let sample = Sample::of(&client, "k").await;
    assert_eq!(sample.outcome(&client).await, "OK");
    client
        .call(v1::BatchDecapsulateRequest {
            name: "k".into(),
            items: vec![sample.item(); 3],
        })
        .await
        .unwrap();
    client
        .raw()
        .stream_decapsulate(futures_util::stream::iter([sample.stream_item(1)]))
        .await
        .unwrap()
        .into_inner()
        .message()
        .await
        .unwrap();
    let plaintext = b"a plaintext that must never be seen";
    let envelope = client.seal("k", b"", plaintext).await.unwrap();
    rotate(&client, "k").await;
    client
        .open(&client.rewrap(&envelope, b"").await.unwrap(), b"")
        .await
        .unwrap();
    let to_seal = json!({"plaintext": BASE64_STANDARD.encode(plaintext)});
    assert_eq!(http.post("/v1/keys/k/seal", to_seal).await.status, 200);
    let data_key = http.post("/v1/keys/k/data-key", json!({})).await.json();
    let offer = BASE64_STANDARD.encode(client.offer_session("k", b"").await.unwrap().0.to_bytes());
    let session = http
        .post("/v1/keys/k/export-secret", json!({"offer": offer}))
        .await
        .json();
    let made = [&data_key["plaintext"], &session["secret"]]
        .map(|text| BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap());
    kemd.ctl("master-key rotate");
    kemd.ctl("backup recovery-key --out recovery.pem");
    kemd.ctl("backup create --out backup");

    let mut seen = Vec::new();
    for body in [
        json!({"algorithm": "ml-kem-768", "privateKey": encoded}),
        json!({"algorithm": "x-wing", "privateKey": encoded}),
        json!({"algorithm": "ml-kem-768", "privateKey": format!("{encoded}!")}),
        json!({"allowWeak": encoded}),
        json!(encoded),
    ] {
        let reply = http.post("/v1/keys/k/import", body).await;
        assert_ne!(reply.reason(), "OK");
        seen.extend(reply.body);
    }
    seen.extend(kemd.metrics().bytes());
    kemd.stop().await;
    seen.extend(kemd.log().bytes());
    seen.extend(
        ["data/audit.jsonl", "data/kemd.db", "backup"]
            .iter()
            .flat_map(|name| fs::read(kemd.path(name)).unwrap()),
    );

    let master_keys = fs::read_to_string(kemd.path("data/master.key")).unwrap();
    let master_keys = master_keys
        .lines()
        .filter_map(|line| line.strip_prefix("v1:"))
        .map(|key| BASE64_STANDARD.decode(key).unwrap());
    let secrets: Vec<_> = master_keys
        .chain([
            private_key.to_vec(),
            sample.secret.to_vec(),
            plaintext.to_vec(),
        ])
        .chain(made)
        .collect();
    assert_eq!(secrets.len(), 7);
    for operation in ["seal", "generate_data_key", "export_secret"] {
        let is_its = |it: &serde_json::Value| it["operation"] == operation && it["key"] == "k";
        assert!(
            kemd.audit()
                .iter()
                .any(|it| is_its(it) && it["version"] == 2 && it["items"] == 1),
            "{operation}"
        );
    }
    for secret in secrets {
        let start = &secret[..12];
        let decimal = format!("{start:?}").replace(['[', ']'], "");
        for form in [
            start.to_vec(),
            hex::encode(start).into(),
            hex::encode_upper(start).into(),
            BASE64_STANDARD.encode(start).into(),
            decimal.into(),
        ] {
            assert!(!seen.windows(form.len()).any(|window| window == form));
        }
    }
}

/// A server whose audit log is a pipe that nobody reads.
fn stalled(when_stalled: &str) -> Kemd {
    let kemd = Kemd::new()
        .with("audit.buffer_size", "1KiB")
        .with("audit.when_stalled", when_stalled);
    let pipe = kemd.path("pipe");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    kemd.with("audit.file", pipe).started()
}

#[tokio::test]
async fn a_stalled_sink_refuses_calls_until_it_moves_again() {
    let mut kemd = stalled("refuse");
    let (http, mut served) = (kemd.http(), 0);
    while http.get("/v1/whoami").await.reason() == "OK" {
        served += 1;
        assert!(served < 20);
    }
    assert_eq!(http.get("/v1/whoami").await.reason(), "AUDIT_UNAVAILABLE");
    assert!(!kemd.is_ready() && kemd.metric("kemd_audit_stalled", &[]) == 1.0);

    let pipe = kemd.path("pipe");
    let reader = std::thread::spawn(|| fs::read_to_string(pipe).unwrap());
    eventually("calls are served again", async || {
        http.get("/v1/whoami").await.reason() == "OK"
    })
    .await;
    kemd.stop().await;
    assert_eq!(
        reader.join().unwrap().matches(r#""outcome":"OK""#).count(),
        served + 1
    );
}

#[tokio::test]
async fn a_stalled_sink_can_be_set_to_drop_and_count() {
    let mut kemd = stalled("drop");
    for _ in 0..20 {
        assert_eq!(kemd.http().get("/v1/whoami").await.reason(), "OK");
    }
    assert!(kemd.is_ready() && kemd.metric("kemd_audit_dropped_records_total", &[]) >= 10.0);
    assert!(kemd.stop().await.success());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_sink_refuses_calls() {
    let kemd = Kemd::new().with("audit.file", "/dev/full").started();
    eventually("calls are refused", async || {
        kemd.http().get("/v1/whoami").await.reason() == "AUDIT_UNAVAILABLE"
    })
    .await;
}

#[tokio::test]
async fn a_full_disk_tears_no_line_and_refused_calls_leave_none() {
    let mut kemd = Kemd::new().started();
    kemd.stop().await;
    // Room for two lines and part of a third.
    let (log, filler) = (
        kemd.path("data/audit.jsonl"),
        "{}\n".repeat((2048 * 512 - 600) / 3),
    );
    fs::write(&log, &filler).unwrap();
    kemd.start_with_file_limit(2048);

    let (http, mut served) = (kemd.http(), 0);
    let mut call = async || {
        let is_served = http.get("/v1/whoami").await.reason() == "OK";
        served += usize::from(is_served);
        is_served
    };
    eventually("the disk is full", async || !call().await).await;
    fs::rename(&log, kemd.path("old")).unwrap();
    eventually("calls are served again", call).await;
    kemd.stop().await;

    let old = fs::read_to_string(kemd.path("old")).unwrap();
    let old = old[filler.len()..].lines();
    let lines = (old.map(|line| serde_json::from_str(line).unwrap())).chain(kemd.audit());
    let outcomes: Vec<_> = lines.map(|line| line["outcome"].clone()).collect();
    assert_eq!(outcomes, vec!["OK"; served]);
}

#[tokio::test]
async fn a_line_that_a_crash_cut_short_does_not_swallow_the_next() {
    let mut kemd = Kemd::new();
    let log = kemd.write("audit", r#"{"format":1,"ti"#);
    kemd.set("audit.file", &log);
    kemd.start();
    kemd.http().get("/v1/whoami").await;
    kemd.stop().await;
    let text = fs::read_to_string(log).unwrap();
    let next: Value = serde_json::from_str(text.lines().nth(1).unwrap()).unwrap();
    assert_eq!(next["operation"], "who_am_i");
}

#[tokio::test]
async fn the_audit_files_are_bounded() {
    let kemd = Kemd::new()
        .with("audit.file_size", "1KiB")
        .with("audit.files", "2")
        .started();
    let rotated = || fs::read(kemd.path("data/audit.jsonl.1")).ok();
    for _ in 0..2 {
        let before = rotated();
        eventually("the file rotates", async || {
            kemd.http().get("/v1/whoami").await.status == 200
                && rotated().is_some_and(|now| Some(now) != before)
        })
        .await;
    }
    assert!(!kemd.path("data/audit.jsonl.2").exists());
}

#[tokio::test]
async fn a_span_continues_the_callers_trace() {
    let collector = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut kemd = Kemd::new()
        .with(
            "traces.endpoint",
            format!("http://{}", collector.local_addr().unwrap()),
        )
        .with("traces.sample_ratio", "0");
    kemd.set_variable("OTEL_BSP_SCHEDULE_DELAY", "50");
    kemd.start();
    let (sender, mut exports) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move {
        let export =
            hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
                let sender = sender.clone();
                async move {
                    sender
                        .send(request.into_body().collect().await.unwrap().to_bytes())
                        .unwrap();
                    Ok::<_, Infallible>(
                        http::Response::builder()
                            .header("grpc-status", "0")
                            .body(Empty::<bytes::Bytes>::new())
                            .unwrap(),
                    )
                }
            });
        let socket = TokioIo::new(collector.accept().await.unwrap().0);
        hyper::server::conn::http2::Builder::new(TokioExecutor::new())
            .serve_connection(socket, export)
            .await
    });

    let (trace, parent) = ("0123456789abcdef0123456789abcdef", "fedcba9876543210");
    kemd.http().get("/v1/algorithms").await;
    kemd.http()
        .header("traceparent", format!("00-{trace}-{parent}-01"))
        .get("/v1/whoami")
        .await;
    let export = hex::encode(
        tokio::time::timeout(crate::harness::PATIENCE, exports.recv())
            .await
            .unwrap()
            .unwrap(),
    );
    assert!(
        [trace, parent, &hex::encode("who_am_i")]
            .iter()
            .all(|part| export.contains(part))
    );
    assert!(
        !export.contains(&hex::encode("list_algorithms")),
        "an unsampled call was exported"
    );
}
