//! What Linux says a process has used.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use nix::time::ClockId;
use nix::unistd::Pid;

/// A process on this machine.
#[derive(Clone, Copy)]
pub struct Process {
    id: u32,
}

impl Process {
    /// The process with this id.
    pub fn new(id: u32) -> Self {
        Self { id }
    }

    /// The user and system time of all its threads.
    pub fn cpu_time(self) -> Result<Duration> {
        let clock = ClockId::pid_cpu_clock_id(Pid::from_raw(self.id.try_into()?));
        let time = clock.and_then(ClockId::now);
        Ok(time
            .with_context(|| format!("process {} has ended", self.id))?
            .into())
    }

    /// Its resident memory, in millions of bytes.
    pub fn memory(self) -> Result<f64> {
        self.megabytes("VmRSS:")
    }

    /// The most that [`memory`](Self::memory) has been.
    pub fn peak_memory(self) -> Result<f64> {
        self.megabytes("VmHWM:")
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
