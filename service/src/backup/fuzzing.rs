//! A fuzz target for what lies behind a backup's tags. Whoever has the recipient can make those.

use kemd_hsm_driver::Keyring;
use prost::Message;
use serde_json::Value;

use super::entry::{Content, Entry, Key, Version};
use super::read::{BackupReader, Item};
use super::stored::Stored;

/// Each line becomes a well-tagged entry: `k` and a key's record, `v` and a version's, or an event.
/// A record that is accepted stays the same once it is stored.
pub fn backup_records(lines: &[u8]) {
    let keyring = Keyring::ephemeral().expect("the random source works");
    let (master_key, mut entries) = (keyring.active(), Vec::new());
    for line in lines.split(|&byte| byte == b'\n') {
        let record = line.get(1..).unwrap_or_default().to_vec();
        let fields = &serde_json::from_slice::<Value>(&record).unwrap_or_default()["record"];
        let tag = master_key.authenticate(&record);
        let content = Some(match line.first() {
            Some(b'k') => Content::Key(Key {
                name: fields["name"].as_str().unwrap_or_default().into(),
                record,
                tag,
            }),
            Some(b'v') => Content::Version(Version {
                version: fields["version"].as_u64().unwrap_or_default() as u32,
                record,
                tag,
                ..Version::default()
            }),
            _ => Content::Event(line.into()),
        });
        let entry = Entry { content }.encode_to_vec();
        entries.extend([&(entry.len() as u32).to_be_bytes()[..], &entry].concat());
    }

    let mut reader = BackupReader::new(&entries[..], keyring);
    while let Ok(Some(item)) = reader.next() {
        let stored = Stored(&reader.keyring);
        match item {
            Item::Key(key) => {
                let again = stored.key(&key.seal(&master_key));
                assert!(again.is_ok_and(|again| again.record == key.record));
            }
            Item::Version(version, _) => {
                // No blob is given, so only a destroyed version can be moved.
                let Ok(row) = stored.seal(&version, &master_key) else {
                    assert!(version.key_pair.is_some());
                    continue;
                };
                let again = stored.version(&version.record.name, row);
                assert!(again.is_ok_and(|again| again.record.state == version.record.state));
            }
            _ => {}
        }
    }
}

#[test]
fn the_seed_gets_past_the_tags() {
    use crate::model::record::{KeyRecord, Record, VersionRecord};

    let seed = include_bytes!("../../../fuzz/seeds/backup-records");
    let lines: Vec<_> = seed.split(|&byte| byte == b'\n').collect();
    assert!(KeyRecord::decode(&lines[0][1..]).is_ok());
    assert!(VersionRecord::decode(&lines[1][1..]).is_ok());
    backup_records(seed);
}
