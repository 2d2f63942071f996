use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::Error;

/// A key's name: 1 to 128 of `a-z 0-9 . _ -`, starting with a letter or digit.
///
/// It needs no escaping in paths, URLs, logs or labels, and is cheap to clone.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct KeyName(Arc<str>);

impl KeyName {
    /// The greatest length, in bytes.
    pub const MAX_LEN: usize = 128;

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for KeyName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let foreign = |c: &char| !matches!(c, 'a'..='z' | '0'..='9' | '.' | '_' | '-');
        let cause = if name.is_empty() {
            "it is empty".to_owned()
        } else if name.len() > Self::MAX_LEN {
            format!("it is {} bytes long", name.len())
        } else if let Some(c) = name.chars().find(foreign) {
            format!("it contains '{}'", c.escape_default())
        } else if name.starts_with(['.', '_', '-']) {
            format!("it starts with '{}'", &name[..1])
        } else {
            return Ok(Self(name.into()));
        };
        Err(Error::KeyName(cause))
    }
}

impl AsRef<str> for KeyName {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for KeyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
