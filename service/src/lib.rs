//! The inside of the `kemd` and `kemctl` programs. It is not a stable interface: programs should
//! use the client in `kemd-proto`.
//!
//! A request travels one way: `server` (TLS, gRPC or JSON) → `app` (with `access` for identity and
//! policy) → `keys` (cache and records, over `store`) → `engine` (the batcher) → a driver.
#![forbid(unsafe_code)]

mod access;
mod app;
mod backup;
mod budget;
mod clock;
mod daemon;
mod data_dir;
mod echo;
mod engine;
mod error;
mod files;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod hardware;
mod keys;
mod local_ca;
#[cfg(test)]
mod manual;
mod master_keys;
#[doc(hidden)]
pub mod offline;
mod process;
mod reload;
mod server;
mod settings;
mod store;
mod telemetry;
mod words;

#[doc(hidden)]
pub use {clock::in_days, daemon::main};
