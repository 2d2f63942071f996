//! Writing a backup, a piece at a time.

use std::mem;

use kemd_formats::stream::Sealer;
use kemd_hsm_driver::{BackupRecipient, Keyring, MasterKey};
use prost::Message;

use super::{Content, Entry, Key, Version};
use crate::keys::{Stored, StoredKey, StoredVersion};
use crate::model::error::Result;
use crate::model::time::Time;
use crate::store::{Event, KeyRow, Signed, Usage, WrappedRow};

pub(crate) struct BackupWriter {
    wrapping: MasterKey,
    sealer: Sealer,
    ready: Vec<u8>,
}

impl BackupWriter {
    pub(crate) fn new(recipient: &BackupRecipient) -> Result<Self> {
        let (header, keys) = recipient.begin_backup()?;
        let mut writer = Self {
            sealer: Sealer::new(&keys.stream),
            wrapping: keys.wrapping,
            ready: header,
        };
        writer.push(Content::Created(Time::now().0));
        Ok(writer)
    }

    pub(crate) fn add_key(&mut self, key: &StoredKey) {
        let KeyRow {
            name,
            signed: Signed { record, tag },
            ..
        } = key.seal(&self.wrapping);
        self.push(Content::Key(Key { name, record, tag }));
    }

    pub(crate) fn add_version(
        &mut self,
        version: &StoredVersion,
        usage: Usage,
        keyring: &Keyring,
    ) -> Result<()> {
        let WrappedRow {
            version,
            signed: Signed { record, tag },
            public_key,
            blob,
            ..
        } = Stored(keyring).seal(version, &self.wrapping)?;
        let (use_count, last_use) = (usage.count, usage.last.map(|time| time.0));
        self.push(Content::Version(Version {
            version,
            record,
            tag,
            public_key,
            blob,
            use_count,
            last_use,
        }));
        Ok(())
    }

    pub(crate) fn add_event(&mut self, event: &Event) {
        self.push(Content::Event(
            serde_json::to_vec(event).expect("an event is plain data"),
        ));
    }

    pub(crate) fn add_warning(&mut self, warning: &str) {
        self.push(Content::Warning(warning.into()));
    }

    /// How many bytes [`take`](Self::take) would give.
    pub(crate) fn ready(&self) -> usize {
        self.ready.len()
    }

    pub(crate) fn take(&mut self) -> Vec<u8> {
        mem::take(&mut self.ready)
    }

    /// The rest of the file. Without it, a backup reads as cut short.
    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.ready.extend(self.sealer.finish());
        self.ready
    }

    fn push(&mut self, content: Content) {
        let entry = Entry {
            content: Some(content),
        }
        .encode_to_vec();
        for part in [&(entry.len() as u32).to_be_bytes()[..], &entry] {
            self.ready.extend(self.sealer.seal(part));
        }
    }
}
