//! Keeps custody's active master key the one that the store names.
//!
//! One commit makes a new key active, then records move to it one by one. Each record names its
//! master key, so the work can stop anywhere and be taken up again.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use kemd_hsm_driver::custody::{Custody, MasterKeyStatus};
use kemd_hsm_driver::{self as driver, MasterKeyId};
use tokio::sync::Mutex;

use super::notary::Notary;
use crate::model::error::{Reason, Result};
use crate::store::{Head, Store};

pub(crate) struct MasterKeys {
    store: Arc<Store>,
    notary: Notary,
    /// Held for as long as a thread reads the file, which may wait for a token.
    file: Arc<Mutex<()>>,
    rotating: Mutex<()>,
}

/// One master key that custody holds or the store names.
pub(crate) struct MasterKeyUse {
    pub(crate) id: String,
    pub(crate) is_active: bool,
    pub(crate) is_held: bool,
    pub(crate) records: u64,
}

impl MasterKeys {
    pub(super) fn new(store: Arc<Store>, notary: Notary) -> Self {
        Self {
            store,
            notary,
            file: Arc::default(),
            rotating: Mutex::default(),
        }
    }

    /// Whether the file is broken, so that its last good contents are in use.
    pub(crate) fn is_failing(&self) -> bool {
        self.notary.0.master_keys().is_failing
    }

    pub(crate) async fn reload(&self) -> Result<MasterKeyStatus> {
        self.with_file(|custody| custody.reload_master_keys()).await
    }

    /// Takes up the master key that `head` names as active.
    pub(crate) async fn follow(&self, head: &Head) -> Result<()> {
        let id: MasterKeyId = head.master_key.parse()?;
        if !self.notary.0.master_keys().ids.contains(&id) {
            self.reload().await?;
        }
        // Even if it seems active: an activation of another key may have gone unanswered.
        Ok(self
            .notary
            .ask(move |custody| custody.activate(id))
            .await??)
    }

    /// Those that custody holds come last, oldest first.
    pub(crate) async fn uses(&self) -> Result<Vec<MasterKeyUse>> {
        let mut reader = self.store.read();
        let active = reader.head().await?.master_key;
        let held = self.notary.0.master_keys().ids;
        let held: Vec<_> = held.iter().map(ToString::to_string).collect();
        let known = held.iter().chain([&active]);
        let mut records: BTreeMap<_, _> = known.map(|id| (id.clone(), 0)).collect();
        for (id, count) in reader.records_by_master_key().await? {
            *records.entry(id).or_default() += count;
        }

        let describe = |(id, records): (String, u64)| MasterKeyUse {
            is_active: id == active,
            is_held: held.contains(&id),
            id,
            records,
        };
        let mut uses: Vec<_> = records.into_iter().map(describe).collect();
        uses.sort_by_key(|key| held.iter().position(|id| *id == key.id));
        Ok(uses)
    }

    /// Activates the newest key. If that is active already, adds one, unless records are still
    /// waiting to move to it.
    pub(crate) async fn rotate(&self) -> Result<()> {
        let _one_at_a_time = self.rotating.lock().await;
        let head = self.prepare_to_move().await?;
        let MasterKeyStatus { ids, active, .. } = self.notary.0.master_keys();
        let is_pending = |key: &MasterKeyUse| !key.is_active && key.records > 0;
        let newest = match ids.last() {
            Some(&newest) if newest != active => newest,
            _ if self.uses().await?.iter().any(is_pending) => return Ok(()),
            _ => self.with_file(|custody| custody.add_master_key()).await?,
        };

        let mut writer = (self.store.write(&head.master_key, "master key rotation")).await?;
        writer.set_master_key(&newest.to_string()).await?;
        writer.commit().await?;
        (self.notary.ask(move |custody| custody.activate(newest))).await??;
        tracing::info!(from = %active, to = %newest, "master key rotated");
        Ok(())
    }

    /// Up to `limit` versions after `after` that have yet to move to the active key.
    pub(crate) async fn pending(
        &self,
        after: (&str, u32),
        limit: u32,
    ) -> Result<Vec<(String, u32)>> {
        let head = self.prepare_to_move().await?;
        (self.store.read().not_under(&head.master_key, after, limit)).await
    }

    /// Records must not move to a key that is only in memory: it would be gone after a restart.
    async fn prepare_to_move(&self) -> Result<Head> {
        let head = self.store.read().head().await?;
        let followed = self.follow(&head).await;
        if self.reload().await?.is_failing {
            return Err(Reason::NotConfigured.because(
                "the master key file is broken or lacks the active key; see the server's log",
            ));
        }
        followed.map(|()| head)
    }

    /// However long a token hangs, this ends, and takes one thread at most.
    async fn with_file<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Custody) -> Result<T, driver::Error> + Send + 'static,
    ) -> Result<T> {
        let in_turn = async {
            let turn = self.file.clone().lock_owned().await;
            let work = move |custody: &dyn Custody| (work(custody), turn).0;
            Ok(self.notary.ask(work).await??)
        };
        let hung = |_| Reason::DeviceUnavailable.because("reading the master key file has hung");
        (tokio::time::timeout(FILE_TIME, in_turn).await).map_err(hung)?
    }
}

const FILE_TIME: Duration = Duration::from_secs(10);
