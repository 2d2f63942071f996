//! For `kemd check`: what would stop a start, though the settings are well formed.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kemd_formats::files::directory_of;
use rustix::fs::{Access, access};

use super::data_dir::DataDir;
use super::settings::{AuditSink, Settings};

/// Changes nothing. Permissions are those of whoever runs it.
pub(crate) fn check(settings: &Settings) -> Result<()> {
    ensure!(
        !collide(settings.listen, settings.metrics_listen),
        "listen and metrics_listen need different ports"
    );

    let data_dir = DataDir::new(settings);
    let holds_store = settings.store.url.is_none() && settings.store.url_file.is_none();
    if holds_store || (settings.tls.cert.is_none() && !data_dir.tls_files().cert.exists()) {
        can_create_in(&settings.data_dir).context("data_dir is unusable")?;
    }
    if settings.audit.sink == AuditSink::File {
        can_write(&data_dir.audit_log()).context("cannot open the audit log")?;
    }

    if let Some(module) = &settings.pkcs11.module {
        // The system's loader searches for a bare name.
        if module.components().count() > 1 {
            fs::metadata(module)
                .with_context(|| format!("cannot read pkcs11.module, {}", module.display()))?;
        }
        if let Some(pin_file) = &settings.pkcs11.pin_file {
            fs::metadata(pin_file)
                .with_context(|| format!("cannot read pkcs11.pin_file, {}", pin_file.display()))?;
        }
    }
    Ok(())
}

fn collide(one: SocketAddr, other: SocketAddr) -> bool {
    let is_any = one.ip().is_unspecified() || other.ip().is_unspecified();
    let overlap = one.ip() == other.ip() || (is_any && one.is_ipv4() == other.is_ipv4());
    overlap && one.port() == other.port() && one.port() != 0
}

fn can_write(file: &Path) -> Result<()> {
    ensure!(!file.is_dir(), "{} is a directory", file.display());
    if !file.exists() {
        return can_create_in(directory_of(file));
    }
    access(file, Access::WRITE_OK).with_context(|| format!("cannot write {}", file.display()))
}

/// Missing directories are created, so the nearest one that exists decides.
fn can_create_in(directory: &Path) -> Result<()> {
    let mut ancestors = directory.ancestors();
    let nearest = ancestors.find(|path| path.is_symlink() || path.exists());
    let nearest = nearest.unwrap_or(Path::new("."));
    ensure!(nearest.is_dir(), "{} is not a directory", nearest.display());
    access(nearest, Access::WRITE_OK | Access::EXEC_OK)
        .with_context(|| format!("cannot write in {}", nearest.display()))
}
