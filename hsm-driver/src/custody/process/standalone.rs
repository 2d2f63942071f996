//! A key process that is started alone, behind a socket.

use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, thread};

use rustix::fs::Mode;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::control::{Endpoint, Role};
use super::life::Launcher;
use super::link::GREETING_TIME;
use super::remote::{Door, RemoteCustody};
use super::supervisor::{FIRST_RETRY, Supervisor};
use crate::Error;
use crate::custody::{Config, Protection};

/// A key process that serves whoever may write to its socket. This process is its supervisor, and
/// dropping the value ends it.
pub struct Standalone {
    supervisor: Arc<Supervisor>,
    socket: PathBuf,
    protections: Vec<Protection>,
}

impl Standalone {
    /// Starts it, and then makes the socket, for this user and this group alone.
    pub fn start(launcher: Launcher, config: Config, socket: &Path) -> Result<Self, Error> {
        let problem = |error| Error::Configuration(format!("socket {}: {error}", socket.display()));
        remove_if_stale(socket).map_err(problem)?;
        let supervisor = Supervisor::new(launcher, config)?;
        let start = || Ok((supervisor.start()?, listen(socket).map_err(problem)?));
        let (description, listener) = start().inspect_err(|_: &Error| supervisor.stop())?;
        let standalone = Self {
            supervisor: supervisor.clone(),
            socket: socket.into(),
            protections: description.protections.0,
        };
        let accept = move || {
            for socket in listener.incoming() {
                match socket {
                    Ok(socket) => supervisor.connect(Endpoint::Custody(Role::Keys), socket),
                    Err(_) => thread::sleep(FIRST_RETRY),
                }
            }
        };
        thread::Builder::new().spawn(accept).map_err(problem)?;
        Ok(standalone)
    }

    /// What guards the keys on this side of the socket.
    pub fn protections(&self) -> &[Protection] {
        &self.protections
    }
}

impl Drop for Standalone {
    fn drop(&mut self) {
        // The next start removes it otherwise.
        let _ = fs::remove_file(&self.socket);
        self.supervisor.stop();
    }
}

/// Connects to a [`Standalone`] key process. If that is restarted, so is the connection.
pub fn connect(socket: &Path) -> Result<Arc<RemoteCustody>, Error> {
    let door = Arc::new(SocketDoor(socket.into()));
    RemoteCustody::new(Role::Keys.name(), door, None, None)
}

struct SocketDoor(PathBuf);

impl Door for SocketDoor {
    fn open(&self) -> io::Result<UnixStream> {
        let (family, kind) = (AddressFamily::UNIX, SocketType::STREAM);
        let socket = UnixStream::from(net::socket_with(family, kind, SocketFlags::CLOEXEC, None)?);
        // Connecting waits as long as writing does, if the listener's backlog is full.
        socket.set_write_timeout(Some(GREETING_TIME))?;
        net::connect(&socket, &SocketAddrUnix::new(&self.0)?)?;
        Ok(socket)
    }

    fn close(&self) {}
}

fn remove_if_stale(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(_) => Ok(()),
        Ok(found) if !found.file_type().is_socket() => Err(io::Error::other("it is not a socket")),
        Ok(_) => match SocketDoor(path.into()).open() {
            Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(path),
            Err(error) => Err(error),
            Ok(_) => Err(io::Error::other("another process is listening on it")),
        },
    }
}

fn listen(path: &Path) -> io::Result<UnixListener> {
    // Changing the mode afterwards would leave a moment in which anyone could connect.
    let before = rustix::process::umask(Mode::from_raw_mode(0o117));
    let listener = UnixListener::bind(path);
    rustix::process::umask(before);
    listener
}
