//! `kemctl backup`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::pin::pin;

use anyhow::Result;
use clap::Subcommand;
use futures_util::TryStreamExt;
use kemd_proto::Client;
use serde_json::json;

use crate::connection::Connection;
use crate::console::Console;
use crate::files::{self, Access, Output};
use crate::table::Table;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Save all keys, encrypted to the recovery key in the server's configuration
    Create {
        /// Where to write the backup
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
    },
}

impl Command {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        match self {
            Self::Create { out } => create(&connection.client()?, console, &out).await,
        }
    }
}

async fn create(client: &Client, console: &Console, path: &Path) -> Result<()> {
    let mut output = Output::create_binary(path, Access::Private)?;
    let mut pieces = pin!(client.backup().await?);
    let (mut keys, mut bytes, mut warnings) = (0, 0, Vec::new());
    let progress = console.progress("keys", 0);
    while let Some(piece) = pieces.try_next().await? {
        output.write_all(&piece.chunk)?;
        (keys, bytes) = (piece.keys, bytes + piece.chunk.len());
        warnings.extend(piece.warnings);
        progress.set_length(piece.total_keys);
        progress.set_position(keys);
    }
    drop(progress);
    output.commit()?;

    warnings.iter().for_each(|warning| console.warn(warning));
    if files::is_standard(path) {
        return Ok(());
    }
    let file = path.display().to_string();
    console.show(
        &json!({"file": file, "keys": keys, "bytes": bytes, "warnings": warnings}),
        Table::fields(&[("File", &file), ("Keys", &keys), ("Bytes", &bytes)]),
    )
}
