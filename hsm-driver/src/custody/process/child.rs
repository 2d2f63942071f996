//! The life of a child process, from the inside.

use std::ffi::CStr;
use std::os::unix::net::UnixStream;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};
use std::{io, process, thread};

use parking_lot::Mutex;

use super::control::{BEAT, Control, Endpoint, Message, Role, Start, attend};
use super::device::DeviceDriver;
use super::fault::Fault;
use super::key_files::KeyFiles;
use super::life::Launcher;
use super::link::{Connection, Link};
use super::protocol::Description;
use super::relay::{RemoteFiles, serve_protector};
use super::remote::{Door, RemoteCustody};
use super::sandbox;
use super::server::Server;
use super::supervisor::{STOPPING_TIME, Supervisor};
use super::wire::Wiped;
use crate::custody::{Config, Custody, DriverKind, LocalCustody, Protection};
use crate::pkcs11::RefusedPin;
use crate::{Error, KeyProtector, Keyring, MasterKey, SoftwareDriver, watchdog};

/// Becomes whichever process the parent asks for, on standard input, until the parent goes.
///
/// Call it on the main thread, before any other is started or any file is opened.
pub fn child_main(launcher: Launcher) -> io::Result<()> {
    super::heap::return_large_blocks();
    let is_locked = sandbox::protect_memory()?;
    sandbox::ignore_stop_signals();
    let orders = Control::to_parent()?.orders()?;
    match orders {
        Message::Supervise(config) => supervise(launcher, *config),
        Message::Start(start) => hold_keys(*start, is_locked),
        _ => Err(io::Error::other("the parent gave no orders")),
    }
}

fn supervise(launcher: Launcher, config: Config) -> io::Result<()> {
    rustix::thread::set_name(c"kemd-supervisor")?;
    let parent = Control::to_parent()?;
    let supervisor = Supervisor::new(launcher, config).map_err(io::Error::other)?;
    let start = || supervisor.start().inspect_err(|_| supervisor.stop());
    live(&parent, start, || {
        // The network process may reach the key process, and nothing else.
        let connect = |_, socket| supervisor.connect(Endpoint::Custody(Role::Keys), socket);
        attend_parent(&parent, connect, || Message::Alive);
        supervisor.stop();
    })
}

fn hold_keys(start: Start, is_locked: bool) -> io::Result<()> {
    rustix::thread::set_name(process_name(start.role))?;
    if start.role == Role::Keys {
        sandbox::close_inherited_files();
    }
    let refused_pin = start.refused_pin.as_ref().map(|pin| pin.0.to_vec());
    let child = Child {
        parent: Arc::new(Control::to_parent()?),
        key_files: (start.role == Role::Keys).then(|| KeyFiles::of(&start.config)),
        refused_pin: Arc::new(Mutex::new(refused_pin)),
        server: OnceLock::new(),
        protector: OnceLock::new(),
        start,
    };
    // This reads files, so it cannot wait until the driver is made.
    SoftwareDriver::workers();
    let protections = match child.start.role {
        Role::Keys => sandbox::confine_keys(is_locked)?,
        Role::Card => sandbox::confine_card(),
        Role::Token => sandbox::die_with_parent().map(|()| Vec::new())?,
    };
    let start = || (child.open(protections)).inspect_err(|_| child.report_refused_pin());
    live(&child.parent, start, || {
        let connect = |endpoint, socket| child.serve(endpoint, socket);
        attend_parent(&child.parent, connect, || child.pulse());
        child.close();
    })
}

/// Reports the outcome of `start`, and ends the process when `attend` returns, even if `start` hangs.
fn live(
    parent: &Control,
    start: impl FnOnce() -> Result<Description, Error>,
    attend: impl FnOnce() + Send,
) -> io::Result<()> {
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || {
            attend();
            process::exit(0)
        })?;
        // On the main thread, whose heap alone can give back all that the self-test took.
        let outcome = panic::catch_unwind(AssertUnwindSafe(start));
        let outcome = outcome.unwrap_or_else(|_| process::abort());
        let failed = |error| Message::Failed(Fault::from(&error));
        parent.send(&outcome.map_or_else(failed, Message::Ready), None)
    })
}

/// Takes connections and sends heartbeats, until the parent hangs up or dies.
fn attend_parent(
    parent: &Control,
    connect: impl Fn(Endpoint, UnixStream),
    pulse: impl Fn() -> Message,
) {
    let mut last_beat = Instant::now();
    while let Ok(received) = parent.receive() {
        let is_due = received.is_none() || last_beat.elapsed() >= BEAT;
        if let Some((Message::Connect(endpoint), Some(socket))) = received {
            connect(endpoint, socket);
        }
        if is_due {
            // If the parent has gone, the next `receive` says so.
            let _ = parent.send(&pulse(), None);
            last_beat = Instant::now();
        }
    }
}

struct Child {
    parent: Arc<Control>,
    start: Start,
    key_files: Option<KeyFiles>,
    refused_pin: RefusedPin,
    server: OnceLock<Arc<Server>>,
    protector: OnceLock<Arc<dyn KeyProtector>>,
}

impl Child {
    fn open(&self, mut protections: Vec<Protection>) -> Result<Description, Error> {
        let Start {
            role,
            config,
            is_restart,
            ..
        } = &self.start;
        let secret = self.start.device_key.to_key();
        let device_key = Vec::from_iter(secret.map(|secret| MasterKey::new(&secret)));
        let device_key = Arc::new(Keyring::new(device_key)?);

        let mut custody = LocalCustody::with_keyring(device_key.clone(), config.backend);
        match (role, &config.token) {
            (Role::Keys, _) => custody = self.open_keys(&device_key, &mut protections)?,
            (Role::Card, _) => custody.add_cards(config.open_cards(device_key, *is_restart)?),
            (Role::Token, Some(settings)) => {
                let token = settings.open_remembering(self.refused_pin.clone())?;
                if let Some(protector) = settings.protector(&token)? {
                    self.protector.get_or_init(|| protector);
                }
                if settings.hosts_keys {
                    custody.add_token(token)?;
                }
            }
            (Role::Token, None) => return Err(Error::Configuration("there is no token".into())),
        }
        let server = Server::new(custody, protections, self.key_files.clone());
        Ok(self.server.get_or_init(|| server).describe())
    }

    fn open_keys(
        &self,
        device_key: &Arc<Keyring>,
        protections: &mut Vec<Protection>,
    ) -> Result<LocalCustody, Error> {
        let parent = self.parent.clone();
        let dial = move || Connection::new(parent.dial(Endpoint::Files)?);
        let files = RemoteFiles(Link::new("key process's supervisor", Arc::new(dial)));
        let mut custody = LocalCustody::with_files(Box::new(files), self.start.config.backend)?;

        // The supervisor started the token first, and the drivers are listed with the card first.
        for (role, description) in self.start.devices.0.iter().rev() {
            let kind = match role {
                Role::Card => DriverKind::Card,
                _ => DriverKind::Pkcs11,
            };
            // A token may be there for the master key alone.
            if !(description.drivers.0.iter()).any(|driver| driver.kind == kind) {
                continue;
            }
            let door = Arc::new(Sibling(self.parent.clone(), *role));
            let process = RemoteCustody::new(role.name(), door, Some(description.clone()), None)?;
            protections.extend(process.protections());
            let drivers = process.drivers().iter();
            for &(kind, ref capabilities) in drivers.filter(|it| it.0.device_owner() == kind) {
                let driver = DeviceDriver {
                    kind,
                    capabilities: capabilities.clone(),
                    process: process.clone(),
                    master_keys: custody.keyring().clone(),
                    device_key: device_key.clone(),
                };
                custody.add(kind, Arc::new(driver));
            }
        }
        Ok(custody)
    }

    fn serve(&self, endpoint: Endpoint, socket: UnixStream) {
        let (server, protector) = (self.server.get().cloned(), self.protector.get().cloned());
        match (endpoint, server, protector) {
            (Endpoint::Custody(_), Some(server), _) => {
                attend(socket, move |socket| server.serve(socket))
            }
            (Endpoint::Protector, _, Some(protector)) => {
                attend(socket, move |socket| serve_protector(socket, &*protector));
            }
            _ => {}
        }
    }

    /// Wipes the cards, unless that hangs.
    fn close(&self) {
        if let Some(server) = self.server.get().cloned() {
            let (done, closed) = mpsc::channel();
            let close = move || {
                server.custody.close();
                done.send(())
            };
            if thread::Builder::new().spawn(close).is_ok() {
                let _ = closed.recv_timeout(STOPPING_TIME);
            }
        }
    }

    /// Asks to be killed if a call has hung.
    fn pulse(&self) -> Message {
        self.report_refused_pin();
        let Start {
            role,
            config,
            is_restart,
            ..
        } = &self.start;
        let (mut limit, setting) = match (role, &config.token) {
            (Role::Token, Some(token)) => (token.timeout, "pkcs11.timeout"),
            _ => (config.card_timeout, "card.timeout"),
        };
        if !is_restart && self.server.get().is_none() {
            limit = limit.max(FIRST_START_TIME);
        }
        if watchdog::longest_call() <= limit {
            return Message::Alive;
        }
        let cause = format!(
            "a call in the {} hung for {limit:?} (see {setting})",
            role.name()
        );
        Message::Failed(Fault::from(&Error::Device(cause)))
    }

    fn report_refused_pin(&self) {
        let refused = self.refused_pin.lock().as_deref().map(Wiped::new);
        if let Some(pin) = refused {
            // If the parent has gone, nobody will start this process again.
            let _ = self.parent.send(&Message::RefusedPin(pin), None);
        }
    }
}

/// The way from the key process to a device's process.
struct Sibling(Arc<Control>, Role);

impl Door for Sibling {
    fn open(&self) -> io::Result<UnixStream> {
        self.0.dial(Endpoint::Custody(self.1))
    }

    fn close(&self) {}
}

fn process_name(role: Role) -> &'static CStr {
    match role {
        Role::Keys => c"kemd-keys",
        Role::Card => c"kemd-card",
        Role::Token => c"kemd-token",
    }
}

/// A network HSM can be slow to log in.
const FIRST_START_TIME: Duration = Duration::from_secs(60);
