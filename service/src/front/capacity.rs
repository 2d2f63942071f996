//! How many connections there may be. They must never take the last file descriptors, or neither a
//! newcomer, a probe nor the store could get one.

use anyhow::{Result, ensure};
use rustix::process::{Resource, getrlimit};

use crate::install::settings::Settings;

#[derive(Debug, PartialEq)]
pub(super) struct Capacity {
    /// Connections whose caller is known.
    pub(super) identified: u64,
    pub(super) unidentified: usize,
    pub(super) probes: usize,
    /// Those of the public port.
    pub(super) strangers: usize,
}

impl Capacity {
    pub(super) fn of_this_process(settings: &Settings) -> Result<Self> {
        let files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let workers =
            (settings.workers).or_else(|| Some(std::thread::available_parallelism().ok()?.get()));
        let strangers = match settings.public.keys[..] {
            [] => 0,
            _ => (files / 8).clamp(1, MAX_STRANGERS),
        };
        let reserved = OTHER_FILES
            + strangers
            + u64::from(settings.store.connections)
            + 2 * workers.unwrap_or(1) as u64;
        let wanted = settings.limits.connections;
        let needed = reserved + wanted + wanted / 2 + MAX_PROBES;

        let capacity = Self {
            strangers: strangers as usize,
            ..Self::within(files.saturating_sub(reserved), wanted)
        };
        ensure!(
            capacity.identified >= MIN_CONNECTIONS,
            "the open-file limit of {files} leaves no room for connections; raise it (ulimit -n, LimitNOFILE) to {needed}"
        );
        if capacity.identified < wanted {
            tracing::warn!(
                "limits.connections is lowered from {wanted} to {} to fit the open-file limit of {files}; raise that (ulimit -n, LimitNOFILE) to {needed}",
                capacity.identified
            );
        }
        Ok(capacity)
    }

    fn within(files: u64, wanted: u64) -> Self {
        let probes = (files / 8).clamp(1, MAX_PROBES);
        let identified = wanted.min(files.saturating_sub(probes) / 3 * 2);
        Self {
            identified,
            unidentified: identified as usize / 2,
            probes: probes as usize,
            strangers: 0,
        }
    }
}

/// Listeners, logs, the runtime, SQLite's journals, devices, and files that are being reloaded.
const OTHER_FILES: u64 = 40;
const MAX_PROBES: u64 = 128;
const MAX_STRANGERS: u64 = 256;
/// With fewer, a caller's share would be none.
const MIN_CONNECTIONS: u64 = 4;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everything_fits_and_nothing_is_lowered_without_need() {
        for files in 1..5000 {
            let capacity = Capacity::within(files, 2048);
            let total = capacity.identified + (capacity.unidentified + capacity.probes) as u64;
            assert!(total <= files, "{files}: {capacity:?}");
            assert_eq!(capacity.identified == 2048, files >= 2048 + 1024 + 128);
        }
    }
}
