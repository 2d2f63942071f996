//! TLS files as other tools write them, and what each side says when it cannot use one.

use std::fs;
use std::path::{Path, PathBuf};

use kemd_proto::{Client, v1};
use rcgen::ExtendedKeyUsagePurpose::{ClientAuth, ServerAuth};
use tokio::io::AsyncWriteExt;

use crate::cli::fails;
use crate::harness::pki::{Cert, alternative_name, as_ca, in_days};
use crate::harness::{DAY, Kemd, eventually};
use crate::start_up::check;

/// Files of `fixtures/tls`, joined as `cat` would.
fn joined(names: &str) -> Vec<u8> {
    let read = |name| fs::read(Path::new("../tests/fixtures/tls").join(name)).unwrap();
    names.split(' ').flat_map(read).collect()
}

fn serving(cert: &str, key: &str, client_ca: &str) -> Kemd {
    let mut kemd = Kemd::new();
    for (setting, names) in [
        ("tls.cert", cert),
        ("tls.key", key),
        ("tls.client_ca", client_ca),
    ] {
        kemd.set(setting, kemd.write(setting, joined(names)));
    }
    kemd
}

/// A folder with the names of a mounted Kubernetes Secret.
fn secret(kemd: &Kemd, cert: &str, key: &str) -> PathBuf {
    fs::create_dir_all(kemd.path("secret")).unwrap();
    for (file, names) in [("ca.crt", "root.der"), ("tls.crt", cert), ("tls.key", key)] {
        kemd.write(&format!("secret/{file}"), joined(names));
    }
    kemd.path("secret")
}

async fn whoami(kemd: &Kemd, credentials: &Path) -> Result<String, String> {
    let call = async {
        let client = Client::builder(kemd.url()).credentials_dir(credentials);
        client
            .max_attempts(1)
            .connect_lazy()?
            .call(v1::WhoAmIRequest {})
            .await
    };
    call.await
        .map(|me| me.identity)
        .map_err(|error| error.to_string())
}

#[tokio::test]
async fn pem_and_der_work_in_any_order() {
    for (cert, key, client_ca) in [
        (
            "root.pem issuing.pem server.pem",
            "server-pkcs1.der",
            "root.der",
        ),
        (
            "server-from-pfx.pem",
            "server-from-pfx.pem",
            "root-trusted.pem",
        ),
    ] {
        let mut kemd = serving(cert, key, client_ca);
        kemd.set("tls.crl", kemd.write("ca.crl", joined("version-1.crl")));
        kemd.start();
        secret(&kemd, "issuing.pem client.pem", "client-sec1.pem");
        assert_eq!(
            kemd.ctl("--credentials secret whoami")["identity"],
            "cert:kemd-admin"
        );

        let revoked = secret(&kemd, "revoked.pem issuing.pem", "revoked.key");
        eventually("the client hears why", async || {
            whoami(&kemd, &revoked)
                .await
                .unwrap_err()
                .contains("revoked")
        })
        .await;
    }
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_its_cure() {
    for (setting, names, cause) in [
        ("tls.cert", "server.pfx", "openssl pkcs12"),
        ("tls.key", "server.pfx", "openssl pkcs12"),
        ("tls.client_ca", "root.p7b", "openssl pkcs7"),
        ("tls.key", "server-encrypted.pem", "it is encrypted"),
        ("tls.key", "server.pem", "starts with a CERTIFICATE block"),
        ("tls.key", "revoked.key", "not the key of any certificate"),
        ("tls.crl", "root.der", "other than a revocation list"),
        ("tls.crl", "sha1.crl", "SHA-1"),
    ] {
        let mut kemd = serving("server.pem", "server-pkcs1.der", "root.pem");
        kemd.set(setting, kemd.write("culprit", joined(names)));
        let (passed, said) = check(&kemd);
        assert!(
            !passed && said.contains("culprit") && said.contains(cause),
            "{names}: {said}"
        );
    }
    let (passed, said) = check(&serving("version-1.pem", "version-1.key", "root.pem"));
    assert!(!passed && said.contains("X.509 version 1"), "{said}");
}

#[tokio::test]
async fn a_server_certificate_that_clients_refuse_is_reported_on_both_sides() {
    let root = Cert::root("root");
    let expired = root.issue_with("localhost", |params| params.not_after = in_days(-1));
    let early = root.issue_with("localhost", |params| params.not_before = in_days(1));
    let for_clients = root.issue_with("localhost", |params| {
        params.extended_key_usages = vec![ClientAuth]
    });
    let self_signed = Cert::new("localhost", None, |params| {
        as_ca(params);
        params.subject_alt_names = vec![alternative_name("localhost")];
    });
    // Some clients accept the last, so it passes the check.
    for (certificate, passes, server_says, client_says) in [
        (&expired, false, "expired at", "expired at"),
        (&early, false, "not valid until", "not valid until"),
        (
            &for_clients,
            false,
            "without serverAuth",
            "does not allow server authentication",
        ),
        (&self_signed, true, "CA:TRUE", "CA:FALSE"),
    ] {
        let mut kemd = Kemd::new();
        let own = kemd.write("server.pem", certificate.with_key());
        kemd.set("tls.cert", &own);
        kemd.set("tls.key", &own);
        kemd.set(
            "tls.client_ca",
            kemd.write("ca.pem", root.pem.clone() + &self_signed.pem),
        );
        let (passed, said) = check(&kemd);
        assert!(passed == passes && said.contains(server_says), "{said}");
        kemd.start();
        assert!(kemd.log().contains(server_says));

        kemd.write("cert.pem", root.issue("app").with_key());
        fs::copy(kemd.path("cert.pem"), kemd.path("key.pem")).unwrap();
        let said = whoami(&kemd, &kemd.path("")).await.unwrap_err();
        assert!(said.contains(client_says), "{said}");
    }
}

#[tokio::test]
async fn a_refused_handshake_is_logged_in_words_and_not_each_time() {
    let root = Cert::root("root");
    let mut kemd = Kemd::new();
    kemd.set("tls.client_ca", kemd.write("ca.pem", &root.pem));
    kemd.start();
    let for_servers = root.issue_with("app", |params| {
        params.extended_key_usages = vec![ServerAuth]
    });
    let expired = root.issue_with("app", |params| params.not_after = in_days(-1));
    let foreign = Cert::root("other").issue("app");
    for (client, server_says, client_says) in [
        (
            for_servers,
            "does not allow client authentication",
            "must allow clientAuth",
        ),
        (expired, "expired at", "certificate expired"),
        (foreign, "not from a trusted CA", "does not trust the CA"),
    ] {
        let credentials = client.credentials(&kemd);
        // In TLS 1.3 this refusal comes after the handshake, and a reset can overtake it.
        eventually(client_says, async || {
            whoami(&kemd, &credentials)
                .await
                .unwrap_err()
                .contains(client_says)
        })
        .await;
        eventually(server_says, async || kemd.log().contains(server_says)).await;
    }

    let refused = || kemd.metric("kemd_connections_refused_total", &["handshake"]);
    let before = refused();
    for _ in 0..30 {
        let mut socket = tokio::net::TcpStream::connect(kemd.api).await.unwrap();
        socket.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
    }
    eventually("all are refused", async || refused() >= before + 30.0).await;
    // A minute may end in the middle of them.
    assert!((1..=2).contains(&kemd.log().matches("does not speak TLS").count()));
}

#[tokio::test]
async fn the_client_follows_its_certificate() {
    let kemd = Kemd::new().started();
    let (folder, renewed) = (kemd.issue("old", DAY), kemd.issue("new", DAY));
    let client = kemd.client_as(&folder).await;
    let me = async || client.call(v1::WhoAmIRequest {}).await.unwrap().identity;

    fs::rename(renewed.join("key.pem"), folder.join("key.pem")).unwrap();
    tokio::time::pause();
    tokio::time::advance(std::time::Duration::from_secs(3)).await;
    tokio::time::resume();
    assert_eq!(me().await, "cert:old", "half an update must change nothing");

    fs::rename(renewed.join("cert.pem"), folder.join("cert.pem")).unwrap();
    eventually("the new one is used", async || me().await == "cert:new").await;
}

#[test]
fn an_endless_file_is_refused() {
    let kemd = Kemd::new().started();
    fails(
        &kemd,
        "--token-file /dev/zero whoami",
        2,
        "larger than 256 KiB",
    );
    fs::create_dir(kemd.path("endless")).unwrap();
    std::os::unix::fs::symlink("/dev/zero", kemd.path("endless/ca.pem")).unwrap();
    fails(
        &kemd,
        "--credentials endless whoami",
        2,
        "larger than 16 MiB",
    );
    for setting in [
        "config",
        "tls.client_ca",
        "tls.crl",
        "policy.file",
        "store.url_file",
    ] {
        let (passed, said) = check(&kemd.replica().with(setting, "/dev/zero"));
        assert!(!passed && said.contains("larger than"), "{setting}: {said}");
    }
}
