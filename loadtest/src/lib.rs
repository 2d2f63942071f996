//! Puts kemd under load, checks every secret that comes back, and measures what it cost.
//!
//! [`load`] drives any server. [`bench`](mod@bench) starts servers of its own, and holds them to
//! the project's targets beside the no-op [`floor`].

#![forbid(unsafe_code)]

pub mod bench;
pub mod floor;
pub mod load;
mod pki;
mod process;

pub use pki::Pki;
pub use process::Process;
