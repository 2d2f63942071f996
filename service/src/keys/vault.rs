//! The store seen through the master key: what is read has been checked, and what is written is
//! signed and wrapped under the active master key.

use std::sync::Arc;

use kemd_formats::{Fingerprint, KeyName};
use kemd_hsm_driver::{KeyId, Keyring, MasterKey, WrappedKey};

use super::{KeyRecord, Record, State, VersionRecord};
use crate::model::error::{Error, Reason, Result};
use crate::model::quoting::quoted;
use crate::model::time::Time;
use crate::store::{Change, Event, History, Holdings, KeyRow, Signed, Store, WrappedRow};

pub(crate) struct Vault {
    pub(crate) store: Store,
    pub(crate) keyring: Arc<Keyring>,
}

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
    pub(crate) key_pair: Option<WrappedKey>,
}

/// A key as it should become, with the version that changes, if one does.
pub(crate) struct Edit {
    pub(crate) key: StoredKey,
    pub(crate) version: Option<StoredVersion>,
    pub(crate) event: Option<Event>,
    /// What the key's owner gains or gives back.
    pub(crate) gain: Holdings,
}

impl Edit {
    /// An edit that is bookkeeping, and no part of the key's history.
    pub(crate) fn silent(key: StoredKey, version: Option<StoredVersion>) -> Self {
        Self {
            key,
            version,
            event: None,
            gain: Holdings::default(),
        }
    }
}

impl Vault {
    pub(crate) async fn key(&self, name: &KeyName) -> Result<Option<StoredKey>> {
        let row = self.store.read().key(name.as_str()).await?;
        row.map(|row| Stored(&self.keyring).key(&row)).transpose()
    }

    pub(crate) async fn existing_key(&self, name: &KeyName) -> Result<StoredKey> {
        self.key(name).await?.ok_or_else(|| key_not_found(name))
    }

    pub(crate) async fn version(&self, key: &KeyRecord, version: u32) -> Result<StoredVersion> {
        if !(1..=key.latest_version).contains(&version) {
            return Err(version_not_found(key, version));
        }
        let row = self
            .store
            .read()
            .wrapped(key.name.as_str(), version)
            .await?;
        Stored(&self.keyring).version(&key.name, version, row)
    }

    /// Makes the edit durable, or only tries it. It is a `Conflict` if the key changed after it was read.
    pub(crate) async fn commit(
        &self,
        edit: &Edit,
        quota: Holdings,
        history: History,
        caller: &str,
        dry_run: bool,
    ) -> Result<()> {
        let master_key = self.keyring.active();
        let stored = Stored(&self.keyring);
        let version = edit
            .version
            .as_ref()
            .map(|version| Ok::<_, Error>((stored.seal(version, &master_key)?, version.due())));
        let change = Change {
            key: edit.key.seal(&master_key),
            replaces: edit.key.tag.clone(),
            history,
            key_due: edit.key.record.next_rotation,
            version: version.transpose()?,
            event: edit.event.clone(),
            owner: edit.key.record.owner.clone(),
            gain: edit.gain,
            quota,
        };
        let mut writer = self
            .store
            .write(&master_key.id().to_string(), caller)
            .await?;
        writer.apply(&change).await?;
        if dry_run {
            Ok(())
        } else {
            writer.commit().await
        }
    }
}

/// Rows under a keyring: the server's, or a backup's.
pub(crate) struct Stored<'a>(pub(crate) &'a Keyring);

impl Stored<'_> {
    pub(crate) fn key(&self, row: &KeyRow) -> Result<StoredKey> {
        let record = KeyRecord::verify(&row.signed, self.0).and_then(|record| {
            if record.name.as_str() == row.name {
                Ok(record)
            } else {
                Err(swapped("record"))
            }
        });
        let record =
            record.map_err(|error| error.about(format_args!("key {}", quoted(&row.name))))?;
        Ok(StoredKey {
            record,
            revision: row.revision,
            tag: row.signed.tag.clone(),
        })
    }

    pub(crate) fn version_record(
        &self,
        name: &KeyName,
        version: u32,
        signed: &Signed,
    ) -> Result<VersionRecord> {
        let record = VersionRecord::verify(signed, self.0).and_then(|record| {
            if record.name == *name && record.version == version {
                Ok(record)
            } else {
                Err(swapped("record"))
            }
        });
        record.map_err(about(name, version))
    }

    /// Checks a version that its key says exists.
    pub(crate) fn version(
        &self,
        name: &KeyName,
        version: u32,
        row: Option<WrappedRow>,
    ) -> Result<StoredVersion> {
        let missing = || {
            Reason::RecordDamaged
                .because("its row is missing from the store; restore it from a backup")
        };
        let row = row.ok_or_else(missing).map_err(about(name, version))?;
        let record = self.version_record(name, version, &row.signed)?;
        if record.state == State::Destroyed && row.blob.is_empty() {
            return Ok(StoredVersion {
                record,
                key_pair: None,
            });
        }
        if Fingerprint::of(&row.public_key) != record.fingerprint {
            return Err(about(name, version)(swapped("public key")));
        }
        let id = KeyId {
            name: name.clone(),
            version,
        };
        let key_pair = WrappedKey {
            id,
            algorithm: record.algorithm,
            public_key: row.public_key,
            blob: row.blob,
        };
        Ok(StoredVersion {
            record,
            key_pair: Some(key_pair),
        })
    }

    /// The row of a version, moved from this keyring to `target`.
    pub(crate) fn seal(&self, version: &StoredVersion, target: &MasterKey) -> Result<WrappedRow> {
        let record = &version.record;
        let (public_key, blob) = match &version.key_pair {
            Some(key) => {
                let blob = self
                    .0
                    .rewrap(key, target)
                    .map_err(|error| about(&record.name, record.version)(error.into()))?;
                (key.public_key.clone(), blob)
            }
            None => Default::default(),
        };
        Ok(WrappedRow {
            version: record.version,
            master_key: target.id().to_string(),
            signed: record.sign(target),
            public_key,
            blob,
        })
    }
}

impl StoredKey {
    pub(crate) fn seal(&self, master_key: &MasterKey) -> KeyRow {
        KeyRow {
            name: self.record.name.to_string(),
            revision: self.revision,
            master_key: master_key.id().to_string(),
            signed: self.record.sign(master_key),
        }
    }
}

impl StoredVersion {
    /// What this version counts as in its owner's quota.
    pub(crate) fn holdings(&self) -> Holdings {
        let size = |key: &WrappedKey| (key.public_key.len() + key.blob.len()) as i64;
        self.key_pair
            .as_ref()
            .map_or_else(Holdings::default, |key| Holdings {
                keys: 0,
                versions: 1,
                bytes: size(key),
            })
    }

    /// When its key pair is to be erased.
    pub(crate) fn due(&self) -> Option<Time> {
        self.record.destruction.filter(|_| self.key_pair.is_some())
    }
}

pub(crate) fn key_not_found(name: &KeyName) -> Error {
    Reason::KeyNotFound.because(format!(
        "there is no key named {name}; check the name or create it"
    ))
}

pub(crate) fn version_not_found(key: &KeyRecord, version: u32) -> Error {
    let KeyRecord {
        name,
        latest_version,
        ..
    } = key;
    Reason::VersionNotFound.because(format!(
        "key {name} has no version {version}; its versions run from 1 to {latest_version}"
    ))
}

pub(super) fn about(name: &KeyName, version: u32) -> impl Fn(Error) -> Error {
    move |error| {
        error.about(format_args!(
            "key {} version {version}",
            quoted(name.as_str())
        ))
    }
}

fn swapped(what: &str) -> Error {
    Reason::RecordDamaged.because(format!(
        "its {what} was swapped for another; restore it from a backup"
    ))
}
