//! What a connection shares with its calls: whose it is, and whether it is in use.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::lobby::Seat;
use crate::access::Session;
use crate::api::App;
use crate::limits::{Budget, Reservation};
use crate::model::identity::Identity;

/// What all connections share.
pub(super) struct Shared {
    pub(super) app: Arc<App>,
    pub(super) readiness: watch::Receiver<bool>,
    /// The connections whose caller is known.
    pub(super) connections: Arc<Budget<Identity>>,
    pub(super) draining: CancellationToken,
    /// Connections, and changes that outlive them.
    pub(super) tasks: TaskTracker,
}

pub(super) struct Peer {
    pub(super) shared: Arc<Shared>,
    pub(super) session: Arc<Session>,
    /// Set when the connection starts to close, so that its streams can end.
    pub(super) closing: CancellationToken,
    /// Health checks are charged to no caller, so each connection may have only a few.
    pub(super) health_checks: Arc<Semaphore>,
    state: Mutex<State>,
}

struct State {
    place: Place,
    calls: usize,
    /// When the connection counts as idle, if it then has no calls.
    idle_at: Instant,
}

enum Place {
    Lobby { _seat: Seat },
    Admitted { _share: Reservation<Identity> },
    Gone,
}

/// Keeps its connection from counting as idle.
pub(super) struct Busy(pub(super) Arc<Peer>);

impl Peer {
    /// `patience` is the time until its first call.
    pub(super) fn new(
        shared: Arc<Shared>,
        session: Session,
        seat: Seat,
        patience: Duration,
    ) -> Arc<Self> {
        Arc::new(Self {
            session: Arc::new(session),
            closing: shared.draining.child_token(),
            health_checks: Arc::new(Semaphore::new(MAX_HEALTH_CHECKS)),
            state: Mutex::new(State {
                place: Place::Lobby { _seat: seat },
                calls: 0,
                idle_at: Instant::now() + patience,
            }),
            shared,
        })
    }

    /// Moves the connection out of the lobby, if the caller's share of connections allows.
    pub(super) fn admit(&self, identity: &Identity) -> bool {
        let mut state = self.state.lock();
        if let Place::Lobby { .. } = state.place {
            let Some(_share) = self.shared.connections.reserve(identity, 1) else {
                return false;
            };
            state.place = Place::Admitted { _share };
        }
        true
    }

    /// Gives up the connection's place at once, though calls may keep this alive a little longer.
    pub(super) fn leave(&self) {
        self.closing.cancel();
        self.state.lock().place = Place::Gone;
    }

    pub(super) fn begin_call(self: &Arc<Self>) -> Busy {
        self.state.lock().calls += 1;
        Busy(self.clone())
    }

    pub(super) async fn until_idle(&self) {
        let idle = self.shared.app.settings.timeouts.idle.0;
        loop {
            let wait = match &*self.state.lock() {
                State {
                    calls: 0, idle_at, ..
                } => idle_at.saturating_duration_since(Instant::now()),
                _ => idle,
            };
            if wait.is_zero() {
                return;
            }
            sleep(wait).await;
        }
    }

    /// Returns once there has been no call for a whole `interval`.
    pub(super) async fn until_quiet(&self, interval: Duration) {
        let mut last = None;
        loop {
            let now = Some(&*self.state.lock())
                .filter(|state| state.calls == 0)
                .map(|state| state.idle_at);
            if now.is_some() && now == last {
                return;
            }
            last = now;
            sleep(interval).await;
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.calls -= 1;
        state.idle_at = Instant::now() + self.0.shared.app.settings.timeouts.idle.0;
    }
}

pub(super) const MAX_HEALTH_CHECKS: usize = 16;
