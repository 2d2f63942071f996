//! Following the files that can change while the service runs.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use crate::install::reload::Reload;
use crate::keys::Keys;

pub(super) async fn follow(files: Vec<Arc<dyn Reload>>, interval: Duration) {
    loop {
        sleep(interval).await;
        let files = files.clone();
        let reload = move || files.iter().for_each(|file| file.reload());
        let _ = tokio::task::spawn_blocking(reload).await;
    }
}

/// Apart from the others, because it may wait for a token. Custody logs what goes wrong.
pub(super) async fn follow_master_keys(keys: Arc<Keys>, interval: Duration) {
    loop {
        sleep(interval).await;
        let _ = keys.repository.master_keys.reload().await;
    }
}
