//! The gRPC skin: tonic's generated services over the application layer.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use http::HeaderMap;
use http_body_util::{BodyStream, Full, StreamBody};
use kemd_proto::v1::kem_service_server::{KemService, KemServiceServer};
use kemd_proto::{MAX_REQUEST_BYTES, v1};
use prost::Message;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::{Request, Response, Status, Streaming};
use tonic_health::pb::health_server::HealthServer;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::body::GRPC_PREFIX_LEN;
use super::connection::Connection;
use super::health::Readiness;
use super::status;
use crate::app::{App, Call, Operation, refuse_large_batch, with_calls};
use crate::error::{Reason, Result};

type Boxed =
    BoxCloneSyncService<http::Request<Body>, http::Response<Body>, std::convert::Infallible>;

pub(super) struct Services {
    unary: KemServiceServer<Skin>,
    /// The same service, with the smaller limit that a stream's messages have.
    streaming: KemServiceServer<Skin>,
    health: HealthServer<Readiness>,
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

/// What a service needs besides the message.
#[derive(Clone)]
pub(super) struct Context {
    call: Arc<Call>,
    connection: Arc<Connection>,
}

impl Services {
    pub(super) fn new(app: &Arc<App>) -> anyhow::Result<Self> {
        let kem = |limit| KemServiceServer::new(Skin(app.clone())).max_decoding_message_size(limit);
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
            unary: kem(MAX_REQUEST_BYTES),
            streaming: kem(MAX_STREAM_MESSAGE),
            health: HealthServer::new(Readiness(app.clone())),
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

pub(super) async fn dispatch_whole(
    connection: &Arc<Connection>,
    call: &Arc<Call>,
    target: Target,
    request: http::Request<Bytes>,
) -> Result<http::Response<Body>> {
    /// Counts the items of either kind of batch, and keeps none.
    #[derive(Message)]
    struct Batch {
        #[prost(message, repeated, tag = "2")]
        items: Vec<()>,
    }

    let message = request.body().get(GRPC_PREFIX_LEN..).unwrap_or_default();
    let announced = request.body().get(1..GRPC_PREFIX_LEN);
    if announced != Some(&(message.len() as u32).to_be_bytes()) {
        return Err(
            Reason::MalformedRequest.because("the request must be exactly one gRPC message")
        );
    }
    if let Target::Kem(Operation::BatchDecapsulate | Operation::BatchOpen) = target {
        refuse_large_batch(
            Batch::decode(message)
                .map_err(|error| Reason::MalformedRequest.because(error))?
                .items
                .len(),
        )?;
    }
    dispatch(
        connection,
        call,
        target,
        request.map(|bytes| Body::new(Full::new(bytes))),
    )
    .await
}

pub(super) async fn dispatch(
    connection: &Arc<Connection>,
    call: &Arc<Call>,
    target: Target,
    mut request: http::Request<Body>,
) -> Result<http::Response<Body>> {
    let services = &connection.server.grpc;
    request.extensions_mut().insert(Context {
        call: call.clone(),
        connection: connection.clone(),
    });
    let until_closing = |request: http::Request<Body>| {
        let closing = connection.closing.clone().cancelled_owned();
        request.map(|body| Body::new(StreamBody::new(BodyStream::new(body).take_until(closing))))
    };
    let Ok(response) = match target {
        Target::Kem(Operation::StreamDecapsulate) => {
            services.streaming.clone().oneshot(request).await
        }
        Target::Kem(_) => services.unary.clone().oneshot(request).await,
        Target::Health => services.health.clone().oneshot(request).await,
        Target::Reflection => {
            services
                .reflection
                .clone()
                .oneshot(until_closing(request))
                .await
        }
        Target::ReflectionAlpha => {
            services
                .reflection_alpha
                .clone()
                .oneshot(until_closing(request))
                .await
        }
        Target::Unknown => {
            return Err(Reason::RouteNotFound
                .because("there is no such method; reflection lists those of kem.v1.KemService"));
        }
    };

    match (target, response.extensions().get::<Status>()) {
        // Our own statuses have details. One without is tonic's, for a message it could not read.
        (Target::Kem(_), Some(status)) if status.details().is_empty() => {
            return Err(status::unreadable(status));
        }
        (Target::Kem(_), _) => {}
        _ => call.settle(Ok(())),
    }
    Ok(response)
}

impl Context {
    pub(super) fn of<T>(request: Request<T>) -> (Self, T) {
        let (_, mut extensions, message) = request.into_parts();
        (
            extensions
                .remove()
                .expect("dispatch adds a context to every request"),
            message,
        )
    }

    pub(super) fn closing(&self) -> CancellationToken {
        self.connection.closing.clone()
    }
}

struct Skin(Arc<App>);

macro_rules! implement {
    (unary { $($_rpc:ident $method:ident($request:ident $(, $_path:ident)*) -> $reply:ident, $_right:expr, $_kind:ident;)* } streaming $_streaming:tt) => {
        #[tonic::async_trait]
        impl KemService for Skin {
            $(async fn $method(&self, request: Request<v1::$request>) -> Result<Response<v1::$reply>, Status> {
                let (Context { call, .. }, request) = Context::of(request);
                call.settled(self.0.$method(&call, request).await).map(Response::new).map_err(status::grpc)
            })*

            type StreamDecapsulateStream = BoxStream<'static, Result<v1::StreamDecapsulateResponse, Status>>;

            async fn stream_decapsulate(
                &self,
                request: Request<Streaming<v1::StreamDecapsulateRequest>>,
            ) -> Result<Response<Self::StreamDecapsulateStream>, Status> {
                let (context, requests) = Context::of(request);
                let replies = self.0.clone().stream_decapsulate(&context.call, read_until(context.closing(), requests));
                let replies = context.call.settled(replies).map_err(status::grpc)?;
                Ok(Response::new(replies.map_err(status::grpc).boxed()))
            }

            type CreateBackupStream = BoxStream<'static, Result<v1::CreateBackupResponse, Status>>;

            async fn create_backup(&self, request: Request<v1::CreateBackupRequest>) -> Result<Response<Self::CreateBackupStream>, Status> {
                let (Context { call, .. }, _) = Context::of(request);
                let chunks = self.0.clone().create_backup(call.clone()).await;
                let chunks = chunks.inspect_err(|error| call.settle(Err(error.reason))).map_err(status::grpc)?;
                Ok(Response::new(chunks.map_err(status::grpc).boxed()))
            }
        }
    };
}
with_calls!(implement);

/// The requests up to the first error. The connection's closing counts as one.
fn read_until<T: Send + 'static>(
    closing: CancellationToken,
    requests: Streaming<T>,
) -> BoxStream<'static, Result<T>> {
    let requests = requests
        .map_err(|status| status::unreadable(&status))
        .take_until(Box::pin(closing.cancelled_owned()));
    let draining = || {
        Reason::Draining
            .because("this connection is closing; open a new stream for what is unanswered")
            .retry_after(Duration::ZERO)
    };
    let next = move |requests: Option<stream::TakeUntil<_, _>>| async move {
        let mut requests = requests?;
        match requests.next().await {
            Some(Ok(request)) => Some((Ok(request), Some(requests))),
            Some(Err(error)) => Some((Err(error), None)),
            None => requests.take_result().map(|()| (Err(draining()), None)),
        }
    };
    stream::unfold(Some(requests), next).boxed()
}

/// Above the largest ciphertext.
const MAX_STREAM_MESSAGE: usize = 64 << 10;
