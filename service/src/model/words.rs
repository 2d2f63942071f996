//! Enums that people write as words, in requests, settings, policies and stored records.

/// Defines an enum with `ALL`, `name()`, `Display`, serde, and a `FromStr` that overlooks case,
/// stray spaces and `_` for `-`.
macro_rules! words {
    ($(#[$meta:meta])* enum $type:ident, $what:literal { $($(#[$doc:meta])* $variant:ident = $name:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
        #[serde(try_from = "String")]
        pub(crate) enum $type {
            $($(#[$doc])* #[serde(rename = $name)] $variant),*
        }

        impl $type {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                $crate::model::words::find(text, $what, &[$($name),*]).map(|index| Self::ALL[index])
            }
        }

        impl TryFrom<String> for $type {
            type Error = String;

            fn try_from(text: String) -> std::result::Result<Self, String> {
                text.parse()
            }
        }
    };
}
pub(crate) use words;

use crate::model::quoting::{quoted, suggestion};

pub(crate) fn find(text: &str, what: &str, names: &[&str]) -> Result<usize, String> {
    let word = text.trim().to_ascii_lowercase().replace('_', "-");
    names.iter().position(|name| *name == word).ok_or_else(|| {
        let (text, hint) = (quoted(text), suggestion(&word, names));
        format!(
            "unknown {what} {text} (there are: {}){hint}",
            names.join(", ")
        )
    })
}
