//! The policy file: who may do what with which keys. Whatever it does not grant is denied.

use std::num::NonZero;
use std::sync::Arc;

use anyhow::ensure;
use kemd_formats::KeyName;
use quick_cache::sync::Cache;
use serde::Deserialize;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::install::settings::Size;
use crate::model::holdings::Holdings;
use crate::model::identity::Identity;
use crate::model::key_pattern::KeyPattern;
use crate::model::quoting::quoted;
use crate::model::words;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Display, IntoStaticStr, VariantArray,
)]
#[serde(try_from = "String")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Right {
    /// Every other right.
    All,
    Read,
    PublicKey,
    Encapsulate,
    Decapsulate,
    Seal,
    Open,
    Rewrap,
    Rescue,
    Session,
    Create,
    Import,
    Rotate,
    ChangeState,
    Destroy,
    Status,
    Backup,
    MasterKey,
}

impl TryFrom<String> for Right {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        words::parse("right", &text)
    }
}

impl Right {
    /// Whether it concerns the service as a whole, and so counts only when granted on every key.
    pub(crate) fn is_global(self) -> bool {
        matches!(self, Self::Status | Self::Backup | Self::MasterKey)
    }
}

pub(crate) struct Policy {
    file: PolicyFile,
    resolved: Cache<Identity, Arc<Permissions>>,
}

impl Policy {
    /// The policy of a server that was given none.
    pub(crate) const INITIAL: &str = include_str!("initial-policy.toml");

    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        let file: PolicyFile = toml::from_str(text)?;
        // A file caught half-written is often empty, and would lock everyone out.
        ensure!(
            !file.grant.is_empty(),
            "there is no [[grant]], so nobody could do anything"
        );
        for (number, grant) in (1..).zip(&file.grant) {
            let complete =
                !grant.callers.is_empty() && !grant.keys.is_empty() && !grant.rights.is_empty();
            ensure!(
                complete,
                "grant {number} needs at least one caller, one key and one right"
            );
            if let Some(right) = grant.rights.iter().find(|right| right.is_global()) {
                ensure!(
                    grant.covers_every_key(),
                    "grant {number}: {right} concerns the whole service, so it needs keys = [\"*\"]"
                );
            }
        }
        Ok(Self {
            file,
            resolved: Cache::new(CACHED_CALLERS),
        })
    }

    pub(crate) fn permissions(&self, identity: &Identity) -> Arc<Permissions> {
        let resolve = || Ok::<_, std::convert::Infallible>(Arc::new(self.resolve(identity)));
        let Ok(permissions) = self.resolved.get_or_insert_with(identity, resolve);
        permissions
    }

    fn resolve(&self, identity: &Identity) -> Permissions {
        let names_caller =
            |callers: &[CallerPattern]| callers.iter().any(|pattern| pattern.matches(identity));
        // For each limit, the last entry that sets it wins.
        let limits = || {
            self.file
                .limit
                .iter()
                .rev()
                .filter(|limit| names_caller(&limit.callers))
        };
        let quota = |field: fn(&Limit) -> Option<u64>, default| {
            limits()
                .find_map(field)
                .map_or(default, |value| value.try_into().unwrap_or(i64::MAX))
        };
        Permissions {
            grants: self
                .file
                .grant
                .iter()
                .filter(|grant| names_caller(&grant.callers))
                .cloned()
                .collect(),
            work_per_second: limits().find_map(|limit| limit.work_per_second),
            quota: Holdings {
                keys: quota(|limit| limit.max_keys, 1_000_000),
                versions: quota(|limit| limit.max_versions, 1_000_000),
                bytes: quota(|limit| limit.max_stored_bytes.map(|size| size.0), 16 << 30),
            },
        }
    }
}

/// What the policy gives one caller.
pub(crate) struct Permissions {
    pub(crate) grants: Vec<Grant>,
    pub(crate) work_per_second: Option<NonZero<u32>>,
    pub(crate) quota: Holdings,
}

impl Permissions {
    pub(crate) fn allows(&self, right: Right, key: &KeyName) -> bool {
        self.keys_with(right)
            .any(|pattern| pattern.matches(key.as_str()))
    }

    /// Whether the caller has the right at all.
    pub(crate) fn has(&self, right: Right) -> bool {
        self.keys_with(right)
            .any(|pattern| !right.is_global() || pattern.is_everything())
    }

    pub(crate) fn keys_with(&self, right: Right) -> impl Iterator<Item = &KeyPattern> {
        let gives = move |grant: &&Grant| {
            grant
                .rights
                .iter()
                .any(|&given| given == right || given == Right::All)
        };
        self.grants
            .iter()
            .filter(gives)
            .flat_map(|grant| &grant.keys)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyFile {
    #[serde(default)]
    grant: Vec<Grant>,
    #[serde(default)]
    limit: Vec<Limit>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grant {
    callers: Vec<CallerPattern>,
    pub(crate) keys: Vec<KeyPattern>,
    pub(crate) rights: Vec<Right>,
}

impl Grant {
    fn covers_every_key(&self) -> bool {
        self.keys.iter().any(KeyPattern::is_everything)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limit {
    callers: Vec<CallerPattern>,
    work_per_second: Option<NonZero<u32>>,
    max_keys: Option<u64>,
    max_versions: Option<u64>,
    max_stored_bytes: Option<Size>,
}

/// An identity in which one `*` may stand for any text.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct CallerPattern {
    start: String,
    /// What follows the `*`, if there is one.
    end: Option<String>,
}

impl CallerPattern {
    pub(super) fn matches(&self, identity: &Identity) -> bool {
        let rest = identity.as_str().strip_prefix(&self.start);
        rest.is_some_and(|rest| match &self.end {
            // The end of a DNS name must not be matched by a SPIFFE path that imitates it.
            Some(end) if self.start == "cert:" && !end.is_empty() => {
                rest.ends_with(end) && !rest.contains(':')
            }
            Some(end) => rest.ends_with(end),
            None => rest.is_empty(),
        })
    }
}

impl TryFrom<String> for CallerPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (source, name) = text.split_once(':').unwrap_or((&text, ""));
        let pattern = match (source.trim().to_ascii_lowercase().as_str(), name.trim()) {
            ("*", "") => "*".to_owned(),
            // DNS names have no case; SPIFFE paths and token subjects do.
            ("cert", name) if !name.is_empty() && !name.contains(':') => {
                format!("cert:{}", name.to_ascii_lowercase())
            }
            (source @ ("cert" | "jwt"), name) if !name.is_empty() => format!("{source}:{name}"),
            _ => {
                return Err(format!(
                    "{} must be \"cert:NAME\", \"jwt:SUBJECT\" or \"*\"",
                    quoted(&text)
                ));
            }
        };
        match pattern.split_once('*') {
            Some((_, end)) if end.contains('*') => {
                Err(format!("{} has more than one *", quoted(&text)))
            }
            Some((start, end)) => Ok(Self {
                start: start.into(),
                end: Some(end.into()),
            }),
            None => Ok(Self {
                start: pattern,
                end: None,
            }),
        }
    }
}

const CACHED_CALLERS: usize = 4096;
