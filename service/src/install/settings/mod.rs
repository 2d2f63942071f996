//! The settings: what they are, and where they come from.

mod choices;
mod installation;
mod issuer;
mod load;
mod tables;
mod units;

pub use self::choices::BackendChoice;
pub(crate) use self::choices::{AuditSink, Isolation, LogFormat, LogLevel, Required, WhenStalled};
pub use self::installation::Installation;
pub(crate) use self::issuer::Issuer;
pub(crate) use self::tables::*;
pub(crate) use self::units::{ConfinedCa, Size};
#[cfg(test)]
pub(crate) use self::{load::defaults, units::Period};
