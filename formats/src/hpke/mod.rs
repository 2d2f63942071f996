//! Single-shot HPKE in base mode (RFC 9180), with the KEMs of draft-ietf-hpke-pq.
//!
//! These KEMs feed their shared secret straight into the key schedule, so a receiver can
//! decapsulate behind a driver and [`open`] the message outside it.

mod suite;

use aws_lc_rs::aead::{Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::{hkdf, hmac};
use kemd_core::{EncapsulationKey, SharedSecret, SystemRandom};
use zeroize::Zeroizing;

use crate::{Error, OpenError};
pub use suite::{Aead, Kdf, Suite};

/// An HPKE message.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Sealed {
    /// The KEM ciphertext.
    pub enc: Vec<u8>,
    /// The encrypted message and its tag.
    pub ciphertext: Vec<u8>,
}

/// Encrypts `plaintext` to `key`. Opening it takes the same `info` and `aad`.
pub fn seal(
    key: &EncapsulationKey,
    kdf: Kdf,
    aead: Aead,
    info: &[u8],
    aad: &[u8],
    plaintext: &[u8],
) -> Result<Sealed, Error> {
    let suite = Suite::new(key.algorithm(), kdf, aead);
    let (enc, secret) = key.encapsulate(&mut SystemRandom)?;
    let (key, nonce) = key_schedule(suite, &secret, info);
    // Room for the tag, so that no copy of the plaintext is left behind by growing.
    let mut ciphertext = Vec::with_capacity(plaintext.len() + TAG_LEN);
    ciphertext.extend_from_slice(plaintext);
    key.seal_in_place_append_tag(nonce, Aad::from(aad), &mut ciphertext)
        .or(Err(Error::TooLong))?;
    Ok(Sealed { enc, ciphertext })
}

/// Decrypts a message, given the secret that its `enc` decapsulates to.
pub fn open(
    suite: Suite,
    secret: &SharedSecret,
    info: &[u8],
    aad: &[u8],
    ciphertext: &[u8],
) -> Result<Zeroizing<Vec<u8>>, OpenError> {
    let (key, nonce) = key_schedule(suite, secret, info);
    let mut plaintext = Zeroizing::new(ciphertext.to_vec());
    let opened = key.open_in_place(nonce, Aad::from(aad), &mut plaintext);
    let len = opened.or(Err(OpenError))?.len();
    plaintext.truncate(len);
    Ok(plaintext)
}

/// RFC 9180, section 5.1, with no pre-shared key. The first message's nonce is the base nonce.
fn key_schedule(suite: Suite, shared_secret: &SharedSecret, info: &[u8]) -> (LessSafeKey, Nonce) {
    let kdf = LabeledKdf {
        hkdf: suite.kdf().algorithm(),
        suite_id: suite.id(),
    };
    let psk_id_hash = kdf.extract(b"", b"psk_id_hash", b"");
    let info_hash = kdf.extract(b"", b"info_hash", info);
    let context = [&[MODE_BASE], psk_id_hash.as_ref(), info_hash.as_ref()].concat();
    let secret = kdf.extract(shared_secret.as_ref(), b"secret", b"");
    let secret = hkdf::Prk::new_less_safe(kdf.hkdf, secret.as_ref());

    let aead = suite.aead().algorithm();
    let mut key = Zeroizing::new(vec![0; aead.key_len()]);
    let mut nonce = [0; NONCE_LEN];
    kdf.expand(&secret, b"key", &context, &mut key);
    kdf.expand(&secret, b"base_nonce", &context, &mut nonce);
    let key = UnboundKey::new(aead, &key).expect("the key has the cipher's length");
    (LessSafeKey::new(key), Nonce::assume_unique_for_key(nonce))
}

/// `LabeledExtract` and `LabeledExpand` of RFC 9180, section 4.
struct LabeledKdf {
    hkdf: hkdf::Algorithm,
    suite_id: [u8; Suite::ID_LEN],
}

impl LabeledKdf {
    fn extract(&self, salt: &[u8], label: &[u8], input: &[u8]) -> hmac::Tag {
        let mut mac = hmac::Context::with_key(&hmac::Key::new(self.hkdf.hmac_algorithm(), salt));
        for part in [LABEL_PREFIX, &self.suite_id, label, input] {
            mac.update(part);
        }
        mac.sign()
    }

    fn expand(&self, secret: &hkdf::Prk, label: &[u8], info: &[u8], output: &mut [u8]) {
        let len = (output.len() as u16).to_be_bytes();
        let info = [&len, LABEL_PREFIX, &self.suite_id, label, info];
        secret
            .expand(&info, OutputLen(output.len()))
            .and_then(|expanded| expanded.fill(output))
            .expect("a key or nonce is far below HKDF's length limit");
    }
}

struct OutputLen(usize);

impl hkdf::KeyType for OutputLen {
    fn len(&self) -> usize {
        self.0
    }
}

/// How much longer a ciphertext is than its plaintext, under every [`Aead`].
pub(crate) const TAG_LEN: usize = 16;
const MODE_BASE: u8 = 0;
/// The protocol version, then the fixed start of `suite_id`.
const LABEL_PREFIX: &[u8] = b"HPKE-v1HPKE";
