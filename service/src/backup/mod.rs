//! The backup file: a header from the driver crate, then one chunked AEAD stream of entries.
//!
//! An entry is a 4-byte big-endian length and a protobuf [`entry::Entry`]. The manifest comes first; each
//! key is followed by its versions and its history. Records and private keys are as in the store,
//! but under the backup's own key, so a backup needs no master key and reveals none.

mod entry;
mod export;
#[cfg(any(test, feature = "fuzzing"))]
#[expect(clippy::disallowed_types, reason = "it is never part of a server")]
pub(crate) mod fuzzing;
#[expect(clippy::disallowed_types, reason = "only kemctl opens a backup")]
mod read;
#[expect(clippy::disallowed_types, reason = "only kemctl opens a backup")]
mod restore;
#[expect(clippy::disallowed_types, reason = "only kemctl opens a backup")]
mod stored;
mod write;

pub(crate) use self::export::Export;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use self::read::{BackupReader, Item};
pub use self::restore::BackupSummary;
pub(crate) use self::restore::read_backup;
