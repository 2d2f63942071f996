//! Which key is in which of a card's slots.

use std::sync::{Arc, Weak};

use super::key::CardKey;

/// Every slot, least recently used first. Empty ones count as unused for longest.
pub(super) struct Slots(Vec<Slot>);

struct Slot {
    number: u32,
    /// Weak, so that a slot does not keep an unloaded key in the host's memory.
    key: Option<Weak<CardKey>>,
}

impl Slots {
    pub(super) fn new(count: u32) -> Self {
        Self(
            (0..count)
                .map(|number| Slot { number, key: None })
                .collect(),
        )
    }

    /// The slot that holds `key`, which counts as a use.
    pub(super) fn find(&mut self, key: &Arc<CardKey>) -> Option<u32> {
        let is_key = |held: &Weak<CardKey>| held.as_ptr() == Arc::as_ptr(key);
        let place = self.position(is_key)?;
        let number = self.0[place].number;
        self.0[place..].rotate_left(1);
        Some(number)
    }

    /// Frees the least recently used slot, for a load or a command.
    pub(super) fn vacate(&mut self) -> u32 {
        self.0[0].key = None;
        self.0[0].number
    }

    /// Gives `key` the slot that was just vacated.
    pub(super) fn assign(&mut self, key: &Arc<CardKey>) {
        self.0[0].key = Some(Arc::downgrade(key));
        self.0.rotate_left(1);
    }

    /// Frees a slot whose key has been unloaded, if there is one.
    pub(super) fn release_unloaded(&mut self) -> Option<u32> {
        let place = self.position(|held| held.strong_count() == 0)?;
        self.0[..=place].rotate_right(1);
        self.0[0].key = None;
        Some(self.0[0].number)
    }

    pub(super) fn used(&self) -> usize {
        self.0.iter().filter(|slot| slot.key.is_some()).count()
    }

    fn position(&self, wanted: impl Fn(&Weak<CardKey>) -> bool) -> Option<usize> {
        let holds_it = |slot: &Slot| slot.key.as_ref().is_some_and(&wanted);
        self.0.iter().position(holds_it)
    }
}
