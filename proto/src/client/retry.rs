//! When to send a call again.

use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout_at};

use super::call::{Effect, random};
use super::replicas::Replica;
use super::{Client, Error};

/// The time and attempts that one call has left.
pub(super) struct Budget<'a> {
    client: &'a Client,
    deadline: Instant,
    failures: u32,
}

impl<'a> Budget<'a> {
    pub(super) fn new(client: &'a Client) -> Self {
        Self {
            client,
            deadline: Instant::now() + client.timeout.min(LONGEST_TIMEOUT),
            failures: 0,
        }
    }

    pub(super) fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Runs `work` until the deadline.
    pub(super) async fn limit<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        (timeout_at(self.deadline, work).await).unwrap_or(Err(Error::DeadlineExceeded))
    }

    /// The replica for the next attempt.
    pub(super) async fn replica(&self) -> Replica {
        let replicas = &self.client.shared.replicas;
        // A slow lookup leaves the old list in place, and the attempt then meets the deadline.
        let _ = timeout_at(self.deadline, replicas.resolve_if_due()).await;
        replicas.pick()
    }

    /// Waits until the next attempt is due, or gives `error` back if there should be none.
    pub(super) async fn back_off(
        &mut self,
        replica: &Replica,
        effect: Effect,
        error: Error,
    ) -> Result<(), Error> {
        let (again, hint) = match &error {
            Error::Refused(refusal) => (error.is_retryable(), refusal.retry_delay),
            Error::Unreachable(_) => (true, None),
            Error::Disconnected(_) => (effect != Effect::Changes, None),
            _ => (false, None),
        };
        let is_replicas_fault = match &error {
            Error::Refused(refusal) => refusal.code == Some(tonic::Code::Unavailable),
            _ => error.is_retryable() || matches!(error, Error::Tls(_)),
        };
        if is_replicas_fault {
            self.client.shared.replicas.avoid(replica);
        }

        let pause = FIRST_PAUSE * (1 << self.failures.min(MAX_DOUBLINGS));
        // Jitter keeps callers that failed together from coming back together.
        let pause = pause.mul_f64(0.5 + f64::from(random().unwrap_or(0) as u8) / 512.0);
        let pause = pause.saturating_add(hint.unwrap_or_default());
        self.failures += 1;
        if !again || self.failures >= self.client.shared.max_attempts || pause >= self.time_left() {
            return Err(error);
        }
        sleep_until(Instant::now() + pause).await;
        Ok(())
    }
}

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const MAX_DOUBLINGS: u32 = 5;
/// Keeps deadlines from overflowing.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);
