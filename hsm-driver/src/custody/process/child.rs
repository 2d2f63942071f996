//! The life of a child process, from the inside.

use std::ffi::CStr;
use std::io;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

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
use crate::card::CardDriver;
use crate::custody::{Config, Custody, DriverKind, LocalCustody, Protection};
use crate::pkcs11::RefusedPin;
use crate::{Error, KeyProtector, Keyring, MasterKey, SoftwareDriver, watchdog};

/// Becomes whichever process the parent asks for, on standard input, until the parent goes.
///
/// Call it before any thread is started, and exit when it returns.
pub fn child_main(launcher: Launcher) -> io::Result<()> {
    let is_locked = sandbox::protect_memory()?;
    sandbox::ignore_stop_signals();
    let parent = Arc::new(Control::to_parent()?);
    match parent.orders()? {
        Message::Supervise(config) => supervise(&parent, launcher, *config),
        Message::Start(start) => hold_keys(&parent, *start, is_locked),
        _ => Err(io::Error::other("the parent gave no orders")),
    }
}

fn supervise(parent: &Arc<Control>, launcher: Launcher, config: Config) -> io::Result<()> {
    rustix::thread::set_name(c"kemd-supervisor")?;
    let supervisor = Supervisor::new(launcher, config).map_err(io::Error::other)?;
    let starting = supervisor.clone();
    start_aside(parent, move || {
        let started = starting.start();
        if started.is_err() {
            starting.stop();
        }
        started
    })?;
    // The network process may reach the key process, and nothing else.
    let connect = |_, socket| supervisor.connect(Endpoint::Custody(Role::Keys), socket);
    attend_parent(parent, connect, || Message::Alive);
    supervisor.stop();
    Ok(())
}

fn hold_keys(parent: &Arc<Control>, start: Start, is_locked: bool) -> io::Result<()> {
    rustix::thread::set_name(process_name(start.role))?;
    let child = Arc::new(Child {
        parent: parent.clone(),
        refused_pin: Arc::new(Mutex::new(
            start.refused_pin.as_ref().map(|pin| pin.0.to_vec()),
        )),
        server: OnceLock::new(),
        protector: OnceLock::new(),
        key_files: (start.role == Role::Keys).then(|| KeyFiles::of(&start.config)),
        start,
    });
    // This reads files, so it cannot wait until the driver is made.
    SoftwareDriver::workers();
    let protections = match child.start.role {
        Role::Keys => sandbox::confine_keys(is_locked)?,
        Role::Card => sandbox::confine_card(),
        Role::Token => sandbox::die_with_parent().map(|()| Vec::new())?,
    };
    let starting = child.clone();
    start_aside(parent, move || {
        let started = starting.open(protections);
        starting.report_refused_pin();
        started
    })?;
    attend_parent(
        parent,
        |endpoint, socket| child.serve(endpoint, socket),
        || child.pulse(),
    );

    let (closed, wait) = std::sync::mpsc::channel();
    thread::Builder::new().spawn(move || {
        child.server.get().inspect(|server| server.custody.close());
        closed.send(())
    })?;
    wait.recv_timeout(STOPPING_TIME).map_err(io::Error::other)
}

/// Starting may hang, and the main thread must go on listening to the parent.
fn start_aside(
    parent: &Arc<Control>,
    start: impl FnOnce() -> Result<Description, Error> + Send + 'static,
) -> io::Result<()> {
    let parent = parent.clone();
    let report = move || {
        let outcome =
            start().map_or_else(|error| Message::Failed(Fault::from(&error)), Message::Ready);
        parent.send(&outcome, None)
    };
    thread::Builder::new().spawn(report).map(drop)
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
            (Role::Card, _) => {
                let (cards, timeout) = (config.card_devices()?, config.card_timeout);
                custody.add_cards(CardDriver::start(device_key, &cards, timeout, *is_restart)?);
            }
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
            for (_, capabilities) in process.drivers().iter().filter(|driver| driver.0 == kind) {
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
            (Role::Token, Some(_)) => (Duration::from_secs(10), "pkcs11.timeout"),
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
