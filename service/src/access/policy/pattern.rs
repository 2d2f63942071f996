//! Which callers a rule speaks of, and the text that a template takes from them.

use std::fmt;

use crate::model::identity::Identity;
use crate::model::quoting::quoted;

/// Text in which one `*` may stand for any text.
#[derive(Clone)]
pub(in crate::access) struct Pattern {
    start: String,
    /// What follows the `*`, if there is one.
    end: Option<String>,
}

impl Pattern {
    pub(super) fn new(text: &str) -> Result<Self, String> {
        let (start, end) = text
            .split_once('*')
            .map_or((text, None), |(start, end)| (start, Some(end)));
        if end.is_some_and(|end| end.contains('*')) {
            return Err(format!("{} has more than one *", quoted(text)));
        }
        Ok(Self {
            start: start.into(),
            end: end.map(Into::into),
        })
    }

    /// A pattern of identities, which must name their source.
    pub(in crate::access) fn of_callers(text: &str) -> Result<Self, String> {
        let (source, name) = text.split_once(':').unwrap_or((text, ""));
        let source = source.trim().to_ascii_lowercase();
        Self::new(&match (source.as_str(), name.trim()) {
            ("*" | "jwt@*", "") => source,
            // DNS names have no case; SPIFFE paths and token subjects do.
            ("cert", name) if !name.is_empty() && !name.contains(':') => {
                format!("cert:{}", name.to_ascii_lowercase())
            }
            ("cert" | "jwt", name) if !name.is_empty() => format!("{source}:{name}"),
            (_, name) if source.starts_with(Identity::OF_NAMED_ISSUER) && !name.is_empty() => {
                format!("{source}:{name}")
            }
            _ => {
                return Err(format!(
                    "{} must be \"cert:NAME\", \"jwt:SUBJECT\", \"jwt@ISSUER:SUBJECT\", \"group:NAME\" or \"*\"",
                    quoted(text)
                ));
            }
        })
    }

    pub(in crate::access) fn matches(&self, text: &str) -> bool {
        (text.strip_prefix(&self.start)).is_some_and(|rest| match &self.end {
            // The end of a DNS name must not be matched by a SPIFFE path that imitates it.
            Some(end) if self.start == "cert:" && !end.is_empty() => {
                rest.ends_with(end) && !rest.contains(':')
            }
            // Nor the name of an issuer run on into a subject, whose text its owner may choose.
            Some(end) if self.is_over_issuers() && !end.is_empty() => rest
                .strip_suffix(end)
                .is_some_and(|name| !name.contains(':')),
            Some(end) => rest.ends_with(end),
            None => rest.is_empty(),
        })
    }

    fn is_over_issuers(&self) -> bool {
        self.start.starts_with(Identity::OF_NAMED_ISSUER) && !self.start.contains(':')
    }

    /// Whether it has a word in braces, as opposed to a UUID.
    pub(super) fn seems_a_template(&self) -> bool {
        let text = self.to_string();
        let mut braced = text
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split_once('}'));
        braced.any(|(word, _)| word.len() < 32 && word.starts_with(char::is_alphabetic))
    }

    pub(super) fn is_everyone(&self) -> bool {
        self.start.is_empty()
    }

    /// Whether it has `variable`, such as `{team}`. The text that it stands for must have clear ends.
    pub(super) fn binds(&self, variable: &str) -> Result<bool, String> {
        let text = self.to_string();
        let Some((before, after)) = text.split_once(variable) else {
            return Ok(false);
        };
        // It is read from the side that has no `*`, up to the first character that it cannot hold.
        let has_clear_end = match before.contains('*') {
            true => !before.ends_with(|c| c == '*' || is_word(c)),
            false => !after.starts_with(|c| c == '*' || is_word(c)),
        };
        if !has_clear_end || after.contains(variable) {
            return Err(format!(
                "in {}, {variable} must come once, and be set off by a mark such as . : or /",
                quoted(&text)
            ));
        }
        Ok(true)
    }

    /// What `variable` stands for, if `text` matches: only a-z, 0-9 and dashes.
    pub(super) fn capture<'a>(&self, variable: &str, text: &'a str) -> Option<&'a str> {
        let word = match self.start.split_once(variable) {
            Some((before, _)) => text.strip_prefix(before)?.split(|c| !is_word(c)).next()?,
            None => {
                let (_, after) = self.end.as_ref()?.split_once(variable)?;
                text.strip_suffix(after)?.rsplit(|c| !is_word(c)).next()?
            }
        };
        (!word.is_empty() && self.filled(variable, word).matches(text)).then_some(word)
    }

    pub(super) fn filled(&self, variable: &str, word: &str) -> Self {
        Self {
            start: self.start.replace(variable, word),
            end: self.end.as_ref().map(|end| end.replace(variable, word)),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.start)?;
        self.end.iter().try_for_each(|end| write!(f, "*{end}"))
    }
}

/// Whether a variable can stand for it. A key's template has `.` or `_` next, which it cannot.
pub(super) fn is_word(c: char) -> bool {
    matches!(c, 'a'..='z' | '0'..='9' | '-')
}
