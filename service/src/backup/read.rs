//! Reading a backup, checking all of it on the way.

use std::io::{self, BufRead, ErrorKind, Read};

use anyhow::{Context, Result, bail, ensure};
use kemd_formats::KeyName;
use kemd_formats::stream::Opener;
use kemd_hsm_driver::{BACKUP_HEADER_LEN, Keyring, RecoveryKey};
use prost::Message;

use super::entry::{Content, Entry, Key, MAX_ENTRY_LEN, Version};
use super::stored::Stored;
use crate::keys::{StoredKey, StoredVersion};
use crate::model::time::Time;
use crate::store::{Event, KeyRow, Signed, Usage, WrappedRow};

pub(crate) struct BackupReader<R> {
    entries: R,
    /// Holds the backup's own key.
    pub(crate) keyring: Keyring,
    key: Option<KeyName>,
}

/// Versions and events belong to the key before them.
pub(crate) enum Item {
    Created(Time),
    Key(StoredKey),
    Version(StoredVersion, Usage),
    Event(KeyName, Event),
    Warning(String),
}

impl<R: Read> BackupReader<Opener<R>> {
    pub(crate) fn open(mut file: R, recovery_key: &RecoveryKey) -> Result<Self> {
        let mut header = [0; BACKUP_HEADER_LEN];
        file.read_exact(&mut header)
            .context("the file is too short to be a kemd backup")?;
        let keys = recovery_key.open_backup(&header)?;
        Ok(BackupReader::new(
            Opener::new(&keys.stream, file),
            Keyring::new(vec![keys.wrapping])?,
        ))
    }
}

impl<R: BufRead> BackupReader<R> {
    /// Reads entries that have been decrypted.
    pub(crate) fn new(entries: R, keyring: Keyring) -> Self {
        Self {
            entries,
            keyring,
            key: None,
        }
    }

    /// `None` only at the true end of a whole backup.
    pub(crate) fn next(&mut self) -> Result<Option<Item>> {
        let entry = self.next_entry().map_err(|error| match error.kind() {
            ErrorKind::InvalidData | ErrorKind::UnexpectedEof => {
                let place = self
                    .key
                    .as_ref()
                    .map_or("at its start".into(), |key| format!("after key {key}"));
                anyhow::anyhow!("the backup is damaged, cut short or forged {place}: {error}")
            }
            _ => error.into(),
        })?;
        entry.map(|entry| self.check(&entry)).transpose()
    }

    fn next_entry(&mut self) -> io::Result<Option<Vec<u8>>> {
        if self.entries.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut len = [0; 4];
        self.entries.read_exact(&mut len)?;
        let len = u32::from_be_bytes(len) as usize;
        if len > MAX_ENTRY_LEN {
            return Err(io::Error::new(
                ErrorKind::InvalidData,
                "an entry is too long",
            ));
        }
        let mut entry = vec![0; len];
        self.entries.read_exact(&mut entry)?;
        Ok(Some(entry))
    }

    fn check(&mut self, entry: &[u8]) -> Result<Item> {
        let stored = Stored(&self.keyring);
        let key = || {
            self.key
                .as_ref()
                .context("the backup has an entry that belongs to no key")
        };
        Ok(
            match Entry::decode(entry)
                .context("the backup has a malformed entry")?
                .content
            {
                Some(Content::Created(millis)) => Item::Created(Time::clamped(millis)),
                Some(Content::Key(Key { name, record, tag })) => {
                    let key = stored.key(&KeyRow {
                        name,
                        revision: 0,
                        master_key: String::new(),
                        signed: Signed { record, tag },
                    })?;
                    ensure!(
                        self.key.as_ref() < Some(&key.record.name),
                        "the backup's keys are out of order"
                    );
                    self.key = Some(key.record.name.clone());
                    Item::Key(key)
                }
                Some(Content::Version(Version {
                    version,
                    record,
                    tag,
                    public_key,
                    blob,
                    use_count,
                    last_use,
                })) => {
                    let row = WrappedRow {
                        master_key: String::new(),
                        version,
                        signed: Signed { record, tag },
                        public_key,
                        blob,
                    };
                    let usage = Usage {
                        count: use_count,
                        last: last_use.map(Time::clamped),
                    };
                    Item::Version(stored.version(key()?, row)?, usage)
                }
                Some(Content::Event(json)) => Item::Event(
                    key()?.clone(),
                    serde_json::from_slice(&json).context("the backup has a malformed event")?,
                ),
                Some(Content::Warning(warning)) => Item::Warning(warning),
                None => {
                    bail!("the backup holds something that only a later release of kemd can read")
                }
            },
        )
    }
}
