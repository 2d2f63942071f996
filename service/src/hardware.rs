//! Opens and tests the drivers that the settings ask for.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use kemd_core::Backend;
use kemd_hsm_driver::pkcs11::{Pkcs11Driver, Token, TokenConfig, TokenProtector};
use kemd_hsm_driver::{Driver, KeyProtector, Keyring, SoftwareDriver};

use crate::engine::Drivers;
use crate::settings::{BackendChoice, Settings};

pub(crate) struct Hardware<'a> {
    settings: &'a Settings,
    token: Option<Arc<Token>>,
}

impl<'a> Hardware<'a> {
    /// Logs in to the token, if there is one. It may hold the key to the master key file.
    pub(crate) fn open(settings: &'a Settings) -> Result<Self> {
        let crate::settings::Pkcs11 {
            module,
            module_parameters,
            token,
            pin_file,
            sessions,
            ..
        } = settings.pkcs11.clone();
        let token = module.map(|module| {
            Token::open(TokenConfig {
                module,
                module_parameters,
                token,
                pin_file,
                sessions,
            })
        });
        Ok(Self {
            settings,
            token: token.transpose().context("cannot open the PKCS#11 token")?,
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

    fn card(&self, _keyring: &Arc<Keyring>) -> Result<Option<Arc<dyn Driver>>> {
        match self.settings.card.devices.first() {
            Some(device) => Err(anyhow!("there is no driver for {device}")),
            None => Ok(None),
        }
    }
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
