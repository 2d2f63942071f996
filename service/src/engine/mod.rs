//! The drivers, each behind its own queue, and the choice among them that a key's placement makes.

mod batcher;
mod fair_queue;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::future::join_all;
use kemd_core::{Algorithm, Backend, SharedSecret};
use kemd_hsm_driver::{Driver, WrappedKey};
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;

pub(crate) use self::batcher::{Lane, Ticket};
use self::batcher::{Pending, Resident};
use crate::install::settings::Settings;
use crate::model::error::{Reason, Result};
use crate::model::words::words;
use crate::telemetry::Metrics;

words! {
    /// Where a key is used. Only `auto` moves: from the card to software.
    #[derive(Default)]
    enum Placement, "placement" { #[default] Software = "software", Card = "card", Pkcs11 = "pkcs11", Auto = "auto" }
}

/// The drivers that a server has opened and tested.
pub(crate) struct Drivers {
    pub(crate) backend: Backend,
    pub(crate) software: Arc<dyn Driver>,
    pub(crate) card: Option<Arc<dyn Driver>>,
    pub(crate) pkcs11: Option<Arc<dyn Driver>>,
}

pub(crate) struct Engine {
    pub(crate) backend: Backend,
    pub(crate) software: Arc<Lane>,
    card: Option<Arc<Lane>>,
    pkcs11: Option<Arc<Lane>>,
    fallbacks: Fallbacks,
}

/// A key loaded wherever its placement allows it to be used.
pub(crate) struct Placed {
    first: Arc<Resident>,
    fallback: Option<Arc<Resident>>,
}

impl Placed {
    pub(crate) fn memory_size(&self) -> usize {
        self.first.memory_size + self.fallback.as_ref().map_or(0, |key| key.memory_size)
    }
}

/// One item's result, and the driver that it was last sent to.
pub(crate) struct Answer {
    pub(crate) driver: &'static str,
    pub(crate) secret: Result<SharedSecret>,
}

impl Engine {
    pub(crate) fn start(
        drivers: Drivers,
        settings: &Settings,
        metrics: &Metrics,
    ) -> std::io::Result<Self> {
        let lane = |driver: Arc<dyn Driver>, workers: Option<usize>, is_quick| {
            let capabilities = driver.capabilities();
            let (workers, metrics) = (
                workers.unwrap_or(capabilities.workers),
                metrics.lane(capabilities.name),
            );
            Lane::start(
                driver,
                workers,
                is_quick,
                settings.limits.queued_work,
                metrics,
            )
        };
        let fallbacks = |cause| {
            metrics
                .fallback_items
                .get_or_create_owned(&[("cause", cause)])
        };
        Ok(Self {
            backend: drivers.backend,
            software: lane(
                drivers.software,
                settings.workers,
                drivers.backend != Backend::PORTABLE,
            )?,
            card: drivers
                .card
                .map(|driver| lane(driver, None, false))
                .transpose()?,
            pkcs11: drivers
                .pkcs11
                .map(|driver| lane(driver, None, false))
                .transpose()?,
            fallbacks: Fallbacks {
                full: fallbacks("full"),
                failed: fallbacks("failed"),
                logged: Mutex::new(None),
            },
        })
    }

    pub(crate) fn lanes(&self) -> impl Iterator<Item = &Arc<Lane>> {
        [&self.software]
            .into_iter()
            .chain(&self.card)
            .chain(&self.pkcs11)
    }

    /// The driver that makes and keeps the keys of a placement.
    pub(crate) fn home(&self, placement: Placement, algorithm: Algorithm) -> Result<&Arc<Lane>> {
        let (lane, setting) = match placement {
            Placement::Software | Placement::Auto => return Ok(&self.software),
            Placement::Card => (&self.card, "card.devices"),
            Placement::Pkcs11 => (&self.pkcs11, "pkcs11.module to a token that has ML-KEM"),
        };
        let refuse = |message: String| Err(Reason::PlacementUnavailable.because(message));
        match lane {
            Some(lane) if lane.supports(algorithm) => Ok(lane),
            Some(lane) => {
                let names: Vec<_> = lane
                    .driver
                    .capabilities()
                    .algorithms
                    .iter()
                    .map(|known| known.name())
                    .collect();
                refuse(format!(
                    "the {placement} driver does not support {algorithm}, only {}",
                    names.join(", ")
                ))
            }
            None => refuse(format!(
                "this server has no {placement} driver; set {setting}"
            )),
        }
    }

    /// Blocks.
    pub(crate) fn load(&self, placement: Placement, key: &WrappedKey) -> Result<Placed> {
        let home = self.home(placement, key.algorithm)?.load(key)?;
        Ok(match &self.card {
            Some(card) if placement == Placement::Auto && card.supports(key.algorithm) => Placed {
                first: card.load(key)?,
                fallback: Some(home),
            },
            _ => Placed {
                first: home,
                fallback: None,
            },
        })
    }

    /// Decapsulates each item where its key is placed, and answers in order.
    pub(crate) async fn decapsulate(
        &self,
        ticket: &Ticket,
        items: &[(&Placed, &Bytes)],
    ) -> Vec<Answer> {
        let mut room = self.card.as_ref().map_or(0, |card| card.room());
        let mut routes: Vec<&Arc<Resident>> = (items.iter())
            .map(|(key, _)| match &key.fallback {
                Some(fallback) if room == 0 => {
                    self.fallbacks
                        .count(self.card.as_ref().is_some_and(|card| card.is_healthy()));
                    fallback
                }
                Some(_) => {
                    room -= 1;
                    &key.first
                }
                None => &key.first,
            })
            .collect();
        let mut secrets = self
            .send(
                ticket,
                (0..items.len()).map(|i| (routes[i], items[i].1)).collect(),
            )
            .await;

        let mut again = Vec::new();
        for (i, (key, _)) in items.iter().enumerate() {
            if let (Some(fallback), Err(error)) = (&key.fallback, &secrets[i])
                && !Arc::ptr_eq(routes[i], fallback)
                && matches!(error.reason, Reason::Overloaded | Reason::DeviceUnavailable)
            {
                self.fallbacks.count(error.reason == Reason::Overloaded);
                routes[i] = fallback;
                again.push(i);
            }
        }
        if !again.is_empty() {
            let retried = self
                .send(
                    ticket,
                    again.iter().map(|&i| (routes[i], items[i].1)).collect(),
                )
                .await;
            again
                .into_iter()
                .zip(&retried)
                .for_each(|(i, secret)| secrets[i] = secret.clone());
        }
        // Copied, not moved, so that dropping `secrets` wipes the originals.
        routes
            .iter()
            .zip(&secrets)
            .map(|(key, secret)| Answer {
                driver: key.lane.name(),
                secret: secret.clone(),
            })
            .collect()
    }

    /// Sends each item to the lane that holds its key.
    async fn send(
        &self,
        ticket: &Ticket,
        items: Vec<(&Arc<Resident>, &Bytes)>,
    ) -> Vec<Result<SharedSecret>> {
        let for_lane = |lane: &Arc<Lane>| -> Vec<Pending> {
            let here = items.iter().filter(|(key, _)| Arc::ptr_eq(&key.lane, lane));
            let mut pending = Vec::with_capacity(items.len());
            pending.extend(here.map(|&(key, ciphertext)| Pending {
                key: key.clone(),
                ciphertext: ciphertext.clone(),
            }));
            pending
        };
        let Some((first, _)) = items.first() else {
            return Vec::new();
        };
        if items
            .iter()
            .all(|(key, _)| Arc::ptr_eq(&key.lane, &first.lane))
        {
            return first.lane.decapsulate(ticket, for_lane(&first.lane)).await;
        }

        let results = join_all(
            self.lanes()
                .map(|lane| lane.decapsulate(ticket, for_lane(lane))),
        )
        .await;
        let mut by_lane: Vec<_> = self
            .lanes()
            .zip(results.iter().map(|results| results.iter()))
            .collect();
        let next_of = |(key, _): &(&Arc<Resident>, &Bytes)| {
            let results = by_lane
                .iter_mut()
                .find(|(lane, _)| Arc::ptr_eq(lane, &key.lane));
            results
                .and_then(|(_, results)| results.next())
                .expect("a lane answers each of its items")
                .clone()
        };
        items.iter().map(next_of).collect()
    }
}

/// Makes it visible when `auto` keys leave the card.
struct Fallbacks {
    full: Counter,
    failed: Counter,
    logged: Mutex<Option<Instant>>,
}

impl Fallbacks {
    fn count(&self, card_is_full: bool) {
        let (counter, cause) = if card_is_full {
            (&self.full, "full")
        } else {
            (&self.failed, "failed")
        };
        counter.inc();
        let mut logged = self.logged.lock();
        if logged.is_none_or(|time| time.elapsed() >= FALLBACK_LOG_INTERVAL) {
            *logged = Some(Instant::now());
            tracing::warn!(
                cause,
                "auto keys are falling back from the card to the software driver"
            );
        }
    }
}

const FALLBACK_LOG_INTERVAL: Duration = Duration::from_secs(60);
