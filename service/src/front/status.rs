//! The one place where errors become gRPC statuses and HTTP replies.

use std::collections::HashMap;

use http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderValue, Response};
use http_body_util::Full;
use kemd_proto::{ERROR_DOMAIN, v1};
use tonic::Status;
use tonic::body::Body;
use tonic_types::{ErrorDetails, StatusExt};

use crate::model::error::{Error, Reason};

pub(super) fn grpc(error: Error) -> Status {
    let mut details =
        ErrorDetails::with_error_info(error.reason.name(), ERROR_DOMAIN, HashMap::new());
    if let Some(delay) = error.retry_delay() {
        details.set_retry_info(Some(delay));
    }
    Status::with_error_details(error.reason.grpc_code(), error.to_string(), details)
}

pub(super) fn json(error: Error) -> Response<Body> {
    let (reason, retry_delay) = (error.reason, error.retry_delay());
    let mut response = json_reply(&HashMap::from([("error", v1::Error::from(error))]));
    *response.status_mut() = reason.http_status();
    if let Some(delay) = retry_delay {
        response
            .headers_mut()
            .insert(RETRY_AFTER, (delay.as_secs_f64().ceil() as u64).into());
    }
    if reason == Reason::Unauthenticated {
        response
            .headers_mut()
            .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

pub(super) fn json_reply(message: &impl serde::Serialize) -> Response<Body> {
    let mut json =
        serde_json::to_vec(message).expect("every time in a reply is one that RFC 3339 can write");
    json.push(b'\n');
    reply("application/json", Body::new(Full::from(json)))
}

pub(super) fn reply(content_type: &'static str, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
        .headers_mut()
        .insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
