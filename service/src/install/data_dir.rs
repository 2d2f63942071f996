//! The data directory: where everything lives that no setting places elsewhere.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::install::files;
use crate::install::local_ca::LocalCa;
use crate::install::settings::{ConfinedCa, Settings};

pub(crate) struct DataDir<'a> {
    settings: &'a Settings,
}

#[derive(Clone)]
pub(crate) struct TlsFiles {
    pub(crate) cert: PathBuf,
    pub(crate) key: PathBuf,
    pub(crate) client_ca: Option<PathBuf>,
    pub(crate) crl: Option<PathBuf>,
    pub(crate) confined_cas: Vec<ConfinedCa>,
}

impl<'a> DataDir<'a> {
    pub(crate) fn new(settings: &'a Settings) -> Self {
        Self { settings }
    }

    pub(crate) fn master_key(&self) -> PathBuf {
        self.unless_set(&self.settings.master_key.file, "master.key")
    }

    pub(crate) fn policy(&self) -> PathBuf {
        self.unless_set(&self.settings.policy.file, "policy.toml")
    }

    pub(crate) fn audit_log(&self) -> PathBuf {
        self.unless_set(&self.settings.audit.file, "audit.jsonl")
    }

    pub(crate) fn backup_recipient(&self) -> PathBuf {
        self.unless_set(&self.settings.backup.recipient, "backup-recipient.pem")
    }

    pub(crate) fn tls_files(&self) -> TlsFiles {
        let (tls, ca) = (self.settings.tls.clone(), LocalCa::at(self.root()));
        if let (Some(cert), Some(key)) = (tls.cert, tls.key) {
            return TlsFiles {
                cert,
                key,
                client_ca: tls.client_ca,
                crl: tls.crl,
                confined_cas: tls.confined_cas,
            };
        }
        let crl = tls
            .crl
            .or_else(|| tls.client_ca.is_none().then(|| ca.revocation_list()));
        let client_ca = tls.client_ca.or_else(|| Some(ca.certificate()));
        TlsFiles {
            cert: ca.server(),
            key: ca.server(),
            client_ca,
            crl,
            confined_cas: tls.confined_cas,
        }
    }

    /// Unless the server was given a certificate, creates the local CA, the operator's credentials
    /// and a policy to edit, where they are missing.
    pub(crate) fn create_missing_credentials(&self, initial_policy: &str) -> Result<()> {
        if self.settings.tls.cert.is_some() {
            return Ok(());
        }
        files::create_private_dir(self.root())?;
        let _lock = files::lock_dir(self.root())?;
        LocalCa::at(self.root()).create_missing()?;
        if self.settings.policy.file.is_none() && !self.policy().exists() {
            files::write_private(&self.policy(), initial_policy)?;
        }
        Ok(())
    }

    fn root(&self) -> &Path {
        &self.settings.data_dir
    }

    fn unless_set(&self, setting: &Option<PathBuf>, name: &str) -> PathBuf {
        setting.clone().unwrap_or_else(|| self.root().join(name))
    }
}
