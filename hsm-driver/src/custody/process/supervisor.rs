//! Starts the key process and the devices' processes, connects them, and restarts each that ends.

use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::control::{Control, Endpoint, Message, Role, Start, attend};
use super::life::{Launcher, Life};
use super::link::{Connection, Link};
use super::protocol::Description;
use super::relay::{RemoteProtector, serve_files};
use super::wire::{List, Wiped};
use crate::custody::Config;
use crate::custody::files::DiskFiles;
use crate::master_key::random_secret;
use crate::{Error, KeyProtector};

pub(super) struct Supervisor {
    launcher: Launcher,
    config: Config,
    device_key: Wiped,
    /// It keeps the last good master keys, so that a broken file does not stop a restart.
    files: OnceLock<Arc<DiskFiles>>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// By role.
    children: [Option<Running>; 3],
    devices: Vec<(Role, Description)>,
    refused_pin: Option<Wiped>,
    is_stopping: bool,
}

struct Running {
    control: Arc<Control>,
    is_ready: bool,
}

/// Takes the outcome of a child's first start.
type FirstStart = Option<Sender<Result<Description, Error>>>;

impl Supervisor {
    pub(super) fn new(launcher: Launcher, config: Config) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self {
            launcher,
            config,
            device_key: Wiped::new(&*random_secret()?),
            files: OnceLock::new(),
            state: Mutex::default(),
            changed: Condvar::new(),
        }))
    }

    /// Starts every process, and describes the key process. A first start is not tried again.
    pub(super) fn start(self: &Arc<Self>) -> Result<Description, Error> {
        let has_cards = !self.config.card_devices()?.is_empty();
        let mut protector = None;
        if let Some(token) = &self.config.token {
            self.start_device(Role::Token)?;
            protector = token.master_key_label.as_ref().map(|_| self.protector());
        }
        let files = Arc::new(DiskFiles::open(&self.config, protector)?);
        self.files.get_or_init(|| files);
        if has_cards {
            self.start_device(Role::Card)?;
        }
        self.start_child(Role::Keys)
    }

    /// Passes a connection on. If its server is down, this closes it.
    pub(super) fn connect(&self, endpoint: Endpoint, socket: UnixStream) {
        let role = match (endpoint, self.files.get().cloned()) {
            (Endpoint::Custody(role), _) => role,
            (Endpoint::Protector, _) => Role::Token,
            (Endpoint::Files, Some(files)) => {
                return attend(socket, move |socket| serve_files(socket, &*files));
            }
            (Endpoint::Files, None) => return,
        };
        let control = match &self.state.lock().children[role as usize] {
            Some(child) if child.is_ready => child.control.clone(),
            _ => return,
        };
        let _ = control.send(&Message::Connect(endpoint), Some(&socket));
    }

    /// Ends every process, and gives the card's process time to wipe the cards.
    pub(super) fn stop(&self) {
        let mut state = self.state.lock();
        state.is_stopping = true;
        state
            .children
            .iter()
            .flatten()
            .for_each(|child| child.control.hang_up());
        self.changed.notify_all();
        let any_left = |state: &mut State| state.children.iter().any(Option::is_some);
        self.changed
            .wait_while_for(&mut state, any_left, STOPPING_TIME);
    }

    fn protector(self: &Arc<Self>) -> Arc<dyn KeyProtector> {
        let supervisor = Arc::downgrade(self);
        let dial = move || {
            let (ours, theirs) = UnixStream::pair()?;
            if let Some(supervisor) = supervisor.upgrade() {
                supervisor.connect(Endpoint::Protector, theirs);
            }
            Connection::new(ours)
        };
        Arc::new(RemoteProtector(Link::new(
            Role::Token.name(),
            Arc::new(dial),
        )))
    }

    fn start_device(self: &Arc<Self>, role: Role) -> Result<(), Error> {
        let description = self.start_child(role)?;
        self.state.lock().devices.push((role, description));
        Ok(())
    }

    fn start_child(self: &Arc<Self>, role: Role) -> Result<Description, Error> {
        let (supervisor, (first, outcome)) = (self.clone(), mpsc::channel());
        // The kernel kills a child when the thread that started it ends, so that thread stays.
        let spawned = thread::Builder::new().spawn(move || supervisor.keep(role, Some(first)));
        spawned.map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        outcome
            .recv()
            .map_err(|error| Error::Device(error.to_string()))?
    }

    fn keep(&self, role: Role, mut first: FirstStart) {
        let mut delay = FIRST_RETRY;
        loop {
            let Err(cause) = self.watch_one_life(role, &mut first);
            let mut state = self.state.lock();
            let was_ready = state.children[role as usize]
                .take()
                .is_some_and(|child| child.is_ready);
            self.changed.notify_all();
            if let Some(first) = first {
                return drop(first.send(Err(cause)));
            }
            if !state.is_stopping {
                tracing::warn!(cause = cause.to_string(), "restarting the {}", role.name());
            }
            delay = if was_ready {
                FIRST_RETRY
            } else {
                LONGEST_RETRY.min(2 * delay)
            };
            self.changed
                .wait_while_for(&mut state, |state| !state.is_stopping, delay);
            if state.is_stopping {
                return;
            }
        }
    }

    fn watch_one_life(
        &self,
        role: Role,
        first: &mut FirstStart,
    ) -> Result<std::convert::Infallible, Error> {
        let mut life = Life::begin(&self.launcher, &self.orders(role, first.is_none()))?;
        let control = life.control.clone();
        let enter = |is_ready| {
            let (mut state, control) = (self.state.lock(), control.clone());
            if state.is_stopping {
                control.hang_up();
            }
            state.children[role as usize] = Some(Running { control, is_ready });
        };
        enter(false);
        loop {
            match (role, life.next()?) {
                (_, (Message::Ready(description), _)) => {
                    enter(true);
                    match first.take() {
                        Some(first) => drop(first.send(Ok(description))),
                        None => tracing::info!(pid = life.id(), "the {} is back", role.name()),
                    }
                }
                // A device's process may connect to nothing.
                (Role::Keys, (Message::Connect(endpoint), Some(socket))) => {
                    self.connect(endpoint, socket)
                }
                (Role::Token, (Message::RefusedPin(pin), _)) => {
                    self.state.lock().refused_pin = Some(pin)
                }
                _ => {}
            }
        }
    }

    fn orders(&self, role: Role, is_restart: bool) -> Message {
        let state = self.state.lock();
        Message::Start(Box::new(Start {
            role,
            config: self.config.clone(),
            is_restart,
            device_key: self.device_key.clone(),
            devices: List(state.devices.clone()),
            refused_pin: state.refused_pin.clone().filter(|_| role == Role::Token),
        }))
    }
}

pub(super) const STOPPING_TIME: Duration = Duration::from_secs(4);
pub(super) const FIRST_RETRY: Duration = Duration::from_millis(50);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
