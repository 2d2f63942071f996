//! What the callers and the cards' threads share: the queues of work, and each card's state.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use kemd_core::{Algorithm, SharedSecret};
use parking_lot::{Condvar, Mutex};

use super::abilities::{Abilities, Need};
use super::job::{Job, Order};
use super::key::CardKey;
use super::registers::OPCODE_GENERATE_BYTES;
use crate::{DeviceHealth, Error, Item};

/// The lock is never held while a bus is in use, so a hung card holds up nobody else.
pub(super) struct Pool {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// These hold only what a healthy card can do. They are bounded by the callers, who each wait.
    jobs: VecDeque<Job>,
    orders: VecDeque<Order>,
    cards: Vec<CardState>,
    closed: bool,
}

#[derive(Default)]
struct CardState {
    health: DeviceHealth,
    /// As of when it was last in service.
    abilities: Option<Abilities>,
    /// What is wrong with it, fit for a caller to read.
    trouble: Option<String>,
    /// Callers waiting for a self-test. Empty unless the card is healthy.
    self_tests: Vec<Sender<()>>,
}

/// What a card's thread should do next.
pub(super) enum Task {
    Job(Job),
    Generate(Order),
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
                orders: VecDeque::new(),
                cards: (0..cards).map(card).collect(),
                closed: false,
            }),
            changed: Condvar::new(),
        }
    }

    /// Decapsulates each item with its key, and waits.
    pub(super) fn decapsulate(
        &self,
        keys: &[Result<Arc<CardKey>, Error>],
        items: &[Item<'_>],
    ) -> Vec<Result<SharedSecret, Error>> {
        let (reply, replies) = mpsc::channel();
        let (mut jobs, mut answers) = (Vec::new(), vec![None; items.len()]);
        for (index, (key, item)) in keys.iter().zip(items).enumerate() {
            let Ok(key) = key else { continue };
            match Job::new(key.clone(), item.ciphertext, index, reply.clone()) {
                Ok(job) => jobs.push(job),
                Err(refusal) => answers[index] = Some(Err(refusal)),
            }
        }
        drop(reply);

        // Grouped by key, a batch loads each key once, however few slots there are.
        jobs.sort_by_key(|job| Arc::as_ptr(&job.key));
        self.update(|state| state.jobs.extend(jobs));
        // This ends when every job has been answered, or dropped for want of a card.
        for (index, answer) in replies {
            answers[index] = Some(answer);
        }
        let results = keys.iter().zip(answers).map(|pair| match pair {
            (Err(unknown), _) => Err(unknown.clone()),
            (Ok(key), None) => Err(self.unavailable(key.need)),
            (Ok(_), Some(answer)) => answer.map(|secret| SharedSecret::clone(&secret)),
        });
        results.collect()
    }

    /// Has a card make a sealed key, and waits. Gives the public key, followed by the blob.
    pub(super) fn generate(
        &self,
        algorithm: Algorithm,
        need: Need,
        input: [u8; OPCODE_GENERATE_BYTES],
    ) -> Result<Vec<u8>, Error> {
        // A card that drops the order is no longer able, so each attempt goes to another.
        let cards = self.state.lock().cards.len();
        let attempt = |_| {
            let (reply, made) = mpsc::channel();
            let order = Order {
                algorithm,
                need,
                input,
                reply,
            };
            self.update(|state| state.orders.push_back(order));
            made.recv().ok()
        };
        (0..cards)
            .find_map(attempt)
            .ok_or_else(|| self.unavailable(need))
    }

    /// Whether a card has the set, or might have, since it has never been in service.
    pub(super) fn may_have(&self, set: u32) -> bool {
        let may_have = |card: &CardState| card.abilities.is_none_or(|known| known.has_set(set));
        self.state.lock().cards.iter().any(may_have)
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

    /// Puts a card in service, or changes what it does there.
    pub(super) fn admit(
        &self,
        card: usize,
        abilities: Abilities,
        detail: String,
        trouble: Option<String>,
    ) {
        self.update(|state| {
            let card = &mut state.cards[card];
            card.health.resets += u64::from(!card.health.healthy && card.health.faults > 0);
            (card.health.healthy, card.health.detail) = (true, detail);
            (card.abilities, card.trouble) = (Some(abilities), trouble);
        });
    }

    /// Takes a card out of service. Its jobs get one more chance, if another card can do them.
    pub(super) fn withdraw(
        &self,
        card: usize,
        detail: String,
        trouble: String,
        unfinished: VecDeque<Job>,
    ) {
        self.update(|state| {
            let card = &mut state.cards[card];
            let health = &mut card.health;
            (health.healthy, health.detail, health.slots_used) = (false, detail, 0);
            card.trouble = Some(trouble);
            card.self_tests.clear();

            for mut job in unfinished.into_iter().rev().filter(|job| !job.retried) {
                job.retried = true;
                state.jobs.push_front(job);
            }
        });
    }

    /// Makes a change, then drops whatever work no card can do.
    fn update(&self, change: impl FnOnce(&mut State)) {
        let state = &mut *self.state.lock();
        change(state);
        let can_do = |need| state.cards.iter().any(|card| card.can_do(need));
        state.jobs.retain(|job| can_do(job.key.need));
        state.orders.retain(|order| can_do(order.need));
        self.wake();
    }

    fn unavailable(&self, need: Need) -> Error {
        let mut message = String::from("no card is in service for this key");
        if let Some(domain) = need.domain {
            message += &format!(" of domain {domain}");
        }
        for card in &self.state.lock().cards {
            let lacks_set = card.abilities.is_some_and(|it| !it.has_set(need.set));
            let lacking = lacks_set.then_some("it was built without this parameter set");
            if let Some(trouble) = lacking.or(card.trouble.as_deref()) {
                message += &format!("; {}: {trouble}", card.health.name);
            }
        }
        Error::Device(message)
    }
}

impl State {
    fn take_task(&mut self, card: usize) -> Option<Task> {
        let card = &mut self.cards[card];
        if self.closed {
            Some(Task::Close)
        } else if let Some(passed) = card.self_tests.pop() {
            Some(Task::SelfTest(passed))
        } else if let Some(place) = self.orders.iter().position(|it| card.can_do(it.need)) {
            self.orders.remove(place).map(Task::Generate)
        } else {
            let place = self.jobs.iter().position(|it| card.can_do(it.key.need))?;
            self.jobs.remove(place).map(Task::Job)
        }
    }
}

impl CardState {
    fn can_do(&self, need: Need) -> bool {
        self.health.healthy && self.abilities.is_some_and(|abilities| abilities.meet(need))
    }
}
