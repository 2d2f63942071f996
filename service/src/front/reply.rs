//! Replies, and bodies that stay accounted for until they have been sent.

use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::SystemTime;

use bytes::{Buf, Bytes};
use http::header::{CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE, DATE};
use http::{HeaderValue, Method, Response};
use http_body::{Body, Frame, SizeHint};
use tonic::Status;

pub(super) type Reply = Response<Content>;

#[derive(Default)]
pub(super) enum Content {
    #[default]
    Empty,
    Whole(Bytes),
    /// These bytes, then the trailers of a gRPC call that succeeded.
    GrpcMessage(Bytes),
    Stream(tonic::body::Body),
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self::Whole(text.into())
    }
}

/// A reply for a plain HTTP client.
pub(super) fn typed(content_type: &'static str, content: impl Into<Content>) -> Reply {
    let mut reply = Response::new(content.into());
    let headers = reply.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if let Ok(date) = httpdate::fmt_http_date(SystemTime::now()).try_into() {
        headers.insert(DATE, date);
    }
    reply
}

/// HEAD gets what GET would, without the content.
pub(super) fn for_method(method: &Method, mut reply: Reply) -> Reply {
    if method == Method::HEAD
        && let Content::Whole(bytes) = mem::take(reply.body_mut())
    {
        (reply.headers_mut()).insert(CONTENT_LENGTH, bytes.len().into());
    }
    reply
}

/// Keeps a guard until the content has ended and its last byte has left the transport's buffers.
pub(super) struct Outgoing<G> {
    content: Content,
    guard: Arc<G>,
}

pub(super) struct Held<G> {
    bytes: Bytes,
    _guard: Arc<G>,
}

impl<G> Outgoing<G> {
    pub(super) fn new(content: Content, guard: G) -> Self {
        let guard = Arc::new(guard);
        Self { content, guard }
    }
}

impl<G> Body for Outgoing<G> {
    type Data = Held<G>;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Held<G>>, Status>>> {
        let frame = match &mut self.content {
            Content::Empty => None,
            Content::Stream(body) => ready!(Pin::new(body).poll_frame(context)).transpose()?,
            Content::Whole(bytes) | Content::GrpcMessage(bytes) if !bytes.is_empty() => {
                Some(Frame::data(mem::take(bytes)))
            }
            Content::Whole(_) => None,
            Content::GrpcMessage(_) => {
                self.content = Content::Empty;
                let ok = (Status::GRPC_STATUS, HeaderValue::from_static("0"));
                Some(Frame::trailers([ok].into_iter().collect()))
            }
        };
        let hold = |bytes| Held {
            bytes,
            _guard: self.guard.clone(),
        };
        Poll::Ready(frame.map(|frame| Ok(frame.map_data(hold))))
    }

    fn is_end_stream(&self) -> bool {
        match &self.content {
            Content::Empty => true,
            Content::Whole(bytes) => bytes.is_empty(),
            Content::GrpcMessage(_) => false,
            Content::Stream(body) => body.is_end_stream(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.content {
            Content::Empty => SizeHint::with_exact(0),
            Content::Whole(bytes) => SizeHint::with_exact(bytes.len() as u64),
            Content::GrpcMessage(_) | Content::Stream(_) => SizeHint::new(),
        }
    }
}

impl<G> Buf for Held<G> {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, len: usize) {
        self.bytes.advance(len);
    }
}
