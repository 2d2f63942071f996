//! What a protocol must supply in order to be served.

use futures_util::future::BoxFuture;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue};

use super::exchange::Exchange;
use super::reply::Reply;
use crate::api::Operation;
use crate::model::error::Result;

/// One protocol's view of one request, made from its head.
pub(super) trait Protocol: Send + Sync {
    /// Its name in telemetry.
    const NAME: &str;

    /// What the request is admitted as.
    fn operation(&self) -> Operation;

    /// The caller's token, as an `Authorization` header has it.
    fn authorization(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        headers.get(AUTHORIZATION).cloned()
    }

    /// Whether the caller may be waiting for a reply before it ends its request.
    fn may_stream(&self) -> bool;

    /// Reads and decodes the request of an admitted call.
    fn read(&self, exchange: &mut Exchange<'_>) -> impl Future<Output = Result<Work>> + Send;

    /// Puts a reply or a refusal into its final form.
    fn respond(&self, result: Result<Reply>) -> Reply;
}

/// A call that is ready to run. When it succeeds, it has settled the call or left that to its stream.
pub(super) type Work = BoxFuture<'static, Result<Reply>>;
