//! What came of a load.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use hdrhistogram::Histogram;
use kemd_proto::client;
use tonic::Status;

use super::workload::Case;

/// Counts of items, and the latency of the requests that were served.
pub struct Tally {
    /// Items whose secret was right.
    pub verified: u64,
    /// Items that the server refused, by its reason.
    pub refused: BTreeMap<String, u64>,
    /// Items of a fixed rate that were due, but never had room to be sent.
    pub unsent: u64,
    pub(super) elapsed: Duration,
    nanos: Histogram<u64>,
}

impl Tally {
    /// Verified items a second.
    pub fn goodput(&self) -> f64 {
        self.verified as f64 / self.elapsed.as_secs_f64()
    }

    /// The latency, in microseconds, that this fraction of the served requests stayed within.
    pub fn latency_micros(&self, quantile: f64) -> f64 {
        self.nanos.value_at_quantile(quantile) as f64 / 1e3
    }

    /// Spreads `time` over the verified items.
    pub fn micros_per_item(&self, time: Duration) -> f64 {
        time.as_secs_f64() * 1e6 / self.verified as f64
    }

    /// Items that were sent and answered, either way.
    pub fn answered(&self) -> u64 {
        self.verified + self.refused.values().sum::<u64>()
    }

    /// This tally, unless an item was refused or not sent.
    pub fn all_served(self) -> Result<Self> {
        let complete = self.verified > 0 && self.refused.is_empty() && self.unsent == 0;
        ensure!(complete, "not every item was served:\n{self}");
        Ok(self)
    }

    pub(super) fn verify(&mut self, case: &Case, secret: &[u8]) -> Result<()> {
        ensure!(case.secret == secret, "the server returned a wrong secret");
        self.verified += 1;
        Ok(())
    }

    pub(super) fn served(&mut self, due: Instant) {
        self.nanos
            .saturating_record(due.elapsed().as_nanos() as u64);
    }

    pub(super) fn refuse(&mut self, reason: &str, items: u64) {
        *self.refused.entry(reason.into()).or_default() += items;
    }

    /// Tallies a failed call if the server refused it, and passes on any other failure.
    pub(super) fn refuse_call(&mut self, status: Status, items: u64) -> Result<()> {
        let error = client::Error::from(status);
        let Some(reason) = error.reason() else {
            bail!(error)
        };
        self.refuse(reason, items);
        Ok(())
    }

    pub(super) fn add(&mut self, other: Self) {
        self.verified += other.verified;
        self.unsent += other.unsent;
        self.nanos += other.nanos;
        for (reason, items) in other.refused {
            self.refuse(&reason, items);
        }
    }
}

impl Default for Tally {
    fn default() -> Self {
        const HOUR_IN_NANOS: u64 = 3_600_000_000_000;
        Self {
            verified: 0,
            refused: BTreeMap::new(),
            unsent: 0,
            elapsed: Duration::ZERO,
            nanos: Histogram::new_with_max(HOUR_IN_NANOS, 3).expect("these bounds are valid"),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "verified    {} items in {:.1?}, {:.0} a second",
            self.verified,
            self.elapsed,
            self.goodput()
        )?;
        for (reason, items) in &self.refused {
            write!(f, "\nrefused     {items} items: {}", reason.escape_debug())?;
        }
        if self.unsent > 0 {
            write!(
                f,
                "\nunsent      {} items: the rate was not reached",
                self.unsent
            )?;
        }
        if !self.nanos.is_empty() {
            write!(f, "\nlatency, µs")?;
            for (name, quantile) in [
                ("p50", 0.5),
                ("p90", 0.9),
                ("p99", 0.99),
                ("p99.9", 0.999),
                ("max", 1.0),
            ] {
                write!(f, " {name}={:.0}", self.latency_micros(quantile))?;
            }
        }
        Ok(())
    }
}
