//! The service as a caller of its own.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::keys::{Author, Keys};
use crate::limits::Account;
use crate::model::time::jittered;
use crate::telemetry::Telemetry;

pub(super) struct Worker {
    pub(super) keys: Arc<Keys>,
    pub(super) telemetry: Arc<Telemetry>,
    pub(super) account: Account,
    /// How long one change may take.
    pub(super) patience: Duration,
}

impl Worker {
    /// The author of a change that begins now.
    pub(super) fn author(&self) -> Author<'_> {
        Author {
            account: &self.account,
            deadline: Instant::now() + self.patience,
            request_id: "",
            dry_run: false,
        }
    }
}

/// Sleeps for about a second.
pub(super) async fn tick() {
    sleep(jittered(Duration::from_secs(1))).await;
}
