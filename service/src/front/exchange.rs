//! An admitted call with its unread body. Reading that costs the caller memory and work, and a large
//! one is read only for a caller who has the right to the call.

use std::sync::Arc;

use bytes::Bytes;
use kemd_proto::MAX_REQUEST_BYTES;

use super::body::{Prefix, RequestBody, limit_size};
use super::gzip;
use super::peer::Peer;
use crate::api::{App, Call};
use crate::model::error::{Reason, Result};

pub(super) struct Exchange<'a> {
    pub(super) peer: &'a Peer,
    pub(super) call: &'a Arc<Call>,
    pub(super) body: &'a mut RequestBody,
    /// The work of unpacking. It is owed at the end, or it could leave too little for the call itself.
    unpacking: u64,
    /// Whether reading was for nothing, by the caller's fault. Otherwise the call's price covers it.
    is_wasted: bool,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(peer: &'a Peer, call: &'a Arc<Call>, body: &'a mut RequestBody) -> Self {
        Self {
            peer,
            call,
            body,
            unpacking: 0,
            is_wasted: true,
        }
    }

    pub(super) fn app(&self) -> &Arc<App> {
        &self.peer.shared.app
    }

    /// The whole body. `key` is the one that the path names.
    pub(super) async fn read(&mut self, prefix: &Prefix, key: Option<&str>) -> Result<Bytes> {
        let patience = self.app().settings.timeouts.body.0;
        (self
            .body
            .collect(prefix, patience, allowance(self.call, key)))
        .await
    }

    /// What a message that came as gzip stands for.
    pub(super) async fn unpack(&mut self, packed: &[u8], key: Option<&str>) -> Result<Bytes> {
        let (call, mut len) = (self.call, 0);
        let mut allow = allowance(call, key);
        let unpacked = gzip::inflate(packed, MAX_REQUEST_BYTES, |step| {
            self.unpacking += step.work();
            len += step.produced;
            allow(len, step.produced)
        });
        Box::pin(call.in_time(unpacked)).await
    }

    pub(super) fn served(mut self) {
        self.is_wasted = false;
    }

    pub(super) async fn refused(mut self, reason: Reason) {
        self.call.settle(Err(reason));
        self.is_wasted = !reason.is_retryable();
        self.body.discard().await;
    }
}

/// Here, so that a caller who goes away pays too.
impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        let wasted = if self.is_wasted {
            self.body.received()
        } else {
            0
        };
        match self.unpacking + (wasted / WASTED_BYTES_PER_UNIT) as u64 {
            0 => {}
            work => self.call.owe(work),
        }
    }
}

/// Is asked with the least that a message's length can be, and how many of its bytes are new.
fn allowance(call: &Call, key: Option<&str>) -> impl FnMut(usize, usize) -> Result<()> {
    let mut has_right = false;
    move |len, new| {
        if len > SMALL_BODY && !has_right {
            call.check_right_early(key)?;
            has_right = true;
        }
        limit_size(len, MAX_REQUEST_BYTES)?;
        match new {
            0 => Ok(()),
            // The bytes themselves, and the message that is decoded from them.
            _ => call.hold(2 * new),
        }
    }
}

/// Up to here a body is read first, so that a denial's record can name the key and the version.
const SMALL_BODY: usize = 64 << 10;
pub(super) const WASTED_BYTES_PER_UNIT: usize = 1024;
