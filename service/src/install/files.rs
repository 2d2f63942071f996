//! Reading the files that operators write, and writing the ones that hold secrets.

use std::fs::{DirBuilder, File};
use std::io::{Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use kemd_formats::text;
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

pub(crate) fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(8 << 10));
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_LEN + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_LEN,
        "{} is larger than 16 MiB",
        path.display()
    );
    Ok(bytes)
}

/// The file's text, without any byte order mark and with LF line endings.
pub(crate) fn read_text(path: &Path) -> Result<Zeroizing<String>> {
    text::decode_text(&read(path)?).with_context(|| format!("cannot read {}", path.display()))
}

/// The contents of the file's PEM blocks whose label ends in `label`. There is at least one.
pub(crate) fn read_pem(path: &Path, label: &str) -> Result<Vec<Vec<u8>>> {
    let blocks = text::pem_blocks_of(&read(path)?, label)
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        !blocks.is_empty(),
        "{} has no {label} block, or only an encrypted one",
        path.display()
    );
    Ok(blocks.iter().map(|block| block.contents.to_vec()).collect())
}

/// Replaces a file, all at once and durably, with one that only its owner can read.
pub(crate) fn write_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || -> Result<()> {
        let path = std::path::absolute(path)?;
        let directory = path.parent().context("it is a directory")?;
        create_private_dir(directory)?;
        let mut file = NamedTempFile::new_in(directory)?;
        file.write_all(contents.as_ref())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(File::open(directory)?.sync_all()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub(crate) fn create_private_dir(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.with_context(|| format!("cannot create {}", path.display()))
}

/// Keeps other processes from editing the files in a directory, until the result is dropped.
pub(crate) fn lock_dir(path: &Path) -> Result<File> {
    let locked = File::open(path).and_then(|directory| directory.lock().map(|()| directory));
    locked.with_context(|| format!("cannot lock {}", path.display()))
}

const MAX_FILE_LEN: u64 = 16 << 20;
