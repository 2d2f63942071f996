//! Master keys encrypted on a token, in whichever authenticated mode it offers for data.
//!
//! ```text
//! 1 ‖ AES key wrap (RFC 3394)
//! 2 ‖ nonce (12) ‖ AES-GCM ciphertext and tag
//! 3 ‖ nonce (16) ‖ AES-GCM ciphertext and tag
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
            encrypt_with_gcm(lease, key, secret).map_err(|fault| {
                fault.explain(&self.meaning("encrypts with neither key wrap nor GCM"))
            })
        })
    }

    fn recover(&self, protected: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        const MALFORMED: Error = Error::Damaged("the wrapped master key is malformed");
        let parts = match protected {
            [KEY_WRAP, sealed @ ..] => Some((&[][..], sealed)),
            [GCM, rest @ ..] => rest.split_at_checked(NONCE_LEN),
            [GCM_LONG_NONCE, rest @ ..] => rest.split_at_checked(LONG_NONCE_LEN),
            _ => None,
        };
        let (nonce, sealed) = parts.ok_or(MALFORMED)?;
        if sealed.len() <= TAG_LEN {
            return Err(MALFORMED);
        }
        self.token.run(|lease| {
            let mut nonce = nonce.to_vec();
            let mechanism = match &mut nonce[..] {
                [] => Mechanism::AesKeyWrap,
                nonce => gcm(nonce)?,
            };
            let secret = lease.session.decrypt(&mechanism, self.key(lease)?, sealed);
            secret
                .map(Zeroizing::new)
                .map_err(|error| Fault::from(error).explain(&self.meaning(DOES_NOT_DECRYPT)))
        })
    }
}

/// Tokens differ on who chooses the nonce. Most take ours. AWS CloudHSM wants zeros, which it
/// replaces with its own. A Luna in FIPS mode wants none, and appends its own to the tag.
fn encrypt_with_gcm(lease: &Lease<'_>, key: ObjectHandle, secret: &[u8]) -> Result<Vec<u8>, Fault> {
    let encrypt = |mut nonce: Vec<u8>| {
        let sealed = lease.session.encrypt(&gcm(&mut nonce)?, key, secret)?;
        let (sealed, appended) = sealed.split_at(sealed.len().min(secret.len() + TAG_LEN));
        let nonce = if appended.is_empty() {
            &nonce
        } else {
            appended
        };
        // Zeros that the token left in place would be the nonce of every master key.
        match (nonce.len(), nonce.iter().any(|&byte| byte != 0)) {
            (NONCE_LEN, true) => Ok([&[GCM], nonce, sealed].concat()),
            (LONG_NONCE_LEN, true) => Ok([&[GCM_LONG_NONCE], nonce, sealed].concat()),
            _ => Err(Fault::Refused("it chose no nonce".into())),
        }
    };
    let mut ours = vec![0; NONCE_LEN];
    SystemRandom.fill(&mut ours)?;
    let or_with = |nonce: Vec<u8>| {
        move |first| match first {
            Fault::Refused(_) | Fault::Forbidden(_) => encrypt(nonce).or(Err(first)),
            _ => Err(first),
        }
    };
    encrypt(ours)
        .or_else(or_with(vec![0; NONCE_LEN]))
        .or_else(or_with(Vec::new()))
}

fn gcm(nonce: &mut [u8]) -> Result<Mechanism<'_>, Fault> {
    let tag_bits = (8 * TAG_LEN).try_into()?;
    Ok(Mechanism::AesGcm(GcmParams::new(
        nonce,
        b"kemd master key v1",
        tag_bits,
    )?))
}

const KEY_WRAP: u8 = 1;
const GCM: u8 = 2;
const GCM_LONG_NONCE: u8 = 3;
const NONCE_LEN: usize = 12;
const LONG_NONCE_LEN: usize = 16;
const TAG_LEN: usize = 16;
const DOES_NOT_DECRYPT: &str = "does not decrypt the master key: it is another key, it may not decrypt, or the file was altered";
