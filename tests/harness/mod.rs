//! Starts servers in temporary directories and talks to them.

mod database;
mod http;
mod kemd;
pub mod pki;
mod process;
mod secrets;

use std::time::{Duration, Instant};

use kemd_proto::{Client, v1};

pub use self::database::pg_ctl;
pub use self::http::Http;
pub use self::kemd::{Kemd, free_address};
pub use self::process::Process;

/// Polls until `condition` holds. The limit only keeps a broken test from hanging.
pub async fn eventually(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition().await {
        assert!(Instant::now() < deadline, "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

pub async fn create(client: &Client, name: &str, algorithm: &str) -> v1::Key {
    let request = v1::CreateKeyRequest {
        name: name.into(),
        algorithm: algorithm.into(),
        allow_weak: true,
        ..Default::default()
    };
    client.call(request).await.unwrap()
}

pub async fn rotate(client: &Client, name: &str) -> v1::Key {
    client
        .call(v1::RotateKeyRequest {
            name: name.into(),
            ..Default::default()
        })
        .await
        .unwrap()
}

/// Runs one of the calls on a version, such as "disable", and returns the reply.
pub async fn act(
    kemd: &Kemd,
    name: &str,
    version: u32,
    action: &str,
    body: serde_json::Value,
) -> http::Reply {
    kemd.http()
        .post(
            &format!("/v1/keys/{name}/versions/{version}/{action}"),
            body,
        )
        .await
}

/// A ciphertext for a key's primary version, and the secret that it carries.
#[derive(Clone)]
pub struct Sample {
    pub request: v1::DecapsulateRequest,
    pub secret: bytes::Bytes,
}

impl Sample {
    pub async fn of(client: &Client, name: &str) -> Self {
        let reply = client
            .call(v1::EncapsulateRequest {
                name: name.into(),
                version: 0,
            })
            .await
            .unwrap();
        let v1::EncapsulateResponse {
            version,
            ciphertext,
            shared_secret,
            fingerprint,
        } = reply;
        Self {
            request: v1::DecapsulateRequest {
                name: name.into(),
                version,
                ciphertext,
                fingerprint,
            },
            secret: shared_secret,
        }
    }

    /// "OK" or the reason for the refusal. A wrong secret fails the test.
    pub async fn outcome(&self, client: &Client) -> String {
        let result = client.call(self.request.clone()).await;
        assert!(
            result
                .as_ref()
                .ok()
                .is_none_or(|reply| reply.shared_secret == self.secret),
            "wrong secret"
        );
        reason(result)
    }

    pub fn item(&self) -> v1::DecapsulateItem {
        v1::DecapsulateItem {
            version: self.request.version,
            ciphertext: self.request.ciphertext.clone(),
            ..Default::default()
        }
    }

    pub fn stream_item(&self, id: u64) -> v1::StreamDecapsulateRequest {
        let v1::DecapsulateRequest {
            name,
            version,
            ciphertext,
            fingerprint,
        } = self.request.clone();
        v1::StreamDecapsulateRequest {
            id,
            name,
            version,
            ciphertext,
            fingerprint,
        }
    }
}

/// "OK", the reason for a refusal, or "NO_REASON" if the server gave none.
pub fn reason<T>(result: Result<T, impl Into<kemd_proto::client::Error>>) -> String {
    result.map_or_else(
        |error| error.into().reason().unwrap_or("NO_REASON").into(),
        |_| "OK".into(),
    )
}

pub const PATIENCE: Duration = Duration::from_secs(90);
pub const DAY: Duration = Duration::from_hours(24);
