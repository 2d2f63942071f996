//! Changes to a key as a whole: its schedule, what is noted on it, and whether it is in service.

use std::time::Duration;

use kemd_formats::KeyName;

use super::amend::{Author, Lifecycle};
use crate::keys::stored::Edit;
use crate::model::error::Result;
use crate::model::labels::{self, Labels};
use crate::model::record::KeyRecord;
use crate::model::time::in_days;

/// What is absent stays as it is.
#[derive(Default, PartialEq)]
pub(crate) struct Update {
    /// A period starts the primary version's term afresh.
    pub(crate) rotation_period: Option<Option<Duration>>,
    pub(crate) use_budget: Option<u64>,
    pub(crate) set_labels: Labels,
    pub(crate) remove_labels: Vec<String>,
    pub(crate) description: Option<String>,
    pub(crate) disabled: Option<bool>,
    pub(crate) archived: Option<bool>,
}

impl Lifecycle {
    pub(crate) async fn update(
        &self,
        name: &KeyName,
        update: &Update,
        author: &Author<'_>,
    ) -> Result<KeyRecord> {
        let decide = || async {
            let mut key = self.repository.latest().existing_key(name).await?;
            let before = key.record.clone();
            update.apply(&mut key.record)?;
            if update.rotation_period.is_some() {
                key.record.restart_schedule(self.clock.now());
            }
            if key.record == before {
                return Ok((None, before));
            }
            let edit = match differences(&before, &key.record) {
                detail if detail.is_empty() => Edit::silent(key, None),
                detail => Edit {
                    retires: key.record.disabled && !before.disabled,
                    ..self.edit(key, author, ("update", 0), detail)
                },
            };
            let after = edit.key.record.clone();
            Ok((Some(edit), after))
        };
        self.amend(author, decide).await
    }
}

impl Update {
    fn apply(&self, key: &mut KeyRecord) -> Result<()> {
        key.rotation_period = self.rotation_period.unwrap_or(key.rotation_period);
        key.use_budget = self.use_budget.unwrap_or(key.use_budget);
        key.disabled = self.disabled.unwrap_or(key.disabled);
        key.archived = self.archived.unwrap_or(key.archived);
        if let Some(description) = &self.description {
            key.description.clone_from(description);
        }
        key.labels
            .retain(|name, _| !self.remove_labels.contains(name));
        key.labels.extend(self.set_labels.clone());
        labels::limit(&key.labels)
    }
}

/// For the key's history.
fn differences(before: &KeyRecord, after: &KeyRecord) -> String {
    let aspects = |key: &KeyRecord| {
        let period = key.rotation_period.map_or("none".into(), in_days);
        [
            format!("rotation period {period}, use budget {}", key.use_budget),
            format!("labels [{}]", labels::written(&key.labels).join(",")),
            format!("description \"{}\"", key.description),
            (if key.disabled {
                "switched off"
            } else {
                "switched on"
            })
            .into(),
            (if key.archived {
                "archived"
            } else {
                "unarchived"
            })
            .into(),
        ]
    };
    let pairs = aspects(before).into_iter().zip(aspects(after));
    let changed = pairs.filter_map(|(old, new)| (old != new).then_some(new));
    Vec::from_iter(changed).join("; ")
}
