//! Secret export in base mode: RFC 9180, section 5.3, and its form for one-stage KDFs.

use aws_lc_rs::aead::NONCE_LEN;
use hmac::EagerHash;
use hmac::digest::ExtendableOutput;
use kemd_core::{Algorithm, SharedSecret};
use sha2::{Sha256, Sha384, Sha512};
use shake::{Shake128, Shake256};
use turboshake::{TurboShake128, TurboShake256};
use zeroize::{Zeroize, Zeroizing};

use super::schedule::{LABEL_PREFIX, MODE_BASE, derive_secret, keyed, length, mac};
use super::suite::{Aead, Kdf, Suite};
use crate::Error;

/// A suite, as far as exporting needs it. Unlike a [`Suite`], it may have no AEAD.
#[derive(Clone, Copy, Debug)]
pub struct Exporter {
    id: [u8; Suite::ID_LEN],
    kdf: Kdf,
    /// The bytes of key and nonce that a one-stage KDF gives before the exporter's secret.
    skipped: usize,
}

type Secret = Zeroizing<Vec<u8>>;

impl Exporter {
    /// The suite whose AEAD is "export-only", 0xffff.
    pub fn without_aead(algorithm: Algorithm, kdf: Kdf) -> Self {
        let [kem_and_kdf @ .., _, _] = Suite::new(algorithm, kdf, Aead::default()).id();
        let mut id = [0xff; Suite::ID_LEN];
        id[..4].copy_from_slice(&kem_and_kdf);
        Self {
            id,
            kdf,
            skipped: 0,
        }
    }

    /// Derives `len` bytes, from 1 to 8,160, for `context`, given the KEM's shared secret and the
    /// sender's `info`.
    pub fn export(
        self,
        secret: &SharedSecret,
        info: &[u8],
        context: &[u8],
        len: usize,
    ) -> Result<Secret, Error> {
        if !(1..=MAX_LEN).contains(&len) {
            return Err(Error::ExportLength);
        }
        let derive = match self.kdf {
            Kdf::HkdfSha256 => Self::two_stage::<Sha256>,
            Kdf::HkdfSha384 => Self::two_stage::<Sha384>,
            Kdf::HkdfSha512 => Self::two_stage::<Sha512>,
            Kdf::Shake128 => Self::one_stage::<Shake128, 32>,
            Kdf::Shake256 => Self::one_stage::<Shake256, 64>,
            Kdf::TurboShake128 => Self::one_stage::<TurboShake128, 32>,
            Kdf::TurboShake256 => Self::one_stage::<TurboShake256, 64>,
        };
        derive(self, secret.as_ref(), info, context, len).ok_or(Error::InfoTooLong)
    }

    fn two_stage<H: EagerHash>(
        self,
        shared_secret: &[u8],
        info: &[u8],
        context: &[u8],
        len: usize,
    ) -> Option<Secret> {
        let hmac = |key: &[u8], parts: &[&[u8]]| {
            let mut block = mac::<H>(keyed(key), parts);
            let copy = Secret::new(block.to_vec());
            block.zeroize();
            copy
        };
        let extract = |salt, label, ikm| hmac(salt, &[LABEL_PREFIX, &self.id, label, ikm]);
        let expand = |key: &[u8], label: &[u8], info: &[u8], len: usize| {
            let (mut out, mut block) = (Secret::new(Vec::with_capacity(len)), Secret::default());
            let prefix = [&length(len)?, LABEL_PREFIX, &self.id, label].concat();
            for counter in 1..=u8::MAX {
                block = hmac(key, &[&block, &prefix, info, &[counter]]);
                let wanted = block.len().min(len - out.len());
                out.extend_from_slice(&block[..wanted]);
                if out.len() == len {
                    break;
                }
            }
            Some(out)
        };

        let schedule_context = [
            &[MODE_BASE],
            &extract(b"", b"psk_id_hash", b"")[..],
            &extract(b"", b"info_hash", info),
        ]
        .concat();
        let secret = extract(shared_secret, b"secret", b"");
        let exporter_secret = expand(&secret, b"exp", &schedule_context, secret.len())?;
        expand(&exporter_secret, b"sec", context, len)
    }

    fn one_stage<X: Default + ExtendableOutput, const NH: usize>(
        self,
        shared_secret: &[u8],
        info: &[u8],
        context: &[u8],
        len: usize,
    ) -> Option<Secret> {
        const LABEL: &[u8] = b"sec";
        let total = self.skipped + NH;
        let (mut secret, mut out) = (Secret::new(vec![0; total]), Secret::new(vec![0; len]));
        derive_secret::<X>(self.id, shared_secret, info, total, &mut secret)?;

        let mut xof = X::default();
        let parts: [&[u8]; _] = [
            &secret[self.skipped..],
            LABEL_PREFIX,
            &self.id,
            &length(LABEL.len())?,
            LABEL,
            &length(len)?,
            context,
        ];
        parts.iter().for_each(|part| xof.update(part));
        xof.finalize_xof_into(&mut out);
        Some(out)
    }
}

impl From<Suite> for Exporter {
    fn from(suite: Suite) -> Self {
        Self {
            id: suite.id(),
            kdf: suite.kdf(),
            skipped: suite.aead().algorithm().key_len() + NONCE_LEN,
        }
    }
}

/// 255 blocks of the shortest hash.
const MAX_LEN: usize = 255 * 32;
