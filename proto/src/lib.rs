//! The kem.v1 API of kemd: its messages, gRPC stub and JSON routes, and a [`Client`].
//!
//! ```no_run
//! # async fn example() -> Result<(), kemd_proto::client::Error> {
//! use kemd_proto::client::{Algorithm, Client};
//!
//! let client = Client::builder("https://localhost:8443")
//!     .credentials_dir("kemd-data/admin")
//!     .connect()
//!     .await?;
//! client.create_key("orders", Algorithm::MlKem768).await?;
//!
//! let envelope = client.seal("orders", b"row 7", b"4111 1111 1111 1111").await?;
//! client.rotate_key("orders").await?;
//! let card = client.open(&envelope, b"row 7").await?;
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

// Defines `with_calls!` and `with_messages!`; build.rs describes their rows.
include!(concat!(env!("OUT_DIR"), "/tables.rs"));

pub mod client;
#[cfg(feature = "clap")]
#[doc(hidden)]
pub mod connection;
#[doc(hidden)]
pub mod json;
mod openapi;
mod redact;
mod routes;
#[doc(hidden)]
pub mod tls;

pub use client::Client;
pub use openapi::openapi;
pub use routes::{ROUTES, Route};

/// The types generated from `kem/v1/kem.proto`. With serde, they follow the proto3 JSON mapping.
///
/// Later releases add fields, so end each message literal with `..Default::default()`.
#[allow(missing_docs, clippy::all, clippy::unwrap_used)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/kem.v1.rs"));
}

/// The encoded `FileDescriptorSet` of kem.v1 and its imports, with comments.
pub const DESCRIPTOR: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptor.bin"));

/// The domain of the `google.rpc.ErrorInfo` in every error status.
pub const ERROR_DOMAIN: &str = "kemd";

/// The largest request, in bytes, on either protocol.
pub const MAX_REQUEST_BYTES: usize = 8 << 20;

/// The most items in one batch.
pub const MAX_BATCH_ITEMS: usize = 1024;
