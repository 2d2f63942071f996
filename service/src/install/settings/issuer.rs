//! One entry of `jwt.issuers`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::units::Period;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Issuer {
    /// Its callers are `jwt@NAME:SUBJECT` or, without one, `jwt:SUBJECT`.
    pub(crate) name: Option<String>,
    pub(crate) issuer: String,
    pub(crate) audience: String,
    /// With neither this nor `jwks_url`, the keys are found by OIDC discovery.
    pub(crate) jwks: Option<PathBuf>,
    pub(crate) jwks_url: Option<String>,
    pub(crate) ca: Option<PathBuf>,
    pub(crate) token_file: Option<PathBuf>,
    pub(crate) refresh_interval: Option<Period>,
}

impl Issuer {
    pub(super) fn validate(&self) -> Result<()> {
        let is_plain = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.' | '_');
        ensure!(
            (self.name.iter())
                .all(|name| (1..=63).contains(&name.len()) && name.chars().all(is_plain)),
            "its name must be 1 to 63 of a-z 0-9 . _ -"
        );
        let fetches =
            self.jwks_url.is_some() || self.ca.is_some() || self.refresh_interval.is_some();
        ensure!(
            self.jwks.is_none() || !fetches,
            "with jwks, a file, it takes no jwks_url, ca or refresh_interval"
        );
        ensure!(
            self.token_file.is_none() || self.ca.is_some(),
            "token_file needs ca, so that the token goes only to the issuer's own servers"
        );
        ensure!(
            self.refresh_interval.is_none_or(|it| it.0.as_secs() >= 1),
            "refresh_interval must be at least 1s"
        );
        Ok(())
    }
}
