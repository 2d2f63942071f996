//! Where the keys and the devices are.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kemd_core::Backend;
use serde::{Deserialize, Serialize};

use crate::card::{CardDevice, CardDriver, Ticket};
use crate::pkcs11::{RefusedPin, Token, TokenConfig, TokenProtector};
use crate::{Error, KeyProtector, Keyring};

/// What custody is made from. It holds no key and no PIN.
#[derive(Clone, Serialize, Deserialize)]
pub struct Config {
    /// The master key file.
    pub master_key_file: PathBuf,
    /// Whether the file is this server's alone, so that it may add keys to it.
    pub owns_master_key: bool,
    /// Whether to create the file if it is missing. Its directory must exist.
    pub creates_master_key: bool,
    /// The backup recipient's file, which is read afresh for each backup.
    pub backup_recipient: PathBuf,
    /// The software driver's back end.
    #[serde(with = "backend_by_name")]
    pub backend: Backend,
    /// Each card, as `mmap:PATH` or `sim:PATH`.
    pub cards: Vec<String>,
    /// The files of the tickets that enrol cards. New sealed keys go in the first one's domain.
    pub card_tickets: Vec<PathBuf>,
    /// How long a card may make no progress.
    pub card_timeout: Duration,
    /// The PKCS#11 token, if there is one.
    pub token: Option<TokenSettings>,
}

impl Config {
    /// The cards. This touches no device.
    pub(super) fn card_devices(&self) -> Result<Vec<CardDevice>, Error> {
        let devices = self.cards.iter().map(|device| device.parse());
        devices
            .collect::<Result<_, _>>()
            .map_err(|error| Error::Configuration(format!("cannot read card.devices: {error}")))
    }

    /// Checks the cards' names and reads their tickets. This touches no device.
    pub fn check_cards(&self) -> Result<(), Error> {
        self.card_devices()?;
        Ticket::read_all(&self.card_tickets).map(drop)
    }

    /// The driver tests each card itself, and keeps one that fails out of service.
    pub(super) fn open_cards(
        &self,
        keyring: Arc<Keyring>,
        were_there: bool,
    ) -> Result<CardDriver, Error> {
        let (cards, tickets) = (self.card_devices()?, Ticket::read_all(&self.card_tickets)?);
        let timeout = self.card_timeout;
        CardDriver::start(keyring, self.backend, &cards, &tickets, timeout, were_there)
    }
}

/// A token, as in [`TokenConfig`], and what it is used for.
#[derive(Clone, Serialize, Deserialize)]
pub struct TokenSettings {
    /// The vendor's shared library.
    pub module: PathBuf,
    /// Text for `C_Initialize`.
    pub module_parameters: Option<String>,
    /// The token's label.
    pub token: Option<String>,
    /// A file with the user PIN.
    pub pin_file: Option<PathBuf>,
    /// How many calls may be on the token at once.
    pub sessions: usize,
    /// How long one call may take before the token's process is restarted.
    pub timeout: Duration,
    /// Whether it may hold ML-KEM keys.
    pub hosts_keys: bool,
    /// The label of the AES key that wraps the master keys, if they are wrapped.
    pub master_key_label: Option<String>,
}

impl TokenSettings {
    /// Loads the module into this process, and logs in.
    pub fn open(&self) -> Result<Arc<Token>, Error> {
        self.open_remembering(RefusedPin::default())
    }

    pub(super) fn open_remembering(&self, refused: RefusedPin) -> Result<Arc<Token>, Error> {
        let config = TokenConfig {
            module: self.module.clone(),
            module_parameters: self.module_parameters.clone(),
            token: self.token.clone(),
            pin_file: self.pin_file.clone(),
            sessions: self.sessions,
        };
        Token::open_remembering(config, refused).map_err(|error| {
            Error::Configuration(format!("cannot open the PKCS#11 token: {error}"))
        })
    }

    /// What wraps the master keys, if the token does.
    pub fn protector(&self, token: &Arc<Token>) -> Result<Option<Arc<dyn KeyProtector>>, Error> {
        let Some(label) = &self.master_key_label else {
            return Ok(None);
        };
        Ok(Some(Arc::new(TokenProtector::new(token.clone(), label)?)))
    }
}

pub(super) mod backend_by_name {
    use kemd_core::Backend;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub(crate) fn serialize<S: Serializer>(backend: &Backend, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(backend.name())
    }

    pub(crate) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Backend, D::Error> {
        let name = String::deserialize(from)?;
        (Backend::available().find(|backend| backend.name() == name))
            .ok_or_else(|| D::Error::custom("this processor lacks the back end"))
    }
}
