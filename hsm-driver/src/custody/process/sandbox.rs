//! What each process gives up. A protection is reported in force only once it is seen to work.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;

use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, Scope};
use rustix::mm::{MlockAllFlags, mlockall};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{self, DumpableBehavior, Resource, Rlimit, Signal, getrlimit, setrlimit};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::custody::Protection;

/// Forbids core dumps, debuggers and, where the limits allow, swapping. Returns whether memory is
/// locked.
pub fn protect_memory() -> io::Result<bool> {
    let nothing = Rlimit {
        current: Some(0),
        maximum: Some(0),
    };
    setrlimit(Resource::Core, nothing)?;
    // A core pattern that pipes to a program ignores the size limit, but not this.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;

    // Under a finite limit, locking future pages would make a later allocation fail. A limit of
    // zero lets the call succeed only with CAP_IPC_LOCK, to which no limit applies.
    let original = getrlimit(Resource::Memlock);
    let current = original.maximum.map(|_| 0);
    setrlimit(
        Resource::Memlock,
        Rlimit {
            current,
            ..original
        },
    )?;
    let every_page = MlockAllFlags::CURRENT | MlockAllFlags::FUTURE | MlockAllFlags::ONFAULT;
    let is_locked = mlockall(every_page).is_ok();
    if !is_locked {
        setrlimit(Resource::Memlock, original)?;
    }
    Ok(is_locked)
}

/// Ctrl-C and a service manager signal every process, but the keys are needed until kemd has drained.
#[expect(unsafe_code, reason = "it sets how signals are handled")]
pub(super) fn ignore_stop_signals() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: ignoring a signal installs no handler, so no code runs when one arrives.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

/// Whoever started kemd may have left it files or sockets, which no filter would take away. Call it
/// while nothing is open.
#[expect(unsafe_code, reason = "it closes descriptors by number")]
pub(super) fn close_inherited_files() {
    // SAFETY: no value in this process owns a descriptor above standard error. Before Linux 5.9 the
    // call fails, and does nothing.
    unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, 0) };
}

/// A process ends when its control socket closes; this ends one that is too stuck to notice.
pub(super) fn die_with_parent() -> io::Result<()> {
    Ok(process::set_parent_process_death_signal(Some(
        Signal::KILL,
    ))?)
}

/// Leaves this thread, and those that it starts, only their memory and the sockets they are given.
pub(super) fn confine_keys(is_locked: bool) -> io::Result<Vec<Protection>> {
    die_with_parent()?;
    let is_private = process::dumpable_behavior()? == DumpableBehavior::NotDumpable;
    let private = is_private.then_some("no core dump or debugger can read the key process");
    let locked = is_locked.then_some("the key process's memory is never swapped out");
    let unlocked = "that needs CAP_IPC_LOCK, or no limit on locked memory";
    // In this order, since the filter would hide whether Landlock works.
    let files = deny_files().map(|()| "the key process can open no file");
    let calls =
        allow_only_computing().map(|()| "the key process has no network, and runs no program");
    Ok(vec![
        Protection::new(
            "key-process",
            Ok("the keys are apart from the process that serves the network"),
        ),
        Protection::new("no-dumps", private.ok_or("the kernel refused".into())),
        Protection::new("memory-lock", locked.ok_or(unlocked.into())),
        Protection::new("landlock", files),
        Protection::new("seccomp", calls),
    ])
}

/// The cards are files, and a simulated one is a program, so only the network goes.
pub(super) fn confine_card() -> Vec<Protection> {
    let calls = [libc::SYS_socket, libc::SYS_io_uring_setup, libc::SYS_ptrace];
    // On x86-64, each call has a second number.
    let calls = calls
        .into_iter()
        .flat_map(|call| [call, call | 0x4000_0000]);
    let rules = calls.map(|call| (call as _, Vec::new())).collect();
    let outcome = apply_filter(Ok(rules), REFUSE, SeccompAction::Allow);
    let outcome = outcome.map(|()| "the card's process has no network");
    vec![Protection::new("card-seccomp", outcome)]
}

fn deny_files() -> Result<(), String> {
    // The crate leaves out whatever this kernel does not know.
    let restrict = || {
        Ruleset::default()
            .handle_access(AccessFs::from_all(ABI::V6))?
            .handle_access(AccessNet::from_all(ABI::V6))?
            .scope(Scope::from_all(ABI::V6))?
            .create()?
            .restrict_self()
    };
    restrict().map_err(|error| format!("Landlock failed: {error}"))?;
    match File::open("/") {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        _ => Err("this kernel has no Landlock, or it is turned off".into()),
    }
}

fn allow_only_computing() -> Result<(), String> {
    use SeccompCmpOp::Eq;
    let rules = || {
        let when = |argument, comparison, value: libc::c_int| {
            SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64)
        };
        let masked = |mask: libc::c_int| SeccompCmpOp::MaskedEq(mask as u64);
        let this_process = process::getpid().as_raw_nonzero().get();
        let mut rules = Rules::from_iter(COMPUTING.iter().map(|&call| (call as _, Vec::new())));
        let mut allow = |call: libc::c_long, conditions| {
            SeccompRule::new(conditions).map(|rule| drop(rules.insert(call as _, vec![rule])))
        };
        let is_thread = when(0, masked(libc::CLONE_THREAD), libc::CLONE_THREAD)?;
        allow(libc::SYS_clone, vec![is_thread])?;
        let is_data = when(2, masked(libc::PROT_EXEC), 0)?;
        allow(libc::SYS_mmap, vec![is_data.clone()])?;
        allow(libc::SYS_mprotect, vec![is_data])?;
        // A datagram socket could send to any path.
        let is_stream = when(1, masked(0xf), libc::SOCK_STREAM)?;
        let is_local = when(0, Eq, libc::AF_UNIX)?;
        allow(libc::SYS_socketpair, vec![is_local, is_stream])?;
        allow(libc::SYS_tgkill, vec![when(0, Eq, this_process)?])?;
        allow(libc::SYS_prctl, vec![when(0, Eq, libc::PR_SET_NAME)?])?;
        allow(libc::SYS_fcntl, vec![when(1, Eq, libc::F_GETFD)?])?;
        Ok(rules)
    };
    apply_filter(rules(), SeccompAction::Allow, REFUSE)
}

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

fn apply_filter(
    rules: Result<Rules, seccompiler::BackendError>,
    listed: SeccompAction,
    others: SeccompAction,
) -> Result<(), String> {
    let apply = || {
        let filter =
            SeccompFilter::new(rules?, others, listed, std::env::consts::ARCH.try_into()?)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
    };
    apply().map_err(|error| format!("seccomp failed: {error}"))?;
    match rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None) {
        Err(rustix::io::Errno::NOSYS) => Ok(()),
        _ => Err("the kernel ignores the seccomp filter".into()),
    }
}

/// "No such call" makes the C library fall back from `clone3`, whose flags a filter cannot read.
const REFUSE: SeccompAction = SeccompAction::Errno(libc::ENOSYS as u32);

const COMPUTING: &[libc::c_long] = &[
    libc::SYS_brk,
    libc::SYS_clock_gettime,
    libc::SYS_clock_nanosleep,
    libc::SYS_close,
    libc::SYS_exit,
    libc::SYS_exit_group,
    libc::SYS_futex,
    libc::SYS_getpid,
    libc::SYS_getrandom,
    libc::SYS_gettid,
    libc::SYS_madvise,
    libc::SYS_mremap,
    libc::SYS_munmap,
    libc::SYS_nanosleep,
    libc::SYS_read,
    libc::SYS_recvfrom,
    libc::SYS_recvmsg,
    libc::SYS_restart_syscall,
    libc::SYS_rseq,
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_sched_getaffinity,
    libc::SYS_sched_yield,
    libc::SYS_sendmsg,
    libc::SYS_sendto,
    libc::SYS_set_robust_list,
    libc::SYS_setsockopt,
    libc::SYS_sigaltstack,
    libc::SYS_write,
    libc::SYS_writev,
];

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, UdpSocket};
    use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
    use std::process::Command;
    use std::{fs, thread};

    use super::*;

    /// Whether each thing that a key process must not do can be done, on a thread so confined.
    fn escapes(confine: fn() -> Result<(), String>) -> [bool; 7] {
        let directory = tempfile::tempdir().unwrap();
        let path = |name| directory.path().join(name);
        fs::write(path("unrelated"), "text").unwrap();
        let attempt = || {
            confine().unwrap();
            // What it does need still works.
            thread::spawn(|| UnixStream::pair().unwrap())
                .join()
                .unwrap();
            [
                TcpListener::bind("127.0.0.1:0").is_ok(),
                UdpSocket::bind("127.0.0.1:0").is_ok(),
                UnixListener::bind(path("socket")).is_ok(),
                UnixDatagram::pair().is_ok(),
                fs::read(path("unrelated")).is_ok(),
                fs::write(path("new"), "text").is_ok(),
                Command::new("true").status().is_ok(),
            ]
        };
        thread::scope(|scope| scope.spawn(attempt).join().unwrap())
    }

    #[test]
    fn the_filter_alone_takes_away_sockets_files_and_programs() {
        assert_eq!(escapes(|| Ok(())), [true; 7]);
        assert_eq!(escapes(allow_only_computing), [false; 7]);
    }

    #[test]
    #[ignore = "needs a kernel with Landlock"]
    fn landlock_alone_takes_away_files_and_programs() {
        assert_eq!(escapes(deny_files)[4..], [false; 3]);
    }
}
