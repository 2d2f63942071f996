//! A connection to PostgreSQL. No setting or prepared statement outlives a transaction, since a
//! pooler may give the next one to another session.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;
use tokio_postgres::types::{ToSql, Type};

use super::cluster::Cluster;
use super::dial::{Link, dial, within};
use crate::store::database::failure::{Kind, Outcome};
use crate::store::database::request::{Access, Patience, Request, milliseconds};
use crate::store::database::value::{Row, Value};

pub(crate) struct Connection(Link);

impl Connection {
    pub(crate) async fn open(cluster: &Arc<Cluster>, limit: Duration) -> Outcome<Self> {
        dial(cluster, limit).await.map(Self)
    }

    pub(crate) async fn run(&self, request: Request, patience: Patience) -> Outcome<Vec<Row>> {
        let outcome = match request {
            Request::Query(sql, values) => self.query(&sql, &values).await,
            Request::Script(script) => self.script(&script).await,
            Request::Begin(access) => self.script(&begin(access, patience)).await,
        };
        if outcome
            .as_ref()
            .is_err_and(|failure| failure.kind == Kind::Locked)
        {
            let _ = self.script(EVICT_STALLED_WRITERS).await;
        }
        outcome
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.0.client.is_closed()
    }

    /// Asks the server to give up the query: it would not notice a closed socket while it waits.
    pub(crate) async fn cancel(self) {
        let token = self.0.client.cancel_token();
        let _ = timeout(CANCEL_TIME, token.cancel_query(self.0.tls.clone())).await;
    }

    pub(crate) async fn close(self) {
        drop(self.0.client);
        let _ = self.0.task.await;
    }

    async fn query(&self, sql: &str, values: &[Value]) -> Outcome<Vec<Row>> {
        let parameters: Vec<_> = values.iter().map(parameter).collect();
        let rows = self.0.client.query_typed(sql, &parameters).await?;
        let row = |row: tokio_postgres::Row| {
            let columns = (0..row.len()).map(|index| column(&row, index));
            columns.collect::<Outcome<_>>().map(Row::new)
        };
        rows.into_iter().map(row).collect()
    }

    async fn script(&self, script: &str) -> Outcome<Vec<Row>> {
        self.0.client.batch_execute(script).await?;
        Ok(Vec::new())
    }
}

/// Signals `heard` at first, and at each notification, until the connection fails or falls silent.
pub(crate) async fn listen(
    cluster: &Arc<Cluster>,
    channel: &str,
    heard: &Notify,
    limit: Duration,
) -> Outcome<Infallible> {
    let connection = Connection::open(cluster, limit).await?;
    within(limit, connection.script(&format!("LISTEN {channel}"))).await?;
    heard.notify_one();
    loop {
        match timeout(limit, connection.0.news.notified()).await {
            Ok(()) if connection.is_closed() => return Err(Kind::Down.because("it was closed")),
            Ok(()) => heard.notify_one(),
            Err(_) => drop(within(limit, connection.script("SELECT 1")).await?),
        }
    }
}

fn begin(access: Access, patience: Patience) -> String {
    let [answer, lock, stall] =
        [patience.answer, patience.lock, patience.stall()].map(milliseconds);
    let limits = format!("SET LOCAL statement_timeout = {answer}; SET LOCAL lock_timeout = {lock}");
    match access {
        // It blocks no writer, and a backup pauses for as long as its reader does.
        Access::Snapshot => format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {limits};
             SET LOCAL idle_in_transaction_session_timeout = '60s'"
        ),
        Access::Write => format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; {limits};
             SET LOCAL idle_in_transaction_session_timeout = {stall};
             SELECT pg_advisory_xact_lock_shared(1801809252, {stall});
             SELECT set_config('synchronous_commit', 'on', true)
             WHERE current_setting('synchronous_commit') = 'off'"
        ),
    }
}

fn parameter(value: &Value) -> (&(dyn ToSql + Sync), Type) {
    match value {
        Value::Null => (&None::<i64>, Type::INT8),
        Value::Integer(integer) => (integer, Type::INT8),
        Value::Text(text) => (text, Type::TEXT),
        Value::Blob(blob) => (blob, Type::BYTEA),
    }
}

fn column(row: &tokio_postgres::Row, index: usize) -> Outcome<Value> {
    let value = match *row.columns()[index].type_() {
        Type::BOOL => row
            .try_get::<_, Option<bool>>(index)?
            .map(|it| Value::Integer(it.into())),
        Type::INT8 => row.try_get::<_, Option<_>>(index)?.map(Value::Integer),
        Type::BYTEA => row.try_get::<_, Option<_>>(index)?.map(Value::Blob),
        _ => row.try_get::<_, Option<_>>(index)?.map(Value::Text),
    };
    Ok(value.unwrap_or(Value::Null))
}

/// No timeout of PostgreSQL before version 17 ends a session whose client froze halfway through
/// sending a statement. So each writer holds an advisory lock that says "kemd" and how long it may
/// stall, and whoever has waited in vain ends those that are past their own limit.
const EVICT_STALLED_WRITERS: &str = "
    ROLLBACK;
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND classid = 1801809252 AND objsubid = 2
        AND datname = current_database() AND usename = session_user AND wait_event = 'ClientRead'
        AND state_change < clock_timestamp() - objid::bigint * interval '1 millisecond'";

const CANCEL_TIME: Duration = Duration::from_millis(500);
