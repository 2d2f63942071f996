use std::fs::{self, File};
use std::os::unix::fs::FileExt;

use rustix::process::{Pid, Signal, kill_process};

/// A process that a test started, or a descendant of one, as Linux shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(pub u32);

impl Process {
    /// This process and all below it, parents first.
    pub fn family(self) -> Vec<Self> {
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let all = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok().map(Self));
        let parents = Vec::from_iter(all.map(|process| (process, process.field("PPid"))));
        let mut family = vec![self];
        let mut next = 0;
        while let Some(parent) = family.get(next).map(|parent| Some(parent.0.to_string())) {
            let children = parents.iter().filter(|(_, its)| *its == parent);
            family.extend(children.map(|(child, _)| child));
            next += 1;
        }
        family
    }

    /// The live member of the family that has this name.
    pub fn find(self, name: &str) -> Option<Self> {
        let mut family = self.family().into_iter();
        family.find(|it| it.field("Name").as_deref() == Some(name) && !it.has_ended())
    }

    /// A zombie's other threads may still be running, so they must have gone too.
    pub fn has_ended(self) -> bool {
        self.field("State").is_none_or(|it| it.starts_with('Z'))
            && self.field("Threads").is_none_or(|count| count == "1")
    }

    /// A line of its `status` file.
    pub fn field(self, name: &str) -> Option<String> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0)).ok()?;
        let mut fields = status.lines().filter_map(|line| line.split_once(':'));
        Some(fields.find(|field| field.0 == name)?.1.trim().into())
    }

    /// Its writable memory, freed or not, less the pages that are all zeros.
    pub fn memory(self) -> Vec<u8> {
        const PAGE_LEN: usize = 4096;
        let path = |file| format!("/proc/{}/{file}", self.0);
        let (memory, mut used) = (File::open(path("mem")).unwrap(), Vec::new());
        let maps = fs::read_to_string(path("maps")).unwrap();
        for (range, _) in maps.lines().filter_map(|line| line.split_once(" rw")) {
            let (start, end) = range.split_once('-').unwrap();
            let [start, end] = [start, end].map(|hex| u64::from_str_radix(hex, 16).unwrap());
            for address in (start..end).step_by(PAGE_LEN) {
                // A thread's stack may have gone since the list was made.
                let mut page = [0; PAGE_LEN];
                if memory.read_exact_at(&mut page, address).is_ok() && page != [0; PAGE_LEN] {
                    used.extend_from_slice(&page);
                }
            }
        }
        used
    }

    pub fn signal(self, signal: Signal) {
        kill_process(Pid::from_raw(self.0 as i32).unwrap(), signal).unwrap();
    }
}
