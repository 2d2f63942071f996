//! The two streaming calls, on tonic's codec.

use std::future::ready;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http::Response;
use http_body_util::{BodyStream, StreamBody};
use kemd_proto::v1::StreamDecapsulateRequest;
use prost::Message;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codec::{BufferSettings, EncodeBody};
use tonic::{Code, Status, Streaming};
use tonic_prost::{ProstDecoder, ProstEncoder};

use super::{MAX_STREAM_MESSAGE, unary};
use crate::api::{App, Call};
use crate::front::status;
use crate::model::error::{Error, Reason, Result};

pub(super) fn decapsulate(
    app: &Arc<App>,
    call: &Call,
    closing: CancellationToken,
    body: Body,
) -> Result<Response<Body>> {
    let replies = app
        .clone()
        .stream_decapsulate(call, read_until(closing, body));
    call.settled(replies).map(reply)
}

pub(super) async fn backup(app: &Arc<App>, call: &Arc<Call>) -> Result<Response<Body>> {
    app.clone().create_backup(call.clone()).await.map(reply)
}

/// The requests up to the first error. The connection's closing counts as one.
fn read_until(
    closing: CancellationToken,
    body: Body,
) -> impl Stream<Item = Result<StreamDecapsulateRequest>> {
    // Watched for each frame, not each message: a frame holds many.
    let mut frames = BodyStream::new(body).take_until(Box::pin(closing.cancelled_owned()));
    let frames = stream::poll_fn(move |context| {
        frames.poll_next_unpin(context).map(|frame| {
            frame.or_else(|| frames.take_result().map(|()| Err(Status::new(CLOSING, ""))))
        })
    });
    let decoder = ProstDecoder::new(BufferSettings::default());
    let body = StreamBody::new(frames);
    let mut failed = false;
    Streaming::new_request(decoder, body, None, Some(MAX_STREAM_MESSAGE))
        .map_err(|status| unreadable(&status))
        .take_while(move |request| ready(!mem::replace(&mut failed, request.is_err())))
}

fn unreadable(status: &Status) -> Error {
    match status.code() {
        CLOSING => Reason::Draining
            .because("this connection is closing; open a new stream for what is unanswered")
            .retry_after(Duration::ZERO),
        Code::OutOfRange | Code::ResourceExhausted => {
            Reason::RequestTooLarge.because(status.message())
        }
        // tonic calls most of these an internal error.
        _ => Reason::MalformedRequest.because(status.message()),
    }
}

fn reply<M: Message + 'static>(
    messages: impl Stream<Item = Result<M>> + Send + 'static,
) -> Response<Body> {
    unary::response(Body::new(EncodeBody::new_server(
        ProstEncoder::new(BufferSettings::default()),
        messages.map_err(status::grpc),
        None,
        Default::default(),
        None,
    )))
}

/// Carries the connection's closing through the decoder, which never uses this code itself.
const CLOSING: Code = Code::Aborted;
