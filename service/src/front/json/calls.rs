//! The calls of `kem.v1`, from JSON.

use std::future::ready;
use std::sync::Arc;

use futures_util::TryStreamExt;
use http_body::Frame;
use http_body_util::StreamBody;
use kemd_proto::v1;
use tonic::body::Body;

use super::parse::{Fields, fill_from_path};
use super::replies;
use super::router::Target;
use crate::api::{App, Call, Operation};
use crate::front::protocol::Work;
use crate::front::reply::{self, Content, Reply};
use crate::model::error::{Reason, Result};

macro_rules! implement {
    (unary { $($rpc:ident $method:ident($request:ident $(, $path:ident)*) -> $_reply:ident, $_idempotency:ident;)* } streaming $_streaming:tt) => {
        #[allow(unused_mut, reason = "some paths have no variables")]
        pub(super) fn prepare(app: Arc<App>, call: Arc<Call>, target: &Target, fields: Fields<'_>) -> Result<Work> {
            Ok(match target.operation {
                $(Operation::$rpc => {
                    let mut request: v1::$request = fields.parse()?;
                    $(fill_from_path(&mut request.$path, stringify!($path), target.variable(stringify!($path)))?;)*
                    Box::pin(async move { Ok(replies::message(&call.settled(app.$method(&call, request).await)?)) })
                })*
                Operation::CreateBackup => {
                    fields.parse::<v1::CreateBackupRequest>()?;
                    Box::pin(backup(app, call))
                }
                Operation::Other => Box::pin(ready(call.settled(Ok(replies::json(kemd_proto::openapi()))))),
                Operation::StreamDecapsulate => return Err(Reason::RouteNotFound.because("streams need gRPC")),
            })
        }
    };
}
kemd_proto::with_calls!(implement);

/// The reply is the file itself.
async fn backup(app: Arc<App>, call: Arc<Call>) -> Result<Reply> {
    let chunks = app.create_backup(call).await?;
    let file = StreamBody::new(chunks.map_ok(|message| Frame::data(message.chunk)));
    Ok(reply::typed(
        "application/octet-stream",
        Content::Stream(Body::new(file)),
    ))
}
