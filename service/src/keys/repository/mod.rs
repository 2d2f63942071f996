//! The one owner of the store and of the master keys' custody. What is read has been checked, and
//! what is written is signed and wrapped under the active master key.

mod master_keys;
mod notary;
pub(crate) mod rows;
mod view;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kemd_hsm_driver::custody::{Custody, Target};
use tokio::sync::Notify;

pub(crate) use self::master_keys::MasterKeyUse;
use self::master_keys::MasterKeys;
pub(crate) use self::notary::BackupSeal;
use self::notary::Notary;
pub(crate) use self::view::{Listed, View};
use super::stored::{Edit, StoredVersion};
use crate::model::error::{Reason, Result};
use crate::model::holdings::Holdings;
use crate::model::identity::Identity;
use crate::model::time::Time;
use crate::store::{Change, History, Progress, Store, Usage, Writer};

pub(crate) struct Repository {
    pub(crate) master_keys: MasterKeys,
    store: Arc<Store>,
    notary: Notary,
    /// Whether SQLite's log may still hold a key that has been erased or rewrapped.
    scrub_due: AtomicBool,
}

/// The right to write next, on every replica. Dropping it undoes whatever was written.
pub(super) struct Turn<'a> {
    writer: Writer<'a>,
    master_key: String,
}

impl Repository {
    pub(crate) fn new(store: Store, custody: Arc<dyn Custody>) -> Self {
        let (store, notary) = (Arc::new(store), Notary(custody));
        Self {
            master_keys: MasterKeys::new(store.clone(), notary.clone()),
            store,
            notary,
            scrub_due: AtomicBool::new(true),
        }
    }

    pub(crate) fn store_kind(&self) -> &'static str {
        self.store.kind()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.store.is_full()
    }

    pub(crate) fn latest(&self) -> View {
        View {
            reader: self.store.read(),
            notary: self.notary.clone(),
        }
    }

    pub(crate) async fn snapshot(&self) -> Result<View> {
        Ok(View {
            reader: self.store.snapshot().await?,
            notary: self.notary.clone(),
        })
    }

    pub(crate) async fn begin_backup(&self) -> Result<BackupSeal> {
        self.notary.begin_backup().await
    }

    /// What has changed since the last poll.
    pub(crate) async fn poll(&self) -> Result<Progress> {
        self.store.poll().await
    }

    /// Signals when a poll may be worth making early.
    pub(crate) async fn listen(&self, changed: &Notify) {
        self.store.listen(changed).await;
    }

    /// Asks for the store's log to be cleared of old rows.
    pub(crate) fn scrub_soon(&self) {
        self.scrub_due.store(true, Ordering::Relaxed);
    }

    pub(crate) async fn note_backup(&self, time: Time) -> Result<()> {
        self.store.note_backup(time).await
    }

    pub(crate) async fn last_backup(&self) -> Result<Option<Time>> {
        self.store.read().last_backup().await
    }

    pub(crate) async fn scrub_if_due(&self) {
        if self.scrub_due.swap(false, Ordering::Relaxed)
            && !self.store.scrub().await.unwrap_or(false)
        {
            self.scrub_soon();
        }
    }

    pub(super) async fn verify_blob(&self, version: &StoredVersion) -> Result<()> {
        self.notary.verify_blob(version).await
    }

    /// Holds off every other writer, so that what is read next can be changed without a conflict.
    pub(super) async fn take_turn(&self, caller: &Identity) -> Result<Turn<'_>> {
        let head = self.store.read().head().await?;
        self.master_keys.follow(&head).await?;
        self.turn_under(head.master_key, caller).await
    }

    /// Writes an edit without committing it. It is a `Conflict` if the key changed after it was
    /// read, or the master key after it was followed.
    pub(super) async fn stage<'a>(
        &'a self,
        edit: &Edit,
        (quota, history): (Holdings, History),
        caller: &Identity,
        turn: Option<Turn<'a>>,
    ) -> Result<Turn<'a>> {
        let key = self.notary.seal_key(Target::Active, &edit.key).await?;
        let mut version = None;
        if let Some(changed) = &edit.version {
            let row = self.notary.seal_version(Target::Active, changed).await?;
            version = Some((row, changed.due()));
        }
        let mut turn = match turn {
            Some(turn) => turn,
            None => self.turn_under(key.master_key.clone(), caller).await?,
        };
        let of_version = version.iter().map(|(row, _)| &row.master_key);
        if (of_version.chain([&key.master_key])).any(|id| *id != turn.master_key) {
            return Err(Reason::Conflict.because("the master key has just changed; try again"));
        }

        let change = Change {
            key,
            replaces: edit.key.tag.clone(),
            key_due: edit.key.record.next_rotation,
            version,
            event: edit.event.clone(),
            history: History {
                exempt: edit.retires,
                ..history
            },
            owner: edit.key.record.owner.clone(),
            gain: edit.gain,
            quota,
        };
        turn.writer.apply(&change).await?;
        Ok(turn)
    }

    /// Adds to the use counts, and returns the new totals.
    pub(super) async fn add_usage(&self, usage: &[(&str, u32, Usage)]) -> Result<Vec<u64>> {
        self.store.add_usage(usage).await
    }

    pub(super) async fn close(&self) {
        self.store.close().await;
    }

    async fn turn_under(&self, master_key: String, caller: &Identity) -> Result<Turn<'_>> {
        let writer = self.store.write(&master_key, caller.as_str()).await?;
        Ok(Turn { writer, master_key })
    }
}

impl Turn<'_> {
    pub(super) async fn commit(self) -> Result<()> {
        self.writer.commit().await
    }
}
