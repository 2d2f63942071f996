//! The backup file: a header from the driver crate, then one chunked AEAD stream of entries.
//!
//! An entry is a 4-byte big-endian length and a protobuf [`Entry`]. The manifest comes first; each
//! key is followed by its versions and its history. Records and private keys are as in the store,
//! but under the backup's own key, so a backup needs no master key and reveals none.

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

use prost::{Message, Oneof};

pub(crate) use self::export::Export;
pub(crate) use self::read::{BackupReader, Item};
pub use self::restore::BackupSummary;
pub(crate) use self::restore::read_backup;

#[derive(Message)]
struct Entry {
    #[prost(oneof = "Content", tags = "1, 2, 3, 4, 5")]
    content: Option<Content>,
}

#[derive(Oneof)]
enum Content {
    /// The manifest: when the backup was made, in milliseconds since the Unix epoch.
    #[prost(int64, tag = "1")]
    Created(i64),
    #[prost(message, tag = "2")]
    Key(Key),
    #[prost(message, tag = "3")]
    Version(Version),
    /// A line of history, as JSON.
    #[prost(bytes, tag = "4")]
    Event(Vec<u8>),
    /// Something that the backup does not hold.
    #[prost(string, tag = "5")]
    Warning(String),
}

#[derive(Message)]
struct Key {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(bytes, tag = "2")]
    record: Vec<u8>,
    #[prost(bytes, tag = "3")]
    tag: Vec<u8>,
}

#[derive(Message)]
struct Version {
    #[prost(uint32, tag = "1")]
    version: u32,
    #[prost(bytes, tag = "2")]
    record: Vec<u8>,
    #[prost(bytes, tag = "3")]
    tag: Vec<u8>,
    #[prost(bytes, tag = "4")]
    public_key: Vec<u8>,
    #[prost(bytes, tag = "5")]
    blob: Vec<u8>,
    #[prost(uint64, tag = "6")]
    use_count: u64,
    #[prost(int64, optional, tag = "7")]
    last_use: Option<i64>,
}

/// Above the largest public key together with its private key.
const MAX_ENTRY_LEN: usize = 16 << 20;
