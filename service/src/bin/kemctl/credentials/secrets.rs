//! The Kubernetes Secrets that the Helm chart needs, from a local CA's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64ct::{Base64, Encoding};
use clap::Args;
use kemd::offline::Installation;
use kemd_formats::text;
use serde_json::{Map, Value, json};
use zeroize::Zeroizing;

use crate::console::Console;
use crate::exit::Exit;
use crate::files::{self, Access, Output};

#[derive(Args)]
pub(crate) struct Release {
    /// The name of the chart's Service, with which the Secrets' names start
    #[arg(long, value_name = "NAME", default_value = "kemd")]
    service: String,
    /// The namespace of the release
    #[arg(long, value_name = "NAME", default_value = "kemd")]
    namespace: String,
    #[command(flatten)]
    installation: Installation,
}

impl Release {
    pub(crate) fn init(&self, console: &Console) -> Result<()> {
        let installation = &self.installation;
        (installation.local_ca()?).create_for_cluster(&self.service, &self.namespace)?;
        let master_key = installation.master_key()?;
        if !master_key.exists() {
            installation.generate_master_key()?;
        }
        console.note(format_args!(
            "made a CA and its certificates; keep the folder safe, since every stored key is lost with {}",
            master_key.display()
        ));
        Ok(())
    }

    /// The master key only if asked, because one from the wrong folder would replace the cluster's.
    pub(crate) fn print_secrets(&self, with_master_key: bool) -> Result<()> {
        let mut secrets = self.installation.local_ca()?.secrets();
        let recipient = self.installation.backup_recipient()?;
        if recipient.exists() {
            secrets.push((
                "backup-recipient",
                vec![("backup-recipient.pem", recipient)],
            ));
        }
        if with_master_key {
            secrets.push((
                "master-key",
                vec![("master.key", self.installation.master_key()?)],
            ));
        }
        let items: Vec<_> = (secrets.iter())
            .map(|(name, entries)| self.secret(name, entries))
            .collect::<Result<_>>()?;
        let output = Output::create(Path::new("-"), Access::Private)?;
        if output.is_terminal() {
            return Err(Exit::Invalid.because("these are secrets; pipe them to kubectl"));
        }
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        output.finish_with(format!("{list:#}\n").as_bytes())
    }

    fn secret(&self, name: &str, entries: &[(&str, PathBuf)]) -> Result<Value> {
        let entry = |(entry, path): &(&str, PathBuf)| {
            let contents = part_for(entry, files::read(path)?)
                .with_context(|| format!("in {}", path.display()))?;
            Ok(((*entry).to_owned(), Base64::encode_string(&contents).into()))
        };
        Ok(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": format!("{}-{name}", self.service), "namespace": self.namespace},
            "data": entries.iter().map(entry).collect::<Result<Map<_, _>>>()?,
        }))
    }
}

/// The server's certificate and key share a file, but each has an entry of its own.
fn part_for(entry: &str, file: Zeroizing<Vec<u8>>) -> Result<Zeroizing<Vec<u8>>> {
    let kind = match entry {
        "tls.crt" => "CERTIFICATE",
        "tls.key" => "PRIVATE KEY",
        _ => return Ok(file),
    };
    let blocks = text::pem_blocks_of(&file, kind)?;
    let block = blocks
        .first()
        .with_context(|| format!("there is no {kind}"))?;
    Ok(text::encode_pem(&block.label, &block.contents)
        .as_bytes()
        .to_vec()
        .into())
}
