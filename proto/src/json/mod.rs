//! The proto3 JSON mapping of kem.v1, which is also what its messages' serde traits follow.
//!
//! It is read in one pass, and no error repeats a value: that could be a secret in the wrong place.

mod encoding;
mod messages;
mod place;
mod read;
#[cfg(test)]
mod tests;
mod write;

use self::place::{Place, Rules};
pub use self::read::Message;
use crate::MAX_BATCH_ITEMS;

/// Why a text is not the message.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It is not JSON, or a field is unknown or has an impossible value.
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
    /// A list has this many items, which is more than a batch may.
    #[error("a list has {0} items")]
    TooManyItems(usize),
}

/// Reads a request. An unknown field is an error, and so is a list that is longer than a batch.
pub fn read_request<M: Message>(text: &str) -> Result<M, Error> {
    let rules = Rules {
        max_items: MAX_BATCH_ITEMS,
        takes_raw_strings: true,
        ..Rules::new()
    };
    let message = read(text, &rules)?;
    match rules.longest_list.get() {
        ..=MAX_BATCH_ITEMS => Ok(message),
        items => Err(Error::TooManyItems(items)),
    }
}

/// Reads a message that was saved, perhaps by a later release. Unknown fields are passed over.
pub fn read_saved<M: Message>(text: &str) -> serde_json::Result<M> {
    let rules = Rules {
        skips_unknown_fields: true,
        takes_raw_strings: true,
        ..Rules::new()
    };
    read(text, &rules)
}

fn read<M: Message>(text: &str, rules: &Rules) -> serde_json::Result<M> {
    let mut json = serde_json::Deserializer::from_str(text);
    let message = read::message(&mut json, Place::root(rules))?;
    json.end()?;
    Ok(message)
}
