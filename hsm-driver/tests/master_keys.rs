//! Master key files, rewrapping, record tags and recovery keys.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use base64ct::{Base64, Base64UrlUnpadded, Encoding};
use kemd_core::{Algorithm, Backend};
use kemd_hsm_driver::{
    BackupRecipient, Driver, Error, KeyId, Keyring, MasterKey, MasterKeyFile, MasterKeyId,
    RecoveryKey, SoftwareDriver, WrappedKey,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read(contents: &[u8]) -> Result<Vec<MasterKeyId>, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    let keys = MasterKeyFile::new(file.path().into(), None).read()?;
    Ok(keys.iter().map(MasterKey::id).collect())
}

fn driver_with_key(keyring: &Arc<Keyring>) -> (SoftwareDriver, WrappedKey) {
    let driver = SoftwareDriver::new(keyring.clone(), Backend::detect());
    let id = KeyId {
        name: "orders".parse().unwrap(),
        version: 1,
    };
    let key = driver.generate(&id, Algorithm::MlKem512).unwrap();
    (driver, key)
}

#[test]
fn a_key_reads_the_same_however_it_was_saved() {
    let secret: Vec<u8> = (224..=255).collect();
    let (base64, hex) = (Base64::encode_string(&secret), hex::encode(&secret));
    let expected = read(&secret).unwrap();
    for text in [
        format!("v1:{base64}\n"),
        format!("\u{feff}# production\r\n\r\n  V1: {base64} \r\n"),
        format!("{}\n{}\n", &base64[..20], &base64[20..]),
        Base64UrlUnpadded::encode_string(&secret),
        format!("{}\r\n", hex.to_uppercase()),
    ] {
        assert_eq!(read(text.as_bytes()).unwrap(), expected, "{text:?}");
    }
}

#[test]
fn a_bad_file_is_explained_without_being_quoted() {
    let message = read(b"# keys\nv1:c2VjcmV0\n").unwrap_err().to_string();
    assert!(
        message.contains("line 2") && message.contains("32 random bytes"),
        "{message}"
    );
    assert!(!message.contains("c2VjcmV0"));
    assert!(read(b"\n").unwrap_err().to_string().contains("no key"));
    assert!(
        read(b"pkcs11-v1:AAAA")
            .unwrap_err()
            .to_string()
            .contains("PKCS#11")
    );
}

#[test]
fn an_edit_keeps_the_files_access_and_never_replaces_a_dangling_link() {
    let directory = tempfile::tempdir().unwrap();
    let [target, link] = ["mounted.key", "master.key"].map(|name| directory.path().join(name));
    std::os::unix::fs::symlink(&target, &link).unwrap();
    let file = MasterKeyFile::new(link.clone(), None);
    assert_eq!(file.create().unwrap(), None);
    assert!(file.add_key().is_err());

    fs::write(&target, [7; 32]).unwrap();
    for (before, after) in [(0o644, 0o600), (0o440, 0o440)] {
        fs::set_permissions(&target, fs::Permissions::from_mode(before)).unwrap();
        file.add_key().unwrap();
        let mode = fs::metadata(&target).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, after);
    }
    assert_eq!(file.read().unwrap().len(), 3);
    assert!(link.is_symlink());
}

#[test]
fn a_rewrapped_key_outlives_its_old_master_key() {
    let directory = tempfile::tempdir().unwrap();
    let file = MasterKeyFile::new(directory.path().join("master.key"), None);
    let old = file.add_key().unwrap();
    assert_eq!(
        fs::metadata(file.path()).unwrap().permissions().mode() & 0o777,
        0o600
    );
    let keyring = Arc::new(Keyring::new(file.read().unwrap()).unwrap());
    let (driver, key) = driver_with_key(&keyring);
    let tag = keyring.active().authenticate(b"record");

    let new = file.add_key().unwrap();
    keyring.replace(file.read().unwrap()).unwrap();
    assert_eq!(keyring.active().id(), old);
    file.remove_key(old).unwrap();
    assert!(
        keyring.replace(file.read().unwrap()).is_err(),
        "the active key was dropped"
    );

    keyring.activate(new).unwrap();
    keyring.verify(b"record", &tag).unwrap();
    assert!(matches!(
        keyring.verify(b"Record", &tag),
        Err(Error::Damaged(_))
    ));
    let blob = keyring.rewrap(&key, &keyring.active()).unwrap();
    keyring.replace(file.read().unwrap()).unwrap();
    assert!(matches!(driver.load(&key), Err(Error::UnknownMasterKey(id)) if id == old));
    driver.load(&WrappedKey { blob, ..key }).unwrap();
}

#[test]
fn only_the_true_recipient_makes_backups_that_open() {
    let recovery =
        RecoveryKey::from_pem(RecoveryKey::generate().unwrap().to_pem().as_bytes()).unwrap();
    let pem = recovery.recipient().unwrap().to_pem();
    let opens = |pem: &str| {
        let (header, keys) = BackupRecipient::from_pem(pem.as_bytes())
            .unwrap()
            .begin_backup()
            .unwrap();
        let opened = recovery.open_backup(&header.try_into().unwrap());
        opened.is_ok_and(|opened| {
            opened.stream == keys.stream && opened.wrapping.id() == keys.wrapping.id()
        })
    };
    assert!(opens(&pem));
    assert!(!opens(
        &RecoveryKey::generate()
            .unwrap()
            .recipient()
            .unwrap()
            .to_pem()
    ));

    // A forger who knows the public key, but not the origin secret in front of it.
    let mut forged = pem.to_string();
    let origin = forged.find('\n').unwrap() + 5;
    forged.replace_range(origin..origin + 24, &"A".repeat(24));
    assert!(!opens(&forged));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_altered_blob_loads(index: prop::sample::Index, flip in 1..=255u8, truncate: bool) {
        let (driver, mut key) = driver_with_key(&Arc::new(Keyring::ephemeral().unwrap()));
        let index = index.index(key.blob.len());
        if truncate { key.blob.truncate(index) } else { key.blob[index] ^= flip }
        prop_assert!(driver.load(&key).is_err());
    }
}

#[test]
fn edits_at_the_same_time_lose_no_key() {
    let directory = tempfile::tempdir().unwrap();
    let file = MasterKeyFile::new(directory.path().join("master.key"), None);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| file.add_key().unwrap());
        }
    });
    assert_eq!(file.create().unwrap(), None);
    assert_eq!(file.read().unwrap().len(), 8);
}
