//! The conversation with one card, from a reset to the next fault.

use std::time::{Duration, Instant};

use kemd_core::{Algorithm, SharedSecret};
use zeroize::Zeroizing;

use super::abilities::{Abilities, Need, set_of};
use super::bus::{Bus, CardDevice};
use super::fault::Fault;
use super::key::{CardKey, public_hash};
use super::registers as reg;
use super::sealed::Ticket;

/// A card that has been reset. After a fault it must be dropped and connected afresh.
pub(super) struct Card {
    bus: Box<dyn Bus>,
    timeout: Duration,
    config: u32,
    pub(super) abilities: Abilities,
    /// The tags of the next job to be sent and of the next to be collected.
    sent: u16,
    collected: u16,
}

impl Card {
    pub(super) fn connect(device: &CardDevice, timeout: Duration) -> Result<Self, Fault> {
        let mut bus = device.connect(timeout).map_err(Fault::Open)?;
        // Nothing is written until the device is known to be ours.
        match bus.get(reg::ID)? {
            reg::MAGIC => {}
            NO_ANSWER => return Err(Fault::Absent),
            other => return Err(Fault::NotACard(other)),
        }
        let abilities = match bus.get(reg::VERSION)? {
            1 => Abilities::VERSION_1,
            reg::MAP_VERSION => Abilities::from_register(bus.get(reg::CAPABILITIES)?),
            other => return Err(Fault::Version(other)),
        };
        let mut card = Self {
            abilities,
            config: bus.get(reg::CONFIG)?,
            bus,
            timeout,
            sent: 0,
            collected: 0,
        };
        if !(1..=reg::STATUS_LOADED.get(u32::MAX).count_ones()).contains(&card.slots())
            || card.capacity() == 0
        {
            return Err(Fault::Protocol("reports an impossible configuration"));
        }

        card.bus.set(reg::RESET, 0)?;
        card.poll(|card| Ok(reg::STATUS_WIPING.get(card.bus.get(reg::STATUS)?) == 0))?;
        card.bus.set(reg::SESSION, IN_SESSION)?;
        Ok(card)
    }

    pub(super) fn slots(&self) -> u32 {
        reg::CONFIG_SLOTS.get(self.config)
    }

    pub(super) fn lanes(&self) -> u32 {
        reg::CONFIG_LANES.get(self.config)
    }

    /// How many jobs may be pending: sent, and not yet collected.
    pub(super) fn capacity(&self) -> usize {
        reg::CONFIG_JOBS.get(self.config) as usize
    }

    /// Replaces what a slot holds. No job may be pending.
    pub(super) fn load(&mut self, slot: u32, key: &CardKey) -> Result<(), Fault> {
        let Need { set, opcode, .. } = key.need;
        if opcode == reg::OPCODE_DECAPSULATE {
            let command = reg::KEY_LOAD_SLOT.with(slot) | reg::KEY_LOAD_SET.with(set);
            self.bus.set(reg::KEY_LOAD, command)?;
            self.await_wipe()?;
            self.bus.write(reg::KEY_DATA, key.image.as_chunks().0)?;
        } else if self.command(opcode, slot, set, &key.image, &mut [])? != key.public_hash {
            return Err(Fault::Protocol("derived the wrong public key"));
        }
        match reg::STATUS_LOADED.get(self.status()?) >> slot & 1 {
            0 => Err(Fault::Protocol("did not take a key")),
            _ => Ok(()),
        }
    }

    /// Empties a slot. No job may be pending.
    pub(super) fn wipe(&mut self, slot: u32) -> Result<(), Fault> {
        self.bus.set(reg::KEY_WIPE, reg::KEY_WIPE_SLOT.with(slot))?;
        self.await_wipe()
    }

    /// Queues a ciphertext of the right length for the key in `slot`.
    pub(super) fn send(
        &mut self,
        slot: u32,
        key: &CardKey,
        ciphertext: &[u8],
    ) -> Result<(), Fault> {
        self.open(reg::OPCODE_DECAPSULATE, slot, key.need.set, ciphertext)
    }

    /// Waits for the oldest pending job, which used `key`. The secret is boxed so that passing it
    /// on leaves no copies.
    pub(super) fn collect(&mut self, key: &CardKey) -> Result<Box<SharedSecret>, Fault> {
        self.await_result()?;
        let mut words = Zeroizing::new([[0; 4]; reg::RESULT_SECRET_WORDS]);
        let words = &mut words[..key.algorithm.info().shared_secret_len / 4];
        self.bus.read(reg::RESULT_SECRET, words)?;
        self.drop_result()?;
        let secret = SharedSecret::from_bytes(words.as_flattened());
        Ok(Box::new(secret.expect("the length is the algorithm's")))
    }

    /// The public key that tickets are sealed to. It empties slot 0, and no job may be pending.
    pub(super) fn identity(&mut self) -> Result<Vec<u8>, Fault> {
        let mut public_key = vec![0; IDENTITY.info().public_key_len];
        let input = [0; reg::OPCODE_IDENTITY_BYTES];
        let opcode = reg::OPCODE_IDENTITY;
        let hash = self.command(opcode, 0, identity_set(), &input, &mut public_key)?;
        if hash != public_hash(&public_key) {
            return Err(Fault::Protocol("gave a damaged identity"));
        }
        Ok(public_key)
    }

    /// Empties every slot. No job may be pending.
    pub(super) fn enrol(&mut self, ticket: &Ticket) -> Result<(), Fault> {
        self.abilities.domain = None;
        let id = self.command(
            reg::OPCODE_ENROL,
            0,
            identity_set(),
            &ticket.sealed,
            &mut [],
        )?;
        if !id.starts_with(&ticket.domain.0) {
            return Err(Fault::Failed(reg::OUTCOME_WRONG_TICKET));
        }
        self.abilities.domain = Some(ticket.domain);
        Ok(())
    }

    /// Runs a command to its end, and gives its result. No job may be pending.
    pub(super) fn command(
        &mut self,
        opcode: u32,
        slot: u32,
        set: u32,
        input: &[u8],
        reply: &mut [u8],
    ) -> Result<[u8; 32], Fault> {
        self.open(opcode, slot, set, input)?;
        self.await_result()?;
        let outcome = self.bus.get(reg::RESULT_OUTCOME)?;
        let mut result = [0; 32];
        self.bus
            .read(reg::RESULT_SECRET, result.as_chunks_mut().0)?;
        for (page, part) in (0..).zip(reply.chunks_mut(4 * reg::REPLY_WORDS)) {
            self.bus.set(reg::REPLY_PAGE, page)?;
            self.bus.read(reg::REPLY, part.as_chunks_mut().0)?;
        }
        self.drop_result()?;
        self.await_wipe()?;
        match outcome {
            0 => Ok(result),
            _ => Err(Fault::Failed(outcome)),
        }
    }

    /// Reads `STATUS`, and checks that the card has not been reset and has refused nothing.
    pub(super) fn status(&mut self) -> Result<u32, Fault> {
        // One burst, with the session last, so that it vouches for the status.
        const { assert!(reg::SESSION == reg::STATUS + 4) };
        let mut words = [[0; 4]; 2];
        self.bus.read(reg::STATUS, &mut words)?;
        let [status, session] = words.map(u32::from_le_bytes);
        match (session, reg::STATUS_ERROR.get(status)) {
            (IN_SESSION, 0) => Ok(status),
            (IN_SESSION, code) => Err(Fault::Refused(code)),
            (0, reg::ERROR_ILLEGAL_STATE) => Err(Fault::Alarm),
            (NO_ANSWER, _) => Err(Fault::Absent),
            _ => Err(Fault::Reset),
        }
    }

    fn open(&mut self, opcode: u32, slot: u32, set: u32, input: &[u8]) -> Result<(), Fault> {
        let command = reg::JOB_OPEN_SLOT.with(slot)
            | reg::JOB_OPEN_SET.with(set)
            | reg::JOB_OPEN_OPCODE.with(opcode)
            | reg::JOB_OPEN_TAG.with(self.sent.into());
        self.bus.set(reg::JOB_OPEN, command)?;
        self.bus.write(reg::JOB_DATA, input.as_chunks().0)?;
        self.sent = self.sent.wrapping_add(1);
        Ok(())
    }

    fn await_result(&mut self) -> Result<(), Fault> {
        self.poll(|card| Ok(reg::STATUS_DONE.get(card.status()?) == 1))
    }

    /// Only once this succeeds does what was read of the result count.
    fn drop_result(&mut self) -> Result<(), Fault> {
        let tag = self.bus.get(reg::RESULT_TAG)?;
        // A card that was reset or unplugged meanwhile gave zeros or ones.
        self.status()?;
        if tag != self.collected.into() {
            return Err(Fault::Protocol("answered the wrong job"));
        }
        self.collected = self.collected.wrapping_add(1);
        Ok(self.bus.set(reg::RESULT_DROP, 0)?)
    }

    fn await_wipe(&mut self) -> Result<(), Fault> {
        self.poll(|card| Ok(reg::STATUS_WIPING.get(card.status()?) == 0))
    }

    fn poll(&mut self, ready: impl Fn(&mut Self) -> Result<bool, Fault>) -> Result<(), Fault> {
        let started = Instant::now();
        loop {
            // Read the clock first: the card is not to blame if this thread was descheduled.
            let late = started.elapsed() > self.timeout;
            if ready(self)? {
                return Ok(());
            } else if late {
                return Err(Fault::Timeout(self.timeout));
            }
            self.bus.pause()?;
        }
    }
}

impl Drop for Card {
    /// Leaves no key behind on a card that still listens.
    fn drop(&mut self) {
        let _ = self.bus.set(reg::RESET, 0);
    }
}

fn identity_set() -> u32 {
    set_of(IDENTITY).expect("every ML-KEM set has a code")
}

pub(super) const IDENTITY: Algorithm = Algorithm::MlKem1024;

/// What a PCIe read gives when the device does not answer.
const NO_ANSWER: u32 = u32::MAX;

/// Kept in `SESSION`. Any value would do that a reset or a dead bus cannot give.
const IN_SESSION: u32 = 0x5e55_1011;
