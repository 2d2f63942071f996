//! Black-box tests: the real `kemd` and `kemctl`, over real TLS.
#![allow(clippy::unwrap_used, unreachable_pub)]

mod card;
mod cli;
mod client;
mod envelopes;
mod harness;
mod interop;
mod main_job;
mod pkcs11;
