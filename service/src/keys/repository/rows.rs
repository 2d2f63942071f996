//! Rows into records and back. A `verdict` is what the master key said of a row's tag.

use std::sync::Arc;

use kemd_formats::{Fingerprint, KeyName};
use kemd_hsm_driver::{self as driver, KeyId, MasterKeyId, WrappedKey};

use crate::keys::stored::{StoredKey, StoredVersion, about, judge};
use crate::model::error::{Error, Reason, Result};
use crate::model::quoting::quoted;
use crate::model::record::{KeyRecord, Record, State, VersionRecord};
use crate::store::{KeyRow, Signed, VersionRow, WrappedRow};

pub(crate) type Verdict = Result<(), driver::Error>;

pub(crate) fn key(row: &KeyRow, verdict: Verdict) -> Result<StoredKey> {
    let is_its_own = |record: &KeyRecord| record.name.as_str() == row.name;
    let record = record(&row.signed, &row.master_key, verdict, is_its_own);
    Ok(StoredKey {
        record: record.map_err(|error| error.about(format_args!("key {}", quoted(&row.name))))?,
        revision: row.revision,
        tag: row.signed.tag.clone(),
    })
}

pub(super) fn listed(name: &KeyName, row: &VersionRow, verdict: Verdict) -> Result<VersionRecord> {
    let is_its_own = |record: &VersionRecord| record.name == *name && record.version == row.version;
    record(&row.signed, &row.master_key, verdict, is_its_own).map_err(about(name, row.version))
}

pub(crate) fn version(name: &KeyName, row: WrappedRow, verdict: Verdict) -> Result<StoredVersion> {
    let (version, about) = (row.version, about(name, row.version));
    let is_its_own = |record: &VersionRecord| record.name == *name && record.version == version;
    let record = record(&row.signed, &row.master_key, verdict, is_its_own).map_err(&about)?;

    let key_pair = if record.state == State::Destroyed && row.blob.is_empty() {
        None
    } else if Fingerprint::of(&row.public_key) == record.fingerprint {
        let name = name.clone();
        Some(Arc::new(WrappedKey {
            id: KeyId { name, version },
            algorithm: record.algorithm,
            public_key: row.public_key,
            blob: row.blob,
        }))
    } else {
        return Err(about(swapped("public key")));
    };
    Ok(StoredVersion {
        record,
        key_pair,
        filed_under: row.master_key,
    })
}

pub(crate) fn key_row(key: &StoredKey, master_key: MasterKeyId, signed: Signed) -> KeyRow {
    KeyRow {
        name: key.record.name.to_string(),
        revision: key.revision,
        master_key: master_key.to_string(),
        signed,
    }
}

/// `blob` is the private key under `master_key`, and empty if it has been erased.
pub(crate) fn version_row(
    version: &StoredVersion,
    master_key: MasterKeyId,
    signed: Signed,
    blob: Vec<u8>,
) -> WrappedRow {
    let public_key = version.key_pair.as_ref().map(|key| key.public_key.clone());
    WrappedRow {
        version: version.record.version,
        master_key: master_key.to_string(),
        signed,
        public_key: public_key.unwrap_or_default(),
        blob,
    }
}

fn record<R: Record>(
    signed: &Signed,
    filed_under: &str,
    verdict: Verdict,
    is_its_own: impl Fn(&R) -> bool,
) -> Result<R> {
    verdict.map_err(|error| judge(error, filed_under))?;
    let record = Some(R::decode(&signed.record)?);
    record.filter(is_its_own).ok_or_else(|| swapped("record"))
}

fn swapped(what: &str) -> Error {
    Reason::RecordDamaged.because(format!(
        "its {what} was swapped for another; restore it from a backup"
    ))
}
