//! What all writes share: their turn, their place in the order of commits, and a watch on the disk.

use tokio::time::timeout;

use super::database::{Access, Dialect, Kind, Outcome, Patience, Row, Session, Value, values};
use super::handle::Store;
use super::rows::{self, Head};
use super::sightings::{self, Position};
use super::turns::Turn;
use crate::model::error::{Reason, Result};

/// Dropping it undoes it.
pub(super) struct Transaction<'a> {
    pub(super) store: &'a Store,
    session: Session,
    _turn: Turn<'a>,
}

impl<'a> Transaction<'a> {
    pub(super) async fn begin(store: &'a Store, caller: &str, patience: Patience) -> Outcome<Self> {
        let turn = timeout(store.pool.timeout, store.turns.take(caller)).await;
        let _turn =
            turn.map_err(|_| Kind::Locked.because("earlier changes are taking too long"))?;
        let mut session = store.pool.urgent_session().await?;
        session.patience = patience;
        store.space.watch(session.begin(Access::Write).await)?;
        Ok(Self {
            store,
            session,
            _turn,
        })
    }

    /// Keeps other writers out, and returns the head at this transaction's first revision. It is a
    /// `Conflict` if `master_key` is not the active one.
    pub(super) async fn lock_head(&mut self, master_key: &str) -> Result<Head> {
        let sql = format!("UPDATE head SET id = id RETURNING {}", rows::HEAD);
        let mut head = rows::head(&mut self.one(&sql, Vec::new()).await?)?;
        if head.master_key != master_key {
            return Err(
                Reason::Conflict.because("the active master key has just changed; try again")
            );
        }
        head.revision += 1;
        Ok(head)
    }

    /// Moves the head, and returns what the store's position will be once this has committed.
    pub(super) async fn advance(&mut self, revision: i64) -> Outcome<Position> {
        let sql = "UPDATE head SET revision = $1";
        self.query(sql, values![revision]).await?;
        if self.session.dialect() == Dialect::Postgres {
            self.query("NOTIFY kemd", Vec::new()).await?;
        }
        Ok(sightings::current(&mut self.session).await?.1)
    }

    /// If this fails, the transaction may still have committed.
    pub(super) async fn commit(mut self) -> Outcome<()> {
        self.store.space.watch(self.session.commit().await)
    }

    pub(super) async fn query(&mut self, sql: &str, values: Vec<Value>) -> Outcome<Vec<Row>> {
        self.store
            .space
            .watch(self.session.query(sql, values).await)
    }

    pub(super) async fn one(&mut self, sql: &str, values: Vec<Value>) -> Outcome<Row> {
        self.store.space.watch(self.session.one(sql, values).await)
    }

    /// For reads.
    pub(super) fn session(&mut self) -> &mut Session {
        &mut self.session
    }
}
