//! The work that nobody calls for. This file follows the store and the watched files.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;
use tokio::time::sleep;

use super::App;
use crate::install::reload::Reload;
use crate::model::error::Result;

impl App {
    pub(super) fn start_maintenance(self: &Arc<Self>) {
        tokio::spawn(self.clone().follow_store());
        tokio::spawn(self.clone().follow_files());
        tokio::spawn(self.clone().save_usage());
        tokio::spawn(self.clone().keep_schedules());
    }

    pub(super) fn watched_files(&self) -> Vec<Arc<dyn Reload>> {
        let mut files = self.access.watched();
        files.push(self.master_keys.watched());
        files
    }

    async fn follow_store(self: Arc<Self>) {
        let changed = Notify::new();
        let poll = async {
            let mut failing = false;
            loop {
                let result = self.catch_up().await;
                match &result {
                    Err(error) if !failing => {
                        tracing::error!(%error, "cannot follow the store; serving cached keys for now")
                    }
                    Ok(()) if failing => tracing::info!("following the store again"),
                    _ => {}
                }
                failing = result.is_err();
                sleep(MIN_POLL_GAP).await;
                let _ =
                    tokio::time::timeout(self.settings.store.poll_interval.0, changed.notified())
                        .await;
            }
        };
        tokio::join!(self.vault.store.listen(&changed), poll);
    }

    async fn catch_up(&self) -> Result<()> {
        let read = Instant::now();
        let progress = self.vault.store.poll().await?;
        // A replica that lacks the active master key must still hear of disabled versions.
        let followed = self.follow_master_key(&progress.head).await;
        self.cache.catch_up(progress.changed, read).await;
        followed
    }

    async fn follow_files(self: Arc<Self>) {
        loop {
            sleep(self.settings.reload_interval.0).await;
            let files = self.watched_files();
            let _ =
                tokio::task::spawn_blocking(move || files.iter().for_each(|file| file.reload()))
                    .await;
        }
    }
}

/// Makes one poll serve a burst of notifications.
const MIN_POLL_GAP: Duration = Duration::from_millis(10);
