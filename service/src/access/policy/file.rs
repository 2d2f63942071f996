//! The policy as it is written, and the checks that it means what it says.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;

use anyhow::{Result, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::pattern::Pattern;
use super::right::Right;
use super::rule::{Rule, Template};
use crate::install::settings::Size;
use crate::install::toml_file::TomlFile;
use crate::model::key_pattern::KeyPattern;
use crate::model::quoting::{quoted, suggestion};

type Texts = Vec<Spanned<String>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    groups: BTreeMap<String, Texts>,
    #[serde(default)]
    grant: Vec<Spanned<Entry>>,
    #[serde(default)]
    deny: Vec<Spanned<Entry>>,
    #[serde(default)]
    limit: Vec<Limit<Texts>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    callers: Texts,
    keys: Option<Texts>,
    rights: Option<Vec<Right>>,
    #[serde(default)]
    claims: BTreeMap<String, Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Limit<C = Vec<Pattern>> {
    pub(super) callers: C,
    pub(super) work_per_second: Option<NonZero<u32>>,
    pub(super) max_keys: Option<u64>,
    pub(super) max_versions: Option<u64>,
    pub(super) max_stored_bytes: Option<Size>,
}

/// The grants, then the denials; and the limits.
pub(super) fn parse(text: &str) -> Result<(Vec<Rule>, Vec<Limit>)> {
    let toml = TomlFile::new(text);
    let file: File = toml.parse(NAMES)?;
    // A file caught half-written is often empty, and would lock everyone out.
    ensure!(
        !file.grant.is_empty(),
        "there is no [[grant]], so nobody could do anything"
    );
    let mut reader = Reader {
        toml,
        groups: BTreeMap::new(),
    };
    for (name, members) in &file.groups {
        let members = members
            .iter()
            .map(|member| reader.caller(member))
            .collect::<Result<_>>()?;
        let twin = reader.groups.insert(name.to_lowercase(), members);
        ensure!(
            twin.is_none(),
            "[groups] has {} twice; their names have no case",
            quoted(name)
        );
    }
    let grants = file.grant.iter().map(|entry| reader.rule(entry, false));
    let denials = file.deny.iter().map(|entry| reader.rule(entry, true));
    let limit = |limit: &Limit<Texts>| {
        Ok(Limit {
            callers: reader.callers(&limit.callers)?,
            work_per_second: limit.work_per_second,
            max_keys: limit.max_keys,
            max_versions: limit.max_versions,
            max_stored_bytes: limit.max_stored_bytes,
        })
    };
    let rules: Vec<Rule> = grants.chain(denials).collect::<Result<_>>()?;
    let limits: Vec<Limit> = file.limit.iter().map(limit).collect::<Result<_>>()?;
    // In the first release a limit's braces were plain text, and no grant had a variable.
    let variables = rules
        .iter()
        .filter_map(|rule| Some(&rule.template.as_ref()?.variable));
    for variable in BTreeSet::from_iter(variables) {
        let mut callers = limits.iter().flat_map(|limit| &limit.callers);
        ensure!(
            callers.all(|it| it.binds(variable) == Ok(false)),
            "a [[limit]] has {variable}, but only a grant can have a template; write * for any text"
        );
    }
    Ok((rules, limits))
}

struct Reader<'a> {
    toml: TomlFile<'a>,
    groups: BTreeMap<String, Vec<Pattern>>,
}

impl Reader<'_> {
    fn rule(&self, entry: &Spanned<Entry>, is_denial: bool) -> Result<Rule> {
        let Entry {
            callers,
            keys,
            rights,
            claims,
        } = entry.get_ref();
        // A denial is of every key and every right unless it says otherwise.
        let all_keys =
            Vec::from_iter(is_denial.then(|| Spanned::new(entry.span(), "*".to_owned())));
        let all_rights = Vec::from_iter(is_denial.then_some(Right::All));
        let (keys, rights) = (
            keys.as_ref().unwrap_or(&all_keys),
            rights.clone().unwrap_or(all_rights),
        );
        if callers.is_empty() || keys.is_empty() || rights.is_empty() {
            return Err(self.toml.blame(
                entry,
                "a rule needs at least one caller, one key and one right",
            ));
        }
        let claim = |(name, value): (&String, &Spanned<String>)| {
            let pattern =
                Pattern::new(value.get_ref().trim()).map_err(|why| self.toml.blame(value, why));
            Ok((name.clone(), pattern?))
        };
        let mut rule = Rule {
            line: self.toml.line_of(entry),
            is_denial,
            callers: self.callers(callers)?,
            claims: claims.iter().map(claim).collect::<Result<_>>()?,
            keys: Vec::new(),
            template: None,
            rights,
        };
        for key in keys {
            add_key(&mut rule, key.get_ref()).map_err(|why| self.toml.blame(key, why))?;
        }
        check(&rule).map_err(|why| self.toml.blame(entry, why))?;
        Ok(rule)
    }

    fn callers(&self, written: &Texts) -> Result<Vec<Pattern>> {
        let mut patterns = Vec::new();
        for text in written {
            let lower = text.get_ref().trim().to_lowercase();
            let Some(group) = lower.strip_prefix("group:").map(str::trim) else {
                patterns.push(self.caller(text)?);
                continue;
            };
            let members = self.groups.get(group).ok_or_else(|| {
                let hint = suggestion(group, self.groups.keys());
                (self.toml).blame(text, format!("[groups] has no {}{hint}", quoted(group)))
            })?;
            patterns.extend_from_slice(members);
        }
        Ok(patterns)
    }

    fn caller(&self, text: &Spanned<String>) -> Result<Pattern> {
        let why = match text.get_ref().trim().to_lowercase().starts_with("group:") {
            true => Err("a group cannot hold another".into()),
            false => Pattern::of_callers(text.get_ref()),
        };
        why.map_err(|why| self.toml.blame(text, why))
    }
}

/// Braces in a caller are a variable only if a key has it too: some issuers' subjects have braces.
fn add_key(rule: &mut Rule, written: &str) -> Result<(), String> {
    let key = written.trim().to_ascii_lowercase();
    let Some(variable) = key
        .find('{')
        .and_then(|start| key[start..].split_inclusive('}').next())
    else {
        rule.keys.push(written.to_owned().try_into()?);
        return Ok(());
    };
    if rule.is_denial {
        return Err("only a grant can have a template".into());
    }
    // With "{team}*" or "{team}-*", the team "a" would reach the keys of "a-b".
    let (_, after) = key.split_once(variable).unwrap_or_default();
    let is_whole = variable.ends_with('}') && (after.is_empty() || after.starts_with(['.', '_']));
    if !is_whole || KeyPattern::try_from(key.replacen(variable, "a", 1)).is_err() {
        return Err(format!(
            "{} must have one variable, followed by a dot, an underscore or nothing, as in \"{{team}}.*\"",
            quoted(written)
        ));
    }
    let claim = source_of(variable, rule)?;
    let template = rule.template.get_or_insert(Template {
        variable: variable.into(),
        keys: Vec::new(),
        claim,
    });
    if template.variable != variable {
        return Err("a grant can have only one variable".into());
    }
    template.keys.push(key);
    Ok(())
}

/// The claim that gives the variable its text, or `None` if the callers do.
fn source_of(variable: &str, rule: &Rule) -> Result<Option<usize>, String> {
    let binds = |pattern: &Pattern| pattern.binds(variable);
    let callers: Vec<_> = rule.callers.iter().map(binds).collect::<Result<_, _>>()?;
    let claims: Vec<_> = (rule.claims.iter().map(|(_, it)| binds(it))).collect::<Result<_, _>>()?;
    match claims.iter().filter(|&&binds| binds).count() {
        0 if !callers.contains(&false) => Ok(None),
        1 if !callers.contains(&true) => Ok(claims.iter().position(|&binds| binds)),
        _ => Err(format!(
            "{variable} must be in every one of the callers, or else in one claim, in lower case"
        )),
    }
}

fn check(rule: &Rule) -> Result<(), String> {
    let mut patterns = rule
        .callers
        .iter()
        .chain(rule.claims.iter().map(|(_, it)| it));
    if rule.is_denial && patterns.any(Pattern::seems_a_template) {
        return Err("only a grant can have a template; write * for any text".into());
    }
    let covers_every_key = rule.keys.iter().any(KeyPattern::is_everything);
    match rule.rights.iter().find(|right| right.is_global()) {
        Some(right) if !covers_every_key => Err(format!(
            "{right} concerns the whole service, so it needs keys = [\"*\"]"
        )),
        _ => Ok(()),
    }
}

const NAMES: &[&str] = &[
    "groups",
    "grant",
    "deny",
    "limit",
    "callers",
    "claims",
    "keys",
    "rights",
    "work_per_second",
    "max_keys",
    "max_versions",
    "max_stored_bytes",
];
