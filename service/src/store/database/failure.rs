//! What went wrong in a database, in terms that are the same for both.

use std::fmt;
use std::time::Duration;

use crate::model::error::{Error, Reason};

pub(crate) type Outcome<T> = Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) kind: Kind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Not reachable, starting, or out of connections.
    Down,
    /// Another transaction held a lock for too long.
    Locked,
    /// The server is a standby.
    Standby,
    /// The disk is full.
    Full,
    /// The role lacks a privilege.
    Denied,
    /// A table or column is missing.
    Missing,
    Other,
}

impl Kind {
    pub(crate) fn because(self, message: impl fmt::Display) -> Failure {
        Failure {
            kind: self,
            message: message.to_string(),
        }
    }
}

impl Failure {
    pub(crate) fn silence(waited: Duration) -> Self {
        let waited = humantime::format_duration(Duration::from_millis(waited.as_millis() as u64));
        Kind::Down.because(format!("no answer within {waited}"))
    }

    pub(crate) fn standby() -> Self {
        Kind::Standby.because("the server is a standby, which may lag; name the primary in the URL")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let error = Reason::StoreUnavailable.because(format!("the key store failed: {failure}"));
        error.retry_after(Duration::from_millis(500))
    }
}
