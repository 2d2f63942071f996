//! Following the store and its backups, and clearing its log of erased keys.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use super::worker::{Worker, tick};
use crate::keys::Keys;
use crate::model::error::Result;
use crate::model::time::Time;
use crate::store::{Changed, Head};

pub(super) async fn follow(worker: Arc<Worker>, interval: Duration) {
    let (repository, changed) = (&worker.keys.repository, Notify::new());
    let (heads, mut head) = watch::channel(None);
    let poll = async {
        let mut trouble = Trouble::of("the store");
        loop {
            let polled = catch_up(&worker).await;
            trouble.note(polled.map(|head| drop(heads.send(Some(head)))));
            sleep(MIN_POLL_GAP).await;
            let _ = timeout(interval, changed.notified()).await;
        }
    };
    // A replica that is waiting for the active master key must still hear of disabled versions.
    let activate = async {
        let mut trouble = Trouble::of("the store's active master key");
        while head.changed().await.is_ok() {
            let latest = head.borrow_and_update().clone();
            if let Some(latest) = latest {
                trouble.note(repository.master_keys.follow(&latest).await);
            }
        }
    };
    tokio::join!(repository.listen(&changed), poll, activate);
}

/// Any replica may have made the last backup.
pub(super) async fn follow_backups(worker: Arc<Worker>) {
    loop {
        if let Ok(time) = worker.keys.repository.last_backup().await {
            let seconds = time.map_or(0, Time::seconds);
            worker
                .telemetry
                .metrics
                .last_backup_timestamp_seconds
                .set(seconds);
        }
        sleep(Duration::from_secs(30)).await;
    }
}

pub(super) async fn scrub(keys: Arc<Keys>) {
    loop {
        keys.repository.scrub_if_due().await;
        tick().await;
    }
}

async fn catch_up(worker: &Worker) -> Result<Head> {
    let read = Instant::now();
    let progress = worker.keys.repository.poll().await?;
    worker.keys.cache.catch_up(&progress.changed, read);
    if progress.changed == Changed::Forked {
        worker.telemetry.metrics.store_forks.inc();
        tracing::error!(
            revision = progress.head.revision,
            "the store's history has been rewound or has forked, so commits may be lost; \
             forgot every cached key"
        );
    }
    Ok(progress.head)
}

/// Logs when following something begins to fail, and when it works again.
struct Trouble {
    what: &'static str,
    is_failing: bool,
}

impl Trouble {
    fn of(what: &'static str) -> Self {
        Self {
            what,
            is_failing: false,
        }
    }

    fn note(&mut self, outcome: Result<()>) {
        match (&outcome, self.is_failing) {
            (Err(error), false) => {
                tracing::error!(%error, "cannot follow {}; serving cached keys for now", self.what)
            }
            (Ok(()), true) => tracing::info!("following {} again", self.what),
            _ => {}
        }
        self.is_failing = outcome.is_err();
    }
}

/// Makes one poll serve a burst of notifications.
const MIN_POLL_GAP: Duration = Duration::from_millis(10);
