//! The key store: one interface and one set of queries, over SQLite or PostgreSQL.
//!
//! The store deals in opaque, authenticated records. Its other columns are only indexes into them,
//! and nothing that matters to security is read from those.
//!
//! Every write first advances the revision in the head row. That orders all writes, so a replica
//! learns what changed by asking for the keys whose revision is above the last one it saw.

mod connect;
mod follow;
mod read;
mod rows;
mod schema;
#[cfg(test)]
mod tests;
mod turns;
mod write;

use std::time::Duration;

use sqlx::AnyPool;

pub(crate) use self::connect::Location;
pub(crate) use self::follow::{Changed, Progress};
pub(crate) use self::read::{Names, Reader};
pub(crate) use self::rows::{Event, Head, Holdings, KeyRow, Signed, Usage, VersionRow, WrappedRow};
pub(crate) use self::write::{Change, History, Writer};
use crate::model::error::{Error, Reason, Result};

pub(crate) struct Store {
    location: Location,
    pool: AnyPool,
    timeout: Duration,
    /// Writes queue for the head row anyway. Waiting here leaves the pool free for reads.
    turns: turns::Turns,
    seen: parking_lot::Mutex<i64>,
    full: std::sync::atomic::AtomicBool,
}

impl Store {
    pub(crate) fn kind(&self) -> &'static str {
        match self.location {
            Location::Sqlite(_) => "sqlite",
            Location::Postgres(_) => "postgresql",
        }
    }

    /// Whether a write has failed for lack of space, and none has succeeded since.
    pub(crate) fn is_full(&self) -> bool {
        self.full.load(std::sync::atomic::Ordering::Relaxed)
    }

    pub(crate) async fn close(&self) {
        self.pool.close().await;
    }
}

/// Runs one exchange with the database, for `timeout` at most.
async fn within<T>(
    timeout: Duration,
    exchange: impl Future<Output = sqlx::Result<T>>,
) -> Result<T> {
    match tokio::time::timeout(timeout, exchange).await {
        Ok(result) => result.map_err(unavailable),
        Err(_) => Err(unavailable(format!(
            "no answer within {}",
            humantime::format_duration(timeout)
        ))),
    }
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    let error = Reason::StoreUnavailable.because(format!("the key store failed: {cause}"));
    error.retry_after(Duration::from_millis(500))
}
