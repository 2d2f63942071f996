//! SQLite and PostgreSQL behind one small interface, in which every wait ends. It knows no table.

mod failure;
mod location;
mod pool;
mod postgres;
mod request;
mod sqlite;
mod value;

pub(super) use self::failure::{Failure, Kind, Outcome};
pub(crate) use self::location::Location;
pub(super) use self::pool::{Dialect, Pool, Session};
pub(super) use self::request::{Access, Patience};
pub(super) use self::sqlite::Mode;
pub(super) use self::value::{Row, Value, placeholders, values};
