//! An [`Error`] on its way to another process.

use std::collections::BTreeSet;

use kemd_core::{Algorithm, Error as SchemeError};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::wire::{Named, line};
use crate::{Error, MasterKeyId};

#[derive(Serialize, Deserialize)]
pub(super) enum Fault {
    Unsupported(Words, Named<Algorithm>),
    WrongLength(Words, Words, usize, usize),
    MalformedPublicKey(Words),
    MalformedPrivateKey(Words),
    InconsistentKey,
    UnknownHandle,
    UnknownMasterKey(Named<MasterKeyId>),
    Damaged(Words),
    NewerFormat(Words, u8),
    Configuration(Words),
    Device(Words),
    Refused(Words),
    InvalidKey(Words),
    NotConfigured(Words),
}

impl From<&Error> for Fault {
    fn from(error: &Error) -> Self {
        let words = |text: &str| Words(text.into());
        match error {
            Error::Unsupported { driver, algorithm } => {
                Self::Unsupported(words(driver), Named(*algorithm))
            }
            Error::Scheme(SchemeError::WrongLength {
                algorithm,
                what,
                expected,
                actual,
            }) => Self::WrongLength(words(algorithm), words(what), *expected, *actual),
            Error::Scheme(SchemeError::MalformedPublicKey(why)) => {
                Self::MalformedPublicKey(words(why))
            }
            Error::Scheme(SchemeError::MalformedPrivateKey(why)) => {
                Self::MalformedPrivateKey(words(why))
            }
            Error::Scheme(SchemeError::InconsistentKey) => Self::InconsistentKey,
            // The rest speak of a faulty machine, not of the input.
            Error::Scheme(other) => Self::Configuration(Words(other.to_string())),
            Error::UnknownHandle => Self::UnknownHandle,
            Error::UnknownMasterKey(id) => Self::UnknownMasterKey(Named(*id)),
            Error::Damaged(why) => Self::Damaged(words(why)),
            Error::NewerFormat { what, version } => Self::NewerFormat(words(what), *version),
            Error::Configuration(why) => Self::Configuration(words(why)),
            Error::Device(why) => Self::Device(words(why)),
            Error::Refused(why) => Self::Refused(words(why)),
            Error::InvalidKey(why) => Self::InvalidKey(words(why)),
            Error::NotConfigured(why) => Self::NotConfigured(words(why)),
        }
    }
}

impl From<&Fault> for Error {
    fn from(fault: &Fault) -> Self {
        match fault {
            Fault::Unsupported(driver, algorithm) => Self::Unsupported {
                driver: driver.fixed(),
                algorithm: algorithm.0,
            },
            Fault::WrongLength(algorithm, what, expected, actual) => {
                Self::Scheme(SchemeError::WrongLength {
                    algorithm: algorithm.fixed(),
                    what: what.fixed(),
                    expected: *expected,
                    actual: *actual,
                })
            }
            Fault::MalformedPublicKey(why) => SchemeError::MalformedPublicKey(why.fixed()).into(),
            Fault::MalformedPrivateKey(why) => SchemeError::MalformedPrivateKey(why.fixed()).into(),
            Fault::InconsistentKey => SchemeError::InconsistentKey.into(),
            Fault::UnknownHandle => Self::UnknownHandle,
            Fault::UnknownMasterKey(id) => Self::UnknownMasterKey(id.0),
            Fault::Damaged(why) => Self::Damaged(why.fixed()),
            Fault::NewerFormat(what, version) => Self::NewerFormat {
                what: what.fixed(),
                version: *version,
            },
            Fault::Configuration(why) => Self::Configuration(why.0.clone()),
            Fault::Device(why) => Self::Device(why.0.clone()),
            Fault::Refused(why) => Self::Refused(why.0.clone()),
            Fault::InvalidKey(why) => Self::InvalidKey(why.0.clone()),
            Fault::NotConfigured(why) => Self::NotConfigured(why.0.clone()),
        }
    }
}

/// A result, as a reply carries it.
pub(super) fn sendable<T>(result: Result<T, Error>) -> Result<T, Fault> {
    result.map_err(|error| Fault::from(&error))
}

#[derive(Serialize, Deserialize)]
pub(super) struct Words(#[serde(deserialize_with = "line")] String);

impl Words {
    /// For errors that hold a literal. The program has a few dozen; a peer cannot add many more.
    fn fixed(&self) -> &'static str {
        static KNOWN: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut known = KNOWN.lock();
        if !known.contains(&*self.0) && known.len() < MAX_LITERALS {
            known.insert(self.0.clone().leak());
        }
        known.get(&*self.0).copied().unwrap_or("(not recorded)")
    }
}

const MAX_LITERALS: usize = 256;
