//! One token, and the way back to it after it has been away.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};

use super::fault::Fault;
use super::login::{Login, RefusedPin};
use super::module::Module;
use super::pool::{Lease, PATIENCE, Pool, busy};
use crate::{DeviceHealth, Error, watchdog};

/// How to reach a token.
#[derive(Clone)]
#[non_exhaustive]
pub struct TokenConfig {
    /// The vendor's shared library.
    pub module: PathBuf,
    /// Text for `C_Initialize`, for modules that take some, such as NSS.
    pub module_parameters: Option<String>,
    /// The token's label. It may be left out if the module has only one token.
    pub token: Option<String>,
    /// A file with the user PIN.
    pub pin_file: Option<PathBuf>,
    /// How many calls may be on the token at once.
    pub sessions: usize,
}

impl TokenConfig {
    /// One session, without a PIN, on the module's only token.
    pub fn new(module: PathBuf) -> Self {
        Self {
            module,
            module_parameters: None,
            token: None,
            pin_file: None,
            sessions: 1,
        }
    }
}

/// A pool of logged-in sessions, which are reopened when the token comes back from an absence.
///
/// A module has one state for the whole process, so open it once and share the token.
pub struct Token {
    /// Calls hold this for reading, so that the module is never restarted under one.
    link: RwLock<Link>,
    health: Mutex<DeviceHealth>,
    pub(super) sessions: usize,
}

impl Token {
    /// Loads the module, opens the sessions and logs in.
    pub fn open(config: TokenConfig) -> Result<Arc<Self>, Error> {
        Self::open_remembering(config, RefusedPin::default())
    }

    pub(crate) fn open_remembering(
        config: TokenConfig,
        refused: RefusedPin,
    ) -> Result<Arc<Self>, Error> {
        let _call = watchdog::enter();
        if config.sessions == 0 {
            return Err(Error::Configuration(
                "a PKCS#11 token needs at least one session".into(),
            ));
        }
        let mut link = Link {
            pool: None,
            module: Module::load(&config.module, config.module_parameters.as_deref())?,
            label: config.token,
            login: Login::new(config.pin_file, refused),
            epochs: 0,
            next_attempt: Instant::now(),
        };
        let health = DeviceHealth {
            name: "token".into(),
            healthy: true,
            detail: link.connect(config.sessions)?,
            ..DeviceHealth::default()
        };
        Ok(Arc::new(Self {
            link: RwLock::new(link),
            health: Mutex::new(health),
            sessions: config.sessions,
        }))
    }

    /// Runs `job` on a session. If the sessions turn out dead, runs it once more on new ones.
    pub(super) fn run<T>(&self, job: impl Fn(&Lease<'_>) -> Result<T, Fault>) -> Result<T, Error> {
        match self.attempt(&job) {
            Err(Fault::Lost(_)) => {
                self.reconnect()?;
                Ok(self.attempt(&job)?)
            }
            result => Ok(result?),
        }
    }

    pub(super) fn health(&self) -> DeviceHealth {
        self.health.lock().clone()
    }

    fn attempt<T>(&self, job: impl Fn(&Lease<'_>) -> Result<T, Fault>) -> Result<T, Fault> {
        let link = self
            .link
            .try_read_for(PATIENCE)
            .ok_or_else(|| Fault::Final(busy()))?;
        let Some(pool) = &link.pool else {
            return Err(Fault::Lost(self.health().detail));
        };
        let (epoch, result) = (pool.epoch, pool.lend(job));
        drop(link);
        if let Err(Fault::Lost(cause)) = &result {
            self.disconnect(epoch, cause);
        }
        result
    }

    fn disconnect(&self, epoch: u64, cause: &str) {
        let _call = watchdog::enter();
        // Of several calls that saw the same sessions die, only the first finds them here.
        if let Some(mut link) = self.link.try_write_for(PATIENCE)
            && link.pool.take_if(|pool| pool.epoch == epoch).is_some()
        {
            tracing::warn!(cause, "lost the PKCS#11 token");
            let mut health = self.health.lock();
            (health.healthy, health.detail) = (false, cause.into());
            health.faults += 1;
        }
    }

    /// Tries to connect, if it is time to. The outcome is left in the link and the health.
    fn reconnect(&self) -> Result<(), Error> {
        let mut link = self.link.try_write_for(PATIENCE).ok_or_else(busy)?;
        if link.pool.is_some() || Instant::now() < link.next_attempt {
            return Ok(());
        }
        let _call = watchdog::enter();
        // Many modules read the state of their tokens only when they start.
        link.module.stop();
        let outcome = link.connect(self.sessions);
        link.next_attempt = Instant::now() + RECONNECT_INTERVAL;

        let mut health = self.health.lock();
        health.healthy = outcome.is_ok();
        health.detail = match outcome {
            Ok(description) => {
                tracing::info!("the PKCS#11 token is back");
                health.resets += 1;
                description
            }
            Err(Fault::Lost(cause) | Fault::Refused(cause) | Fault::Forbidden(cause)) => cause,
            Err(Fault::Final(error)) => error.to_string(),
        };
        Ok(())
    }
}

struct Link {
    /// Declared first, so that the sessions close before the module stops.
    pool: Option<Pool>,
    module: Module,
    label: Option<String>,
    login: Login,
    epochs: u64,
    next_attempt: Instant,
}

impl Link {
    /// Fills the pool, and describes the token.
    fn connect(&mut self, sessions: usize) -> Result<String, Fault> {
        self.module.start()?;
        let (slot, token) = self.module.find_token(self.label.as_deref())?;
        let sessions = (0..sessions)
            .map(|_| self.module.library.open_rw_session(slot))
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| {
                Fault::from(error).explain(&format!(
                    "the PKCS#11 token will not open {sessions} read-write sessions"
                ))
            })?;
        self.login.perform(&sessions[0], &token)?;
        let state = sessions[0].get_session_info()?.session_state();

        self.epochs += 1;
        self.pool = Some(Pool::new(self.epochs, state, sessions));
        Ok(format!(
            "{} ({}, {})",
            token.label(),
            token.manufacturer_id(),
            token.model()
        ))
    }
}

pub(super) const RECONNECT_INTERVAL: Duration = Duration::from_millis(500);
