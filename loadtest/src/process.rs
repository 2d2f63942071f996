//! What Linux says a process has used.

use std::fs;
use std::iter::Sum;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::time::ClockId;
use nix::unistd::Pid;

/// A process on this machine, together with all that it has started.
#[derive(Clone, Copy)]
pub struct Process {
    id: u32,
}

impl Process {
    /// The process with this id.
    pub fn new(id: u32) -> Self {
        Self { id }
    }

    /// The user and system time of all their threads.
    pub fn cpu_time(self) -> Result<Duration> {
        self.sum(Self::own_cpu_time)
    }

    /// Their resident memory, in millions of bytes. A page that two share counts twice.
    pub fn memory(self) -> Result<f64> {
        self.sum(|process| process.megabytes("VmRSS:"))
    }

    /// The sum of their peaks, which [`memory`](Self::memory) has never exceeded.
    pub fn peak_memory(self) -> Result<f64> {
        self.sum(|process| process.megabytes("VmHWM:"))
    }

    fn sum<T: Sum>(self, figure: impl Fn(Self) -> Result<T>) -> Result<T> {
        let mut family = vec![self];
        let mut next = 0;
        while let Some(parent) = family.get(next) {
            family.extend(parent.children()?);
            next += 1;
        }
        family.into_iter().map(figure).sum()
    }

    fn children(self) -> Result<Vec<Self>> {
        // This fails on a kernel that does not list children, where they would go uncounted.
        self.read(&format!("task/{}/children", self.id))?;
        let threads = fs::read_dir(format!("/proc/{}/task", self.id))?.flatten();
        // Other threads may end meanwhile.
        let lists = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children")));
        let ids: String = lists.collect();
        (ids.split_whitespace().map(|id| Ok(Self::new(id.parse()?)))).collect()
    }

    fn own_cpu_time(self) -> Result<Duration> {
        let clock = ClockId::pid_cpu_clock_id(Pid::from_raw(self.id.try_into()?));
        let time = clock.and_then(ClockId::now);
        Ok(time
            .with_context(|| format!("process {} has ended", self.id))?
            .into())
    }

    fn megabytes(self, field: &str) -> Result<f64> {
        let status = self.read("status")?;
        let line = status.lines().find_map(|line| line.strip_prefix(field));
        let line = line.with_context(|| format!("process {} has ended", self.id))?;
        let kibibytes: f64 = line.trim_end_matches("kB").trim().parse()?;
        Ok(kibibytes * 1024.0 / 1e6)
    }

    fn read(self, file: &str) -> Result<String> {
        let path = format!("/proc/{}/{file}", self.id);
        fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))
    }
}
