//! What a card can do, and what a piece of work needs of one.

use kemd_core::Algorithm;

use super::registers::{self as reg, SETS};
use super::sealed::DomainId;

#[derive(Clone, Copy, Default)]
pub(super) struct Abilities {
    /// One bit for each code.
    sets: u32,
    opcodes: u32,
    /// The domain that the card is enrolled in.
    pub(super) domain: Option<DomainId>,
}

#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) set: u32,
    pub(super) opcode: u32,
    pub(super) domain: Option<DomainId>,
}

impl Abilities {
    /// A version 1 card, which cannot be asked, decapsulates the four RLizard sets.
    pub(super) const VERSION_1: Self = Self {
        sets: 0b1111,
        opcodes: 1 << reg::OPCODE_DECAPSULATE,
        domain: None,
    };

    pub(super) fn from_register(capabilities: u32) -> Self {
        Self {
            sets: reg::CAPABILITIES_SETS.get(capabilities),
            opcodes: reg::CAPABILITIES_OPCODES.get(capabilities),
            domain: None,
        }
    }

    pub(super) fn has_set(self, set: u32) -> bool {
        self.sets >> set & 1 == 1
    }

    pub(super) fn has_opcode(self, opcode: u32) -> bool {
        self.opcodes >> opcode & 1 == 1
    }

    pub(super) fn give_up(&mut self, opcode: u32) {
        self.opcodes &= !(1 << opcode);
    }

    pub(super) fn meet(self, need: Need) -> bool {
        self.has_set(need.set)
            && self.has_opcode(need.opcode)
            && (need.domain.is_none() || need.domain == self.domain)
    }
}

/// Every algorithm that a card may have, with its code.
pub(super) fn sets() -> impl Iterator<Item = (Algorithm, u32)> {
    let all = Algorithm::ALL.iter();
    all.filter_map(|&algorithm| Some((algorithm, set_of(algorithm)?)))
}

pub(super) fn set_of(algorithm: Algorithm) -> Option<u32> {
    let entry = SETS.iter().find(|(name, _)| *name == algorithm.name());
    entry.map(|&(_, set)| set)
}

pub(super) const ML_KEM: [Algorithm; 3] = [
    Algorithm::MlKem512,
    Algorithm::MlKem768,
    Algorithm::MlKem1024,
];

/// Only a card that was built with it has this set, and only for keys that come from a seed.
pub(super) const MATRIX: Algorithm = Algorithm::LizardCat1N536;
