//! A connection to SQLite, on a thread of its own.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{ErrorCode, InterruptHandle, OpenFlags, ffi};
use tokio::sync::oneshot;

use super::failure::{Failure, Kind, Outcome};
use super::request::{Access, Patience, Request, milliseconds};
use super::value::{Row, Value};

pub(super) struct Connection {
    jobs: mpsc::Sender<Job>,
    interrupt: InterruptHandle,
    /// Its sender is dropped once the file is closed.
    closed: oneshot::Receiver<()>,
}

type Job = (Request, Patience, oneshot::Sender<Outcome<Vec<Row>>>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Read,
    /// Reads, but first rolls back a journal that a crash has left.
    Recover,
    Write,
}

impl Connection {
    /// The file must exist.
    pub(super) async fn open(path: PathBuf, mode: Mode, patience: Patience) -> Outcome<Self> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        let (opened, opening) = oneshot::channel();
        let (closing, closed) = oneshot::channel();
        let serve = move || {
            let _closing = closing;
            let connection = match open(&path, mode) {
                Ok(connection) => connection,
                Err(error) => return drop(opened.send(Err(error))),
            };
            let _ = opened.send(Ok(connection.get_interrupt_handle()));
            for (request, patience, reply) in inbox {
                let _ = reply.send(run(&connection, request, patience).map_err(Failure::from));
            }
        };
        let thread = std::thread::Builder::new().name("sqlite".into());
        thread
            .spawn(serve)
            .map_err(|error| Kind::Other.because(error))?;
        let connection = Self {
            jobs,
            interrupt: opening.await.map_err(|_| stopped())??,
            closed,
        };
        if mode == Mode::Write {
            connection
                .run(Request::Script(SETUP.into()), patience)
                .await?;
        }
        Ok(connection)
    }

    pub(super) async fn run(&self, request: Request, patience: Patience) -> Outcome<Vec<Row>> {
        let (reply, answer) = oneshot::channel();
        let sent = self.jobs.send((request, patience, reply));
        sent.map_err(|_| stopped())?;
        answer.await.map_err(|_| stopped())?
    }

    /// Stops whatever it is doing, unless that is waiting for the disk.
    pub(super) fn interrupt(&self) {
        self.interrupt.interrupt();
    }

    pub(super) async fn close(self) {
        drop(self.jobs);
        let _ = self.closed.await;
    }
}

fn open(path: &std::path::Path, mode: Mode) -> rusqlite::Result<rusqlite::Connection> {
    let access = match mode {
        Mode::Read => OpenFlags::SQLITE_OPEN_READ_ONLY,
        Mode::Recover | Mode::Write => OpenFlags::SQLITE_OPEN_READ_WRITE,
    };
    let connection =
        rusqlite::Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.set_prepared_statement_cache_capacity(32);
    Ok(connection)
}

fn run(
    connection: &rusqlite::Connection,
    request: Request,
    patience: Patience,
) -> rusqlite::Result<Vec<Row>> {
    connection.busy_timeout(Duration::from_millis(milliseconds(patience.lock)))?;
    let script = match &request {
        Request::Query(sql, values) => return query(connection, sql, values),
        Request::Script(script) => script,
        Request::Begin(Access::Snapshot) => "BEGIN",
        Request::Begin(Access::Write) => "BEGIN IMMEDIATE",
    };
    connection.execute_batch(script).map(|()| Vec::new())
}

fn query(
    connection: &rusqlite::Connection,
    sql: &str,
    values: &[Value],
) -> rusqlite::Result<Vec<Row>> {
    let mut statement = connection.prepare_cached(sql)?;
    // To SQLite, `$2` is a name, whose index depends on where it first appears.
    for (number, value) in (1..).zip(values) {
        let value = match value {
            Value::Null => ValueRef::Null,
            Value::Integer(integer) => ValueRef::Integer(*integer),
            Value::Text(text) => ValueRef::Text(text.as_bytes()),
            Value::Blob(blob) => ValueRef::Blob(blob),
        };
        statement.raw_bind_parameter(&*format!("${number}"), value)?;
    }
    let width = statement.column_count();
    let row = |row: &rusqlite::Row<'_>| {
        let columns = (0..width).map(|index| row.get_ref(index).map(owned));
        columns.collect::<Result<_, _>>().map(Row::new)
    };
    statement.raw_query().mapped(row).collect()
}

fn owned(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
        ValueRef::Integer(integer) => Value::Integer(integer),
        ValueRef::Text(text) => Value::Text(String::from_utf8_lossy(text).into()),
        ValueRef::Blob(blob) => Value::Blob(blob.into()),
    }
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        let code = match &error {
            rusqlite::Error::SqlInputError { error, .. } => Some(error),
            other => other.sqlite_error(),
        };
        let kind = match code.map(|it| (it.code, it.extended_code.get())) {
            // A spent quota, or no room for the log's index, shows only as a failed write.
            Some((ErrorCode::DiskFull, _))
            | Some((_, ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_SHMSIZE)) => Kind::Full,
            Some((ErrorCode::DatabaseBusy, _)) => Kind::Locked,
            // Our statements are fixed, so one that does not compile names something that is gone.
            Some((_, ffi::SQLITE_ERROR)) => Kind::Missing,
            _ => Kind::Other,
        };
        kind.because(error)
    }
}

fn stopped() -> Failure {
    Kind::Other.because("SQLite's thread has stopped")
}

/// `secure_delete` zeroes what is deleted, but not the copies that rebalancing leaves in a b-tree
/// page. With 512-byte pages at most 477 bytes of a row lie in one. A record, its tag and any public
/// key are longer than that, so the wrapped key is always in overflow pages, which never move.
const SETUP: &str = "
    PRAGMA page_size = 512;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA wal_autocheckpoint = 8000;
    PRAGMA cache_size = -512;";
