//! Where each call lives in the JSON API, as the options in `kem.proto` say.

use crate::v1::Idempotency;

/// An HTTP route. Its request message is made from the body (POST) or the query (GET), and from
/// the `{name}` and `{version}` of the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Route {
    /// `GET` or `POST`.
    pub method: &'static str,
    /// The path, with its variables in braces.
    pub path: &'static str,
    /// The `KemService` method that it calls.
    pub rpc: &'static str,
    /// What it does to send the call twice.
    pub idempotency: Idempotency,
}

/// Every route. `StreamDecapsulate` has none, and `CreateBackup` replies with the file itself.
pub const ROUTES: &[Route] = &include!(concat!(env!("OUT_DIR"), "/routes.rs"));
