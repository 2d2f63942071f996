//! Keys above the store: authenticated records, the cache of loaded versions, and use counts.

mod cache;
mod record;
mod usage;
mod vault;

pub(crate) use self::cache::{Cache, LoadedVersion, Lookup};
pub(crate) use self::record::{KeyRecord, Purpose, Record, State, VersionRecord};
pub(crate) use self::usage::UsageMeter;
pub(crate) use self::vault::{
    Edit, Stored, StoredKey, StoredVersion, Vault, key_not_found, version_not_found,
};
