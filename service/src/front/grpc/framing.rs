//! gRPC puts a flag and a length in front of each message. tonic's codec would copy every request
//! through a buffer of its own; here a message stays where the transport read it.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use prost::Message;

use crate::front::body::{Prefix, limit_size};
use crate::front::gzip::Coding;
use crate::model::error::{Reason, Result};

pub(super) const PREFIX: Prefix = Prefix {
    len: PREFIX_LEN,
    announced,
};

pub(crate) struct Framed {
    pub(crate) is_compressed: bool,
    pub(crate) bytes: Bytes,
}

impl Framed {
    /// From bytes that must be one message with its prefix.
    pub(super) fn whole(mut bytes: Bytes) -> Result<Self> {
        if announced(&bytes).is_none_or(|len| len != bytes.len() - PREFIX_LEN) || bytes[0] > 1 {
            return Err(
                Reason::MalformedRequest.because("the request must be exactly one gRPC message")
            );
        }
        let is_compressed = bytes[0] == 1;
        bytes.advance(PREFIX_LEN);
        Ok(Self {
            is_compressed,
            bytes,
        })
    }

    /// A call names one coding, and each of its messages may or may not use it.
    pub(super) fn is_gzip(&self, coding: &Coding) -> Result<bool> {
        match coding {
            _ if !self.is_compressed => Ok(false),
            Coding::Gzip => Ok(true),
            Coding::Identity => Err(Reason::MalformedRequest.because(
                "the message is marked as compressed, but grpc-encoding does not say how",
            )),
            Coding::Unsupported(error) => Err(error.clone()),
        }
    }
}

/// Cuts a stream into its messages. Only one that is spread over several pieces is copied.
pub(crate) struct Deframer {
    limit: usize,
    /// The start of a message that goes on in `unread`, or in pieces yet to come.
    begun: BytesMut,
    unread: Bytes,
}

impl Deframer {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            begun: BytesMut::new(),
            unread: Bytes::new(),
        }
    }

    /// Takes the next piece, once [`pop`](Self::pop) has nothing left.
    pub(crate) fn push(&mut self, piece: Bytes) {
        debug_assert!(self.unread.is_empty());
        self.unread = piece;
    }

    pub(crate) fn pop(&mut self) -> Result<Option<Framed>> {
        if self.begun.is_empty() {
            let len = self.needed(&self.unread)?;
            if len <= self.unread.len() {
                return Framed::whole(self.unread.split_to(len)).map(Some);
            }
        }
        loop {
            let missing = self.needed(&self.begun)? - self.begun.len();
            if missing == 0 {
                return Framed::whole(self.begun.split().freeze()).map(Some);
            }
            if self.unread.is_empty() {
                return Ok(None);
            }
            self.begun.reserve(missing);
            self.begun.put((&mut self.unread).take(missing));
        }
    }

    /// Checks that the stream did not end in the middle of a message.
    pub(crate) fn finish(&self) -> Result<()> {
        match self.begun.len() {
            0 => Ok(()),
            _ => Err(Reason::MalformedRequest.because("the stream ended inside a message")),
        }
    }

    /// How many bytes must be there: first the prefix, and then the message too.
    fn needed(&self, start: &[u8]) -> Result<usize> {
        let len = announced(start).unwrap_or(0);
        limit_size(len, self.limit)?;
        Ok(PREFIX_LEN + len)
    }
}

pub(super) fn decode<M: Message + Default>(message: impl Buf) -> Result<M> {
    M::decode(message).map_err(|error| Reason::MalformedRequest.because(error))
}

pub(super) fn encode(message: &impl Message) -> Bytes {
    let mut bytes = prefixed(message.encoded_len());
    message.encode(&mut bytes).expect("a vector has room");
    bytes.into()
}

/// A prefix, with room for the message after it.
pub(super) fn prefixed(len: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(PREFIX_LEN + len);
    bytes.put_u8(0);
    bytes.put_u32(len as u32);
    bytes
}

fn announced(start: &[u8]) -> Option<usize> {
    let [_flag, len @ ..] = *start.first_chunk::<PREFIX_LEN>()?;
    Some(u32::from_be_bytes(len) as usize)
}

const PREFIX_LEN: usize = 5;
