//! Public key files: `kemctl key public` writes them, and senders read them offline.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use kemd_core::{Algorithm, Backend, EncapsulationKey};
use kemd_formats::keys::{self, PublicKeyFormat};
use kemd_formats::{Fingerprint, KeyName, text};
use kemd_proto::client::Recipient;
use kemd_proto::connection::Connection;
use kemd_proto::{Client, v1};
use serde::de::IgnoredAny;
use zeroize::Zeroizing;

use crate::console::{Console, to_json};
use crate::exit::Exit;
use crate::files::{self, Access, Output};

#[derive(Args)]
pub(crate) struct Export {
    /// The key's name
    name: String,
    /// An enabled version [default: the primary one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    version: Option<u32>,
    /// Write the key alone, as raw, der, pem, jwk or age, not JSON with its name and version
    #[arg(long)]
    format: Option<PublicKeyFormat>,
    /// Where to write it
    #[arg(long, short, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

impl Export {
    pub(crate) async fn run(self, client: &Client, console: &Console) -> Result<()> {
        let request = v1::GetPublicKeyRequest {
            name: self.name,
            version: self.version.unwrap_or_default(),
            format: self.format.unwrap_or_default().to_string(),
        };
        let reply = client.call(request).await?;
        let alone = !(console.wants_json() && files::is_standard(&self.out));
        match self.format.filter(|_| alone) {
            None => {
                Output::create(&self.out, Access::Usual)?.finish_with(to_json(&reply)?.as_bytes())
            }
            Some(format @ (PublicKeyFormat::Pem | PublicKeyFormat::Jwk | PublicKeyFormat::Age)) => {
                // Written afresh, so that only base64 reaches the terminal.
                let key = keys::decode_public_key(&reply.public_key, None, Backend::detect())?;
                let text = keys::encode_public_key(key.algorithm(), key.as_bytes(), format)?;
                Output::create(&self.out, Access::Usual)?.finish_with(&text)
            }
            Some(_) => {
                Output::create_binary(&self.out, Access::Usual)?.finish_with(&reply.public_key)
            }
        }
    }
}

/// The key that a sender addresses: by name through the service, or by a file.
#[derive(Args)]
pub(crate) struct Address {
    /// The key's name
    #[arg(required_unless_present = "public_key")]
    pub(crate) name: Option<KeyName>,
    /// An enabled version [default: the primary one, or that of the file]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) version: Option<u32>,
    /// Work offline, with a file from `kemctl key public`, or a JWK or certificate
    #[arg(long, value_name = "FILE")]
    public_key: Option<PathBuf>,
    /// The algorithm of a raw public key file
    #[arg(long, short, requires = "public_key")]
    algorithm: Option<Algorithm>,
    /// Refuse a public key with any other fingerprint
    #[arg(long, value_name = "HEX")]
    fingerprint: Option<Fingerprint>,
}

pub(crate) enum KeyFile {
    /// JSON, which names the key and its version.
    Named(Recipient),
    /// The key alone.
    Bare(EncapsulationKey),
}

impl Address {
    pub(crate) async fn recipient(&self, connection: &Connection) -> Result<Recipient> {
        match (self.read_file()?, &self.name, self.version) {
            (Some(KeyFile::Named(recipient)), ..) => Ok(recipient),
            (Some(KeyFile::Bare(key)), Some(name), Some(version)) => {
                Ok(Recipient::new(name.clone(), version, key))
            }
            (None, Some(name), version) => {
                let request = v1::GetPublicKeyRequest {
                    name: name.to_string(),
                    version: version.unwrap_or_default(),
                    ..Default::default()
                };
                let recipient = Recipient::try_from(connection.client()?.call(request).await?)?;
                self.check_fingerprint(recipient.fingerprint())?;
                Ok(recipient)
            }
            _ => Err(Exit::Invalid.because(
                "the file holds the public key alone; give its NAME and --version, or use the JSON \
                 that `kemctl key public NAME` prints",
            )),
        }
    }

    /// The public key file, if one was named.
    pub(crate) fn read_file(&self) -> Result<Option<KeyFile>> {
        let Some(path) = &self.public_key else {
            return Ok(None);
        };
        let file = self.decode(&files::read(path)?);
        Ok(Some(file.with_context(|| {
            format!("cannot use {}", path.display())
        })?))
    }

    pub(crate) fn check_fingerprint(&self, found: Fingerprint) -> Result<()> {
        agree("fingerprint", self.fingerprint.as_ref(), &found)
    }

    fn decode(&self, file: &[u8]) -> Result<KeyFile> {
        if as_json(file).is_none_or(|text| is_jwk(&text)) {
            let key = keys::decode_public_key(file, self.algorithm, Backend::detect())?;
            self.check_fingerprint(Fingerprint::of(key.as_bytes()))?;
            return Ok(KeyFile::Bare(key));
        }
        let recipient = Recipient::from_json(file)?;
        agree("key", self.name.as_ref(), recipient.name())?;
        agree("version", self.version.as_ref(), &recipient.version())?;
        agree(
            "algorithm",
            self.algorithm.as_ref(),
            &recipient.key().algorithm(),
        )?;
        self.check_fingerprint(recipient.fingerprint())?;
        Ok(KeyFile::Named(recipient))
    }
}

/// A file's text, if it starts like a JSON object.
pub(crate) fn as_json(file: &[u8]) -> Option<Zeroizing<String>> {
    let text = text::decode_text(file).ok();
    text.filter(|text| text.trim_start().starts_with('{'))
}

/// A JWK, the JSON that has a key type, holds the key alone.
fn is_jwk(json: &str) -> bool {
    serde_json::from_str::<HashMap<String, IgnoredAny>>(json)
        .is_ok_and(|members| members.contains_key("kty"))
}

/// Refuses a value that contradicts the one on the command line.
pub(crate) fn agree<T: PartialEq + std::fmt::Display>(
    what: &str,
    asked: Option<&T>,
    found: &T,
) -> Result<()> {
    match asked {
        Some(asked) if asked != found => {
            Err(Exit::Invalid.because(format!("expected the {what} {asked}, found {found}")))
        }
        _ => Ok(()),
    }
}
