//! The sessions of one connection to a token.

use std::time::Duration;

use cryptoki::object::{Attribute, ObjectHandle};
use cryptoki::session::{Session, SessionState};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::fault::Fault;
use crate::{Error, watchdog};

/// How long a call waits for its turn before the token counts as hung.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

pub(super) fn busy() -> Error {
    Error::Device(format!("the PKCS#11 token has been busy for {PATIENCE:?}"))
}

pub(super) struct Pool {
    /// Numbers the connections. An object handle means nothing in another epoch.
    pub(super) epoch: u64,
    /// The state of every session, for as long as the login lasts.
    state: SessionState,
    idle: Mutex<Vec<Session>>,
    returned: Condvar,
}

impl Pool {
    pub(super) fn new(epoch: u64, state: SessionState, sessions: Vec<Session>) -> Self {
        Self {
            epoch,
            state,
            idle: Mutex::new(sessions),
            returned: Condvar::new(),
        }
    }

    /// Gives `job` a session of its own.
    pub(super) fn lend<T>(
        &self,
        job: impl FnOnce(&Lease<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let session = {
            let mut idle = self.idle.lock();
            self.returned
                .wait_while_for(&mut idle, |idle| idle.is_empty(), PATIENCE);
            idle.pop().ok_or_else(|| Fault::Final(busy()))?
        };
        let call = watchdog::enter();
        let result = job(&Lease {
            session: &session,
            pool: self,
        });
        drop(call);
        let mut idle = self.idle.lock();
        idle.push(session);
        self.returned.notify_one();
        // Or a busy worker would take it straight back, and starve whoever waits.
        MutexGuard::unlock_fair(idle);
        result
    }
}

/// A session on loan.
pub(super) struct Lease<'a> {
    pub(super) session: &'a Session,
    pool: &'a Pool,
}

impl Lease<'_> {
    pub(super) fn epoch(&self) -> u64 {
        self.pool.epoch
    }

    /// Checks that the token is there and has not logged us out.
    pub(super) fn check(&self) -> Result<(), Fault> {
        match self.session.get_session_info().map_err(Fault::from) {
            Ok(info) if info.session_state() == self.pool.state => Ok(()),
            Ok(_) => Err(Fault::Lost("it ended the login".into())),
            Err(Fault::Refused(cause) | Fault::Forbidden(cause)) => Err(Fault::Lost(cause)),
            Err(fault) => Err(fault),
        }
    }

    pub(super) fn find(&self, template: &[Attribute]) -> Result<Vec<ObjectHandle>, Fault> {
        let objects = self.session.find_objects(template)?;
        if objects.is_empty() {
            // Without a login, private objects are hidden and no error is raised.
            self.check()?;
        }
        Ok(objects)
    }

    /// The only object that matches; `what` names it in errors.
    pub(super) fn find_one(
        &self,
        template: &[Attribute],
        what: &str,
    ) -> Result<ObjectHandle, Fault> {
        let count = match self.find(template)?[..] {
            [object] => return Ok(object),
            [] => "no",
            _ => "more than one",
        };
        Err(Fault::configuration(format!(
            "the PKCS#11 token has {count} {what}"
        )))
    }
}
