//! Naming and opening devices. An ordinary file stands in for a mapped one: it keeps what is
//! written to it, and never does any work.

#![allow(clippy::unwrap_used, reason = "test support")]

use std::fs;
use std::time::Duration;

use kemd_hsm_driver::card::{CardDevice, CardDriver};
use kemd_hsm_driver::{Driver, Error};
use tempfile::NamedTempFile;

use crate::rig;

const ID: u32 = u32::from_be_bytes(*b"KEMD");
/// Eight slots and a queue of three.
const CONFIG: u32 = 0x0308;

#[test]
fn a_device_is_a_kind_and_a_path() {
    for (text, canonical) in [
        ("sim:./card", "sim:./card"),
        (" MMAP: /a/0000:01:00.0 ", "mmap:/a/0000:01:00.0"),
    ] {
        assert_eq!(text.parse::<CardDevice>().unwrap().to_string(), canonical);
    }
    for text in ["", "sim", "sim: ", "card", "tcp:card"] {
        let refusal = text.parse::<CardDevice>().unwrap_err().to_string();
        assert!(refusal.contains("mmap:PATH"), "{refusal}");
    }
}

#[test]
fn a_missing_device_is_a_configuration_error() {
    let directory = tempfile::tempdir().unwrap();
    for kind in ["sim", "mmap"] {
        let device = format!("{kind}:{}/missing", directory.path().display());
        assert_refused(
            rig::open(&[device], Duration::from_secs(1)),
            "cannot be opened",
        );
    }
    assert_refused(rig::open(&[], Duration::from_secs(1)), "needs a device");
}

#[test]
fn a_device_that_is_not_this_card_is_refused_and_never_written() {
    for (registers, cause) in [
        ([0x1234, 1, CONFIG], "not a kemd card"),
        ([ID, 3, CONFIG], "version 3"),
    ] {
        let file = window(&registers);
        let before = fs::read(&file).unwrap();
        assert_refused(open(&file), cause);
        assert_eq!(fs::read(&file).unwrap(), before);
    }
    assert_refused(open(&NamedTempFile::new().unwrap()), "smaller than");
}

#[test]
fn a_device_serves_one_driver() {
    let file = window(&[ID, 1, CONFIG]);
    file.as_file().lock().unwrap();
    assert_refused(open(&file), "another driver");
}

#[test]
fn a_broken_card_starts_out_of_service() {
    let (wiping, done, stray_data, all_loaded) = (1, 2, 6 << 8, 0xff << 16);
    let with_status = |status| [ID, 1, CONFIG, 0, status];
    for (registers, cause) in [
        ([u32::MAX; 5], "does not answer"),
        ([ID, 1, 0, 0, 0], "impossible configuration"),
        (with_status(wiping), "no progress"),
        (with_status(stray_data), "refused a command: data came"),
        (with_status(0), "did not take a key"),
        (with_status(all_loaded), "no progress"),
        (with_status(all_loaded | done), "wrong answer"),
    ] {
        let file = window(&registers);
        let driver = open(&file).unwrap();
        let health = driver.health().remove(0);
        assert!(!health.healthy && health.faults > 0, "{health:?}");
        assert!(health.detail.contains(cause), "{health:?}");
        assert!(matches!(driver.self_test(), Err(Error::Device(_))));
    }
}

fn window(registers: &[u32]) -> NamedTempFile {
    let mut bytes: Vec<_> = registers
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .collect();
    bytes.resize(4096, 0);
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn open(file: &NamedTempFile) -> Result<CardDriver, Error> {
    rig::open(
        &[format!("mmap:{}", file.path().display())],
        Duration::from_millis(20),
    )
}

fn assert_refused(result: Result<CardDriver, Error>, cause: &str) {
    match result.err() {
        Some(Error::Configuration(message)) => assert!(message.contains(cause), "{message}"),
        other => panic!("expected {cause:?}, got {other:?}"),
    }
}
