//! The load generator's command line.

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use kemd_loadtest::bench::Bench;
use kemd_loadtest::load::{Load, Workload};
use kemd_loadtest::{Pki, Process, floor};
use kemd_proto::Client;
use tokio::net::TcpListener;

/// Puts kemd under load and checks every secret that comes back.
///
/// Exits with 1 on a wrong secret or any other failure, and with 3 if a target is missed or a run
/// has items that were not served.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// The generator's threads [default: half of the cores]
    #[arg(long, global = true)]
    threads: Option<NonZero<usize>>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Load a running server
    Run(Run),
    /// Start kemd on loopback and measure it against the project's targets
    Bench(Bench),
    /// Serve the no-op floor; the benchmarks start this themselves
    #[command(hide = true)]
    Floor { pki: PathBuf, listen: SocketAddr },
}

#[derive(Args)]
struct Run {
    /// The server's URL
    #[arg(long)]
    server: String,
    /// A directory with ca.pem, cert.pem and key.pem
    #[arg(long)]
    credentials: PathBuf,
    /// An existing key; repeat to take turns among several
    #[arg(long = "key", value_name = "NAME", required = true)]
    keys: Vec<String>,
    /// The server's process id, if it runs here, to report its CPU time and memory
    #[arg(long)]
    pid: Option<u32>,
    #[command(flatten)]
    load: Load,
}

fn main() -> Result<ExitCode> {
    let cli = Cli::parse();
    let cores = thread::available_parallelism()?.get();
    let default_threads = match cli.command {
        Command::Floor { .. } => cores,
        _ => cores.div_ceil(2),
    };
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(cli.threads.map_or(default_threads, NonZero::get))
        .enable_all()
        .build()?;
    let passed = runtime.block_on(async {
        match cli.command {
            Command::Run(run) => run.run().await,
            Command::Bench(bench) => bench.run().await,
            Command::Floor { pki, listen } => {
                floor::serve(&Pki::at(pki), TcpListener::bind(listen).await?).await?;
                Ok(true)
            }
        }
    })?;
    Ok(if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::from(3)
    })
}

impl Run {
    async fn run(self) -> Result<bool> {
        let target = Client::builder(self.server).credentials_dir(self.credentials);
        let workload = Workload::for_keys(&target.clone().connect().await?, &self.keys).await?;
        let server = self.pid.map(Process::new);

        let cpu_before = server.map(Process::cpu_time).transpose()?;
        let tally = self.load.run(&target, &workload).await?;
        println!("{tally}");
        if let Some((server, cpu_before)) = server.zip(cpu_before) {
            let per_item = tally.micros_per_item(server.cpu_time()? - cpu_before);
            println!("server CPU  {per_item:.2} µs an item");
            println!(
                "server RSS  {:.1} MB, {:.1} MB at its peak",
                server.memory()?,
                server.peak_memory()?
            );
        }
        Ok(tally.all_served().is_ok())
    }
}
