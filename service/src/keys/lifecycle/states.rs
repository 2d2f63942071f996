//! Changes to a key's primary version or a version's state.
//!
//! ```text
//! enabled ⇄ disabled
//!    │        │  ↑ restore
//!    └────────┴→ destruction-scheduled → destroyed
//! ```

use std::time::Duration;

use kemd_formats::KeyName;

use super::amend::{Author, Lifecycle};
use crate::keys::stored::Edit;
use crate::model::clock::Clock;
use crate::model::error::{Error, Reason, Result};
use crate::model::record::{KeyRecord, State, VersionRecord};
use crate::store::Usage;

#[derive(Clone, Copy)]
pub(crate) enum Step {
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

impl Lifecycle {
    pub(crate) async fn promote(
        &self,
        name: &KeyName,
        number: u32,
        author: &Author<'_>,
    ) -> Result<KeyRecord> {
        let decide = || async {
            let mut view = self.repository.latest();
            let mut key = view.existing_key(name).await?;
            let version = view.version(&key.record, number).await?.record;
            if version.state != State::Enabled {
                return Err(illegal("promoted", &version));
            }
            if key.record.primary_version == number {
                return Ok((None, key.record));
            }
            let detail = format!("in place of version {}", key.record.primary_version);
            key.record.promote(&version, self.clock.now());
            let edit = self.edit(key, author, ("promote", number), detail);
            let after = edit.key.record.clone();
            Ok((Some(edit), after))
        };
        self.amend(author, decide).await
    }

    pub(crate) async fn take_step(
        &self,
        name: &KeyName,
        number: u32,
        step: Step,
        author: &Author<'_>,
    ) -> Result<(KeyRecord, VersionRecord, Usage)> {
        let decide = || async {
            let mut view = self.repository.latest();
            let key = view.existing_key(name).await?;
            let mut version = view.version(&key.record, number).await?;
            let (_, usage) = view.version_record(&key.record, number).await?;
            let action = step.apply(&key.record, &mut version.record, &self.clock)?;
            let after = (key.record.clone(), version.record.clone(), usage);

            let destruction = version.record.destruction;
            let detail = destruction.map_or_else(String::new, |time| format!("at {time}"));
            let edit = action.map(|action| Edit {
                version: Some(version),
                retires: matches!(step, Step::Disable { .. } | Step::Destroy { .. }),
                ..self.edit(key, author, (action, number), detail)
            });
            Ok((edit, after))
        };
        self.amend(author, decide).await
    }
}

impl Step {
    /// Returns the action for the history, or `None` if the version is already as asked, which
    /// makes each of these calls safe to repeat.
    fn apply(
        self,
        key: &KeyRecord,
        version: &mut VersionRecord,
        clock: &Clock,
    ) -> Result<Option<&'static str>> {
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
                    Some(clock.latest().after(delay)),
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
