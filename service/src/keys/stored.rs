//! Keys and versions as they were read, and the edits that replace them.

use std::sync::Arc;

use kemd_formats::KeyName;
use kemd_hsm_driver::{self as driver, WrappedKey};

use crate::model::error::Error;
use crate::model::holdings::Holdings;
use crate::model::quoting::quoted;
use crate::model::record::{KeyRecord, VersionRecord};
use crate::model::time::Time;
use crate::store::Event;

#[derive(Clone)]
pub(crate) struct StoredKey {
    pub(crate) record: KeyRecord,
    /// The revision that was read; 0 for a key not yet stored.
    pub(crate) revision: i64,
    /// The tag that was read; empty for a key not yet stored.
    pub(crate) tag: Vec<u8>,
}

#[derive(Clone)]
pub(crate) struct StoredVersion {
    pub(crate) record: VersionRecord,
    /// `None` once it has been erased.
    pub(crate) key_pair: Option<Arc<WrappedKey>>,
    /// The master key that its row is filed under; empty for a version not yet stored.
    pub(crate) filed_under: String,
}

/// A key as it should become, with the version that changes, if one does.
pub(super) struct Edit {
    pub(super) key: StoredKey,
    pub(super) version: Option<StoredVersion>,
    pub(super) event: Option<Event>,
    /// What the key's owner gains or gives back.
    pub(super) gain: Holdings,
    /// Whether it takes a version out of service, which no cap on history may prevent.
    pub(super) retires: bool,
}

impl StoredKey {
    pub(super) fn unstored(record: KeyRecord) -> Self {
        Self {
            record,
            revision: 0,
            tag: Vec::new(),
        }
    }
}

impl Edit {
    /// An edit that is bookkeeping, and no part of the key's history.
    pub(super) fn silent(key: StoredKey, version: Option<StoredVersion>) -> Self {
        Self {
            key,
            version,
            event: None,
            gain: Holdings::default(),
            retires: false,
        }
    }
}

impl StoredVersion {
    /// What this version counts as in its owner's quota.
    pub(crate) fn holdings(&self) -> Holdings {
        let holdings = |key: &WrappedKey| Holdings {
            keys: 0,
            versions: 1,
            bytes: (key.public_key.len() + key.blob.len()) as i64,
        };
        self.key_pair.as_deref().map(holdings).unwrap_or_default()
    }

    /// When its key pair is to be erased.
    pub(crate) fn due(&self) -> Option<Time> {
        self.record.destruction.filter(|_| self.key_pair.is_some())
    }

    /// Custody's refusal of this version's blob, in the service's terms.
    pub(crate) fn explain(&self, error: driver::Error) -> Error {
        let VersionRecord { name, version, .. } = &self.record;
        about(name, *version)(judge(error, &self.filed_under))
    }
}

/// A tag or blob that names another master key than its row does is damaged. Only one that names
/// the same key shows that this replica lacks it.
pub(super) fn judge(error: driver::Error, filed_under: &str) -> Error {
    match error {
        driver::Error::UnknownMasterKey(id)
            if !filed_under.is_empty() && id.to_string() != filed_under =>
        {
            driver::Error::Damaged("its header has been altered").into()
        }
        other => other.into(),
    }
}

pub(super) fn about(name: &KeyName, version: u32) -> impl Fn(Error) -> Error {
    move |error| {
        let name = quoted(name.as_str());
        error.about(format_args!("key {name} version {version}"))
    }
}
