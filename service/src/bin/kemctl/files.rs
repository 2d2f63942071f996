//! Input and output: a file, or a standard stream when the path is `-`.

use std::fs::{self, File, Permissions};
use std::io::{self, IsTerminal, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use kemd_formats::files;
use tempfile::TempPath;
use tokio::signal::unix::{SignalKind, signal};
use zeroize::Zeroizing;

use crate::exit::Exit;

pub(crate) struct Input {
    file: File,
    /// What to call it in messages.
    pub(crate) name: String,
}

impl Input {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (name, file) = if is_standard(path) {
            ("standard input".to_owned(), unbuffered(io::stdin()))
        } else {
            (path.display().to_string(), File::open(path))
        };
        let file = file.with_context(|| format!("cannot read {name}"))?;
        Ok(Self { file, name })
    }

    /// The length, unless it is a pipe or a device.
    pub(crate) fn len(&self) -> Option<u64> {
        let metadata = self.file.metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    /// The rest of an input that is handled in one piece, after the `start` already read.
    pub(crate) fn read_rest(&mut self, start: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        match files::read_from(start.chain(&mut *self), MAX_WHOLE_LEN) {
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                Err(Exit::Invalid.because(format!("{} is larger than 32 MiB", self.name)))
            }
            bytes => Ok(bytes?),
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.file.read(buffer)).map_err(|error| about("read", &self.name, &error))
    }
}

/// All of a key, a ciphertext or an envelope.
pub(crate) fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    Input::open(path)?.read_rest(&[])
}

pub(crate) fn read_text(path: &Path) -> Result<Zeroizing<String>> {
    kemd_formats::text::decode_text(&read(path)?).map_err(|error| mistake(path, &error.into()))
}

/// An error in what a file says.
pub(crate) fn mistake(path: &Path, error: &anyhow::Error) -> anyhow::Error {
    Exit::Invalid.because(format!("in {}: {error:#}", path.display()))
}

/// Who may read a new file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    /// Its owner alone.
    Private,
    /// Whoever could read the file it replaces, or whoever the umask allows.
    Usual,
}

/// A file appears under its name only on [`commit`](Self::commit), whole and on disk.
pub(crate) struct Output {
    file: File,
    name: String,
    /// The file being written and where it will go. A pipe or device is written directly.
    staged: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub(crate) fn create(path: &Path, access: Access) -> Result<Self> {
        let name = if is_standard(path) {
            "standard output".to_owned()
        } else {
            path.display().to_string()
        };
        let (file, staged) =
            Self::open(path, access).map_err(|error| about("write", &name, &error))?;
        Ok(Self { file, name, staged })
    }

    /// As [`create`](Self::create), for bytes that would garble a terminal.
    pub(crate) fn create_binary(path: &Path, access: Access) -> Result<Self> {
        let output = Self::create(path, access)?;
        if output.is_terminal() {
            return Err(Exit::Invalid
                .because("the output is binary; name a file with --out, or redirect it"));
        }
        Ok(output)
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.file.is_terminal()
    }

    /// Writes `bytes` and commits.
    pub(crate) fn finish_with(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes)?;
        self.commit()
    }

    pub(crate) fn commit(self) -> Result<()> {
        let Some((temporary, target)) = self.staged else {
            return Ok(());
        };
        let committed = files::commit(&self.file, temporary, &target);
        Ok(committed.map_err(|error| about("write", &self.name, &error))?)
    }

    fn open(path: &Path, access: Access) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
        if is_standard(path) {
            return Ok((unbuffered(io::stdout())?, None));
        }
        let (target, kept) = match fs::metadata(path) {
            Ok(old) if old.is_file() => (path.canonicalize()?, Some(old.permissions())),
            Ok(_) => return Ok((File::options().write(true).open(path)?, None)),
            Err(_) => (std::path::absolute(path)?, None),
        };
        // Otherwise the error would name the temporary file.
        fs::metadata(files::directory_of(&target))?;
        let mut unfinished = unfinished();
        let mode = if access == Access::Private {
            0o600
        } else {
            0o666
        };
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".kemctl-")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(files::directory_of(&target))?
            .into_parts();
        unfinished.push(temporary.to_path_buf());
        if let (Access::Usual, Some(kept)) = (access, kept) {
            file.set_permissions(kept)?;
        }
        Ok((file, Some((temporary, target))))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.file.write(bytes)).map_err(|error| about("write", &self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Sees to it that an interrupted command leaves no partial file.
pub(crate) fn clean_up_on_signal() -> Result<()> {
    for kind in [SignalKind::interrupt(), SignalKind::terminate()] {
        let mut signal = signal(kind)?;
        tokio::spawn(async move {
            signal.recv().await;
            let unfinished = unfinished();
            for path in unfinished.iter() {
                let _ = fs::remove_file(path);
            }
            std::process::exit(128 + kind.as_raw_value());
        });
    }
    Ok(())
}

pub(crate) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The standard streams' buffers would keep copies of secrets, and split output at newlines.
fn unbuffered(stream: impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

fn about(verb: &str, name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot {verb} {name}: {error}"))
}

/// Room for the largest private key in hex.
const MAX_WHOLE_LEN: usize = 32 << 20;
