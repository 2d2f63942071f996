//! Changes to keys, and use counts. Each is durable once it has committed.

use std::collections::HashMap;

use super::database::{Patience, placeholders, values};
use super::handle::Store;
use super::rows::{self, Event, Head, KeyRow, Usage, WrappedRow};
use super::transaction::Transaction;
use crate::model::error::{Reason, Result};
use crate::model::holdings::Holdings;
use crate::model::time::Time;

/// One change to a key, made whole or not at all.
#[derive(Clone)]
pub(crate) struct Change {
    /// Written only if the stored key still has this row's revision, and the tag `replaces`.
    pub(crate) key: KeyRow,
    /// The tag that was read; empty for a new key. After a fork, a revision alone can come twice.
    pub(crate) replaces: Vec<u8>,
    /// When the key next needs attention.
    pub(crate) key_due: Option<Time>,
    pub(crate) version: Option<(WrappedRow, Option<Time>)>,
    pub(crate) event: Option<Event>,
    pub(crate) history: History,
    pub(crate) owner: String,
    pub(crate) gain: Holdings,
    pub(crate) quota: Holdings,
}

/// How long a key's history may grow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct History {
    pub(crate) max: u64,
    /// Whether the oldest events make room, rather than the change being refused.
    pub(crate) prune: bool,
    /// Whether this change goes through even at the cap.
    pub(crate) exempt: bool,
}

impl History {
    pub(crate) fn capped(settings: &crate::install::settings::Keys) -> Self {
        Self {
            max: settings.max_history,
            prune: settings.prune_history,
            exempt: false,
        }
    }
}

/// A transaction that holds the head row. Dropping it undoes it.
pub(crate) struct Writer<'a> {
    transaction: Transaction<'a>,
    /// What the head will be.
    head: Head,
}

impl Store {
    /// Begins to write records that are protected by `master_key`. It is a `Conflict` if that is no
    /// longer the active one, so no record can slip in behind a master key rotation.
    pub(crate) async fn write(&self, master_key: &str, caller: &str) -> Result<Writer<'_>> {
        let patience = Patience::of(self.pool.timeout);
        let mut transaction = Transaction::begin(self, caller, patience).await?;
        let head = transaction.lock_head(master_key).await?;
        Ok(Writer { transaction, head })
    }

    pub(crate) async fn note_backup(&self, time: Time) -> Result<()> {
        let usage = Usage {
            count: 1,
            last: Some(time),
        };
        self.add_usage(&[(rows::BACKUPS, 0, usage)]).await.map(drop)
    }

    /// Adds to the use counts of distinct versions, and returns the new totals. No revision changes.
    pub(crate) async fn add_usage(&self, usage: &[(&str, u32, Usage)]) -> Result<Vec<u64>> {
        let patience = Patience::of(self.pool.timeout);
        let mut transaction = Transaction::begin(self, "use counts", patience).await?;
        let mut totals = HashMap::new();
        for chunk in usage.chunks(50) {
            let row = |&(name, version, usage): &(&str, u32, Usage)| {
                rows::usage_values(name, version, usage)
            };
            let values: Vec<_> = chunk.iter().flat_map(row).collect();
            // A last use more than a day ahead came from a wrong clock.
            let sql = format!(
                "INSERT INTO {} VALUES {} ON CONFLICT (name, version) DO UPDATE
                 SET use_count = uses.use_count + excluded.use_count,
                     last_use = CASE WHEN uses.last_use > excluded.last_use
                         AND (excluded.last_use = 0 OR uses.last_use - excluded.last_use <= 86400000)
                         THEN uses.last_use ELSE excluded.last_use END
                 RETURNING name, version, use_count",
                rows::INTO_USES,
                placeholders(values.len(), 4)
            );
            for row in &mut transaction.query(&sql, values).await? {
                totals.insert((row.text()?, rows::version_number(row)?), rows::count(row)?);
            }
        }
        transaction.commit().await?;
        self.space.counts_were_written();
        let total = |&(name, version, _): &(&str, u32, Usage)| {
            totals.remove(&(name.into(), version)).unwrap_or(0)
        };
        Ok(usage.iter().map(total).collect())
    }
}

impl Writer<'_> {
    pub(crate) async fn apply(&mut self, change: &Change) -> Result<()> {
        let name = &change.key.name;
        let events = self.put_key(change).await?;
        self.charge(&change.owner, change.gain, change.quota)
            .await?;
        if let Some((version, due)) = &change.version {
            let sql = format!(
                "INSERT INTO {} VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name, version) DO UPDATE
                 SET master_key = $3, due = $4, record = $5, tag = $6, public_key = $7, wrapped_key = $8",
                rows::INTO_VERSIONS
            );
            let values = rows::version_values(name, version, &self.head, *due);
            self.transaction.query(&sql, values).await?;
        }
        if let Some(event) = &change.event {
            self.make_room(name, events, change.history).await?;
            // Each event takes a revision of its own.
            self.head.revision += 1;
            let sql = format!(
                "INSERT INTO {} VALUES {}",
                rows::INTO_EVENTS,
                placeholders(8, 8)
            );
            let values = rows::event_values(name, self.head.revision, event);
            self.transaction.query(&sql, values).await?;
        }
        Ok(())
    }

    pub(crate) async fn set_master_key(&mut self, id: &str) -> Result<()> {
        let sql = "UPDATE head SET master_key = $1";
        self.transaction.query(sql, values![id]).await?;
        Ok(())
    }

    pub(crate) async fn commit(mut self) -> Result<()> {
        let store = self.transaction.store;
        let position = self.transaction.advance(self.head.revision).await?;
        self.transaction.commit().await?;
        store.sightings.note(position);
        store.space.key_was_written();
        Ok(())
    }

    /// Swaps the key's row, and returns the length of its history. That is counted on from the last
    /// change, so the cost is constant, and events of writers that keep no count are included.
    async fn put_key(&mut self, change: &Change) -> Result<u64> {
        let mut values = rows::key_values(&change.key, &self.head, change.key_due);
        let sql = if change.key.revision == 0 {
            format!(
                "INSERT INTO {} VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING event_count",
                rows::INTO_KEYS
            )
        } else {
            values.extend(values![change.key.revision, &change.replaces]);
            "UPDATE keys SET revision = $2, master_key = $3, due = $4, record = $5, tag = $6, counted_to = $2,
                 event_count = event_count + (SELECT COUNT(*) FROM events WHERE events.name = $1 AND events.revision > counted_to)
             WHERE name = $1 AND revision = $7 AND tag = $8 RETURNING event_count"
                .into()
        };
        match self.transaction.query(&sql, values).await?.pop() {
            Some(mut row) => Ok(rows::count(&mut row)?),
            None => Err(Reason::Conflict.because("another call is changing this key; try again")),
        }
    }

    /// Adds to an owner's holdings. Only what grows is held against the quota.
    async fn charge(&mut self, owner: &str, gain: Holdings, quota: Holdings) -> Result<()> {
        if gain == Holdings::default() {
            return Ok(());
        }
        let values = values![owner, gain.keys, gain.versions, gain.bytes];
        let mut row = self.transaction.one(rows::ADD_HOLDINGS, values).await?;
        let total = Holdings {
            keys: row.integer()?,
            versions: row.integer()?,
            bytes: row.integer()?,
        };
        for (limit, gain, total, quota, cure) in [
            ("max_keys", gain.keys, total.keys, quota.keys, "raise it"),
            (
                "max_versions",
                gain.versions,
                total.versions,
                quota.versions,
                "destroy old versions or raise it",
            ),
            (
                "max_stored_bytes",
                gain.bytes,
                total.bytes,
                quota.bytes,
                "destroy old versions or raise it",
            ),
        ] {
            if gain > 0 && total > quota {
                let message = format!(
                    "this would take {owner} to {total}, past its {limit} of {quota}; {cure} in the policy"
                );
                return Err(Reason::QuotaExceeded.because(message));
            }
        }
        Ok(())
    }

    /// Makes room for one more event in a history of `length`.
    async fn make_room(&mut self, name: &str, length: u64, history: History) -> Result<()> {
        if length < history.max {
            return Ok(());
        }
        let cure = if history.prune {
            let sql = "DELETE FROM events WHERE name = $1 AND revision IN (
                           SELECT revision FROM events WHERE name = $1 AND request_id = '' ORDER BY revision LIMIT $2
                       ) RETURNING revision";
            let excess = (length - history.max + 1).min(MAX_PRUNED) as i64;
            let pruned = self
                .transaction
                .query(sql, values![name, excess])
                .await?
                .len() as i64;
            if pruned > 0 {
                let sql = "UPDATE keys SET event_count = event_count - $2 WHERE name = $1";
                self.transaction.query(sql, values![name, pruned]).await?;
                return Ok(());
            }
            "each has a request id and must stay, so raise keys.max_history"
        } else {
            "raise keys.max_history or set keys.prune_history"
        };
        if history.exempt {
            return Ok(());
        }
        let message = format!("the history of {name} is full, at {length} events; {cure}");
        Err(Reason::QuotaExceeded.because(message))
    }
}

/// For one change. A history far above a lowered cap shrinks over many.
const MAX_PRUNED: u64 = 100;
