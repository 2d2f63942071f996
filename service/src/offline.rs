//! What `kemctl` does without a server, on the server's own files.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use kemd_hsm_driver::{Keyring, MasterKeyFile, MasterKeyId, RecoveryKey};

use crate::backup::{BackupReader, Item};
use crate::data_dir::DataDir;
use crate::files;
use crate::hardware::Hardware;
use crate::keys::{State, Stored};
pub use crate::local_ca::LocalCa;
use crate::master_keys::MasterKeys;
use crate::settings::Settings;
use crate::store::{Holdings, Writer};

/// A server's files, found as `kemd` finds them: from these flags, `KEMD_*` variables and defaults.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Installation {
    /// The server's settings file [env: KEMD_CONFIG]
    #[arg(long, value_name = "FILE", global = true)]
    pub config: Option<PathBuf>,
    /// The server's data directory [env: KEMD_DATA_DIR] [default: kemd-data]
    #[arg(long, value_name = "DIR", global = true)]
    pub data_dir: Option<PathBuf>,
    /// The server's master key file [env: KEMD_MASTER_KEY_FILE] [default: DIR/master.key]
    #[arg(long, value_name = "FILE", global = true)]
    pub master_key_file: Option<PathBuf>,
}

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
}

impl Installation {
    /// The CA that the server made for itself.
    pub fn local_ca(&self) -> Result<LocalCa> {
        Ok(LocalCa::at(&self.settings()?.data_dir))
    }

    /// Where the server looks for its backup recipient.
    pub fn backup_recipient(&self) -> Result<PathBuf> {
        Ok(DataDir::new(&self.settings()?).backup_recipient())
    }

    /// Adds a new key to the master key file, which is created if need be. Returns the key's id and
    /// the file. The key is not used until `RotateMasterKey`, unless the store is new.
    pub fn generate_master_key(&self) -> Result<(MasterKeyId, PathBuf)> {
        let file = master_key_file(&self.settings()?)?;
        if let Some(directory) = file.path().parent() {
            files::create_private_dir(directory)?;
        }
        Ok((file.add_key()?, file.path().into()))
    }

    /// Removes a key from the master key file. The caller has made sure that it protects nothing.
    pub fn remove_master_key(&self, id: MasterKeyId) -> Result<()> {
        let file = master_key_file(&self.settings()?)?;
        ensure!(
            file.read()?.iter().any(|key| key.id() == id),
            "{} has no master key {id}",
            file.path().display()
        );
        Ok(file.remove_key(id)?)
    }

    /// Restores a backup into the server's store, which must be empty, in one transaction.
    /// `progress` is given the number of keys written.
    pub async fn restore(
        &self,
        backup: &Path,
        recovery_key: &Path,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<BackupSummary> {
        // Nothing is created for a backup that turns out to be bad.
        verify_backup(backup, recovery_key, &|_| ()).await?;
        let settings = self.settings()?;
        let (_, vault) =
            MasterKeys::open(&settings, Hardware::open(&settings)?.key_protector()?).await?;

        let restore = async {
            let mut writer = vault
                .store
                .write(&vault.keyring.active().id().to_string())
                .await?;
            ensure!(
                writer.is_empty().await?,
                "the store already holds keys; restore into an empty one"
            );
            let summary = read_backup(
                backup,
                recovery_key,
                &vault.keyring,
                Some(&mut writer),
                progress,
            )
            .await?;
            writer.commit().await?;
            Ok(summary)
        };
        let summary = restore.await;
        vault.store.close().await;
        summary
    }

    pub(crate) fn settings_with(&self, mut flags: Vec<(&str, String)>) -> Result<Settings> {
        for (name, path) in [
            ("data_dir", &self.data_dir),
            ("master_key.file", &self.master_key_file),
        ] {
            if let Some(path) = path {
                flags.push((
                    name,
                    path.to_str()
                        .with_context(|| format!("{} is not valid UTF-8", path.display()))?
                        .into(),
                ));
            }
        }
        Settings::load(self.config.as_deref(), &flags)
    }

    fn settings(&self) -> Result<Settings> {
        self.settings_with(Vec::new())
    }
}

/// Writes a new recovery key, to be kept offline, and its recipient, for the server. An existing
/// recovery key is never overwritten.
pub fn create_recovery_key(recovery_key: &Path, recipient: &Path) -> Result<()> {
    ensure!(
        !recovery_key.exists(),
        "{} already exists, and may be the only key to older backups",
        recovery_key.display()
    );
    ensure!(
        std::path::absolute(recovery_key)? != std::path::absolute(recipient)?,
        "the recovery key and the recipient need separate files"
    );
    let key = RecoveryKey::generate()?;
    files::write_private(recovery_key, key.to_pem())?;
    files::write_private(recipient, key.recipient()?.to_pem())
}

/// Checks every record and private key of a backup. `progress` is given the number of keys read.
pub async fn verify_backup(
    backup: &Path,
    recovery_key: &Path,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<BackupSummary> {
    read_backup(backup, recovery_key, &Keyring::ephemeral()?, None, progress).await
}

/// Moves everything in a backup to the active key of `target` and, given a `writer`, stores it.
async fn read_backup(
    backup: &Path,
    recovery_key: &Path,
    target: &Keyring,
    mut writer: Option<&mut Writer<'_>>,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<BackupSummary> {
    let in_file = |path: &Path| format!("cannot use {}", path.display());
    let key = RecoveryKey::from_pem(&files::read(recovery_key)?)
        .with_context(|| in_file(recovery_key))?;
    let file = File::open(backup).with_context(|| in_file(backup))?;
    let mut reader =
        BackupReader::open(BufReader::new(file), &key).with_context(|| in_file(backup))?;

    let (master_key, mut owner) = (target.active(), String::new());
    let mut summary = BackupSummary {
        created: UNIX_EPOCH,
        keys: 0,
        versions: 0,
        warnings: Vec::new(),
    };
    while let Some(item) = reader.next().with_context(|| in_file(backup))? {
        match (item, &mut writer) {
            (Item::Created(time), _) => {
                summary.created += Duration::from_millis(time.0.unsigned_abs())
            }
            (Item::Warning(warning), _) => summary.warnings.push(warning),
            (Item::Key(key), writer) => {
                if let Some(writer) = writer {
                    writer
                        .put_key(&key.seal(&master_key), key.record.next_rotation)
                        .await?;
                    writer
                        .charge(
                            &key.record.owner,
                            Holdings {
                                keys: 1,
                                ..Holdings::default()
                            },
                            Holdings::UNLIMITED,
                        )
                        .await?;
                }
                owner = key.record.owner;
                summary.keys += 1;
                progress(summary.keys);
            }
            (Item::Version(version, usage), writer) => {
                let (name, row) = (
                    version.record.name.as_str(),
                    Stored(&reader.keyring).seal(&version, &master_key)?,
                );
                if let Some(writer) = writer {
                    writer.put_version(name, &row, version.due()).await?;
                    writer.add_usage(name, row.version, usage).await?;
                    writer
                        .charge(&owner, version.holdings(), Holdings::UNLIMITED)
                        .await?;
                }
                summary.versions += u64::from(version.record.state != State::Destroyed);
            }
            (Item::Event(name, event), Some(writer)) => {
                writer.add_event(name.as_str(), &event).await?
            }
            (Item::Event(..), None) => {}
        }
    }
    Ok(summary)
}

fn master_key_file(settings: &Settings) -> Result<MasterKeyFile> {
    Ok(MasterKeyFile::new(
        DataDir::new(settings).master_key(),
        Hardware::open(settings)?.key_protector()?,
    ))
}
