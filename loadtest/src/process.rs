//! What Linux says a process has used.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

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

    /// The user and system time of all its threads, to a clock tick (10 ms).
    pub fn cpu_time(self) -> Result<Duration> {
        let stat = self.read("stat")?;
        // The second field is the program's name, which may itself hold spaces and brackets.
        let (_, from_third) = stat.rsplit_once(") ").context("malformed stat file")?;
        let user_and_system = from_third.split(' ').skip(11).take(2);
        let ticks = user_and_system
            .map(str::parse::<u64>)
            .sum::<Result<u64, _>>()?;
        Ok(Duration::from_secs_f64(
            ticks as f64 / rustix::param::clock_ticks_per_second() as f64,
        ))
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
