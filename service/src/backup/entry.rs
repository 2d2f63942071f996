//! The entries of a backup, as protobuf.

use prost::{Message, Oneof};

#[derive(Message)]
pub(super) struct Entry {
    #[prost(oneof = "Content", tags = "1, 2, 3, 4, 5")]
    pub(super) content: Option<Content>,
}

#[derive(Oneof)]
pub(super) enum Content {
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
pub(super) struct Key {
    #[prost(string, tag = "1")]
    pub(super) name: String,
    #[prost(bytes, tag = "2")]
    pub(super) record: Vec<u8>,
    #[prost(bytes, tag = "3")]
    pub(super) tag: Vec<u8>,
}

#[derive(Message)]
pub(super) struct Version {
    #[prost(uint32, tag = "1")]
    pub(super) version: u32,
    #[prost(bytes, tag = "2")]
    pub(super) record: Vec<u8>,
    #[prost(bytes, tag = "3")]
    pub(super) tag: Vec<u8>,
    #[prost(bytes, tag = "4")]
    pub(super) public_key: Vec<u8>,
    #[prost(bytes, tag = "5")]
    pub(super) blob: Vec<u8>,
    #[prost(uint64, tag = "6")]
    pub(super) use_count: u64,
    #[prost(int64, optional, tag = "7")]
    pub(super) last_use: Option<i64>,
}

/// Above the largest public key together with its private key.
pub(super) const MAX_ENTRY_LEN: usize = 16 << 20;
