//! The thread that feeds one card, watches it and brings it back after a fault.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::bus::CardDevice;
use super::fault::Fault;
use super::job::Job;
use super::pool::Pool;
use super::sealed::Ticket;
use super::self_test::KnownAnswer;
use super::session::Session;
use crate::Error;

#[derive(Clone)]
pub(super) struct Worker {
    /// The card's place in the pool.
    pub(super) index: usize,
    pub(super) device: CardDevice,
    pub(super) timeout: Duration,
    pub(super) answers: Arc<[KnownAnswer]>,
    pub(super) tickets: Arc<[Ticket]>,
    pub(super) pool: Arc<Pool>,
}

impl Worker {
    /// Makes the first attempt to bring the card up, then leaves it to a new thread.
    pub(super) fn start(self, was_there: bool) -> Result<JoinHandle<()>, Error> {
        let session = match self.bring_up() {
            Ok(session) => Some(session),
            Err(fault) if fault.is_misconfiguration() && !was_there => {
                let device = self.device.to_string();
                return Err(Error::Configuration(format!("card {device:?}: {fault}")));
            }
            Err(fault) => {
                self.withdraw(&fault, VecDeque::new());
                None
            }
        };
        thread::Builder::new()
            .name(format!("card{}", self.index))
            .spawn(move || self.run(session))
            .map_err(|error| Error::Device(format!("cannot start a card's thread: {error}")))
    }

    fn run(self, mut first: Option<Session>) {
        while let Some(mut session) = first.take().or_else(|| self.recover()) {
            match session.serve() {
                Ok(()) => break,
                Err(fault) => self.withdraw(&fault, session.jobs),
            }
        }
        self.leave("the driver is closed".into(), VecDeque::new());
    }

    /// Tries until the card is back in service, or the pool is closed.
    fn recover(&self) -> Option<Session> {
        let mut delay = FIRST_RETRY;
        while self.pool.rest(delay) {
            match self.bring_up() {
                Ok(session) => return Some(session),
                Err(fault) => self.withdraw(&fault, VecDeque::new()),
            }
            delay = LONGEST_RETRY.min(2 * delay);
        }
        None
    }

    fn bring_up(&self) -> Result<Session, Fault> {
        let session = Session::begin(self.clone())?;
        tracing::info!(card = self.index, device = ?self.device.to_string(), "card in service");
        session.announce();
        Ok(session)
    }

    fn withdraw(&self, fault: &Fault, unfinished: VecDeque<Job>) {
        tracing::warn!(card = self.index, %fault, "card out of service");
        self.pool.report(self.index, |health| health.faults += 1);
        self.leave(fault.to_string(), unfinished);
    }

    fn leave(&self, trouble: String, unfinished: VecDeque<Job>) {
        let detail = format!("{}: {trouble}", self.device);
        self.pool.withdraw(self.index, detail, trouble, unfinished);
    }
}

const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
