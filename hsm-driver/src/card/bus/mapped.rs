//! The bus to a memory-mapped card: a PCIe BAR's `resource` file in sysfs, or a UIO device.

#![allow(unsafe_code, reason = "device registers are reached through a mapping")]

use std::fs::{File, TryLockError};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::time::Duration;
use std::{io, ptr, thread};

use super::Bus;
use crate::card::registers::WINDOW_BYTES;
use crate::watchdog;

pub(super) struct MappedBus {
    /// The start of a mapping of `WINDOW_BYTES`.
    registers: *mut u32,
    /// Two drivers on one card would mix their jobs.
    _lock: File,
}

// SAFETY: the mapping belongs to this value alone, and is valid from any thread.
unsafe impl Send for MappedBus {}

impl MappedBus {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another driver is using it"),
            TryLockError::Error(error) => error,
        })?;
        // Touching a mapping past the end of its file is fatal. Device nodes have no length.
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() < WINDOW_BYTES.into() {
            return Err(io::Error::other("it is smaller than a card's registers"));
        }

        // SAFETY: the kernel chooses the address, so the mapping overlaps nothing of ours.
        let mapping = unsafe {
            libc::mmap(
                ptr::null_mut(),
                WINDOW_BYTES as usize,
                libc::PROT_READ | libc::PROT_WRITE,
                libc::MAP_SHARED,
                file.as_raw_fd(),
                0,
            )
        };
        if mapping == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self {
            registers: mapping.cast(),
            _lock: file,
        })
    }

    /// An aligned pointer into the mapping.
    fn register(&self, address: u32) -> *mut u32 {
        assert!(address < WINDOW_BYTES, "addresses come from the map");
        self.registers.wrapping_add(address as usize / 4)
    }
}

// The kernel maps both kinds of device uncached, so volatile accesses reach the card in order.
impl Bus for MappedBus {
    fn read(&mut self, address: u32, words: &mut [[u8; 4]]) -> io::Result<()> {
        let _call = watchdog::enter();
        for (address, word) in (address..).step_by(4).zip(words) {
            // SAFETY: `register` is aligned and inside the mapping, which lives as long as `self`.
            *word = unsafe { self.register(address).read_volatile() }.to_ne_bytes();
        }
        Ok(())
    }

    fn write(&mut self, address: u32, words: &[[u8; 4]]) -> io::Result<()> {
        let (_call, register) = (watchdog::enter(), self.register(address));
        for &word in words {
            // SAFETY: as in `read`.
            unsafe { register.write_volatile(u32::from_ne_bytes(word)) };
        }
        Ok(())
    }

    fn pause(&mut self) -> io::Result<()> {
        thread::sleep(Duration::from_micros(10));
        Ok(())
    }
}

impl Drop for MappedBus {
    fn drop(&mut self) {
        // SAFETY: this is the mapping made in `open`, and no pointer into it outlives `self`.
        unsafe { libc::munmap(self.registers.cast(), WINDOW_BYTES as usize) };
    }
}
