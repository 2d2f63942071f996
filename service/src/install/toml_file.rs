//! Reading a TOML file that people write, so that a mistake gives its line and a suggestion.

use std::fmt::Display;

use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::model::quoting::suggestion;

pub(crate) struct TomlFile<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
}

impl<'a> TomlFile<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        Self { text, line_ends }
    }

    /// `names` are those of its tables and fields, at any depth.
    pub(crate) fn parse<T: DeserializeOwned>(&self, names: &[&str]) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            let span = error.span().unwrap_or_default();
            let word = self.text.get(span.clone()).unwrap_or_default();
            let is_misspelt = word.starts_with(char::is_alphabetic) && !names.contains(&word);
            let hint = is_misspelt.then(|| suggestion(&word.to_lowercase(), names));
            let (line, message) = (self.line_at(span.start), error.message());
            anyhow!("line {line}: {message}{}", hint.unwrap_or_default())
        })
    }

    pub(crate) fn line_of<T>(&self, value: &Spanned<T>) -> usize {
        self.line_at(value.span().start)
    }

    pub(crate) fn blame<T>(&self, value: &Spanned<T>, fault: impl Display) -> Error {
        anyhow!("line {}: {fault}", self.line_of(value))
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }
}
