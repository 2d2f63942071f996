//! The master key file: one key a line, oldest first.
//!
//! A line is `v1:` and 32 bytes in base64, or `pkcs11-v1:` and the same wrapped by a token. The
//! bare output of `openssl rand` (32 bytes as base64, hex or raw) reads as `v1`.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64ct::{Base64, Encoding};
use kemd_formats::{files, text};
use zeroize::Zeroizing;

use crate::master_key::{SECRET_LEN, random_secret};
use crate::{Error, MasterKey, MasterKeyId};

/// Encrypts master keys under a key held elsewhere, so that none lies on disk.
pub trait KeyProtector: Send + Sync {
    /// Encrypts a master key.
    fn protect(&self, secret: &[u8]) -> Result<Vec<u8>, Error>;

    /// Decrypts what [`protect`](Self::protect) returned.
    fn recover(&self, protected: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error>;
}

/// A file of master keys.
#[derive(Clone)]
pub struct MasterKeyFile {
    path: PathBuf,
    protector: Option<Arc<dyn KeyProtector>>,
}

/// Boxed, so that a vector of them leaves no copy behind when it grows or shrinks.
pub(crate) type Secret = Box<Zeroizing<[u8; SECRET_LEN]>>;

impl MasterKeyFile {
    /// Names a file. With a `protector`, every key is written encrypted by it.
    pub fn new(path: PathBuf, protector: Option<Arc<dyn KeyProtector>>) -> Self {
        Self { path, protector }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The keys in the file, oldest first.
    pub fn read(&self) -> Result<Vec<MasterKey>, Error> {
        Ok(self
            .secrets()?
            .iter()
            .map(|secret| MasterKey::new(secret))
            .collect())
    }

    /// Durably adds a new random key, creating the file with mode 0600 if there is none.
    pub fn add_key(&self) -> Result<MasterKeyId, Error> {
        let _lock = self.lock()?;
        self.append_key()
    }

    /// As [`add_key`](Self::add_key), but only if there is no file yet.
    pub fn create(&self) -> Result<Option<MasterKeyId>, Error> {
        let _lock = self.lock()?;
        (!self.exists()?).then(|| self.append_key()).transpose()
    }

    /// Durably removes a key. Whatever it still protects is lost.
    pub fn remove_key(&self, id: MasterKeyId) -> Result<(), Error> {
        let _lock = self.lock()?;
        let mut secrets = self.secrets()?;
        secrets.retain(|secret| MasterKey::new(secret).id() != id);
        if secrets.is_empty() {
            return Err(self.problem("its only key cannot be removed"));
        }
        self.write(&secrets)
    }

    /// Of two unlocked edits, the second would drop the key that the first had added.
    fn lock(&self) -> Result<File, Error> {
        let lock = self
            .location()
            .and_then(|path| files::lock(files::directory_of(&path)));
        lock.map_err(|error| self.problem(error))
    }

    /// A link to a volume that is not mounted counts, so that it is never replaced by a new key.
    fn exists(&self) -> Result<bool, Error> {
        match fs::symlink_metadata(&self.path) {
            Ok(_) => Ok(true),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(self.problem(error)),
        }
    }

    fn append_key(&self) -> Result<MasterKeyId, Error> {
        let mut secrets = if self.exists()? {
            self.secrets()?
        } else {
            Vec::new()
        };
        let secret = Box::new(random_secret()?);
        let id = MasterKey::new(&secret).id();
        secrets.push(secret);
        self.write(&secrets)?;
        Ok(id)
    }

    fn secrets(&self) -> Result<Vec<Secret>, Error> {
        self.parse(&self.contents()?)
    }

    pub(crate) fn contents(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        files::read(&self.path, MAX_FILE_LEN).map_err(|error| self.problem(error))
    }

    pub(crate) fn parse(&self, bytes: &[u8]) -> Result<Vec<Secret>, Error> {
        // One bare key may be raw, or wrapped over several lines.
        if let Ok(secret) = text::decode_binary(bytes, &[SECRET_LEN]) {
            return Ok(vec![
                to_secret(&secret).map_err(|error| self.problem(error))?,
            ]);
        }

        let text = text::decode_text(bytes).map_err(|_| self.problem(EXPECTED))?;
        let secrets: Vec<Secret> = (1..)
            .zip(text.lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
            .map(|(number, line)| {
                self.parse_line(line)
                    .map_err(|error| self.problem(format!("line {number}: {error}")))
            })
            .collect::<Result<_, _>>()?;
        if secrets.is_empty() {
            return Err(self.problem("it holds no key"));
        }
        Ok(secrets)
    }

    fn parse_line(&self, line: &str) -> Result<Secret, String> {
        let (format, value) = line.split_once(':').unwrap_or((PLAIN, line));
        let secret = if format.trim().eq_ignore_ascii_case(PLAIN) {
            text::decode_binary(value.trim().as_bytes(), &[SECRET_LEN]).map_err(|_| EXPECTED)?
        } else if format.trim().eq_ignore_ascii_case(PROTECTED) {
            let protector = self.protector.as_ref();
            let protector = protector
                .ok_or("this key is wrapped by a PKCS#11 token, and none is configured")?;
            let protected = text::decode_base64(value.trim()).map_err(|error| error.to_string())?;
            protector
                .recover(&protected)
                .map_err(|error| error.to_string())?
        } else {
            return Err(format!("the format is neither {PLAIN} nor {PROTECTED}"));
        };
        Ok(to_secret(&secret)?)
    }

    fn write(&self, secrets: &[Secret]) -> Result<(), Error> {
        let mut text = Zeroizing::new(String::with_capacity(MAX_FILE_LEN));
        for secret in secrets {
            let (format, value) = match &self.protector {
                Some(protector) => (
                    PROTECTED,
                    Base64::encode_string(&protector.protect(&secret[..])?),
                ),
                None => (PLAIN, Base64::encode_string(&secret[..])),
            };
            let (id, value) = (
                MasterKey::new(secret).id().to_string(),
                Zeroizing::new(value),
            );
            text.extend(["# kemd master key ", &id, "\n", format, ":", &value, "\n"]);
        }
        if text.len() > MAX_FILE_LEN {
            return Err(self.problem("it is full; remove the keys that protect no record"));
        }
        self.replace_with(text.as_bytes())
            .map_err(|error| self.problem(error))
    }

    fn replace_with(&self, contents: &[u8]) -> io::Result<()> {
        let path = self.location()?;
        files::replace(&path, contents, |new| {
            fs::metadata(&path).map_or(Ok(()), |old| keep_access(new, &old))
        })
    }

    /// A link is followed, so that it survives an edit.
    fn location(&self) -> io::Result<PathBuf> {
        fs::canonicalize(&self.path).or_else(|_| std::path::absolute(&self.path))
    }

    fn problem(&self, cause: impl std::fmt::Display) -> Error {
        Error::Configuration(format!("master key file {}: {cause}", self.path.display()))
    }
}

/// Root may edit the file of the service's user, who must still be able to read it. An editor
/// who cannot give the new file away keeps it private.
fn keep_access(new: &File, old: &fs::Metadata) -> io::Result<()> {
    // A file that all could read was made by a careless umask, which says nothing of its group.
    let mode = if old.mode() & 0o004 == 0 {
        old.mode() & 0o660
    } else {
        0o600
    };
    match fchown(new, Some(old.uid()), Some(old.gid())) {
        Ok(()) => new.set_permissions(fs::Permissions::from_mode(mode)),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        Err(error) => Err(error),
    }
}

fn to_secret(bytes: &[u8]) -> Result<Secret, &'static str> {
    Ok(Box::new(Zeroizing::new(
        bytes.try_into().or(Err(EXPECTED))?,
    )))
}

const PLAIN: &str = "v1";
const PROTECTED: &str = "pkcs11-v1";
const EXPECTED: &str = "a master key is 32 random bytes, as base64, hex or raw";
const MAX_FILE_LEN: usize = 16 << 10;
