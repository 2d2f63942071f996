//! Request bodies, bounded in size and time, and reply bodies that stay accounted for until sent.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::future::BoxFuture;
use http::Request;
use http::header::EXPECT;
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use kemd_proto::MAX_REQUEST_BYTES;
use tokio::time::timeout;
use tonic::body::Body;

use super::grpc::is_grpc;
use crate::api::Call;
use crate::model::error::{Error, Reason, Result};

/// The length of what gRPC puts in front of each message: a flag and the message's length.
pub(super) const GRPC_PREFIX_LEN: usize = 5;

/// Reads a whole body, counting it against the caller's share of memory as it arrives.
pub(super) async fn read(
    mut request: Request<Incoming>,
    call: &Call,
    patience: Duration,
) -> Result<Request<Bytes>> {
    let is_grpc = is_grpc(request.headers());
    let slow = || {
        Reason::RequestTooSlow.because(format!(
            "the body did not arrive within {}",
            humantime::format_duration(patience)
        ))
    };
    match timeout(patience, collect(request.body_mut(), call, is_grpc))
        .await
        .map_err(|_| slow())?
    {
        Ok(bytes) => Ok(request.map(|_| bytes)),
        Err(error) => Err(discard_for(error, request).await),
    }
}

async fn collect(body: &mut Incoming, call: &Call, is_grpc: bool) -> Result<Bytes> {
    let prefix_len = if is_grpc { GRPC_PREFIX_LEN } else { 0 };
    let within_limit = |len: usize| match len.saturating_sub(prefix_len) {
        ..=MAX_REQUEST_BYTES => Ok(()),
        len => Err(Reason::RequestTooLarge.because(format!(
            "a request holds at most {MAX_REQUEST_BYTES} bytes and this has {len} or more; split it"
        ))),
    };
    let mut expected = body.size_hint().lower().try_into().unwrap_or(usize::MAX);
    within_limit(expected)?;

    // Most bodies come as one piece, which is never copied.
    let (mut first, mut joined, mut len) = (Bytes::new(), BytesMut::new(), 0);
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Reason::Cancelled.because("the body was cut off"))?;
        let Some(data) = frame.into_data().ok().filter(|data| !data.is_empty()) else {
            continue;
        };
        if let (true, 0, Some([_, announced @ ..])) =
            (is_grpc, len, data.first_chunk::<GRPC_PREFIX_LEN>())
        {
            expected = GRPC_PREFIX_LEN + u32::from_be_bytes(*announced) as usize;
        }
        len += data.len();
        within_limit(expected.max(len))?;
        // The body itself, and the message that is decoded from it.
        call.hold(2 * data.len())?;
        if len == data.len() {
            first = data;
            continue;
        }
        // Believe the announced length only as far as it is cheap to.
        joined.reserve(expected.clamp(len, len + 16 * data.len()) - joined.len());
        joined.extend_from_slice(&mem::take(&mut first));
        joined.extend_from_slice(&data);
    }
    Ok(if joined.is_empty() {
        first
    } else {
        joined.freeze()
    })
}

/// Reads past the rest of a refused request, briefly. Many HTTP clients look at the reply only
/// after they have sent everything, and would otherwise see a broken pipe in place of `error`.
///
/// Boxed, so that it adds nothing to the size of the calls that are served.
pub(super) fn discard_for(error: Error, request: Request<Incoming>) -> BoxFuture<'static, Error> {
    let is_sending = !is_grpc(request.headers()) && !request.headers().contains_key(EXPECT);
    let mut body = request.into_body();
    Box::pin(async move {
        if is_sending {
            let rest = async { while let Some(Ok(_)) = body.frame().await {} };
            let _ = timeout(DISCARD_TIME, rest).await;
        }
        error
    })
}

/// Keeps `guard` until the body has ended and its last byte has left the transport's buffers.
pub(super) fn holding<G: Send + Sync + 'static>(body: Body, guard: G) -> Body {
    struct Held<G>(
        Bytes,
        #[expect(dead_code, reason = "it is only ever dropped")] Arc<G>,
    );

    impl<G> AsRef<[u8]> for Held<G> {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    let guard = Arc::new(guard);
    Body::new(body.map_frame(move |frame| {
        frame.map_data(|data| Bytes::from_owner(Held(data, guard.clone())))
    }))
}

const DISCARD_TIME: Duration = Duration::from_secs(1);
