//! Where audit lines go: standard output, or a file that is rotated by size.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::install::data_dir::DataDir;
use crate::install::files;
use crate::install::settings::{AuditSink, Settings};

pub(super) enum Sink {
    Stdout,
    File(RotatingFile),
}

impl Sink {
    pub(super) fn open(settings: &Settings) -> anyhow::Result<Option<Self>> {
        let path = match settings.audit.sink {
            AuditSink::Off => return Ok(None),
            AuditSink::Stdout => return Ok(Some(Self::Stdout)),
            AuditSink::File => DataDir::new(settings).audit_log(),
        };
        if let Some(directory) = path.parent() {
            files::create_private_dir(directory)?;
        }
        let mut file = RotatingFile {
            path,
            max_len: settings.audit.file_size.0,
            count: settings.audit.files,
            open: None,
        };
        // Opening a pipe waits for its reader, so that is left to the writing thread.
        if fs::metadata(&file.path)
            .ok()
            .is_none_or(|metadata| metadata.is_file() || metadata.is_dir())
        {
            let path = file.path.clone();
            file.current()
                .and_then(|file| end_last_line(file, &path))
                .with_context(|| format!("cannot open the audit log {}", path.display()))?;
        }
        Ok(Some(Self::File(file)))
    }

    /// Writes `lines` and removes what was written, so that a retry repeats nothing.
    pub(super) fn drain(&mut self, lines: &mut Vec<u8>) -> io::Result<()> {
        let (written, outcome) = match self {
            Self::Stdout => write_some(&mut io::stdout(), lines),
            Self::File(file) => {
                let file = file.current()?;
                let (written, outcome) = write_some(file, lines);
                (
                    written - take_back_torn_line(file, &lines[..written]),
                    outcome,
                )
            }
        };
        lines.drain(..written);
        outcome
    }
}

/// How many bytes were written, and why no more.
fn write_some(out: &mut impl Write, bytes: &[u8]) -> (usize, io::Result<()>) {
    let mut written = 0;
    while written < bytes.len() {
        match out.write(&bytes[written..]) {
            Ok(0) => return (written, Err(ErrorKind::WriteZero.into())),
            Ok(more) => written += more,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return (written, Err(error)),
        }
    }
    (written, out.flush())
}

/// The rest of a torn line might go to another file, as when a full disk is freed by moving the
/// log. Returns how many bytes were taken back; a pipe gives none, and keeps its order anyway.
fn take_back_torn_line(file: &File, written: &[u8]) -> usize {
    let torn = written.iter().rev().take_while(|&&byte| byte != b'\n');
    let cut = |torn: usize| {
        file.set_len(file.metadata()?.len().saturating_sub(torn as u64))?;
        io::Result::Ok(torn)
    };
    match torn.count() {
        0 => 0,
        torn => cut(torn).unwrap_or(0),
    }
}

/// Ends a line that a crash cut short, so that it does not swallow the next one.
fn end_last_line(file: &mut File, path: &Path) -> io::Result<()> {
    let (mut last, len) = ([b'\n'], file.metadata()?.len());
    if let (Some(offset), Ok(reader)) = (len.checked_sub(1), File::open(path)) {
        reader.read_exact_at(&mut last, offset)?;
    }
    if last == [b'\n'] {
        return Ok(());
    }
    tracing::warn!(file = %path.display(), "the audit log's last line had been cut short");
    file.write_all(b"\n")
}

pub(super) struct RotatingFile {
    path: PathBuf,
    max_len: u64,
    /// How many files there are at most, counting the current one.
    count: u32,
    open: Option<(File, u64)>,
}

impl RotatingFile {
    /// The file now at the path, so that one moved away by `logrotate` is let go.
    fn current(&mut self) -> io::Result<&mut File> {
        let metadata = fs::metadata(&self.path).ok();
        if metadata
            .as_ref()
            .is_some_and(|metadata| metadata.is_file() && metadata.len() >= self.max_len)
        {
            self.rotate()?;
            self.open = None;
        }
        let inode = metadata.map(|metadata| metadata.ino());
        let open = match self.open.take().filter(|(_, open)| Some(*open) == inode) {
            Some(open) => open,
            None => {
                let file = OpenOptions::new()
                    .create(true)
                    .append(true)
                    .mode(0o600)
                    .open(&self.path)?;
                let inode = file.metadata()?.ino();
                (file, inode)
            }
        };
        Ok(&mut self.open.insert(open).0)
    }

    fn rotate(&self) -> io::Result<()> {
        let numbered = |number: u32| match number {
            0 => self.path.clone(),
            _ => self.path.with_added_extension(number.to_string()),
        };
        let oldest = fs::remove_file(numbered(self.count - 1));
        let renames = (1..self.count)
            .rev()
            .map(|number| fs::rename(numbered(number - 1), numbered(number)));
        let failure = [oldest]
            .into_iter()
            .chain(renames)
            .filter_map(Result::err)
            .find(|error| error.kind() != ErrorKind::NotFound);
        failure.map_or(Ok(()), Err)
    }
}
