//! The `kemd` program: its flags, and the command that each leads to.

mod check;
pub(crate) mod custody;
mod isolation;
#[cfg(target_os = "linux")]
mod key_process;
pub(crate) mod master_keys;
mod probe;
mod process;
mod replica;
mod serve;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::install::settings::{Installation, Settings};

/// A post-quantum KEM service.
///
/// With no settings it listens on loopback and creates whatever it needs in ./kemd-data. Every
/// setting can come from a TOML file or a KEMD_* variable; a flag wins over both.
#[derive(Parser)]
#[command(name = "kemd", version)]
struct Flags {
    #[command(flatten)]
    installation: Installation,
    /// The address of the API: gRPC and JSON, over TLS [default: 127.0.0.1:8443]
    #[arg(long, value_name = "ADDR", global = true)]
    listen: Option<SocketAddr>,
    /// The address of /metrics, /healthz and /readyz [default: 127.0.0.1:9464]
    #[arg(long, value_name = "ADDR", global = true)]
    metrics_listen: Option<SocketAddr>,
    /// The kernels: "auto" for the fastest, "avx512", "avx2" or "portable"
    #[arg(long, global = true)]
    backend: Option<String>,
    /// The software driver's threads [default: the CPUs that the process may use]
    #[arg(long, value_name = "N", global = true)]
    workers: Option<usize>,
    /// An FPGA card, as sim:PROGRAM or mmap:PATH; repeat it for several
    #[arg(long, value_name = "DEVICE", global = true)]
    card: Vec<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check the settings and the files they name, without changing or contacting anything
    Check,
    /// Succeed if the kemd with these settings is ready; for container health checks
    Probe,
    /// Hold the keys for another kemd, which reaches them through key_process.socket
    #[cfg(target_os = "linux")]
    KeyProcess,
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Child(key_process::Child),
}

/// Runs `kemd`.
pub fn main() -> ExitCode {
    let outcome = Flags::parse().run();
    if let Err(error) = &outcome {
        let _ = writeln!(io::stderr(), "kemd: {error:#}");
    }
    if outcome.is_ok() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

impl Flags {
    fn run(&self) -> Result<()> {
        match &self.command {
            None => serve::run(self.settings()?),
            Some(Command::Check) => process::runtime()?.block_on(check::run(&self.settings()?)),
            Some(Command::Probe) => probe::run(self.settings()?.metrics_listen),
            #[cfg(target_os = "linux")]
            Some(Command::KeyProcess) => serve::hold_keys(&self.settings()?),
            #[cfg(target_os = "linux")]
            Some(Command::Child(child)) => child.run(),
        }
    }

    fn settings(&self) -> Result<Settings> {
        let flags = [
            ("listen", self.listen.map(|address| address.to_string())),
            (
                "metrics_listen",
                self.metrics_listen.map(|address| address.to_string()),
            ),
            ("backend", self.backend.clone()),
            ("workers", self.workers.map(|count| count.to_string())),
            (
                "card.devices",
                (!self.card.is_empty()).then(|| self.card.join(",")),
            ),
        ];
        self.installation.settings_with(
            flags
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?)))
                .collect(),
        )
    }
}
