//! Streaming a snapshot of the store as a backup.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use kemd_hsm_driver::{BackupRecipient, Keyring};
use kemd_proto::v1::CreateBackupResponse;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::call::outcome_of;
use super::{App, Call};
use crate::backup::BackupWriter;
use crate::engine::Placement;
use crate::install::data_dir::DataDir;
use crate::install::files;
use crate::keys::{Stored, StoredKey};
use crate::model::error::{Error, Reason, Result};
use crate::store::Reader;

impl App {
    /// The call is settled when the backup ends.
    pub(crate) async fn create_backup(
        self: Arc<Self>,
        call: Arc<Call>,
    ) -> Result<ReceiverStream<Result<CreateBackupResponse>>> {
        let path = DataDir::new(&self.settings).backup_recipient();
        let recipient = files::read(&path).and_then(|pem| Ok(BackupRecipient::from_pem(&pem)?)).map_err(|error| {
            Reason::NotConfigured.because(format!(
                "there is no backup recipient ({error:#}); `kemctl backup recovery-key` makes one; it goes in the data directory, or where backup.recipient says"
            ))
        })?;
        let busy = |_| {
            Reason::Overloaded
                .because("this replica is already writing a backup")
                .retry_after(Duration::from_secs(5))
        };
        let permit = self.backing_up.clone().try_acquire_owned().map_err(busy)?;

        let (sender, receiver) = mpsc::channel(1);
        let mut export = Export {
            writer: BackupWriter::new(&recipient)?,
            snapshot: self.vault.store.snapshot().await?,
            keyring: self.vault.keyring.clone(),
            output: Output {
                sender: sender.clone(),
                patience: self.settings.timeouts.body.0,
                progress: CreateBackupResponse::default(),
            },
        };
        export.output.progress.total_keys = export.snapshot.key_count().await?;
        tokio::spawn(async move {
            let result = export.run().await;
            drop(permit);
            call.settle(outcome_of(&result));
            if let Err(error) = result {
                let _ = sender.send(Err(error)).await;
            }
        });
        Ok(ReceiverStream::new(receiver))
    }
}

struct Export {
    writer: BackupWriter,
    snapshot: Reader,
    keyring: Arc<Keyring>,
    output: Output,
}

struct Output {
    sender: mpsc::Sender<Result<CreateBackupResponse>>,
    patience: Duration,
    /// The counts so far, and the warnings not yet sent.
    progress: CreateBackupResponse,
}

impl Export {
    async fn run(mut self) -> Result<()> {
        let mut after = String::new();
        loop {
            let rows = self.snapshot.keys("", &after, PAGE).await?;
            let Some(last) = rows.last() else {
                return self.output.send(self.writer.finish()).await;
            };
            after.clone_from(&last.name);
            for row in &rows {
                match Stored(&self.keyring).key(row) {
                    Ok(key) => self.add_key(&key).await?,
                    Err(error) => self.leave_out(error)?,
                }
                self.output.progress.keys += 1;
                self.send_if_full().await?;
            }
        }
    }

    async fn add_key(&mut self, key: &StoredKey) -> Result<()> {
        let name = &key.record.name;
        self.writer.add_key(key);
        if key.record.placement == Placement::Pkcs11 {
            self.warn(format!("key {name}: its private keys stay on the PKCS#11 token; the backup holds only references to them"));
        }

        for after in (0..key.record.latest_version).step_by(PAGE as usize) {
            let listed = self.snapshot.versions(name.as_str(), after, PAGE).await?;
            for number in after + 1..=after.saturating_add(PAGE).min(key.record.latest_version) {
                let usage = listed
                    .iter()
                    .find(|row| row.version == number)
                    .map(|row| row.usage)
                    .unwrap_or_default();
                let row = self.snapshot.wrapped(name.as_str(), number).await?;
                let version = Stored(&self.keyring).version(name, number, row);
                if let Err(error) = version
                    .and_then(|version| self.writer.add_version(&version, usage, &self.keyring))
                {
                    self.leave_out(error)?;
                }
                self.send_if_full().await?;
            }
        }

        let mut after = 0;
        loop {
            let events = self.snapshot.events(name.as_str(), after, PAGE).await?;
            events
                .iter()
                .for_each(|(_, event)| self.writer.add_event(event));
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
