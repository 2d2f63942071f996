//! X-Wing (draft-connolly-cfrg-xwing-kem): ML-KEM-768 combined with X25519.

use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};
use zeroize::Zeroizing;

use super::ml_kem::{self, ML_KEM_768};
use crate::kem::{Kem, Prepared};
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
        let expanded = Zeroizing::new(libcrux_sha3::shake256::<96>(seed));
        let (lattice_seed, &scalar) = split(&*expanded);
        let (ml_kem, _) = ML_KEM_768.load_private(backend, lattice_seed)?;
        let point = x25519(scalar, X25519_BASEPOINT_BYTES);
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
        _: Backend,
        key: &PublicKey,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let coins = draw(random, 64)?;
        let (message, &scalar) = split(&coins);
        let (mut ciphertext, lattice_secret) = key.ml_kem.encapsulate(message);
        let ephemeral = x25519(scalar, X25519_BASEPOINT_BYTES);
        let curve_secret = Zeroizing::new(x25519(scalar, key.point));
        ciphertext.extend(ephemeral);
        let secret = combine(
            lattice_secret.as_bytes(),
            &curve_secret,
            &ephemeral,
            &key.point,
        );
        Ok((ciphertext, SharedSecret::new(&*secret)))
    }

    fn decapsulate(
        &self,
        _: Backend,
        requests: &[(&PrivateKey, &[u8])],
        emit: &mut dyn FnMut(&[u8]),
    ) {
        for (key, ciphertext) in requests {
            let (lattice, ephemeral) = split(ciphertext);
            let lattice_secret = key.ml_kem.decapsulate(lattice);
            let curve_secret = Zeroizing::new(x25519(*key.scalar, *ephemeral));
            emit(&*combine(
                &*lattice_secret,
                &curve_secret,
                ephemeral,
                &key.point,
            ));
        }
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
    lattice_secret: &[u8],
    curve_secret: &[u8; 32],
    ephemeral: &[u8; 32],
    recipient: &[u8; 32],
) -> Zeroizing<[u8; 32]> {
    let input =
        Zeroizing::new([lattice_secret, curve_secret, ephemeral, recipient, LABEL].concat());
    Zeroizing::new(libcrux_sha3::sha256(&input))
}

/// Every X-Wing string is its ML-KEM part followed by 32 bytes for X25519.
fn split(bytes: &[u8]) -> (&[u8], &[u8; 32]) {
    bytes
        .split_last_chunk()
        .expect("lengths are checked before a scheme is called")
}

const LABEL: &[u8] = br"\.//^\";
