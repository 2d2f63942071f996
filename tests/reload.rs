//! Certificates, token keys and the policy follow their files, and survive a broken update.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::access::grant;
use crate::harness::{Http, Kemd, eventually};
use crate::identity::{TokenIssuer, bearer};

/// Updates a mounted Secret as the kubelet does: a new folder, then one link swapped.
fn project(kemd: &Kemd, generation: &str, files: &[(&str, String)]) {
    let volume = kemd.path("volume");
    fs::create_dir_all(volume.join(generation)).unwrap();
    for (name, contents) in files {
        fs::write(volume.join(generation).join(name), contents).unwrap();
        let _ = symlink(format!("..data/{name}"), volume.join(name));
    }
    symlink(generation, volume.join("..data_tmp")).unwrap();
    fs::rename(volume.join("..data_tmp"), volume.join("..data")).unwrap();
}

/// The TLS files of another server, as an editor on Windows might save them.
fn secret_of(donor: &Kemd) -> [(&'static str, String); 3] {
    let untidy = |name| {
        format!(
            "\u{feff}Bag Attributes: none\n{}\nend\n",
            fs::read_to_string(donor.path(name)).unwrap()
        )
        .replace('\n', " \r\n")
    };
    [
        ("tls.crt", untidy("data/server.pem")),
        ("tls.key", untidy("data/server.pem")),
        ("ca.crt", untidy("data/ca/ca.pem")),
    ]
}

#[tokio::test]
async fn certificates_follow_a_kubernetes_secret() {
    let (old, new) = (Kemd::new().started(), Kemd::new().started());
    new.ctl("credentials renew --lifetime 30d");
    let mut kemd = Kemd::new();
    for (setting, name) in [
        ("tls.cert", "tls.crt"),
        ("tls.key", "tls.key"),
        ("tls.client_ca", "ca.crt"),
    ] {
        kemd.set(setting, kemd.path("volume").join(name));
    }
    project(&kemd, "..1", &secret_of(&old));
    kemd.start();
    let works = async |donor: &Kemd| {
        Http::new(kemd.api, &donor.admin())
            .send("GET", "/v1/keys", "")
            .await
            .is_ok_and(|reply| reply.status == 200)
    };
    let expiry = || {
        kemd.metric(
            "kemd_certificate_expiry_timestamp_seconds",
            &[r#"certificate="server""#],
        )
    };
    assert!(works(&old).await && !works(&new).await && !kemd.admin().exists());
    let first_expiry = expiry();

    let [_, other_key, _] = secret_of(&new);
    let [certificate, ..] = secret_of(&old);
    project(
        &kemd,
        "..2",
        &[
            certificate,
            other_key,
            ("ca.crt", "not a certificate".into()),
        ],
    );
    eventually("both failures show", async || {
        kemd.metric("kemd_reload_failing", &[]) == 2.0
    })
    .await;
    assert!(works(&old).await);

    project(&kemd, "..3", &secret_of(&new));
    eventually("the new certificates work", async || works(&new).await).await;
    assert!(!works(&old).await && expiry() < first_expiry);
    eventually("the failures clear", async || {
        kemd.metric("kemd_reload_failing", &[]) == 0.0
    })
    .await;
}

#[tokio::test]
async fn the_policy_and_the_token_keys_follow_their_files() {
    let (old, new) = (TokenIssuer::new(), TokenIssuer::new());
    let kemd = old.trusted_by(Kemd::new()).started();
    let status = async |issuer: &TokenIssuer| {
        bearer(&kemd, &issuer.token(json!({})))
            .get("/v1/keys")
            .await
            .status
    };
    assert_eq!((status(&old).await, status(&new).await), (403, 401));

    let policy = grant(
        " JWT:system:serviceaccount:shop:* ",
        "'Shop.*'",
        &["Read", "PUBLIC_KEY"],
    ) + &grant("cert:kemd-admin", "'*'", &["all"]);
    kemd.write(
        "data/policy.toml",
        format!("\u{feff}{}", policy.replace('\n', "\r\n")),
    );
    eventually("the grant applies", async || status(&old).await == 200).await;

    kemd.write("data/policy.toml", "");
    kemd.write("jwks.json", "{");
    eventually("both failures show", async || {
        kemd.metric("kemd_reload_failing", &[]) == 2.0
    })
    .await;
    assert_eq!(status(&old).await, 200);
    let broken = kemd.ctl("status")["brokenFiles"].clone();
    assert_eq!(broken, serde_json::json!(["policy", "jwks"]));

    kemd.write("jwks.json", new.jwks());
    eventually("the new key applies", async || status(&new).await == 200).await;
    assert_eq!(status(&old).await, 401);
}
