//! The work that callers leave for the cards. Dropping it unanswered fails it.

use std::sync::Arc;
use std::sync::mpsc::Sender;

use kemd_core::{Algorithm, SharedSecret};

use super::abilities::Need;
use super::key::CardKey;
use super::registers::OPCODE_GENERATE_BYTES;
use crate::Error;

/// A place in the caller's batch, and the result. The secret is boxed so that passing it on leaves
/// no copies.
pub(super) type Answer = (usize, Result<Box<SharedSecret>, Error>);

/// One ciphertext of the right length.
pub(super) struct Job {
    pub(super) key: Arc<CardKey>,
    pub(super) ciphertext: Vec<u8>,
    pub(super) retried: bool,
    index: usize,
    reply: Sender<Answer>,
}

impl Job {
    pub(super) fn new(
        key: Arc<CardKey>,
        ciphertext: &[u8],
        index: usize,
        reply: Sender<Answer>,
    ) -> Result<Self, Error> {
        key.algorithm.check_ciphertext(ciphertext)?;
        Ok(Self {
            key,
            ciphertext: ciphertext.to_vec(),
            retried: false,
            index,
            reply,
        })
    }

    pub(super) fn answer(self, result: Result<Box<SharedSecret>, Error>) {
        // The caller listens until all its jobs are gone, unless it has panicked.
        let _ = self.reply.send((self.index, result));
    }
}

/// A request for a new sealed key.
pub(super) struct Order {
    pub(super) algorithm: Algorithm,
    pub(super) need: Need,
    pub(super) input: [u8; OPCODE_GENERATE_BYTES],
    /// Is sent the public key, followed by the blob.
    pub(super) reply: Sender<Vec<u8>>,
}
