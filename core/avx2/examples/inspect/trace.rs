//! Single-steps the same work under several secrets, and compares what the processor did.
//!
//! Each secret gets a forked copy of this process, so that its data lie at the same addresses. The
//! trap flag then raises a signal after every instruction, and the handler records the registers.

use std::arch::asm;
use std::collections::HashSet;
use std::io::Error;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use libc::{REG_EFL, REG_RIP, REG_RSP};

use crate::Outcome;
use crate::listing::{Instruction, Listing};

/// Given the number of a secret, prepares it and then hands the work that uses it to the tracer.
pub(crate) type Subject = Box<dyn Fn(u8, fn(&mut dyn FnMut()))>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leak {
    Branch,
    Address,
    /// A kernel moved part of a secret into a general register or a flag. That is how a branch on a
    /// value too rare for any trace begins.
    Register,
}

/// The number of steps if all secrets took the same ones, or else the first leak and its place.
/// Adds the functions that ran to `entered`.
pub(crate) fn compare(
    listing: &Listing,
    subject: &Subject,
    entered: &mut HashSet<u64>,
) -> Outcome<Result<usize, (Leak, String)>> {
    let recordings = record(subject)?;
    let first = recordings[0].steps();
    for other in recordings[1..].iter().map(Recording::steps) {
        for (a, b) in first.array_windows().zip(other.array_windows()) {
            let instruction = listing.at(a[0][REG_RIP as usize])?;
            entered.insert(instruction.start);
            if let Some(leak) = leak(instruction, a, b) {
                return Ok(Err((leak, instruction.to_string())));
            }
        }
        assert!(first.len() == other.len() && first.len() > 2);
    }
    Ok(Ok(first.len()))
}

/// Compares the registers before and after one instruction, under two secrets.
fn leak(instruction: &Instruction, a: &[Step; 2], b: &[Step; 2]) -> Option<Leak> {
    let differs =
        |register: i32, when: usize| a[when][register as usize] ^ b[when][register as usize];
    let mut addresses = instruction
        .address_terms()
        .filter_map(|term| NAMES.iter().position(|&name| name == term));
    // Only bits that this instruction changed count: earlier code may leave secrets lying about.
    let exposes = |register: i32| {
        let changed = |steps: &[Step; 2]| steps[0][register as usize] ^ steps[1][register as usize];
        (changed(a) | changed(b)) & differs(register, 1) != 0
    };
    if differs(REG_RIP, 1) != 0 {
        Some(Leak::Branch)
    } else if differs(REG_RSP, 1) != 0 || addresses.any(|register| differs(register as i32, 0) != 0)
    {
        Some(Leak::Address)
    } else if instruction.is_in_lanes()
        && instruction.mnemonic() != "pop"
        && (0..=REG_EFL).any(exposes)
    {
        Some(Leak::Register)
    } else {
        None
    }
}

/// The general registers in the order of [`NAMES`], the instruction pointer and the flags.
type Step = [u64; 18];
const NAMES: [&str; 16] = [
    "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "rdi", "rsi", "rbp", "rbx", "rdx", "rax",
    "rcx", "rsp",
];
const SECRETS: usize = 3;

#[repr(C)]
struct Log {
    len: usize,
    steps: [Step; 1 << 21],
}

/// A [`Log`] in memory that is shared with a child.
struct Recording(*mut Log);

impl Recording {
    fn new() -> Outcome<Self> {
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: this asks for fresh memory, wherever there is room.
        match unsafe { libc::mmap(std::ptr::null_mut(), size_of::<Log>(), access, flags, -1, 0) } {
            libc::MAP_FAILED => Err(Error::last_os_error().into()),
            log => Ok(Self(log.cast())),
        }
    }

    fn steps(&self) -> &[Step] {
        // SAFETY: the mapping lives as long as `self`, any bytes make a `Log`, and its writer is gone.
        let log = unsafe { &*self.0 };
        &log.steps[..log.len]
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing borrows it any more.
        unsafe { libc::munmap(self.0.cast(), size_of::<Log>()) };
    }
}

static LOG: AtomicPtr<Log> = AtomicPtr::new(std::ptr::null_mut());

fn record(subject: &Subject) -> Outcome<Vec<Recording>> {
    let recordings = (0..SECRETS)
        .map(|_| Recording::new())
        .collect::<Outcome<Vec<_>>>()?;
    // Each step is a signal, which is slow, so the children run side by side.
    let mut children = [0; SECRETS];
    for (secret, recording) in (0..).zip(&recordings) {
        LOG.store(recording.0, Relaxed);
        // SAFETY: this process has one thread, so its child may do anything. All zeros make a
        // `sigaction`, and the handler has the signature that `SA_SIGINFO` asks for.
        unsafe {
            match libc::fork() {
                -1 => return Err(Error::last_os_error().into()),
                0 => {
                    let mut action: libc::sigaction = std::mem::zeroed();
                    (action.sa_sigaction, action.sa_flags) =
                        (on_trap as *const () as usize, libc::SA_SIGINFO);
                    libc::sigaction(libc::SIGTRAP, &action, std::ptr::null_mut());
                    subject(secret, single_step);
                    libc::_exit(0)
                }
                child => children[usize::from(secret)] = child,
            }
        }
    }
    for child in children {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        if unsafe { libc::waitpid(child, &mut status, 0) } != child || status != 0 {
            return Err(format!("a traced process ended with status {status}").into());
        }
    }
    Ok(recordings)
}

fn single_step(work: &mut dyn FnMut()) {
    // The first call finds the processor's features and fills the pools of buffers.
    work();
    // The arithmetic flags are cleared, or those of the first call would hide that the second sets
    // the same ones.
    // SAFETY: this sets the trap flag, whose signal has a handler, and leaves the stack as it was.
    unsafe {
        asm!(
            "pushfq",
            "and qword ptr [rsp], -0x8d6",
            "or qword ptr [rsp], 0x100",
            "popfq"
        )
    };
    work();
    // SAFETY: this clears it again.
    unsafe { asm!("pushfq", "and qword ptr [rsp], -0x101", "popfq") };
}

extern "C" fn on_trap(_: i32, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: the kernel passes a valid context, and in this process only the handler uses the log.
    let (log, context) = unsafe { (&mut *LOG.load(Relaxed), &*context) };
    log.steps[log.len] = std::array::from_fn(|i| context.uc_mcontext.gregs[i] as u64);
    log.len += 1;
}
