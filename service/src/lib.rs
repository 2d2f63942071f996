//! The inside of the `kemd` and `kemctl` programs. It is not a stable interface: programs should
//! use the client in `kemd-proto`.
//!
//! A request travels one way: `front` (TLS, gRPC or JSON) → `api` (with `access` for identity and
//! policy, and `limits`) → `keys` (the cache, and the repository over `store`) → `engine` (the
//! batcher) → custody, which holds the master keys and the drivers.
#![forbid(unsafe_code)]

mod access;
mod api;
mod backup;
mod daemon;
mod engine;
mod front;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
#[allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "it is never part of a server"
)]
pub mod fuzzing;
mod install;
mod keys;
mod limits;
#[cfg(test)]
mod manual_tests;
mod model;
#[doc(hidden)]
#[allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "it is never part of a server"
)]
pub mod offline;
mod store;
mod tasks;
mod telemetry;

#[doc(hidden)]
pub use {daemon::main, install::settings::BackendChoice, model::time::in_days};
