//! Changes to many keys: shown first, then made one by one.

use std::time::Duration;

use anyhow::{Context, Result};
use kemd_proto::{Client, client, v1};
use serde_json::json;

use super::selection::normal;
use crate::console::Console;
use crate::table::{Table, duration};

#[derive(Default)]
pub(super) struct Plan(pub(super) Vec<Step>);

pub(super) struct Step {
    /// Where it comes from, for messages.
    pub(super) origin: String,
    pub(super) change: Change,
}

#[derive(Clone)]
pub(super) enum Change {
    Create(v1::CreateKeyRequest),
    Rotate(v1::RotateKeyRequest),
    Update(v1::UpdateKeyRequest),
}

impl Plan {
    pub(super) fn show(&self, console: &Console) -> Result<()> {
        let (mut table, mut changes) = (Table::new(&["action", "key", "detail"]), Vec::new());
        for (action, name, detail) in self.0.iter().map(|step| step.change.describe()) {
            table.row(&[&action, &name, &detail]);
            changes.push(json!({"action": action, "name": name, "detail": detail}));
        }
        let text = if changes.is_empty() {
            "No changes.\n".into()
        } else {
            table.to_string()
        };
        console.show(&json!({"changes": changes}), text)
    }

    /// Has the service check every step, so that a mistake stops the plan before it starts.
    pub(super) async fn rehearse(&self, client: &Client, console: &Console) -> Result<()> {
        let rehearsed = self.send(client, console, true).await;
        rehearsed.context("nothing was changed")
    }

    pub(super) async fn carry_out(&self, client: &Client, console: &Console) -> Result<()> {
        let done = self.send(client, console, false).await;
        done.context("stopped half way; run the same command again to finish")?;
        console.note(format_args!("changes made: {}", self.0.len()));
        Ok(())
    }

    async fn send(&self, client: &Client, console: &Console, dry_run: bool) -> Result<()> {
        let what = if dry_run { "checked" } else { "changed" };
        let progress = console.progress(what, Some(self.0.len() as u64));
        for Step { origin, change } in progress.wrap_iter(self.0.iter()) {
            (change.clone().send(client, dry_run).await).with_context(|| origin.clone())?;
        }
        Ok(())
    }
}

impl Change {
    /// What is left of `wanted` once all that `key` has already is taken out. Above all its period,
    /// which would start the rotation clock again.
    pub(super) fn update(key: &v1::Key, mut wanted: v1::UpdateKeyRequest) -> Option<Self> {
        let is_set = |name: &String| {
            wanted
                .set_labels
                .iter()
                .any(|it| name_of(&normal(it)) == normal(name))
        };
        wanted.remove_labels.retain(|name| !is_set(name));
        let period = key.rotation_period.unwrap_or(Duration::ZERO.into());
        wanted.rotation_period.take_if(|it| *it == period);
        wanted.use_budget.take_if(|it| *it == key.use_budget);
        wanted
            .description
            .take_if(|it| it.trim() == key.description);
        wanted
            .set_labels
            .retain(|it| !key.labels.contains(&normal(it)));
        let has = |name: &String| key.labels.iter().any(|it| name_of(it) == normal(name));
        wanted.remove_labels.retain(has);
        let name = key.name.clone();
        (wanted != v1::UpdateKeyRequest::default())
            .then_some(Self::Update(v1::UpdateKeyRequest { name, ..wanted }))
    }

    async fn send(self, client: &Client, dry_run: bool) -> Result<v1::Key, client::Error> {
        match self {
            Self::Create(it) => client.call(v1::CreateKeyRequest { dry_run, ..it }).await,
            Self::Rotate(it) => client.call(v1::RotateKeyRequest { dry_run, ..it }).await,
            Self::Update(it) => client.call(v1::UpdateKeyRequest { dry_run, ..it }).await,
        }
    }

    fn describe(&self) -> (&'static str, &str, String) {
        let (action, name, parts) = match self {
            Self::Create(it) => {
                let mut parts = vec![
                    it.algorithm.clone(),
                    it.purpose.clone(),
                    it.placement.clone(),
                ];
                parts.extend(it.labels.iter().cloned());
                ("create", &it.name, parts)
            }
            Self::Rotate(it) => {
                let parts = [it.algorithm.as_str(), if it.staged { "staged" } else { "" }];
                ("rotate", &it.name, parts.map(Into::into).into())
            }
            Self::Update(it) => {
                let mut parts = it.set_labels.clone();
                parts.extend(
                    it.remove_labels
                        .iter()
                        .map(|name| format!("no label {name}")),
                );
                parts.extend(
                    it.rotation_period
                        .map(|it| format!("rotation period {}", duration(Some(it)))),
                );
                parts.extend(it.use_budget.map(|budget| format!("use budget {budget}")));
                parts.extend(
                    it.description
                        .iter()
                        .map(|text| format!("description \"{text}\"")),
                );
                ("update", &it.name, parts)
            }
        };
        let parts = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty()));
        (action, name, parts.join(", "))
    }
}

pub(super) fn name_of(label: &str) -> &str {
    label.split('=').next().unwrap_or_default()
}
