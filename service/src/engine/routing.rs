//! Sends each item to the driver that holds its key, and an `auto` key's on to software if the card
//! cannot take it.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use kemd_core::SharedSecret;
use kemd_hsm_driver::custody::DriverKind;
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use tokio::time::Instant;

use super::job::{Pending, Ticket};
use super::lane::{Lane, Outcome};
use super::resident::Resident;
use crate::model::error::{Reason, Result};
use crate::telemetry::Metrics;

/// A key loaded wherever its placement allows it to be used.
pub(crate) struct Placed {
    pub(super) home: Resident,
    pub(super) card: OnCard,
    /// Whether the card gets its work only while the cores are busy.
    pub(super) card_is_spare: bool,
}

pub(super) enum OnCard {
    Never,
    Loaded(Resident),
    /// The card could not load it, and may be asked again from then on.
    Failed(Instant),
}

impl Placed {
    pub(crate) fn memory_size(&self) -> usize {
        match &self.card {
            OnCard::Loaded(card) => self.home.memory_size + card.memory_size,
            _ => self.home.memory_size,
        }
    }

    /// Whether it should be loaded again.
    pub(crate) fn is_lost(&self) -> bool {
        self.home.is_lost()
            || match &self.card {
                OnCard::Never => false,
                OnCard::Loaded(card) => card.is_lost(),
                OnCard::Failed(retry) => *retry <= Instant::now(),
            }
    }
}

/// One item's result, and the driver that it was last sent to.
pub(crate) struct Answer {
    pub(crate) driver: DriverKind,
    pub(crate) secret: Result<SharedSecret>,
}

pub(super) struct Router {
    lanes: Vec<Arc<Lane>>,
    full: Counter,
    failed: Counter,
    logged: Mutex<Option<Instant>>,
}

impl Router {
    pub(super) fn new(lanes: Vec<Arc<Lane>>, metrics: &Metrics) -> Self {
        let fallbacks = |cause| {
            metrics
                .fallback_items
                .get_or_create_owned(&[("cause", cause)])
        };
        Self {
            lanes,
            full: fallbacks("full"),
            failed: fallbacks("failed"),
            logged: Mutex::new(None),
        }
    }

    pub(super) async fn decapsulate(
        &self,
        ticket: &Ticket,
        items: &[(&Placed, &Bytes)],
    ) -> Vec<Answer> {
        let (mut room, mut busy) = (None, None);
        let mut routes: Vec<_> = (items.iter())
            .map(|&(key, ciphertext)| (self.choose(key, &mut room, &mut busy), ciphertext))
            .collect();
        let mut outcomes = self.send(ticket, &routes).await;

        let mut again = Vec::new();
        for (index, (key, _)) in items.iter().enumerate() {
            let (Err(error), (sent_to, _)) = (&outcomes[index], &mut routes[index]) else {
                continue;
            };
            let reason = error.as_ref().map(|error| error.reason);
            if reason.is_none() {
                sent_to.mark_lost();
            }
            if !std::ptr::eq(*sent_to, &key.home)
                && matches!(
                    reason,
                    None | Some(Reason::Overloaded | Reason::DeviceUnavailable)
                )
            {
                self.count_fallback(reason == Some(Reason::Overloaded));
                *sent_to = &key.home;
                again.push(index);
            }
        }
        if !again.is_empty() {
            let retries: Vec<_> = again.iter().map(|&index| routes[index]).collect();
            for (index, outcome) in again.into_iter().zip(&self.send(ticket, &retries).await) {
                if let Err(None) = outcome {
                    routes[index].0.mark_lost();
                }
                outcomes[index].clone_from(outcome);
            }
        }

        let restarted = || Reason::DeviceUnavailable.because("the driver has restarted; try again");
        // Copied, not moved, so that dropping `outcomes` wipes the originals.
        let answer = |((key, _), outcome): (&(&Resident, _), &Outcome)| Answer {
            driver: key.lane.driver,
            secret: (outcome.clone()).map_err(|error| error.unwrap_or_else(restarted)),
        };
        routes.iter().zip(&outcomes).map(answer).collect()
    }

    /// `room` is how many more of this call's items the card can take, and `busy` whether every
    /// core has a full batch waiting. Each is asked once for a call.
    fn choose<'a>(
        &self,
        key: &'a Placed,
        room: &mut Option<usize>,
        busy: &mut Option<bool>,
    ) -> &'a Resident {
        let card = match &key.card {
            OnCard::Never => return &key.home,
            OnCard::Failed(_) => None,
            OnCard::Loaded(card) => Some(card),
        };
        if key.card_is_spare && !*busy.get_or_insert_with(|| key.home.lane.room() == 0) {
            return &key.home;
        }
        if let Some(card) = card
            && let room @ 1.. = room.get_or_insert_with(|| card.lane.room())
        {
            *room -= 1;
            return card;
        }
        // Going without a spare is no fallback.
        if !key.card_is_spare {
            let works = |card: &Resident| card.lane.health().iter().any(|device| device.healthy);
            self.count_fallback(card.is_some_and(works));
        }
        &key.home
    }

    async fn send(&self, ticket: &Ticket, routes: &[(&Resident, &Bytes)]) -> Vec<Outcome> {
        let to_lane = async |lane: &Lane| {
            let here = routes
                .iter()
                .filter(|(key, _)| key.lane.driver == lane.driver);
            let items = here.map(|&(key, ciphertext)| {
                let (handle, ciphertext) = (key.handle, ciphertext.clone());
                (key.work, Pending { handle, ciphertext })
            });
            lane.decapsulate(ticket, items).await
        };
        let Some((first, _)) = routes.first() else {
            return Vec::new();
        };
        if (routes.iter()).all(|(key, _)| key.lane.driver == first.lane.driver) {
            return to_lane(&first.lane).await;
        }

        let parts = join_all(self.lanes.iter().map(|lane| to_lane(lane))).await;
        let mut by_lane: Vec<_> = (self.lanes.iter().zip(&parts))
            .map(|(lane, part)| (lane.driver, part.iter()))
            .collect();
        let next_of = |(key, _): &(&Resident, &Bytes)| {
            let part = (by_lane.iter_mut()).find(|(driver, _)| *driver == key.lane.driver);
            part.and_then(|(_, part)| part.next())
                .expect("a lane answers each of its items")
                .clone()
        };
        routes.iter().map(next_of).collect()
    }

    fn count_fallback(&self, card_is_full: bool) {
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
