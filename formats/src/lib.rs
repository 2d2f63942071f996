//! Key encodings, HPKE, envelopes and sealed files for kemd. Nothing here needs the service.
//!
//! The layers, from the bottom: [`hpke`] turns a KEM into public-key encryption; an [`envelope`]
//! is an HPKE message that names its key; a [`sealed_file`] is an envelope around a data key,
//! followed by a [`stream`] under that key. A [`row`] is one of many small values under a data key,
//! and a [`session`] has keys that HPKE exports.

#![forbid(unsafe_code)]

pub mod envelope;
mod error;
#[doc(hidden)]
pub mod files;
mod fingerprint;
mod header;
pub mod hpke;
mod key_name;
pub mod keys;
pub mod row;
pub mod sealed_file;
pub mod session;
pub mod stream;
pub mod text;

pub use envelope::Envelope;
pub use error::{Error, OpenError};
pub use fingerprint::Fingerprint;
pub use key_name::KeyName;
