//! The key that a group of cards wraps keys under. Outside the cards it exists only offline.

use std::fmt;

use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};
use zeroize::Zeroizing;

use super::{Blob, Ticket, siv};
use crate::card::abilities::ML_KEM;
use crate::card::key::public_hash;
use crate::card::lizard;
use crate::master_key::{Contents, SECRET_LEN, random_secret};
use crate::recovery::{decode_pem, encode_pem};
use crate::{Error, Keyring, WrappedKey};

/// A domain key. It opens every key that a card of the domain has sealed, so keep it offline.
pub struct Domain {
    key: Zeroizing<Vec<u8>>,
}

impl Domain {
    /// Makes a new domain.
    pub fn generate() -> Result<Self, Error> {
        let key = Zeroizing::new(random_secret()?.to_vec());
        Ok(Self { key })
    }

    /// Reads what [`to_pem`](Self::to_pem) wrote.
    pub fn from_pem(file: &[u8]) -> Result<Self, Error> {
        // The id follows the key, so that a damaged file is not taken for another domain.
        let bytes = decode_pem(file, LABEL)?;
        let parts = bytes.split_at_checked(SECRET_LEN);
        let domain = parts.and_then(|(key, id)| {
            let key = Zeroizing::new(key.into());
            Some(Self { key }).filter(|domain| domain.id().0 == id)
        });
        domain.ok_or(Error::Damaged("the domain key is damaged"))
    }

    /// The key as a file.
    pub fn to_pem(&self) -> Zeroizing<String> {
        encode_pem(LABEL, &[&self.key, &self.id().0])
    }

    /// The name that its tickets and sealed keys carry.
    pub fn id(&self) -> DomainId {
        let id = siv::kmac(&self.key, "domain id", &[], size_of::<DomainId>());
        DomainId(std::array::from_fn(|index| id[index]))
    }

    /// The ticket file that enrols one card. Whoever holds the identity's private key gets the
    /// domain key, so the caller must know that it is a card's.
    pub fn ticket(&self, identity: &EncapsulationKey) -> Result<String, Error> {
        if identity.algorithm() != Algorithm::MlKem1024 {
            let problem = "a card's identity is an ml-kem-1024 public key";
            return Err(Error::Configuration(problem.into()));
        }
        let (ciphertext, secret) = identity.encapsulate(&mut SystemRandom)?;
        let wrapped = siv::wrap(secret.as_bytes(), "ticket", &[], &self.key);
        let ticket = Ticket {
            card: public_hash(identity.as_bytes()),
            domain: self.id(),
            sealed: [ciphertext, wrapped].concat(),
        };
        Ok(ticket.to_pem())
    }

    /// Turns a sealed key of one of `domains` into a software key, under the same keyring.
    pub fn unseal(
        domains: &[Self],
        keyring: &Keyring,
        key: &WrappedKey,
    ) -> Result<WrappedKey, Error> {
        let blob = Blob::of(key, &keyring.unwrap(key, Contents::Sealed)?)?;
        let id = blob.domain();
        let domain = domains.iter().find(|domain| domain.id() == id);
        let domain = domain
            .ok_or_else(|| Error::Refused(format!("it is sealed in another domain, {id}")))?;

        let (header, wrapped) = blob.parts();
        let seed = siv::unwrap(&domain.key, "blob", header, wrapped);
        let seed = seed.ok_or(Error::Damaged("the sealed key was altered"))?;
        let private_key = match ML_KEM.contains(&key.algorithm) {
            true => DecapsulationKey::from_bytes(key.algorithm, Backend::detect(), &seed)?,
            false => lizard::derive(key.algorithm, &seed)?,
        };
        if private_key.public_key() != key.public_key {
            return Err(Error::Damaged("the sealed key has another public key"));
        }
        keyring.wrap_private_key(&key.id, &private_key)
    }
}

/// The public name of a domain: 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DomainId(pub(in crate::card) [u8; 16]);

impl fmt::Display for DomainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

const LABEL: &str = "KEMD DOMAIN KEY";
