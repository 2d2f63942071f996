//! A domain key, sealed to one card's identity. It is no secret.
//!
//! ```text
//! ticket = format (1) ‖ H(identity) (32) ‖ domain id (16) ‖ ML-KEM-1024 ciphertext ‖ tag ‖ body
//! ```

use std::path::{Path, PathBuf};

use kemd_formats::files;

use super::DomainId;
use crate::Error;
use crate::card::registers::OPCODE_ENROL_BYTES;
use crate::recovery::{decode_pem, encode_pem};

#[derive(Clone)]
pub(crate) struct Ticket {
    /// H(ek) of the card's identity key.
    pub(in crate::card) card: [u8; 32],
    pub(in crate::card) domain: DomainId,
    /// What `ENROL` takes.
    pub(in crate::card) sealed: Vec<u8>,
}

impl Ticket {
    /// A card is in one domain at a time, so two tickets for one card must agree.
    pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>, Error> {
        let mut tickets = Vec::<Self>::new();
        for path in paths {
            let ticket = Self::read(path).map_err(|error| {
                Error::Configuration(format!("cannot use ticket {}: {error}", path.display()))
            })?;
            let clashes = |other: &Self| other.card == ticket.card && other.domain != ticket.domain;
            if let Some(other) = tickets.iter().position(clashes) {
                let (first, second) = (paths[other].display(), path.display());
                return Err(Error::Configuration(format!(
                    "tickets {first} and {second} put one card in two domains"
                )));
            }
            tickets.push(ticket);
        }
        Ok(tickets)
    }

    pub(in crate::card) fn from_pem(file: &[u8]) -> Result<Self, Error> {
        const DAMAGED: Error = Error::Damaged("the ticket has the wrong length");
        let bytes = decode_pem(file, LABEL)?;
        let (&card, rest) = bytes.split_first_chunk().ok_or(DAMAGED)?;
        let (&domain, sealed) = rest.split_first_chunk().ok_or(DAMAGED)?;
        if sealed.len() != OPCODE_ENROL_BYTES {
            return Err(DAMAGED);
        }
        Ok(Self {
            card,
            domain: DomainId(domain),
            sealed: sealed.into(),
        })
    }

    pub(super) fn to_pem(&self) -> String {
        encode_pem(LABEL, &[&self.card, &self.domain.0, &self.sealed]).to_string()
    }

    fn read(path: &Path) -> Result<Self, Error> {
        let file = files::read(path, MAX_FILE_LEN);
        Self::from_pem(&file.map_err(|error| Error::Configuration(error.to_string()))?)
    }
}

const LABEL: &str = "KEMD CARD TICKET";
const MAX_FILE_LEN: usize = 64 << 10;
