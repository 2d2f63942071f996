//! X-Wing (draft-connolly-cfrg-xwing-kem): ML-KEM-768 combined with X25519.

use x25519_dalek::{StaticSecret, x25519};
use zeroize::Zeroizing;

use super::ml_kem::{self, ML_KEM_768};
use crate::buffer::Rows;
use crate::kem::{Kem, Prepared};
use crate::kernels::hash::{SHA3_256, SHAKE256};
use crate::random::draw;
use crate::{Backend, Error, Random, SharedSecret};

pub(crate) struct XWing;

pub(crate) struct PublicKey {
    ml_kem: ml_kem::PublicKey,
    point: [u8; 32],
}

pub(crate) struct PrivateKey {
    ml_kem: ml_kem::PrivateKey,
    scalar: Zeroizing<[u8; 32]>,
    point: [u8; 32],
}

impl Kem for XWing {
    type Public = PublicKey;
    type Private = PrivateKey;

    fn generate(&self, _: Backend, random: &mut dyn Random) -> Result<Zeroizing<Vec<u8>>, Error> {
        draw(random, 32)
    }

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<PublicKey, Error> {
        let (lattice, &point) = split(bytes);
        Ok(PublicKey {
            ml_kem: ML_KEM_768.load_public(backend, lattice)?,
            point,
        })
    }

    fn load_private(
        &self,
        backend: Backend,
        seed: &[u8],
    ) -> Result<(PrivateKey, Option<Vec<u8>>), Error> {
        let expanded = SHAKE256.of(backend, 96, seed);
        let (lattice_seed, &scalar) = split(&expanded[0]);
        let (ml_kem, _) = ML_KEM_768.load_private(backend, lattice_seed)?;
        let point = times_base(scalar);
        let public_key = [&ml_kem.public_key()[..], &point].concat();
        Ok((
            PrivateKey {
                ml_kem,
                scalar: Zeroizing::new(scalar),
                point,
            },
            Some(public_key),
        ))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        key: &PublicKey,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let coins = draw(random, 64)?;
        let (message, &scalar) = split(&coins);
        let (mut ciphertext, lattice_secret) = key.ml_kem.encapsulate(message);
        let ephemeral = times_base(scalar);
        let curve_secret = Zeroizing::new(x25519(scalar, key.point));
        ciphertext.extend(ephemeral);
        let secret = combine(
            backend,
            [
                lattice_secret.as_bytes(),
                &*curve_secret,
                &ephemeral,
                &key.point,
            ],
        );
        Ok((ciphertext, SharedSecret::new(&secret[0])))
    }

    fn decapsulate(&self, backend: Backend, keys: &[&PrivateKey], ciphertexts: &[&[u8]]) -> Rows {
        Rows::build(keys.len(), 32, |i, secret| {
            let (lattice, ephemeral) = split(ciphertexts[i]);
            let lattice_secret = keys[i].ml_kem.decapsulate(lattice);
            let curve_secret = Zeroizing::new(x25519(*keys[i].scalar, *ephemeral));
            secret.copy_from_slice(
                &combine(
                    backend,
                    [&*lattice_secret, &*curve_secret, ephemeral, &keys[i].point],
                )[0],
            );
        })
    }
}

impl Prepared for PublicKey {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.ml_kem.memory_size()
    }
}

impl Prepared for PrivateKey {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.ml_kem.memory_size()
    }
}

fn combine(
    backend: Backend,
    [lattice_secret, curve_secret, ephemeral, recipient]: [&[u8]; 4],
) -> Rows {
    SHA3_256.each(backend, 1, 32, |_| {
        [lattice_secret, curve_secret, ephemeral, recipient, LABEL]
    })
}

/// X25519 of the base point, from tables rather than by the ladder.
fn times_base(scalar: [u8; 32]) -> [u8; 32] {
    x25519_dalek::PublicKey::from(&StaticSecret::from(scalar)).to_bytes()
}

/// Every X-Wing string is its ML-KEM part followed by 32 bytes for X25519.
fn split(bytes: &[u8]) -> (&[u8], &[u8; 32]) {
    bytes
        .split_last_chunk()
        .expect("lengths are checked before a scheme is called")
}

const LABEL: &[u8] = br"\.//^\";
