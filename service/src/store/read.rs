//! Queries.

use std::time::Duration;

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyPool, Row, Transaction, query};

use super::{Event, Head, KeyRow, Location, Store, VersionRow, WrappedRow, rows, within};
use crate::model::error::Result;
use crate::model::time::Time;

/// Reads the latest state, or one unchanging snapshot.
pub(crate) struct Reader {
    source: Source,
    timeout: Duration,
}

enum Source {
    Latest(AnyPool),
    Snapshot(Transaction<'static, Any>),
}

/// One name, or all that start alike.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Names<'a> {
    Exact(&'a str),
    Prefix(&'a str),
}

impl Store {
    pub(crate) fn read(&self) -> Reader {
        Reader {
            source: Source::Latest(self.pool.clone()),
            timeout: self.timeout,
        }
    }

    pub(crate) async fn snapshot(&self) -> Result<Reader> {
        let begin = match self.location {
            Location::Sqlite(_) => "BEGIN",
            Location::Postgres(_) => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        let transaction = within(self.timeout, self.pool.begin_with(begin)).await?;
        Ok(Reader {
            source: Source::Snapshot(transaction),
            timeout: self.timeout,
        })
    }
}

impl Reader {
    pub(crate) async fn head(&mut self) -> Result<Head> {
        let head = self.fetch(query(HEAD), rows::head).await?.pop();
        head.ok_or_else(|| super::unavailable("its head row is missing"))
    }

    /// The names of up to `limit` keys written after `revision`.
    pub(crate) async fn changed_since(&mut self, revision: i64, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT name FROM keys WHERE revision > $1 ORDER BY revision LIMIT $2";
        self.fetch(query(sql).bind(revision).bind(i64::from(limit)), |row| {
            row.try_get("name")
        })
        .await
    }

    pub(crate) async fn key(&mut self, name: &str) -> Result<Option<KeyRow>> {
        let sql = "SELECT name, revision, master_key, record, tag FROM keys WHERE name = $1";
        Ok(self.fetch(query(sql).bind(name), rows::key).await?.pop())
    }

    /// Up to `limit` keys that start with `prefix` and come after `after`, by name.
    pub(crate) async fn keys(
        &mut self,
        prefix: &str,
        after: &str,
        limit: u32,
    ) -> Result<Vec<KeyRow>> {
        // One range for the index. In a name, no character sorts before '!' or after '~'.
        let (from, to) = (format!("{after}!").max(prefix.into()), format!("{prefix}~"));
        let sql = "SELECT name, revision, master_key, record, tag FROM keys WHERE name >= $1 AND name < $2 ORDER BY name LIMIT $3";
        self.fetch(
            query(sql).bind(from).bind(to).bind(i64::from(limit)),
            rows::key,
        )
        .await
    }

    /// Up to `limit` keys in `ranges` that come after `after`, by name. The ranges must be sorted,
    /// and must not overlap.
    pub(crate) async fn keys_matching(
        &mut self,
        ranges: &[Names<'_>],
        after: &str,
        limit: u32,
    ) -> Result<Vec<KeyRow>> {
        let mut rows = Vec::new();
        for range in ranges {
            match *range {
                _ if rows.len() >= limit as usize => break,
                Names::Exact(name) if name > after => rows.extend(self.key(name).await?),
                Names::Exact(_) => {}
                Names::Prefix(prefix) => {
                    rows.extend(self.keys(prefix, after, limit - rows.len() as u32).await?)
                }
            }
        }
        Ok(rows)
    }

    /// The names after `after` of up to `limit` keys that are due later than `time`, by name.
    pub(crate) async fn due_after(
        &mut self,
        time: Time,
        after: &str,
        limit: u32,
    ) -> Result<Vec<String>> {
        let sql =
            "SELECT name FROM keys WHERE due > 0 AND due > $1 AND name > $2 ORDER BY name LIMIT $3";
        self.fetch(
            query(sql).bind(time.0).bind(after).bind(i64::from(limit)),
            |row| row.try_get("name"),
        )
        .await
    }

    pub(crate) async fn key_count(&mut self) -> Result<u64> {
        let count = self.fetch(query("SELECT COUNT(*) AS total FROM keys"), |row| {
            rows::count(row, "total")
        });
        Ok(count.await?.into_iter().sum())
    }

    /// Up to `limit` versions after `after`, without their key pairs.
    pub(crate) async fn versions(
        &mut self,
        name: &str,
        after: u32,
        limit: u32,
    ) -> Result<Vec<VersionRow>> {
        let sql = "SELECT version, master_key, record, tag, COALESCE(use_count, 0) AS use_count, COALESCE(last_use, 0) AS last_use
                   FROM versions LEFT JOIN uses USING (name, version)
                   WHERE name = $1 AND version > $2 ORDER BY version LIMIT $3";
        self.fetch(
            query(sql)
                .bind(name)
                .bind(i64::from(after))
                .bind(i64::from(limit)),
            rows::version,
        )
        .await
    }

    pub(crate) async fn wrapped(&mut self, name: &str, version: u32) -> Result<Option<WrappedRow>> {
        let sql = "SELECT version, master_key, record, tag, public_key, wrapped_key FROM versions WHERE name = $1 AND version = $2";
        Ok(self
            .fetch(
                query(sql).bind(name).bind(i64::from(version)),
                rows::wrapped,
            )
            .await?
            .pop())
    }

    /// Up to `limit` events after the revision `after`, each with its revision.
    pub(crate) async fn events(
        &mut self,
        name: &str,
        after: i64,
        limit: u32,
    ) -> Result<Vec<(i64, Event)>> {
        let sql =
            "SELECT * FROM events WHERE name = $1 AND revision > $2 ORDER BY revision LIMIT $3";
        self.fetch(
            query(sql).bind(name).bind(after).bind(i64::from(limit)),
            rows::event,
        )
        .await
    }

    pub(crate) async fn event_of_request(
        &mut self,
        name: &str,
        request_id: &str,
    ) -> Result<Option<Event>> {
        let sql =
            "SELECT * FROM events WHERE name = $1 AND request_id = $2 AND request_id <> '' LIMIT 1";
        let events = self
            .fetch(query(sql).bind(name).bind(request_id), rows::event)
            .await?;
        Ok(events.into_iter().next().map(|(_, event)| event))
    }

    /// Up to `limit` keys (as version 0) and versions whose time has come, the longest waiting first.
    pub(crate) async fn due(&mut self, now: Time, limit: u32) -> Result<Vec<(Time, String, u32)>> {
        let sql =
            "SELECT due, name, CAST(0 AS BIGINT) AS version FROM keys WHERE due > 0 AND due <= $1
                   UNION ALL SELECT due, name, version FROM versions WHERE due > 0 AND due <= $1
                   ORDER BY due LIMIT $2";
        let task = |row: &AnyRow| {
            Ok((
                Time(row.try_get("due")?),
                row.try_get("name")?,
                rows::version_number(row)?,
            ))
        };
        self.fetch(query(sql).bind(now.0).bind(i64::from(limit)), task)
            .await
    }

    /// How many keys and versions each master key protects; an id can come twice.
    pub(crate) async fn records_by_master_key(&mut self) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT master_key, COUNT(*) AS total FROM keys GROUP BY master_key
                   UNION ALL SELECT master_key, COUNT(*) AS total FROM versions GROUP BY master_key";
        self.fetch(query(sql), |row| {
            Ok((row.try_get("master_key")?, rows::count(row, "total")?))
        })
        .await
    }

    /// Up to `limit` versions after `after` that are, or whose key is, under another master key.
    /// A key that has lost all its versions comes as version 1.
    pub(crate) async fn not_under(
        &mut self,
        master_key: &str,
        after: (&str, u32),
        limit: u32,
    ) -> Result<Vec<(String, u32)>> {
        let sql = "SELECT v.name AS name, v.version AS version FROM versions v JOIN keys k ON k.name = v.name
                   WHERE (v.name, v.version) > ($2, $3) AND (v.master_key <> $1 OR k.master_key <> $1)
                   UNION ALL SELECT name, CAST(1 AS BIGINT) FROM keys k WHERE name > $2 AND master_key <> $1
                       AND NOT EXISTS (SELECT 1 FROM versions v WHERE v.name = k.name)
                   ORDER BY name, version LIMIT $4";
        let query = query(sql)
            .bind(master_key)
            .bind(after.0)
            .bind(i64::from(after.1))
            .bind(i64::from(limit));
        self.fetch(query, |row| {
            Ok((row.try_get("name")?, rows::version_number(row)?))
        })
        .await
    }

    async fn fetch<T>(
        &mut self,
        query: Query<'_, Any, AnyArguments>,
        decode: impl Fn(&AnyRow) -> sqlx::Result<T>,
    ) -> Result<Vec<T>> {
        let fetch = async {
            match &mut self.source {
                Source::Latest(pool) => query.fetch_all(&*pool).await,
                Source::Snapshot(transaction) => query.fetch_all(&mut **transaction).await,
            }
        };
        let rows = within(self.timeout, fetch).await?;
        rows.iter()
            .map(decode)
            .collect::<sqlx::Result<_>>()
            .map_err(super::unavailable)
    }
}

pub(super) const HEAD: &str = "SELECT schema_version, revision, master_key FROM head";
