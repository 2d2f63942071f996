//! `kemd check`: all that would stop a start, and can be known without contacting anything.

use std::io::{self, Write};

use anyhow::{Context, Result};
use kemd_hsm_driver::BackupRecipient;

use super::master_keys;
use crate::access::Access;
use crate::install::data_dir::DataDir;
use crate::install::settings::Settings;
use crate::install::{files, preflight};
use crate::telemetry;

pub(super) async fn run(settings: &Settings) -> Result<()> {
    telemetry::logs::start(&settings.log);
    preflight::check(settings)?;
    telemetry::check(settings)?;
    Access::check(settings)?;
    // A key process that runs alone has the files, and they should be out of reach from here.
    if settings.key_process.socket.is_none() {
        check_key_files(settings).await?;
    }
    Ok(writeln!(io::stdout(), "the settings are valid")?)
}

async fn check_key_files(settings: &Settings) -> Result<()> {
    master_keys::check_offline(settings).await?;
    let recipient = DataDir::new(settings).backup_recipient();
    if settings.backup.recipient.is_some() || recipient.exists() {
        BackupRecipient::from_pem(&files::read(&recipient)?)
            .with_context(|| format!("cannot use {}", recipient.display()))?;
    }
    Ok(())
}
