//! The port that gives chosen public keys to callers with no identity.

use std::net::TcpStream;

use serde_json::json;

use crate::harness::{Http, Kemd, free_address};

fn publishing(settings: &[(&str, &str)]) -> (Kemd, Http) {
    let address = free_address();
    let mut kemd =
        (Kemd::new().with("public.listen", address.to_string())).with("public.keys", "web.*");
    settings
        .iter()
        .for_each(|(name, value)| kemd.set(name, value));
    let kemd = kemd.started();
    kemd.ctl("key create web.forms");
    std::fs::create_dir(kemd.path("stranger")).unwrap();
    kemd.write(
        "stranger/ca.pem",
        std::fs::read(kemd.admin().join("ca.pem")).unwrap(),
    );
    let stranger = Http::new(address, &kemd.path("stranger"));
    (kemd, stranger)
}

const FORMS: &str = "/v1/keys/web.forms/public-key";

#[tokio::test]
async fn a_stranger_gets_the_published_keys_and_nothing_else() {
    let (kemd, stranger) = publishing(&[]);
    kemd.ctl("key create private");
    assert_eq!(
        stranger.get(FORMS).await.json(),
        kemd.http().get(FORMS).await.json()
    );
    kemd.ctl("key rotate web.forms");
    assert_eq!(stranger.get(FORMS).await.json()["version"], 2);

    for name in ["private", "absent", "web.absent"] {
        let refusal = stranger.get(&format!("/v1/keys/{name}/public-key")).await;
        assert_eq!(refusal.message(), format!("no key {name} is published"));
    }
    assert_eq!(
        stranger.get("/v1/keys/web.forms").await.reason(),
        "ROUTE_NOT_FOUND"
    );
    let seal = stranger.post("/v1/keys/web.forms/seal", json!({})).await;
    assert_eq!(seal.reason(), "ROUTE_NOT_FOUND");
    // The API still wants a certificate in its handshake.
    assert!(kemd.anonymous().send("GET", FORMS, "").await.is_err());
}

#[tokio::test]
async fn only_named_origins_may_read_a_reply() {
    let (_kemd, stranger) = publishing(&[(
        "public.origins",
        "HTTPS://Shop.example:443/, http://localhost:3000",
    )]);
    for (origin, is_allowed) in [
        ("https://shop.example", true),
        ("http://localhost:3000", true),
        ("http://shop.example", false),
        ("https://shop.example.evil.test", false),
        ("null", false),
    ] {
        let headers = stranger
            .clone()
            .header("origin", origin)
            .get(FORMS)
            .await
            .headers;
        let allowed = headers.get("access-control-allow-origin");
        assert_eq!(
            allowed.map(|it| it.to_str().unwrap()),
            is_allowed.then_some(origin)
        );
        assert_eq!(headers["vary"], "Origin");
    }
    for origin in [
        "*",
        "shop.example",
        "https://*.example",
        "https://shop.example/cart",
    ] {
        let refusal = Kemd::new()
            .with("public.origins", origin)
            .try_start()
            .unwrap_err();
        assert!(refusal.contains("is not an origin"), "{refusal}");
    }
}

#[tokio::test]
async fn a_flood_is_refused_and_leaves_no_audit() {
    let (kemd, stranger) = publishing(&[("public.requests_per_second", "1")]);
    let flood = (0..100).map(|_| stranger.send("GET", FORMS, ""));
    let replies = futures_util::future::join_all(flood).await;
    assert!(replies.iter().any(Result::is_err), "each got a handshake");
    let limited = (replies.iter().flatten()).filter(|reply| reply.reason() == "RATE_LIMITED");
    let limited = limited.count() as f64;
    assert!(limited > 0.0);
    assert_eq!(
        kemd.metric("kemd_public_requests_total", &["RATE_LIMITED"]),
        limited
    );
    assert_eq!(kemd.http().get(FORMS).await.reason(), "OK");
    assert!(kemd.audit().len() <= 2);
}

#[test]
fn the_port_is_closed_unless_a_key_is_published() {
    let address = free_address();
    let _kemd = Kemd::new()
        .with("public.listen", address.to_string())
        .started();
    assert!(TcpStream::connect(address).is_err());
}
