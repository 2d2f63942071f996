//! Messages and errors as JSON.

use bytes::Bytes;
use http::HeaderValue;
use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use kemd_proto::v1;
use prost::Message;
use serde::Serialize;

use crate::front::reply::{self, Content, Reply};
use crate::model::error::{Error, Reason};

pub(in crate::front) fn message(message: &(impl Message + Serialize)) -> Reply {
    serialized(message, message.encoded_len())
}

pub(super) fn refusal(error: Error) -> Reply {
    #[derive(Serialize)]
    struct Refusal {
        error: v1::Error,
    }

    refusal_with(
        &error,
        &Refusal {
            error: error.clone().into(),
        },
    )
}

/// The status and headers of `error`, around any body.
pub(in crate::front) fn refusal_with(error: &Error, body: &impl Serialize) -> Reply {
    let mut reply = serialized(body, 0);
    *reply.status_mut() = error.reason.http_status();
    let headers = reply.headers_mut();
    if let Some(delay) = error.retry_delay() {
        headers.insert(RETRY_AFTER, (delay.as_secs_f64().ceil() as u64).into());
    }
    if error.reason == Reason::Unauthenticated {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    reply
}

pub(super) fn json(text: impl Into<Bytes>) -> Reply {
    reply::typed("application/json", Content::Whole(text.into()))
}

pub(in crate::front) fn serialized(value: &impl Serialize, protobuf_len: usize) -> Reply {
    // Enough for most replies, so that they leave no copies of their secrets behind by growing.
    let mut text = Vec::with_capacity(256 + 2 * protobuf_len);
    serde_json::to_writer(&mut text, value)
        .expect("every time in a reply is one that RFC 3339 can write");
    text.push(b'\n');
    json(text)
}
