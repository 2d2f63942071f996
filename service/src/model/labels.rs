//! What people note on a key: labels to select it by, and a description.

use std::collections::BTreeMap;

use super::error::{Reason, Result};
use super::quoting::quoted;

pub(crate) type Labels = BTreeMap<String, String>;

/// Reads labels that are each written `name=value`.
pub(crate) fn parse<'a>(written: impl IntoIterator<Item = &'a str>) -> Result<Labels> {
    let mut labels = Labels::new();
    for label in written {
        let (name, value) = label.split_once('=').ok_or_else(|| {
            Reason::InvalidArgument
                .because(format!("the label {} is not name=value", quoted(label)))
        })?;
        let (name, value) = (word(name)?, word(value)?);
        if labels.get(&name).is_some_and(|earlier| *earlier != value) {
            return Err(Reason::InvalidArgument.because(format!("the label {name} is given twice")));
        }
        labels.insert(name, value);
        limit(&labels)?;
    }
    Ok(labels)
}

pub(crate) fn written(labels: &Labels) -> Vec<String> {
    (labels.iter())
        .map(|(name, value)| format!("{name}={value}"))
        .collect()
}

/// A label's name or value, in lower case. It needs no escaping anywhere.
pub(crate) fn word(text: &str) -> Result<String> {
    let word = text.trim();
    let is_plain = word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.len() <= MAX_WORD_LEN
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    is_plain.then(|| word.to_ascii_lowercase()).ok_or_else(|| {
        Reason::InvalidArgument.because(format!(
            "{} cannot be in a label: use 1 to {MAX_WORD_LEN} of a-z 0-9 . _ - /, starting with a \
             letter or digit",
            quoted(text)
        ))
    })
}

pub(crate) fn limit(labels: &Labels) -> Result<()> {
    match labels.len() {
        ..=MAX_LABELS => Ok(()),
        _ => Err(Reason::InvalidArgument.because(format!("a key has at most {MAX_LABELS} labels"))),
    }
}

pub(crate) fn description(text: &str) -> Result<String> {
    let text = text.trim();
    if text.len() > MAX_DESCRIPTION_LEN || text.contains(char::is_control) {
        return Err(Reason::InvalidArgument.because(format!(
            "a description is one line of at most {MAX_DESCRIPTION_LEN} bytes"
        )));
    }
    Ok(text.into())
}

const MAX_LABELS: usize = 16;
const MAX_WORD_LEN: usize = 63;
const MAX_DESCRIPTION_LEN: usize = 512;
