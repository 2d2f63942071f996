//! Opens and tests the drivers that the settings ask for.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use kemd_core::Backend;
use kemd_hsm_driver::card::{CardDevice, CardDriver};
use kemd_hsm_driver::pkcs11::{Pkcs11Driver, Token, TokenConfig, TokenProtector};
use kemd_hsm_driver::{Driver, KeyProtector, Keyring, SoftwareDriver};

use crate::engine::Drivers;
use crate::install::settings::{BackendChoice, Settings};

/// Dropping it wipes the cards, whose slots would otherwise outlive the process.
pub(crate) struct Hardware {
    settings: Settings,
    token: Option<Arc<Token>>,
    card: OnceLock<Arc<CardDriver>>,
}

impl Hardware {
    /// Checks what can be checked without touching a device.
    pub(crate) fn check(settings: &Settings) -> Result<()> {
        card_devices(settings).map(drop)
    }

    /// Logs in to the token, if there is one. It may hold the key to the master key file.
    pub(crate) fn open(settings: &Settings) -> Result<Self> {
        let crate::install::settings::Pkcs11 {
            module,
            module_parameters,
            token,
            pin_file,
            sessions,
            ..
        } = settings.pkcs11.clone();
        let token = module.map(|module| {
            let mut config = TokenConfig::new(module);
            config.module_parameters = module_parameters;
            config.token = token;
            config.pin_file = pin_file;
            config.sessions = sessions;
            Token::open(config)
        });
        Ok(Self {
            settings: settings.clone(),
            token: token.transpose().context("cannot open the PKCS#11 token")?,
            card: OnceLock::new(),
        })
    }

    pub(crate) fn key_protector(&self) -> Result<Option<Arc<dyn KeyProtector>>> {
        let (Some(token), Some(label)) = (&self.token, &self.settings.master_key.pkcs11_label)
        else {
            return Ok(None);
        };
        Ok(Some(Arc::new(TokenProtector::new(token.clone(), label)?)))
    }

    /// Every driver, each having passed its known-answer self-test.
    pub(crate) fn drivers(&self, keyring: &Arc<Keyring>) -> Result<Drivers> {
        let backend = match self.settings.backend {
            BackendChoice::Auto => Backend::detect(),
            BackendChoice::Portable => Backend::PORTABLE,
        };
        let software = tested(SoftwareDriver::new(keyring.clone(), backend))?;
        let token = self
            .token
            .clone()
            .filter(|_| self.settings.pkcs11.host_keys);
        let pkcs11 = token
            .map(|token| Pkcs11Driver::new(token, keyring.clone()))
            .transpose()?;
        let pkcs11 = pkcs11
            .filter(|driver| !driver.capabilities().algorithms.is_empty())
            .map(tested)
            .transpose()?;
        Ok(Drivers {
            backend,
            software,
            card: self.card(keyring)?,
            pkcs11,
        })
    }

    /// The driver tests each card itself, and keeps one that fails out of service until it passes.
    fn card(&self, keyring: &Arc<Keyring>) -> Result<Option<Arc<dyn Driver>>> {
        let devices = card_devices(&self.settings)?;
        if devices.is_empty() {
            return Ok(None);
        }
        let driver = CardDriver::open(keyring.clone(), &devices, self.settings.card.timeout.0)?;
        Ok(Some(self.card.get_or_init(|| Arc::new(driver)).clone()))
    }
}

impl Drop for Hardware {
    fn drop(&mut self) {
        if let Some(card) = self.card.get() {
            card.close();
        }
    }
}

fn card_devices(settings: &Settings) -> Result<Vec<CardDevice>> {
    let devices = settings.card.devices.iter().map(|device| device.parse());
    devices
        .collect::<Result<_, _>>()
        .context("cannot read card.devices")
}

fn tested(driver: impl Driver) -> Result<Arc<dyn Driver>> {
    driver.self_test().with_context(|| {
        format!(
            "the {} driver failed its self-test",
            driver.capabilities().name
        )
    })?;
    Ok(Arc::new(driver))
}
