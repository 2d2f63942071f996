//! `kemctl inspect`: what a file claims to be. It needs no service, and prints no secret.

use std::fmt::Display;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use kemd_core::{Algorithm, Backend};
use kemd_formats::hpke::Suite;
use kemd_formats::session::Offer;
use kemd_formats::{Envelope, Fingerprint, KeyName, keys, sealed_file, text};
use kemd_proto::client::Recipient;
use serde::Serialize;

use crate::console::Console;
use crate::exit::Exit;
use crate::files::Input;
use crate::table::Table;

#[derive(Args)]
pub(crate) struct Inspect {
    /// An envelope, a sealed file, a session's offer, or a public or private key; - for a pipe
    file: PathBuf,
    /// The algorithm of a raw key, which does not say
    #[arg(long, short)]
    algorithm: Option<Algorithm>,
}

#[derive(Serialize)]
struct Description {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u32>,
    algorithm: &'static str,
    fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kdf: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aead: Option<&'static str>,
}

impl Inspect {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let mut input = Input::open(&self.file)?;
        let found = self.describe(&mut input);
        let found = found.with_context(|| format!("cannot tell what {} is", input.name))?;

        let mut fields: Vec<(_, &dyn Display)> = vec![("Kind", &found.kind)];
        fields.extend(found.name.iter().map(|it| ("Key", it as _)));
        fields.extend(found.version.iter().map(|it| ("Version", it as _)));
        fields.push(("Algorithm", &found.algorithm));
        fields.push(("Fingerprint", &found.fingerprint));
        fields.extend(found.kdf.iter().map(|it| ("KDF", it as _)));
        fields.extend(found.aead.iter().map(|it| ("AEAD", it as _)));
        console.show(&found, Table::fields(&fields))
    }

    fn describe(&self, input: &mut Input) -> Result<Description> {
        let mut start = Vec::new();
        (input.take(sealed_file::MAGIC.len() as u64)).read_to_end(&mut start)?;
        if start == sealed_file::MAGIC {
            let envelope = sealed_file::read_header(start.chain(input))?;
            return Ok(Description::of_envelope("sealed file", &envelope));
        }
        let file = input.read_rest(&start)?;
        let binary = text::decode_binary(&file, &[]).unwrap_or_default();
        if binary.starts_with(&Envelope::MAGIC) {
            return Ok(Description::of_envelope(
                "envelope",
                &Envelope::parse(&binary)?,
            ));
        }
        if binary.starts_with(&Offer::MAGIC) {
            let offer = Offer::parse(&binary)?;
            let found = Description::of_suite("session offer", offer.suite(), offer.fingerprint());
            return Ok(found.named(offer.key_name(), offer.version()));
        }
        self.describe_key(&file)
    }

    fn describe_key(&self, file: &[u8]) -> Result<Description> {
        if let Ok(saved) = Recipient::from_json(file) {
            let found =
                Description::new("public key", saved.key().algorithm(), saved.fingerprint());
            return Ok(found.named(saved.name(), saved.version()));
        }
        // Private first, because a private JWK holds its public key too.
        #[expect(clippy::disallowed_methods, reason = "the file is the user's own")]
        let private = keys::decode_private_key(file, self.algorithm, Backend::detect());
        let public = keys::decode_public_key(file, self.algorithm, Backend::detect());
        let (kind, algorithm, key) = match (&private, &public) {
            (Ok(key), _) => ("private key", key.algorithm(), key.public_key()),
            (_, Ok(key)) => ("public key", key.algorithm(), key.as_bytes()),
            (Err(private), Err(public)) => {
                return Err(Exit::Damaged.because(format!(
                    "it is no envelope, sealed file or offer, no public key ({public}) and no private key ({private})"
                )));
            }
        };
        Ok(Description::new(kind, algorithm, Fingerprint::of(key)))
    }
}

impl Description {
    fn new(kind: &'static str, algorithm: Algorithm, fingerprint: Fingerprint) -> Self {
        Self {
            kind,
            name: None,
            version: None,
            algorithm: algorithm.name(),
            fingerprint: fingerprint.to_string(),
            kdf: None,
            aead: None,
        }
    }

    fn of_suite(kind: &'static str, suite: Suite, fingerprint: Fingerprint) -> Self {
        Self {
            kdf: Some(suite.kdf().name()),
            aead: Some(suite.aead().name()),
            ..Self::new(kind, suite.algorithm(), fingerprint)
        }
    }

    fn of_envelope(kind: &'static str, envelope: &Envelope) -> Self {
        Self::of_suite(kind, envelope.suite(), envelope.fingerprint())
            .named(envelope.key_name(), envelope.version())
    }

    fn named(self, name: &KeyName, version: u32) -> Self {
        Self {
            name: Some(name.to_string()),
            version: Some(version),
            ..self
        }
    }
}
