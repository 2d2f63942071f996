//! The kem.v1 API of kemd: its messages, gRPC stubs and JSON routes.

mod redact;
mod routes;

pub use routes::{ROUTES, Route};

/// The types generated from `kem/v1/kem.proto`.
#[allow(missing_docs, clippy::all, clippy::unwrap_used)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/kem.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/kem.v1.serde.rs"));
}

/// The encoded `FileDescriptorSet` of kem.v1 and its imports, with comments.
pub const DESCRIPTOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));

/// The domain of the `google.rpc.ErrorInfo` in every error status.
pub const ERROR_DOMAIN: &str = "kemd";

/// The largest request, in bytes, on either protocol.
pub const MAX_REQUEST_BYTES: usize = 8 << 20;

/// The most items in one batch.
pub const MAX_BATCH_ITEMS: usize = 1024;
