//! A server's life: start, serve, and on a signal drain until a deadline.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::net::{TcpListener, TcpSocket};
use tokio::time::{sleep, timeout};

use super::isolation::Keeper;
use super::replica::Replica;
#[cfg(target_os = "linux")]
use super::{isolation, key_process};
use super::{master_keys, process};
use crate::access::{Access, Policy};
use crate::front::Server;
use crate::install::data_dir::DataDir;
use crate::install::local_ca::LocalCa;
use crate::install::settings::{AuditSink, LogFormat, Settings};
use crate::store::Location;

pub(super) fn run(settings: Settings) -> Result<()> {
    let memory_locked = process::prepare(&settings)?;
    let location = Location::from_settings(&settings)?;
    let keeper = Keeper::open(&settings, &location)?;
    process::runtime()?.block_on(serve(settings, location, keeper, memory_locked))
}

/// Runs a key process alone, until a signal.
#[cfg(target_os = "linux")]
pub(super) fn hold_keys(settings: &Settings) -> Result<()> {
    process::prepare(settings)?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_io().build()?.block_on(async {
        let mut stop_signal = process::stop_signals()?;
        let process = key_process::start_alone(settings)?;
        isolation::require_of_key_process(settings, process.protections())?;
        stop_signal().await;
        Ok(())
    })
}

async fn serve(
    settings: Settings,
    location: Location,
    mut keeper: Keeper,
    memory_locked: bool,
) -> Result<()> {
    let (mut stop_signal, custody) = (process::stop_signals()?, keeper.custody.clone());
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

const BACKLOG: u32 = 4096;
/// For the store, and then for each of the audit log and the traces.
const CLOSING_TIME: Duration = Duration::from_secs(1);
