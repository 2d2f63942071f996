//! What earlier releases stored still opens, whole.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::{Kemd, rotate};

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../tests/fixtures/v1", name]
        .iter()
        .collect()
}

fn read(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

async fn serves_everything(kemd: &Kemd) {
    let samples: Vec<Value> = serde_json::from_slice(&read("samples.json")).unwrap();
    assert_eq!(samples.len(), 6);
    for sample in samples {
        let request = json!({"version": sample["version"], "ciphertext": sample["ciphertext"]});
        let reply = kemd
            .http()
            .post("/v1/keys/fixture/decapsulate", request)
            .await
            .json();
        assert_eq!(reply["sharedSecret"], sample["sharedSecret"], "{reply}");
    }
    for name in ["envelope", "sealed-file"] {
        assert_eq!(
            kemd.run("open", &read(name)).stdout,
            read("plaintext"),
            "{name}"
        );
    }
    assert_eq!(
        kemd.http().get("/v1/keys/fixture/versions/1").await.json()["state"],
        "destroyed"
    );
    assert_eq!(
        kemd.http().get("/v1/keys/fixture/events").await.json()["events"]
            .as_array()
            .unwrap()
            .len(),
        9
    );
    assert_eq!(
        rotate(&kemd.client().await, "fixture")
            .await
            .primary_version,
        8
    );
}

#[tokio::test]
async fn a_sqlite_store_with_its_master_key_and_backup_recipient() {
    let kemd = Kemd::new();
    fs::create_dir(kemd.path("data")).unwrap();
    for name in ["kemd.db", "master.key", "backup-recipient.pem"] {
        kemd.write(&format!("data/{name}"), read(name));
    }
    let kemd = kemd.started();
    serves_everything(&kemd).await;
    kemd.write("recovery.pem", read("recovery.pem"));
    kemd.ctl("backup create --out backup");
    assert_eq!(
        kemd.ctl("backup verify backup --recovery-key recovery.pem")["keys"],
        1
    );
}

#[tokio::test]
async fn a_backup_with_its_recovery_key() {
    let kemd = Kemd::new();
    for name in ["backup", "recovery.pem"] {
        kemd.write(name, read(name));
    }
    kemd.ctl("--yes backup restore backup --recovery-key recovery.pem");
    serves_everything(&kemd.started()).await;
}

#[tokio::test]
#[ignore = "needs the PostgreSQL server of .ci/run"]
async fn a_postgres_dump() {
    let kemd = Kemd::new()
        .on_postgres()
        .await
        .with("master_key.file", fixture("master.key"));
    kemd.sql(str::from_utf8(&read("postgres.sql")).unwrap())
        .await;
    serves_everything(&kemd.started()).await;
}
