//! Issuing, listing and revoking with the local CA.

use std::fs;

use serde_json::json;

use crate::access::{grant, with_policy};
use crate::cli::fails;
use crate::harness::{Kemd, Sample, create, eventually};

#[tokio::test]
async fn a_lost_certificate_is_revoked_by_its_serial_in_the_audit_log() {
    let kemd = with_policy(Kemd::new(), &grant("cert:shop", "'k'", &["decapsulate"])).started();
    let admin = kemd.client().await;
    create(&admin, "k", "ml-kem-512").await;
    let sample = Sample::of(&admin, "k").await;
    kemd.ctl("credentials issue shop --out lost");
    kemd.ctl("credentials issue shop --out kept");
    let (thief, team) = (
        kemd.client_as(&kemd.path("lost")).await,
        kemd.client_as(&kemd.path("kept")).await,
    );
    assert_eq!(sample.outcome(&thief).await, "OK");
    // As for a certificate from before there were records.
    fs::remove_dir_all(kemd.path("lost")).unwrap();
    fs::remove_dir_all(kemd.path("data/ca/issued")).unwrap();

    let mut serial = None;
    eventually("the use is in the audit log", async || {
        let used = kemd
            .audit()
            .into_iter()
            .find(|it| it["caller"] == "cert:shop");
        serial = used.map(|it| it["serial"].as_str().unwrap().to_uppercase());
        serial.is_some()
    })
    .await;
    kemd.ctl(&format!(
        "--yes credentials revoke --serial {}",
        serial.unwrap()
    ));
    // A new connection would fail in its handshake, and get no reason.
    eventually("the open connection is refused", async || {
        sample.outcome(&thief).await == "UNAUTHENTICATED"
    })
    .await;
    assert_eq!(sample.outcome(&team).await, "OK");
}

#[tokio::test]
async fn a_name_is_revoked_whole_and_a_request_keeps_its_key() {
    let kemd = Kemd::new().started();
    let key = rcgen::KeyPair::generate().unwrap();
    let asked = rcgen::CertificateParams::new(["kemd-admin".to_owned()]).unwrap();
    let request = asked.serialize_request(&key).unwrap();
    kemd.write("request.pem", request.pem().unwrap().replace('\n', "\r\n"));
    kemd.ctl("credentials issue Shop --csr request.pem --out asked");
    assert!(!kemd.path("asked/key.pem").exists());
    kemd.write("asked/key.pem", key.serialize_pem());
    assert_eq!(
        kemd.ctl("--credentials asked whoami")["identity"],
        "cert:shop"
    );
    let mut forged = request.der().to_vec();
    *forged.last_mut().unwrap() ^= 1;
    kemd.write("forged.der", forged);
    fails(
        &kemd,
        "credentials issue shop --csr forged.der --out forged",
        1,
        "not a signed certificate request",
    );

    kemd.ctl("credentials issue shop --out second");
    fails(
        &kemd,
        "--yes credentials revoke --name shops",
        1,
        "did you mean cert:shop?",
    );
    fails(&kemd, "credentials revoke --name shop", 2, "need a serial");
    fails(
        &kemd,
        "credentials revoke --serial xyz",
        2,
        "not a serial number",
    );
    kemd.ctl("--yes credentials revoke --name shop");
    let listed = kemd.ctl("credentials list")["certificates"].take();
    let states = (listed.as_array().unwrap().iter()).map(|it| json!([it["identity"], it["state"]]));
    assert_eq!(
        json!(Vec::from_iter(states)),
        json!([
            ["cert:kemd-admin", "valid"],
            ["cert:shop", "revoked"],
            ["cert:shop", "revoked"]
        ])
    );
    for folder in ["asked", "second"] {
        let line = format!("--credentials {folder} whoami");
        eventually("it is refused", async || {
            !kemd.run(&line, b"").status.success()
        })
        .await;
    }
    fails(&kemd, "credentials init", 1, "already has a CA");
}
