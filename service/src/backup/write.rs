//! Writing a backup, a piece at a time.

use std::mem;

use kemd_formats::stream::Sealer;
use prost::Message;

use super::entry::{Content, Entry, Key, Version};
use crate::model::time::Time;
use crate::store::{Event, KeyRow, Signed, Usage, WrappedRow};

/// The rows that it is given must be under the backup's own key.
pub(crate) struct BackupWriter {
    sealer: Sealer,
    ready: Vec<u8>,
}

impl BackupWriter {
    pub(crate) fn new(header: Vec<u8>, stream_key: &[u8; 32]) -> Self {
        let mut writer = Self {
            sealer: Sealer::new(stream_key),
            ready: header,
        };
        writer.push(Content::Created(Time::now().0));
        writer
    }

    pub(crate) fn add_key(&mut self, KeyRow { name, signed, .. }: KeyRow) {
        let Signed { record, tag } = signed;
        self.push(Content::Key(Key { name, record, tag }));
    }

    pub(crate) fn add_version(&mut self, row: WrappedRow, usage: Usage) {
        self.push(Content::Version(Version {
            version: row.version,
            record: row.signed.record,
            tag: row.signed.tag,
            public_key: row.public_key,
            blob: row.blob,
            use_count: usage.count,
            last_use: usage.last.map(|time| time.0),
        }));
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
