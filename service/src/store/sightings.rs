//! Every state of the store that this process has relied on and not yet found in its history.
//!
//! After a failover that loses commits, revisions are used again. So each commit also gets a random
//! token, and the two together name it and everything before it.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use super::database::{Dialect, Failure, Outcome, Row, Session};
use super::rows::{self, Head};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub(super) revision: i64,
    pub(super) token: i64,
}

#[derive(Default)]
pub(super) struct Sightings(Mutex<Unproven>);

#[derive(Clone, Default)]
pub(super) struct Unproven {
    /// They may lie on different branches, so none can stand for the rest.
    pub(super) positions: BTreeSet<Position>,
    /// How many more did not fit.
    pub(super) dropped: u64,
}

impl Sightings {
    pub(super) fn note(&self, position: Position) {
        let mut unproven = self.0.lock();
        unproven.positions.insert(position);
        if unproven.positions.len() > MAX_POSITIONS {
            // The latest is the first to be lost, and the earliest is where the next poll starts.
            let dropped = unproven.positions.iter().nth(1).copied();
            unproven.positions.remove(&dropped.unwrap_or(position));
            unproven.dropped += 1;
        }
    }

    pub(super) fn unproven(&self) -> Unproven {
        self.0.lock().clone()
    }

    /// Replaces those that a poll has dealt with by the position that it reached.
    pub(super) fn settle(&self, settled: &Unproven, reached: Position) {
        let mut unproven = self.0.lock();
        unproven
            .positions
            .retain(|position| !settled.positions.contains(position));
        unproven.dropped = unproven.dropped.saturating_sub(settled.dropped);
        unproven.positions.insert(reached);
    }
}

/// The columns of `head` that [`locate`] reads. A query starts with them to learn which state its
/// other columns belong to.
pub(super) fn columns(dialect: Dialect) -> String {
    // A pooler can put a standby behind a connection that was checked when it was made.
    let is_standby = match dialect {
        Dialect::Sqlite => "0",
        Dialect::Postgres => "pg_is_in_recovery()",
    };
    format!("{is_standby}, {}, head.token", rows::HEAD)
}

pub(super) fn locate(session: &mut Session, row: &mut Row) -> Outcome<(Head, Position)> {
    if row.integer()? != 0 {
        session.abandon();
        return Err(Failure::standby());
    }
    let head = rows::head(row)?;
    let position = Position {
        revision: head.revision,
        token: row.integer()?,
    };
    Ok((head, position))
}

pub(super) async fn current(session: &mut Session) -> Outcome<(Head, Position)> {
    let sql = format!("SELECT {} FROM head", columns(session.dialect()));
    let mut row = session.one(&sql, Vec::new()).await?;
    locate(session, &mut row)
}

/// Whether the store's history passes through all of `positions`.
pub(super) async fn are_logged(session: &mut Session, positions: &[Position]) -> Outcome<bool> {
    let list = super::database::placeholders(positions.len(), positions.len());
    let sql = format!("SELECT revision, token FROM kemd_commits WHERE revision IN {list}");
    let revisions = positions.iter().map(|position| position.revision.into());
    let mut logged = BTreeSet::new();
    for mut row in session.query(&sql, revisions.collect()).await? {
        logged.insert(Position {
            revision: row.integer()?,
            token: row.integer()?,
        });
    }
    Ok(positions.iter().all(|position| logged.contains(position)))
}

const MAX_POSITIONS: usize = 1000;
