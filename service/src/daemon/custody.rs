//! What the settings ask of custody.

use anyhow::Result;
use kemd_hsm_driver::custody::{Config, TokenSettings};

use crate::install::data_dir::DataDir;
use crate::install::settings::Settings;

/// It lets custody neither create the master key file nor add to it.
pub(crate) fn config(settings: &Settings) -> Result<Config> {
    let (data_dir, pkcs11) = (DataDir::new(settings), settings.pkcs11.clone());
    Ok(Config {
        master_key_file: data_dir.master_key(),
        owns_master_key: false,
        creates_master_key: false,
        backup_recipient: data_dir.backup_recipient(),
        backend: settings.backend.get()?,
        cards: settings.card.devices.clone(),
        card_tickets: settings.card.tickets.clone(),
        card_timeout: settings.card.timeout.0,
        token: pkcs11.module.map(|module| TokenSettings {
            module,
            module_parameters: pkcs11.module_parameters,
            token: pkcs11.token,
            pin_file: pkcs11.pin_file,
            sessions: pkcs11.sessions,
            timeout: pkcs11.timeout.0,
            hosts_keys: pkcs11.host_keys,
            master_key_label: settings.master_key.pkcs11_label.clone(),
        }),
    })
}
