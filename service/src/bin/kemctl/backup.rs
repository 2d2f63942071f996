//! `kemctl backup`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::UNIX_EPOCH;

use anyhow::Result;
use clap::{Args, Subcommand};
use futures_util::TryStreamExt;
use kemd::offline::{self, BackupSummary, Installation};
use kemd_hsm_driver::card::Domain;
use kemd_proto::Client;
use kemd_proto::connection::Connection;
use pbjson_types::Timestamp;
use serde_json::json;

use crate::card::read_domains;
use crate::console::Console;
use crate::exit::Exit;
use crate::files::{self, Access, Output};
use crate::table::{self, Table};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Save all keys, encrypted to the recovery key in the server's configuration
    Create {
        /// Where to write the backup
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
    },
    /// Make a recovery key to keep offline, and its recipient file for the server (offline)
    RecoveryKey {
        /// Where to write the recovery key. An existing file is never replaced
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
        /// Where to write the recipient [default: where the server looks for it]
        #[arg(long, value_name = "FILE")]
        recipient: Option<PathBuf>,
        #[command(flatten)]
        installation: Installation,
    },
    /// Check every record and private key of a backup (offline)
    Verify {
        #[command(flatten)]
        backup: Backup,
        /// Check that every sealed key opens under this domain key; repeat it for several
        #[arg(long, value_name = "FILE")]
        domain: Vec<PathBuf>,
    },
    /// Fill an empty store of either kind from a backup (offline)
    Restore {
        #[command(flatten)]
        backup: Backup,
        /// Turn sealed keys into software keys, with this domain key; repeat it for several
        #[arg(long, value_name = "FILE")]
        unseal: Vec<PathBuf>,
        /// Check the backup and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        installation: Installation,
    },
}

#[derive(Args)]
pub(crate) struct Backup {
    /// The backup
    file: PathBuf,
    /// The recovery key's file
    #[arg(long, value_name = "FILE")]
    recovery_key: PathBuf,
}

impl Command {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        match self {
            Self::Create { out } => create(&connection.client()?, console, &out).await,
            Self::RecoveryKey {
                out,
                recipient,
                installation,
            } => {
                let recipient = recipient.map_or_else(|| installation.backup_recipient(), Ok)?;
                create_recovery_key(console, &out, &recipient)
            }
            Self::Verify { backup, domain } => {
                let summary = backup.verify(console, &read_domains(&domain)?).await?;
                if !domain.is_empty() && summary.unsealed.is_empty() {
                    return Err(Exit::Invalid
                        .because("the backup has no sealed key for --domain to vouch for"));
                }
                show(console, &summary)
            }
            Self::Restore {
                backup,
                unseal,
                dry_run,
                installation,
            } => {
                let domains = read_domains(&unseal)?;
                let summary = backup.verify(console, &domains).await?;
                let mut consequence = format!(
                    "restoring revives every version that was disabled or destroyed since {}",
                    created(&summary),
                );
                if !domains.is_empty() {
                    consequence += ", and gives this host every sealed key, for good";
                }
                if dry_run {
                    console.note(format_args!("dry run: {consequence}; nothing was changed"));
                    return show(console, &summary);
                }
                console.confirm(consequence)?;
                let progress = console.progress("keys", Some(summary.keys));
                let advance = |keys| progress.set_position(keys);
                let summary = installation
                    .restore_unsealing(&backup.file, &backup.recovery_key, &domains, &advance)
                    .await?;
                drop(progress);
                show(console, &summary)
            }
        }
    }
}

impl Backup {
    async fn verify(&self, console: &Console, domains: &[Domain]) -> Result<BackupSummary> {
        let progress = console.progress("keys", None);
        let advance = |keys| progress.set_position(keys);
        let summary =
            offline::verify_backup_in(&self.file, &self.recovery_key, domains, &advance).await;
        // Unless the system could not read the files, the fault lies in what they hold.
        summary.map_err(
            |error| match error.downcast_ref().and_then(io::Error::raw_os_error) {
                Some(_) => error,
                None => Exit::Damaged.because(format!("{error:#}")),
            },
        )
    }
}

fn create_recovery_key(console: &Console, key: &Path, recipient: &Path) -> Result<()> {
    if files::is_standard(key) {
        return Err(Exit::Invalid.because("a recovery key is written only to a file"));
    }
    if recipient.exists() && !key.exists() {
        console.confirm(format_args!(
            "{} will be replaced, and later backups will open only with the new key",
            recipient.display(),
        ))?;
    }
    offline::create_recovery_key(key, recipient)?;
    let [key, recipient] = [key, recipient].map(|path| path.display().to_string());
    console.note(format_args!(
        "move {key} off this machine: it opens every backup"
    ));
    console.note(format_args!(
        "keep {recipient} secret too: it opens no backup, but can forge one"
    ));
    console.show(
        &json!({"recoveryKey": key, "recipient": recipient}),
        Table::fields(&[("Recovery key", &key), ("Recipient", &recipient)]),
    )
}

fn show(console: &Console, summary: &BackupSummary) -> Result<()> {
    let BackupSummary {
        keys,
        versions,
        warnings,
        ..
    } = summary;
    let created = created(summary);
    warnings.iter().for_each(|warning| console.warn(warning));
    let mut json =
        json!({"createTime": created, "keys": keys, "versions": versions, "warnings": warnings});
    if !summary.unsealed.is_empty() {
        let describe = |(name, version, fingerprint): &(String, u32, String)| {
            console.note(format_args!(
                "in your domain: {name} version {version}, {fingerprint}"
            ));
            json!({"name": name, "version": version, "fingerprint": fingerprint})
        };
        json["sealed"] = summary.unsealed.iter().map(describe).collect();
    }
    console.show(
        &json,
        Table::fields(&[
            ("Created", &created),
            ("Keys", keys),
            ("Versions", versions),
        ]),
    )
}

fn created(summary: &BackupSummary) -> String {
    let age = summary.created.duration_since(UNIX_EPOCH).ok();
    table::time(age.map(|age| Timestamp {
        seconds: age.as_secs().cast_signed(),
        nanos: 0,
    }))
}

async fn create(client: &Client, console: &Console, path: &Path) -> Result<()> {
    let mut output = Output::create_binary(path, Access::Private)?;
    let mut pieces = pin!(client.backup().await?);
    let (mut keys, mut bytes, mut warnings) = (0, 0, Vec::new());
    let progress = console.progress("keys", Some(0));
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
