//! Where the keys are held: here, in a key process started here, or in one that runs alone.

use std::sync::Arc;

use anyhow::{Result, bail};
use kemd_hsm_driver::custody::{Custody, LocalCustody, Protection};
use tokio::sync::oneshot;

#[cfg(target_os = "linux")]
use super::key_process;
use super::master_keys;
use crate::install::settings::{Isolation, Required, Settings};
use crate::store::Location;

/// Dropping it wipes the cards, whose slots would outlive the process, however `kemd` ends.
pub(super) struct Keeper {
    pub(super) custody: Arc<dyn Custody>,
    /// Told why, if custody is gone for good.
    pub(super) loss: oneshot::Receiver<kemd_hsm_driver::Error>,
}

impl Keeper {
    /// Call it before any thread is started: a thread keeps the files that it could open then.
    pub(super) fn open(settings: &Settings, location: &Location) -> Result<Self> {
        #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
        let (on_loss, loss) = oneshot::channel();
        let custody: Arc<dyn Custody> = match (settings.isolation, &settings.key_process.socket) {
            #[cfg(target_os = "linux")]
            (Isolation::Process, Some(socket)) => key_process::wait_for(socket)?,
            #[cfg(target_os = "linux")]
            (Isolation::Process, None) => key_process::start(settings, location, on_loss)?,
            _ => Arc::new(LocalCustody::open(&master_keys::prepare(
                settings, location,
            )?)?),
        };
        let keeper = Self { custody, loss };
        require(
            &settings.required_protections,
            &keeper.custody.protections(),
        )?;
        Ok(keeper)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.custody.close();
    }
}

/// As a key process that runs alone checks itself, since it can be restarted under a running kemd.
#[cfg(target_os = "linux")]
pub(super) fn require_of_key_process(
    settings: &Settings,
    protections: &[Protection],
) -> Result<()> {
    let mut required = settings.required_protections.clone();
    required.retain(|it| ![Required::MasterKeyFile, Required::BackupRecipient].contains(it));
    require(&required, protections)
}

/// Logs the protections, and fails if one that is `required` is not in force.
fn require(required: &[Required], protections: &[Protection]) -> Result<()> {
    let (in_force, missing): (Vec<_>, Vec<_>) = protections.iter().partition(|it| it.in_force);
    let in_force = Vec::from_iter(in_force.iter().map(|it| it.name.as_str()));
    tracing::info!(in_force = in_force.join(" "), "protections");
    for Protection { name, detail, .. } in &missing {
        tracing::warn!(name, detail, "a protection is not in force");
    }

    let named = required.iter().filter(|&&it| it != Required::All);
    let named: Vec<&str> = named.map(|&it| it.into()).collect();
    let is_required = |name| required.contains(&Required::All) || named.contains(&name);
    let refused = missing.iter().filter(|it| is_required(it.name.as_str()));
    let refused = Vec::from_iter(refused.map(|it| format!("{} ({})", it.name, it.detail)));
    if !refused.is_empty() {
        bail!("required, but not in force: {}", refused.join("; "));
    }
    match named.iter().find(|name| !in_force.contains(name)) {
        Some(name) => bail!("{name} is required, but the process that it guards is not in use"),
        None => Ok(()),
    }
}
