//! Black-box tests: the real `kemd` and `kemctl`, over real TLS.
#![allow(clippy::unwrap_used, unreachable_pub)]

mod access;
mod audit;
mod bad_input;
mod card;
mod cli;
mod client;
mod connections;
mod crashes;
mod envelopes;
mod fixtures;
mod harness;
mod identity;
mod interop;
mod lifecycle;
mod limits;
mod main_job;
mod pkcs11;
mod recovery;
mod reload;
mod replicas;
mod start_up;
