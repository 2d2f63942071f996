//! One card in service: its slots, its pending jobs and its enrolment.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use kemd_core::{Backend, EncapsulationKey};
use kemd_formats::Fingerprint;

use super::abilities::ML_KEM;
use super::fault::Fault;
use super::job::{Job, Order};
use super::key::{CardKey, public_hash};
use super::lizard::{self, Replay};
use super::pool::Task;
use super::protocol::Card;
use super::registers as reg;
use super::sealed::Blob;
use super::slots::Slots;
use super::worker::Worker;
use crate::Error;

pub(super) struct Session {
    worker: Worker,
    card: Card,
    slots: Slots,
    /// Taken from the pool and not yet answered, oldest first.
    pub(super) jobs: VecDeque<Job>,
    /// Kept until the session is dropped, so that its caller finds the card already withdrawn.
    failed_order: Option<Order>,
    /// Why it cannot make or use sealed keys, though there are tickets.
    trouble: Option<String>,
}

impl Session {
    /// Resets, enrols and tests the card.
    pub(super) fn begin(worker: Worker) -> Result<Self, Fault> {
        let card = Card::connect(&worker.device, worker.timeout)?;
        let mut session = Self {
            worker,
            slots: Slots::new(card.slots()),
            jobs: VecDeque::new(),
            failed_order: None,
            trouble: None,
            card,
        };
        session.trouble = session.enrol()?;
        session.self_test()?;
        Ok(session)
    }

    /// Tells the pool what the card can do.
    pub(super) fn announce(&self) {
        let Worker { pool, index, .. } = &self.worker;
        let mut detail = format!("{}, {} lanes", self.worker.device, self.card.lanes());
        if let Some(domain) = self.card.abilities.domain {
            detail += &format!(", domain {domain}");
        }
        if let Some(trouble) = &self.trouble {
            tracing::warn!(card = index, trouble, "card cannot do all sealed work");
            detail += &format!("; {trouble}");
        }
        pool.report(*index, |health| health.slots = self.card.slots() as usize);
        pool.admit(*index, self.card.abilities, detail, self.trouble.clone());
    }

    /// Works until the pool is closed.
    pub(super) fn serve(&mut self) -> Result<(), Fault> {
        loop {
            self.wipe_unloaded_keys()?;
            if self.jobs.len() == self.card.capacity() {
                self.finish_oldest()?;
            }
            let idle = self.jobs.is_empty();
            let patience = if idle { HEARTBEAT } else { Duration::ZERO };
            match self.worker.pool.next_task(self.worker.index, patience) {
                Some(Task::Job(job)) => self.send(job)?,
                Some(Task::Generate(order)) => self.generate(order)?,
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

    /// Says why the card stays outside every domain, if it does. It then still serves other keys.
    fn enrol(&mut self) -> Result<Option<String>, Fault> {
        if self.worker.tickets.is_empty() {
            return Ok(None);
        } else if !self.card.abilities.has_opcode(reg::OPCODE_ENROL) {
            return Ok(Some(NO_SEALING.into()));
        }
        let identity = self.card.identity()?;
        let (hash, fingerprint) = (public_hash(&identity), Fingerprint::of(&identity));
        let Some(ticket) = self.worker.tickets.iter().find(|it| it.card == hash) else {
            return Ok(Some(format!(
                "no ticket is for its identity, {fingerprint}"
            )));
        };
        match self.card.enrol(ticket) {
            Err(fault @ Fault::Failed(_)) => Ok(Some(fault.to_string())),
            enrolled => enrolled.map(|()| None),
        }
    }

    fn send(&mut self, job: Job) -> Result<(), Fault> {
        let sent = (self.slot_for(&job.key))
            .and_then(|slot| self.card.send(slot, &job.key, &job.ciphertext));
        if let Err(Fault::Failed(reg::OUTCOME_ALTERED_BLOB)) = sent {
            job.answer(Err(Error::Damaged("the sealed key was altered")));
            return Ok(());
        }
        // Even if that failed, so that the job can go to another card.
        self.jobs.push_back(job);
        sent
    }

    fn generate(&mut self, order: Order) -> Result<(), Fault> {
        match self.make_key(&order) {
            // The caller listens, unless it has panicked.
            Ok(made) => _ = order.reply.send(made),
            // It stays failed until the card is reset, and stops nothing else.
            Err(fault @ Fault::Failed(reg::OUTCOME_BAD_ENTROPY)) => {
                self.card.abilities.give_up(reg::OPCODE_GENERATE);
                self.trouble = Some(fault.to_string());
                let Worker { pool, index, .. } = &self.worker;
                pool.report(*index, |health| health.faults += 1);
                self.announce();
            }
            Err(fault) => {
                self.failed_order = Some(order);
                return Err(fault);
            }
        }
        Ok(())
    }

    fn make_key(&mut self, order: &Order) -> Result<Vec<u8>, Fault> {
        self.finish_all()?;
        let (slot, need) = (self.slots.vacate(), order.need);
        self.report_slots();
        let algorithm = order.algorithm;
        let mut reply = vec![0; lizard::compact_len(algorithm) + Blob::LEN];
        (self.card).command(need.opcode, slot, need.set, &order.input, &mut reply)?;
        // The card has tested an ML-KEM key pair by itself.
        if ML_KEM.contains(&algorithm) {
            return Ok(reply);
        }
        let (compact, blob) = reply.split_last_chunk().expect("there is room for a blob");
        let public_key = lizard::expand_public_key(algorithm, compact);
        self.test_key_pair(CardKey::sealed(algorithm, &Blob(*blob)), &public_key)?;
        Ok([&public_key[..], blob].concat())
    }

    /// Checks that the blob loads, that the card encapsulates to it just as a sender does to the
    /// public key, and that the card gets the secret back.
    fn test_key_pair(&mut self, key: CardKey, public_key: &[u8]) -> Result<(), Fault> {
        let inconsistent = || Fault::Failed(reg::OUTCOME_INCONSISTENT);
        let message = &public_key[..lizard::message_len(key.algorithm)];
        let (expected, secret) =
            EncapsulationKey::from_bytes(key.algorithm, Backend::detect(), public_key)
                .and_then(|sender| sender.encapsulate(&mut Replay(message)))
                .map_err(|_| inconsistent())?;

        let (key, mut ciphertext) = (Arc::new(key), vec![0; expected.len()]);
        let (slot, set) = (self.slot_for(&key)?, key.need.set);
        let sent =
            (self.card).command(reg::OPCODE_ENCAPSULATE, slot, set, message, &mut ciphertext)?;
        self.card.send(slot, &key, &ciphertext)?;
        let agrees = self.card.collect(&key)?.as_bytes() == secret.as_bytes()
            && secret.as_bytes().starts_with(&sent)
            && ciphertext == expected;
        agrees.then_some(()).ok_or_else(inconsistent)
    }

    fn finish_oldest(&mut self) -> Result<(), Fault> {
        let secret = self.card.collect(&self.jobs[0].key)?;
        let Worker { pool, index, .. } = &self.worker;
        pool.report(*index, |health| health.decapsulations += 1);
        let job = self.jobs.pop_front().expect("it has just been read");
        job.answer(Ok(secret));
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
        let slot = self.slots.vacate();
        let loaded = self.card.load(slot, key).map(|()| self.slots.assign(key));
        self.report_slots();
        loaded.map(|()| slot)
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
        let (answers, abilities) = (self.worker.answers.clone(), self.card.abilities);
        for answer in answers.iter().filter(|it| abilities.meet(it.key.need)) {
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

pub(super) const NO_SEALING: &str = "it has no device secret, or is too old to seal keys";

/// How often an idle card is checked.
const HEARTBEAT: Duration = Duration::from_millis(500);
