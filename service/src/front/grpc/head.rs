//! gRPC's rules for the head of a request.

use http::header::CONTENT_TYPE;
use http::{Method, Request};

use crate::front::gzip::Coding;
use crate::model::error::{Reason, Result};
use crate::model::quoting::quoted;

/// `None` if the request does not claim to be gRPC of any kind.
pub(super) fn check<B>(request: &Request<B>) -> Option<Result<()>> {
    let content_type = request.headers().get(CONTENT_TYPE)?.to_str().ok()?;
    let (media_type, _parameters) = content_type.split_once(';').unwrap_or((content_type, ""));
    let (family, variant) = media_type.trim().split_at_checked(GRPC.len())?;
    if !family.eq_ignore_ascii_case(GRPC) {
        return None;
    }
    let is_protobuf = ["", "+proto", "+protobuf"]
        .iter()
        .any(|known| variant.eq_ignore_ascii_case(known));
    Some(if !is_protobuf {
        Err(Reason::UnsupportedEncoding.because(format!(
            "the content type {} is not served; use {GRPC}, or JSON on the routes in /v1/openapi.json",
            quoted(media_type)
        )))
    } else if request.method() != Method::POST {
        Err(Reason::MethodNotAllowed.because("a gRPC call takes POST"))
    } else {
        Ok(())
    })
}

pub(super) fn coding<B>(request: &Request<B>) -> Coding {
    Coding::of(request.headers().get_all("grpc-encoding"))
}

const GRPC: &str = "application/grpc";
