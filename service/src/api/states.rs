//! The calls that change a key's schedule, its primary version or a version's state.
//!
//! ```text
//! enabled ⇄ disabled
//!    │        │  ↑ restore
//!    └────────┴→ destruction-scheduled → destroyed
//! ```

use std::time::Duration;

use kemd_proto::v1;

use super::change::Author;
use super::{App, Call, fields};
use crate::keys::{Edit, KeyRecord, State, VersionRecord};
use crate::model::error::{Error, Reason, Result};
use crate::model::time::{Time, in_days};

#[derive(Clone, Copy)]
enum Step {
    Disable {
        allow_primary: bool,
    },
    Enable,
    Destroy {
        allow_primary: bool,
        delay: Duration,
    },
    Restore,
}

impl App {
    pub(crate) async fn update_key(
        &self,
        call: &Call,
        request: v1::UpdateKeyRequest,
    ) -> Result<v1::Key> {
        let name = call.key(&request.name)?;
        let author = Author::of(call, "", request.dry_run)?;
        let period = request
            .rotation_period
            .map(fields::rotation_period)
            .transpose()?;
        if period.is_none() && request.use_budget.is_none() {
            return Err(Reason::InvalidArgument.because("give rotationPeriod, useBudget or both"));
        }
        let attempt = || async {
            let mut key = self.vault.existing_key(&name).await?;
            if let Some(period) = period {
                key.record.rotation_period = period;
                key.record.restart_schedule();
            }
            key.record.use_budget = request.use_budget.unwrap_or(key.record.use_budget);
            let period = key.record.rotation_period.map_or("none".into(), in_days);
            let detail = format!(
                "rotation period {period}, use budget {}",
                key.record.use_budget
            );
            self.commit(author.edit(key, "update", 0, detail), &author)
                .await
        };
        Ok(self.change(&name, &author, attempt).await?.into())
    }

    pub(crate) async fn promote_version(
        &self,
        call: &Call,
        request: v1::PromoteVersionRequest,
    ) -> Result<v1::Key> {
        let name = call.key_version(&request.name, request.version)?;
        let author = Author::of(call, "", request.dry_run)?;
        let attempt = || async {
            let mut key = self.vault.existing_key(&name).await?;
            let version = self
                .vault
                .version(&key.record, request.version)
                .await?
                .record;
            if version.state != State::Enabled {
                return Err(illegal("promoted", &version));
            }
            if key.record.primary_version == version.version {
                return Ok(key.record);
            }
            let detail = format!("in place of version {}", key.record.primary_version);
            key.record.promote(&version);
            self.commit(
                author.edit(key, "promote", version.version, detail),
                &author,
            )
            .await
        };
        Ok(self.change(&name, &author, attempt).await?.into())
    }

    pub(crate) async fn disable_version(
        &self,
        call: &Call,
        request: v1::DisableVersionRequest,
    ) -> Result<v1::KeyVersion> {
        let step = Step::Disable {
            allow_primary: request.allow_primary,
        };
        self.take_step(call, &request.name, request.version, request.dry_run, step)
            .await
    }

    pub(crate) async fn enable_version(
        &self,
        call: &Call,
        request: v1::EnableVersionRequest,
    ) -> Result<v1::KeyVersion> {
        self.take_step(
            call,
            &request.name,
            request.version,
            request.dry_run,
            Step::Enable,
        )
        .await
    }

    pub(crate) async fn destroy_version(
        &self,
        call: &Call,
        request: v1::DestroyVersionRequest,
    ) -> Result<v1::KeyVersion> {
        call.key_version(&request.name, request.version)?;
        let least = self.settings.keys.min_destroy_delay.0;
        let delay = request
            .delay
            .map(|delay| fields::duration("delay", delay))
            .transpose()?;
        let delay = delay.unwrap_or(DEFAULT_DESTROY_DELAY.max(least));
        if delay < least {
            let least = in_days(least);
            return Err(Reason::InvalidArgument.because(format!(
                "the delay must be at least {least} (the server's keys.min_destroy_delay); the version stops working at once anyway"
            )));
        }
        let step = Step::Destroy {
            allow_primary: request.allow_primary,
            delay,
        };
        self.take_step(call, &request.name, request.version, request.dry_run, step)
            .await
    }

    pub(crate) async fn restore_version(
        &self,
        call: &Call,
        request: v1::RestoreVersionRequest,
    ) -> Result<v1::KeyVersion> {
        self.take_step(
            call,
            &request.name,
            request.version,
            request.dry_run,
            Step::Restore,
        )
        .await
    }

    async fn take_step(
        &self,
        call: &Call,
        name: &str,
        number: u32,
        dry_run: bool,
        step: Step,
    ) -> Result<v1::KeyVersion> {
        let name = call.key_version(name, number)?;
        let author = Author::of(call, "", dry_run)?;
        let attempt = || async {
            let key = self.vault.existing_key(&name).await?;
            let mut version = self.vault.version(&key.record, number).await?;
            let usage = self
                .vault
                .store
                .read()
                .versions(name.as_str(), number - 1, 1)
                .await?
                .pop();
            let action = step.apply(&key.record, &mut version.record)?;
            let reply = fields::describe_version(
                &key.record,
                &version.record,
                usage.map(|row| row.usage).unwrap_or_default(),
            );
            if let Some(action) = action {
                let detail = version
                    .record
                    .destruction
                    .map_or_else(String::new, |time| format!("at {time}"));
                self.commit(
                    Edit {
                        version: Some(version),
                        ..author.edit(key, action, number, detail)
                    },
                    &author,
                )
                .await?;
            }
            Ok(reply)
        };
        self.change(&name, &author, attempt).await
    }
}

impl Step {
    /// Returns the action for the history, or `None` if the version is already as asked, which
    /// makes each of these calls safe to repeat.
    fn apply(self, key: &KeyRecord, version: &mut VersionRecord) -> Result<Option<&'static str>> {
        let (state, destruction, action) = match (self, version.state) {
            (Self::Disable { .. } | Self::Restore, State::Disabled)
            | (Self::Enable, State::Enabled)
            | (Self::Destroy { .. }, State::DestructionScheduled) => return Ok(None),

            (Self::Disable { allow_primary }, State::Enabled) => {
                spare_primary(key, version, allow_primary)?;
                (State::Disabled, None, "disable")
            }
            (Self::Enable, State::Disabled) => (State::Enabled, None, "enable"),
            (
                Self::Destroy {
                    allow_primary,
                    delay,
                },
                State::Enabled | State::Disabled,
            ) => {
                spare_primary(key, version, allow_primary)?;
                (
                    State::DestructionScheduled,
                    Some(Time::now().after(delay)),
                    "schedule-destruction",
                )
            }
            (Self::Restore, State::DestructionScheduled) => (State::Disabled, None, "restore"),

            (Self::Disable { .. }, _) => return Err(illegal("disabled", version)),
            (Self::Enable, _) => return Err(illegal("enabled", version)),
            (Self::Destroy { .. }, _) => return Err(illegal("destroyed again", version)),
            (Self::Restore, _) => return Err(illegal("restored", version)),
        };
        (version.state, version.destruction) = (state, destruction);
        Ok(Some(action))
    }
}

fn spare_primary(key: &KeyRecord, version: &VersionRecord, allow_primary: bool) -> Result<()> {
    if version.version == key.primary_version && !allow_primary {
        return Err(Reason::VersionIsPrimary.because(format!(
            "version {} is the primary version of key {}; rotate or promote another first, or pass --allow-primary (allowPrimary)",
            version.version, key.name
        )));
    }
    Ok(())
}

fn illegal(attempted: &str, record: &VersionRecord) -> Error {
    let VersionRecord {
        name,
        version,
        state,
        ..
    } = record;
    Reason::IllegalStateChange.because(format!(
        "key {name} version {version} cannot be {attempted}: it is {}",
        state.explained()
    ))
}

const DEFAULT_DESTROY_DELAY: Duration = Duration::from_hours(30 * 24);
