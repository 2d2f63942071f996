//! The policy: who may do what with which keys. Whatever it does not grant is denied.

mod file;
mod pattern;
mod permissions;
mod right;
mod rule;

use std::convert::Infallible;
use std::sync::Arc;

use kemd_formats::KeyName;
use kemd_proto::v1;
use quick_cache::sync::Cache;
use serde_json::Value;

use self::file::Limit;
pub(super) use self::pattern::Pattern;
pub(crate) use self::permissions::Permissions;
pub(crate) use self::right::Right;
pub(crate) use self::rule::Applied;
use self::rule::Rule;
use crate::model::holdings::Holdings;
use crate::model::identity::Identity;

pub(crate) struct Policy {
    rules: Vec<Rule>,
    limits: Vec<Limit>,
    reads_claims: bool,
    resolved: Cache<(Identity, Option<Arc<str>>), Arc<Permissions>>,
}

impl Policy {
    /// The policy of a server that was given none.
    pub(crate) const INITIAL: &str = include_str!("initial.toml");

    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        let (rules, limits) = file::parse(text)?;
        Ok(Self {
            reads_claims: rules.iter().any(|rule| !rule.claims.is_empty()),
            rules,
            limits,
            resolved: Cache::new(CACHED_CALLERS),
        })
    }

    /// `claims` are those of the caller's token, as JSON.
    pub(crate) fn permissions(
        &self,
        identity: &Identity,
        claims: Option<&Arc<str>>,
    ) -> Arc<Permissions> {
        let claims = claims.filter(|_| self.reads_claims);
        let resolve = || {
            let claims = claims.and_then(|json| serde_json::from_str(json).ok());
            Ok::<_, Infallible>(Arc::new(
                self.resolve(identity, &claims.unwrap_or_default()),
            ))
        };
        let Ok(permissions) =
            (self.resolved).get_or_insert_with(&(identity.clone(), claims.cloned()), resolve);
        permissions
    }

    pub(crate) fn rules_on(&self, key: &KeyName) -> Vec<v1::AccessRule> {
        (self.rules.iter())
            .flat_map(|rule| rule.on_key(key.as_str()))
            .collect()
    }

    fn resolve(&self, identity: &Identity, claims: &Value) -> Permissions {
        let applied = |is_denial: bool| {
            let rules = self.rules.iter().filter(|rule| rule.is_denial == is_denial);
            rules
                .filter_map(|rule| rule.apply(identity, claims))
                .collect()
        };
        // For each limit, the last entry that sets it wins.
        let limits = || {
            let names_caller =
                |limit: &&Limit| limit.callers.iter().any(|it| it.matches(identity.as_str()));
            self.limits.iter().rev().filter(names_caller)
        };
        let quota = |field: fn(&Limit) -> Option<u64>, default| {
            limits()
                .find_map(field)
                .map_or(default, |value| value.try_into().unwrap_or(i64::MAX))
        };
        Permissions {
            grants: applied(false),
            denials: applied(true),
            work_per_second: limits().find_map(|limit| limit.work_per_second),
            quota: Holdings {
                keys: quota(|limit| limit.max_keys, 1_000_000),
                versions: quota(|limit| limit.max_versions, 1_000_000),
                bytes: quota(|limit| limit.max_stored_bytes.map(|size| size.0), 16 << 30),
            },
        }
    }
}

const CACHED_CALLERS: usize = 4096;
