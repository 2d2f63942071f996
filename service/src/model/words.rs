//! Enums that people write as words, in requests, settings and policies.

use kemd_formats::text::is_same_name;
use serde::de::{Deserialize, Deserializer, Error};
use strum::VariantArray;

use super::quoting::{quoted, suggestion};

/// Reads a word as every other name is read. A miss lists the choices, and `what` they are.
pub(crate) fn parse<T>(what: &str, text: &str) -> Result<T, String>
where
    T: Copy + VariantArray + Into<&'static str>,
{
    // In a policy, "!destroy" or "-destroy" must not grant what it seems to withhold.
    let is_bare = text.trim_start().starts_with(char::is_alphanumeric);
    let mut choices = T::VARIANTS.iter().copied();
    let found = choices.find(|&choice| is_bare && is_same_name(choice.into(), text));
    found.ok_or_else(|| {
        let names: Vec<&str> = T::VARIANTS.iter().map(|&choice| choice.into()).collect();
        let (shown, hint) = (
            quoted(text),
            suggestion(&text.trim().to_lowercase(), &names),
        );
        format!(
            "unknown {what} {shown} (there are: {}){hint}",
            names.join(", ")
        )
    })
}

/// [`parse`], for serde's `deserialize_with`.
pub(crate) fn deserialize<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Copy + VariantArray + Into<&'static str>,
{
    parse("choice", &String::deserialize(deserializer)?).map_err(D::Error::custom)
}

/// [`deserialize`], for a list of words.
pub(crate) fn deserialize_list<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Copy + VariantArray + Into<&'static str>,
{
    let words = Vec::<String>::deserialize(deserializer)?;
    let parsed = words.iter().map(|word| parse("choice", word));
    parsed.collect::<Result<_, _>>().map_err(D::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::parse;
    use crate::model::record::State;

    #[test]
    fn spelling_is_overlooked_but_a_sign_in_front_is_not() {
        for text in [" Destruction_Scheduled ", "destructionScheduled"] {
            assert_eq!(parse("state", text), Ok(State::DestructionScheduled));
        }
        for text in ["!enabled", "-enabled", "enbled"] {
            let error = parse::<State>("state", text).unwrap_err();
            assert!(error.ends_with("did you mean enabled?"), "{error}");
        }
    }
}
