//! One grant or denial, and what it comes to for a caller or for a key.

use kemd_proto::v1;
use serde_json::Value;

use super::pattern::{Pattern, is_word};
use super::right::Right;
use crate::model::identity::Identity;
use crate::model::key_pattern::KeyPattern;

pub(super) struct Rule {
    pub(super) line: usize,
    pub(super) is_denial: bool,
    pub(super) callers: Vec<Pattern>,
    /// Each a claim's name or JSON pointer, and what it or one of its elements must be.
    pub(super) claims: Vec<(String, Pattern)>,
    pub(super) keys: Vec<KeyPattern>,
    pub(super) template: Option<Template>,
    pub(super) rights: Vec<Right>,
}

/// Key patterns that take a word from the caller.
pub(super) struct Template {
    /// With its braces.
    pub(super) variable: String,
    pub(super) keys: Vec<String>,
    /// The claim that gives the word; otherwise the identity does.
    pub(super) claim: Option<usize>,
}

/// A rule as it applies to one caller.
pub(crate) struct Applied {
    pub(crate) line: usize,
    pub(crate) keys: Vec<KeyPattern>,
    pub(crate) rights: Vec<Right>,
}

impl Rule {
    pub(super) fn apply(&self, identity: &Identity, claims: &Value) -> Option<Applied> {
        // A grant to "*" is older than named issuers, and adding one must not widen it.
        let is_new = !self.is_denial && identity.as_str().starts_with(Identity::OF_NAMED_ISSUER);
        let callers = Vec::from_iter(
            self.callers
                .iter()
                .filter(|it| !(is_new && it.is_everyone())),
        );
        let mut conditions = vec![(None, callers, vec![identity.to_string()])];
        for (index, (name, pattern)) in self.claims.iter().enumerate() {
            conditions.push((Some(index), vec![pattern], values_of(claims, name)));
        }

        let mut keys = self.keys.clone();
        for (claim, patterns, texts) in conditions {
            let mut pairs =
                (patterns.iter()).flat_map(|it| texts.iter().map(move |text| (it, text)));
            let Some(template) = self.template.as_ref().filter(|it| it.claim == claim) else {
                pairs.find(|(pattern, text)| pattern.matches(text))?;
                continue;
            };
            let words =
                Vec::from_iter(pairs.filter_map(|(it, text)| it.capture(&template.variable, text)));
            words.first()?;
            keys.extend(
                words
                    .into_iter()
                    .take(MAX_WORDS)
                    .flat_map(|word| template.filled(word)),
            );
        }
        Some(Applied {
            line: self.line,
            keys,
            rights: self.rights.clone(),
        })
    }

    /// Whom it gives or denies `key`: once for each word that makes its template cover the key.
    pub(super) fn on_key(&self, key: &str) -> Vec<v1::AccessRule> {
        let describe = |fill: &dyn Fn(&Pattern) -> Pattern| v1::AccessRule {
            effect: (if self.is_denial { "deny" } else { "grant" }).into(),
            callers: self.callers.iter().map(|it| fill(it).to_string()).collect(),
            claims: (self.claims.iter())
                .map(|(name, it)| format!("{name}={}", fill(it)))
                .collect(),
            rights: self.rights.iter().map(ToString::to_string).collect(),
            line: self.line as u32,
        };
        match &self.template {
            _ if self.keys.iter().any(|pattern| pattern.matches(key)) => {
                vec![describe(&Pattern::clone)]
            }
            Some(template) => (template.words_for(key).into_iter())
                .map(|word| describe(&|pattern| pattern.filled(&template.variable, word)))
                .collect(),
            None => Vec::new(),
        }
    }
}

impl Template {
    /// A word that makes no key name, as by starting with a dash, gives nothing.
    fn filled(&self, word: &str) -> impl Iterator<Item = KeyPattern> {
        (self.keys.iter()).filter_map(move |key| key.replace(&self.variable, word).try_into().ok())
    }

    fn words_for<'a>(&self, key: &'a str) -> Vec<&'a str> {
        let word = |template: &String| {
            let (before, _) = template.split_once(&self.variable)?;
            key.strip_prefix(before)?.split(|c| !is_word(c)).next()
        };
        let mut words = Vec::from_iter(self.keys.iter().filter_map(word));
        words.retain(|word| !word.is_empty() && self.filled(word).any(|it| it.matches(key)));
        words.sort_unstable();
        words.dedup();
        words
    }
}

fn values_of(claims: &Value, name: &str) -> Vec<String> {
    let claim = if name.starts_with('/') {
        claims.pointer(name)
    } else {
        claims.get(name)
    };
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    };
    match claim {
        Some(Value::Array(values)) => values.iter().filter_map(text).collect(),
        claim => claim.and_then(text).into_iter().collect(),
    }
}

/// Of one rule, for one caller. A token can list any number of groups.
const MAX_WORDS: usize = 256;
