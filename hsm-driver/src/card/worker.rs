//! The thread that feeds one card, watches it and brings it back after a fault.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::bus::CardDevice;
use super::fault::Fault;
use super::key::CardKey;
use super::pool::{Job, Pool, Task};
use super::protocol::Card;
use super::self_test::KnownAnswer;
use super::slots::Slots;
use crate::Error;

#[derive(Clone)]
pub(super) struct Worker {
    /// The card's place in the pool.
    pub(super) index: usize,
    pub(super) device: CardDevice,
    pub(super) timeout: Duration,
    pub(super) answers: Arc<[KnownAnswer]>,
    pub(super) pool: Arc<Pool>,
}

impl Worker {
    /// Makes the first attempt to bring the card up, then leaves it to a new thread.
    pub(super) fn start(self, was_there: bool) -> Result<JoinHandle<()>, Error> {
        let session = match self.bring_up(false) {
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
        let detail = format!("{}: the driver is closed", self.device);
        self.pool.withdraw(self.index, detail, VecDeque::new());
    }

    /// Tries until the card is back in service, or the pool is closed.
    fn recover(&self) -> Option<Session> {
        let mut delay = FIRST_RETRY;
        while self.pool.rest(delay) {
            match self.bring_up(true) {
                Ok(session) => return Some(session),
                Err(fault) => self.withdraw(&fault, VecDeque::new()),
            }
            delay = LONGEST_RETRY.min(2 * delay);
        }
        None
    }

    fn bring_up(&self, after_fault: bool) -> Result<Session, Fault> {
        let card = Card::connect(&self.device, self.timeout)?;
        let mut session = Session {
            worker: self.clone(),
            slots: Slots::new(card.slots()),
            jobs: VecDeque::new(),
            card,
        };
        session.self_test()?;

        tracing::info!(card = self.index, device = ?self.device.to_string(), "card in service");
        self.pool.report(self.index, |health| {
            health.healthy = true;
            health.detail = format!("{}, {} lanes", self.device, session.card.lanes());
            health.slots = session.card.slots() as usize;
            health.resets += u64::from(after_fault);
        });
        Ok(session)
    }

    fn withdraw(&self, fault: &Fault, unfinished: VecDeque<Job>) {
        tracing::warn!(card = self.index, %fault, "card out of service");
        let detail = format!("{}: {fault}", self.device);
        self.pool.report(self.index, |health| health.faults += 1);
        self.pool.withdraw(self.index, detail, unfinished);
    }
}

/// A card in service, and what it holds.
struct Session {
    worker: Worker,
    card: Card,
    slots: Slots,
    /// Taken from the pool and not yet answered, oldest first.
    jobs: VecDeque<Job>,
}

impl Session {
    /// Works until the pool is closed.
    fn serve(&mut self) -> Result<(), Fault> {
        loop {
            self.wipe_unloaded_keys()?;
            if self.jobs.len() == self.card.capacity() {
                self.finish_oldest()?;
            }
            let idle = self.jobs.is_empty();
            let patience = if idle { HEARTBEAT } else { Duration::ZERO };
            match self.worker.pool.next_task(self.worker.index, patience) {
                Some(Task::Job(job)) => self.begin(job)?,
                Some(Task::SelfTest(passed)) => {
                    self.finish_all()?;
                    self.self_test()?;
                    // The caller stops listening at the first card that fails.
                    let _ = passed.send(());
                }
                Some(Task::Close) => return Ok(()),
                None if idle => _ = self.card.status()?,
                None => self.finish_oldest()?,
            }
        }
    }

    fn begin(&mut self, job: Job) -> Result<(), Fault> {
        let sent = (self.slot_for(&job.key))
            .and_then(|slot| self.card.send(slot, &job.key, &job.ciphertext));
        // Even if that failed, so that the job can go to another card.
        self.jobs.push_back(job);
        sent
    }

    fn finish_oldest(&mut self) -> Result<(), Fault> {
        let secret = self.card.collect(&self.jobs[0].key)?;
        let Worker { pool, index, .. } = &self.worker;
        pool.report(*index, |health| health.decapsulations += 1);
        let job = self.jobs.pop_front().expect("it has just been read");
        job.answer(secret);
        Ok(())
    }

    fn finish_all(&mut self) -> Result<(), Fault> {
        (0..self.jobs.len()).try_for_each(|_| self.finish_oldest())
    }

    fn slot_for(&mut self, key: &Arc<CardKey>) -> Result<u32, Fault> {
        if let Some(slot) = self.slots.find(key) {
            return Ok(slot);
        }
        self.finish_all()?;
        let slot = self.slots.assign(key);
        self.card.load(slot, key)?;
        self.report_slots();
        Ok(slot)
    }

    fn wipe_unloaded_keys(&mut self) -> Result<(), Fault> {
        while let Some(slot) = self.slots.release_unloaded() {
            self.finish_all()?;
            self.card.wipe(slot)?;
            self.report_slots();
        }
        Ok(())
    }

    fn self_test(&mut self) -> Result<(), Fault> {
        for answer in self.worker.answers.clone().iter() {
            let key = Arc::new(answer.key.clone());
            let slot = self.slot_for(&key)?;
            for (ciphertext, expected) in &answer.cases {
                self.card.send(slot, &key, ciphertext)?;
                if self.card.collect(&key)?.as_bytes() != expected.as_bytes() {
                    return Err(Fault::SelfTest(key.algorithm));
                }
            }
            drop(key);
            self.wipe_unloaded_keys()?;
        }
        Ok(())
    }

    fn report_slots(&self) {
        let Worker { pool, index, .. } = &self.worker;
        pool.report(*index, |health| health.slots_used = self.slots.used());
    }
}

/// How often an idle card is checked.
const HEARTBEAT: Duration = Duration::from_millis(500);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
