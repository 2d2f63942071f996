//! Rotating or updating every key of a selection, so that a repeat acts once on each.

use anyhow::Result;
use kemd_proto::{Client, v1};

use super::journal::Journal;
use super::plan::{Change, Plan, Step};
use super::selection::{Selection, is_retired, report_damaged};
use crate::console::Console;
use crate::exit::Exit;

pub(crate) struct Bulk<'a> {
    pub(crate) client: &'a Client,
    pub(crate) server: &'a str,
    pub(crate) console: &'a Console,
    pub(crate) selection: &'a Selection,
    pub(crate) dry_run: bool,
}

impl Bulk<'_> {
    /// A repeat finds the keys that are done, and leaves them out.
    pub(crate) async fn update(&self, wanted: v1::UpdateKeyRequest) -> Result<()> {
        let (keys, damaged) = self.keys().await?;
        let plan = plan(&keys, |key| Change::update(key, wanted.clone()));
        if self.agree_on(&plan).await? {
            plan.carry_out(self.client, self.console).await?;
        }
        report_damaged("keys", &damaged)
    }

    /// All get one request id, by which the service knows a repeat.
    pub(crate) async fn rotate(&self, mut wanted: v1::RotateKeyRequest) -> Result<()> {
        let ((selected, damaged), mut keys, mut journal) = (self.keys().await?, Vec::new(), None);
        for key in selected {
            match is_retired(self.client, &key).await? {
                true => self
                    .console
                    .note(format_args!("{} is retired, and stays so", key.name)),
                false => keys.push(key),
            }
        }
        if wanted.request_id.is_empty() {
            let found = journal.insert(Journal::of(self.server, self.selection, &wanted)?);
            wanted.request_id = match found.unfinished() {
                Some(id) => {
                    self.console.note(format_args!(
                        "finishing the run {id}: the keys that it has rotated stay as they are"
                    ));
                    id
                }
                None => format!("{:032x}", fastrand::u128(..)),
            };
        }
        let plan = plan(&keys, |key| {
            Some(Change::Rotate(v1::RotateKeyRequest {
                name: key.name.clone(),
                ..wanted.clone()
            }))
        });
        if self.agree_on(&plan).await? {
            journal
                .iter()
                .try_for_each(|it| it.begin(&wanted.request_id))?;
            plan.carry_out(self.client, self.console).await?;
            journal.iter().try_for_each(Journal::end)?;
        }
        report_damaged("keys", &damaged)
    }

    async fn keys(&self) -> Result<(Vec<v1::Key>, Vec<String>)> {
        if self.selection.prefix.as_deref() == Some("") {
            // An unset variable would otherwise change the whole fleet.
            return Err(Exit::Invalid.because("--prefix is empty"));
        }
        let (keys, damaged) = self.selection.keys(self.client).await?;
        if keys.is_empty() {
            report_damaged("keys", &damaged)?;
            return Err(Exit::NotFound.because("no key that you may read is selected"));
        }
        Ok((keys, damaged))
    }

    /// Whether to go ahead. Nobody is asked to confirm what the service would refuse.
    async fn agree_on(&self, plan: &Plan) -> Result<bool> {
        plan.show(self.console)?;
        plan.rehearse(self.client, self.console).await?;
        if self.dry_run {
            self.console.note("dry run: nothing was changed");
        }
        let goes_ahead = !self.dry_run && !plan.0.is_empty();
        if goes_ahead {
            (self.console).confirm(format_args!(
                "the keys above will be changed, {} in all",
                plan.0.len()
            ))?;
        }
        Ok(goes_ahead)
    }
}

fn plan(keys: &[v1::Key], change: impl Fn(&v1::Key) -> Option<Change>) -> Plan {
    let step = |key: &v1::Key| {
        Some(Step {
            origin: format!("key {}", key.name),
            change: change(key)?,
        })
    };
    Plan(keys.iter().filter_map(step).collect())
}
