//! What all batches share: their size, and when one fails as a whole.

use kemd_proto::MAX_BATCH_ITEMS;

use super::call::{Call, ITEM_OVERHEAD};
use crate::model::error::{Reason, Result};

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
