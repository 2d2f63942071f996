//! The ways to reach a card's registers.

mod mapped;
mod simulated;

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;
use std::{fmt, io};

use self::mapped::MappedBus;
use self::simulated::SimulatedBus;
use crate::Error;

/// Where a card is: `mmap:PATH` for a PCIe BAR or a UIO device, or `sim:PATH` for the simulator
/// program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CardDevice {
    simulated: bool,
    path: PathBuf,
}

impl CardDevice {
    pub(super) fn connect(&self, timeout: Duration) -> io::Result<Box<dyn Bus>> {
        Ok(if self.simulated {
            Box::new(SimulatedBus::start(&self.path, timeout)?)
        } else {
            Box::new(MappedBus::open(&self.path)?)
        })
    }
}

impl FromStr for CardDevice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (kind, path) = text.split_once(':').unwrap_or_default();
        let (kind, path) = (kind.trim().to_ascii_lowercase(), path.trim());
        if path.is_empty() || !matches!(&*kind, "sim" | "mmap") {
            return Err(Error::Configuration(format!(
                "{text:?} is not a card: write mmap:PATH for a device or sim:PATH for the simulator"
            )));
        }
        Ok(Self {
            simulated: kind == "sim",
            path: path.into(),
        })
    }
}

impl fmt::Display for CardDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.simulated { "sim" } else { "mmap" };
        write!(f, "{kind}:{}", self.path.display())
    }
}

/// Carries 32-bit little-endian words to and from a card. No call blocks without limit.
pub(super) trait Bus: Send {
    /// Reads consecutive registers, from `address` up.
    fn read(&mut self, address: u32, words: &mut [[u8; 4]]) -> io::Result<()>;

    /// Writes each word in turn to the one register at `address`.
    fn write(&mut self, address: u32, words: &[[u8; 4]]) -> io::Result<()>;

    /// Gives the card a fraction of a job's time to work.
    fn pause(&mut self) -> io::Result<()>;

    fn get(&mut self, address: u32) -> io::Result<u32> {
        let mut word = [[0; 4]];
        self.read(address, &mut word)?;
        Ok(u32::from_le_bytes(word[0]))
    }

    fn set(&mut self, address: u32, value: u32) -> io::Result<()> {
        self.write(address, &[value.to_le_bytes()])
    }
}
