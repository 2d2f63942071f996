//! Keeps this process's memory from reaching a disk or another process.

use rustix::process::{Resource, Rlimit, setrlimit};

/// Forbids core dumps and, where the system allows, swapping. Returns whether memory is locked.
pub(crate) fn protect_memory() -> std::io::Result<bool> {
    setrlimit(
        Resource::Core,
        Rlimit {
            current: Some(0),
            maximum: Some(0),
        },
    )?;
    protect_on_this_system()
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

#[cfg(target_os = "linux")]
fn protect_on_this_system() -> std::io::Result<bool> {
    use rustix::mm::{MlockAllFlags, mlockall};
    use rustix::process::{DumpableBehavior, getrlimit, set_dumpable_behavior};

    // A core pattern that pipes to a program ignores the size limit, but not this.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;

    // Under a finite limit, locking future pages would make a later allocation fail. A limit of
    // zero lets the call succeed only with CAP_IPC_LOCK, to which no limit applies.
    let original = getrlimit(Resource::Memlock);
    setrlimit(
        Resource::Memlock,
        Rlimit {
            current: original.maximum.map(|_| 0),
            ..original
        },
    )?;
    let locked =
        mlockall(MlockAllFlags::CURRENT | MlockAllFlags::FUTURE | MlockAllFlags::ONFAULT).is_ok();
    if !locked {
        setrlimit(Resource::Memlock, original)?;
    }
    Ok(locked)
}

#[cfg(not(target_os = "linux"))]
fn protect_on_this_system() -> std::io::Result<bool> {
    Ok(false)
}
