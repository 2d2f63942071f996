//! A bounded set of connections. One that fails to answer is never used again.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::failure::{Failure, Kind, Outcome};
use super::location::Location;
use super::request::{Access, Patience, Request};
use super::value::{Row, Value};
use super::{postgres, sqlite};
use crate::install::settings;

pub(crate) struct Pool {
    location: Location,
    mode: sqlite::Mode,
    pub(crate) timeout: Duration,
    size: u32,
    /// One for each connection in use.
    slots: Arc<Semaphore>,
    /// Ordinary reads wait here first, so that however many there are, few queue for a slot.
    line: Arc<Semaphore>,
    /// Each with the time of its last use, the latest last.
    idle: Mutex<Vec<(Instant, Connection)>>,
}

/// The use of one connection, which ends at the first failure. Dropping it undoes any transaction.
pub(crate) struct Session {
    pool: Arc<Pool>,
    lease: Option<Lease>,
    pub(crate) patience: Patience,
    in_transaction: bool,
    in_request: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

struct Lease {
    connection: Connection,
    slot: OwnedSemaphorePermit,
    place_in_line: Option<OwnedSemaphorePermit>,
}

enum Connection {
    Sqlite(sqlite::Connection),
    Postgres(postgres::Connection),
}

impl Pool {
    pub(crate) fn new(location: Location, mode: sqlite::Mode, settings: &settings::Store) -> Self {
        let semaphore = || Arc::new(Semaphore::new(settings.connections as usize));
        Self {
            location,
            mode,
            timeout: settings.timeout.0,
            size: settings.connections,
            slots: semaphore(),
            line: semaphore(),
            idle: Mutex::default(),
        }
    }

    pub(crate) fn dialect(&self) -> Dialect {
        match self.location {
            Location::Sqlite(_) => Dialect::Sqlite,
            Location::Postgres(_) => Dialect::Postgres,
        }
    }

    pub(crate) async fn session(self: &Arc<Self>) -> Outcome<Session> {
        let deadline = Instant::now() + self.timeout;
        let place = self.permit(&self.line, deadline).await?;
        self.lease(Some(place), deadline).await
    }

    /// A session for the one poll or the one writer, which pass the reads that are waiting.
    pub(crate) async fn urgent_session(self: &Arc<Self>) -> Outcome<Session> {
        self.lease(None, Instant::now() + self.timeout).await
    }

    /// Signals `heard` at every `NOTIFY` on `channel`, and whenever some may have been missed.
    /// Never returns.
    pub(crate) async fn listen(&self, channel: &str, heard: &Notify) {
        let Location::Postgres(cluster) = &self.location else {
            return std::future::pending().await;
        };
        loop {
            let Err(error) = postgres::listen(cluster, channel, heard, self.timeout).await;
            tracing::debug!(%error, "lost the store's notifications");
            sleep(Duration::from_secs(1)).await;
        }
    }

    /// For when they are likely to be dead, or to lead to the wrong server.
    pub(crate) fn drop_idle_connections(&self) {
        self.idle.lock().clear();
    }

    /// Waits for the sessions to end, and closes every connection.
    pub(crate) async fn close(&self) {
        let close = async {
            let _all = self.slots.acquire_many(self.size).await;
            self.slots.close();
            let idle = mem::take(&mut *self.idle.lock());
            for (_, connection) in idle {
                connection.close().await;
            }
        };
        let _ = timeout(self.timeout, close).await;
    }

    async fn lease(
        self: &Arc<Self>,
        place_in_line: Option<OwnedSemaphorePermit>,
        deadline: Instant,
    ) -> Outcome<Session> {
        let slot = self.permit(&self.slots, deadline).await?;
        let connection = match self.take_idle() {
            Some(connection) => connection,
            // Boxed, so that the future of every query stays small.
            None => Box::pin(self.connect(deadline)).await?,
        };
        Ok(Session {
            pool: self.clone(),
            lease: Some(Lease {
                connection,
                slot,
                place_in_line,
            }),
            patience: Patience::of(self.timeout),
            in_transaction: false,
            in_request: false,
        })
    }

    async fn permit(
        &self,
        semaphore: &Arc<Semaphore>,
        deadline: Instant,
    ) -> Outcome<OwnedSemaphorePermit> {
        let permit = timeout_at(deadline, semaphore.clone().acquire_owned()).await;
        permit
            .map_err(|_| Kind::Down.because("all of store.connections stayed busy"))?
            .map_err(|_| Kind::Other.because("it has been closed"))
    }

    fn take_idle(&self) -> Option<Connection> {
        let mut idle = self.idle.lock();
        idle.retain(|(used, connection)| used.elapsed() < MAX_IDLE && !connection.is_closed());
        idle.pop().map(|(_, connection)| connection)
    }

    fn give_back(&self, lease: Lease) {
        self.idle.lock().push((Instant::now(), lease.connection));
        drop((lease.slot, lease.place_in_line));
    }

    /// Tries until `deadline` for as long as the database may only be starting.
    async fn connect(&self, deadline: Instant) -> Outcome<Connection> {
        loop {
            match self.connect_once().await {
                Err(failure)
                    if matches!(failure.kind, Kind::Down | Kind::Locked)
                        && Instant::now() + RETRY_GAP < deadline =>
                {
                    sleep(RETRY_GAP).await;
                }
                outcome => return outcome,
            }
        }
    }

    async fn connect_once(&self) -> Outcome<Connection> {
        match &self.location {
            Location::Postgres(cluster) => postgres::Connection::open(cluster, self.timeout)
                .await
                .map(Connection::Postgres),
            Location::Sqlite(path) => {
                // SQLite would read a relative path that starts with "file:" as a URL.
                let path = std::path::absolute(path).map_err(|error| Kind::Other.because(error))?;
                let open = sqlite::Connection::open(path, self.mode, Patience::of(self.timeout));
                let opened = timeout(self.timeout, open).await;
                let opened = opened.map_err(|_| Failure::silence(self.timeout))?;
                opened.map(Connection::Sqlite)
            }
        }
    }
}

impl Session {
    pub(crate) fn dialect(&self) -> Dialect {
        self.pool.dialect()
    }

    pub(crate) async fn begin(&mut self, access: Access) -> Outcome<()> {
        self.in_transaction = true;
        self.run(Request::Begin(access)).await.map(drop)
    }

    /// If this fails, the transaction may still have committed.
    pub(crate) async fn commit(&mut self) -> Outcome<()> {
        self.script("COMMIT").await?;
        self.in_transaction = false;
        Ok(())
    }

    pub(crate) async fn query(&mut self, sql: &str, values: Vec<Value>) -> Outcome<Vec<Row>> {
        self.run(Request::Query(sql.into(), values)).await
    }

    /// The row of a query that must give one.
    pub(crate) async fn one(&mut self, sql: &str, values: Vec<Value>) -> Outcome<Row> {
        let row = self.query(sql, values).await?.pop();
        row.ok_or_else(|| Kind::Other.because("a row that it must have is missing"))
    }

    pub(crate) async fn finds(&mut self, sql: &str, values: Vec<Value>) -> Outcome<bool> {
        Ok(!self.query(sql, values).await?.is_empty())
    }

    pub(crate) async fn script(&mut self, script: &str) -> Outcome<()> {
        self.run(Request::Script(script.into())).await.map(drop)
    }

    /// Ends the session and closes its connection, with the idle ones, which go the same way.
    pub(crate) fn abandon(&mut self) {
        self.pool.drop_idle_connections();
        if let Some(lease) = self.lease.take() {
            tokio::spawn(lease.abandon(self.in_transaction));
        }
    }

    async fn run(&mut self, request: Request) -> Outcome<Vec<Row>> {
        let ended = || Kind::Other.because("the transaction has already failed");
        let connection = &self.lease.as_ref().ok_or_else(ended)?.connection;
        self.in_request = true;
        let answer = timeout(self.patience.answer, connection.run(request, self.patience)).await;
        self.in_request = false;
        let outcome = answer.unwrap_or_else(|_| Err(Failure::silence(self.patience.answer)));
        match outcome.as_ref().map_err(|failure| failure.kind) {
            Ok(_) => {}
            Err(Kind::Down | Kind::Standby) => self.abandon(),
            Err(_) => self.end(),
        }
        outcome
    }

    /// A connection that was left in mid-work is settled rather than closed, so that callers who
    /// give up cannot make the pool reconnect again and again.
    fn end(&mut self) {
        let Some(lease) = self.lease.take() else {
            return;
        };
        if !self.in_transaction && !self.in_request {
            return self.pool.give_back(lease);
        }
        let (pool, in_transaction) = (self.pool.clone(), self.in_transaction);
        let settle = async move {
            let request = Request::Script(
                if in_transaction {
                    "ROLLBACK"
                } else {
                    "SELECT 1"
                }
                .into(),
            );
            let settle = lease.connection.run(request, Patience::of(pool.timeout));
            match timeout(pool.timeout, settle).await {
                Ok(Ok(_)) => pool.give_back(lease),
                _ => lease.abandon(in_transaction).await,
            }
        };
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(settle);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.end();
    }
}

impl Lease {
    async fn abandon(self, in_transaction: bool) {
        match self.connection {
            // The slot is kept until the thread ends, so that a stuck disk cannot multiply threads.
            Connection::Sqlite(connection) => {
                connection.interrupt();
                connection.close().await;
            }
            // The server limits a transaction itself. And a cancelled commit would stop waiting for
            // the synchronous standby, and show rows that a failover can lose.
            Connection::Postgres(_) if in_transaction => {}
            Connection::Postgres(connection) => connection.cancel().await,
        }
    }
}

impl Connection {
    async fn run(&self, request: Request, patience: Patience) -> Outcome<Vec<Row>> {
        match self {
            Self::Sqlite(connection) => connection.run(request, patience).await,
            Self::Postgres(connection) => connection.run(request, patience).await,
        }
    }

    fn is_closed(&self) -> bool {
        matches!(self, Self::Postgres(connection) if connection.is_closed())
    }

    async fn close(self) {
        match self {
            Self::Sqlite(connection) => connection.close().await,
            Self::Postgres(connection) => connection.close().await,
        }
    }
}

/// Less than firewalls take to forget a connection.
const MAX_IDLE: Duration = Duration::from_secs(60);
const RETRY_GAP: Duration = Duration::from_millis(100);
