//! The generator: a [`Load`] sends a [`Workload`] to a server and gives back a [`Tally`].

mod calls;
mod schedule;
mod tally;
mod workload;

use std::fmt;
use std::num::NonZero;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, value_parser};
use futures_util::future::try_join_all;
use kemd_proto::MAX_BATCH_ITEMS;
use kemd_proto::client::Builder;
use tokio::task::JoinSet;

use self::calls::Connection;
use self::schedule::Schedule;
pub use self::tally::Tally;
pub use self::workload::Workload;

/// The shape of a load.
#[derive(Args, Clone, Copy)]
pub struct Load {
    /// Which call to make
    #[arg(long, value_enum, default_value_t = Mode::Unary)]
    pub mode: Mode,
    /// Items in each batch
    #[arg(long, default_value_t = Self::BATCH_SIZE, value_parser = value_parser!(u32).range(1..=MAX_BATCH_ITEMS as i64))]
    pub batch_size: u32,
    /// Connections, each with one stream in stream mode
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..=10_000))]
    pub connections: u32,
    /// The most unanswered calls or stream items on a connection [default: 64 unary calls,
    /// 8 batches or 512 stream items]
    #[arg(long)]
    pub in_flight: Option<NonZero<u16>>,
    /// Items a second, sent on schedule whatever the server does [default: a closed loop, which
    /// sends as fast as replies come]
    #[arg(long)]
    pub rate: Option<NonZero<u32>>,
    /// How long to send for
    #[arg(long, default_value = "10s", value_parser = parse_duration)]
    pub duration: Duration,
}

impl Load {
    pub(crate) const BATCH_SIZE: u32 = 64;

    /// A closed loop on one connection, with enough in flight to keep a small server busy.
    pub fn new(mode: Mode, duration: Duration) -> Self {
        Self {
            mode,
            batch_size: Self::BATCH_SIZE,
            connections: 1,
            in_flight: None,
            rate: None,
            duration,
        }
    }

    /// Runs the load. A wrong secret or a broken connection is an error; refusals are tallied.
    pub async fn run(self, target: &Builder, workload: &Workload) -> Result<Tally> {
        let clients = try_join_all((0..self.connections).map(|_| target.clone().connect())).await?;
        let start = Instant::now();
        let mut connections = JoinSet::new();
        for (index, client) in (0..).zip(clients) {
            let connection = Connection {
                client: client.raw(),
                workload: workload.clone(),
                load: self,
            };
            connections.spawn(connection.run(Schedule::new(&self, start, index)));
        }

        let finish = async {
            let mut total = Tally::default();
            while let Some(tally) = connections.join_next().await {
                total.add(tally??);
            }
            total.elapsed = start.elapsed().max(self.duration);
            Ok(total)
        };
        let finished = tokio::time::timeout(self.duration + LAST_REPLY, finish).await;
        finished.context("the server stopped answering")?
    }

    fn items_per_request(&self) -> u64 {
        match self.mode {
            Mode::Batch => self.batch_size.into(),
            Mode::Unary | Mode::Stream => 1,
        }
    }

    fn window(&self) -> usize {
        let usual = match self.mode {
            Mode::Unary => 64,
            Mode::Batch => 8,
            Mode::Stream => 512,
        };
        self.in_flight.map_or(usual, |count| count.get().into())
    }
}

/// The three ways to decapsulate.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// Decapsulate
    Unary,
    /// BatchDecapsulate
    Batch,
    /// StreamDecapsulate
    Stream,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Unary, Self::Batch, Self::Stream];
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

pub(crate) fn parse_duration(text: &str) -> Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    let sensible = (Duration::from_millis(1)..=Duration::from_hours(30 * 24)).contains(&duration);
    sensible
        .then_some(duration)
        .context("it must be from 1 ms to 30 days")
}

/// How long after the end a reply may still come.
const LAST_REPLY: Duration = Duration::from_secs(40);
