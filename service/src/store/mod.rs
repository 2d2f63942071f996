//! The key store: one interface and one set of queries, over SQLite or PostgreSQL.
//!
//! The store deals in opaque, authenticated records. Its other columns are only indexes into them,
//! and nothing that matters to security is read from those.
//!
//! Every write locks the head row and advances its revision. That orders all writes, so a replica
//! learns what changed by asking for the keys whose revision is above the last one it saw.

mod database;
mod follow;
mod handle;
mod load;
mod read;
mod rows;
mod schema;
mod sightings;
mod space;
#[cfg(test)]
mod tests;
mod transaction;
mod turns;
mod write;

pub(crate) use self::database::Location;
pub(crate) use self::follow::{Changed, Progress};
pub(crate) use self::handle::Store;
pub(crate) use self::load::Loader;
pub(crate) use self::read::{Names, Reader};
pub(crate) use self::rows::{Event, Head, KeyRow, Signed, Usage, VersionRow, WrappedRow};
pub(crate) use self::write::{Change, History, Writer};
