//! The body of a request, as it arrives.

use std::mem;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::future::BoxFuture;
use http::Request;
use http::header::EXPECT;
use http_body::Body as _;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::timeout;

use crate::model::error::{Error, Reason, Result};

pub(super) struct RequestBody {
    /// `None` once it has been read to its end, given away or given up on.
    incoming: Option<Incoming>,
    /// Whether the rest will come without our asking, and then end.
    is_coming: bool,
    received: usize,
}

/// What a protocol puts in front of a whole body's one message.
pub(super) struct Prefix {
    pub(super) len: usize,
    /// The length of the message, if the start of the body tells it.
    pub(super) announced: fn(&[u8]) -> Option<usize>,
}

impl Prefix {
    pub(super) const NONE: Self = Self {
        len: 0,
        announced: |_| None,
    };
}

impl RequestBody {
    pub(super) fn new(request: Request<Incoming>, may_stream: bool) -> Self {
        Self {
            is_coming: !may_stream && !request.headers().contains_key(EXPECT),
            incoming: Some(request.into_body()),
            received: 0,
        }
    }

    pub(super) fn received(&self) -> usize {
        self.received
    }

    pub(super) fn take_stream(&mut self) -> Result<Incoming> {
        self.incoming.take().ok_or_else(read_twice)
    }

    /// Reads the whole body. Before anything is kept, `allow` is asked with the least that the
    /// message's length can be, and the number of bytes that are new.
    pub(super) async fn collect(
        &mut self,
        prefix: &Prefix,
        patience: Duration,
        allow: impl FnMut(usize, usize) -> Result<()>,
    ) -> Result<Bytes> {
        let collected = timeout(patience, self.join_pieces(prefix, allow)).await;
        if !matches!(collected, Ok(Err(_))) {
            self.incoming = None;
        }
        collected.map_err(|_| too_slow(patience))?
    }

    async fn join_pieces(
        &mut self,
        prefix: &Prefix,
        mut allow: impl FnMut(usize, usize) -> Result<()>,
    ) -> Result<Bytes> {
        let body = self.incoming.as_mut().ok_or_else(read_twice)?;
        let mut expected: usize = body.size_hint().lower().try_into().unwrap_or(usize::MAX);
        allow(expected.saturating_sub(prefix.len), 0)?;
        self.is_coming = true;

        // Most bodies come as one piece, which is never copied.
        let (mut first, mut joined) = (Bytes::new(), BytesMut::new());
        while let Some(data) = next_piece(body).await? {
            let is_first = self.received == 0;
            if is_first && let Some(len) = (prefix.announced)(&data) {
                expected = len.saturating_add(prefix.len);
            }
            self.received += data.len();
            let len = self.received;
            allow(expected.max(len).saturating_sub(prefix.len), data.len())?;
            if is_first {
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

    /// Reads past the rest of a refused request, briefly. Many HTTP/1 clients look at the reply only
    /// after they have sent everything, and would see a broken pipe instead. On HTTP/2, data for a
    /// stream that we have reset counts towards closing the whole connection.
    ///
    /// Boxed, so that it adds nothing to the size of the calls that are served.
    pub(super) fn discard(&mut self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let Some(mut body) = self.incoming.take().filter(|_| self.is_coming) else {
                return;
            };
            let rest = async {
                while let Ok(Some(data)) = next_piece(&mut body).await {
                    self.received += data.len();
                }
            };
            let _ = timeout(DISCARD_TIME, rest).await;
        })
    }
}

/// The next bytes of a body, never empty.
pub(super) async fn next_piece(body: &mut Incoming) -> Result<Option<Bytes>> {
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Reason::Cancelled.because("the body was cut off"))?;
        if let Some(data) = frame.into_data().ok().filter(|data| !data.is_empty()) {
            return Ok(Some(data));
        }
    }
    Ok(None)
}

pub(super) fn too_slow(patience: Duration) -> Error {
    let patience = humantime::format_duration(patience);
    Reason::RequestTooSlow.because(format!("the body did not arrive within {patience}"))
}

/// `len` is the least that the message's length can be.
pub(super) fn limit_size(len: usize, limit: usize) -> Result<()> {
    if len > limit {
        return Err(Reason::RequestTooLarge.because(format!(
            "a request holds at most {limit} bytes and this has {len} or more; split it"
        )));
    }
    Ok(())
}

fn read_twice() -> Error {
    Reason::Internal.because("the body was read twice")
}

const DISCARD_TIME: Duration = Duration::from_secs(1);
