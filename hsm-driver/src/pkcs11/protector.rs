//! Master keys encrypted on a token, in whichever authenticated mode it offers for data.
//!
//! ```text
//! 1 ‖ AES key wrap (RFC 3394)
//! 2 ‖ nonce (12) ‖ AES-GCM ciphertext and tag
//! ```

use std::sync::Arc;

use cryptoki::mechanism::Mechanism;
use cryptoki::mechanism::aead::GcmParams;
use cryptoki::object::{Attribute, KeyType, ObjectClass, ObjectHandle};
use kemd_core::{Random, SystemRandom};
use zeroize::Zeroizing;

use super::fault::Fault;
use super::pool::Lease;
use super::token::Token;
use crate::{Error, KeyProtector};

/// Encrypts master keys under an AES key that stays on a token.
pub struct TokenProtector {
    token: Arc<Token>,
    label: String,
}

impl TokenProtector {
    /// Uses the AES key with this label, which must exist and allow encryption and decryption.
    pub fn new(token: Arc<Token>, label: &str) -> Result<Self, Error> {
        let protector = Self {
            token,
            label: label.trim().into(),
        };
        // A key that only encrypts would lose every master key given to it.
        protector.recover(&protector.protect(&[0; 32])?)?;
        Ok(protector)
    }

    fn key(&self, lease: &Lease<'_>) -> Result<ObjectHandle, Fault> {
        let template = [
            Attribute::Class(ObjectClass::SECRET_KEY),
            Attribute::KeyType(KeyType::AES),
            Attribute::Label(self.label.clone().into_bytes()),
        ];
        lease.find_one(&template, &format!("AES key labelled {:?}", self.label))
    }

    fn meaning(&self, what: &str) -> String {
        format!("the token's AES key {:?} {what}", self.label)
    }
}

impl KeyProtector for TokenProtector {
    fn protect(&self, secret: &[u8]) -> Result<Vec<u8>, Error> {
        self.token.run(|lease| {
            let key = self.key(lease)?;
            // Key wrap goes first: NSS offers both, but asks for too small a buffer for GCM.
            if let Ok(sealed) = lease.session.encrypt(&Mechanism::AesKeyWrap, key, secret) {
                return Ok([&[KEY_WRAP][..], &sealed].concat());
            }
            let mut nonce = [0; NONCE_LEN];
            SystemRandom.fill(&mut nonce)?;
            let sealed = lease
                .session
                .encrypt(&gcm(&mut nonce)?, key, secret)
                .map_err(|error| {
                    Fault::from(error)
                        .explain(&self.meaning("encrypts with neither key wrap nor GCM"))
                })?;
            // The nonce is read only now: some tokens replace it with their own.
            Ok([&[GCM][..], &nonce, &sealed].concat())
        })
    }

    fn recover(&self, protected: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        const MALFORMED: Error = Error::Damaged("the wrapped master key is malformed");
        let (nonce, sealed) = match protected {
            [KEY_WRAP, sealed @ ..] => (None, sealed),
            [GCM, rest @ ..] => {
                let (nonce, sealed) = rest.split_first_chunk().ok_or(MALFORMED)?;
                (Some(*nonce), sealed)
            }
            _ => return Err(MALFORMED),
        };
        if sealed.len() <= TAG_LEN {
            return Err(MALFORMED);
        }
        self.token.run(|lease| {
            let mut nonce = nonce;
            let mechanism = nonce.as_mut().map_or(Ok(Mechanism::AesKeyWrap), gcm)?;
            let secret = lease.session.decrypt(&mechanism, self.key(lease)?, sealed);
            secret
                .map(Zeroizing::new)
                .map_err(|error| Fault::from(error).explain(&self.meaning(DOES_NOT_DECRYPT)))
        })
    }
}

fn gcm(nonce: &mut [u8; NONCE_LEN]) -> Result<Mechanism<'_>, Fault> {
    let tag_bits = (8 * TAG_LEN).try_into()?;
    Ok(Mechanism::AesGcm(GcmParams::new(
        nonce,
        b"kemd master key v1",
        tag_bits,
    )?))
}

const KEY_WRAP: u8 = 1;
const GCM: u8 = 2;
const NONCE_LEN: usize = 12;
const TAG_LEN: usize = 16;
const DOES_NOT_DECRYPT: &str = "does not decrypt the master key: it is another key, it may not decrypt, or the file was altered";
