//! Server reflection, in both of its versions, by tonic.

use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use futures_util::TryStreamExt;
use http::{Request, Response, Uri};
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::body::Body;
use tonic_reflection::server::Builder;
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::messages::Messages;
use super::{framing, replies};
use crate::api::Call;
use crate::front::protocol::Work;
use crate::front::reply::Content;
use crate::model::error::Result;

type Service = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

pub(super) struct Reflection {
    path: &'static str,
    /// Built on first use: most servers are never asked.
    service: &'static LazyLock<Service>,
}

impl Reflection {
    pub(super) fn at(path: &str) -> Option<Self> {
        static V1: LazyLock<Service> =
            LazyLock::new(|| Service::new(builder().build_v1().expect(BUILT)));
        static V1_ALPHA: LazyLock<Service> =
            LazyLock::new(|| Service::new(builder().build_v1alpha().expect(BUILT)));

        let versions = [
            (
                "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
                &V1,
            ),
            (
                "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                &V1_ALPHA,
            ),
        ];
        let (path, service) = versions.into_iter().find(|(known, _)| *known == path)?;
        Some(Self { path, service })
    }

    pub(super) fn answer(&self, call: Arc<Call>, messages: Messages) -> Result<Work> {
        call.hold(STREAM_MEMORY)?;
        let frames = messages.decoded(reframe).map_err(replies::status);
        let mut request = Request::new(Body::new(StreamBody::new(frames)));
        *request.uri_mut() = Uri::from_static(self.path);
        let reply = Service::clone(self.service).oneshot(request);
        Ok(Box::pin(async move {
            let Ok(reply) = reply.await;
            call.settled(Ok(reply.map(Content::Stream)))
        }))
    }
}

/// tonic gets each message once it is whole, unpacked and within our limit.
fn reframe(message: Bytes) -> Result<Frame<Bytes>> {
    let mut framed = framing::prefixed(message.len());
    framed.extend_from_slice(&message);
    Ok(Frame::data(framed.into()))
}

fn builder() -> Builder<'static> {
    let descriptors = [
        kemd_proto::DESCRIPTOR,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_types::pb::FILE_DESCRIPTOR_SET,
    ];
    (descriptors.into_iter()).fold(
        Builder::configure(),
        Builder::register_encoded_file_descriptor_set,
    )
}

const BUILT: &str = "the descriptors were written by the build";
/// A request, and replies that are waiting to be read.
const STREAM_MEMORY: usize = 256 << 10;
