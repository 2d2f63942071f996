//! Where in a message a value is being read, and under which rules.

use std::cell::Cell;
use std::fmt;

use serde::de;

pub(super) struct Rules {
    pub(super) skips_unknown_fields: bool,
    /// Whether the source is serde_json, which gives a string as bytes without minding line breaks.
    pub(super) takes_raw_strings: bool,
    /// A list's further items are checked and counted, but not kept.
    pub(super) max_items: usize,
    pub(super) longest_list: Cell<usize>,
}

impl Rules {
    pub(super) fn new() -> Self {
        Self {
            skips_unknown_fields: false,
            takes_raw_strings: false,
            max_items: usize::MAX,
            longest_list: Cell::new(0),
        }
    }
}

/// Displays as in `items[3].ciphertext`.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub(super) rules: &'a Rules,
    pub(super) holds_secrets: bool,
    step: Step<'a>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Root,
    Field(&'a Place<'a>, &'static str),
    Item(&'a Place<'a>, usize),
}

impl<'a> Place<'a> {
    pub(super) fn root(rules: &'a Rules) -> Self {
        Self {
            rules,
            holds_secrets: false,
            step: Step::Root,
        }
    }

    pub(super) fn field(&'a self, name: &'static str, holds_secrets: bool) -> Self {
        Self {
            rules: self.rules,
            holds_secrets,
            step: Step::Field(self, name),
        }
    }

    pub(super) fn item(&'a self, index: usize) -> Self {
        Self {
            step: Step::Item(self, index),
            ..*self
        }
    }

    /// `fault` goes on from the place's name, as in "is not base64".
    pub(super) fn error<E: de::Error>(self, fault: impl fmt::Display) -> E {
        E::custom(format_args!("{self} {fault}"))
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.step {
            Step::Root => f.write_str("the message"),
            Step::Field(parent, name) if matches!(parent.step, Step::Root) => f.write_str(name),
            Step::Field(parent, name) => write!(f, "{parent}.{name}"),
            Step::Item(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}
