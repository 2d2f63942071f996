//! The two files that custody reads: the master keys and the backup recipient.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use zeroize::Zeroizing;

use super::config::Config;
use crate::key_file::Secret;
use crate::{Error, KeyProtector, MasterKey, MasterKeyFile, MasterKeyId};

/// Reads the files. A confined key process can open none, so it asks its supervisor.
pub(super) trait Files: Send + Sync {
    /// The master keys now in the file or, if it is broken or lacks `active`, the last good ones.
    fn master_keys(&self, active: Option<MasterKeyId>) -> Result<Secrets, Error>;

    fn add_master_key(&self) -> Result<MasterKeyId, Error>;

    /// The contents of the recipient's file.
    fn backup_recipient(&self) -> Result<Zeroizing<Vec<u8>>, Error>;
}

#[derive(Clone)]
pub(super) struct Secrets {
    /// Oldest first.
    pub(super) all: Vec<Secret>,
    pub(super) is_failing: bool,
}

impl Secrets {
    pub(super) fn keys(&self) -> Vec<MasterKey> {
        self.all
            .iter()
            .map(|secret| MasterKey::new(secret))
            .collect()
    }
}

pub(super) struct DiskFiles {
    file: MasterKeyFile,
    is_own: bool,
    recipient: PathBuf,
    /// Held while the file is read, which may wait for a token.
    parsed_from: Mutex<Zeroizing<Vec<u8>>>,
    last_good: Mutex<Secrets>,
}

impl DiskFiles {
    pub(super) fn open(
        config: &Config,
        protector: Option<Arc<dyn KeyProtector>>,
    ) -> Result<Self, Error> {
        let file = MasterKeyFile::new(config.master_key_file.clone(), protector);
        if config.creates_master_key
            && let Some(id) = file.create()?
        {
            tracing::info!(%id, file = %file.path().display(), "created a master key");
        }
        let contents = file.contents()?;
        Ok(Self {
            last_good: Mutex::new(Secrets {
                all: file.parse(&contents)?,
                is_failing: false,
            }),
            parsed_from: Mutex::new(contents),
            file,
            is_own: config.owns_master_key,
            recipient: config.backup_recipient.clone(),
        })
    }

    fn reload(
        &self,
        parsed_from: &mut Zeroizing<Vec<u8>>,
        active: MasterKeyId,
    ) -> Result<(), Error> {
        // Comparing contents, not times or inodes, also catches Kubernetes' swap of a linked folder.
        let contents = self.file.contents()?;
        if contents != *parsed_from {
            let all = self.file.parse(&contents)?;
            if !all
                .iter()
                .any(|secret| MasterKey::new(secret).id() == active)
            {
                return Err(Error::UnknownMasterKey(active));
            }
            self.last_good.lock().all = all;
            *parsed_from = contents;
            tracing::info!(file = "master_key", "reloaded");
        }
        Ok(())
    }
}

impl Files for DiskFiles {
    fn master_keys(&self, active: Option<MasterKeyId>) -> Result<Secrets, Error> {
        let Some(active) = active else {
            return Ok(self.last_good.lock().clone());
        };
        let mut parsed_from = self.parsed_from.lock();
        let outcome = self.reload(&mut parsed_from, active);
        let mut secrets = self.last_good.lock();
        if let (Err(error), false) = (&outcome, secrets.is_failing) {
            let error = error.to_string();
            tracing::error!(
                file = "master_key",
                error,
                "cannot reload; keeping the last good one"
            );
        }
        secrets.is_failing = outcome.is_err();
        Ok(secrets.clone())
    }

    fn add_master_key(&self) -> Result<MasterKeyId, Error> {
        if !self.is_own {
            return Err(Error::NotConfigured(NOT_OURS.into()));
        }
        self.file.add_key()
    }

    fn backup_recipient(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        kemd_formats::files::read(&self.recipient, MAX_RECIPIENT_LEN).map_err(|error| {
            Error::Configuration(format!("cannot read {}: {error}", self.recipient.display()))
        })
    }
}

/// A recipient takes 2 KiB; the rest is for comments.
const MAX_RECIPIENT_LEN: usize = 256 << 10;
const NOT_OURS: &str = "the newest master key is already active; add one with \
    `kemctl master-key generate`, give the file to every replica, then rotate";
