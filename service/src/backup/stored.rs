//! Rows under master keys that this process holds itself, as only the offline commands do.

use kemd_formats::KeyName;
use kemd_hsm_driver::{Keyring, MasterKey};

use crate::keys::{StoredKey, StoredVersion, rows};
use crate::model::error::Result;
use crate::model::record::Record;
use crate::store::{KeyRow, Signed, WrappedRow};

pub(super) struct Stored<'a>(pub(super) &'a Keyring);

impl Stored<'_> {
    pub(super) fn key(&self, row: &KeyRow) -> Result<StoredKey> {
        rows::key(row, self.0.verify(&row.signed.record, &row.signed.tag))
    }

    pub(super) fn version(&self, name: &KeyName, row: WrappedRow) -> Result<StoredVersion> {
        let verdict = self.0.verify(&row.signed.record, &row.signed.tag);
        rows::version(name, row, verdict)
    }

    /// The row of a version, moved from this keyring to `target`.
    pub(super) fn seal(&self, version: &StoredVersion, target: &MasterKey) -> Result<WrappedRow> {
        let blob = (version.key_pair.as_ref()).map(|key_pair| self.0.rewrap(key_pair, target));
        let blob = blob.transpose().map_err(|error| version.explain(error))?;
        let (signed, blob) = (sign(&version.record, target), blob.unwrap_or_default());
        Ok(rows::version_row(version, target.id(), signed, blob))
    }
}

impl StoredKey {
    pub(super) fn seal(&self, master_key: &MasterKey) -> KeyRow {
        rows::key_row(self, master_key.id(), sign(&self.record, master_key))
    }
}

fn sign(record: &impl Record, master_key: &MasterKey) -> Signed {
    let record = record.encode();
    let tag = master_key.authenticate(&record);
    Signed { record, tag }
}
