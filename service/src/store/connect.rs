//! Opening each kind of database, and what only one of them can do.

use std::fmt::Write;
use std::fs::OpenOptions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::postgres::PgListener;
use sqlx::{ConnectOptions, Row};
use tokio::sync::Notify;

use super::{Store, within};
use crate::install::{files, settings};
use crate::model::error::Result;

/// Where the store is. A URL may hold a password, so this has no `Debug`.
#[derive(Clone)]
pub(crate) enum Location {
    Sqlite(PathBuf),
    Postgres(String),
}

impl Location {
    pub(crate) fn from_settings(settings: &settings::Settings) -> anyhow::Result<Self> {
        let url = match (&settings.store.url, &settings.store.url_file) {
            (Some(url), _) => url.trim().to_owned(),
            (None, Some(path)) => files::read_text(path)?.trim().to_owned(),
            (None, None) => return Ok(Self::Sqlite(settings.data_dir.join("kemd.db"))),
        };
        match url
            .split_once(':')
            .map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest))
        {
            Some((scheme, _)) if scheme == "postgres" || scheme == "postgresql" => {
                Ok(Self::Postgres(url))
            }
            Some((scheme, path)) if scheme == "sqlite" => {
                Ok(Self::Sqlite(path.strip_prefix("//").unwrap_or(path).into()))
            }
            _ => bail!("the store's URL must start with postgres:// or sqlite:"),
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
}

impl Store {
    /// Opens the store, creating a SQLite file if there is none. The schema is not touched.
    pub(crate) fn open(location: Location, settings: &settings::Store) -> anyhow::Result<Self> {
        if let Location::Sqlite(path) = &location {
            if let Some(directory) = path.parent() {
                files::create_private_dir(directory)?;
            }
            // SQLite would create it readable by all, and gives its journal the same mode. An
            // existing file is left alone: closing it would drop this process's locks on it.
            if !path.exists() {
                let created = OpenOptions::new()
                    .create(true)
                    .append(true)
                    .mode(0o600)
                    .open(path);
                created.with_context(|| format!("cannot create {}", path.display()))?;
            }
        }
        Self::connect(location, settings, "rw", SQLITE_SETUP)
    }

    /// Opens a store that exists, to look at it. Not even SQLite's log is folded in.
    pub(crate) fn open_to_inspect(
        location: Location,
        settings: &settings::Store,
    ) -> anyhow::Result<Self> {
        let mode = if location.is_torn() { "rw" } else { "ro" };
        Self::connect(location, settings, mode, "SELECT 1")
    }

    fn connect(
        location: Location,
        settings: &settings::Store,
        mode: &str,
        sqlite_setup: &'static str,
    ) -> anyhow::Result<Self> {
        sqlx::any::install_default_drivers();
        let (url, setup) = match &location {
            Location::Sqlite(path) => (
                format!(
                    "sqlite:{}?mode={mode}",
                    percent_encoded(&std::path::absolute(path)?)
                ),
                sqlite_setup,
            ),
            Location::Postgres(url) => (url.clone(), POSTGRES_SETUP),
        };
        let options: AnyConnectOptions = url.parse().context("the store's URL is malformed")?;
        let pool = AnyPoolOptions::new()
            .max_connections(settings.connections)
            .acquire_timeout(settings.timeout.0)
            .after_connect(move |connection, _| {
                Box::pin(async move { sqlx::raw_sql(setup).execute(connection).await.map(drop) })
            })
            .connect_lazy_with(options.disable_statement_logging());
        Ok(Self {
            location,
            pool,
            timeout: settings.timeout.0,
            turns: Default::default(),
            seen: Default::default(),
            full: Default::default(),
        })
    }

    /// Signals `changed` whenever any replica commits. Notifications can be lost, so they only
    /// hasten the next poll. Never returns.
    pub(crate) async fn listen(&self, changed: &Notify) {
        let Location::Postgres(url) = &self.location else {
            return std::future::pending().await;
        };
        let listen = || async {
            let mut listener = PgListener::connect(url).await?;
            listener.listen("kemd").await?;
            loop {
                changed.notify_one();
                listener.recv().await?;
            }
        };
        loop {
            let Err(error): sqlx::Result<std::convert::Infallible> = listen().await;
            tracing::debug!(%error, "lost the store's notifications");
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Empties SQLite's write-ahead log, which holds old copies of rows. Returns `false` if a
    /// reader, such as a backup, is in the way.
    pub(crate) async fn scrub(&self) -> Result<bool> {
        let Location::Sqlite(_) = self.location else {
            return Ok(true);
        };
        let _writing = self.turns.take("scrubbing").await;
        let checkpoint = async {
            // Waiting for readers would hold up every write.
            let sql = "PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = 5000";
            let rows = sqlx::raw_sql(sql).fetch_all(&self.pool).await?;
            Ok(rows
                .iter()
                .any(|row| row.try_get::<i64, _>("busy").is_ok_and(|busy| busy == 0)))
        };
        within(self.timeout, checkpoint).await
    }
}

fn percent_encoded(path: &std::path::Path) -> String {
    path.as_os_str()
        .as_bytes()
        .iter()
        .fold(String::new(), |mut text, byte| {
            let _ = write!(text, "%{byte:02X}");
            text
        })
}

/// `secure_delete` zeroes what is deleted, but not the copies that rebalancing leaves in a b-tree
/// page. With 512-byte pages at most 477 bytes of a row lie in one. A record, its tag and any public
/// key are longer than that, so the wrapped key is always in overflow pages, which never move.
const SQLITE_SETUP: &str = "
    PRAGMA page_size = 512;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA wal_autocheckpoint = 8000;
    PRAGMA cache_size = -512;";

/// A replica that freezes in mid-write must not keep the head row locked for ever.
const POSTGRES_SETUP: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET idle_in_transaction_session_timeout = '60s';";
