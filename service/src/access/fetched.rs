//! An issuer's keys, kept fresh: on a timer, and when a token names a key that we lack.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use arc_swap::ArcSwap;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use super::fetch::Fetcher;
use super::jwks::KeySet;
use super::jwt::TokenVerifier;
use crate::install::settings::Issuer;
use crate::model::time::jittered;

pub(crate) struct Fetched {
    /// Has the last good keys, and none before the first.
    pub(super) verifier: ArcSwap<TokenVerifier>,
    wanted: Notify,
    /// When the last finished fetch began.
    began: watch::Sender<Option<Instant>>,
    failing: AtomicBool,
}

impl Fetched {
    pub(super) fn new(issuer: &Issuer, leeway: Duration) -> Result<Arc<Self>> {
        Fetcher::new(issuer)?;
        Ok(Arc::new(Self {
            verifier: ArcSwap::from_pointee(TokenVerifier::new(KeySet::default(), issuer, leeway)),
            wanted: Notify::new(),
            began: watch::Sender::new(None),
            failing: AtomicBool::new(false),
        }))
    }

    pub(super) fn is_failing(&self) -> bool {
        self.failing.load(Ordering::Relaxed)
    }

    /// Waits until a fetch that began after this call has ended, or has brought the key.
    pub(super) async fn refresh_for(&self, key_id: Option<&str>) {
        let (asked, mut began) = (Some(Instant::now()), self.began.subscribe());
        self.wanted.notify_one();
        let _ =
            (began.wait_for(|began| *began >= asked || self.verifier.load().has_key(key_id))).await;
    }

    pub(crate) async fn keep_fresh(self: Arc<Self>) {
        let (issuer, mut last) = (self.verifier.load().issuer.clone(), String::new());
        let (period, name) = (
            issuer.refresh_interval.map_or(USUAL_PERIOD, |it| it.0),
            &issuer.issuer,
        );
        loop {
            let began = Instant::now();
            let fetched = self.fetch(&issuer, &mut last).await;
            match (
                &fetched,
                self.failing.swap(fetched.is_err(), Ordering::Relaxed),
            ) {
                (Err(error), false) => {
                    let error = format!("{error:#}");
                    tracing::error!(
                        issuer = name,
                        error,
                        "cannot fetch token keys; keeping the last good ones"
                    );
                }
                (Ok(()), true) => tracing::info!(issuer = name, "token keys can be fetched again"),
                _ => {}
            }
            self.began.send_replace(Some(began));
            let period = if fetched.is_ok() {
                period
            } else {
                period.min(RETRY_PERIOD)
            };
            let due = timeout(jittered(period), self.wanted.notified());
            let _ = tokio::join!(due, sleep(LEAST_PAUSE.min(period)));
        }
    }

    async fn fetch(&self, issuer: &Issuer, last: &mut String) -> Result<()> {
        let text = timeout(PATIENCE, Fetcher::new(issuer)?.keys())
            .await
            .context("no answer")??;
        if text != *last {
            let verifier =
                TokenVerifier::new(KeySet::parse(&text)?, issuer, self.verifier.load().leeway);
            self.verifier.store(Arc::new(verifier));
            tracing::info!(issuer = issuer.issuer, "fetched new token keys");
            *last = text;
        }
        Ok(())
    }
}

const USUAL_PERIOD: Duration = Duration::from_mins(5);
const RETRY_PERIOD: Duration = Duration::from_secs(15);
/// Anyone can send a token with a made-up key id.
const LEAST_PAUSE: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(10);
