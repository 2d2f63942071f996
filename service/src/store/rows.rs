//! What goes into the store and comes out of it.

use serde::{Deserialize, Serialize};

use super::database::{Kind, Outcome, Row, Value, values};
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

/// The schema version that this release reads and writes.
pub(super) const SCHEMA_VERSION: i64 = 1;

pub(super) const HEAD: &str = "schema_version, head.revision, head.master_key";

pub(super) fn head(row: &mut Row) -> Outcome<Head> {
    let version = row.integer()?;
    if version > SCHEMA_VERSION {
        return Err(Kind::Other.because(format!(
            "its schema is version {version}, and this release knows only up to {SCHEMA_VERSION}; upgrade kemd"
        )));
    }
    Ok(Head {
        revision: row.integer()?,
        master_key: row.text()?,
    })
}

pub(super) const KEY: &str = "name, keys.revision, keys.master_key, record, tag";

pub(super) fn key(row: &mut Row) -> Outcome<KeyRow> {
    Ok(KeyRow {
        name: row.text()?,
        revision: row.integer()?,
        master_key: row.text()?,
        signed: signed(row)?,
    })
}

pub(super) const VERSION: &str =
    "version, master_key, record, tag, COALESCE(use_count, 0), COALESCE(last_use, 0)";

pub(super) fn version(row: &mut Row) -> Outcome<VersionRow> {
    Ok(VersionRow {
        version: version_number(row)?,
        master_key: row.text()?,
        signed: signed(row)?,
        usage: Usage {
            count: count(row)?,
            last: Some(row.integer()?)
                .filter(|last| *last > 0)
                .map(Time::clamped),
        },
    })
}

pub(super) const WRAPPED: &str =
    "version, versions.master_key, record, tag, public_key, wrapped_key";

pub(super) fn wrapped(row: &mut Row) -> Outcome<WrappedRow> {
    Ok(WrappedRow {
        version: version_number(row)?,
        master_key: row.text()?,
        signed: signed(row)?,
        public_key: row.blob()?,
        blob: row.blob()?,
    })
}

pub(super) const EVENT: &str = "revision, time, actor, action, version, request_id, detail";

pub(super) fn event(row: &mut Row) -> Outcome<(i64, Event)> {
    let revision = row.integer()?;
    let event = Event {
        time: Time::clamped(row.integer()?),
        actor: row.text()?,
        action: row.text()?,
        version: version_number(row)?,
        request_id: row.text()?,
        detail: row.text()?,
    };
    Ok((revision, event))
}

pub(super) fn version_number(row: &mut Row) -> Outcome<u32> {
    // A number out of range matches no record, which is then reported as damaged.
    Ok(row.integer()?.try_into().unwrap_or(0))
}

pub(super) fn count(row: &mut Row) -> Outcome<u64> {
    Ok(row.integer()?.try_into().unwrap_or(0))
}

fn signed(row: &mut Row) -> Outcome<Signed> {
    Ok(Signed {
        record: row.blob()?,
        tag: row.blob()?,
    })
}

pub(super) const INTO_KEYS: &str = "keys (name, revision, master_key, due, record, tag)";

pub(super) fn key_values(key: &KeyRow, head: &Head, due: Option<Time>) -> Vec<Value> {
    let Signed { record, tag } = &key.signed;
    values![
        &key.name,
        head.revision,
        &head.master_key,
        millis(due),
        record,
        tag
    ]
}

pub(super) const INTO_VERSIONS: &str =
    "versions (name, version, master_key, due, record, tag, public_key, wrapped_key)";

pub(super) fn version_values(
    name: &str,
    row: &WrappedRow,
    head: &Head,
    due: Option<Time>,
) -> Vec<Value> {
    let Signed { record, tag } = &row.signed;
    values![
        name,
        row.version,
        &head.master_key,
        millis(due),
        record,
        tag,
        &row.public_key,
        &row.blob
    ]
}

pub(super) const INTO_EVENTS: &str =
    "events (name, revision, time, actor, action, version, request_id, detail)";

pub(super) fn event_values(name: &str, revision: i64, event: &Event) -> Vec<Value> {
    let Event {
        time,
        actor,
        action,
        version,
        request_id,
        detail,
    } = event;
    values![
        name, revision, time.0, actor, action, *version, request_id, detail
    ]
}

/// Backups are counted as uses of this name, which no key can have and older replicas never read.
pub(super) const BACKUPS: &str = "!backup";

pub(super) const INTO_USES: &str = "uses (name, version, use_count, last_use)";

pub(super) fn usage_values(name: &str, version: u32, usage: Usage) -> Vec<Value> {
    let count = i64::try_from(usage.count).unwrap_or(i64::MAX);
    values![name, version, count, millis(usage.last)]
}

pub(super) const ADD_HOLDINGS: &str =
    "INSERT INTO owners (owner, key_count, version_count, byte_count) VALUES ($1, $2, $3, $4)
     ON CONFLICT (owner) DO UPDATE SET key_count = owners.key_count + $2,
         version_count = owners.version_count + $3, byte_count = owners.byte_count + $4
     RETURNING key_count, version_count, byte_count";

fn millis(time: Option<Time>) -> i64 {
    time.map_or(0, |time| time.0)
}
