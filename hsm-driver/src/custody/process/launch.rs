//! The two ways to have a key process: as a child of this one, or started alone, behind a socket.

use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io, thread};

use parking_lot::{Condvar, Mutex};
use rustix::fs::Mode;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::control::{BEAT, Control, Endpoint, Message, Role};
use super::key_files::KeyFiles;
use super::life::{Launcher, Life};
use super::link::GREETING_TIME;
use super::remote::{Door, RemoteCustody};
use super::supervisor::{FIRST_RETRY, STOPPING_TIME, Supervisor};
use crate::Error;
use crate::custody::{Config, Protection};

/// A key process that was started for this one, and does not outlive it.
pub struct KeyProcess {
    launcher: Launcher,
    config: Config,
    supervisor: Life,
    obstacle: Option<io::Error>,
}

impl KeyProcess {
    /// Starts it and waits until it is ready. This starts no thread, so the caller can still confine
    /// itself as a whole.
    pub fn start(launcher: Launcher, mut config: Config) -> Result<Self, Error> {
        let supervisor = start_supervisor(&launcher, &config)?;
        config.creates_master_key = false;
        Ok(Self {
            launcher,
            config,
            supervisor,
            obstacle: None,
        })
    }

    /// Has the calling thread, and those that it starts, give up the master key's directory, unless
    /// that would cost it one of the directories `in_use`. The protections tell the outcome.
    pub fn give_up_key_files(&mut self, in_use: &[PathBuf]) {
        self.obstacle = KeyFiles::of(&self.config).give_up(in_use).err();
    }

    /// Connects to it. If its supervisor is killed, another is started; if that one refuses to run,
    /// as it will where this process has given up the master key file, `on_loss` is told why.
    pub fn into_custody(
        mut self,
        on_loss: impl FnOnce(Error) + Send + 'static,
    ) -> Result<Arc<RemoteCustody>, Error> {
        let door = Arc::new(ChildDoor {
            state: Mutex::new(DoorState {
                control: Some(self.supervisor.control.clone()),
                is_closed: false,
            }),
            ended: Condvar::new(),
        });
        let (watched, obstacle) = (door.clone(), self.obstacle.take());
        let watch = move || self.watch(&watched).unwrap_or_else(on_loss);
        (thread::Builder::new()
            .name("custody-watch".into())
            .spawn(watch))
        .map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        RemoteCustody::new(Role::Keys.name(), door, None, obstacle)
    }

    fn watch(self, door: &ChildDoor) -> Result<(), Error> {
        let mut supervisor = Ok(self.supervisor);
        loop {
            let cause = match supervisor {
                Ok(mut life) => {
                    door.lead_to(Some(life.control.clone()));
                    std::iter::repeat_with(|| life.next()).find_map(Result::err)
                }
                Err(cause @ Error::Device(_)) => {
                    thread::sleep(BEAT);
                    Some(cause)
                }
                Err(refusal) => return Err(refusal),
            };
            if !door.lead_to(None) {
                return Ok(());
            }
            let cause = cause.as_ref().map(ToString::to_string);
            tracing::warn!(cause, "restarting the key process's supervisor");
            thread::sleep(FIRST_RETRY);
            supervisor = start_supervisor(&self.launcher, &self.config);
        }
    }
}

fn start_supervisor(launcher: &Launcher, config: &Config) -> Result<Life, Error> {
    let mut life = Life::begin(launcher, &Message::Supervise(Box::new(config.clone())))?;
    while !matches!(life.next()?, (Message::Ready(_), _)) {}
    Ok(life)
}

struct ChildDoor {
    state: Mutex<DoorState>,
    ended: Condvar,
}

struct DoorState {
    control: Option<Arc<Control>>,
    is_closed: bool,
}

impl ChildDoor {
    /// False once the door is closed.
    fn lead_to(&self, control: Option<Arc<Control>>) -> bool {
        let mut state = self.state.lock();
        state.control = control;
        if state.is_closed {
            state.control.iter().for_each(|control| control.hang_up());
            self.ended.notify_all();
        }
        !state.is_closed
    }
}

impl Door for ChildDoor {
    fn open(&self) -> io::Result<UnixStream> {
        let control = self.state.lock().control.clone();
        (control.ok_or(io::ErrorKind::BrokenPipe)?).dial(Endpoint::Custody(Role::Keys))
    }

    fn close(&self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        state.control.iter().for_each(|control| control.hang_up());
        let is_running = |state: &mut DoorState| state.control.is_some();
        self.ended
            .wait_while_for(&mut state, is_running, STOPPING_TIME + BEAT);
    }
}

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
