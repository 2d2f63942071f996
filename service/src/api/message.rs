//! HPKE messages and envelopes, as requests bring them.

use bytes::Bytes;
use kemd_core::{Algorithm, SharedSecret};
use kemd_formats::KeyName;
use kemd_formats::envelope::Envelope;
use kemd_formats::hpke::{self, Aead, Kdf, Suite};
use kemd_proto::v1;
use zeroize::Zeroizing;

use super::fields;
use super::recover::Wanted;
use crate::model::error::{Error, Reason, Result};

/// Something sealed, with the associated data that its sender gave.
pub(super) enum Message {
    Envelope {
        envelope: Envelope,
        aad: Bytes,
        len: usize,
    },
    Hpke {
        item: v1::OpenItem,
        kdf: Kdf,
        aead: Aead,
    },
}

impl Message {
    pub(super) fn new(item: v1::OpenItem) -> Result<Self> {
        if item.envelope.is_empty() {
            return Ok(Self::Hpke {
                kdf: fields::or_default(&item.kdf)?,
                aead: fields::or_default(&item.aead)?,
                item,
            });
        }
        if item
            != (v1::OpenItem {
                envelope: item.envelope.clone(),
                aad: item.aad.clone(),
                ..Default::default()
            })
        {
            return Err(Reason::InvalidArgument
                .because("an envelope says everything but the aad; leave the other fields out"));
        }
        Self::envelope(&item.envelope, item.aad)
    }

    pub(super) fn envelope(bytes: &[u8], aad: Bytes) -> Result<Self> {
        Ok(Self::Envelope {
            envelope: Envelope::parse(bytes).map_err(|_| open_failed())?,
            len: bytes.len() + aad.len(),
            aad,
        })
    }

    /// `key` is the one that the call names, if it names one. Only an envelope can do without.
    pub(super) fn wanted(&self, key: Option<&KeyName>) -> Result<Wanted> {
        match (self, key) {
            (Self::Hpke { item, .. }, Some(name)) => {
                let is_joined = item.enc.is_empty();
                let enc = if is_joined {
                    &item.ciphertext
                } else {
                    &item.enc
                };
                let wanted = Wanted::new(name, item.version, &item.fingerprint, enc.clone())?;
                Ok(Wanted {
                    is_joined,
                    ..wanted
                })
            }
            (Self::Envelope { envelope, .. }, _)
                if key.is_none_or(|key| key == envelope.key_name()) =>
            {
                Ok(Wanted {
                    name: envelope.key_name().clone(),
                    version: envelope.version(),
                    fingerprint: Some(envelope.fingerprint()),
                    ciphertext: Bytes::copy_from_slice(envelope.enc()),
                    is_joined: false,
                })
            }
            _ => Err(open_failed()),
        }
    }

    pub(super) fn open(
        &self,
        algorithm: Algorithm,
        secret: &SharedSecret,
    ) -> Result<Zeroizing<Vec<u8>>> {
        let opened = match self {
            Self::Hpke { item, kdf, aead } => {
                let joined_enc = if item.enc.is_empty() {
                    algorithm.info().ciphertext_len
                } else {
                    0
                };
                let ciphertext = item.ciphertext.get(joined_enc..).unwrap_or_default();
                let suite = Suite::new(algorithm, *kdf, *aead);
                hpke::open(suite, secret, &item.info, &item.aad, ciphertext)
            }
            Self::Envelope { envelope, .. } if envelope.suite().algorithm() != algorithm => {
                return Err(open_failed());
            }
            Self::Envelope { envelope, aad, .. } => envelope.open(secret, aad),
        };
        opened.map_err(|_| open_failed())
    }

    /// Roughly; the bytes that the AEAD and the key schedule will pass over.
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Hpke { item, .. } => item.ciphertext.len() + item.aad.len() + item.info.len(),
            Self::Envelope { len, .. } => *len,
        }
    }
}

/// An envelope that names no key pair of ours has been altered, or is somebody else's.
pub(super) fn blame_envelope(error: Error) -> Error {
    match error.reason {
        Reason::KeyNotFound
        | Reason::VersionNotFound
        | Reason::FingerprintMismatch
        | Reason::WrongCiphertextLength => open_failed(),
        _ => error,
    }
}

pub(super) fn open_failed() -> Error {
    Reason::OpenFailed.because("the message does not open: it was altered, or sealed to another key or with other info or aad")
}
