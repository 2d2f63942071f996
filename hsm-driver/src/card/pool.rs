//! What the callers and the cards' threads share: the queue of jobs, and each card's health.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use kemd_core::SharedSecret;
use parking_lot::{Condvar, Mutex};

use super::key::CardKey;
use crate::{DeviceHealth, Error};

/// The lock is never held while a bus is in use, so a hung card holds up nobody else.
pub(super) struct Pool {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// Empty while no card is healthy. Its length is bounded by the callers, who each wait.
    jobs: VecDeque<Job>,
    cards: Vec<CardState>,
    closed: bool,
}

#[derive(Default)]
struct CardState {
    health: DeviceHealth,
    /// Callers waiting for a self-test. Empty unless the card is healthy.
    self_tests: Vec<Sender<()>>,
}

/// What a card's thread should do next.
pub(super) enum Task {
    Job(Job),
    /// Test the card, and answer if it passes.
    SelfTest(Sender<()>),
    Close,
}

impl Pool {
    pub(super) fn new(cards: usize) -> Self {
        let card = |index| {
            let mut card = CardState::default();
            card.health.name = format!("card{index}");
            card
        };
        Self {
            state: Mutex::new(State {
                jobs: VecDeque::new(),
                cards: (0..cards).map(card).collect(),
                closed: false,
            }),
            changed: Condvar::new(),
        }
    }

    /// Queues the jobs, or drops them if no card is healthy.
    pub(super) fn submit(&self, jobs: Vec<Job>) {
        let mut state = self.state.lock();
        if state.any_healthy() {
            state.jobs.extend(jobs);
            self.wake();
        }
    }

    /// Has each card test itself, and waits.
    pub(super) fn self_test(&self) -> Result<(), Error> {
        let request = |card: &mut CardState| {
            let (passed, outcome) = mpsc::channel();
            if card.health.healthy {
                card.self_tests.push(passed);
            }
            outcome
        };
        let outcomes: Vec<_> = self.state.lock().cards.iter_mut().map(request).collect();
        self.wake();
        match outcomes.iter().position(|outcome| outcome.recv().is_err()) {
            None => Ok(()),
            Some(card) => {
                let DeviceHealth { name, detail, .. } = &self.health()[card];
                Err(Error::Device(format!("{name} is not working: {detail}")))
            }
        }
    }

    pub(super) fn health(&self) -> Vec<DeviceHealth> {
        let state = self.state.lock();
        state.cards.iter().map(|card| card.health.clone()).collect()
    }

    pub(super) fn wake(&self) {
        self.changed.notify_all();
    }

    pub(super) fn close(&self) {
        self.state.lock().closed = true;
        self.wake();
    }

    /// The card's next task. Waits up to `patience` for one, or until woken.
    pub(super) fn next_task(&self, card: usize, patience: Duration) -> Option<Task> {
        let mut state = self.state.lock();
        state.take_task(card).or_else(|| {
            self.changed.wait_for(&mut state, patience);
            state.take_task(card)
        })
    }

    /// Waits for `time`. False if the pool is closed.
    pub(super) fn rest(&self, time: Duration) -> bool {
        let mut state = self.state.lock();
        let is_open = |state: &mut State| !state.closed;
        self.changed.wait_while_for(&mut state, is_open, time);
        !state.closed
    }

    pub(super) fn report(&self, card: usize, update: impl FnOnce(&mut DeviceHealth)) {
        update(&mut self.state.lock().cards[card].health);
    }

    /// Takes a card out of service. Its jobs get one more chance, if another card is healthy.
    pub(super) fn withdraw(&self, card: usize, detail: String, unfinished: VecDeque<Job>) {
        let mut state = self.state.lock();
        let CardState { health, self_tests } = &mut state.cards[card];
        (health.healthy, health.detail, health.slots_used) = (false, detail, 0);
        self_tests.clear();

        for mut job in unfinished.into_iter().rev().filter(|job| !job.retried) {
            job.retried = true;
            state.jobs.push_front(job);
        }
        if !state.any_healthy() {
            state.jobs.clear();
        }
        self.wake();
    }
}

impl State {
    fn any_healthy(&self) -> bool {
        self.cards.iter().any(|card| card.health.healthy)
    }

    fn take_task(&mut self, card: usize) -> Option<Task> {
        if self.closed {
            return Some(Task::Close);
        }
        let self_test = self.cards[card].self_tests.pop().map(Task::SelfTest);
        self_test.or_else(|| self.jobs.pop_front().map(Task::Job))
    }
}

/// One ciphertext of the right length. Dropping it unanswered fails it.
pub(super) struct Job {
    pub(super) key: Arc<CardKey>,
    pub(super) ciphertext: Vec<u8>,
    /// Its place in the caller's batch.
    index: usize,
    reply: Sender<(usize, Box<SharedSecret>)>,
    retried: bool,
}

impl Job {
    pub(super) fn new(
        key: Arc<CardKey>,
        ciphertext: &[u8],
        index: usize,
        reply: Sender<(usize, Box<SharedSecret>)>,
    ) -> Result<Self, Error> {
        key.algorithm.check_ciphertext(ciphertext)?;
        Ok(Self {
            key,
            ciphertext: ciphertext.to_vec(),
            index,
            reply,
            retried: false,
        })
    }

    pub(super) fn answer(self, secret: Box<SharedSecret>) {
        // The caller listens until all its jobs are gone, unless it has panicked.
        let _ = self.reply.send((self.index, secret));
    }
}
