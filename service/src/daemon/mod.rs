//! The `kemd` program: its flags, start-up and shutdown.

pub(crate) mod custody;
mod isolation;
#[cfg(target_os = "linux")]
mod key_process;
pub(crate) mod master_keys;
mod process;
mod replica;

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use kemd_hsm_driver::BackupRecipient;
use tokio::net::{TcpListener, TcpSocket};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{sleep, timeout};

use self::isolation::Keeper;
use self::replica::Replica;
use crate::access::{Access, Policy};
use crate::front::Server;
use crate::install::data_dir::DataDir;
use crate::install::files;
use crate::install::local_ca::LocalCa;
use crate::install::settings::{AuditSink, Installation, LogFormat, Settings};
use crate::store::Location;
use crate::telemetry;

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
            None => start(self.settings()?),
            Some(Command::Check) => runtime()?.block_on(check(&self.settings()?)),
            Some(Command::Probe) => probe(self.settings()?.metrics_listen),
            #[cfg(target_os = "linux")]
            Some(Command::KeyProcess) => hold_keys(&self.settings()?),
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

/// Never dropped: that would wait for any task that is stuck on a device or a disk.
fn runtime() -> io::Result<&'static tokio::runtime::Runtime> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .max_blocking_threads(32)
        .build()?;
    Ok(Box::leak(Box::new(runtime)))
}

/// Returns whether memory is locked.
fn prepare_process(settings: &Settings) -> Result<bool> {
    telemetry::logs::start(&settings.log);
    process::allow_many_files();
    #[cfg(target_os = "linux")]
    kemd_hsm_driver::custody::process::return_large_blocks();
    process::protect_memory().context("cannot turn off core dumps")
}

/// Listens for SIGTERM and SIGINT from now on. Each call of the result waits for one.
fn stop_signals() -> io::Result<impl AsyncFnMut()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} })
}

#[cfg(target_os = "linux")]
fn hold_keys(settings: &Settings) -> Result<()> {
    prepare_process(settings)?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_io().build()?.block_on(async {
        let mut stop_signal = stop_signals()?;
        let process = key_process::start_alone(settings)?;
        isolation::require_of_key_process(settings, process.protections())?;
        stop_signal().await;
        Ok(())
    })
}

fn start(settings: Settings) -> Result<()> {
    let memory_locked = prepare_process(&settings)?;
    let location = Location::from_settings(&settings)?;
    let keeper = Keeper::open(&settings, &location)?;
    runtime()?.block_on(serve(settings, location, keeper, memory_locked))
}

async fn serve(
    settings: Settings,
    location: Location,
    mut keeper: Keeper,
    memory_locked: bool,
) -> Result<()> {
    let (mut stop_signal, custody) = (stop_signals()?, keeper.custody.clone());
    let store = master_keys::open_store(&settings, location, &*custody).await?;
    DataDir::new(&settings).create_missing_credentials(Policy::INITIAL)?;
    let access = Access::load(&settings)?;
    let (api, probes) = (
        listen(settings.listen, "--listen")?,
        listen(settings.metrics_listen, "--metrics-listen")?,
    );
    let publishes = !settings.public.keys.is_empty();
    let public = publishes.then(|| listen(settings.public.listen, "public.listen"));
    let public = public.transpose()?;
    let (api_address, probes_address) = (api.local_addr()?, probes.local_addr()?);

    let (backend, kind) = (custody.backend().name(), store.kind());
    let Replica {
        app,
        keys,
        mut tasks,
    } = Replica::start(settings, access, custody, store)?;
    let server = Server::start(app.clone(), api, probes, public)?;
    tracing::info!(api = %api_address, metrics = %probes_address, backend, store = kind, memory_locked, "ready");
    print_next_steps(&app.settings, api_address);

    tokio::select! {
        () = stop_signal() => {}
        // Without it, this replica would quietly stop rotating keys or obeying its files.
        _ = tasks.join_next() => bail!("a background task failed; see the log"),
        Ok(cause) = &mut keeper.loss => bail!("the key process cannot be restarted from here ({cause}); start kemd again"),
    }
    tracing::info!("draining");
    app.announce_stop();
    let timeouts = &app.settings.timeouts;
    let drain = async {
        sleep(timeouts.drain_delay.0).await;
        server.drain().await;
    };
    tokio::select! {
        () = drain => {}
        () = sleep(timeouts.drain_delay.0 + timeouts.drain.0) => tracing::warn!("the drain deadline passed; closing the rest"),
        () = stop_signal() => tracing::warn!("a second signal; closing at once"),
    }
    let _ = timeout(CLOSING_TIME, keys.close()).await;
    tokio::task::block_in_place(|| app.telemetry.flush(CLOSING_TIME));
    tracing::info!("stopped");
    Ok(())
}

fn listen(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()
        } else {
            TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    bind()
        .with_context(|| format!("cannot listen on {address} (choose another address with {flag})"))
}

fn print_next_steps(settings: &Settings, address: SocketAddr) {
    // Not where a program reads the output, or where the operator has no local credentials.
    if settings.tls.cert.is_some()
        || settings.log.format == LogFormat::Json
        || settings.audit.sink == AuditSink::Stdout
    {
        return;
    }
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    let defaults = Settings::default();
    let mut text =
        format!("\nkemd is ready at https://{host}. In another terminal, in this directory:\n\n");
    if address != defaults.listen || settings.data_dir != defaults.data_dir {
        let credentials = LocalCa::at(&settings.data_dir)
            .admin()
            .display()
            .to_string()
            .replace('\'', "'\\''");
        text +=
            &format!("  export KEMCTL_SERVER=https://{host} KEMCTL_CREDENTIALS='{credentials}'\n");
    }
    text += "  kemctl key create demo\n  kemctl encapsulate demo\n  kemctl status\n\n";
    let _ = io::stdout().write_all(text.as_bytes());
}

async fn check(settings: &Settings) -> Result<()> {
    telemetry::logs::start(&settings.log);
    crate::install::preflight::check(settings)?;
    telemetry::check(settings)?;
    Access::check(settings)?;
    // A key process that runs alone has the files, and they should be out of reach from here.
    if settings.key_process.socket.is_none() {
        check_key_files(settings).await?;
    }
    Ok(writeln!(io::stdout(), "the settings are valid")?)
}

async fn check_key_files(settings: &Settings) -> Result<()> {
    master_keys::check_offline(settings).await?;
    let recipient = DataDir::new(settings).backup_recipient();
    if settings.backup.recipient.is_some() || recipient.exists() {
        BackupRecipient::from_pem(&files::read(&recipient)?)
            .with_context(|| format!("cannot use {}", recipient.display()))?;
    }
    Ok(())
}

fn probe(mut address: SocketAddr) -> Result<()> {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            std::net::Ipv4Addr::LOCALHOST.into()
        } else {
            std::net::Ipv6Addr::LOCALHOST.into()
        });
    }
    let ask = || {
        let mut socket = TcpStream::connect_timeout(&address, PROBE_TIME)?;
        socket.set_read_timeout(Some(PROBE_TIME))?;
        socket.write_all(b"GET /readyz HTTP/1.0\r\n\r\n")?;
        let mut status_line = [0; 12];
        socket.read_exact(&mut status_line).map(|()| status_line)
    };
    ensure!(
        ask()
            .with_context(|| format!("no answer from {address}"))?
            .ends_with(b" 200"),
        "not ready"
    );
    Ok(())
}

const BACKLOG: u32 = 4096;
/// For the store, and then for each of the audit log and the traces.
const CLOSING_TIME: Duration = Duration::from_secs(1);
const PROBE_TIME: Duration = Duration::from_secs(2);
