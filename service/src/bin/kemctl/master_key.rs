//! `kemctl master-key`.

use std::pin::pin;

use anyhow::Result;
use clap::Subcommand;
use futures_util::TryStreamExt;
use kemd_proto::{Client, v1};

use crate::connection::Connection;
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
        }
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
    let progress = console.progress("records", started.pending_records);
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
            "{pending} records are still under an old master key; keep that key, and run this again"
        ))),
    }
}
