//! age's own post-quantum stanza: a file key in an HPKE message to an X-Wing key.

use age_core::format::{FILE_KEY_BYTES, FileKey, Stanza};
use age_core::secrecy::ExposeSecret;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use kemd_proto::client::{Aead, Algorithm, Error, Kdf, Recipient};
use kemd_proto::v1;

pub(crate) fn seal(recipient: &Recipient, file_key: &FileKey) -> Result<Stanza, Error> {
    let sealed = recipient.seal_hpke(KDF, AEAD, INFO, b"", file_key.expose_secret())?;
    Ok(Stanza {
        tag: TAG.into(),
        args: vec![BASE64_STANDARD_NO_PAD.encode(sealed.enc)],
        body: sealed.ciphertext,
    })
}

/// What Open needs, but for the version. `None` for a stanza of another type.
pub(crate) fn parse(stanza: &Stanza) -> Option<Result<v1::OpenItem, &'static str>> {
    let read = || {
        let [enc] = &stanza.args[..] else {
            return Err("an mlkem768x25519 stanza must have one argument");
        };
        let enc = (BASE64_STANDARD_NO_PAD.decode(enc).ok())
            .filter(|enc| enc.len() == Algorithm::XWing.info().ciphertext_len)
            .ok_or("an mlkem768x25519 stanza's argument must be 1,120 bytes in base64")?;
        if stanza.body.len() != FILE_KEY_BYTES + TAG_LEN {
            return Err("an mlkem768x25519 stanza's body must have 32 bytes");
        }
        Ok(v1::OpenItem {
            enc: enc.into(),
            ciphertext: stanza.body.clone().into(),
            info: INFO.into(),
            kdf: KDF.name().into(),
            aead: AEAD.name().into(),
            ..Default::default()
        })
    };
    (stanza.tag == TAG).then(read)
}

const TAG: &str = "mlkem768x25519";
const INFO: &[u8] = b"age-encryption.org/mlkem768x25519";
const KDF: Kdf = Kdf::HkdfSha256;
const AEAD: Aead = Aead::ChaCha20Poly1305;
const TAG_LEN: usize = 16;
