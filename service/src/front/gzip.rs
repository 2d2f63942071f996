//! Compressed requests. A few bytes can stand for megabytes, or for none after much work, so they are
//! unpacked in small steps that are counted, and that leave the thread to other calls.

use std::io::{self, Write};

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use http::HeaderValue;

use super::body::limit_size;
use crate::model::error::{Error, Reason, Result};
use crate::model::quoting::quoted;

/// How a request says that it is compressed.
#[derive(Clone)]
pub(super) enum Coding {
    Identity,
    Gzip,
    Unsupported(Error),
}

impl Coding {
    /// What a refusal says is supported.
    pub(super) const SUPPORTED: HeaderValue = HeaderValue::from_static("gzip,identity");

    /// From the values of `Content-Encoding` or `grpc-encoding`.
    pub(super) fn of<'a>(values: impl IntoIterator<Item = &'a HeaderValue>) -> Self {
        let names = (values.into_iter()).flat_map(|value| value.as_bytes().split(|&c| c == b','));
        names.fold(Self::Identity, |so_far, name| {
            match (so_far, &name.trim_ascii().to_ascii_lowercase()[..]) {
                (so_far @ Self::Unsupported(_), _) | (so_far, b"" | b"identity") => so_far,
                (Self::Identity, b"gzip" | b"x-gzip") => Self::Gzip,
                (_, name) => Self::Unsupported(Reason::UnsupportedEncoding.because(format!(
                    "the request is compressed with {}; use gzip once, or no compression",
                    quoted(&String::from_utf8_lossy(name))
                ))),
            }
        })
    }
}

pub(crate) struct Step {
    consumed: usize,
    pub(crate) produced: usize,
}

impl Step {
    /// What it counts as in a rate limit.
    pub(super) fn work(&self) -> u64 {
        (self.consumed + self.produced).div_ceil(BYTES_PER_UNIT) as u64
    }
}

/// Unpacks at most `limit` bytes, for as long as `allow` agrees to each step.
pub(crate) async fn inflate(
    mut packed: &[u8],
    limit: usize,
    mut allow: impl FnMut(Step) -> Result<()>,
) -> Result<Bytes> {
    let mut decoder = MultiGzDecoder::new(Vec::new());
    let (mut len, mut unyielded) = (0, 0);
    loop {
        let is_last = packed.is_empty();
        let consumed = step(&mut decoder, packed).map_err(|error| {
            Reason::MalformedRequest.because(format!("the request is not valid gzip: {error}"))
        })?;
        packed = &packed[consumed..];
        let produced = decoder.get_ref().len() - len;
        len += produced;
        allow(Step { consumed, produced })?;
        limit_size(len, limit)?;
        if is_last {
            return Ok(std::mem::take(decoder.get_mut()).into());
        }
        unyielded += consumed + produced;
        if unyielded >= BYTES_PER_TURN {
            unyielded = 0;
            tokio::task::yield_now().await;
        }
    }
}

/// One `write` makes some tens of kilobytes at most. The end checks the length and the checksum.
fn step(decoder: &mut MultiGzDecoder<Vec<u8>>, packed: &[u8]) -> io::Result<usize> {
    if packed.is_empty() {
        return decoder.try_finish().map(|()| 0);
    }
    match decoder.write(&packed[..packed.len().min(STEP_INPUT)])? {
        0 => Err(io::ErrorKind::WriteZero.into()),
        consumed => Ok(consumed),
    }
}

const STEP_INPUT: usize = 1024;
const BYTES_PER_TURN: usize = 8 << 10;
const BYTES_PER_UNIT: usize = 256;
