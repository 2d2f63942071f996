//! The service benchmarks. Each starts its own servers on loopback, and stops them.

mod baseline;
mod cpu;
mod floods;
mod forms;
mod idle;
mod isolation;
mod json;
mod kernel;
mod keys;
mod latency;
mod migration;
mod overload;
mod propagation;
mod report;
mod rig;
mod scaling;
mod soak;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};

use self::report::Report;
use self::rig::Rig;

/// One benchmark and its options.
#[derive(Args)]
pub struct Bench {
    /// The kemd program [default: the one beside this program]
    #[arg(long, global = true)]
    kemd: Option<PathBuf>,
    /// Run kemd with isolation = "none", and hold it to the tighter targets of that mode
    #[arg(long, global = true)]
    no_isolation: bool,
    #[command(subcommand)]
    which: Which,
}

#[derive(Subcommand)]
enum Which {
    /// Server CPU per item, against the kernel and the no-op floor
    Cpu(cpu::Options),
    /// Server CPU per item for BatchOpen, and for JSON
    Forms(cpu::Sampling),
    /// Server CPU per item, against another build of kemd
    Baseline(baseline::Options),
    /// Server CPU to rewrap 20,000 envelopes, against opening and sealing them
    Migration(migration::Options),
    /// Latency with one request in flight, and at half of peak load
    Latency(latency::Options),
    /// The software driver on two workers against one
    Scaling(scaling::Options),
    /// Memory under a long load
    Soak(soak::Options),
    /// Memory at rest
    Idle,
    /// CPU, latency and memory with the key process, against none
    Isolation(cpu::Sampling),
    /// Start-up, listing and memory with many keys
    Keys(keys::Options),
    /// How soon three replicas refuse a disabled version
    Propagation(propagation::Options),
    /// Goodput, memory and fairness at ten times capacity
    Overload(overload::Options),
    /// Memory, and a quiet caller's calls, while another sends what costs most
    Floods(floods::Options),
}

impl Bench {
    /// Prints the figures beside their targets, and says whether all were met.
    pub async fn run(self) -> Result<bool> {
        if cfg!(debug_assertions) {
            eprintln!("warning: the figures of a debug build mean nothing; build with --release");
        }
        let rig = &Rig::new(self.kemd, !self.no_isolation)?;
        let report = &mut Report::default();
        let benchmark = async {
            match self.which {
                Which::Cpu(options) => cpu::run(options, rig, report).await,
                Which::Forms(options) => forms::run(options, rig, report).await,
                Which::Baseline(options) => baseline::run(options, rig, report).await,
                Which::Floods(options) => floods::run(options, rig, report).await,
                Which::Migration(options) => migration::run(options, rig, report).await,
                Which::Latency(options) => latency::run(options, rig, report).await,
                Which::Scaling(options) => scaling::run(options, report),
                Which::Soak(options) => soak::run(options, rig, report).await,
                Which::Idle => idle::run(rig, report).await,
                Which::Isolation(options) => isolation::run(options, rig, report).await,
                Which::Keys(options) => keys::run(options, rig, report).await,
                Which::Propagation(options) => propagation::run(options, rig, report).await,
                Which::Overload(options) => overload::run(options, rig, report).await,
            }
        };
        // Dropping the benchmark stops its servers and removes their files.
        tokio::select! {
            outcome = benchmark => outcome?,
            _ = tokio::signal::ctrl_c() => anyhow::bail!("interrupted"),
        }
        Ok(report.all_met())
    }
}
