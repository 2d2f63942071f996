//! A client's connections to one server: one for each call under way, so that none waits for another.

use std::io::{self, ErrorKind};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fault::Fault;
use super::frame::Frame;
use crate::Error;

/// Makes a connection.
pub(super) type Dial = Arc<dyn Fn() -> io::Result<Connection> + Send + Sync>;

pub(super) struct Link {
    /// What errors call the server.
    peer: &'static str,
    dial: Dial,
    /// The most recently used is last, and its server thread the warmest.
    idle: Mutex<Vec<Connection>>,
}

impl Link {
    pub(super) fn new(peer: &'static str, dial: Dial) -> Self {
        Self {
            peer,
            dial,
            idle: Mutex::default(),
        }
    }

    /// The same way to the server, with connections of its own.
    pub(super) fn another(&self) -> Self {
        Self::new(self.peer, self.dial.clone())
    }

    pub(super) fn call<T: DeserializeOwned>(&self, request: &impl Serialize) -> Result<T, Error> {
        self.call_within(PATIENCE, request)
    }

    pub(super) fn call_within<T: DeserializeOwned>(
        &self,
        patience: Duration,
        request: &impl Serialize,
    ) -> Result<T, Error> {
        // A request that could not be sent was not run, so a newer life of the server may take it.
        let connection = match self.send_if_idle(patience, request) {
            Some(connection) => Ok(connection),
            None => (self.dial)().and_then(|new| new.send(patience, request)),
        };
        let reply = connection.and_then(|connection| self.finish(connection));
        reply.map_err(|error| self.explain(&error))?
    }

    /// As `call_within`, but it gives `None` rather than make a connection.
    pub(super) fn try_call<T: DeserializeOwned>(
        &self,
        patience: Duration,
        request: &impl Serialize,
    ) -> io::Result<Option<Result<T, Error>>> {
        let connection = self.send_if_idle(patience, request);
        connection.map(|sent| self.finish(sent)).transpose()
    }

    fn send_if_idle(&self, patience: Duration, request: &impl Serialize) -> Option<Connection> {
        loop {
            let connection = self.idle.lock().pop()?;
            match connection.send(patience, request) {
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {}
                sent => return sent.ok(),
            }
        }
    }

    /// After any failure the connection is dropped, so a late reply never meets another request.
    fn finish<T: DeserializeOwned>(
        &self,
        mut connection: Connection,
    ) -> io::Result<Result<T, Error>> {
        let reply: Result<T, Fault> = connection.receive()?;
        self.idle.lock().push(connection);
        Ok(reply.map_err(|fault| Error::from(&fault)))
    }

    fn explain(&self, error: &io::Error) -> Error {
        let peer = self.peer;
        Error::Device(match error.kind() {
            ErrorKind::WouldBlock => format!("the {peer} does not answer"),
            ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
                format!("the {peer} has stopped, and is not back yet; see the server's log")
            }
            _ => format!("cannot use the {peer}: {error}"),
        })
    }
}

pub(super) struct Connection {
    socket: UnixStream,
    frame: Frame,
    /// The socket's timeout, which is set only when it changes.
    patience: Duration,
}

impl Connection {
    pub(super) fn new(socket: UnixStream) -> io::Result<Self> {
        let mut connection = Self {
            socket,
            frame: Frame::default(),
            patience: Duration::ZERO,
        };
        connection.wait_at_most(GREETING_TIME)?;
        Ok(connection)
    }

    pub(super) fn send(mut self, patience: Duration, message: &impl Serialize) -> io::Result<Self> {
        self.wait_at_most(patience)?;
        self.frame.encode(message)?;
        self.frame.send(&self.socket)?;
        Ok(self)
    }

    pub(super) fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        self.frame.receive(&self.socket)?;
        let message = self.frame.decode();
        self.frame.wipe();
        message
    }

    fn wait_at_most(&mut self, patience: Duration) -> io::Result<()> {
        if self.patience != patience {
            self.socket.set_read_timeout(Some(patience))?;
            self.socket.set_write_timeout(Some(patience))?;
            self.patience = patience;
        }
        Ok(())
    }
}

pub(super) const GREETING_TIME: Duration = Duration::from_secs(5);
/// A last resort: the supervisor kills a hung process sooner, which ends its calls.
const PATIENCE: Duration = Duration::from_secs(120);
