//! The messages of a request that may still be arriving.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, stream};
use hyper::body::Incoming;
use tokio_util::sync::CancellationToken;

use super::framing::Deframer;
use crate::api::Call;
use crate::front::body::next_piece;
use crate::front::gzip::{self, Coding};
use crate::model::error::{Reason, Result};

pub(super) struct Messages {
    body: Incoming,
    deframer: Deframer,
    coding: Coding,
    limit: usize,
    closing: CancellationToken,
    payer: Option<Arc<Call>>,
}

impl Messages {
    /// Each message may have `limit` bytes.
    pub(super) fn new(
        body: Incoming,
        coding: Coding,
        limit: usize,
        closing: CancellationToken,
    ) -> Self {
        Self {
            body,
            deframer: Deframer::new(limit),
            coding,
            limit,
            closing,
            payer: None,
        }
    }

    /// Has the call pay for unpacking, and for a stream that turns out to be malformed.
    pub(super) fn charged_to(self, call: Arc<Call>) -> Self {
        let payer = Some(call);
        Self { payer, ..self }
    }

    /// The messages up to the first error. The connection's closing counts as one.
    pub(super) fn decoded<T>(
        self,
        decode: fn(Bytes) -> Result<T>,
    ) -> impl Stream<Item = Result<T>> {
        // Boxed, because the state is moved for each message.
        stream::try_unfold(Box::new(self), move |mut messages| async move {
            let next = messages.next().await;
            let next = next.and_then(|message| message.map(decode).transpose());
            if let (Err(error), Some(call)) = (&next, &messages.payer)
                && !error.reason.is_retryable()
            {
                call.owe(MALFORMED_WORK);
            }
            Ok(next?.map(|message| (message, messages)))
        })
    }

    pub(super) async fn next(&mut self) -> Result<Option<Bytes>> {
        loop {
            if let Some(message) = self.deframer.pop()? {
                return match message.is_gzip(&self.coding)? {
                    true => Box::pin(self.unpack(&message.bytes)).await.map(Some),
                    false => Ok(Some(message.bytes)),
                };
            }
            let piece = self.closing.run_until_cancelled(next_piece(&mut self.body));
            let Some(piece) = piece.await else {
                return Err(Reason::Draining
                    .because("this connection is closing; open a new stream for what is unanswered")
                    .retry_after(Duration::ZERO));
            };
            match piece? {
                Some(piece) => self.deframer.push(piece),
                None => return self.deframer.finish().map(|()| None),
            }
        }
    }

    async fn unpack(&self, packed: &[u8]) -> Result<Bytes> {
        let pay = |step: gzip::Step| {
            self.payer.iter().for_each(|call| call.owe(step.work()));
            Ok(())
        };
        let message = gzip::inflate(packed, self.limit, pay).await?;
        // Flow control bounds only the packed bytes. A real ciphertext does not shrink, and so adds
        // nothing here.
        if let (Some(call), Some(excess)) =
            (&self.payer, message.len().checked_sub(packed.len() + NAMES))
        {
            call.hold(excess)?;
        }
        Ok(message)
    }
}

/// Room for a key's name and a fingerprint, which do shrink.
const NAMES: usize = 256;
/// As much as reading the largest message for nothing.
const MALFORMED_WORK: u64 = 64;
