//! The gRPC skin: `kem.v1` over the application layer, and tonic's health and reflection.

mod streams;
mod unary;

use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use http::{HeaderMap, Request, Response};
use http_body_util::{BodyStream, Full, StreamBody};
use tonic::body::Body;
use tonic_health::pb::health_server::HealthServer;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::connection::Connection;
use super::health::Readiness;
use crate::api::{Call, Operation};
use crate::model::error::{Reason, Result};

type Boxed = BoxCloneSyncService<Request<Body>, Response<Body>, std::convert::Infallible>;

pub(super) struct Services {
    reflection: Boxed,
    reflection_alpha: Boxed,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Kem(Operation),
    Health,
    Reflection,
    ReflectionAlpha,
    Unknown,
}

impl Services {
    pub(super) fn new() -> anyhow::Result<Self> {
        let reflection = || {
            let descriptors = [
                kemd_proto::DESCRIPTOR,
                tonic_health::pb::FILE_DESCRIPTOR_SET,
                tonic_types::pb::FILE_DESCRIPTOR_SET,
            ];
            descriptors.into_iter().fold(
                tonic_reflection::server::Builder::configure(),
                |builder, set| builder.register_encoded_file_descriptor_set(set),
            )
        };
        Ok(Self {
            reflection: Boxed::new(
                reflection()
                    .build_v1()?
                    .max_decoding_message_size(MAX_STREAM_MESSAGE),
            ),
            reflection_alpha: Boxed::new(
                reflection()
                    .build_v1alpha()?
                    .max_decoding_message_size(MAX_STREAM_MESSAGE),
            ),
        })
    }
}

impl Target {
    pub(super) fn of(path: &str) -> Self {
        match path.rsplit_once('/') {
            Some(("/kem.v1.KemService", rpc)) => {
                Operation::from_rpc(rpc).map_or(Self::Unknown, Self::Kem)
            }
            Some(("/grpc.health.v1.Health", "Check" | "Watch")) => Self::Health,
            Some(("/grpc.reflection.v1.ServerReflection", "ServerReflectionInfo")) => {
                Self::Reflection
            }
            Some(("/grpc.reflection.v1alpha.ServerReflection", "ServerReflectionInfo")) => {
                Self::ReflectionAlpha
            }
            _ => Self::Unknown,
        }
    }

    /// Whether the reply may be wanted before the request has ended.
    pub(super) fn reads_a_stream(self) -> bool {
        matches!(
            self,
            Self::Kem(Operation::StreamDecapsulate)
                | Self::Reflection
                | Self::ReflectionAlpha
                | Self::Unknown
        )
    }
}

pub(super) fn is_grpc(headers: &HeaderMap) -> bool {
    headers
        .get(http::header::CONTENT_TYPE)
        .is_some_and(|value| value.as_bytes().starts_with(b"application/grpc"))
}

/// Answers a request whose body has been read.
pub(super) async fn dispatch_whole(
    connection: &Connection,
    call: &Arc<Call>,
    target: Target,
    request: Request<Bytes>,
) -> Result<Response<Body>> {
    if let Target::Kem(_) = target {
        return unary::answer(&connection.server.app, call, request.into_body()).await;
    }
    // tonic would call a badly framed health check an internal error.
    unary::message_in(request.body().clone())?;
    let request = request.map(|bytes| Body::new(Full::new(bytes)));
    Box::pin(dispatch_stream(connection, call, target, request)).await
}

/// Answers a request whose body may still be arriving.
pub(super) async fn dispatch_stream(
    connection: &Connection,
    call: &Call,
    target: Target,
    request: Request<Body>,
) -> Result<Response<Body>> {
    let (app, services) = (&connection.server.app, &connection.server.grpc);
    let closing = connection.closing.clone();
    let service = match target {
        Target::Kem(_) => return streams::decapsulate(app, call, closing, request.into_body()),
        Target::Health => Boxed::new(HealthServer::new(Readiness {
            app: app.clone(),
            closing: closing.clone(),
        })),
        Target::Reflection => services.reflection.clone(),
        Target::ReflectionAlpha => services.reflection_alpha.clone(),
        Target::Unknown => {
            return Err(Reason::RouteNotFound
                .because("there is no such method; reflection lists those of kem.v1.KemService"));
        }
    };
    let request = match target {
        Target::Health => request,
        _ => request.map(|body| {
            let frames = BodyStream::new(body).take_until(closing.cancelled_owned());
            Body::new(StreamBody::new(frames))
        }),
    };
    let Ok(response) = service.oneshot(request).await;
    call.settled(Ok(response))
}

/// Above the largest ciphertext.
const MAX_STREAM_MESSAGE: usize = 64 << 10;
