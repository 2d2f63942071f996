//! Streaming a snapshot of the store as a backup.

use std::mem;
use std::time::Duration;

use bytes::Bytes;
use kemd_proto::v1::CreateBackupResponse;
use tokio::sync::mpsc;

use super::write::BackupWriter;
use crate::keys::{BackupSeal, Repository, StoredKey, View};
use crate::model::error::{Error, Reason, Result};
use crate::model::placement::Placement;
use crate::model::record::KeyRecord;
use crate::store::Names;

pub(crate) struct Export {
    seal: BackupSeal,
    writer: BackupWriter,
    snapshot: View,
    output: Output,
    is_whole: bool,
}

struct Output {
    sender: mpsc::Sender<Result<CreateBackupResponse>>,
    /// How long the reader may take over one message.
    patience: Duration,
    /// The counts so far, and the warnings not yet sent.
    progress: CreateBackupResponse,
}

impl Export {
    pub(crate) async fn begin(
        repository: &Repository,
        sender: mpsc::Sender<Result<CreateBackupResponse>>,
        patience: Duration,
    ) -> Result<Self> {
        let seal = repository.begin_backup().await?;
        let mut snapshot = repository.snapshot().await?;
        let progress = CreateBackupResponse {
            total_keys: snapshot.key_count().await?,
            ..Default::default()
        };
        Ok(Self {
            writer: BackupWriter::new(seal.backup.header.clone(), &seal.backup.stream_key),
            is_whole: true,
            seal,
            snapshot,
            output: Output {
                sender,
                patience,
                progress,
            },
        })
    }

    /// Returns whether no record was left out.
    pub(crate) async fn run(mut self) -> Result<bool> {
        let mut after = String::new();
        loop {
            let keys = (self.snapshot.keys(&[Names::Prefix("")], &after, PAGE)).await?;
            if keys.is_empty() {
                self.output.send(self.writer.finish()).await?;
                return Ok(self.is_whole);
            }
            for (name, key) in keys {
                match key {
                    Ok(key) => self.add_key(&key).await?,
                    Err(error) => self.leave_out(error)?,
                }
                after = name;
                self.output.progress.keys += 1;
                self.send_if_full().await?;
            }
        }
    }

    async fn add_key(&mut self, key: &StoredKey) -> Result<()> {
        self.writer.add_key(self.seal.key(key).await?);
        let key = &key.record;
        if key.placement == Placement::Pkcs11 {
            self.warn(format!(
                "key {}: its private keys stay on the PKCS#11 token; \
                 the backup holds only references to them",
                key.name
            ));
        }
        self.add_versions(key).await?;
        self.add_history(key).await
    }

    async fn add_versions(&mut self, key: &KeyRecord) -> Result<()> {
        for after in (0..key.latest_version).step_by(PAGE as usize) {
            let listed = self.snapshot.versions(&key.name, after, PAGE).await?;
            for number in after + 1..=after.saturating_add(PAGE).min(key.latest_version) {
                let listed = listed.iter().find(|listed| listed.version == number);
                let usage = listed.map(|listed| listed.usage).unwrap_or_default();
                let row = match self.snapshot.version(key, number).await {
                    Ok(version) => self.seal.version(&version).await,
                    Err(error) => Err(error),
                };
                match row {
                    Ok(row) => self.writer.add_version(row, usage),
                    Err(error) => self.leave_out(error)?,
                }
                self.send_if_full().await?;
            }
        }
        Ok(())
    }

    async fn add_history(&mut self, key: &KeyRecord) -> Result<()> {
        let mut after = 0;
        loop {
            let events = self.snapshot.events(&key.name, after, PAGE).await?;
            for (_, event) in &events {
                self.writer.add_event(event);
            }
            match events.last() {
                Some((revision, _)) if events.len() == PAGE as usize => after = *revision,
                _ => return Ok(()),
            }
            self.send_if_full().await?;
        }
    }

    /// Only damage is passed over. A record that this replica merely cannot read, as when it lacks a
    /// master key, fails the backup.
    fn leave_out(&mut self, error: Error) -> Result<()> {
        if error.reason != Reason::RecordDamaged {
            return Err(error);
        }
        self.is_whole = false;
        self.warn(format!("left out: {error}"));
        Ok(())
    }

    fn warn(&mut self, warning: String) {
        self.writer.add_warning(&warning);
        self.output.progress.warnings.push(warning);
    }

    async fn send_if_full(&mut self) -> Result<()> {
        if self.writer.ready() < CHUNK_LEN {
            Ok(())
        } else {
            self.output.send(self.writer.take()).await
        }
    }
}

impl Output {
    async fn send(&mut self, bytes: Vec<u8>) -> Result<()> {
        let mut bytes = Bytes::from(bytes);
        while !bytes.is_empty() {
            let chunk = bytes.split_to(bytes.len().min(2 * CHUNK_LEN));
            let message = CreateBackupResponse {
                chunk,
                warnings: mem::take(&mut self.progress.warnings),
                ..self.progress
            };
            // The snapshot must not be held for ever by a reader that has stopped.
            let sent = self.sender.send_timeout(Ok(message), self.patience).await;
            sent.map_err(|_| Reason::Cancelled.because("the backup was not being read"))?;
        }
        Ok(())
    }
}

const PAGE: u32 = 200;
const CHUNK_LEN: usize = 256 << 10;
