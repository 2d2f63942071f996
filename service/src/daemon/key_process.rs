//! Starting a key process, finding one, and being one.

use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use kemd_hsm_driver::Error;
use kemd_hsm_driver::custody::process::{
    KeyProcess, Launcher, RemoteCustody, Standalone, child_main, connect,
};
use tokio::sync::oneshot;

use super::{custody, master_keys};
use crate::install::data_dir::DataDir;
use crate::install::files;
use crate::install::settings::{AuditSink, Log, LogFormat, LogLevel, Settings};
use crate::store::Location;
use crate::telemetry;

/// Starts one as a child, then gives up the key files if the layout allows.
pub(super) fn start(
    settings: &Settings,
    location: &Location,
    on_loss: oneshot::Sender<Error>,
) -> Result<Arc<RemoteCustody>> {
    let config = master_keys::prepare(settings, location)?;
    let mut process = KeyProcess::start(launcher(&settings.log), config)?;
    process.give_up_key_files(&directories_in_use(settings, location)?);
    Ok(process.into_custody(|cause| drop(on_loss.send(cause)))?)
}

/// Connects to one that runs alone, and may be starting at the same time.
pub(super) fn wait_for(socket: &Path) -> Result<Arc<RemoteCustody>> {
    let deadline = Instant::now() + PATIENCE;
    let mut outcome = connect(socket).inspect_err(|error| {
        tracing::info!(socket = %socket.display(), %error, "waiting for the key process");
    });
    while outcome.is_err() && Instant::now() < deadline {
        thread::sleep(RETRY_INTERVAL);
        outcome = connect(socket);
    }
    outcome.with_context(|| format!("is `kemd key-process` serving {}?", socket.display()))
}

/// Starts one that runs alone, until the value is dropped.
pub(super) fn start_alone(settings: &Settings) -> Result<Standalone> {
    let socket = settings.key_process.socket.as_deref();
    let socket = socket.context("set key_process.socket, here and for kemd")?;
    let config = custody::config(settings)?;
    let process = Standalone::start(launcher(&settings.log), config, socket)?;
    tracing::info!(socket = %socket.display(), "the key process is ready");
    Ok(process)
}

/// The arguments of a process that `kemd` starts. All else comes on standard input.
#[derive(clap::Args)]
pub(super) struct Child {
    level: LogLevel,
    format: LogFormat,
}

impl Child {
    pub(super) fn run(&self) -> Result<()> {
        let log = Log {
            level: self.level,
            format: self.format,
        };
        telemetry::logs::start(&log);
        Ok(child_main(launcher(&log))?)
    }
}

fn launcher(log: &Log) -> Launcher {
    let arguments = ["child", log.level.into(), log.format.into()];
    Launcher {
        // This stays the same program, even once an upgrade has replaced its file.
        program: "/proc/self/exe".into(),
        arguments: arguments.map(Into::into).into(),
    }
}

/// Where this process makes files, or opens ones that may be replaced while it runs.
fn directories_in_use(settings: &Settings, location: &Location) -> Result<Vec<PathBuf>> {
    let data_dir = DataDir::new(settings);
    if settings.tls.cert.is_none() {
        // The local CA will need it, and by then it could not be made.
        files::create_private_dir(&settings.data_dir)?;
    }
    let tls = data_dir.tls_files();
    let mut used = vec![tls.cert, tls.key];
    used.extend([tls.client_ca, tls.crl].into_iter().flatten());
    let mut fetches_keys = false;
    for issuer in settings.jwt.all_issuers() {
        fetches_keys |= issuer.jwks.is_none();
        used.extend(
            [issuer.jwks, issuer.ca, issuer.token_file]
                .into_iter()
                .flatten(),
        );
    }
    if settings.policy.file.is_some() || settings.data_dir.exists() {
        used.push(data_dir.policy());
    }
    if settings.audit.sink == AuditSink::File {
        used.push(data_dir.audit_log());
    }
    if let Location::Sqlite(store) = location {
        used.push(store.clone());
    }
    if !matches!(location, Location::Sqlite(_))
        || settings.traces.endpoint.is_some()
        || fetches_keys
    {
        used.push("/etc/resolv.conf".into());
    }
    used.extend(tls.confined_cas.into_iter().map(|ca| ca.file));
    // A link and its target can each be replaced.
    let targets = Vec::from_iter(used.iter().flat_map(|file| file.canonicalize()));
    let directory = |file: &PathBuf| Some(path::absolute(file).ok()?.parent()?.into());
    Ok(used.iter().chain(&targets).filter_map(directory).collect())
}

const PATIENCE: Duration = Duration::from_secs(60);
const RETRY_INTERVAL: Duration = Duration::from_millis(100);
