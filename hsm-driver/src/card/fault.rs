//! What takes a card out of service.

use std::io;
use std::time::Duration;

use kemd_core::Algorithm;

use super::registers::{ERROR_ILLEGAL_STATE, ERRORS, MAP_VERSION, OUTCOMES};

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("it cannot be opened: {0}")]
    Open(io::Error),
    #[error("it is not a kemd card (its first register reads {0:#010x})")]
    NotACard(u32),
    #[error("its register map is version {0}, and this driver knows versions 1 to {MAP_VERSION}")]
    Version(u32),
    #[error("the bus failed: {0}")]
    Bus(#[from] io::Error),
    #[error("it does not answer on the bus")]
    Absent,
    #[error("it made no progress for {0:?}")]
    Timeout(Duration),
    #[error("it was reset")]
    Reset,
    #[error("it refused a command: {}", explain(&ERRORS, *.0))]
    Refused(u32),
    #[error("it raised its alarm: {}", explain(&ERRORS, ERROR_ILLEGAL_STATE))]
    Alarm,
    /// A command ended with this outcome. After this fault alone, the card can go on.
    #[error("{}", explain(&OUTCOMES, *.0))]
    Failed(u32),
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

fn explain(meanings: &[(u32, &'static str)], code: u32) -> &'static str {
    let known = meanings.iter().find(|(known, _)| *known == code);
    known.map_or("unknown error code", |(_, meaning)| meaning)
}
