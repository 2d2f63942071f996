//! Filling an empty store in one transaction, in time that grows with its size and no faster.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::database::{Outcome, Patience, Value, placeholders, values};
use super::handle::Store;
use super::rows::{self, Event, Head, KeyRow, Usage, WrappedRow};
use super::schema;
use super::sightings::{self, Position};
use super::transaction::Transaction;
use crate::model::holdings::Holdings;
use crate::model::time::Time;

/// Dropping it leaves the store empty.
pub(crate) struct Loader<'a> {
    transaction: Transaction<'a>,
    head: Head,
    /// The rows not yet sent, by table.
    batches: BTreeMap<&'static str, Batch>,
    /// Written once, at the end: PostgreSQL slows with each update of a row in one transaction.
    owners: BTreeMap<String, Holdings>,
}

#[derive(Default)]
struct Batch {
    values: Vec<Value>,
    width: usize,
    bytes: usize,
}

impl Store {
    /// Begins to fill the store with records that are protected by `master_key`.
    pub(crate) async fn load(&self, master_key: &str) -> Result<Loader<'_>> {
        let mut transaction = self.begin_long().await?;
        let head = transaction.lock_head(master_key).await?;
        let any_key = "SELECT name FROM keys LIMIT 1";
        ensure!(
            !transaction.session().finds(any_key, Vec::new()).await?,
            "the store already holds keys; restore into an empty one"
        );
        Ok(Loader {
            transaction,
            head,
            batches: BTreeMap::new(),
            owners: BTreeMap::new(),
        })
    }

    /// Whether a commit that gave no answer took place. Locking the head waits until it is decided.
    async fn has_committed(&self, position: Position, master_key: &str) -> Result<bool> {
        let mut transaction = self.begin_long().await?;
        transaction.lock_head(master_key).await?;
        Ok(sightings::are_logged(transaction.session(), &[position]).await?)
    }

    async fn begin_long(&self) -> Outcome<Transaction<'_>> {
        let patience = Patience::of(self.pool.timeout.max(LONG));
        Transaction::begin(self, "restore", patience).await
    }
}

impl Loader<'_> {
    pub(crate) async fn add_key(&mut self, key: &KeyRow, due: Option<Time>) -> Result<()> {
        let row = rows::key_values(key, &self.head, due);
        self.add(rows::INTO_KEYS, row).await
    }

    pub(crate) async fn add_version(
        &mut self,
        name: &str,
        version: &WrappedRow,
        due: Option<Time>,
        usage: Usage,
    ) -> Result<()> {
        if usage != Usage::default() {
            let row = rows::usage_values(name, version.version, usage);
            self.add(rows::INTO_USES, row).await?;
        }
        let row = rows::version_values(name, version, &self.head, due);
        self.add(rows::INTO_VERSIONS, row).await
    }

    pub(crate) async fn add_event(&mut self, name: &str, event: &Event) -> Result<()> {
        self.head.revision += 1;
        let row = rows::event_values(name, self.head.revision, event);
        self.add(rows::INTO_EVENTS, row).await
    }

    pub(crate) fn charge(&mut self, owner: &str, gain: Holdings) {
        let total = self.owners.entry(owner.into()).or_default();
        total.keys += gain.keys;
        total.versions += gain.versions;
        total.bytes += gain.bytes;
    }

    /// An error says whether the store is still empty, or that this is not known.
    pub(crate) async fn commit(mut self) -> Result<()> {
        let position = self.finish().await.context(NOT_RESTORED)?;
        let store = self.transaction.store;
        let Err(failure) = self.transaction.commit().await else {
            return Ok(());
        };
        match store.has_committed(position, &self.head.master_key).await {
            Ok(true) => Ok(()),
            Ok(false) => Err(failure).context(NOT_RESTORED),
            Err(_) => bail!(
                "the commit was not confirmed ({failure}), so the store holds either the whole backup or nothing; \
                 run the restore again, which is refused if it already holds keys"
            ),
        }
    }

    async fn finish(&mut self) -> Outcome<Position> {
        for (table, batch) in mem::take(&mut self.batches) {
            batch.insert(table, &mut self.transaction).await?;
        }
        for (owner, total) in &self.owners {
            let values = values![owner, total.keys, total.versions, total.bytes];
            self.transaction.query(rows::ADD_HOLDINGS, values).await?;
        }
        self.transaction
            .query(schema::COUNT_LONG_HISTORIES, Vec::new())
            .await?;
        self.transaction.advance(self.head.revision).await
    }

    async fn add(&mut self, table: &'static str, row: Vec<Value>) -> Result<()> {
        let batch = self.batches.entry(table).or_default();
        batch.width = row.len();
        batch.bytes += row.iter().map(Value::size).sum::<usize>();
        batch.values.extend(row);
        if batch.values.len() < BATCH_ROWS * batch.width && batch.bytes < BATCH_BYTES {
            return Ok(());
        }
        let inserted = mem::take(batch).insert(table, &mut self.transaction).await;
        inserted.context(NOT_RESTORED)
    }
}

impl Batch {
    async fn insert(self, table: &str, transaction: &mut Transaction<'_>) -> Outcome<()> {
        if !self.values.is_empty() {
            let rows = placeholders(self.values.len(), self.width);
            let sql = format!("INSERT INTO {table} VALUES {rows}");
            transaction.query(&sql, self.values).await?;
        }
        Ok(())
    }
}

const BATCH_ROWS: usize = 50;
const BATCH_BYTES: usize = 1 << 20;
/// The commit has everything to write out, so the limit for a query does not suit it.
const LONG: Duration = Duration::from_mins(10);
const NOT_RESTORED: &str = "the store failed, and nothing was restored";
