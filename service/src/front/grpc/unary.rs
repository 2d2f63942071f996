//! Calls with one message each way. Their body has been read whole, so they skip tonic's codec,
//! which would copy it again through buffers of its own.

use std::future::ready;
use std::sync::Arc;

use bytes::{BufMut, Bytes};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Response};
use http_body_util::{BodyExt, Full};
use kemd_proto::v1;
use prost::Message;
use tonic::Status;
use tonic::body::Body;
use tonic::metadata::GRPC_CONTENT_TYPE;

use super::streams;
use crate::api::{App, Call, Operation, refuse_large_batch, with_calls};
use crate::front::body::GRPC_PREFIX_LEN;
use crate::model::error::{Reason, Result};

macro_rules! implement {
    (unary { $($rpc:ident $method:ident($request:ident $(, $_path:ident)*) -> $_reply:ident, $_right:expr, $_kind:ident;)* } streaming $_streaming:tt) => {
        pub(super) async fn answer(app: &Arc<App>, call: &Arc<Call>, body: Bytes) -> Result<Response<Body>> {
            let (operation, message) = (call.arrival.operation, message_in(body)?);
            if let Operation::BatchDecapsulate | Operation::BatchOpen = operation {
                refuse_large_batch(decode::<ItemCount>(&message[..])?.items.len())?;
            }
            // Boxed, so that no call is as large as the largest.
            match operation {
                $(Operation::$rpc => {
                    let request: v1::$request = decode(message)?;
                    call.settled(Box::pin(app.$method(call, request)).await).map(|message| reply(&message))
                })*
                Operation::CreateBackup => {
                    decode::<v1::CreateBackupRequest>(message)?;
                    Box::pin(streams::backup(app, call)).await
                }
                Operation::StreamDecapsulate | Operation::Other => Err(Reason::Internal.because("this call is not unary")),
            }
        }
    };
}
with_calls!(implement);

/// Counts the items of either kind of batch, and keeps none.
#[derive(Message)]
struct ItemCount {
    #[prost(message, repeated, tag = "2")]
    items: Vec<()>,
}

pub(super) fn message_in(mut body: Bytes) -> Result<Bytes> {
    let refuse = |why| Err(Reason::MalformedRequest.because(why));
    match body.split_first_chunk::<GRPC_PREFIX_LEN>() {
        Some(([1, ..], _)) => refuse("compression is not supported; turn it off"),
        Some((&[0, ref len @ ..], message))
            if u32::from_be_bytes(*len) as usize == message.len() =>
        {
            Ok(body.split_off(GRPC_PREFIX_LEN))
        }
        _ => refuse("the request must be exactly one gRPC message"),
    }
}

fn decode<M: Message + Default>(message: impl bytes::Buf) -> Result<M> {
    M::decode(message).map_err(|error| Reason::MalformedRequest.because(error))
}

fn reply(message: &impl Message) -> Response<Body> {
    let len = message.encoded_len();
    let mut bytes = Vec::with_capacity(GRPC_PREFIX_LEN + len);
    bytes.put_u8(0);
    bytes.put_u32(len as u32);
    message.encode(&mut bytes).expect("a vector has room");

    let trailers = HeaderMap::from_iter([(Status::GRPC_STATUS, HeaderValue::from_static("0"))]);
    response(Body::new(
        Full::from(bytes).with_trailers(ready(Some(Ok(trailers)))),
    ))
}

pub(super) fn response(body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response
        .headers_mut()
        .insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
    response
}
