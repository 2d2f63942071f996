//! Keys on NSS, and the master key under an AES key on SoftHSM2. `.ci/run pkcs11` provides both.

use std::process::Command;
use std::{env, fs};

use kemd_hsm_driver::RecoveryKey;
use kemd_proto::{Client, v1};

use crate::harness::{Kemd, Sample, create, eventually, reason, rotate};

#[tokio::test]
#[ignore = "needs NSS"]
async fn a_token_key_rotates_survives_a_crash_and_leaves_the_token_when_destroyed() {
    let mut kemd = with_nss().started();
    let client = kemd.client().await;
    assert_eq!(
        kemd.ctl("key create orders --placement pkcs11")["placement"],
        "pkcs11"
    );
    let first = Sample::of(&client, "orders").await;
    rotate(&client, "orders").await;
    let second = Sample::of(&client, "orders").await;
    let envelope = client.seal("orders", b"row 7", b"paid").await.unwrap();
    assert_eq!(labels_on_nss(&kemd), ["kemd/orders/1", "kemd/orders/2"]);

    kemd.kill();
    kemd.start();
    let client = kemd.client().await;
    assert_eq!(first.outcome(&client).await, "OK");
    assert_eq!(second.outcome(&client).await, "OK");
    assert_eq!(*client.open(&envelope, b"row 7").await.unwrap(), b"paid");
    let devices = client.call(v1::GetStatusRequest {}).await.unwrap().devices;
    let token = devices
        .iter()
        .find(|device| device.driver == "pkcs11")
        .unwrap();
    assert_eq!((token.healthy, token.decapsulations), (true, 3));

    let destroy = v1::DestroyVersionRequest {
        name: "orders".into(),
        version: 1,
        delay: Some(Default::default()),
        ..Default::default()
    };
    client.call(destroy).await.unwrap();
    eventually("the token erases the key", async || {
        labels_on_nss(&kemd) == ["kemd/orders/2"]
    })
    .await;
    assert_eq!(second.outcome(&client).await, "OK");
}

#[tokio::test]
#[ignore = "needs NSS"]
async fn refused_and_dry_requests_leave_nothing_on_the_token() {
    let kemd = with_nss().started();
    let client = kemd.client().await;
    assert_eq!(
        create_on_token(&client, "hybrid", "x-wing").await,
        "PLACEMENT_UNAVAILABLE"
    );
    kemd.ctl("key create dry --placement pkcs11 --dry-run");
    assert_eq!(create_on_token(&client, "once", "ml-kem-1024").await, "OK");
    assert_ne!(create_on_token(&client, "once", "ml-kem-1024").await, "OK");
    assert_eq!(labels_on_nss(&kemd), ["kemd/once/1"]);
}

#[tokio::test]
#[ignore = "needs NSS"]
async fn a_backup_names_the_keys_that_it_cannot_hold() {
    let kemd = with_nss();
    let recipient = RecoveryKey::generate().unwrap().recipient().unwrap();
    let recipient = kemd.write("recipient.pem", recipient.to_pem());
    let kemd = kemd.with("backup.recipient", recipient).started();
    kemd.ctl("key create on-host");
    kemd.ctl("key create on-token --placement pkcs11");

    let warnings = kemd.ctl("backup create --out keys.backup")["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), 1, "{warnings}");
    assert!(warnings[0].as_str().unwrap().contains("key on-token"));
}

#[tokio::test]
#[ignore = "needs NSS, and quirky_module.c built"]
async fn a_token_that_withholds_secrets_stops_start_up_unless_it_holds_no_keys() {
    let mut kemd = with_quirky_module();
    set_quirk(&kemd, "strict", true);
    assert!(
        kemd.try_start()
            .unwrap_err()
            .contains("will not release shared secrets")
    );
    let kemd = kemd.with("pkcs11.host_keys", "false").started();
    assert_eq!(
        create_on_token(&kemd.client().await, "orders", "").await,
        "PLACEMENT_UNAVAILABLE"
    );
}

#[tokio::test]
#[ignore = "needs SoftHSM2"]
async fn kemd_starts_from_a_master_key_on_the_token_and_not_without_it() {
    let mut kemd = with_softhsm(Kemd::new()).started();
    let client = kemd.client().await;
    create(&client, "orders", "rlizard-cat1").await;
    let sample = Sample::of(&client, "orders").await;
    assert_eq!(
        create_on_token(&client, "other", "").await,
        "PLACEMENT_UNAVAILABLE"
    );
    assert_eq!(master_key_formats(&kemd), ["pkcs11-v1"]);
    kemd.kill();

    add_aes_key(&kemd, "another");
    let wrong_pin = kemd.write("wrong-pin", "hunter2");
    for (setting, value, cause) in [
        ("master_key.pkcs11_label", "", "wrapped by a PKCS#11 token"),
        ("master_key.pkcs11_label", "absent", "no AES key labelled"),
        ("master_key.pkcs11_label", "another", "does not decrypt"),
        ("pkcs11.token", "absent", "no token labelled"),
        (
            "pkcs11.pin_file",
            wrong_pin.to_str().unwrap(),
            "refused the PIN",
        ),
    ] {
        let log = kemd.replica().with(setting, value).try_start().unwrap_err();
        assert!(
            log.contains(cause) && !log.contains(PIN) && !log.contains("hunter2"),
            "{log}"
        );
    }

    kemd.start();
    assert_eq!(sample.outcome(&kemd.client().await).await, "OK");
}

#[tokio::test]
#[ignore = "needs SoftHSM2"]
async fn a_rotation_moves_a_plain_master_key_onto_the_token() {
    let mut kemd = Kemd::new().started();
    let client = kemd.client().await;
    create(&client, "orders", "ml-kem-768").await;
    let sample = Sample::of(&client, "orders").await;
    assert_eq!(master_key_formats(&kemd), ["v1"]);
    let old_copy = kemd.write("old.key", fs::read(kemd.path("data/master.key")).unwrap());
    kemd.kill();

    let mut kemd = with_softhsm(kemd).started();
    kemd.ctl("master-key rotate --yes");
    assert_eq!(master_key_formats(&kemd), ["pkcs11-v1", "pkcs11-v1"]);
    kemd.kill();

    let log = kemd
        .replica()
        .with("master_key.file", old_copy)
        .try_start()
        .unwrap_err();
    assert!(log.contains("wrong master key"), "{log}");
    kemd.start();
    assert_eq!(sample.outcome(&kemd.client().await).await, "OK");
}

pub fn with_quirky_module() -> Kemd {
    let kemd = with_nss();
    let copy = kemd.write("module.so", fs::read(module("KEM_QUIRKY_MODULE")).unwrap());
    kemd.with("pkcs11.module", copy)
}

pub fn set_quirk(kemd: &Kemd, quirk: &str, is_on: bool) {
    let marker = kemd.path(&format!("module.so.{quirk}"));
    match is_on {
        true => fs::write(marker, "").unwrap(),
        false => fs::remove_file(marker).unwrap(),
    }
}

pub fn with_nss() -> Kemd {
    let kemd = Kemd::new();
    let pin_file = kemd.write("pin", PIN);
    fs::create_dir(kemd.path("nss")).unwrap();
    certutil(&kemd, "-N");
    let parameters = format!("configdir='sql:{}'", kemd.path("nss").display());
    kemd.with("pkcs11.module", module("KEM_NSS_MODULE"))
        .with("pkcs11.module_parameters", parameters)
        .with("pkcs11.token", "NSS Certificate DB")
        .with("pkcs11.pin_file", pin_file)
}

/// The private keys on the token, as NSS's own tool lists them.
fn labels_on_nss(kemd: &Kemd) -> Vec<String> {
    let listing = certutil(kemd, "-K");
    let mut labels: Vec<_> = (listing.lines())
        .filter_map(|line| Some(line[line.find("kemd/")?..].to_owned()))
        .collect();
    labels.sort();
    labels
}

fn certutil(kemd: &Kemd, action: &str) -> String {
    run(kemd, "certutil", &format!("{action} -d sql:nss -f pin"))
}

fn with_softhsm(mut kemd: Kemd) -> Kemd {
    fs::create_dir(kemd.path("tokens")).unwrap();
    let configuration = format!("directories.tokendir = {}\n", kemd.path("tokens").display());
    kemd.set_variable("SOFTHSM2_CONF", kemd.write("softhsm2.conf", configuration));
    run(
        &kemd,
        "softhsm2-util",
        &format!("--init-token --free --label kemd --pin {PIN} --so-pin {PIN}"),
    );
    add_aes_key(&kemd, "kemd-master");
    let pin_file = kemd.write("pin", format!("{PIN}\r\n"));
    kemd.with("pkcs11.module", module("KEM_SOFTHSM_MODULE"))
        .with("pkcs11.pin_file", pin_file)
        .with("master_key.pkcs11_label", "kemd-master")
}

/// The command of docs/pkcs11.md.
fn add_aes_key(kemd: &Kemd, label: &str) {
    let login = format!(
        "--module {} --token-label kemd --login --pin {PIN}",
        module("KEM_SOFTHSM_MODULE")
    );
    run(
        kemd,
        "pkcs11-tool",
        &format!("{login} --keygen --key-type AES:32 --label {label} --sensitive --private"),
    );
}

fn master_key_formats(kemd: &Kemd) -> Vec<String> {
    let file = fs::read_to_string(kemd.path("data/master.key")).unwrap();
    let keys = file.lines().filter(|line| !line.starts_with('#'));
    keys.map(|line| line.split_once(':').unwrap().0.into())
        .collect()
}

async fn create_on_token(client: &Client, name: &str, algorithm: &str) -> String {
    let request = v1::CreateKeyRequest {
        name: name.into(),
        algorithm: algorithm.into(),
        placement: "pkcs11".into(),
        ..Default::default()
    };
    reason(client.call(request).await)
}

fn module(variable: &str) -> String {
    env::var(variable).expect(variable)
}

/// Runs a token's tool in the server's scratch directory.
fn run(kemd: &Kemd, program: &str, arguments: &str) -> String {
    let output = (Command::new(program).args(arguments.split(' ')))
        .current_dir(kemd.path(""))
        .env("SOFTHSM2_CONF", kemd.path("softhsm2.conf"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{program} {arguments}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

const PIN: &str = "correct-Horse-9";
