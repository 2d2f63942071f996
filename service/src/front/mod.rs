//! The network: TLS connections, the protocols on them, the plain port for probes, and the
//! port for published keys.
//!
//! A request goes from `server` through `connection` to `handler`, which takes it through admission
//! and hands it to a `protocol`: `grpc`, `json` or `transit`.

mod body;
mod capacity;
mod connection;
mod exchange;
mod grpc;
mod gzip;
mod handler;
mod json;
mod lobby;
mod peer;
mod probes;
mod protocol;
mod public;
mod reply;
mod server;
mod transit;

pub(crate) use self::server::Server;
#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use self::{grpc::Deframer, gzip::inflate, json::parse_body, transit::TransitBody};
