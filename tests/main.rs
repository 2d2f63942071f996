//! Black-box tests: the real `kemd` and `kemctl`, over real TLS.
#![allow(clippy::unwrap_used, unreachable_pub)]
#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests hold keys too"
)]

mod access;
mod audit;
mod bad_input;
mod card;
mod cli;
mod client;
mod client_cas;
mod connections;
mod costs;
mod crashes;
mod envelopes;
mod fixtures;
mod fixtures_v2;
mod fleet;
mod grpc_rules;
mod harness;
mod http_rules;
mod identity;
mod interop;
#[cfg(target_os = "linux")]
mod isolation;
mod issuers;
mod key_files;
mod lifecycle;
mod limits;
mod local_ca;
mod main_job;
mod migration;
mod packages;
mod pkcs11;
mod policy;
mod published;
mod recovery;
mod reload;
mod replicas;
mod rows;
mod sealing;
mod start_up;
mod tls_files;
mod token_keys;
mod traces;
mod transit;
mod transport_costs;
