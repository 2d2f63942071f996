//! `kemctl master-key`.

use std::pin::pin;

use anyhow::Result;
use clap::Subcommand;
use futures_util::TryStreamExt;
use kemd::offline::Installation;
use kemd_hsm_driver::MasterKeyId;
use kemd_proto::connection::Connection;
use kemd_proto::{Client, v1};
use serde_json::json;

use crate::console::Console;
use crate::exit::Exit;
use crate::table::{Table, yes_or_no};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the master keys and how many stored records each protects
    Status,
    /// Move every stored record to the newest master key. If interrupted, run it again
    Rotate {
        /// Show the present state and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Add a new key to a master key file, creating the file if there is none (offline)
    Generate(Installation),
    /// Remove a key from the master key file, once the service confirms that it protects nothing
    Remove {
        /// The key's id, from `master-key status`
        id: String,
        /// Check that it could be removed, and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        installation: Installation,
    },
}

impl Command {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        match self {
            Self::Status => status(&connection.client()?, console).await.map(drop),
            Self::Rotate { dry_run: false } => rotate(&connection.client()?, console).await,
            Self::Rotate { dry_run: true } => {
                let status = status(&connection.client()?, console).await?;
                let records = match status.pending_records {
                    0 => status.master_keys.iter().map(|key| key.records).sum(),
                    pending => pending,
                };
                console.note(format_args!(
                    "dry run: up to {records} records would move; nothing was changed"
                ));
                Ok(())
            }
            Self::Generate(installation) => {
                let (id, file) = installation.generate_master_key()?;
                let (id, file) = (id.to_string(), file.display().to_string());
                console.show(
                    &json!({"id": id, "file": file}),
                    Table::fields(&[("Id", &id), ("File", &file)]),
                )
            }
            Self::Remove {
                id,
                dry_run,
                installation,
            } => {
                let id = unused_key(&connection.client()?, id.trim()).await?;
                if dry_run {
                    console.note(format_args!(
                        "dry run: master key {id} can be removed; nothing was changed"
                    ));
                    return Ok(());
                }
                console.confirm(format_args!(
                    "master key {id} will be erased, and copies of the database made under it become unreadable"
                ))?;
                installation.remove_master_key(id)?;
                console.note(format_args!("removed master key {id}"));
                Ok(())
            }
        }
    }
}

/// The key called `id`, if the service knows it and has no use for it.
async fn unused_key(client: &Client, id: &str) -> Result<MasterKeyId> {
    let status = client.call(v1::GetMasterKeyStatusRequest {}).await?;
    match status
        .master_keys
        .iter()
        .find(|key| key.id.eq_ignore_ascii_case(id))
    {
        None => Err(Exit::NotFound.because(format!("the service has no master key {id}"))),
        Some(key) if key.active || key.records > 0 => Err(Exit::Conflict.because(format!(
            "master key {id} is in use; run `kemctl master-key rotate` first"
        ))),
        Some(key) => Ok(key.id.parse()?),
    }
}

async fn status(client: &Client, console: &Console) -> Result<v1::MasterKeyStatus> {
    let status = client.call(v1::GetMasterKeyStatusRequest {}).await?;
    let mut table = Table::new(&["id", "active", "loaded", "records"]);
    for key in &status.master_keys {
        table.row(&[
            &key.id,
            &yes_or_no(key.active),
            &yes_or_no(key.loaded),
            &key.records,
        ]);
    }
    console.show(&status, table)?;
    Ok(status)
}

async fn rotate(client: &Client, console: &Console) -> Result<()> {
    let started = client.call(v1::RotateMasterKeyRequest {}).await?;
    let progress = console.progress("records", Some(started.pending_records));
    let mut pages = pin!(client.pages(v1::RewrapRecordsRequest::default()));
    while let Some(page) = pages.try_next().await? {
        progress.inc(page.rewrapped_records);
        progress.suspend(|| {
            page.warnings
                .iter()
                .for_each(|warning| console.warn(warning))
        });
    }
    drop(progress);
    match status(client, console).await?.pending_records {
        0 => Ok(()),
        pending => Err(Exit::Conflict.because(format!(
            "{pending} records are still under an old master key; keep that key, and run this again while `master-key status` shows any"
        ))),
    }
}
