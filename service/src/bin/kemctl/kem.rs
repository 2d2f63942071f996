//! `kemctl encapsulate` and `kemctl decapsulate`: raw shared secrets.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use base64ct::{Base64, Encoding};
use clap::Args;
use kemd_core::{Algorithm, SystemRandom};
use kemd_formats::{Fingerprint, KeyName, text};
use kemd_proto::client::Ciphertext;
use kemd_proto::connection::Connection;
use kemd_proto::{json, v1};
use serde::Serialize;

use crate::console::Console;
use crate::exit::Exit;
use crate::files::{self, Access, Output};
use crate::public_key::{Address, KeyFile, agree, as_json};
use crate::table::Table;

#[derive(Args)]
pub(crate) struct Encapsulate {
    #[command(flatten)]
    address: Address,
    /// Write the ciphertext to this file as raw bytes, instead of printing it
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the shared secret to this file as raw bytes, instead of printing it
    #[arg(long, value_name = "FILE")]
    secret_out: Option<PathBuf>,
}

impl Encapsulate {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        self.check_outputs()?;
        let mut name = self.address.name.clone();
        let mut version = self.address.version;
        let (fingerprint, ciphertext, secret);
        match self.address.read_file()? {
            Some(KeyFile::Named(recipient)) => {
                let (made, shared) = recipient.encapsulate()?;
                (name, version, fingerprint) =
                    (Some(made.name), Some(made.version), recipient.fingerprint());
                (ciphertext, secret) = (made.bytes, bytes::Bytes::from_owner(shared));
            }
            Some(KeyFile::Bare(key)) => {
                let (made, shared) = key.encapsulate(&mut SystemRandom)?;
                fingerprint = Fingerprint::of(key.as_bytes());
                (ciphertext, secret) = (made.into(), bytes::Bytes::from_owner(shared));
            }
            None => {
                let request = v1::EncapsulateRequest {
                    name: name.as_ref().map(KeyName::to_string).unwrap_or_default(),
                    version: version.unwrap_or_default(),
                };
                let reply = connection.client()?.call(request).await?;
                (version, fingerprint) = (Some(reply.version), reply.fingerprint.parse()?);
                self.address.check_fingerprint(fingerprint)?;
                (ciphertext, secret) = (reply.ciphertext, reply.shared_secret);
            }
        }
        let record = Record {
            name: name.map(|name| name.to_string()),
            version,
            fingerprint: Some(fingerprint.to_string()),
            ciphertext: deliver(&ciphertext, self.out.as_deref(), Access::Usual)?,
            shared_secret: deliver(&secret, self.secret_out.as_deref(), Access::Private)?,
        };
        record.show(console, &[&self.out, &self.secret_out])
    }

    /// A secret is of no use without its ciphertext, so neither may be left without a place.
    fn check_outputs(&self) -> Result<()> {
        match (&self.out, &self.secret_out) {
            (Some(out), Some(secret_out)) if out == secret_out => {
                Err(Exit::Invalid.because("--out and --secret-out must differ"))
            }
            (Some(path), None) | (None, Some(path)) if files::is_standard(path) => {
                Err(Exit::Invalid.because(
                    "with one of --out and --secret-out set to -, the other must name a file",
                ))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Args)]
pub(crate) struct Decapsulate {
    /// The key's name, unless the input is JSON that has it
    name: Option<KeyName>,
    /// The version that the ciphertext was made for, likewise. A wrong one gives a wrong secret
    #[arg(long, value_name = "N")]
    version: Option<u32>,
    /// Refuse if the version has any other fingerprint
    #[arg(long, value_name = "HEX")]
    fingerprint: Option<Fingerprint>,
    /// The ciphertext as raw bytes, hex or base64, or the JSON that `encapsulate` prints
    #[arg(long = "in", short, value_name = "FILE", default_value = "-")]
    input: PathBuf,
    /// Write the shared secret to this file as raw bytes, instead of printing it
    #[arg(long, short = 'o', visible_alias = "out", value_name = "FILE")]
    secret_out: Option<PathBuf>,
}

impl Decapsulate {
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        let ciphertext = self.decode(&files::read(&self.input)?)?;
        let secret = connection.client()?.decapsulate(&ciphertext).await?;
        let record = Record {
            name: Some(ciphertext.name.to_string()),
            version: Some(ciphertext.version),
            shared_secret: deliver(
                secret.as_bytes(),
                self.secret_out.as_deref(),
                Access::Private,
            )?,
            ..Record::default()
        };
        record.show(console, &[&self.secret_out])
    }

    fn decode(&self, file: &[u8]) -> Result<Ciphertext> {
        let saved = read_ciphertext(file)?;
        let name = given(saved.name).map(|name| name.trim().parse());
        let name = merge("key", self.name.clone(), name.transpose()?)?;
        let version = merge("version", self.version, given(saved.version))?;
        let fingerprint = given(saved.fingerprint).map(|hex| hex.parse());
        let fingerprint = fingerprint.transpose()?;
        let (Some(name), Some(version)) = (name, version) else {
            return Err(Exit::Invalid
                .because("give the NAME and --version that the ciphertext was made for"));
        };
        let mut ciphertext = Ciphertext::new(name, version, saved.ciphertext);
        ciphertext.fingerprint = merge("fingerprint", self.fingerprint, fingerprint)?;
        Ok(ciphertext)
    }
}

/// A ciphertext, with as much of its address as the file has.
fn read_ciphertext(file: &[u8]) -> Result<v1::DecapsulateRequest> {
    if let Some(text) = as_json(file) {
        let saved: v1::DecapsulateRequest = json::read_saved(&text)
            .map_err(|error| Exit::Invalid.because(format!("invalid JSON: {error}")))?;
        if saved.ciphertext.is_empty() {
            return Err(Exit::Invalid.because("the JSON has no \"ciphertext\""));
        }
        return Ok(saved);
    }
    // Only the service knows the version's algorithm, so it reports a wrong length.
    let lens: Vec<_> = Algorithm::ALL
        .iter()
        .map(|known| known.info().ciphertext_len)
        .collect();
    let bytes = text::decode_binary(file, &lens).or_else(|_| text::decode_binary(file, &[]));
    Ok(v1::DecapsulateRequest {
        ciphertext: bytes.context("cannot use the ciphertext")?.to_vec().into(),
        ..Default::default()
    })
}

/// In a message, a field that was left out is empty or zero.
fn given<T: Default + PartialEq>(field: T) -> Option<T> {
    (field != T::default()).then_some(field)
}

/// What these commands print, with bytes in base64.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ciphertext: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shared_secret: Option<String>,
}

impl Record {
    /// Prints the record, unless one of `outputs` has taken standard output for raw bytes.
    fn show(&self, console: &Console, outputs: &[&Option<PathBuf>]) -> Result<()> {
        if outputs
            .iter()
            .copied()
            .flatten()
            .any(|path| files::is_standard(path))
        {
            return Ok(());
        }
        let mut table = Table::default();
        for (name, value) in [
            ("Name", &self.name),
            ("Version", &self.version.map(|version| version.to_string())),
            ("Fingerprint", &self.fingerprint),
            ("Ciphertext", &self.ciphertext),
            ("Shared secret", &self.shared_secret),
        ] {
            value.iter().for_each(|value| table.field(name, value));
        }
        console.show(self, table)
    }
}

/// Writes `bytes` to `path` if there is one, and otherwise returns them in base64.
fn deliver(bytes: &[u8], path: Option<&Path>, access: Access) -> Result<Option<String>> {
    match path {
        Some(path) => Output::create_binary(path, access)?
            .finish_with(bytes)
            .map(|()| None),
        None => Ok(Some(Base64::encode_string(bytes))),
    }
}

/// A value from the command line or from the input, which must agree if both have it.
fn merge<T: PartialEq + std::fmt::Display>(
    what: &str,
    asked: Option<T>,
    found: Option<T>,
) -> Result<Option<T>> {
    found
        .iter()
        .try_for_each(|found| agree(what, asked.as_ref(), found))?;
    Ok(asked.or(found))
}
