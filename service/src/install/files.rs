//! Reading the files that operators write, and writing the ones that hold secrets.

use std::fs::{DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context, Result};
use kemd_formats::{files, text};
use kemd_proto::tls;
use rustls::RootCertStore;
use zeroize::Zeroizing;

pub(crate) fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    files::read(path, MAX_FILE_LEN).with_context(|| format!("cannot read {}", path.display()))
}

/// The file's text, without any byte order mark and with LF line endings.
pub(crate) fn read_text(path: &Path) -> Result<Zeroizing<String>> {
    text::decode_text(&read(path)?).with_context(|| format!("cannot read {}", path.display()))
}

/// The CAs in a file or, without one, the public ones.
pub(crate) fn read_roots(path: Option<&Path>) -> Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    match path {
        Some(path) => _ = roots.add_parsable_certificates(tls::read_certificates(path)?),
        None => roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
    }
    Ok(roots)
}

/// Replaces a file, all at once and durably, with one that only its owner can read.
pub(crate) fn write_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    create_private_dir(files::directory_of(path))?;
    files::replace(path, contents.as_ref(), |_| Ok(()))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn create_private_dir(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.with_context(|| format!("cannot create {}", path.display()))
}

/// Keeps other processes from editing the files in a directory, until the result is dropped.
pub(crate) fn lock_dir(path: &Path) -> Result<File> {
    files::lock(path).with_context(|| format!("cannot lock {}", path.display()))
}

const MAX_FILE_LEN: usize = 16 << 20;
