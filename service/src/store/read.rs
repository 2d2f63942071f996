//! Queries.

use std::sync::Arc;

use super::database::{Access, Dialect, Outcome, Pool, Row, Session, Value, values};
use super::handle::Store;
use super::rows::{self, Event, Head, KeyRow, VersionRow, WrappedRow};
use super::sightings::{self, Position, Sightings};
use crate::model::error::Result;
use crate::model::time::Time;

/// Reads the latest state, or one unchanging snapshot. What `head`, `key` and `wrapped` give may be
/// kept: the next poll reports it if that has changed or been undone.
pub(crate) struct Reader {
    pool: Arc<Pool>,
    snapshot: Option<Session>,
    sightings: Arc<Sightings>,
    /// So that a long snapshot does not take every poll back to its start.
    noted: Option<Position>,
}

/// A range of names.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Names<'a> {
    Exact(&'a str),
    /// Those that start so.
    Prefix(&'a str),
    /// From the first, and before the second.
    Between(&'a str, &'a str),
}

impl Store {
    pub(crate) fn read(&self) -> Reader {
        Reader {
            pool: self.pool.clone(),
            snapshot: None,
            sightings: self.sightings.clone(),
            noted: None,
        }
    }

    pub(crate) async fn snapshot(&self) -> Result<Reader> {
        let mut session = self.pool.session().await?;
        session.begin(Access::Snapshot).await?;
        sightings::current(&mut session).await?;
        Ok(Reader {
            snapshot: Some(session),
            ..self.read()
        })
    }
}

impl Reader {
    pub(crate) async fn head(&mut self) -> Result<Head> {
        Ok(self.sight(" FROM head", Vec::new()).await?.0)
    }

    pub(crate) async fn key(&mut self, name: &str) -> Result<Option<KeyRow>> {
        let sql = format!(", {} FROM head LEFT JOIN keys ON name = $1", rows::KEY);
        let (_, mut row) = self.sight(&sql, values![name]).await?;
        Ok((!row.is_at_null())
            .then(|| rows::key(&mut row))
            .transpose()?)
    }

    pub(crate) async fn wrapped(&mut self, name: &str, version: u32) -> Result<Option<WrappedRow>> {
        let sql = format!(
            ", {} FROM head LEFT JOIN versions ON name = $1 AND version = $2",
            rows::WRAPPED
        );
        let (_, mut row) = self.sight(&sql, values![name, version]).await?;
        Ok((!row.is_at_null())
            .then(|| rows::wrapped(&mut row))
            .transpose()?)
    }

    /// Up to `limit` keys in `ranges` that come after `after`, by name. The ranges must be sorted,
    /// and must not overlap. It is one query, which walks them in turn until it has enough.
    pub(crate) async fn keys_matching(
        &mut self,
        ranges: &[Names<'_>],
        after: &str,
        limit: u32,
    ) -> Result<Vec<KeyRow>> {
        let bounds: Vec<_> = ranges
            .iter()
            .filter_map(|range| range.bounds(after))
            .collect();
        let (key, within) = (rows::KEY, "name >= value ->> 0 AND name < value ->> 1");
        let sql = match self.pool.dialect() {
            // CROSS JOIN fixes the order of the loops. With ORDER BY, SQLite would read every match.
            Dialect::Sqlite => format!("SELECT {key} FROM json_each($1) CROSS JOIN keys ON {within} LIMIT $2"),
            // The planner takes a range for a few rows, and would sort all of it for every page. A
            // limit that it cannot see makes it walk the index.
            Dialect::Postgres => format!(
                "SELECT found.* FROM json_array_elements($1::json) WITH ORDINALITY AS ranges (value, place),
                     LATERAL (SELECT {key} FROM keys WHERE {within} ORDER BY name LIMIT (SELECT $2)) AS found
                 ORDER BY place, name LIMIT $2"
            ),
        };
        let bounds = serde_json::json!(bounds).to_string();
        self.fetch(&sql, values![&bounds, limit], rows::key).await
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
        self.fetch(sql, values![time.0, after, limit], Row::text)
            .await
    }

    pub(crate) async fn key_count(&mut self) -> Result<u64> {
        let counts = self.fetch("SELECT COUNT(*) FROM keys", Vec::new(), rows::count);
        Ok(counts.await?.into_iter().sum())
    }

    /// Up to `limit` versions after `after`, without their key pairs.
    pub(crate) async fn versions(
        &mut self,
        name: &str,
        after: u32,
        limit: u32,
    ) -> Result<Vec<VersionRow>> {
        let sql = format!(
            "SELECT {} FROM versions LEFT JOIN uses USING (name, version)
             WHERE name = $1 AND version > $2 ORDER BY version LIMIT $3",
            rows::VERSION
        );
        self.fetch(&sql, values![name, after, limit], rows::version)
            .await
    }

    /// The first `limit` versions of these keys, by name and number, without their key pairs.
    pub(crate) async fn versions_of(
        &mut self,
        names: &[&str],
        limit: u32,
    ) -> Result<Vec<(String, VersionRow)>> {
        let among = match self.pool.dialect() {
            Dialect::Sqlite => "IN (SELECT value FROM json_each($1))",
            Dialect::Postgres => "= ANY (ARRAY(SELECT json_array_elements_text($1::json)))",
        };
        let sql = format!(
            "SELECT name, {} FROM versions LEFT JOIN uses USING (name, version)
             WHERE name {among} ORDER BY name, version LIMIT $2",
            rows::VERSION
        );
        let names = serde_json::json!(names).to_string();
        let version = |row: &mut Row| Ok((row.text()?, rows::version(row)?));
        self.fetch(&sql, values![&names, limit], version).await
    }

    pub(crate) async fn last_backup(&mut self) -> Result<Option<Time>> {
        let sql = "SELECT last_use FROM uses WHERE name = $1";
        let times = self
            .fetch(sql, values![rows::BACKUPS], Row::integer)
            .await?;
        Ok(times.into_iter().max().map(Time::clamped))
    }

    /// Up to `limit` events after the revision `after`, each with its revision.
    pub(crate) async fn events(
        &mut self,
        name: &str,
        after: i64,
        limit: u32,
    ) -> Result<Vec<(i64, Event)>> {
        let sql = format!(
            "SELECT {} FROM events WHERE name = $1 AND revision > $2 ORDER BY revision LIMIT $3",
            rows::EVENT
        );
        self.fetch(&sql, values![name, after, limit], rows::event)
            .await
    }

    pub(crate) async fn event_of_request(
        &mut self,
        name: &str,
        request_id: &str,
    ) -> Result<Option<Event>> {
        let sql = format!(
            "SELECT {} FROM events WHERE name = $1 AND request_id = $2 AND request_id <> '' LIMIT 1",
            rows::EVENT
        );
        let mut events = self
            .fetch(&sql, values![name, request_id], rows::event)
            .await?;
        Ok(events.pop().map(|(_, event)| event))
    }

    /// Up to `limit` keys (as version 0) and versions whose time has come, the longest waiting first.
    pub(crate) async fn due(&mut self, now: Time, limit: u32) -> Result<Vec<(Time, String, u32)>> {
        let sql =
            "SELECT due, name, CAST(0 AS BIGINT) AS version FROM keys WHERE due > 0 AND due <= $1
                   UNION ALL SELECT due, name, version FROM versions WHERE due > 0 AND due <= $1
                   ORDER BY due LIMIT $2";
        let task = |row: &mut Row| {
            Ok((
                Time(row.integer()?),
                row.text()?,
                rows::version_number(row)?,
            ))
        };
        self.fetch(sql, values![now.0, limit], task).await
    }

    /// How many keys and versions each master key protects; an id can come twice.
    pub(crate) async fn records_by_master_key(&mut self) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT master_key, COUNT(*) FROM keys GROUP BY master_key
                   UNION ALL SELECT master_key, COUNT(*) FROM versions GROUP BY master_key";
        self.fetch(sql, Vec::new(), |row| Ok((row.text()?, rows::count(row)?)))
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
        let version = |row: &mut Row| Ok((row.text()?, rows::version_number(row)?));
        self.fetch(sql, values![master_key, after.0, after.1, limit], version)
            .await
    }

    /// Selects the store's position and then `rest`, in one statement, so that they belong together.
    async fn sight(&mut self, rest: &str, values: Vec<Value>) -> Outcome<(Head, Row)> {
        let sql = format!("SELECT {}{rest}", sightings::columns(self.pool.dialect()));
        let session = match &mut self.snapshot {
            Some(session) => session,
            None => &mut self.pool.session().await?,
        };
        let mut row = session.one(&sql, values).await?;
        let (head, position) = sightings::locate(session, &mut row)?;
        if self.noted.replace(position) != Some(position) || self.snapshot.is_none() {
            self.sightings.note(position);
        }
        Ok((head, row))
    }

    async fn fetch<T>(
        &mut self,
        sql: &str,
        values: Vec<Value>,
        decode: impl Fn(&mut Row) -> Outcome<T>,
    ) -> Result<Vec<T>> {
        let mut rows = match &mut self.snapshot {
            Some(session) => session.query(sql, values).await?,
            None => self.pool.session().await?.query(sql, values).await?,
        };
        Ok(rows.iter_mut().map(decode).collect::<Outcome<_>>()?)
    }
}

impl Names<'_> {
    /// The first name that is in the range and after `after`, and the first that is beyond it.
    fn bounds(self, after: &str) -> Option<[String; 2]> {
        // In a name, no character sorts before '!' or after '~'.
        let (from, to) = match self {
            Self::Exact(name) => (name, format!("{name}!")),
            Self::Between(from, to) => (from, to.into()),
            Self::Prefix(prefix) => (prefix, format!("{prefix}~")),
        };
        let from = format!("{after}!").max(from.into());
        (from < to).then_some([from, to])
    }
}
