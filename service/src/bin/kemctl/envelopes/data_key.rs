//! `kemctl data-key`.

use std::path::PathBuf;

use anyhow::Result;
use base64ct::{Base64, Encoding};
use clap::Args;
use kemd_formats::KeyName;
use kemd_proto::{Client, v1};

use crate::console::Console;
use crate::exit::Exit;
use crate::files::{self, Access, Output};
use crate::table::Table;

#[derive(Args)]
pub(crate) struct DataKey {
    /// The key to seal it to
    name: KeyName,
    /// Text that is not stored, and must be the same to open the envelope
    #[arg(long, visible_alias = "aad", value_name = "TEXT", default_value = "")]
    #[arg(hide_default_value = true)]
    context: String,
    /// Its length, from 16 to 1,024
    #[arg(long, value_name = "BYTES", default_value_t = 32)]
    length: u32,
    /// Have the service keep the key to itself, and return only the envelope
    #[arg(long, conflicts_with = "secret_out")]
    without_plaintext: bool,
    /// Write the envelope to this file as raw bytes, instead of printing it
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the key to this file as raw bytes, instead of printing it
    #[arg(long, value_name = "FILE")]
    secret_out: Option<PathBuf>,
}

impl DataKey {
    pub(crate) async fn run(self, client: &Client, console: &Console) -> Result<()> {
        let paths = [&self.out, &self.secret_out].map(Option::as_deref);
        if paths.into_iter().flatten().any(files::is_standard)
            || (self.out.is_some() && self.out == self.secret_out)
        {
            return Err(Exit::Invalid.because("--out and --secret-out must name two files"));
        }
        let request = v1::GenerateDataKeyRequest {
            name: self.name.to_string(),
            aad: self.context.into(),
            length: self.length,
            without_plaintext: self.without_plaintext,
        };
        let mut key = client.call(request).await?;
        let mut table = Table::fields(&[("Version", &key.version)]);
        // The envelope first: a key without it would be of no use.
        for (title, bytes, path, access) in [
            ("Envelope", &mut key.envelope, &self.out, Access::Usual),
            ("Key", &mut key.plaintext, &self.secret_out, Access::Private),
        ] {
            match path {
                Some(path) => Output::create(path, access)?.finish_with(&std::mem::take(bytes))?,
                None if bytes.is_empty() => {}
                None => table.field(title, Base64::encode_string(bytes)),
            }
        }
        console.show(&key, table)
    }
}
