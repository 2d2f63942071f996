//! A key process that is a child of this one.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::{io, thread};

use parking_lot::{Condvar, Mutex};

use super::control::{BEAT, Control, Endpoint, Message, Role};
use super::key_files::{GivenUp, KeyFiles};
use super::life::{Launcher, Life};
use super::remote::{Door, RemoteCustody};
use super::supervisor::{FIRST_RETRY, STOPPING_TIME};
use crate::Error;
use crate::custody::Config;

/// A key process that was started for this one, and does not outlive it.
pub struct KeyProcess {
    launcher: Launcher,
    config: Config,
    supervisor: Life,
    given_up: Option<GivenUp>,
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
            given_up: None,
        })
    }

    /// Has the calling thread, and those that it starts, give up the master key's directory, unless
    /// that would cost it one of the directories `in_use`. The protections tell the outcome.
    pub fn give_up_key_files(&mut self, in_use: &[PathBuf]) {
        self.given_up = Some(KeyFiles::of(&self.config).give_up(in_use));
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
        let (watched, given_up) = (door.clone(), self.given_up.take());
        let watch = move || self.watch(&watched).unwrap_or_else(on_loss);
        (thread::Builder::new()
            .name("custody-watch".into())
            .spawn(watch))
        .map_err(|error| Error::Device(format!("cannot start a thread: {error}")))?;
        RemoteCustody::new(Role::Keys.name(), door, None, given_up)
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
