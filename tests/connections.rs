//! Clients that are silent, slow or deaf, and how connections and the server end.

use futures_util::{StreamExt, stream};
use kemd_proto::v1;
use rustix::process::Signal;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_stream::wrappers::ReceiverStream;

use crate::harness::{DAY, Http, Kemd, PATIENCE, Sample, create, eventually, reason};

const HALF_A_BODY: &[u8] =
    b"POST /v1/keys HTTP/1.1\r\nhost: localhost\r\ncontent-length: 100\r\n\r\n{";

/// What the server sends before it closes the connection.
async fn until_closed(mut socket: impl AsyncRead + Unpin) -> String {
    let mut bytes = Vec::new();
    let _ = timeout(PATIENCE, socket.read_to_end(&mut bytes))
        .await
        .expect("the connection stayed open");
    String::from_utf8_lossy(&bytes).into()
}

async fn with_key(kemd: Kemd) -> (Kemd, Sample) {
    let kemd = kemd.started();
    let client = kemd.client().await;
    create(&client, "k", "ml-kem-512").await;
    let sample = Sample::of(&client, "k").await;
    (kemd, sample)
}

#[tokio::test]
async fn every_way_of_stalling_has_its_timeout() {
    let kemd = ["handshake", "header", "body", "idle"]
        .iter()
        .fold(Kemd::new(), |kemd, name| {
            kemd.with(&format!("timeouts.{name}"), "2s")
        })
        .started();
    let silent = TcpStream::connect(kemd.api).await.unwrap();
    let (mute, idle) = (
        kemd.http().connect().await.unwrap(),
        kemd.http().http2().connect().await.unwrap(),
    );
    let mut headers = kemd.http().connect().await.unwrap();
    headers
        .write_all(b"GET /v1/keys HTTP/1.1\r\nhost: loc")
        .await
        .unwrap();
    let mut body = kemd.http().connect().await.unwrap();
    body.write_all(HALF_A_BODY).await.unwrap();

    let (.., said) = tokio::join!(
        until_closed(silent),
        until_closed(mute),
        until_closed(idle),
        until_closed(headers),
        until_closed(body)
    );
    assert!(
        said.starts_with("HTTP/1.1 408") && said.contains("REQUEST_TOO_SLOW"),
        "{said}"
    );
    eventually("nothing is left", async || {
        kemd.metric("kemd_connections", &[]) + kemd.metric("kemd_buffered_bytes", &[]) == 0.0
    })
    .await;
}

#[tokio::test]
async fn neither_silent_clients_nor_a_greedy_one_use_up_the_connections() {
    let kemd = Kemd::new()
        .with("limits.connections", "16")
        .with("timeouts.handshake", "1h")
        .with("timeouts.header", "1h")
        .started();
    let greedy = Http::new(kemd.api, &kemd.issue("greedy", DAY));
    let mut held = Vec::new();
    for _ in 0..30 {
        held.push((
            greedy.connect().await,
            TcpStream::connect(kemd.api).await.unwrap(),
        ));
    }
    eventually("the excess is closed", async || {
        kemd.metric("kemd_connections", &[]) <= 16.0
    })
    .await;
    assert_eq!(kemd.http().get("/v1/whoami").await.status, 200);
}

#[tokio::test]
async fn stalled_clients_hold_up_neither_others_nor_shutdown() {
    let (mut kemd, sample) = with_key(
        Kemd::new()
            .with("timeouts.drain", "1s")
            .with("timeouts.body", "1h")
            .with("timeouts.handshake", "1h"),
    )
    .await;
    let _silent = TcpStream::connect(kemd.api).await.unwrap();
    let mut slow = kemd.http().connect().await.unwrap();
    slow.write_all(HALF_A_BODY).await.unwrap();
    // Errors are long, so this soon fills the reply window, with lookups of the key under way.
    let item = v1::StreamDecapsulateRequest {
        version: 2,
        ciphertext: Default::default(),
        ..sample.stream_item(0)
    };
    let endless = stream::repeat(item);
    let _unread = kemd
        .client()
        .await
        .raw()
        .stream_decapsulate(endless)
        .await
        .unwrap();

    let mut read = 0.0;
    eventually("the server stops reading the stream", async || {
        tokio::time::sleep(std::time::Duration::from_millis(500)).await;
        let before = std::mem::replace(
            &mut read,
            kemd.metric("kemd_items_total", &[r#"operation="stream_decapsulate""#]),
        );
        read > 0.0 && read == before
    })
    .await;
    assert_eq!(sample.outcome(&kemd.client().await).await, "OK");
    crate::harness::rotate(&kemd.client().await, "k").await;
    assert!(kemd.stop().await.success());
    assert!(kemd.log().contains("the drain deadline passed"));
}

#[tokio::test]
async fn sigterm_turns_unready_then_answers_what_was_read() {
    let (mut kemd, sample) = with_key(
        Kemd::new()
            .with("timeouts.drain_delay", "3s")
            .with("timeouts.drain", "1h"),
    )
    .await;
    let (sender, requests) = mpsc::channel(8);
    let mut replies = kemd
        .client()
        .await
        .raw()
        .stream_decapsulate(ReceiverStream::new(requests))
        .await
        .unwrap()
        .into_inner();
    let mut upload = kemd.http().connect().await.unwrap();
    upload.write_all(HALF_A_BODY).await.unwrap();
    let health = async || {
        kemd.http()
            .http2()
            .header("content-type", "application/grpc")
            .send("POST", "/grpc.health.v1.Health/Check", vec![0; 5])
            .await
    };
    assert_eq!(health().await.unwrap().body[5..], [8, 1], "SERVING");

    kemd.signal(Signal::TERM);
    eventually("it turns unready", async || !kemd.is_ready()).await;
    assert_eq!(health().await.unwrap().body[5..], [8, 2], "NOT_SERVING");
    sender.send(sample.stream_item(1)).await.unwrap();
    assert_eq!(replies.next().await.unwrap().unwrap().id, 1);
    let end = kemd_proto::client::Error::from(replies.next().await.unwrap().unwrap_err());
    assert!(end.is_retryable() && end.reason() == Some("DRAINING"));

    upload
        .write_all(format!("{:99}", r#""name": "late"}"#).as_bytes())
        .await
        .unwrap();
    assert!(until_closed(upload).await.starts_with("HTTP/1.1 200"));
    assert!(kemd.wait().await.success());
}

#[tokio::test]
async fn an_old_connection_is_asked_to_leave() {
    let (kemd, sample) = with_key(Kemd::new().with("timeouts.connection_age", "1s")).await;
    let mut replies = kemd
        .client()
        .await
        .raw()
        .stream_decapsulate(stream::pending())
        .await
        .unwrap()
        .into_inner();
    assert_eq!(reason(replies.message().await), "DRAINING");

    let client = kemd_proto::Client::builder(kemd.url())
        .credentials_dir(kemd.admin())
        .connect()
        .await
        .unwrap();
    eventually("the client has moved to new connections", async || {
        assert_eq!(sample.outcome(&client).await, "OK");
        let peers: std::collections::HashSet<_> = kemd
            .audit()
            .iter()
            .filter(|record| record["operation"] == "decapsulate")
            .map(|record| record["peer"].to_string())
            .collect();
        peers.len() >= 3
    })
    .await;
}
