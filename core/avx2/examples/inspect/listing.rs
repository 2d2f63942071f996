//! The disassembly of this program and its C library, at the addresses where they are loaded.

use std::collections::BTreeMap;
use std::fmt;
use std::process::Command;
use std::rc::Rc;

use crate::Outcome;

pub(crate) struct Listing(BTreeMap<u64, Instruction>);

pub(crate) struct Instruction {
    pub(crate) function: Rc<str>,
    /// The address of the function, since instances of a generic one share a name.
    pub(crate) start: u64,
    /// In Intel's syntax.
    pub(crate) text: String,
}

impl Listing {
    pub(crate) fn of_this_process() -> Outcome<Self> {
        let mut listing = Self(BTreeMap::new());
        let program = std::env::current_exe()?;
        for line in std::fs::read_to_string("/proc/self/maps")?.lines() {
            let fields: Vec<_> = line.splitn(6, ' ').collect();
            if let [range, _, "00000000", _, _, path] = fields[..]
                && (program == *path.trim() || path.contains("/libc.so"))
            {
                let base = range.split('-').next().unwrap_or_default();
                listing.add(path.trim(), u64::from_str_radix(base, 16)?)?;
            }
        }
        Ok(listing)
    }

    pub(crate) fn at(&self, address: u64) -> Outcome<&Instruction> {
        Ok(self
            .0
            .get(&address)
            .ok_or_else(|| format!("no instruction at {address:#x}"))?)
    }

    pub(crate) fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.0.values()
    }

    fn add(&mut self, path: &str, base: u64) -> Outcome<()> {
        let output = Command::new("objdump")
            .args(["-dC", "-Mintel", "--no-show-raw-insn", path])
            .output()?;
        if !output.status.success() {
            return Err(format!("objdump cannot read {path}").into());
        }
        let (mut function, mut start) = (Rc::from(""), 0);
        for line in String::from_utf8(output.stdout)?.lines() {
            if let Some((address, name)) = line
                .strip_suffix(">:")
                .and_then(|line| line.split_once(" <"))
            {
                (function, start) = (name.into(), base + u64::from_str_radix(address, 16)?);
            } else if let Some((address, text)) = line.split_once(":\t") {
                let instruction = Instruction {
                    function: Rc::clone(&function),
                    start,
                    text: text.into(),
                };
                self.0
                    .insert(base + u64::from_str_radix(address.trim(), 16)?, instruction);
            }
        }
        Ok(())
    }
}

impl Instruction {
    pub(crate) fn mnemonic(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }

    /// Whether it belongs to a kernel written over the vector trait.
    pub(crate) fn is_in_lanes(&self) -> bool {
        self.function.contains("::with_avx")
    }

    /// The registers and numbers that make up the addresses which it reads or writes.
    pub(crate) fn address_terms(&self) -> impl Iterator<Item = &str> {
        let touches_memory = self.mnemonic() != "lea" && !self.text.contains("nop");
        (self.text.split('[').skip(1))
            .filter(move |_| touches_memory)
            .filter_map(|rest| rest.split(']').next())
            .flat_map(|address| address.split(['+', '-', '*']))
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` in {}", self.text, self.function)
    }
}
