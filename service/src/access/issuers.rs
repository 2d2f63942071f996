//! All the issuers whose tokens are accepted. Two may have one `iss`, so the signature decides.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use arc_swap::Guard;
use futures_util::future::join_all;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};

use super::fetched::Fetched;
use super::identity::Caller;
use super::jwks::KeySet;
use super::jwt::{Token, TokenVerifier, refusal};
use crate::install::files;
use crate::install::reload::Watched;
use crate::install::settings::{Issuer, Jwt};
use crate::model::error::{Reason, Result};

pub(super) struct Issuers {
    pub(super) from_files: Vec<Arc<Watched<TokenVerifier>>>,
    pub(super) fetched: Vec<Arc<Fetched>>,
    waiting: Semaphore,
    started: Instant,
}

impl Issuers {
    /// Contacts nothing.
    pub(super) fn load(settings: &Jwt) -> anyhow::Result<Self> {
        let (mut from_files, mut fetched, leeway) = (Vec::new(), Vec::new(), settings.leeway.0);
        for issuer in settings.all_issuers() {
            match issuer.jwks.clone() {
                Some(path) => from_files.push(watch(issuer, path, leeway)?),
                None => {
                    let keys = Fetched::new(&issuer, leeway);
                    fetched.push(keys.with_context(|| format!("in the issuer {}", issuer.issuer))?);
                }
            }
        }
        Ok(Self {
            from_files,
            fetched,
            waiting: Semaphore::new(MAX_WAITING),
            started: Instant::now(),
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.from_files.is_empty() && self.fetched.is_empty()
    }

    pub(super) fn verify(&self, authorization: &[u8]) -> Result<Arc<Caller>> {
        let token = match authorization.trim_ascii().split_at_checked(BEARER.len()) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case(BEARER) => Token::new(token),
            _ => {
                return Err(Reason::Unauthenticated
                    .because("the Authorization header must be \"Bearer\" and a token"));
            }
        };
        if let Some(known) = self
            .verifiers()
            .find_map(|verifier| verifier.recall(&token))
        {
            return known;
        }
        let (signed, is_alone) = (token.parse()?, self.verifiers().count() == 1);
        let mut candidates = Vec::from_iter(
            self.verifiers()
                .filter(|it| is_alone || it.may_have_issued(&signed)),
        );
        // The last refusal is the answer, and that of the issuer which has the key helps most.
        candidates.sort_by_key(|verifier| verifier.has_key(signed.key_id.as_deref()));
        let (mut accepted, mut refused) = (Vec::new(), refusal("is from another issuer"));
        for verifier in &candidates {
            match verifier.verify(&token, &signed) {
                Ok(caller) => accepted.push((verifier, caller)),
                Err(error) => refused = error,
            }
        }
        match accepted.pop() {
            Some((verifier, caller)) if accepted.is_empty() => verifier.remember(&token, caller),
            // A denial of the one identity would not stop the other.
            Some(_) => Err(refusal("fits two of the server's issuers; configure only one of them")),
            None if candidates.iter().any(|it| !it.has_key(None)) => Err(Reason::IssuerUnavailable
                .because("the keys of the token's issuer have not been fetched yet; see the server's log")),
            None => Err(refused),
        }
    }

    /// For a while after the start, so that a rollout waits for them, but an issuer that stays down
    /// keeps out only its own callers.
    pub(super) fn are_awaited(&self) -> bool {
        self.started.elapsed() < FIRST_FETCH_TIME && self.verifiers().any(|it| !it.has_key(None))
    }

    /// If `token` names a key that its issuer may have added, waits a little for that to be fetched.
    pub(super) async fn await_key_of(&self, token: &[u8]) {
        let token = Token::new(token);
        if self
            .verifiers()
            .any(|verifier| verifier.recall(&token).is_some())
        {
            return;
        }
        let (Ok(signed), Ok(_room)) = (token.parse(), self.waiting.try_acquire()) else {
            return;
        };
        let key_id = signed.key_id.as_deref();
        if !(self.verifiers()).any(|it| it.may_have_issued(&signed) && it.has_key(key_id)) {
            let issuers =
                (self.fetched.iter()).filter(|it| it.verifier.load().may_have_issued(&signed));
            let _ = timeout(PATIENCE, join_all(issuers.map(|it| it.refresh_for(key_id)))).await;
        }
    }

    fn verifiers(&self) -> impl Iterator<Item = Guard<Arc<TokenVerifier>>> {
        let fetched = self.fetched.iter().map(|keys| keys.verifier.load());
        self.from_files.iter().map(|file| file.get()).chain(fetched)
    }
}

fn watch(
    issuer: Issuer,
    path: PathBuf,
    leeway: Duration,
) -> anyhow::Result<Arc<Watched<TokenVerifier>>> {
    // It names a series of a metric, for as long as the process runs.
    let name = issuer
        .name
        .as_ref()
        .map_or("jwks", |name| format!("jwks_{name}").leak());
    Watched::new(name, vec![path.clone()], move || {
        let keys = KeySet::parse(&files::read_text(&path)?);
        let keys = keys.with_context(|| format!("cannot use {}", path.display()))?;
        Ok(TokenVerifier::new(keys, &issuer, leeway))
    })
}

const BEARER: &[u8] = b"bearer ";
const MAX_WAITING: usize = 256;
const PATIENCE: Duration = Duration::from_secs(5);
const FIRST_FETCH_TIME: Duration = Duration::from_mins(2);
