//! `kemctl rewrap`: one pipe, or many files in place.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use clap::Args;
use kemd_formats::{Envelope, KeyName, sealed_file};
use kemd_proto::client::RewrapOptions;
use kemd_proto::connection::Connection;
use kemd_proto::{Client, MAX_BATCH_ITEMS, client, v1};

use super::input::{Pipe, Sealed, copy, with_progress};
use crate::console::Console;
use crate::exit::Exit;
use crate::files::{Access, Output};

#[derive(Args)]
pub(crate) struct Rewrap {
    /// Files to rewrap in place, instead of --in and --out. One that fails does not stop the rest
    #[arg(value_name = "FILE", conflicts_with_all = ["input", "out"])]
    files: Vec<PathBuf>,
    #[command(flatten)]
    pipe: Pipe,
    /// Move to this other key. It takes the open right on the present one
    #[arg(long, value_name = "NAME")]
    to: Option<KeyName>,
    /// Move off disabled versions too, which takes the rescue right
    #[arg(long, conflicts_with = "to")]
    rescue: bool,
    /// Consent to a primary version whose private key was made outside the service
    #[arg(long)]
    allow_imported: bool,
    /// Consent to a primary version whose algorithm has a lower status or category
    #[arg(long)]
    allow_weaker: bool,
    /// Check that the service would do it, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Rewrap {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        match self.files[..] {
            [] => self.rewrap_pipe(connection, console).await,
            _ => self.rewrap_files(&connection.client()?, console).await,
        }
    }

    async fn rewrap_pipe(&self, connection: &Connection, console: &Console) -> Result<()> {
        let sealed = Sealed::read(&self.pipe.input, &self.pipe.context)?;
        let (client, (envelope, aad)) = (connection.client()?, item(&sealed));
        let envelope = if self.rescue {
            self.send(&client, &[(envelope, aad)]).await?.remove(0)?
        } else {
            let request = v1::RewrapRequest {
                envelope,
                aad,
                allow_imported: self.allow_imported,
                allow_weaker: self.allow_weaker,
                target_key: self.target_key(),
            };
            Envelope::parse(&client.call(request).await?.envelope)?
        };
        let [from, to] = [&sealed.envelope, &envelope]
            .map(|it| format!("version {} ({})", it.version(), it.suite().algorithm()));
        if !self.dry_run {
            write(&self.pipe.out, &envelope, sealed, Some(console))?;
        }
        let (verb, name) = (self.verb(), envelope.key_name());
        console.note(format_args!("{verb} from {from} to {to} of {name}"));
        Ok(())
    }

    async fn rewrap_files(&self, client: &Client, console: &Console) -> Result<()> {
        let progress = console.progress("files", Some(self.files.len() as u64));
        let (mut paths, mut failures) = (self.files.iter(), 0);
        let mut first_failure = None;
        let mut finish = |path: &Path, outcome: Result<()>| {
            if let Err(error) = outcome.with_context(|| path.display().to_string()) {
                progress.suspend(|| console.warn(format_args!("{error:#}")));
                first_failure.get_or_insert(error);
                failures += 1;
            }
            progress.inc(1);
        };
        while paths.len() > 0 {
            // Each file is closed until its turn comes, since a batch outnumbers the open-file limit.
            let (mut batch, mut items, mut bytes) = (Vec::new(), Vec::new(), 0);
            while items.len() < MAX_BATCH_ITEMS
                && bytes < BATCH_BYTES
                && let Some(path) = paths.next()
            {
                match self.read_file(path) {
                    Ok(sealed) => {
                        items.push(item(&sealed));
                        bytes += items[items.len() - 1].0.len();
                        batch.push((path, sealed.envelope));
                    }
                    Err(error) => finish(path, Err(error)),
                }
            }
            for ((path, old), new) in batch.iter().zip(self.send(client, &items).await?) {
                finish(path, self.replace(path, old, new));
            }
        }
        progress.finish_and_clear();
        let (verb, total) = (self.verb(), self.files.len());
        console.note(format_args!("{verb} {} of {total} files", total - failures));
        first_failure.map_or(Ok(()), |error| {
            Err(error.context(format!(
                "{failures} failed, and are as they were; the first"
            )))
        })
    }

    fn read_file(&self, path: &Path) -> Result<Sealed> {
        if !path.metadata()?.is_file() {
            return Err(Exit::Invalid.because("only a regular file is rewrapped in place"));
        }
        Sealed::read(path, &self.pipe.context)
    }

    fn replace(&self, path: &Path, old: &Envelope, new: Moved) -> Result<()> {
        let new = new?;
        let place = |it: &Envelope| (it.key_name().clone(), it.fingerprint());
        if self.dry_run || place(old) == place(&new) {
            return Ok(());
        }
        let sealed = self.read_file(path)?;
        // Another file's body under this envelope would be lost for good.
        ensure!(
            sealed.envelope == *old,
            "it changed meanwhile; run this again"
        );
        write(path, &new, sealed, None)
    }

    async fn send(&self, client: &Client, items: &[(Bytes, Bytes)]) -> Result<Vec<Moved>> {
        let options = RewrapOptions::default()
            .to(self.target_key())
            .allow_imported(self.allow_imported)
            .allow_weaker(self.allow_weaker);
        Ok(match self.rescue {
            true => client.rescue_all(items, &options).await?,
            false => client.rewrap_all(items, &options).await?,
        })
    }

    fn target_key(&self) -> String {
        (self.to.as_ref().map(KeyName::to_string)).unwrap_or_default()
    }

    fn verb(&self) -> &'static str {
        if self.dry_run {
            "dry run: would move"
        } else {
            "moved"
        }
    }
}

type Moved = Result<Envelope, client::Error>;

fn item(sealed: &Sealed) -> (Bytes, Bytes) {
    (sealed.envelope.to_bytes().into(), sealed.aad.clone().into())
}

/// Writes `old` again under a new envelope. With a `console`, it shows the body's progress.
fn write(path: &Path, envelope: &Envelope, old: Sealed, console: Option<&Console>) -> Result<()> {
    let mut output = Output::create_binary(path, Access::Usual)?;
    let Some(body) = old.body else {
        return output.finish_with(&envelope.to_bytes());
    };
    sealed_file::write_header(envelope, &mut output)?;
    match console {
        Some(console) => copy(with_progress(body, &output, console), &mut output),
        None => copy(body, &mut output),
    }?;
    output.commit()
}

const BATCH_BYTES: usize = 4 << 20;
