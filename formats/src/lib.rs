//! Key encodings, HPKE, envelopes and sealed files for kemd.

#![forbid(unsafe_code)]

mod error;
mod fingerprint;
mod key_name;
pub mod text;

pub use error::Error;
pub use fingerprint::Fingerprint;
pub use key_name::KeyName;
