//! The conversation with one card, from a reset to the next fault.

use std::time::{Duration, Instant};

use kemd_core::SharedSecret;
use zeroize::Zeroizing;

use super::bus::{Bus, CardDevice};
use super::fault::Fault;
use super::key::CardKey;
use super::registers as reg;

/// A card that has been reset. After any fault it must be dropped and connected afresh.
pub(super) struct Card {
    bus: Box<dyn Bus>,
    timeout: Duration,
    config: u32,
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
        match bus.get(reg::VERSION)? {
            reg::MAP_VERSION => {}
            other => return Err(Fault::Version(other)),
        }
        let mut card = Self {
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
        let command = reg::KEY_LOAD_SLOT.with(slot) | reg::KEY_LOAD_SET.with(key.set);
        self.bus.set(reg::KEY_LOAD, command)?;
        self.await_wipe()?;
        self.bus.write(reg::KEY_DATA, key.image.as_chunks().0)?;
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
        let command = reg::JOB_OPEN_SLOT.with(slot)
            | reg::JOB_OPEN_SET.with(key.set)
            | reg::JOB_OPEN_TAG.with(self.sent.into());
        self.bus.set(reg::JOB_OPEN, command)?;
        self.bus.write(reg::JOB_DATA, ciphertext.as_chunks().0)?;
        self.sent = self.sent.wrapping_add(1);
        Ok(())
    }

    /// Waits for the oldest pending job, which used `key`. The secret is boxed so that passing it
    /// on leaves no copies.
    pub(super) fn collect(&mut self, key: &CardKey) -> Result<Box<SharedSecret>, Fault> {
        self.poll(|card| Ok(reg::STATUS_DONE.get(card.status()?) == 1))?;
        let tag = self.bus.get(reg::RESULT_TAG)?;
        let mut words = Zeroizing::new([[0; 4]; reg::RESULT_SECRET_WORDS]);
        let words = &mut words[..key.algorithm.info().shared_secret_len / 4];
        self.bus.read(reg::RESULT_SECRET, words)?;
        // A card that was reset or unplugged during that read gave zeros or ones, not the secret.
        self.status()?;
        if tag != self.collected.into() {
            return Err(Fault::Protocol("answered the wrong job"));
        }
        self.bus.set(reg::RESULT_DROP, 0)?;
        self.collected = self.collected.wrapping_add(1);
        let secret = SharedSecret::from_bytes(words.as_flattened());
        Ok(Box::new(secret.expect("the length is the algorithm's")))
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
            (NO_ANSWER, _) => Err(Fault::Absent),
            _ => Err(Fault::Reset),
        }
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

/// What a PCIe read gives when the device does not answer.
const NO_ANSWER: u32 = u32::MAX;

/// Kept in `SESSION`. Any value would do that a reset or a dead bus cannot give.
const IN_SESSION: u32 = 0x5e55_1011;
