//! Several token issuers, and keys that are fetched. `integrations/tests` has Kubernetes's own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use kemd_proto::tls::read_identity;
use rustls::sign::SingleCertAndKey;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

use crate::access::{grant, with_policy};
use crate::harness::{Kemd, eventually};
use crate::identity::{TokenIssuer, bearer, identity};

/// An HTTPS server with the certificate of a kemd that has run. A path without a page hangs.
#[derive(Clone)]
struct Site {
    url: String,
    pages: Arc<Mutex<HashMap<String, String>>>,
    visits: Arc<Mutex<usize>>,
}

impl Site {
    async fn beside(kemd: &Kemd) -> Self {
        let file = kemd.path("data/server.pem");
        let key = SingleCertAndKey::from(read_identity(&file, &file).unwrap().0);
        let config = (rustls::ServerConfig::builder_with_provider(
            rustls::crypto::aws_lc_rs::default_provider().into(),
        )
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth())
        .with_cert_resolver(Arc::new(key));
        let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let site = Self {
            url,
            pages: Arc::default(),
            visits: Arc::default(),
        };
        let (served, mut hanging) = (site.clone(), Vec::new());
        tokio::spawn(async move {
            loop {
                let Ok(mut stream) = acceptor.accept(listener.accept().await.unwrap().0).await
                else {
                    continue;
                };
                let mut head = [0; 1024];
                let len = stream.read(&mut head).await.unwrap_or(0);
                let path = str::from_utf8(&head[..len]).unwrap().split(' ').nth(1);
                *served.visits.lock().unwrap() += 1;
                let Some(page) = served
                    .pages
                    .lock()
                    .unwrap()
                    .get(path.unwrap_or(""))
                    .cloned()
                else {
                    hanging.push(stream);
                    continue;
                };
                let reply = format!(
                    "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{page}",
                    page.len()
                );
                let _ = (
                    stream.write_all(reply.as_bytes()).await,
                    stream.shutdown().await,
                );
            }
        });
        site
    }

    fn publish(&self, path: &str, page: impl ToString) {
        self.pages
            .lock()
            .unwrap()
            .insert(path.into(), page.to_string());
    }
}

#[tokio::test]
async fn each_issuer_has_its_own_identities_even_with_the_same_iss() {
    let (old, new) = (TokenIssuer::new(), TokenIssuer::new());
    let policy = ["jwt:*", "*"]
        .map(|caller| grant(caller, "'*'", &["read"]))
        .concat()
        + &grant("jwt@new:*", "'*'", &["status"]);
    let kemd = old.trusted_by(with_policy(Kemd::new(), &policy));
    let jwks = kemd.write("new.json", new.jwks());
    let entry = format!(
        "[[jwt.issuers]]\nname = 'new'\nissuer = 'https://issuer.example'\naudience = 'kemd'\njwks = {jwks:?}"
    );
    let config = kemd.write("kemd.toml", entry);
    let kemd = kemd.with("config", config).started();

    let claims = json!({"sub": "app", "jti": "token-7"});
    for (issuer, name, statuses) in [
        (&old, "jwt:app", [200, 403]),
        (&new, "jwt@new:app", [403, 200]),
    ] {
        let token = issuer.token(claims.clone());
        assert_eq!(identity(&kemd, &token).await, name);
        let http = bearer(&kemd, &token);
        assert_eq!(
            [
                http.get("/v1/keys").await.status,
                http.get("/v1/status").await.status
            ],
            statuses
        );
    }
    assert!(
        identity(&kemd, &new.token(json!({"iss": "other"})))
            .await
            .contains("another issuer")
    );
    eventually("the token's id is in the audit log", async || {
        (kemd.audit().iter()).any(|it| it["caller"] == "jwt@new:app" && it["tokenId"] == "token-7")
    })
    .await;

    kemd.write("new.json", old.jwks());
    let twice = old.token(json!({}));
    eventually("the second file is loaded", async || {
        identity(&kemd, &new.token(json!({})))
            .await
            .contains("not signed")
    })
    .await;
    assert!(identity(&kemd, &twice).await.contains("fits two"));
}

#[tokio::test(flavor = "multi_thread")]
async fn discovered_keys_follow_the_issuer_at_a_bounded_rate_and_outlast_its_failure() {
    let mut kemd = Kemd::new().started();
    let site = Site::beside(&kemd).await;
    kemd.kill();
    let discovery = json!({"issuer": site.url, "jwks_uri": format!("{}/keys", site.url)});
    site.publish("/.well-known/openid-configuration", &discovery);
    let [first, second, stranger] = ["first", "second", "third"].map(TokenIssuer::with_key_id);
    site.publish("/keys", "not yet");
    let entry = json!({"issuer": site.url, "audience": "kemd", "ca": kemd.admin().join("ca.pem")});
    let mut kemd = kemd.with("jwt.issuers", json!([entry]).to_string());
    kemd.try_start().unwrap();
    let who = async |issuer: &TokenIssuer| {
        identity(&kemd, &issuer.token(json!({"iss": site.url, "sub": "app"}))).await
    };

    assert!(who(&first).await.contains("not been fetched") && !kemd.is_ready());
    site.publish("/keys", first.jwks());
    assert_eq!(who(&first).await, "jwt:app");
    assert!(kemd.is_ready());
    site.publish("/keys", second.jwks());
    assert_eq!(who(&second).await, "jwt:app");
    assert!(who(&first).await.contains("not signed by a key"));

    let (visits, started) = (*site.visits.lock().unwrap(), Instant::now());
    futures_util::future::join_all((0..40).map(|_| who(&stranger))).await;
    let fetches = (*site.visits.lock().unwrap() - visits) / 2;
    assert!(
        fetches as u64 <= 1 + started.elapsed().as_secs() / 2,
        "{fetches}"
    );

    let failing = || kemd.metric("kemd_issuers_failing", &[]);
    site.publish("/keys", "<html>");
    who(&stranger).await;
    eventually("the failure shows", async || failing() == 1.0).await;
    site.pages.lock().unwrap().remove("/keys");
    assert!(who(&stranger).await.contains("not signed by a key"));
    assert_eq!(who(&second).await, "jwt:app");
    site.publish("/keys", stranger.jwks());
    eventually("it recovers", async || who(&stranger).await == "jwt:app").await;
    eventually("the failure ends", async || failing() == 0.0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_withdrawn_key_is_dropped_at_the_next_refresh() {
    let mut kemd = Kemd::new().started();
    let site = Site::beside(&kemd).await;
    kemd.kill();
    let [old, new] = ["old", "new"].map(TokenIssuer::with_key_id);
    site.publish("/keys", old.jwks());
    let entry = json!({
        "issuer": site.url,
        "audience": "kemd",
        "jwks_url": format!("{}/keys", site.url),
        "ca": kemd.admin().join("ca.pem"),
        "refresh_interval": "1s",
    });
    let kemd = (kemd.with("jwt.issuers", json!([entry]).to_string())).started();
    let token = old.token(json!({"iss": site.url, "sub": "app"}));
    assert_eq!(identity(&kemd, &token).await, "jwt:app");

    // The token's key is known, so nothing but the timer fetches.
    site.publish("/keys", new.jwks());
    eventually("the old key is refused", async || {
        identity(&kemd, &token)
            .await
            .contains("not signed by a key")
    })
    .await;
}

#[test]
fn an_issuer_that_cannot_work_fails_the_check() {
    let entry = |more: serde_json::Value| {
        let mut entry = json!({"issuer": "https://localhost", "audience": "kemd"});
        entry
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        entry
    };
    for (issuers, cause) in [
        (
            json!([entry(json!({"jwks_url": "http://localhost/keys"}))]),
            "https://",
        ),
        (json!([entry(json!({"token_file": "token"}))]), "needs ca"),
        (json!([entry(json!({"name": "a:b"}))]), "a-z"),
        (json!([entry(json!({"jwks_uri": "x"}))]), "jwks_url"),
        (
            json!([entry(json!({})), entry(json!({}))]),
            "a name of its own",
        ),
    ] {
        let kemd = Kemd::new().with("jwt.issuers", issuers.to_string());
        let said = kemd.command().arg("check").output().unwrap().stderr;
        assert!(String::from_utf8_lossy(&said).contains(cause), "{issuers}");
    }
}
