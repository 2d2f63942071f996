//! This process itself: its limits, the secrecy of its memory, its runtime and its signals.

use std::io;

use anyhow::{Context, Result};
#[cfg(target_os = "linux")]
use kemd_hsm_driver::custody::process::{protect_memory, return_large_blocks};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use crate::install::settings::Settings;
use crate::telemetry;

/// Never dropped: that would wait for any task that is stuck on a device or a disk.
pub(super) fn runtime() -> io::Result<&'static tokio::runtime::Runtime> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .max_blocking_threads(32)
        .build()?;
    Ok(Box::leak(Box::new(runtime)))
}

/// Returns whether memory is locked.
pub(super) fn prepare(settings: &Settings) -> Result<bool> {
    telemetry::logs::start(&settings.log);
    allow_many_files();
    #[cfg(target_os = "linux")]
    return_large_blocks();
    protect_memory().context("cannot turn off core dumps")
}

/// Listens for SIGTERM and SIGINT from now on. Each call of the result waits for one.
pub(super) fn stop_signals() -> io::Result<impl AsyncFnMut()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move || tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} })
}

/// Forbids core dumps. Returns whether memory is locked.
#[cfg(not(target_os = "linux"))]
fn protect_memory() -> io::Result<bool> {
    let nothing = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    setrlimit(Resource::Core, nothing)?;
    Ok(false)
}

/// Raises the open-file limit as far as it goes: a common soft limit is below `limits.connections`.
fn allow_many_files() {
    let maximum = rustix::process::getrlimit(Resource::Nofile).maximum;
    if let Err(error) = setrlimit(
        Resource::Nofile,
        Rlimit {
            current: maximum,
            maximum,
        },
    ) {
        tracing::debug!(%error, "cannot raise the open-file limit");
    }
}
