//! The gRPC protocol: `kem.v1` over the application layer, health and reflection.

mod calls;
mod framing;
mod head;
pub(super) mod health;
mod messages;
mod reflection;
mod replies;

use http::header::ALLOW;
use http::{HeaderValue, Request};

#[cfg(any(test, feature = "fuzzing"))]
pub(crate) use self::framing::Deframer;
use self::framing::{Framed, PREFIX};
use self::messages::Messages;
use self::reflection::Reflection;
use super::exchange::Exchange;
use super::gzip::Coding;
use super::protocol::{Protocol, Work};
use super::reply::Reply;
use crate::api::Operation;
use crate::model::error::{Error, Reason, Result};

pub(super) struct Grpc {
    target: Target,
    coding: Coding,
}

enum Target {
    Kem(Operation),
    Reflection(Reflection),
    Unknown,
    /// It says that it is gRPC, and breaks the rules for that.
    Improper(Error),
}

impl Grpc {
    /// `None` if the request does not claim to be gRPC of any kind.
    pub(super) fn of<B>(request: &Request<B>) -> Option<Self> {
        let path = request.uri().path();
        let target = match (
            head::check(request)?,
            path.strip_prefix("/kem.v1.KemService/"),
        ) {
            (Err(error), _) => Target::Improper(error),
            (_, Some(rpc)) => Operation::from_rpc(rpc).map_or(Target::Unknown, Target::Kem),
            (_, None) => Reflection::at(path).map_or(Target::Unknown, Target::Reflection),
        };
        let coding = head::coding(request);
        Some(Self { target, coding })
    }

    fn stream(&self, exchange: &mut Exchange<'_>) -> Result<Messages> {
        let (body, closing) = (exchange.body.take_stream()?, exchange.peer.closing.clone());
        let messages = Messages::new(body, self.coding.clone(), MAX_STREAM_MESSAGE, closing);
        Ok(messages.charged_to(exchange.call.clone()))
    }
}

impl Protocol for Grpc {
    const NAME: &str = "grpc";

    fn operation(&self) -> Operation {
        match self.target {
            Target::Kem(operation) => operation,
            _ => Operation::Other,
        }
    }

    fn may_stream(&self) -> bool {
        !matches!(self.target, Target::Kem(operation) if operation != Operation::StreamDecapsulate)
    }

    async fn read(&self, exchange: &mut Exchange<'_>) -> Result<Work> {
        let (app, call) = (exchange.app().clone(), exchange.call.clone());
        match &self.target {
            Target::Kem(Operation::StreamDecapsulate) => {
                Ok(calls::stream(app, call, self.stream(exchange)?))
            }
            Target::Kem(_) => {
                let mut message = Framed::whole(exchange.read(&PREFIX, None).await?)?;
                if message.is_gzip(&self.coding)? {
                    message.bytes = exchange.unpack(&message.bytes, None).await?;
                }
                calls::whole(app, call, message.bytes)
            }
            Target::Reflection(service) => service.answer(call, self.stream(exchange)?),
            Target::Unknown => Err(Reason::RouteNotFound
                .because("there is no such method; reflection lists those of kem.v1.KemService")),
            Target::Improper(error) => Err(error.clone()),
        }
    }

    fn respond(&self, result: Result<Reply>) -> Reply {
        let mut reply = replies::finish(result, &self.coding);
        // Whoever sent this may not look for a gRPC status, and would take a 200 for success.
        if let Target::Improper(error) = &self.target {
            *reply.status_mut() = error.reason.http_status();
            (reply.headers_mut()).insert(ALLOW, HeaderValue::from_static("POST"));
        }
        reply
    }
}

/// Above the largest ciphertext.
const MAX_STREAM_MESSAGE: usize = 64 << 10;
