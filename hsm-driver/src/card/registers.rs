//! The card's register map.

#![allow(
    dead_code,
    reason = "the map is whole, and the driver does not need all of it"
)]

include!("registers/map.rs");

/// A run of bits in a register.
#[derive(Clone, Copy)]
pub(crate) struct Field {
    shift: u32,
    mask: u32,
}

impl Field {
    const fn new(highest: u32, lowest: u32) -> Self {
        Self {
            shift: lowest,
            mask: u32::MAX >> (31 - (highest - lowest)),
        }
    }

    /// This field's value in `register`.
    pub(crate) fn get(self, register: u32) -> u32 {
        register >> self.shift & self.mask
    }

    /// A register that holds the low bits of `value` in this field.
    pub(crate) fn with(self, value: u32) -> u32 {
        (value & self.mask) << self.shift
    }
}
