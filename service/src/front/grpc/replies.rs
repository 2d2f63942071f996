//! Messages and errors as gRPC sends them.

use std::collections::HashMap;

use futures_util::{Stream, TryStreamExt};
use http::Response;
use http::header::CONTENT_TYPE;
use kemd_proto::ERROR_DOMAIN;
use prost::Message;
use tonic::Status;
use tonic::body::Body;
use tonic::codec::{BufferSettings, EncodeBody};
use tonic::metadata::GRPC_CONTENT_TYPE;
use tonic_prost::ProstEncoder;
use tonic_types::{ErrorDetails, StatusExt};

use super::framing;
use crate::front::gzip::Coding;
use crate::front::reply::{Content, Reply};
use crate::model::error::{Error, Result};

pub(super) fn one(message: &impl Message) -> Reply {
    with(Content::GrpcMessage(framing::encode(message)))
}

pub(super) fn many<M: Message + 'static>(
    messages: impl Stream<Item = Result<M>> + Send + 'static,
) -> Reply {
    with(Content::Stream(Body::new(EncodeBody::new_server(
        ProstEncoder::new(BufferSettings::default()),
        messages.map_err(status),
        None,
        Default::default(),
        None,
    ))))
}

/// Turns a refusal into a reply, and tells a caller who compresses what it may use.
pub(super) fn finish(result: Result<Reply>, coding: &Coding) -> Reply {
    let mut reply = result.unwrap_or_else(|error| status(error).into_http());
    if !matches!(coding, Coding::Identity) {
        (reply.headers_mut()).insert("grpc-accept-encoding", Coding::SUPPORTED);
    }
    reply
}

pub(super) fn status(error: Error) -> Status {
    let mut details =
        ErrorDetails::with_error_info(error.reason.name(), ERROR_DOMAIN, HashMap::new());
    if let Some(delay) = error.retry_delay() {
        details.set_retry_info(Some(delay));
    }
    Status::with_error_details(error.reason.grpc_code(), error.to_string(), details)
}

fn with(content: Content) -> Reply {
    let mut reply = Response::new(content);
    reply.headers_mut().insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
    reply
}
