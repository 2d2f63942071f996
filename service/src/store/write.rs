//! Transactions. Each is durable once `commit` returns.

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, Row, Transaction, query};

use super::{Event, Holdings, KeyRow, Location, Store, Usage, WrappedRow, rows, within};
use crate::model::error::{Reason, Result};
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
    store: &'a Store,
    transaction: Transaction<'static, Any>,
    master_key: String,
    revision: i64,
    _writing: super::turns::Turn<'a>,
}

impl Store {
    /// Begins to write records that are protected by `master_key`. It is a `Conflict` if that is no
    /// longer the active one, so no record can slip in behind a master key rotation.
    pub(crate) async fn write(&self, master_key: &str, caller: &str) -> Result<Writer<'_>> {
        let mut writer = self.begin(caller).await?;
        let sql = "UPDATE head SET revision = revision + 1 RETURNING schema_version, revision, master_key";
        let head = writer.fetch(query(sql), rows::head).await?;
        match head {
            Some(head) if head.master_key == master_key => Ok(Writer {
                master_key: head.master_key,
                revision: head.revision,
                ..writer
            }),
            _ => Err(Reason::Conflict.because("the active master key has just changed; try again")),
        }
    }

    /// Adds to the use counts, and returns the new totals. No key's revision changes.
    pub(crate) async fn add_usage(&self, usage: &[(&str, u32, Usage)]) -> Result<Vec<u64>> {
        let mut writer = self.begin("use counts").await?;
        let mut totals = Vec::with_capacity(usage.len());
        for &(name, version, usage) in usage {
            totals.push(writer.add_usage(name, version, usage).await?);
        }
        within(self.timeout, writer.transaction.commit()).await?;
        Ok(totals)
    }

    async fn begin(&self, caller: &str) -> Result<Writer<'_>> {
        let _writing = within(self.timeout, async { Ok(self.turns.take(caller).await) }).await?;
        let transaction = within(
            self.timeout,
            self.pool.begin_with(self.location.begin_write()),
        )
        .await?;
        Ok(Writer {
            store: self,
            transaction,
            master_key: String::new(),
            revision: 0,
            _writing,
        })
    }
}

impl Writer<'_> {
    pub(crate) async fn apply(&mut self, change: &Change) -> Result<()> {
        let name = &change.key.name;
        self.put_key(&change.key, &change.replaces, change.key_due)
            .await?;
        self.charge(&change.owner, change.gain, change.quota)
            .await?;
        if let Some((version, due)) = &change.version {
            self.put_version(name, version, *due).await?;
        }
        if let Some(event) = &change.event {
            self.make_room(name, change.history).await?;
            self.add_event(name, event).await?;
        }
        Ok(())
    }

    pub(crate) async fn commit(mut self) -> Result<()> {
        // Events took revisions of their own.
        self.execute(query("UPDATE head SET revision = $1").bind(self.revision))
            .await?;
        if let Location::Postgres(_) = self.store.location {
            self.execute(query("NOTIFY kemd")).await?;
        }
        within(self.store.timeout, self.transaction.commit()).await
    }

    pub(crate) async fn set_master_key(&mut self, id: &str) -> Result<()> {
        self.execute(query("UPDATE head SET master_key = $1").bind(id))
            .await
            .map(drop)
    }

    pub(crate) async fn is_empty(&mut self) -> Result<bool> {
        Ok(self
            .fetch(query("SELECT name FROM keys LIMIT 1"), |_| Ok(()))
            .await?
            .is_none())
    }

    /// Writes a key if its stored revision is still `key.revision`; otherwise it is a `Conflict`.
    pub(crate) async fn put_key(
        &mut self,
        key: &KeyRow,
        replaces: &[u8],
        due: Option<Time>,
    ) -> Result<()> {
        let sql = if key.revision == 0 {
            "INSERT INTO keys (name, revision, master_key, due, record, tag)
             SELECT $1, $2, $3, $4, $5, $6 WHERE $7 = 0 AND length($8) = 0 ON CONFLICT DO NOTHING"
        } else {
            "UPDATE keys SET revision = $2, master_key = $3, due = $4, record = $5, tag = $6 WHERE name = $1 AND revision = $7 AND tag = $8"
        };
        let query = query(sql)
            .bind(&key.name)
            .bind(self.revision)
            .bind(self.master_key.clone())
            .bind(millis(due));
        match self
            .execute(
                query
                    .bind(&key.signed.record)
                    .bind(&key.signed.tag)
                    .bind(key.revision)
                    .bind(replaces),
            )
            .await?
        {
            1 => Ok(()),
            _ => Err(Reason::Conflict.because("another call is changing this key; try again")),
        }
    }

    pub(crate) async fn put_version(
        &mut self,
        name: &str,
        row: &WrappedRow,
        due: Option<Time>,
    ) -> Result<()> {
        let sql = "INSERT INTO versions (name, version, master_key, due, record, tag, public_key, wrapped_key)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name, version) DO UPDATE
                   SET master_key = $3, due = $4, record = $5, tag = $6, public_key = $7, wrapped_key = $8";
        let query = query(sql)
            .bind(name)
            .bind(i64::from(row.version))
            .bind(self.master_key.clone())
            .bind(millis(due));
        let query = query
            .bind(&row.signed.record)
            .bind(&row.signed.tag)
            .bind(&row.public_key)
            .bind(&row.blob);
        self.execute(query).await.map(drop)
    }

    pub(crate) async fn add_event(&mut self, name: &str, event: &Event) -> Result<()> {
        self.revision += 1;
        let sql =
            "INSERT INTO events (name, revision, time, actor, action, version, request_id, detail)
                   VALUES ($1, $2, $3, $4, $5, $6, $7, $8)";
        let query = query(sql)
            .bind(name)
            .bind(self.revision)
            .bind(event.time.0)
            .bind(&event.actor)
            .bind(&event.action);
        self.execute(
            query
                .bind(i64::from(event.version))
                .bind(&event.request_id)
                .bind(&event.detail),
        )
        .await
        .map(drop)
    }

    pub(crate) async fn add_usage(
        &mut self,
        name: &str,
        version: u32,
        usage: Usage,
    ) -> Result<u64> {
        let sql = "INSERT INTO uses (name, version, use_count, last_use) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (name, version) DO UPDATE SET use_count = uses.use_count + $3,
                       last_use = CASE WHEN uses.last_use > $4 AND ($4 = 0 OR uses.last_use - $4 <= 86400000) THEN uses.last_use ELSE $4 END
                   RETURNING use_count";
        let count = i64::try_from(usage.count).unwrap_or(i64::MAX);
        let query = query(sql)
            .bind(name)
            .bind(i64::from(version))
            .bind(count)
            .bind(millis(usage.last));
        Ok(self
            .fetch(query, |row| rows::count(row, "use_count"))
            .await?
            .unwrap_or(0))
    }

    /// Adds to an owner's holdings. Only what grows is held against the quota.
    pub(crate) async fn charge(
        &mut self,
        owner: &str,
        gain: Holdings,
        quota: Holdings,
    ) -> Result<()> {
        if gain == Holdings::default() {
            return Ok(());
        }
        let sql = "INSERT INTO owners (owner, key_count, version_count, byte_count) VALUES ($1, $2, $3, $4)
                   ON CONFLICT (owner) DO UPDATE SET key_count = owners.key_count + $2,
                       version_count = owners.version_count + $3, byte_count = owners.byte_count + $4
                   RETURNING key_count, version_count, byte_count";
        let holdings = |row: &AnyRow| {
            Ok(Holdings {
                keys: row.try_get(0)?,
                versions: row.try_get(1)?,
                bytes: row.try_get(2)?,
            })
        };
        let query = query(sql)
            .bind(owner)
            .bind(gain.keys)
            .bind(gain.versions)
            .bind(gain.bytes);
        let total = self.fetch(query, holdings).await?.unwrap_or_default();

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

    async fn make_room(&mut self, name: &str, history: History) -> Result<()> {
        let count = query("SELECT COUNT(*) AS total FROM events WHERE name = $1").bind(name);
        let count = self
            .fetch(count, |row| rows::count(row, "total"))
            .await?
            .unwrap_or(0);
        if count >= history.max && history.prune {
            let sql = "DELETE FROM events WHERE name = $1 AND revision = (SELECT MIN(revision) FROM events WHERE name = $1 AND request_id = '')";
            self.execute(query(sql).bind(name)).await?;
        } else if count >= history.max && !history.exempt {
            return Err(Reason::QuotaExceeded.because(format!("the history of {name} is full, at {count} events; raise keys.max_history or set keys.prune_history")));
        }
        Ok(())
    }

    async fn execute(&mut self, query: Query<'_, Any, AnyArguments>) -> Result<u64> {
        Ok(
            within(self.store.timeout, query.execute(&mut *self.transaction))
                .await?
                .rows_affected(),
        )
    }

    async fn fetch<T>(
        &mut self,
        query: Query<'_, Any, AnyArguments>,
        decode: impl Fn(&AnyRow) -> sqlx::Result<T>,
    ) -> Result<Option<T>> {
        let rows = within(self.store.timeout, query.fetch_all(&mut *self.transaction)).await?;
        rows.first()
            .map(decode)
            .transpose()
            .map_err(super::unavailable)
    }
}

fn millis(time: Option<Time>) -> i64 {
    time.map_or(0, |time| time.0)
}
