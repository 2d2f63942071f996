//! One life of a child process, as its parent sees it.

use std::ffi::OsString;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::Arc;
use std::{env, io};

use super::control::{BEAT, Control, Message, Role};
use crate::Error;

/// How to run a program so that it calls [`child_main`](super::child_main).
#[derive(Clone)]
pub struct Launcher {
    /// `/proc/self/exe` stays the same program, even if its file is replaced.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
}

/// Dropping it kills the child.
pub(super) struct Life {
    name: &'static str,
    child: Child,
    pub(super) control: Arc<Control>,
}

impl Life {
    pub(super) fn begin(launcher: &Launcher, orders: &Message) -> Result<Self, Error> {
        let role = match orders {
            Message::Start(start) => Some(start.role),
            _ => None,
        };
        let name = role.map_or("key process's supervisor", Role::name);
        // The environment may hold the store's password. A vendor's module may need the rest of it.
        let environment = env::vars_os().filter(|(name, _)| match role {
            None | Some(Role::Token) => {
                !name.as_encoded_bytes().starts_with(b"KEMD_") && name != "PGPASSWORD"
            }
            Some(Role::Keys | Role::Card) => name == "LD_LIBRARY_PATH" || name == "NO_COLOR",
        });
        let begin = || -> io::Result<Self> {
            let (control, theirs) = Control::pair()?;
            control.send(orders, None)?;
            let child = Command::new(&launcher.program)
                .arg0("kemd")
                .args(&launcher.arguments)
                .env_clear()
                .envs(environment)
                .stdin(theirs)
                // Standard output may be the audit log.
                .stdout(io::stderr())
                .spawn()?;
            let control = Arc::new(control);
            Ok(Self {
                name,
                child,
                control,
            })
        };
        begin().map_err(|error| Error::Device(format!("cannot start the {name}: {error}")))
    }

    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    /// The child's next message, or why there will be no more.
    pub(super) fn next(&mut self) -> Result<(Message, Option<UnixStream>), Error> {
        // Silences are counted, not timed, so that a pause of the whole machine kills nobody.
        for _ in 0..MISSED_BEATS {
            match self.control.receive() {
                Ok(None) => {}
                Ok(Some((Message::Failed(fault), _))) => return Err(Error::from(&fault)),
                Ok(Some(message)) => return Ok(message),
                Err(_) => {
                    let end = self
                        .end()
                        .map_or_else(|error| error.to_string(), |end| end.to_string());
                    return Err(Error::Device(format!("the {} ended ({end})", self.name)));
                }
            }
        }
        let (name, silence) = (self.name, MISSED_BEATS * BEAT);
        Err(Error::Device(format!(
            "the {name} was silent for {silence:?}"
        )))
    }

    fn end(&mut self) -> io::Result<std::process::ExitStatus> {
        self.child.kill()?;
        self.child.wait()
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        // This fails only if the child has gone already.
        let _ = self.end();
    }
}

const MISSED_BEATS: u32 = 10;
