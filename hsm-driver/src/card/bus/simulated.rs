//! The bus to the Verilator simulator, a child process. `rtl/sim/main.cpp` gives the protocol.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{self, Path};
use std::process::{Child, Command};
use std::time::Duration;

use super::Bus;

pub(super) struct SimulatedBus {
    simulator: Child,
    /// Unbuffered, so that no key or secret is left behind in this process.
    socket: UnixStream,
}

impl SimulatedBus {
    pub(super) fn start(program: &Path, timeout: Duration) -> io::Result<Self> {
        // Unlike a pipe, a socket can time out.
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(timeout))?;
        socket.set_write_timeout(Some(timeout))?;
        let simulator = Command::new(path::absolute(program)?)
            // The environment may hold credentials.
            .env_clear()
            // Ctrl-C must not take the card away from a service that is still draining.
            .process_group(0)
            .stdin(OwnedFd::from(theirs.try_clone()?))
            .stdout(OwnedFd::from(theirs))
            .spawn()?;
        Ok(Self { simulator, socket })
    }

    fn order(&mut self, operation: u8, address: u32, count: usize) -> io::Result<()> {
        let order = [operation.into(), address, count as u32].map(u32::to_le_bytes);
        self.socket.write_all(order.as_flattened()).map_err(explain)
    }
}

impl Bus for SimulatedBus {
    fn read(&mut self, address: u32, words: &mut [[u8; 4]]) -> io::Result<()> {
        self.order(b'r', address, words.len())?;
        let bytes = words.as_flattened_mut();
        self.socket.read_exact(bytes).map_err(explain)
    }

    fn write(&mut self, address: u32, words: &[[u8; 4]]) -> io::Result<()> {
        self.order(b'w', address, words.len())?;
        self.socket.write_all(words.as_flattened()).map_err(explain)
    }

    fn pause(&mut self) -> io::Result<()> {
        self.order(b'i', 0, PAUSE_CYCLES)
    }
}

impl Drop for SimulatedBus {
    fn drop(&mut self) {
        // Either fails only if the simulator has already gone.
        let _ = self.simulator.kill();
        let _ = self.simulator.wait();
    }
}

fn explain(error: io::Error) -> io::Error {
    let cause = match error.kind() {
        ErrorKind::WouldBlock => "the simulator stopped answering",
        ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
            "the simulator has exited"
        }
        _ => return error,
    };
    io::Error::new(error.kind(), cause)
}

const PAUSE_CYCLES: usize = 500;
