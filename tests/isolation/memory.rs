//! Searches the memory of a server's processes for its keys.

use std::collections::BTreeSet;

use memchr::memmem;

use super::process;
use crate::harness::{Kemd, Process, Sample, create, rotate};

#[tokio::test]
#[ignore = "needs root, to read a process that is not dumpable"]
async fn the_network_process_holds_no_key() {
    let (kemd, secrets) = after_a_working_day("process").await;
    assert_eq!(found(Process(kemd.pid()), &secrets), BTreeSet::new());
    let in_key_process = found(process(&kemd, "kemd-keys"), &secrets);
    assert!(in_key_process.is_superset(&[WRAPPING, PRIVATE].into()));
}

#[tokio::test]
#[ignore = "needs root, to read a process that is not dumpable"]
async fn without_isolation_the_same_search_finds_every_kind() {
    let (kemd, secrets) = after_a_working_day("none").await;
    let kinds = BTreeSet::from_iter(secrets.iter().map(|(kind, _)| *kind));
    assert_eq!(found(Process(kemd.pid()), &secrets), kinds);
}

type Secrets = Vec<(&'static str, Vec<u8>)>;

/// A server that has made and used keys, rotated its master key and taken a backup.
async fn after_a_working_day(isolation: &str) -> (Kemd, Secrets) {
    // A poll would unload the keys that have just changed.
    let kemd = Kemd::new().with("store.poll_interval", "100s");
    let kemd = kemd.with("isolation", isolation).started();
    let client = kemd.client().await;
    let mut samples = Vec::new();
    for algorithm in ["ml-kem-768", "x-wing", "rlizard-cat1"] {
        create(&client, algorithm, algorithm).await;
        samples.push(Sample::of(&client, algorithm).await);
        rotate(&client, algorithm).await;
        samples.push(Sample::of(&client, algorithm).await);
    }
    for step in [
        "backup recovery-key --out recovery.pem",
        "master-key rotate --yes",
        "backup create --out backup",
    ] {
        kemd.ctl(step);
        for sample in &samples {
            assert_eq!(sample.outcome(&client).await, "OK");
        }
    }
    let envelope = client.seal("x-wing", b"row 7", b"paid").await.unwrap();
    client.open(&envelope, b"row 7").await.unwrap();
    let secrets = secrets_of(&kemd);
    (kemd, secrets)
}

fn secrets_of(kemd: &Kemd) -> Secrets {
    let mut secrets = Secrets::new();
    for master in kemd.master_secrets() {
        secrets.extend([
            ("a master key", master.secret),
            ("a line of the master key file", master.line.into()),
            (WRAPPING, master.wrapping.into()),
        ]);
    }
    assert_eq!(secrets.len(), 2 * 3);

    let keys = kemd.opened_keys();
    assert_eq!(keys.len(), 6);
    for key in keys {
        // In pieces, since a prepared key keeps them apart. Those of the public key are no secret,
        // and a sparse polynomial's could be anywhere.
        let pieces = key.private_key.chunks_exact(32).take(64).filter(|piece| {
            BTreeSet::from_iter(*piece).len() > 20 && memmem::find(&key.public_key, piece).is_none()
        });
        secrets.extend(pieces.map(|piece| (PRIVATE, piece.to_vec())));
    }
    secrets
}

/// The kinds of secret that are in the process's memory.
fn found(process: Process, secrets: &Secrets) -> BTreeSet<&'static str> {
    let used = process.memory();
    assert!(memmem::find(&used, b"master.key").is_some(), "it is unread");
    let present = (secrets.iter()).filter(|(_, secret)| memmem::find(&used, secret).is_some());
    present.map(|(kind, _)| *kind).collect()
}

const WRAPPING: &str = "the AES key derived from a master key";
const PRIVATE: &str = "a piece of a private key";
