//! The call that streams a backup.

use std::sync::Arc;
use std::time::Duration;

use kemd_proto::v1::CreateBackupResponse;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::app::App;
use super::call::{Call, outcome_of};
use crate::backup::Export;
use crate::model::error::{Reason, Result};

impl App {
    /// The call is settled when the backup ends.
    pub(crate) async fn create_backup(
        self: Arc<Self>,
        call: Arc<Call>,
    ) -> Result<ReceiverStream<Result<CreateBackupResponse>>> {
        let permit = self.backing_up.clone().try_acquire_owned().map_err(|_| {
            let error = Reason::Overloaded.because("this replica is already writing a backup");
            error.retry_after(Duration::from_secs(5))
        })?;
        let ((sender, receiver), patience) = (mpsc::channel(1), self.settings.timeouts.body.0);
        let export = Export::begin(&self.keys.repository, sender.clone(), patience).await?;
        tokio::spawn(async move {
            let result = export.run().await;
            drop(permit);
            if let Ok(true) = result {
                self.note_backup().await;
            }
            call.settle(outcome_of(&result));
            if let Err(error) = result {
                let _ = sender.send(Err(error)).await;
            }
        });
        Ok(ReceiverStream::new(receiver))
    }

    async fn note_backup(&self) {
        let now = self.keys.lifecycle.clock.now();
        match self.keys.repository.note_backup(now).await {
            Ok(()) => {
                _ = self
                    .telemetry
                    .metrics
                    .last_backup_timestamp_seconds
                    .set(now.seconds())
            }
            Err(error) => tracing::warn!(%error, "cannot record the time of a backup"),
        }
    }
}
