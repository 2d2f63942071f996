//! An open store, and what its reads, writes and polls share.

use std::sync::Arc;
use std::time::Duration;

use super::database::{Dialect, Location, Mode, Pool};
use super::sightings::Sightings;
use super::space::Space;
use super::turns::Turns;
use crate::install::settings;
use crate::model::error::Result;

pub(crate) struct Store {
    pub(super) pool: Arc<Pool>,
    /// Writes queue for the head row anyway. Waiting here leaves the pool free for reads.
    pub(super) turns: Turns,
    pub(super) sightings: Arc<Sightings>,
    pub(super) space: Space,
}

impl Store {
    /// Opens the store, creating a SQLite file if there is none. The schema is not touched.
    pub(crate) fn open(location: Location, settings: &settings::Store) -> anyhow::Result<Self> {
        location.prepare()?;
        Ok(Self::new(location, Mode::Write, settings))
    }

    /// Opens a store that exists, to look at it. Not even SQLite's log is folded in.
    pub(crate) fn open_to_inspect(
        location: Location,
        settings: &settings::Store,
    ) -> anyhow::Result<Self> {
        let mode = if location.is_torn() {
            Mode::Recover
        } else {
            Mode::Read
        };
        Ok(Self::new(location, mode, settings))
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self.pool.dialect() {
            Dialect::Sqlite => "sqlite",
            Dialect::Postgres => "postgresql",
        }
    }

    /// Whether a write has failed for lack of space, and none has succeeded since.
    pub(crate) fn is_full(&self) -> bool {
        self.space.is_full()
    }

    /// Empties SQLite's write-ahead log, which holds old copies of rows. Returns `false` if a
    /// reader, such as a backup, is in the way.
    pub(crate) async fn scrub(&self) -> Result<bool> {
        if self.pool.dialect() != Dialect::Sqlite {
            return Ok(true);
        }
        let _writing = self.turns.take("scrubbing").await;
        let mut session = self.pool.urgent_session().await?;
        // Waiting for readers would hold up every write.
        session.patience.lock = Duration::from_millis(50);
        let mut outcome = session
            .one("PRAGMA wal_checkpoint(TRUNCATE)", Vec::new())
            .await?;
        Ok(outcome.integer()? == 0)
    }

    pub(crate) async fn close(&self) {
        self.pool.close().await;
    }

    fn new(location: Location, mode: Mode, settings: &settings::Store) -> Self {
        Self {
            pool: Arc::new(Pool::new(location, mode, settings)),
            turns: Turns::default(),
            sightings: Arc::default(),
            space: Space::default(),
        }
    }
}
