//! The two plain calls on a private key, and what all batches share.

use bytes::Bytes;
use kemd_core::SharedSecret;
use kemd_formats::KeyName;
use kemd_proto::v1::decapsulate_result::Outcome;
use kemd_proto::{MAX_BATCH_ITEMS, v1};
use zeroize::Zeroizing;

use super::app::App;
use super::call::{Call, ITEM_OVERHEAD};
use super::recover::{Recovered, Wanted};
use crate::model::error::{Reason, Result};
use crate::model::record::Purpose;

impl App {
    pub(crate) async fn decapsulate(
        &self,
        call: &Call,
        request: v1::DecapsulateRequest,
    ) -> Result<v1::DecapsulateResponse> {
        let name = call.key_version(&request.name, request.version)?;
        let wanted = Wanted::new(
            &name,
            request.version,
            &request.fingerprint,
            request.ciphertext,
        );
        let secret = self
            .shared_secrets(call, Some(&name), &[wanted])
            .await?
            .pop();
        Ok(v1::DecapsulateResponse {
            version: request.version,
            shared_secret: secret.expect("one result for one item")?,
        })
    }

    pub(crate) async fn batch_decapsulate(
        &self,
        call: &Call,
        request: v1::BatchDecapsulateRequest,
    ) -> Result<v1::BatchDecapsulateResponse> {
        let name = call.key(&request.name)?;
        limit_batch(call, request.items.len())?;
        let wanted = |item: v1::DecapsulateItem| {
            Wanted::new(&name, item.version, &item.fingerprint, item.ciphertext)
        };
        let secrets = self
            .shared_secrets(
                call,
                Some(&name),
                &request.items.into_iter().map(wanted).collect::<Vec<_>>(),
            )
            .await?;
        let result = |secret: Result<Bytes>| v1::DecapsulateResult {
            outcome: Some(
                secret.map_or_else(|error| Outcome::Error(error.into()), Outcome::SharedSecret),
            ),
        };
        Ok(v1::BatchDecapsulateResponse {
            results: secrets.into_iter().map(result).collect(),
        })
    }

    /// Raw decapsulation. The secrets share one buffer, which is wiped when the last is dropped.
    pub(super) async fn shared_secrets(
        &self,
        call: &Call,
        key: Option<&KeyName>,
        items: &[Result<Wanted>],
    ) -> Result<Vec<Result<Bytes>>> {
        let recovered = self.recover(call, Purpose::Decapsulate, key, items).await;
        call.tally(recovered.iter().map(|item| item.fared(&item.secret)));
        if key.is_some() {
            refuse_whole(recovered.iter().map(|item| &item.secret))?;
        }

        let secrets = || {
            recovered
                .iter()
                .filter_map(|item| item.secret.as_ref().ok())
                .map(SharedSecret::as_bytes)
        };
        let mut buffer = Zeroizing::new(Vec::with_capacity(secrets().map(<[u8]>::len).sum()));
        secrets().for_each(|secret| buffer.extend_from_slice(secret));
        let mut buffer = Bytes::from_owner(buffer);
        let share = |item: &Recovered| {
            item.secret
                .as_ref()
                .map(|secret| buffer.split_to(secret.as_bytes().len()))
                .map_err(Clone::clone)
        };
        Ok(recovered.iter().map(share).collect())
    }
}

pub(super) fn limit_batch(call: &Call, items: usize) -> Result<()> {
    if items == 0 {
        return Err(Reason::InvalidArgument.because("a batch needs at least one item"));
    }
    refuse_large_batch(items)?;
    call.hold(items * ITEM_OVERHEAD)
}

/// The protocols ask this before they decode a batch: millions of empty items fit in one request.
pub(crate) fn refuse_large_batch(items: usize) -> Result<()> {
    if items > MAX_BATCH_ITEMS {
        return Err(Reason::BatchTooLarge.because(format!(
            "a batch holds at most {MAX_BATCH_ITEMS} items and this has {items}; split it"
        )));
    }
    Ok(())
}

/// Fails a batch as a whole if all its items failed alike, for a reason that is not about any item.
pub(super) fn refuse_whole<'a, T: 'a>(
    mut results: impl Iterator<Item = &'a Result<T>>,
) -> Result<()> {
    let Some(Err(first)) = results.next() else {
        return Ok(());
    };
    let general = first.reason.is_retryable()
        || matches!(
            first.reason,
            Reason::KeyNotFound | Reason::KeyDisabled | Reason::WrongPurpose
        );
    let alike = |result: &Result<T>| {
        result
            .as_ref()
            .is_err_and(|error| error.reason == first.reason)
    };
    if general && results.all(alike) {
        Err(first.clone())
    } else {
        Ok(())
    }
}
