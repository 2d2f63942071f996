//! Changes that are bookkeeping, and no part of a key's history.

use kemd_formats::KeyName;

use super::amend::{Author, Lifecycle};
use crate::keys::stored::Edit;
use crate::model::error::{Reason, Result};
use crate::model::record::KeyRecord;

impl Lifecycle {
    /// Moves a version, and its key's own record, to the active master key.
    pub(crate) async fn rewrap(
        &self,
        name: &KeyName,
        number: u32,
        author: &Author<'_>,
    ) -> Result<()> {
        let rewrite = |with_version: bool| async move {
            let mut view = self.repository.latest();
            let (key, mut version) = (view.existing_key(name).await?, None);
            if with_version {
                version = Some(view.version(&key.record, number).await?);
            }
            Ok((Some(Edit::silent(key, version)), ()))
        };
        let moved = self.amend(author, || rewrite(true)).await;
        // A damaged version must not keep its key's record under the old master key.
        if matches!(&moved, Err(error) if error.reason == Reason::RecordDamaged) {
            self.amend(author, || rewrite(false)).await?;
        }
        moved
    }

    /// Starts the primary version's term afresh, if the key is as `is_needed` says.
    pub(crate) async fn restart_schedule_if(
        &self,
        name: &KeyName,
        is_needed: impl Fn(&KeyRecord) -> bool,
        author: &Author<'_>,
    ) -> Result<()> {
        let decide = || async {
            let mut key = self.repository.latest().existing_key(name).await?;
            let edit = is_needed(&key.record).then(|| {
                key.record.restart_schedule(self.clock.now());
                Edit::silent(key, None)
            });
            Ok((edit, ()))
        };
        self.amend(author, decide).await
    }
}
