//! Asking a policy file about a caller, with no server.

use anyhow::{Context, Result, anyhow};
use kemd_formats::KeyName;
use serde::Serialize;
use serde_json::{Map, Value};
use strum::VariantArray;

use super::policy::{Pattern, Policy, Right};
use crate::model::identity::Identity;

/// A policy file that has passed every check of the server's.
pub struct PolicyFile(Policy);

/// Whether a caller has one right.
#[derive(Serialize)]
pub struct Verdict {
    /// The right.
    pub right: String,
    /// Whether the caller has it.
    pub allowed: bool,
    /// Where the deciding rule starts; `None` if no rule speaks of it.
    pub line: Option<usize>,
}

impl PolicyFile {
    /// The policy, or its first mistake.
    pub fn parse(text: &str) -> Result<Self> {
        Policy::parse(text).map(Self)
    }

    /// Each right, or only `right`, on `key` or else on any. `claims` are a token's, as JSON.
    pub fn explain(
        &self,
        caller: &str,
        claims: Option<&str>,
        key: Option<&KeyName>,
        right: Option<&str>,
    ) -> Result<Vec<Verdict>> {
        let caller = Pattern::of_callers(caller).map_err(|why| anyhow!(why))?;
        if let Some(json) = claims {
            serde_json::from_str::<Map<String, Value>>(json)
                .context("the claims are not a JSON object")?;
        }
        let identity = Identity::from_record(&caller.to_string());
        let permissions = self
            .0
            .permissions(&identity, claims.map(Into::into).as_ref());
        let asked = right.map(|right| Right::try_from(right.to_owned()));
        let asked = asked
            .transpose()
            .map_err(|why| anyhow!(why))?
            .unwrap_or(Right::All);
        let rights = (Right::VARIANTS.iter())
            .filter(|&&it| it != Right::All && [it, Right::All].contains(&asked));
        let verdict = |&right: &Right| {
            let rule = permissions.deciding_rule(right, key);
            Verdict {
                right: right.to_string(),
                allowed: rule.is_some_and(|(is_allowed, _)| is_allowed),
                line: rule.map(|(_, line)| line),
            }
        };
        Ok(rights.map(verdict).collect())
    }
}
