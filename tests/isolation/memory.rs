//! Searches the memory of a server's processes for its keys.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, Nonce, UnboundKey};
use aws_lc_rs::{digest, hkdf};
use base64::prelude::*;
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
    let kemd = Kemd::new().with("isolation", isolation).started();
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

/// Opens the master key file and the store as docs/formats.md describes them.
fn secrets_of(kemd: &Kemd) -> Secrets {
    let (mut secrets, mut wrapping) = (Secrets::new(), [0; 32]);
    let file = fs::read_to_string(kemd.path("data/master.key")).unwrap();
    for text in file.lines().filter_map(|line| line.strip_prefix("v1:")) {
        let master = BASE64_STANDARD.decode(text).unwrap();
        let key = hkdf::Salt::new(hkdf::HKDF_SHA256, b"kemd v1").extract(&master);
        let derived = key.expand(&[b"wrapping"], hkdf::HKDF_SHA256).unwrap();
        derived.fill(&mut wrapping).unwrap();
        secrets.extend([
            ("a master key", master),
            ("a line of the master key file", text.into()),
            (WRAPPING, wrapping.into()),
        ]);
    }
    assert_eq!(secrets.len(), 2 * 3);

    let newest = LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &wrapping).unwrap());
    let store = kemd.sqlite();
    let query = store.prepare("SELECT name, version, public_key, wrapped_key FROM versions");
    let rows: Vec<(String, i64, Vec<u8>, Vec<u8>)> = (query.unwrap())
        .query_map([], |row| row.try_into())
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert_eq!(rows.len(), 6);
    for (name, version, public_key, mut blob) in rows {
        let (header, body) = blob.split_at_mut(22);
        let binding = [
            header,
            digest::digest(&digest::SHA256, &public_key).as_ref(),
            &(version as u32).to_be_bytes(),
            // Each key is named after its algorithm.
            format!("{name}\0{name}").as_bytes(),
        ]
        .concat();
        let nonce = Nonce::try_assume_unique_for_key(&header[10..]).unwrap();
        let key = newest.open_in_place(nonce, Aad::from(binding), body);
        // In pieces, since a prepared key keeps them apart. Those of the public key are no secret,
        // and a sparse polynomial's could be anywhere.
        let pieces = key.unwrap().chunks_exact(32).take(64).filter(|piece| {
            BTreeSet::from_iter(*piece).len() > 20 && memmem::find(&public_key, piece).is_none()
        });
        secrets.extend(pieces.map(|piece| (PRIVATE, piece.to_vec())));
    }
    secrets
}

/// The kinds of secret that are in the process's writable memory, freed or not.
fn found(process: Process, secrets: &Secrets) -> BTreeSet<&'static str> {
    let path = |file| format!("/proc/{}/{file}", process.0);
    let (memory, mut used) = (File::open(path("mem")).unwrap(), Vec::new());
    let maps = fs::read_to_string(path("maps")).unwrap();
    for (range, _) in maps.lines().filter_map(|line| line.split_once(" rw")) {
        let (start, end) = range.split_once('-').unwrap();
        let [start, end] = [start, end].map(|hex| u64::from_str_radix(hex, 16).unwrap());
        for address in (start..end).step_by(PAGE_LEN) {
            // A thread's stack may have gone since the list was made.
            let mut page = [0; PAGE_LEN];
            if memory.read_exact_at(&mut page, address).is_ok() && page != [0; PAGE_LEN] {
                used.extend_from_slice(&page);
            }
        }
    }
    assert!(memmem::find(&used, b"master.key").is_some(), "it is unread");
    let present = (secrets.iter()).filter(|(_, secret)| memmem::find(&used, secret).is_some());
    present.map(|(kind, _)| *kind).collect()
}

const WRAPPING: &str = "the AES key derived from a master key";
const PRIVATE: &str = "a piece of a private key";
const PAGE_LEN: usize = 4096;
