//! The Rust client against real servers, some of them behind a relay that loses replies.

use std::fs;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use base64::prelude::*;
use futures_util::{StreamExt, TryStreamExt, stream};
use kemd_proto::client::{Algorithm, Builder, Ciphertext, Error, Recipient, SharedSecret};
use kemd_proto::{Client, v1};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use crate::harness::{Kemd, PATIENCE, create, eventually, rotate};

fn builder(kemd: &Kemd, url: String) -> Builder {
    Client::builder(url)
        .credentials_dir(kemd.admin())
        .timeout(PATIENCE)
}

async fn key(client: &Client, name: &str) -> Result<v1::Key, Error> {
    client.call(v1::GetKeyRequest { name: name.into() }).await
}

async fn samples(
    client: &Client,
    name: &str,
    count: usize,
) -> (Vec<Ciphertext>, Vec<SharedSecret>) {
    let recipient = client.recipient(name).await.unwrap();
    (0..count).map(|_| recipient.encapsulate().unwrap()).unzip()
}

async fn decapsulations(kemd: &Kemd) -> u64 {
    let status = kemd.client().await.call(v1::GetStatusRequest {}).await;
    status.unwrap().devices[0].decapsulations
}

/// Passes connections on to a server, and can swallow what the server sends.
#[derive(Default)]
struct Relay {
    muted: AtomicBool,
    cut: Notify,
}

impl Relay {
    async fn start(kemd: &Kemd) -> (Arc<Self>, String) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let (relay, server) = (Arc::new(Self::default()), kemd.api);
        let shared = relay.clone();
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(shared.clone().carry(socket, server));
            }
        });
        (relay, url)
    }

    async fn carry(self: Arc<Self>, mut client: TcpStream, server: SocketAddr) {
        let mut server = TcpStream::connect(server).await.unwrap();
        let ((mut from_client, mut to_client), (mut from_server, mut to_server)) =
            (client.split(), server.split());
        let replies = async {
            let mut buffer = [0; 4096];
            while let Ok(len @ 1..) = from_server.read(&mut buffer).await {
                if !self.muted.load(Ordering::SeqCst) {
                    to_client.write_all(&buffer[..len]).await.ok();
                }
            }
        };
        tokio::select! {
            _ = tokio::io::copy(&mut from_client, &mut to_server) => {}
            () = replies => {}
            () = self.cut.notified() => {}
        }
    }

    /// Runs `call`, and breaks its connection, with the reply lost, once `has_acted` holds.
    async fn lose_reply<T>(
        &self,
        call: impl Future<Output = T>,
        has_acted: impl AsyncFnMut() -> bool,
    ) -> T {
        self.muted.store(true, Ordering::SeqCst);
        let cut = async {
            eventually("the server acts", has_acted).await;
            self.cut.notify_waiters();
            tokio::task::yield_now().await;
            self.muted.store(false, Ordering::SeqCst);
        };
        tokio::join!(call, cut).0
    }
}

#[tokio::test]
async fn one_client_gets_the_same_secret_across_a_crash() {
    let mut kemd = Kemd::new().started();
    let client = builder(&kemd, kemd.url()).connect().await.unwrap();
    client
        .create_key("orders", Algorithm::RLizardCat1)
        .await
        .unwrap();
    let (ciphertext, sent) = client.encapsulate("orders").await.unwrap();

    kemd.kill();
    assert!(
        client
            .decapsulate(&ciphertext)
            .await
            .unwrap_err()
            .is_retryable()
    );
    // The public key is cached, so senders carry on.
    client.encapsulate("orders").await.unwrap();

    kemd.start();
    assert_eq!(
        client.decapsulate(&ciphertext).await.unwrap().as_bytes(),
        sent.as_bytes()
    );
}

#[tokio::test]
async fn a_lost_reply_is_retried_only_where_that_is_safe() {
    let kemd = Kemd::new().started();
    let direct = kemd.client().await;
    let (relay, url) = Relay::start(&kemd).await;
    let client = builder(&kemd, url).connect().await.unwrap();
    client.call(v1::WhoAmIRequest {}).await.unwrap();
    let latest = async || {
        key(&direct, "orders")
            .await
            .map_or(0, |key| key.latest_version)
    };

    let created = client.create_key("orders", Algorithm::MlKem512);
    relay
        .lose_reply(created, async || latest().await == 1)
        .await
        .unwrap();
    let rotated = relay.lose_reply(client.rotate_key("orders"), async || latest().await == 2);
    assert_eq!(
        (rotated.await.unwrap().primary_version, latest().await),
        (2, 2)
    );

    let promoted = client.call(v1::PromoteVersionRequest {
        name: "orders".into(),
        version: 1,
        dry_run: false,
    });
    let is_promoted = async || key(&direct, "orders").await.unwrap().primary_version == 1;
    let result = relay.lose_reply(promoted, is_promoted).await;
    assert_eq!(result.unwrap().primary_version, 1);

    // A second one would restart the rotation clock.
    let updated = client.call(v1::UpdateKeyRequest {
        name: "orders".into(),
        use_budget: Some(7),
        ..Default::default()
    });
    let is_updated = async || key(&direct, "orders").await.unwrap().use_budget == 7;
    let result = relay.lose_reply(updated, is_updated).await;
    assert!(matches!(result, Err(Error::Disconnected(_))), "{result:?}");
}

#[tokio::test]
async fn a_silent_server_meets_the_deadline() {
    let kemd = Kemd::new().started();
    let (relay, url) = Relay::start(&kemd).await;
    let client = builder(&kemd, url).connect().await.unwrap();
    create(&client, "orders", "ml-kem-512").await;
    let (ciphertexts, _) = samples(&client, "orders", 3).await;

    relay.muted.store(true, Ordering::SeqCst);
    let client = client.with_timeout(Duration::from_millis(200));
    let mut results: Vec<_> = client
        .decapsulate_stream(stream::iter(ciphertexts.clone()))
        .collect()
        .await;
    results.push(client.decapsulate(&ciphertexts[0]).await);
    assert_eq!(results.len(), 4);
    assert!(
        results
            .iter()
            .all(|result| matches!(result, Err(Error::DeadlineExceeded))),
        "{results:?}"
    );
}

#[tokio::test]
async fn calls_are_shared_among_replicas_and_outlive_one() {
    let mut first = Kemd::new().started();
    let second = first.replica().started();
    let client = builder(&first, first.url())
        .replica(second.url())
        .connect()
        .await
        .unwrap();
    create(&client, "orders", "ml-kem-512").await;
    let (ciphertext, sent) = client.encapsulate("orders").await.unwrap();
    let twenty_calls = async || {
        for _ in 0..20 {
            assert_eq!(
                client.decapsulate(&ciphertext).await.unwrap().as_bytes(),
                sent.as_bytes()
            );
        }
    };

    twenty_calls().await;
    assert_eq!(
        (decapsulations(&first).await, decapsulations(&second).await),
        (10, 10)
    );
    first.kill();
    twenty_calls().await;
    assert_eq!(decapsulations(&second).await, 30);
}

#[tokio::test]
async fn the_addresses_of_a_name_can_be_the_replicas() {
    let kemd = Kemd::new().started();
    let client = builder(&kemd, kemd.url()).resolve_every(Duration::ZERO);
    let client = client.connect().await.unwrap();
    for _ in 0..4 {
        client.call(v1::WhoAmIRequest {}).await.unwrap();
    }
}

#[tokio::test]
async fn a_stream_keeps_its_order_through_a_drain_and_a_crash() {
    let mut replicas = vec![Kemd::new().started()];
    replicas.extend([
        replicas[0].replica().started(),
        replicas[0].replica().started(),
    ]);
    let client = builder(&replicas[0], replicas[0].url());
    let client = client.replica(replicas[1].url()).replica(replicas[2].url());
    let client = client.connect().await.unwrap();
    create(&client, "orders", "ml-kem-512").await;
    let (mut ciphertexts, sent) = samples(&client, "orders", 1500).await;
    ciphertexts[7].version = 9;

    let mut results = Box::pin(client.decapsulate_stream(stream::iter(ciphertexts)));
    for (index, sent) in sent.iter().enumerate() {
        match results.next().await.unwrap() {
            Err(error) if index == 7 => assert_eq!(error.reason(), Some("VERSION_NOT_FOUND")),
            result => assert!(index != 7 && result.unwrap().as_bytes() == sent.as_bytes()),
        }
        if index == 100 || index == 800 {
            let counts = stream::iter(&replicas)
                .then(decapsulations)
                .collect::<Vec<_>>()
                .await;
            let mut busy = replicas.remove(counts.iter().position(|&count| count > 0).unwrap());
            if index == 100 {
                busy.stop().await;
            }
        }
    }
    assert!(results.next().await.is_none());
    assert!(decapsulations(&replicas[0]).await > 0);
}

#[tokio::test]
async fn public_keys_are_cached_for_as_long_as_the_service_says() {
    for (lifetime, version_seen) in [("1h", 1), ("0s", 2)] {
        let kemd = Kemd::new()
            .with("keys.public_key_lifetime", lifetime)
            .started();
        let (sender, operator) = (kemd.client().await, kemd.client().await);
        create(&operator, "orders", "ml-kem-512").await;
        let sealed_to = async || sender.seal("orders", b"", b"").await.unwrap().version();
        assert_eq!(sealed_to().await, 1);
        rotate(&operator, "orders").await;
        assert_eq!(sealed_to().await, version_seen);
        // A client always sees its own changes.
        rotate(&sender, "orders").await;
        assert_eq!(sealed_to().await, 3);
    }
}

#[tokio::test]
async fn the_largest_public_key_is_fetched_cached_and_used() {
    let kemd = Kemd::new().started();
    let client = builder(&kemd, kemd.url()).connect().await.unwrap();
    let all = Algorithm::ALL.iter().copied();
    let largest = all
        .max_by_key(|algorithm| algorithm.info().public_key_len)
        .unwrap();
    client.create_key("large", largest).await.unwrap();

    let recipient = client.recipient("large").await.unwrap();
    assert!(recipient.key().as_bytes().len() > 4 << 20);
    assert!(Arc::ptr_eq(
        &recipient,
        &client.recipient("large").await.unwrap()
    ));
    let envelope = recipient.seal(b"", b"text").unwrap();
    assert_eq!(*client.open(&envelope, b"").await.unwrap(), b"text");
}

#[tokio::test]
async fn a_sender_makes_nothing_that_could_never_be_read() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    kemd.ctl("key create raw --purpose decapsulate");
    kemd.ctl("key create boxed --purpose envelope");
    assert!(matches!(
        client.seal("raw", b"", b"").await,
        Err(Error::Purpose(_))
    ));
    assert!(matches!(
        client.encapsulate("boxed").await,
        Err(Error::Purpose(_))
    ));

    let mut saved: v1::PublicKey = serde_json::from_value(kemd.ctl("key public raw")).unwrap();
    saved.fingerprint = client
        .recipient("boxed")
        .await
        .unwrap()
        .fingerprint()
        .to_string();
    assert!(matches!(Recipient::try_from(saved), Err(Error::Format(_))));
}

#[tokio::test]
async fn pages_follow_each_other() {
    let kemd = Kemd::new().started();
    let client = kemd.client().await;
    for name in ["a", "b", "c"] {
        create(&client, name, "ml-kem-512").await;
    }
    let request = v1::ListKeysRequest {
        page_size: 2,
        ..Default::default()
    };
    let pages: Vec<_> = client.pages(request).try_collect().await.unwrap();
    let names: Vec<_> = pages
        .iter()
        .flat_map(|page| &page.keys)
        .map(|key| &key.name)
        .collect();
    assert_eq!((pages.len(), json!(names)), (2, json!(["a", "b", "c"])));
}

#[tokio::test]
async fn wrong_settings_are_told_apart() {
    let (kemd, stranger) = (Kemd::new().started(), Kemd::new().started());
    let whoami = async |builder: Builder| builder.connect().await?.call(v1::WhoAmIRequest {}).await;
    for url in [
        "http://localhost:1",
        "https://localhost:99999",
        "https://localhost:1/v1",
        "not a url",
    ] {
        let result = whoami(builder(&kemd, url.into())).await;
        assert!(
            matches!(result, Err(Error::Configuration(_))),
            "{url}: {result:?}"
        );
    }
    let foreign_server = whoami(builder(&kemd, stranger.url())).await;
    assert!(
        matches!(foreign_server, Err(Error::Tls(_))),
        "{foreign_server:?}"
    );
    let foreign_client = builder(&stranger, kemd.url()).ca_file(kemd.admin().join("ca.pem"));
    // In TLS 1.3 this refusal comes after the handshake, and a reset can overtake it.
    let is_told = async || matches!(whoami(foreign_client.clone()).await, Err(Error::Tls(_)));
    eventually("the client hears why it is refused", is_told).await;
}

#[tokio::test]
async fn credentials_work_as_windows_saves_them() {
    let kemd = Kemd::new().started();
    for name in ["ca.pem", "cert.pem", "key.pem"] {
        let pem = fs::read_to_string(kemd.admin().join(name)).unwrap();
        let text = format!("\u{feff}exported today\n{pem}").replace('\n', " \r\n  ");
        kemd.write(
            name,
            text.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        );
    }
    let client = kemd.client_as(&kemd.path("")).await;
    client.call(v1::WhoAmIRequest {}).await.unwrap();
}

#[tokio::test]
async fn a_token_takes_the_place_of_the_certificate() {
    let signer = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    let base64 = |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes);
    let (x, y) = signer.public_key().as_ref()[1..].split_at(32);
    let jwk = json!({"kty": "EC", "crv": "P-256", "alg": "ES256", "kid": "1", "x": base64(x), "y": base64(y)});
    let parts = [
        json!({"alg": "ES256", "kid": "1"}),
        json!({"iss": "issuer", "aud": "kemd", "sub": "billing", "exp": 4_000_000_000_u64}),
    ];
    let signed = parts
        .map(|part| base64(part.to_string().as_bytes()))
        .join(".");
    let signature = signer.sign(&aws_lc_rs::rand::SystemRandom::new(), signed.as_bytes());
    let token = format!("{signed}.{}", base64(signature.unwrap().as_ref()));

    let kemd = Kemd::new()
        .with("jwt.issuer", "issuer")
        .with("jwt.audience", "kemd");
    let jwks = kemd.write("jwks.json", json!({"keys": [jwk]}).to_string());
    let kemd = kemd.with("jwt.jwks", jwks).started();
    kemd.write("token", format!("\u{feff}{token}\r\n"));
    assert_eq!(
        kemd.ctl("whoami --token-file token")["identity"],
        "jwt:billing"
    );

    let client = builder(&kemd, kemd.url())
        .bearer_token(signed)
        .connect()
        .await
        .unwrap();
    let error = client.call(v1::WhoAmIRequest {}).await.unwrap_err();
    assert_eq!(
        (error.reason(), error.is_retryable()),
        (Some("UNAUTHENTICATED"), false)
    );
}
