//! Keys as code: `kemctl apply` and `kemctl export`.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use kemd::offline::DeclaredKey;
use kemd_proto::{Client, v1};

use super::plan::{Change, Plan, Step, name_of};
use super::selection::{Selection, is_retired, report_damaged};
use crate::console::Console;
use crate::exit::Exit;
use crate::files::{Access, Output, mistake, read_text};

#[derive(Args)]
pub(crate) struct Apply {
    /// A TOML file such as `export` writes, or - for standard input
    file: PathBuf,
    /// Show the plan and change nothing; exit with 8 if there is anything to do
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub(crate) struct Export {
    #[command(flatten)]
    selection: Selection,
    /// Where to write the file
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

impl Apply {
    pub(crate) async fn run(self, client: &Client, console: &Console) -> Result<()> {
        let declared = DeclaredKey::parse_all(&read_text(&self.file)?);
        let declared = declared.map_err(|error| mistake(&self.file, &error))?;
        let selection = Selection {
            prefix: Some(common_start(&declared).into()),
            archived: true,
            ..Selection::default()
        };
        let (existing, mut damaged) = selection.keys(client).await?;
        damaged.retain(|name| declared.iter().any(|key| key.name == *name));
        report_damaged("keys", &damaged)?;
        let existing: HashMap<_, _> = existing.iter().map(|key| (&key.name, key)).collect();

        let mut plan = Plan::default();
        for wanted in &declared {
            let origin = format!("{}, line {}", self.file.display(), wanted.line);
            let changes = match existing.get(&wanted.name) {
                Some(key) => amend(client, key, wanted).await.context(origin.clone())?,
                None => vec![create(wanted)],
            };
            plan.0.extend(changes.into_iter().map(|change| Step {
                origin: origin.clone(),
                change,
            }));
        }
        plan.show(console)?;
        match (plan.0.len(), self.dry_run) {
            (0, _) => Ok(()),
            (count, true) => Err(Exit::Drift.because(format!(
                "the service differs from the file; changes needed: {count}"
            ))),
            (_, false) => {
                plan.rehearse(client, console).await?;
                plan.carry_out(client, console).await
            }
        }
    }
}

impl Export {
    pub(crate) async fn run(self, client: &Client) -> Result<()> {
        let mut output = Output::create(&self.out, Access::Usual)?;
        let write = |keys: Vec<v1::Key>| {
            keys.iter()
                .try_for_each(|key| Ok(writeln!(output, "{}", DeclaredKey::write(key)?)?))
        };
        let damaged = self.selection.for_each_page(client, write).await?;
        output.commit().and(report_damaged("keys", &damaged))
    }
}

fn create(wanted: &DeclaredKey) -> Change {
    Change::Create(v1::CreateKeyRequest {
        name: wanted.name.clone(),
        algorithm: wanted.algorithm.clone().unwrap_or_default(),
        allow_weak: wanted.allow_weak,
        purpose: wanted.purpose.clone().unwrap_or_default(),
        placement: wanted.placement.clone().unwrap_or_default(),
        rotation_period: wanted.rotation_period.map(Into::into),
        use_budget: wanted.use_budget.unwrap_or_default(),
        labels: wanted.labels.clone().unwrap_or_default(),
        description: wanted.description.clone().unwrap_or_default(),
        ..Default::default()
    })
}

async fn amend(client: &Client, key: &v1::Key, wanted: &DeclaredKey) -> Result<Vec<Change>> {
    for (what, own, wanted) in [
        ("purpose", &key.purpose, &wanted.purpose),
        ("placement", &key.placement, &wanted.placement),
    ] {
        if wanted.as_ref().is_some_and(|wanted| wanted != own) {
            return Err(Exit::Conflict.because(format!(
                "the {what} of key {} is {own} for good; write that, or use a new name",
                key.name
            )));
        }
    }
    let labels = wanted.labels.as_ref().unwrap_or(&key.labels);
    let names = key.labels.iter().map(|label| name_of(label));
    let update = v1::UpdateKeyRequest {
        rotation_period: wanted.rotation_period.map(Into::into),
        use_budget: wanted.use_budget,
        set_labels: labels.clone(),
        remove_labels: (names.filter(|&name| labels.iter().all(|it| name_of(it) != name)))
            .map(Into::into)
            .collect(),
        description: wanted.description.clone(),
        ..Default::default()
    };
    let rotation = (wanted.algorithm.clone().filter(|it| *it != key.algorithm)).map(|algorithm| {
        Change::Rotate(v1::RotateKeyRequest {
            name: key.name.clone(),
            algorithm,
            allow_weak: wanted.allow_weak,
            ..Default::default()
        })
    });
    if rotation.is_some() && is_retired(client, key).await? {
        return Err(Exit::Conflict.because(format!(
            "key {} is retired, and another algorithm would bring it back; rotate it by name if you mean that",
            key.name
        )));
    }
    Ok(Change::update(key, update)
        .into_iter()
        .chain(rotation)
        .collect())
}

/// So that a team's file does not list the whole fleet.
fn common_start(keys: &[DeclaredKey]) -> &str {
    let names = keys.iter().map(|key| key.name.as_str());
    let common = names.reduce(|start, name| {
        &start[..start
            .bytes()
            .zip(name.bytes())
            .take_while(|(a, b)| a == b)
            .count()]
    });
    common.unwrap_or_default()
}
