//! The generator against the floor, over mutual TLS.

#![expect(clippy::unwrap_used, reason = "fixtures fail by panicking")]

use std::net::SocketAddr;
use std::num::NonZero;
use std::time::Duration;

use kemd_loadtest::load::{Load, Mode, Workload};
use kemd_loadtest::{Pki, Process, floor};
use kemd_proto::client::{Builder, Ciphertext, SharedSecret};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;

#[tokio::test]
async fn a_fixed_rate_sends_and_verifies_exactly_what_is_due() {
    let floor = Floor::start().await;
    for mode in Mode::ALL {
        let load = Load {
            connections: 3,
            batch_size: 4,
            rate: NonZero::new(1000),
            ..Load::new(mode, millis(100))
        };
        let tally = load
            .run(&floor.target(floor.address), &workload(None))
            .await
            .unwrap();
        assert_eq!(tally.all_served().unwrap().verified, 100, "{mode}");
    }
}

#[tokio::test]
async fn a_closed_loop_sends_more_as_replies_come() {
    let floor = Floor::start().await;
    for mode in Mode::ALL {
        let load = Load {
            batch_size: 1,
            in_flight: NonZero::new(1),
            ..Load::new(mode, millis(500))
        };
        let tally = load
            .run(&floor.target(floor.address), &workload(None))
            .await
            .unwrap();
        assert!(tally.all_served().unwrap().verified > 1, "{mode}");
    }
}

#[tokio::test]
async fn one_wrong_secret_fails_the_run() {
    let floor = Floor::start().await;
    for mode in Mode::ALL {
        let load = Load {
            batch_size: 4,
            rate: NonZero::new(1000),
            ..Load::new(mode, millis(100))
        };
        let outcome = load
            .run(&floor.target(floor.address), &workload(Some(9)))
            .await;
        let error = outcome.err().unwrap().to_string();
        assert_eq!(error, "the server returned a wrong secret", "{mode}");
    }
}

/// With one request in flight, timing from the send would charge the stall to that one alone.
#[tokio::test]
async fn a_stall_counts_against_every_request_that_it_delays() {
    let floor = Floor::start().await;
    for mode in Mode::ALL {
        let load = Load {
            batch_size: 1,
            in_flight: NonZero::new(1),
            rate: NonZero::new(100),
            ..Load::new(mode, millis(300))
        };
        let target = floor.target(floor.stalling_proxy(millis(600)).await);
        let tally = load.run(&target, &workload(None)).await.unwrap();
        assert!(tally.latency_micros(0.5) > 200_000.0, "{mode}: {tally}");
    }
}

#[test]
fn this_process_is_measured() {
    let this = Process::new(std::process::id());
    let (memory, cpu_time) = (this.memory().unwrap(), this.cpu_time().unwrap());
    let ballast = std::hint::black_box(vec![1u8; 64_000_000]);
    assert!(this.memory().unwrap() > memory + 32.0);
    drop(ballast);
    assert!(this.peak_memory().unwrap() > memory + 32.0);
    assert!((0..1_000_000).any(|_| this.cpu_time().unwrap() > cpu_time));
}

struct Floor {
    directory: TempDir,
    address: SocketAddr,
}

impl Floor {
    async fn start() -> Self {
        let directory = TempDir::new().unwrap();
        let pki = Pki::create(directory.path().into()).unwrap();
        let (listener, address) = listen().await;
        tokio::spawn(async move { floor::serve(&pki, listener).await.unwrap() });
        Self { directory, address }
    }

    fn target(&self, address: SocketAddr) -> Builder {
        Pki::at(self.directory.path().into()).target(Pki::CALLER, address)
    }

    /// Relays one connection, but holds back all that the client sends after its TLS hello.
    async fn stalling_proxy(&self, stall: Duration) -> SocketAddr {
        let ((listener, address), floor) = (listen().await, self.address);
        tokio::spawn(async move {
            let (mut client, _) = listener.accept().await.unwrap();
            let mut server = TcpStream::connect(floor).await.unwrap();
            client.set_nodelay(true).unwrap();
            server.set_nodelay(true).unwrap();
            let mut hello = [0; 4096];
            let len = client.read(&mut hello).await.unwrap();
            server.write_all(&hello[..len]).await.unwrap();
            // The server's reply lets the client finish its side of the handshake and start.
            let mut next = [0];
            let (mut from_client, mut to_client) = client.split();
            tokio::select! {
                _ = copy(&mut server, &mut to_client) => panic!("the floor hung up"),
                peeked = from_client.peek(&mut next) => peeked.unwrap(),
            };
            sleep(stall).await;
            copy_bidirectional(&mut client, &mut server).await
        });
        address
    }
}

/// Ten ciphertexts with the floor's secrets, except that one bit of the `wrong` one is off.
fn workload(wrong: Option<u8>) -> Workload {
    let case = |number: u8| {
        let mut secret = [number; 32];
        secret[31] ^= u8::from(wrong == Some(number));
        let ciphertext = Ciphertext::new("key".parse().unwrap(), 1, vec![number; 100]);
        (ciphertext, SharedSecret::from_bytes(&secret).unwrap())
    };
    Workload::new(vec![(0..10).map(case).collect()]).unwrap()
}

async fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

fn millis(count: u64) -> Duration {
    Duration::from_millis(count)
}
