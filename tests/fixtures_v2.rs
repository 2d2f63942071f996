//! What this release adds to the stored formats opens, as every later release must open it.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{Kemd, eventually};

fn fixture(name: &str) -> PathBuf {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v2");
    Path::new(folder).join(name)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

/// A server that has these fixtures in its data directory.
fn with_data(names: &[&str]) -> Kemd {
    let kemd = Kemd::new();
    for name in names {
        let path = kemd.path("data").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, read(name)).unwrap();
    }
    kemd
}

async fn serves_everything(kemd: Kemd) -> Kemd {
    let kemd = kemd.with("transit.enabled", "true").started();
    let [key, off] = ["k", "off"].map(|name| kemd.ctl(&format!("key show {name}")));
    assert_eq!(
        json!([
            key["labels"],
            key["description"],
            off["disabled"],
            off["archived"]
        ]),
        json!([["team=shop"], "Cards", true, true])
    );
    let sealed: Value = serde_json::from_slice(&read("transit.json")).unwrap();
    let opened = kemd.http().post("/v1/transit/decrypt/k", sealed).await;
    assert_eq!(opened.json()["data"]["plaintext"], "aGVsbG8=");
    kemd
}

/// The stores also have the log of commits and the time of a backup, and `keys.toml` is their export.
async fn goes_on_with_the_store(kemd: Kemd) {
    let kemd = serves_everything(kemd).await;
    let backup = || kemd.metric("kemd_last_backup_timestamp_seconds", &[]);
    eventually("the backup's time is read", async || backup() > 1.7e9).await;
    kemd.write("keys.toml", read("keys.toml"));
    assert_eq!(kemd.ctl("apply keys.toml --dry-run")["changes"], json!([]));
    assert_eq!(kemd.ctl("key rotate k")["primaryVersion"], 2);
}

#[tokio::test]
async fn a_backup_with_key_records_of_format_2() {
    let kemd = with_data(&["backup", "recovery.pem"]);
    kemd.ctl("--yes backup restore data/backup --recovery-key data/recovery.pem");
    serves_everything(kemd).await;
}

#[tokio::test]
async fn a_sqlite_store() {
    goes_on_with_the_store(with_data(&["kemd.db", "master.key"])).await;
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn a_postgres_dump() {
    let kemd = (Kemd::new().on_postgres().await).with("master_key.file", fixture("master.key"));
    kemd.sql(str::from_utf8(&read("postgres.sql")).unwrap())
        .await;
    goes_on_with_the_store(kemd).await;
}

#[test]
fn a_local_ca_with_its_record_of_certificates() {
    const SHOP: &str = "4f156d087554703ee383279fa326ac00";
    const ZOO: &str = "63cbc01e050825e6e7c7a6ffffa84490";
    let [shop, zoo] = [SHOP, ZOO].map(|serial| format!("ca/issued/{serial}.pem"));
    let kemd = with_data(&["ca/ca.pem", "ca/key.pem", "ca/crl.pem", &shop, &zoo]);
    let list = || {
        let listed = kemd.ctl("credentials list")["certificates"].take();
        let row = |it: &Value| json!([it["identity"], it["serial"], it["state"] == "revoked"]);
        Value::from_iter(listed.as_array().unwrap().iter().map(row))
    };
    let expected = |is_zoo_revoked: bool| {
        json!([
            ["cert:shop", SHOP, true],
            ["cert:spiffe://example.org/zoo", ZOO, is_zoo_revoked]
        ])
    };
    assert_eq!(list(), expected(false));
    kemd.ctl("--yes credentials revoke --name spiffe://example.org/zoo");
    assert_eq!(list(), expected(true));
}
