//! Any number of envelopes, in as many calls as they need.

use bytes::Bytes;
use kemd_formats::Envelope;
use zeroize::Zeroizing;

use super::{Client, Error, reason};
use crate::v1::{self, open_result};
use crate::{MAX_BATCH_ITEMS, MAX_REQUEST_BYTES};

/// An envelope or a plaintext, and its associated data.
type Item = (Bytes, Bytes);

impl Client {
    /// Opens envelopes of the key `name`, each with its associated data, and gives a result for
    /// each, in order. The outer error is that of a whole call.
    pub async fn open_all(
        &self,
        name: &str,
        items: &[Item],
    ) -> Result<Vec<Result<Zeroizing<Vec<u8>>, Error>>, Error> {
        let item = |(envelope, aad): &Item| v1::OpenItem {
            envelope: envelope.clone(),
            aad: aad.clone(),
            ..Default::default()
        };
        let send = |items: &[Item]| {
            let reply = self.call(v1::BatchOpenRequest {
                name: name.into(),
                items: items.iter().map(item).collect(),
            });
            async { Ok(reply.await?.results) }
        };
        let opened = |result: v1::OpenResult| match result.outcome {
            Some(open_result::Outcome::Plaintext(text)) => Ok(Zeroizing::new(text.into())),
            Some(open_result::Outcome::Error(error)) => Err(error.into()),
            None => Err(Error::Protocol("a result is empty".into())),
        };
        in_batches(items, send, opened).await
    }

    /// Has the service seal each plaintext with its associated data, as [`open_all`](Self::open_all)
    /// opens. [`seal`](Self::seal) needs no call, and shows the service nothing.
    pub async fn seal_all(
        &self,
        name: &str,
        items: &[Item],
    ) -> Result<Vec<Result<Envelope, Error>>, Error> {
        let item = |(plaintext, aad): &Item| v1::SealItem {
            plaintext: plaintext.clone(),
            aad: aad.clone(),
        };
        let send = |items: &[Item]| {
            let reply = self.call(v1::BatchSealRequest {
                name: name.into(),
                items: items.iter().map(item).collect(),
                ..Default::default()
            });
            async { Ok(reply.await?.results) }
        };
        in_batches(items, send, envelope).await
    }

    /// Moves envelopes of any keys, as [`open_all`](Self::open_all) opens.
    pub async fn rewrap_all(
        &self,
        items: &[Item],
        options: &RewrapOptions,
    ) -> Result<Vec<Result<Envelope, Error>>, Error> {
        let send = |items: &[Item]| {
            let reply = self.call(v1::BatchRewrapRequest {
                items: items.iter().map(rewrap_item).collect(),
                target_key: options.target_key.clone(),
                allow_imported: options.allow_imported,
                allow_weaker: options.allow_weaker,
            });
            async { Ok(reply.await?.results) }
        };
        in_batches(items, send, envelope).await
    }

    /// As [`rewrap_all`](Self::rewrap_all), also off versions that are disabled, but only within
    /// each envelope's own key. It needs the rescue right.
    pub async fn rescue_all(
        &self,
        items: &[Item],
        options: &RewrapOptions,
    ) -> Result<Vec<Result<Envelope, Error>>, Error> {
        if !options.target_key.is_empty() {
            let cure = "a rescue stays within each envelope's key; rewrap to another afterwards";
            return Err(Error::Configuration(cure.into()));
        }
        let send = |items: &[Item]| {
            let reply = self.call(v1::RescueRequest {
                items: items.iter().map(rewrap_item).collect(),
                allow_imported: options.allow_imported,
                allow_weaker: options.allow_weaker,
            });
            async { Ok(reply.await?.results) }
        };
        in_batches(items, send, envelope).await
    }
}

/// Where envelopes go. By default, to the primary version of their own key.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RewrapOptions {
    target_key: String,
    allow_imported: bool,
    allow_weaker: bool,
}

impl RewrapOptions {
    /// Moves them to this other key. That needs the open right on the present one.
    pub fn to(mut self, name: impl Into<String>) -> Self {
        self.target_key = name.into();
        self
    }

    /// Consents to a primary version whose private key was made outside the service.
    pub fn allow_imported(mut self, allow: bool) -> Self {
        self.allow_imported = allow;
        self
    }

    /// Consents to a primary version whose algorithm has a lower status or category.
    pub fn allow_weaker(mut self, allow: bool) -> Self {
        self.allow_weaker = allow;
        self
    }
}

async fn in_batches<R, T, F: Future<Output = Result<Vec<R>, Error>>>(
    mut items: &[Item],
    send: impl Fn(&[Item]) -> F,
    convert: impl Fn(R) -> Result<T, Error>,
) -> Result<Vec<Result<T, Error>>, Error> {
    let (mut results, mut most) = (Vec::with_capacity(items.len()), MAX_BATCH_ITEMS);
    while !items.is_empty() {
        let sizes = items.iter().take(most).scan(0, |total, (data, aad)| {
            *total += data.len() + aad.len();
            Some(*total)
        });
        let count = sizes.take_while(|&total| total <= BATCH_BYTES).count();
        let (batch, rest) = items.split_at(count.max(1));
        match send(batch).await {
            Ok(answers) if answers.len() == batch.len() => {
                results.extend(answers.into_iter().map(&convert));
            }
            Ok(_) => return Err(Error::Protocol("a batch lacks results".into())),
            Err(error) if !is_too_large(&error) => return Err(error),
            // Only the service knows how large the new envelopes will be.
            Err(_) if batch.len() > 1 => {
                most = batch.len() / 2;
                continue;
            }
            Err(error) => results.push(Err(error)),
        }
        items = rest;
    }
    Ok(results)
}

fn is_too_large(error: &Error) -> bool {
    matches!(
        error.reason(),
        Some(reason::BATCH_TOO_LARGE | reason::REQUEST_TOO_LARGE)
    )
}

fn rewrap_item((envelope, aad): &Item) -> v1::RewrapItem {
    v1::RewrapItem {
        envelope: envelope.clone(),
        aad: aad.clone(),
    }
}

fn envelope(result: v1::EnvelopeResult) -> Result<Envelope, Error> {
    match result.error {
        Some(error) => Err(error.into()),
        None => Ok(Envelope::parse(&result.envelope)?),
    }
}

/// Leaves room for each item's framing.
const BATCH_BYTES: usize = MAX_REQUEST_BYTES / 2;
