//! The key schedule in base mode: RFC 9180, section 5.1, and its form for one-stage KDFs in
//! draft-ietf-hpke-hpke. It runs once for each message, and allocates nothing.

use std::sync::OnceLock;

use aws_lc_rs::aead::NONCE_LEN;
use hmac::digest::{ExtendableOutput, Output};
use hmac::{EagerHash, Hmac, KeyInit, Mac};
use sha2::{Sha256, Sha384, Sha512};
use shake::{Shake128, Shake256};
use turboshake::{TurboShake128, TurboShake256};
use zeroize::{Zeroize, ZeroizeOnDrop};

use super::suite::{Kdf, Suite};

/// The AEAD's key, then the base nonce, which is the first message's nonce.
#[derive(ZeroizeOnDrop)]
pub(super) struct Schedule {
    bytes: [u8; MAX_KEY_LEN + NONCE_LEN],
    key_len: usize,
}

impl Schedule {
    /// `None` if `info` is too long for the suite's KDF.
    pub(super) fn new(suite: Suite, shared_secret: &[u8], info: &[u8]) -> Option<Self> {
        static SHA256: Hkdf<Sha256> = Hkdf::new();
        static SHA384: Hkdf<Sha384> = Hkdf::new();
        static SHA512: Hkdf<Sha512> = Hkdf::new();

        let key_len = suite.aead().algorithm().key_len();
        let mut schedule = Self {
            bytes: [0; _],
            key_len,
        };
        let out = &mut schedule.bytes[..key_len + NONCE_LEN];
        match suite.kdf() {
            Kdf::HkdfSha256 => SHA256.two_stage(suite, shared_secret, info, out),
            Kdf::HkdfSha384 => SHA384.two_stage(suite, shared_secret, info, out),
            Kdf::HkdfSha512 => SHA512.two_stage(suite, shared_secret, info, out),
            Kdf::Shake128 => one_stage::<Shake128, 32>(suite, shared_secret, info, out)?,
            Kdf::Shake256 => one_stage::<Shake256, 64>(suite, shared_secret, info, out)?,
            Kdf::TurboShake128 => one_stage::<TurboShake128, 32>(suite, shared_secret, info, out)?,
            Kdf::TurboShake256 => one_stage::<TurboShake256, 64>(suite, shared_secret, info, out)?,
        }
        Some(schedule)
    }

    pub(super) fn key(&self) -> &[u8] {
        &self.bytes[..self.key_len]
    }

    pub(super) fn nonce(&self) -> &[u8; NONCE_LEN] {
        let nonce = self.bytes[self.key_len..].first_chunk();
        nonce.expect("there is room for the longest key and a nonce")
    }
}

/// HKDF over one hash, with the values that are the same for every message.
struct Hkdf<H: EagerHash> {
    unsalted: OnceLock<Hmac<H>>,
    psk_id_hashes: [OnceLock<Output<Hmac<H>>>; Suite::PER_KDF],
}

impl<H: EagerHash> Hkdf<H> {
    const fn new() -> Self {
        Self {
            unsalted: OnceLock::new(),
            psk_id_hashes: [const { OnceLock::new() }; _],
        }
    }

    fn two_stage(&self, suite: Suite, shared_secret: &[u8], info: &[u8], out: &mut [u8]) {
        let id = suite.id();
        let extract = |salt, label, ikm| mac::<H>(salt, &[LABEL_PREFIX, &id, label, ikm]);
        let unsalted = self.unsalted.get_or_init(|| keyed(b""));
        let psk_id_hash = self.psk_id_hashes[suite.index_for_kdf()]
            .get_or_init(|| extract(unsalted.clone(), b"psk_id_hash", b""));
        let info_hash = extract(unsalted.clone(), b"info_hash", info);
        let mut secret = extract(keyed(shared_secret), b"secret", b"");
        let expander = keyed(&secret);
        secret.zeroize();

        let (key, nonce) = out.split_at_mut(out.len() - NONCE_LEN);
        for (label, out) in [(&b"key"[..], key), (b"base_nonce", nonce)] {
            // Neither is longer than a hash, so HKDF-Expand is its first block.
            let len = (out.len() as u16).to_be_bytes();
            let parts: [&[u8]; _] = [
                &len,
                LABEL_PREFIX,
                &id,
                label,
                &[MODE_BASE],
                psk_id_hash,
                &info_hash,
                &[1],
            ];
            let mut block = mac::<H>(expander.clone(), &parts);
            out.copy_from_slice(&block[..out.len()]);
            block.zeroize();
        }
    }
}

pub(super) fn keyed<H: EagerHash>(key: &[u8]) -> Hmac<H> {
    Hmac::new_from_slice(key).expect("HMAC takes a key of any length")
}

pub(super) fn mac<H: EagerHash>(mut hmac: Hmac<H>, parts: &[&[u8]]) -> Output<Hmac<H>> {
    parts.iter().for_each(|part| hmac.update(part));
    hmac.finalize().into_bytes()
}

/// The last `NH` bytes would be the exporter's secret, and are not squeezed.
fn one_stage<X: Default + ExtendableOutput, const NH: usize>(
    suite: Suite,
    shared_secret: &[u8],
    info: &[u8],
    out: &mut [u8],
) -> Option<()> {
    derive_secret::<X>(suite.id(), shared_secret, info, out.len() + NH, out)
}

/// The start of `LabeledDerive(secrets, "secret", context, len)`, where `len` is Nk + Nn + Nh.
pub(super) fn derive_secret<X: Default + ExtendableOutput>(
    suite_id: [u8; Suite::ID_LEN],
    shared_secret: &[u8],
    info: &[u8],
    len: usize,
    out: &mut [u8],
) -> Option<()> {
    const LABEL: &[u8] = b"secret";
    /// An empty `psk` or `psk_id`, after its length.
    const EMPTY: &[u8] = &[0, 0];
    let parts: [&[u8]; _] = [
        EMPTY,
        &length(shared_secret.len())?,
        shared_secret,
        LABEL_PREFIX,
        &suite_id,
        &length(LABEL.len())?,
        LABEL,
        &length(len)?,
        &[MODE_BASE],
        EMPTY,
        &length(info.len())?,
        info,
    ];
    let mut xof = X::default();
    parts.iter().for_each(|part| xof.update(part));
    xof.finalize_xof_into(out);
    Some(())
}

pub(super) fn length(len: usize) -> Option<[u8; 2]> {
    u16::try_from(len).ok().map(u16::to_be_bytes)
}

const MAX_KEY_LEN: usize = 32;
pub(super) const MODE_BASE: u8 = 0;
/// The protocol version, then the fixed start of `suite_id`.
pub(super) const LABEL_PREFIX: &[u8] = b"HPKE-v1HPKE";
