//! The local CA as the source of the Helm chart's Secrets.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::LocalCa;
use crate::install::files;

impl LocalCa {
    /// Makes a new CA, with a server's certificate for the names of the chart's Services, and
    /// credentials for the operator and for the backup job.
    pub fn create_for_cluster(&self, service: &str, namespace: &str) -> Result<()> {
        ensure!(
            !self.data_dir.join("ca").exists() && !self.server().exists(),
            "{} already has a CA; `kemctl credentials renew` renews its certificates",
            self.data_dir.display()
        );
        let domains =
            ["", ".NS", ".NS.svc", ".NS.svc.cluster.local"].map(|it| it.replace("NS", namespace));
        let names = ["", "-headless"].into_iter().flat_map(|kind| {
            domains
                .iter()
                .map(move |domain| format!("{service}{kind}{domain}"))
        });
        let names = Vec::from_iter(names);
        super::check_server_names(&names)?;
        files::create_private_dir(&self.data_dir)?;
        let _lock = files::lock_dir(&self.data_dir)?;
        self.create_missing()?;
        self.issue(BACKUP, Self::DEFAULT_LIFETIME, &self.backup())?;
        self.add_server_names(&names, Self::DEFAULT_LIFETIME)
    }

    /// The name of each Secret after the Service's, with its entries and their files.
    pub fn secrets(&self) -> Vec<(&'static str, Vec<(&'static str, PathBuf)>)> {
        let tls = |certificate, key| {
            vec![
                ("ca.crt", self.certificate()),
                ("tls.crt", certificate),
                ("tls.key", key),
            ]
        };
        let mut secrets = vec![("crl", vec![("crl.pem", self.revocation_list())])];
        if self.server().exists() {
            secrets.push(("tls", tls(self.server(), self.server())));
        }
        if self.backup().join("cert.pem").exists() {
            secrets.push((
                "backup",
                tls(
                    self.backup().join("cert.pem"),
                    self.backup().join("key.pem"),
                ),
            ));
        }
        secrets
    }

    pub(super) fn backup(&self) -> PathBuf {
        self.data_dir.join("backup")
    }
}

pub(super) const BACKUP: &str = "kemd-backup";
