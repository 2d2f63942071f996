//! What goes into the store and comes out of it.

use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;

use crate::model::time::Time;

/// The state of the store as a whole.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Head {
    /// That of the last write.
    pub(crate) revision: i64,
    /// The id of the master key that every write must use.
    pub(crate) master_key: String,
}

/// A record and the master key's tag on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Signed {
    pub(crate) record: Vec<u8>,
    pub(crate) tag: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct KeyRow {
    pub(crate) name: String,
    /// That of the last write to the key or its versions; 0 for a key not yet stored.
    pub(crate) revision: i64,
    /// The id of the master key that the row is filed under. A write puts the active one there.
    pub(crate) master_key: String,
    pub(crate) signed: Signed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct VersionRow {
    pub(crate) version: u32,
    /// The id of the master key that the row is filed under. A write puts the active one there.
    pub(crate) master_key: String,
    pub(crate) signed: Signed,
    pub(crate) usage: Usage,
}

/// A version with its key pair, whose halves are empty once it is destroyed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct WrappedRow {
    pub(crate) version: u32,
    /// The id of the master key that the row is filed under. A write puts the active one there.
    pub(crate) master_key: String,
    pub(crate) signed: Signed,
    pub(crate) public_key: Vec<u8>,
    pub(crate) blob: Vec<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Usage {
    pub(crate) count: u64,
    pub(crate) last: Option<Time>,
}

/// One line of a key's history.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Event {
    pub(crate) time: Time,
    pub(crate) actor: String,
    pub(crate) action: String,
    pub(crate) version: u32,
    pub(crate) request_id: String,
    pub(crate) detail: String,
}

/// What an owner has in the store, may have, or gains by a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Holdings {
    pub(crate) keys: i64,
    pub(crate) versions: i64,
    pub(crate) bytes: i64,
}

impl Holdings {
    pub(crate) const UNLIMITED: Self = Self {
        keys: i64::MAX,
        versions: i64::MAX,
        bytes: i64::MAX,
    };
}

pub(super) fn head(row: &AnyRow) -> sqlx::Result<Head> {
    let schema_version: i64 = row.try_get("schema_version")?;
    super::schema::refuse_newer(schema_version)?;
    Ok(Head {
        revision: row.try_get("revision")?,
        master_key: row.try_get("master_key")?,
    })
}

pub(super) fn key(row: &AnyRow) -> sqlx::Result<KeyRow> {
    Ok(KeyRow {
        name: row.try_get("name")?,
        revision: row.try_get("revision")?,
        master_key: row.try_get("master_key")?,
        signed: signed(row)?,
    })
}

pub(super) fn version(row: &AnyRow) -> sqlx::Result<VersionRow> {
    let last = row.try_get("last_use")?;
    let usage = Usage {
        count: count(row, "use_count")?,
        last: (last > 0).then_some(Time::clamped(last)),
    };
    Ok(VersionRow {
        version: version_number(row)?,
        master_key: row.try_get("master_key")?,
        signed: signed(row)?,
        usage,
    })
}

pub(super) fn wrapped(row: &AnyRow) -> sqlx::Result<WrappedRow> {
    Ok(WrappedRow {
        version: version_number(row)?,
        master_key: row.try_get("master_key")?,
        signed: signed(row)?,
        public_key: row.try_get("public_key")?,
        blob: row.try_get("wrapped_key")?,
    })
}

pub(super) fn event(row: &AnyRow) -> sqlx::Result<(i64, Event)> {
    let event = Event {
        time: Time::clamped(row.try_get("time")?),
        actor: row.try_get("actor")?,
        action: row.try_get("action")?,
        version: version_number(row)?,
        request_id: row.try_get("request_id")?,
        detail: row.try_get("detail")?,
    };
    Ok((row.try_get("revision")?, event))
}

pub(super) fn version_number(row: &AnyRow) -> sqlx::Result<u32> {
    // A number out of range matches no record, which is then reported as damaged.
    Ok(row.try_get::<i64, _>("version")?.try_into().unwrap_or(0))
}

pub(super) fn count(row: &AnyRow, column: &str) -> sqlx::Result<u64> {
    Ok(row.try_get::<i64, _>(column)?.try_into().unwrap_or(0))
}

fn signed(row: &AnyRow) -> sqlx::Result<Signed> {
    Ok(Signed {
        record: row.try_get("record")?,
        tag: row.try_get("tag")?,
    })
}
