//! Checks a whole backup, and writes it to a store.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use kemd_hsm_driver::card::Domain;
use kemd_hsm_driver::{Keyring, RecoveryKey};

use super::read::{BackupReader, Item};
use super::stored::Stored;
use crate::install::files;
use crate::model::holdings::Holdings;
use crate::model::placement::Placement;
use crate::model::record::State;
use crate::store::Loader;

/// What a backup holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BackupSummary {
    /// When it was made.
    pub created: SystemTime,
    /// How many keys it has.
    pub keys: u64,
    /// How many of their versions have not been destroyed.
    pub versions: u64,
    /// What it could not hold.
    pub warnings: Vec<String>,
    /// The name, version and fingerprint of each sealed key that a domain key opened.
    pub unsealed: Vec<(String, u32, String)>,
}

/// Moves everything in a backup to the active key of `target` and, given a `loader`, stores it.
/// Given any `domains`, every sealed key must be of one of them, and becomes a software key.
pub(crate) async fn read_backup(
    backup: &Path,
    recovery_key: &Path,
    domains: &[Domain],
    target: &Keyring,
    mut loader: Option<&mut Loader<'_>>,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<BackupSummary> {
    let in_file = |path: &Path| format!("cannot use {}", path.display());
    let key = RecoveryKey::from_pem(&files::read(recovery_key)?)
        .with_context(|| in_file(recovery_key))?;
    let file = File::open(backup).with_context(|| in_file(backup))?;
    let mut reader =
        BackupReader::open(BufReader::new(file), &key).with_context(|| in_file(backup))?;

    let (master_key, mut owner) = (target.active(), String::new());
    let mut unsealing = false;
    let mut summary = BackupSummary {
        created: UNIX_EPOCH,
        keys: 0,
        versions: 0,
        warnings: Vec::new(),
        unsealed: Vec::new(),
    };
    while let Some(item) = reader.next().with_context(|| in_file(backup))? {
        match (item, &mut loader) {
            (Item::Created(time), _) => {
                summary.created += Duration::from_millis(time.0.unsigned_abs())
            }
            (Item::Warning(warning), _) => summary.warnings.push(warning),
            (Item::Key(mut key), loader) => {
                unsealing = key.record.placement == Placement::Sealed && !domains.is_empty();
                if unsealing {
                    key.record.placement = Placement::Software;
                }
                if let Some(loader) = loader {
                    let row = key.seal(&master_key);
                    loader.add_key(&row, key.record.next_rotation).await?;
                    loader.charge(&key.record.owner, ONE_KEY);
                }
                owner = key.record.owner;
                summary.keys += 1;
                progress(summary.keys);
            }
            (Item::Version(mut version, usage), loader) => {
                if unsealing && let Some(sealed) = &version.key_pair {
                    let opened = Domain::unseal(domains, &reader.keyring, sealed);
                    let opened = opened.map_err(|error| version.explain(error))?;
                    version.key_pair = Some(Arc::new(opened));
                    let record = &version.record;
                    let (name, fingerprint) =
                        (record.name.to_string(), record.fingerprint.to_string());
                    summary.unsealed.push((name, record.version, fingerprint));
                }
                let row = Stored(&reader.keyring).seal(&version, &master_key)?;
                if let Some(loader) = loader {
                    let name = version.record.name.as_str();
                    loader.add_version(name, &row, version.due(), usage).await?;
                    loader.charge(&owner, version.holdings());
                }
                summary.versions += u64::from(version.record.state != State::Destroyed);
            }
            (Item::Event(name, event), Some(loader)) => {
                loader.add_event(name.as_str(), &event).await?
            }
            (Item::Event(..), None) => {}
        }
    }
    Ok(summary)
}

const ONE_KEY: Holdings = Holdings {
    keys: 1,
    versions: 0,
    bytes: 0,
};
