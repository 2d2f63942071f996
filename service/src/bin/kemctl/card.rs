//! `kemctl card`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use kemd_core::{Algorithm, Backend};
use kemd_formats::Fingerprint;
use kemd_formats::keys::{self, PublicKeyFormat};
use kemd_hsm_driver::card::{self, CardDevice, Domain};
use serde_json::json;

use crate::console::Console;
use crate::exit::Exit;
use crate::files::{self, Access, Output};
use crate::table::Table;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make the key that a group of cards will seal keys under, to keep offline
    Domain {
        /// Where to write the domain key. An existing file is never replaced
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
    },
    /// Read the public identity of a card that no server is using. This resets the card
    Identity {
        /// The card, as sim:PROGRAM or mmap:PATH
        device: CardDevice,
        /// Where to write the identity
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
    },
    /// Make the ticket that enrols one card in a domain, for the server's card.tickets
    Ticket {
        /// The domain key's file
        #[arg(long, value_name = "FILE")]
        domain: PathBuf,
        /// The card's identity
        #[arg(long, value_name = "FILE")]
        identity: PathBuf,
        /// The identity's fingerprint, obtained by a route that avoids the server
        #[arg(long)]
        fingerprint: Fingerprint,
        /// Where to write the ticket
        #[arg(long, short, value_name = "FILE")]
        out: PathBuf,
    },
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Domain { out } => create_domain(console, &out),
            Self::Identity { device, out } => save_identity(console, &device, &out),
            Self::Ticket {
                domain,
                identity,
                fingerprint,
                out,
            } => create_ticket(
                console,
                &read_domain(&domain)?,
                &identity,
                fingerprint,
                &out,
            ),
        }
    }
}

pub(crate) fn read_domains(paths: &[PathBuf]) -> Result<Vec<Domain>> {
    paths.iter().map(|path| read_domain(path)).collect()
}

fn read_domain(path: &Path) -> Result<Domain> {
    Domain::from_pem(&files::read(path)?)
        .map_err(|error| Exit::Invalid.because(format!("cannot use {}: {error}", path.display())))
}

fn create_domain(console: &Console, path: &Path) -> Result<()> {
    let file = path.display().to_string();
    if files::is_standard(path) {
        return Err(Exit::Invalid.because("a domain key is written only to a file"));
    } else if path.exists() {
        return Err(Exit::Conflict.because(format!(
            "{file} already exists, and may be the only copy of a domain key"
        )));
    }
    let domain = Domain::generate()?;
    Output::create(path, Access::Private)?.finish_with(domain.to_pem().as_bytes())?;
    console.note(format_args!(
        "keep {file} off every server: it opens every key of the domain"
    ));
    let id = domain.id().to_string();
    console.show(
        &json!({"file": file, "domain": id}),
        Table::fields(&[("File", &file), ("Domain", &id)]),
    )
}

fn save_identity(console: &Console, device: &CardDevice, path: &Path) -> Result<()> {
    let identity = card::read_identity(device, TIMEOUT)?;
    let (algorithm, bytes) = (identity.algorithm(), identity.as_bytes());
    let pem = keys::encode_public_key(algorithm, bytes, PublicKeyFormat::Pem)?;
    save(
        console,
        path,
        &pem,
        "Fingerprint",
        Fingerprint::of(bytes).to_string(),
    )
}

fn create_ticket(
    console: &Console,
    domain: &Domain,
    identity: &Path,
    expected: Fingerprint,
    path: &Path,
) -> Result<()> {
    let (file, algorithm) = (files::read(identity)?, Some(Algorithm::MlKem1024));
    let key = keys::decode_public_key(&file, algorithm, Backend::detect())?;
    let found = Fingerprint::of(key.as_bytes());
    if found != expected {
        return Err(Exit::Invalid.because(format!(
            "the fingerprint of {} is {found}, not {expected}",
            identity.display()
        )));
    }
    let ticket = domain.ticket(&key)?;
    save(
        console,
        path,
        ticket.as_bytes(),
        "Domain",
        domain.id().to_string(),
    )
}

/// Writes a public file, though never over a domain key, and shows one fact about it.
fn save(
    console: &Console,
    path: &Path,
    contents: &[u8],
    name: &'static str,
    value: String,
) -> Result<()> {
    let file = path.display().to_string();
    if !files::is_standard(path) && path.is_file() && read_domain(path).is_ok() {
        return Err(Exit::Conflict.because(format!("{file} is a domain key")));
    }
    Output::create(path, Access::Usual)?.finish_with(contents)?;
    if files::is_standard(path) {
        return Ok(());
    }
    console.show(
        &json!({"file": file, name.to_lowercase(): value}),
        Table::fields(&[("File", &file), (name, &value)]),
    )
}

const TIMEOUT: Duration = Duration::from_secs(30);
