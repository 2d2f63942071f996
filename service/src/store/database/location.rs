//! Where the store is.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::postgres::Cluster;
use crate::install::{files, settings};
use crate::model::quoting::quoted;

/// A URL may hold a password, so this has no `Debug`.
#[derive(Clone)]
pub(crate) enum Location {
    Sqlite(PathBuf),
    Postgres(Arc<Cluster>),
}

impl Location {
    pub(crate) fn from_settings(settings: &settings::Settings) -> Result<Self> {
        let location = match (&settings.store.url, &settings.store.url_file) {
            (Some(url), _) => Self::from_url(url),
            (None, Some(path)) => Self::from_url(&files::read_text(path)?),
            (None, None) => Ok(Self::Sqlite(settings.data_dir.join("kemd.db"))),
        };
        location.context("cannot use the store's URL")
    }

    pub(crate) fn from_url(url: &str) -> Result<Self> {
        let (scheme, rest) = url.trim().split_once(':').unwrap_or_default();
        let rest = rest.strip_prefix("//").unwrap_or(rest);
        match scheme.to_ascii_lowercase().as_str() {
            "postgres" | "postgresql" => {
                let cluster = Cluster::new(rest, |variable| std::env::var(variable).ok())?;
                Ok(Self::Postgres(Arc::new(cluster)))
            }
            "sqlite" => sqlite_path(rest).map(Self::Sqlite),
            _ => bail!("it must start with postgres:// or sqlite:"),
        }
    }

    /// Whether this is a SQLite file that has yet to be created.
    pub(crate) fn is_new_file(&self) -> bool {
        matches!(self, Self::Sqlite(path) if !path.exists())
    }

    /// Whether a crash in SQLite's switch to write-ahead logging has left a journal, which must be
    /// rolled back before anything can be read.
    pub(crate) fn is_torn(&self) -> bool {
        let Self::Sqlite(path) = self else {
            return false;
        };
        let mut journal = path.clone();
        journal.as_mut_os_string().push("-journal");
        journal.exists()
    }

    /// Creates the SQLite file if there is none.
    pub(crate) fn prepare(&self) -> Result<()> {
        match self {
            // An existing file is left alone: closing it would drop this process's locks on it.
            Self::Sqlite(path) if path.exists() => Ok(()),
            Self::Sqlite(path) => create(path),
            Self::Postgres(cluster) => {
                for name in cluster.ignored() {
                    tracing::warn!(name, "ignoring an unknown parameter of the store's URL");
                }
                Ok(())
            }
        }
    }
}

fn sqlite_path(text: &str) -> Result<PathBuf> {
    // A file whose name holds the parameters is a store too, and may have keys in it.
    let split = text.split_once('?').filter(|_| !Path::new(text).exists());
    let (path, query) = split.unwrap_or((text, ""));
    ensure!(!path.is_empty(), "it names no file; write sqlite:PATH");
    for parameter in query.split('&') {
        match parameter {
            "" | "mode=rwc" => {}
            "mode=rw" => ensure!(Path::new(path).exists(), "with mode=rw, {path} must exist"),
            _ => bail!(
                "kemd sets SQLite's options itself; remove the parameter {}",
                quoted(parameter.split('=').next().unwrap_or_default())
            ),
        }
    }
    Ok(path.into())
}

/// SQLite would create it readable by all, and gives its journal the same mode.
fn create(path: &Path) -> Result<()> {
    if let Ok(target) = path.read_link() {
        bail!(
            "the store {} links to {}, which is missing; mount it, or create that file empty for a new store",
            path.display(),
            target.display()
        );
    }
    if let Some(directory) = path.parent() {
        files::create_private_dir(directory)?;
    }
    let mut options = OpenOptions::new();
    let created = options.create(true).append(true).mode(0o600).open(path);
    created
        .map(drop)
        .with_context(|| format!("cannot create {}", path.display()))
}
