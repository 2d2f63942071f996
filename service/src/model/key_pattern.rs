//! Which keys a grant or a setting speaks of.

use std::fmt;

use kemd_formats::KeyName;
use serde::{Deserialize, Serialize};

use super::quoting::quoted;

/// A key's name, or the start of names followed by `*`.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct KeyPattern {
    pub(crate) stem: String,
    pub(crate) is_prefix: bool,
}

impl KeyPattern {
    pub(crate) fn matches(&self, name: &str) -> bool {
        if self.is_prefix {
            name.starts_with(&self.stem)
        } else {
            name == self.stem
        }
    }

    /// The first name that it matches, and the first beyond. In a name, no character sorts before
    /// '!' or after '~'.
    pub(crate) fn range(&self) -> [String; 2] {
        [
            self.stem.clone(),
            format!("{}{}", self.stem, if self.is_prefix { '~' } else { '!' }),
        ]
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.stem.is_empty()
    }
}

impl TryFrom<String> for KeyPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let pattern = text.trim().to_ascii_lowercase();
        let stem = pattern.strip_suffix('*').unwrap_or(&pattern);
        if pattern != "*" && stem.parse::<KeyName>().is_err() {
            return Err(format!(
                "{} is not a key name, or the start of one followed by *",
                quoted(&text)
            ));
        }
        Ok(Self {
            stem: stem.into(),
            is_prefix: stem != pattern,
        })
    }
}

impl fmt::Display for KeyPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.stem, if self.is_prefix { "*" } else { "" })
    }
}

impl From<KeyPattern> for String {
    fn from(pattern: KeyPattern) -> Self {
        pattern.to_string()
    }
}
