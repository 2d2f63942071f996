//! What takes a card out of service.

use std::io;
use std::time::Duration;

use kemd_core::Algorithm;

use super::registers::{ERRORS, MAP_VERSION};

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("it cannot be opened: {0}")]
    Open(io::Error),
    #[error("it is not a kemd card (its first register reads {0:#010x})")]
    NotACard(u32),
    #[error("its register map is version {0}, and this driver needs version {MAP_VERSION}")]
    Version(u32),
    #[error("the bus failed: {0}")]
    Bus(#[from] io::Error),
    #[error("it does not answer on the bus")]
    Absent,
    #[error("it made no progress for {0:?}")]
    Timeout(Duration),
    #[error("it was reset")]
    Reset,
    #[error("it refused a command: {}", explain(*.0))]
    Refused(u32),
    #[error("it {0}")]
    Protocol(&'static str),
    #[error("it gave a wrong answer for {0} in the self-test")]
    SelfTest(Algorithm),
}

impl Fault {
    /// Whether the settings are more likely to be at fault than the card.
    pub(super) fn is_misconfiguration(&self) -> bool {
        matches!(self, Self::Open(_) | Self::NotACard(_) | Self::Version(_))
    }
}

fn explain(code: u32) -> &'static str {
    let known = ERRORS.iter().find(|(known, _)| *known == code);
    known.map_or("unknown error code", |(_, meaning)| meaning)
}
