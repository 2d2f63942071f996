//! The JSON protocol: `kemd_proto::ROUTES` over the application layer.

mod calls;
mod parse;
mod replies;
mod router;

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, ALLOW, CONTENT_ENCODING};
use http::{Method, Request, StatusCode, Uri};
use kemd_proto::v1;

#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use self::parse::parse_body;
use self::parse::{Fields, fill_from_path};
pub(super) use self::parse::{body_text, malformed};
pub(super) use self::replies::{message, refusal_with, serialized};
use self::router::Target;
pub(super) use self::router::has_route;
use super::body::Prefix;
use super::exchange::Exchange;
use super::gzip::Coding;
use super::protocol::{Protocol, Work};
use super::reply::{self, Reply};
use crate::api::Operation;
use crate::model::error::{Reason, Result};

pub(super) struct Json {
    target: Result<Target>,
    method: Method,
    uri: Uri,
    coding: Coding,
}

impl Json {
    pub(super) fn of<B>(request: &Request<B>) -> Self {
        Self {
            target: router::find(request.method(), request.uri().path()),
            method: request.method().clone(),
            uri: request.uri().clone(),
            coding: Coding::of(request.headers().get_all(CONTENT_ENCODING)),
        }
    }

    /// The request, if it is the one that the public port serves.
    pub(super) fn public_key_request(&self) -> Result<v1::GetPublicKeyRequest> {
        let target = (self.target.as_ref().ok())
            .filter(|target| target.operation == Operation::GetPublicKey)
            .ok_or_else(|| {
                Reason::RouteNotFound
                    .because("this port serves only GET /v1/keys/{name}/public-key")
            })?;
        let mut request: v1::GetPublicKeyRequest =
            Fields::Query(self.uri.query().unwrap_or_default()).parse()?;
        fill_from_path(&mut request.name, "name", target.variable("name"))?;
        Ok(request)
    }

    async fn body(&self, exchange: &mut Exchange<'_>, key: Option<&str>) -> Result<Bytes> {
        let body = exchange.read(&Prefix::NONE, key).await?;
        match &self.coding {
            Coding::Gzip if !body.is_empty() => exchange.unpack(&body, key).await,
            // Some clients put the character set in that header. Compressed data is never an object.
            Coding::Unsupported(error) if !matches!(body.trim_ascii(), [] | [b'{', .., b'}']) => {
                Err(error.clone())
            }
            _ => Ok(body),
        }
    }
}

impl Protocol for Json {
    const NAME: &str = "http";

    fn operation(&self) -> Operation {
        (self.target.as_ref()).map_or(Operation::Other, |target| target.operation)
    }

    fn may_stream(&self) -> bool {
        false
    }

    async fn read(&self, exchange: &mut Exchange<'_>) -> Result<Work> {
        let target = self.target.as_ref().map_err(Clone::clone)?;
        let body = self.body(exchange, target.variable("name")).await?;
        let fields = match (&self.method, self.uri.query().unwrap_or_default()) {
            (&Method::POST, "") => Fields::Body(&body),
            // A dryRun that was overlooked here would not be a dry run.
            (&Method::POST, _) => {
                return Err(Reason::MalformedRequest
                    .because("a POST takes its fields in the JSON body, not in the query"));
            }
            (_, query) => Fields::Query(query),
        };
        calls::prepare(
            exchange.app().clone(),
            exchange.call.clone(),
            target,
            fields,
        )
    }

    fn respond(&self, result: Result<Reply>) -> Reply {
        let mut reply = result.unwrap_or_else(replies::refusal);
        let advice = match reply.status() {
            StatusCode::METHOD_NOT_ALLOWED => {
                router::allowed(self.uri.path()).map(|methods| (ALLOW, methods))
            }
            StatusCode::UNSUPPORTED_MEDIA_TYPE if self.target.is_ok() => {
                Some((ACCEPT_ENCODING, Coding::SUPPORTED))
            }
            _ => None,
        };
        reply.headers_mut().extend(advice);
        reply::for_method(&self.method, reply)
    }
}
