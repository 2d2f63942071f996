//! Custody in this process: altered headers, the master key file and backups.

use std::fs;
use std::path::Path;
use std::time::Duration;

use kemd_core::{Algorithm, Backend};
use kemd_hsm_driver::custody::{Config, Custody, DriverKind, LocalCustody, Target};
use kemd_hsm_driver::{Error, KeyId, Keyring, RecoveryKey, WrappedKey};

#[test]
fn any_altered_bit_is_damage_and_a_foreign_master_key_is_not() {
    let ephemeral = || LocalCustody::ephemeral(Backend::detect()).expect("custody");
    let (custody, stranger) = (ephemeral(), ephemeral());
    let (id, tags) = custody.sign(Target::Active, &[b"record"]).unwrap();
    let key = generate(&custody);
    let flipped = |bytes: &[u8], bit: usize| {
        let mut bytes = bytes.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    };
    for bit in 0..8 * tags[0].len() {
        let verified = custody.verify(&[(b"record", &flipped(&tags[0], bit))]);
        assert!(matches!(verified[..], [Err(Error::Damaged(_))]), "{bit}");
        let blob = flipped(&key.blob, bit);
        let key = WrappedKey {
            blob,
            ..key.clone()
        };
        let loaded = custody.load(DriverKind::Software, &key);
        assert!(matches!(loaded, Err(Error::Damaged(_))), "{bit}");
        let moved = custody.rewrap(Target::Active, &key);
        assert!(matches!(moved, Err(Error::Damaged(_))), "{bit}");
    }

    let verified = stranger.verify(&[(b"record", &tags[0])]);
    assert!(matches!(verified[..], [Err(Error::UnknownMasterKey(named))] if named == id));
    let loaded = stranger.load(DriverKind::Software, &key);
    assert!(matches!(loaded, Err(Error::UnknownMasterKey(named)) if named == id));
}

#[test]
fn a_file_that_lacks_the_active_key_is_not_taken_up() {
    let directory = tempfile::tempdir().unwrap();
    let (custody, path) = (open(directory.path()), directory.path().join("master.key"));
    let only_first = fs::read(&path).unwrap();
    let second = custody.add_master_key().unwrap();
    assert_ne!(custody.master_keys().active, second);
    custody.activate(second).unwrap();

    let both = fs::read(&path).unwrap();
    for (contents, is_failing) in [(&only_first[..], true), (&both, false), (b"?", true)] {
        fs::write(&path, contents).unwrap();
        let status = custody.reload_master_keys().unwrap();
        assert_eq!((status.ids.len(), status.active), (2, second));
        assert_eq!(status.is_failing, is_failing);
    }
}

#[test]
fn a_backup_is_wrapped_for_the_configured_recipient_until_it_ends() {
    let directory = tempfile::tempdir().unwrap();
    let custody = open(directory.path());
    assert!(matches!(
        custody.begin_backup(),
        Err(Error::NotConfigured(_))
    ));
    let recovery = RecoveryKey::generate().unwrap();
    let recipient = recovery.recipient().unwrap().to_pem();
    fs::write(directory.path().join("recipient.pem"), recipient).unwrap();

    let (backup, mut key) = (custody.begin_backup().unwrap(), generate(&custody));
    let target = Target::Backup(backup.session);
    key.blob = custody.rewrap(target, &key).unwrap().1;
    let keys = recovery
        .open_backup(backup.header[..].try_into().unwrap())
        .unwrap();
    assert_eq!(keys.stream, backup.stream_key);
    let keyring = Keyring::new(vec![keys.wrapping]).unwrap();
    let restored = LocalCustody::with_keyring(keyring.into(), Backend::detect());
    restored.load(DriverKind::Software, &key).unwrap();

    custody.end_backup(backup.session);
    assert!(matches!(custody.sign(target, &[]), Err(Error::Device(_))));
}

fn open(directory: &Path) -> LocalCustody {
    let config = Config {
        master_key_file: directory.join("master.key"),
        owns_master_key: true,
        creates_master_key: true,
        backup_recipient: directory.join("recipient.pem"),
        backend: Backend::detect(),
        cards: Vec::new(),
        card_tickets: Vec::new(),
        card_timeout: Duration::from_secs(1),
        token: None,
    };
    LocalCustody::open(&config).expect("custody")
}

fn generate(custody: &dyn Custody) -> WrappedKey {
    let id = KeyId {
        name: "key".parse().expect("a name"),
        version: 1,
    };
    let key = custody.generate(DriverKind::Software, &id, Algorithm::MlKem512);
    key.expect("a key")
}
