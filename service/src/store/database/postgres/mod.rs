//! PostgreSQL, reached as its own client library would reach it.

mod cluster;
mod connection;
mod dial;
mod errors;
mod parameters;
mod password_file;
#[cfg(test)]
mod tests;
mod tls;
mod verifier;

pub(super) use self::cluster::Cluster;
pub(super) use self::connection::{Connection, listen};
