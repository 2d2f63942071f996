//! The boundary between the service and its keys.
//!
//! This is kemd's internal interface, outside the compatibility promise. No argument or result of
//! [`Custody`] is a master key or a private key, but for the encoded bytes of an import.

mod config;
mod files;
mod interface;
mod local;
#[cfg(target_os = "linux")]
pub mod process;

pub use config::{Config, TokenSettings};
pub use interface::{
    Backup, BackupSession, Custody, DriverKind, MasterKeyStatus, Protection, Target,
};
pub use local::LocalCustody;
