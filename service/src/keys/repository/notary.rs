//! Custody's work on records, off the async threads. None of it waits for a device.

use std::sync::Arc;

use kemd_hsm_driver::custody::{Backup, Custody, Target};
use kemd_hsm_driver::{self as driver, MasterKeyId};

use super::rows::{self, Verdict};
use crate::keys::stored::{StoredKey, StoredVersion};
use crate::model::error::Result;
use crate::model::record::Record;
use crate::store::{KeyRow, Signed, WrappedRow};

#[derive(Clone)]
pub(super) struct Notary(pub(super) Arc<dyn Custody>);

/// Moves records and private keys under the key of one backup, which is wiped on drop.
pub(crate) struct BackupSeal {
    notary: Notary,
    pub(crate) backup: Backup,
}

impl Notary {
    pub(super) async fn ask<T: Send + 'static>(
        &self,
        question: impl FnOnce(&dyn Custody) -> T + Send + 'static,
    ) -> Result<T> {
        let custody = self.0.clone();
        Ok(tokio::task::spawn_blocking(move || question(&*custody)).await?)
    }

    /// Each row with the verdict on its tag.
    pub(super) async fn verify<R: Send + 'static>(
        &self,
        rows: Vec<R>,
        signed: fn(&R) -> &Signed,
    ) -> Result<Vec<(R, Verdict)>> {
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        self.ask(move |custody| {
            let pairs = rows.iter().map(signed);
            let pairs: Vec<_> = pairs.map(|row| (&row.record[..], &row.tag[..])).collect();
            let verdicts = custody.verify(&pairs);
            rows.into_iter().zip(verdicts).collect()
        })
        .await
    }

    /// Fails unless a version's blob is intact.
    pub(super) async fn verify_blob(&self, version: &StoredVersion) -> Result<()> {
        self.seal_version(Target::Active, version).await.map(drop)
    }

    pub(super) async fn seal_key(&self, target: Target, key: &StoredKey) -> Result<KeyRow> {
        let record = key.record.encode();
        let (master_key, signed) =
            (self.ask(move |custody| sign(custody, target, record))).await??;
        Ok(rows::key_row(key, master_key, signed))
    }

    pub(super) async fn seal_version(
        &self,
        target: Target,
        version: &StoredVersion,
    ) -> Result<WrappedRow> {
        let (record, key_pair) = (version.record.encode(), version.key_pair.clone());
        let seal = move |custody: &dyn Custody| loop {
            let (master_key, signed) = sign(custody, target, record.clone())?;
            let Some(key_pair) = &key_pair else {
                return Ok((master_key, signed, Vec::new()));
            };
            // They differ only if the master key was rotated between the two calls.
            let (wrapped_under, blob) = custody.rewrap(target, key_pair)?;
            if wrapped_under == master_key {
                return Ok((master_key, signed, blob));
            }
        };
        let sealed = self.ask(seal).await?;
        let (master_key, signed, blob) = sealed.map_err(|error| version.explain(error))?;
        Ok(rows::version_row(version, master_key, signed, blob))
    }

    pub(super) async fn begin_backup(&self) -> Result<BackupSeal> {
        let notary = self.clone();
        let begin = |custody: &dyn Custody| {
            let backup = custody.begin_backup()?;
            Ok(BackupSeal { notary, backup })
        };
        self.ask(begin).await?
    }
}

impl BackupSeal {
    pub(crate) async fn key(&self, key: &StoredKey) -> Result<KeyRow> {
        self.notary.seal_key(self.target(), key).await
    }

    pub(crate) async fn version(&self, version: &StoredVersion) -> Result<WrappedRow> {
        self.notary.seal_version(self.target(), version).await
    }

    fn target(&self) -> Target {
        Target::Backup(self.backup.session)
    }
}

impl Drop for BackupSeal {
    fn drop(&mut self) {
        let (custody, session) = (self.notary.0.clone(), self.backup.session);
        tokio::task::spawn_blocking(move || custody.end_backup(session));
    }
}

fn sign(
    custody: &dyn Custody,
    target: Target,
    record: Vec<u8>,
) -> Result<(MasterKeyId, Signed), driver::Error> {
    let (master_key, tags) = custody.sign(target, &[&record])?;
    let tag = tags.concat();
    Ok((master_key, Signed { record, tag }))
}
