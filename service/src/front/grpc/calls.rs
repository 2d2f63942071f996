//! The calls of `kem.v1`, from protobuf messages.

use std::sync::Arc;

use bytes::Bytes;
use kemd_proto::v1;
use prost::Message;

use super::framing::decode;
use super::messages::Messages;
use super::replies;
use crate::api::{App, Call, Operation, refuse_large_batch};
use crate::front::body::limit_size;
use crate::front::protocol::Work;
use crate::model::error::{Reason, Result};

macro_rules! implement {
    (unary { $($rpc:ident $method:ident($request:ident $(, $_path:ident)*) -> $_reply:ident, $_idempotency:ident;)* } streaming $_streaming:tt) => {
        /// A call whose request is one message.
        pub(super) fn whole(app: Arc<App>, call: Arc<Call>, message: Bytes) -> Result<Work> {
            let operation = call.arrival.operation;
            if let Operation::BatchDecapsulate | Operation::BatchSeal | Operation::BatchOpen | Operation::BatchRewrap | Operation::Rescue = operation {
                limit_items(&message)?;
            }
            // An empty label takes twelve times its bytes once it is decoded.
            if let Operation::CreateKey | Operation::UpdateKey = operation {
                limit_size(message.len(), 1 << 20)?;
            }
            Ok(match operation {
                $(Operation::$rpc => {
                    let request: v1::$request = decode(message)?;
                    Box::pin(async move { Ok(replies::one(&call.settled(app.$method(&call, request).await)?)) })
                })*
                Operation::CreateBackup => {
                    decode::<v1::CreateBackupRequest>(message)?;
                    Box::pin(async move { app.create_backup(call).await.map(replies::many) })
                }
                Operation::StreamDecapsulate | Operation::Other => return Err(Reason::Internal.because("this call is not unary")),
            })
        }
    };
}
kemd_proto::with_calls!(implement);

pub(super) fn stream(app: Arc<App>, call: Arc<Call>, messages: Messages) -> Work {
    let answers = app.stream_decapsulate(&call, messages.decoded(decode));
    Box::pin(std::future::ready(call.settled(answers).map(replies::many)))
}

/// Millions of empty items fit in one request, so they are counted before they are kept.
fn limit_items(batch: &[u8]) -> Result<()> {
    /// Every kind of batch has its items in field 2.
    #[derive(Message)]
    struct Items {
        #[prost(message, repeated, tag = "2")]
        items: Vec<()>,
    }

    refuse_large_batch(decode::<Items>(batch)?.items.len())
}
