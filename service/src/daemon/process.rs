//! Keeps this process's memory from reaching a disk or another process.

use rustix::process::{Resource, Rlimit, setrlimit};

#[cfg(target_os = "linux")]
pub(crate) use kemd_hsm_driver::custody::process::protect_memory;

/// Forbids core dumps. Returns whether memory is locked.
#[cfg(not(target_os = "linux"))]
pub(crate) fn protect_memory() -> std::io::Result<bool> {
    let nothing = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    setrlimit(Resource::Core, nothing)?;
    Ok(false)
}

/// Raises the open-file limit as far as it goes: a common soft limit is below `limits.connections`.
pub(crate) fn allow_many_files() {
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
