//! What `kemctl` does without a server, on the server's own files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use kemd_hsm_driver::card::Domain;
use kemd_hsm_driver::custody::{Config, LocalCustody};
use kemd_hsm_driver::{Keyring, MasterKeyFile, MasterKeyId, RecoveryKey};

pub use crate::access::explain::{PolicyFile, Verdict};
pub use crate::backup::BackupSummary;
use crate::backup::read_backup;
use crate::daemon::{custody, master_keys};
use crate::install::data_dir::DataDir;
pub use crate::install::declared::DeclaredKey;
use crate::install::files;
pub use crate::install::local_ca::{Issued, LocalCa};
pub use crate::install::settings::Installation;
use crate::install::settings::Settings;

impl Installation {
    /// The CA that the server made for itself.
    pub fn local_ca(&self) -> Result<LocalCa> {
        Ok(LocalCa::at(&self.settings()?.data_dir))
    }

    /// Where the server looks for its policy.
    pub fn policy(&self) -> Result<PathBuf> {
        Ok(DataDir::new(&self.settings()?).policy())
    }

    /// Where the server looks for its master keys.
    pub fn master_key(&self) -> Result<PathBuf> {
        Ok(DataDir::new(&self.settings()?).master_key())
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
    /// `progress` is given the number of keys written. This may create a master key and an empty
    /// store even if the backup is bad, so call [`verify_backup`] first.
    pub async fn restore(
        &self,
        backup: &Path,
        recovery_key: &Path,
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<BackupSummary> {
        (self.restore_unsealing(backup, recovery_key, &[], progress)).await
    }

    /// As [`restore`](Self::restore). Given any `domains`, each sealed key becomes a software key.
    pub async fn restore_unsealing(
        &self,
        backup: &Path,
        recovery_key: &Path,
        domains: &[Domain],
        progress: &(dyn Fn(u64) + Sync),
    ) -> Result<BackupSummary> {
        let settings = self.settings()?;
        let open = |config| LocalCustody::open(&without_drivers(config));
        let (custody, store) = master_keys::open(&settings, open).await?;
        let keyring = custody.keyring();

        let restore = async {
            let mut loader = store.load(&keyring.active().id().to_string()).await?;
            let summary = read_backup(
                backup,
                recovery_key,
                domains,
                keyring,
                Some(&mut loader),
                progress,
            )
            .await?;
            loader.commit().await?;
            Ok(summary)
        };
        let summary = restore.await;
        store.close().await;
        summary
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
    verify_backup_in(backup, recovery_key, &[], progress).await
}

/// As [`verify_backup`]. Given any `domains`, each sealed key must open under one of them.
pub async fn verify_backup_in(
    backup: &Path,
    recovery_key: &Path,
    domains: &[Domain],
    progress: &(dyn Fn(u64) + Sync),
) -> Result<BackupSummary> {
    let target = Keyring::ephemeral()?;
    read_backup(backup, recovery_key, domains, &target, None, progress).await
}

fn master_key_file(settings: &Settings) -> Result<MasterKeyFile> {
    let (config, mut protector) = (custody::config(settings)?, None);
    if let Some(token) = &config.token {
        protector = token.protector(&token.open()?)?;
    }
    Ok(MasterKeyFile::new(config.master_key_file, protector))
}

/// A token may still be needed to open the master key file.
fn without_drivers(mut config: Config) -> Config {
    config.cards.clear();
    if let Some(token) = &mut config.token {
        token.hosts_keys = false;
    }
    config
}
