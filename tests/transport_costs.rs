//! What a caller can make the transport do before its call has been understood.

use std::process::Command;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::access::{grant, with_policy};
use crate::harness::{DAY, Http, Kemd, PATIENCE, eventually};
use crate::http_rules::gzip;

#[tokio::test]
async fn a_large_body_is_not_read_without_the_right() {
    let policy = grant("cert:app", "'own'", &["open"]);
    let kemd = with_policy(Kemd::new(), &policy)
        .with("timeouts.body", "1h")
        .started();
    let app = Http::new(kemd.api, &kemd.issue("app", DAY));

    // No body follows, so an answer shows that none was waited for.
    for (path, status) in [
        ("keys", "403"),
        ("keys/other/open", "403"),
        ("keys/own/open", "100"),
    ] {
        let mut socket = app.connect().await.unwrap();
        let head = format!(
            "POST /v1/{path} HTTP/1.1\r\nhost: localhost\r\nexpect: 100-continue\r\ncontent-length: 8000000\r\n\r\n"
        );
        socket.write_all(head.as_bytes()).await.unwrap();
        let mut line = [0; 12];
        timeout(PATIENCE, socket.read_exact(&mut line))
            .await
            .unwrap()
            .unwrap();
        assert_eq!(str::from_utf8(&line[9..]).unwrap(), status, "{path}");
    }

    // Garbage, so a denial shows that it was not parsed.
    let garbage = vec![0xff; 100_000];
    assert_eq!(
        app.grpc("BatchDecapsulate", &garbage)
            .await
            .unwrap()
            .reason(),
        "PERMISSION_DENIED"
    );
    assert_eq!(
        app.grpc("BatchOpen", &garbage).await.unwrap().reason(),
        "MALFORMED_REQUEST"
    );
    let packed = app.header("content-encoding", "gzip");
    let reply = packed
        .send("POST", "/v1/keys", gzip(&garbage))
        .await
        .unwrap();
    assert_eq!(reply.reason(), "PERMISSION_DENIED");
}

#[tokio::test]
async fn malformed_and_compressed_bodies_are_paid_for_by_size() {
    let policy =
        grant("cert:*", "'*'", &["all"]) + "[[limit]]\ncallers = ['cert:*']\nwork_per_second = 1";
    let kemd = with_policy(Kemd::new(), &policy).started();
    let caller = |name| Http::new(kemd.api, &kemd.issue(name, DAY));
    let debt = async |http: &Http| {
        let reply = http.get("/v1/whoami").await;
        let seconds: u32 = reply.headers["retry-after"]
            .to_str()
            .unwrap()
            .parse()
            .unwrap();
        seconds
    };

    let http = caller("malformed");
    let reply = http
        .post("/v1/keys", json!({"dryRun": "x".repeat(1 << 20)}))
        .await;
    assert_eq!(reply.reason(), "MALFORMED_REQUEST");
    assert!(reply.body.len() < 300 && reply.message().contains("dryRun must be true or false"));
    assert!((512..1100).contains(&debt(&http).await));

    let http = caller("compressed");
    let padded = " ".repeat(1 << 20) + r#"{"name": "k"}"#;
    let packed = http.clone().header("content-encoding", "gzip");
    packed
        .send("POST", "/v1/keys", gzip(padded.as_bytes()))
        .await
        .unwrap();
    assert!(debt(&http).await > 3500);

    let http = caller("stream");
    let reply = http.grpc("StreamDecapsulate", &[0xff; 10]).await.unwrap();
    assert_eq!(reply.reason(), "MALFORMED_REQUEST");
    assert!(debt(&http).await > 0);
}

fn with_file_limit(kemd: &Kemd, files: u32) -> Command {
    let (inner, mut command) = (kemd.command(), Command::new("sh"));
    command
        .args(["-c", &format!("ulimit -n {files} && exec \"$0\" \"$@\"")])
        .arg(inner.get_program())
        .args(inner.get_args())
        .envs(inner.get_envs().map(|(name, value)| (name, value.unwrap())));
    command
}

#[tokio::test]
async fn connections_never_use_up_the_open_file_limit() {
    let mut kemd = (Kemd::new().with("workers", "2"))
        .with("timeouts.handshake", "1h")
        .with("timeouts.header", "1h");
    kemd.spawn(with_file_limit(&kemd, 56));
    let log = kemd.wait_until_live().unwrap_err();
    assert!(
        log.contains("open-file limit of 56 leaves no room"),
        "{log}"
    );

    kemd.spawn(with_file_limit(&kemd, 128));
    kemd.wait_until_live().unwrap();
    eventually("it says so", async || {
        kemd.log().contains("limits.connections is lowered")
    })
    .await;
    let greedy = Http::new(kemd.api, &kemd.issue("greedy", DAY)).http2();
    let mut held = Vec::new();
    for _ in 0..100 {
        let silent = TcpStream::connect(kemd.api).await.unwrap();
        let probe = TcpStream::connect(kemd.probes).await.unwrap();
        held.push((greedy.connect().await, silent, probe));
    }
    assert_eq!(
        kemd.http()
            .post("/v1/keys", json!({"name": "k"}))
            .await
            .status,
        200
    );
    assert!(kemd.is_ready());
    assert!(!kemd.log().contains("cannot accept"));
}

/// To the server, calls that expired while it was paused are calls that are cancelled as they come.
#[tokio::test]
async fn a_burst_of_expired_calls_does_not_close_the_connection() {
    const DATA: u8 = 0;
    const HEADERS: u8 = 1;
    const RESET: u8 = 3;
    const SETTINGS: u8 = 4;
    const GO_AWAY: u8 = 7;
    let frame = |kind: u8, flags: u8, stream: u32, payload: &[u8]| {
        [
            &[0, 0, payload.len() as u8, kind, flags],
            &stream.to_be_bytes()[..],
            payload,
        ]
        .concat()
    };
    // GET https://localhost/v1/whoami in HPACK, with END_STREAM and END_HEADERS.
    let call = |stream| {
        frame(
            HEADERS,
            5,
            stream,
            b"\x82\x87\x04\x0a/v1/whoami\x01\x09localhost",
        )
    };

    let mut burst = [
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        &frame(SETTINGS, 0, 0, b"")[..],
    ]
    .concat();
    let last = 2001;
    for stream in (1..last).step_by(2) {
        burst.extend([call(stream), frame(RESET, 0, stream, &[0, 0, 0, 8])].concat());
    }
    burst.extend(call(last));

    let kemd = Kemd::new().started();
    let mut socket = kemd.http().http2().connect().await.unwrap();
    socket.write_all(&burst).await.unwrap();
    socket.flush().await.unwrap();
    loop {
        let mut head = [0; 9];
        timeout(PATIENCE, socket.read_exact(&mut head))
            .await
            .unwrap()
            .unwrap();
        let mut payload = vec![0; u32::from_be_bytes([0, head[0], head[1], head[2]]) as usize];
        socket.read_exact(&mut payload).await.unwrap();
        let text = String::from_utf8_lossy(&payload);
        assert_ne!(head[3], GO_AWAY, "{text}");
        if head[3] == DATA && head[5..] == last.to_be_bytes() {
            return assert!(text.contains("identity"), "{text}");
        }
    }
}
