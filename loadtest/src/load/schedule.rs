//! When each request of one connection is due.
//!
//! At a fixed rate, latency counts from when a request was due and not from when it could be sent.
//! A stall therefore shows in every request that it held up: there is no coordinated omission.

use std::thread;
use std::time::{Duration, Instant};

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc;

use super::Load;

#[derive(Clone, Copy)]
pub(super) enum Schedule {
    /// A request is due whenever there is room for it.
    ClosedLoop { end: Instant },
    FixedRate {
        first: Instant,
        period_secs: f64,
        count: u64,
        give_up: Instant,
    },
}

impl Schedule {
    /// The connections of a load take turns, so that their requests do not bunch.
    pub(super) fn new(load: &Load, start: Instant, connection: u32) -> Self {
        let end = start + load.duration;
        let Some(rate) = load.rate else {
            return Self::ClosedLoop { end };
        };
        let gap = load.items_per_request() as f64 / f64::from(rate.get());
        let requests = (load.duration.as_secs_f64() / gap).round().max(1.0) as u64;
        Self::FixedRate {
            first: start + Duration::from_secs_f64(gap * f64::from(connection)),
            period_secs: gap * f64::from(load.connections),
            count: requests
                .saturating_sub(connection.into())
                .div_ceil(load.connections.into()),
            give_up: end + CATCH_UP,
        }
    }

    /// How many requests should be sent, if that is fixed.
    pub(super) fn count(self) -> Option<u64> {
        match self {
            Self::ClosedLoop { .. } => None,
            Self::FixedRate { count, .. } => Some(count),
        }
    }

    /// Yields each request's due time, never before it has come.
    pub(super) fn due_times(self) -> BoxStream<'static, Instant> {
        match self {
            Self::ClosedLoop { end } => {
                stream::iter(std::iter::repeat_with(Instant::now).take_while(move |&now| now < end))
                    .boxed()
            }
            Self::FixedRate {
                first,
                period_secs,
                count,
                give_up,
            } => {
                let (sender, mut receiver) = mpsc::channel(1024);
                // Tokio's timer ticks in whole milliseconds, which would swamp what we measure.
                thread::spawn(move || {
                    (0..count).try_for_each(|index| {
                        let due = first + Duration::from_secs_f64(period_secs * index as f64);
                        thread::sleep(due.saturating_duration_since(Instant::now()));
                        sender.blocking_send(due)
                    })
                });
                let due_times = stream::poll_fn(move |context| receiver.poll_recv(context));
                due_times
                    .take_until(tokio::time::sleep_until(give_up.into()))
                    .boxed()
            }
        }
    }
}

/// How long after the end overdue requests are still sent. The rest are tallied as unsent.
const CATCH_UP: Duration = Duration::from_secs(2);
