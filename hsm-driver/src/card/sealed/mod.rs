//! Keys that are born on a card and leave it only wrapped. `docs/sealed-keys.md` has the formats.

mod blob;
mod domain;
mod driver;
mod siv;
mod ticket;

pub(super) use self::blob::Blob;
pub use self::domain::{Domain, DomainId};
pub(crate) use self::driver::SealedDriver;
pub(crate) use self::ticket::Ticket;
