//! Certificates and bearer tokens: which are accepted, and as whom.

use std::fs;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{KeyPair, RSA_PKCS1_SHA256, RsaKeyPair};
use base64::prelude::*;
use kemd_proto::v1;
use serde_json::{Value, json};

use crate::harness::{DAY, Http, Kemd, eventually, reason};

/// Signs RS256 tokens, as Kubernetes does for service accounts.
pub struct TokenIssuer(RsaKeyPair, &'static str);

impl TokenIssuer {
    pub fn new() -> Self {
        Self::with_key_id("one")
    }

    pub fn with_key_id(id: &'static str) -> Self {
        Self(RsaKeyPair::generate(KeySize::Rsa2048).unwrap(), id)
    }

    pub fn trusted_by(&self, kemd: Kemd) -> Kemd {
        let jwks = kemd.write("jwks.json", self.jwks());
        kemd.with("jwt.jwks", jwks)
            .with("jwt.issuer", "https://issuer.example")
            .with("jwt.audience", "kemd")
            .with("jwt.leeway", "0s")
    }

    pub fn jwks(&self) -> String {
        let key = self.0.public_key();
        let [n, e] = [
            key.modulus().big_endian_without_leading_zero(),
            key.exponent().big_endian_without_leading_zero(),
        ]
        .map(|bytes| BASE64_URL_SAFE_NO_PAD.encode(bytes));
        let shared = json!({"kty": "oct", "k": BASE64_URL_SAFE_NO_PAD.encode([7; 32])});
        json!({"keys": [{"kty": "future"}, shared, {"kty": "RSA", "use": "sig", "kid": self.1, "alg": "RS256", "n": n, "e": e}]}).to_string()
    }

    /// A good token, but for the claims in `changes`.
    pub fn token(&self, changes: Value) -> String {
        let signed = unsigned("RS256", self.1, changes);
        let mut signature = vec![0; self.0.public_modulus_len()];
        self.0
            .sign(
                &RSA_PKCS1_SHA256,
                &SystemRandom::new(),
                signed.as_bytes(),
                &mut signature,
            )
            .unwrap();
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))
    }
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
}

fn unsigned(algorithm: &str, key_id: &str, changes: Value) -> String {
    let mut claims = json!({"iss": "https://issuer.example", "aud": ["kemd"], "sub": "system:serviceaccount:shop:api", "exp": now() + 3600});
    claims
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    claims
        .as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    [json!({"alg": algorithm, "kid": key_id}), claims]
        .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
        .join(".")
}

pub fn bearer(kemd: &Kemd, token: &str) -> Http {
    kemd.anonymous()
        .header("authorization", format!("Bearer {token}"))
}

/// The caller's identity, or why it was refused.
pub async fn identity(kemd: &Kemd, token: &str) -> String {
    let reply = bearer(kemd, token).get("/v1/whoami").await;
    match reply.status {
        200 => reply.json()["identity"].as_str().unwrap().into(),
        _ => reply.message(),
    }
}

#[tokio::test]
async fn only_a_good_token_is_accepted() {
    let issuer = TokenIssuer::new();
    let kemd = issuer.trusted_by(Kemd::new()).started();
    let me = bearer(&kemd, &issuer.token(json!({})))
        .get("/v1/whoami")
        .await
        .json();
    assert_eq!(
        (&me["identity"], &me["grants"]),
        (&json!("jwt:system:serviceaccount:shop:api"), &json!([]))
    );
    for subject in ["kemd-admin", "cert:kemd-admin"] {
        assert_eq!(
            bearer(&kemd, &issuer.token(json!({"sub": subject})))
                .get("/v1/keys")
                .await
                .reason(),
            "PERMISSION_DENIED"
        );
    }

    let shared = unsigned("HS256", "one", json!({}));
    let tag = aws_lc_rs::hmac::sign(
        &aws_lc_rs::hmac::Key::new(aws_lc_rs::hmac::HMAC_SHA256, &[7; 32]),
        shared.as_bytes(),
    );
    for (token, cause) in [
        (issuer.token(json!({"exp": now() - 5})), "expired"),
        (issuer.token(json!({"nbf": now() + 3600})), "not valid yet"),
        (issuer.token(json!({"aud": "other"})), "audience"),
        (issuer.token(json!({"aud": null})), "needs sub"),
        (issuer.token(json!({"exp": null})), "expiry"),
        (
            issuer.token(json!({"iss": "https://other.example"})),
            "issuer",
        ),
        (issuer.token(json!({"sub": "two\nlines"})), "printable"),
        (TokenIssuer::new().token(json!({})), "not signed by a key"),
        (
            format!("{shared}.{}", BASE64_URL_SAFE_NO_PAD.encode(tag)),
            "not signed by a key",
        ),
        (unsigned("none", "one", json!({})) + ".", "not a signed JWT"),
        (
            unsigned("RS256", "one", json!({})) + ".",
            "not signed by a key",
        ),
    ] {
        let reply = bearer(&kemd, &token).get("/v1/whoami").await;
        assert!(
            reply.status == 401 && reply.message().contains(cause),
            "{cause}: {}",
            reply.json()
        );
    }

    let brief = bearer(&kemd, &issuer.token(json!({"exp": now() + 5})));
    assert_eq!(brief.get("/v1/whoami").await.status, 200);
    eventually("a cached token expires", async || {
        brief.get("/v1/whoami").await.status == 401
    })
    .await;
}

#[tokio::test]
async fn only_a_good_certificate_is_accepted() {
    let (kemd, other) = (Kemd::new().started(), Kemd::new().started());
    let refused = async |http: Http| http.send("GET", "/v1/whoami", "").await.is_err();
    assert_eq!(
        Http::new(kemd.api, &kemd.issue("API.Shop.svc", DAY))
            .get("/v1/whoami")
            .await
            .json()["identity"],
        "cert:api.shop.svc"
    );
    assert!(refused(kemd.anonymous()).await);

    let foreign = other.issue("kemd-admin", DAY);
    fs::copy(kemd.admin().join("ca.pem"), foreign.join("ca.pem")).unwrap();
    assert!(refused(Http::new(kemd.api, &foreign)).await);

    // Both stop working on a connection that is already open, as well as on new ones.
    let (expiring, revoked) = (
        kemd.issue("app", Duration::from_secs(5)),
        kemd.issue("app", DAY),
    );
    let clients = [
        kemd.client_as(&expiring).await,
        kemd.client_as(&revoked).await,
    ];
    for client in &clients {
        client.call(v1::WhoAmIRequest {}).await.unwrap();
    }
    kemd.ctl(&format!(
        "--yes credentials revoke {}",
        revoked.join("cert.pem").display()
    ));
    for (client, credentials) in clients.iter().zip([expiring, revoked]) {
        eventually("it is refused", async || {
            reason(client.call(v1::WhoAmIRequest {}).await) == "UNAUTHENTICATED"
        })
        .await;
        assert!(refused(Http::new(kemd.api, &credentials)).await);
    }
    assert_eq!(kemd.http().get("/v1/whoami").await.status, 200);
}

#[tokio::test]
async fn the_handshake_is_tls_1_3_with_a_post_quantum_group() {
    let kemd = Kemd::new().started();
    let stream = kemd.http().connect().await.unwrap();
    let tls = stream.get_ref().1;
    assert_eq!(
        tls.protocol_version(),
        Some(rustls::ProtocolVersion::TLSv1_3)
    );
    assert_eq!(
        tls.negotiated_key_exchange_group().unwrap().name(),
        rustls::NamedGroup::X25519MLKEM768
    );
}
