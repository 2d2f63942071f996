//! How kemd's crates read and replace files that may hold secrets. Not a stable interface.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};
use zeroize::Zeroizing;

/// Reads a whole file, unless it is longer than `limit`.
pub fn read(path: &Path, limit: usize) -> io::Result<Zeroizing<Vec<u8>>> {
    read_from(File::open(path)?, limit)
}

/// Reads to the end, unless that is more than `limit` bytes away. No copy is left in freed memory.
pub fn read_from(source: impl Read, limit: usize) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut source = source.take(limit as u64 + 1);
    let mut bytes = Zeroizing::new(Vec::new());
    while source.limit() > 0 {
        // A vector that grew by itself would not wipe the buffer that it left.
        let room = source.limit().min(bytes.len().max(4096) as u64);
        let mut larger = Zeroizing::new(Vec::with_capacity(bytes.len() + room as usize));
        larger.extend_from_slice(&bytes);
        bytes = larger;
        if source.by_ref().take(room).read_to_end(&mut bytes)? < room as usize {
            break;
        }
    }
    if bytes.len() > limit {
        let message = match limit >> 20 {
            0 => format!("it is larger than {} KiB", limit >> 10),
            mebibytes => format!("it is larger than {mebibytes} MiB"),
        };
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// Replaces a file, all at once and durably. Only its owner can read the new one, unless `prepare`
/// changes that while it is still empty.
pub fn replace(
    path: &Path,
    contents: &[u8],
    prepare: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let (mut file, draft) = NamedTempFile::new_in(directory_of(path))?.into_parts();
    prepare(&file)?;
    file.write_all(contents)?;
    commit(&file, draft, path)
}

/// Puts `file`, written at `draft` in the same directory, in the place of `path`, durably.
pub fn commit(file: &File, draft: TempPath, path: &Path) -> io::Result<()> {
    file.sync_all()?;
    draft.persist(path)?;
    File::open(directory_of(path))?.sync_all()
}

/// Keeps other processes from editing a directory's files, until the result is dropped. A lock on
/// a file would not do, because an edit replaces the file.
pub fn lock(directory: &Path) -> io::Result<File> {
    let directory = File::open(directory)?;
    directory.lock().map(|()| directory)
}

/// The directory that holds `path`.
pub fn directory_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}
