//! X-Wing (draft-connolly-cfrg-xwing-kem): ML-KEM-768 combined with X25519.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use curve25519_dalek::MontgomeryPoint;
use curve25519_dalek::edwards::EdwardsBasepointTable;
use curve25519_dalek::traits::BasepointTable;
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
    used: AtomicBool,
    /// Multiples of the point; `None` if it lies on the twist, which has no Edwards form.
    table: OnceLock<Option<Box<EdwardsBasepointTable>>>,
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
            used: AtomicBool::new(false),
            table: OnceLock::new(),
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
        let curve_secret = Zeroizing::new(key.times(scalar));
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

impl PublicKey {
    /// X25519 of the recipient's point. A table triples its speed but takes a millisecond to make,
    /// so a key that is used only once goes without.
    fn times(&self, scalar: [u8; 32]) -> [u8; 32] {
        let make_table = || {
            let point = MontgomeryPoint(self.point).to_edwards(0)?;
            Some(Box::new(EdwardsBasepointTable::create(&point)))
        };
        let reused = self.used.swap(true, Ordering::Relaxed);
        match reused.then(|| self.table.get_or_init(make_table)) {
            Some(Some(table)) => {
                Zeroizing::new(table.mul_base_clamped(scalar))
                    .to_montgomery()
                    .0
            }
            _ => x25519(scalar, self.point),
        }
    }
}

impl Prepared for PublicKey {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + size_of::<EdwardsBasepointTable>() + self.ml_kem.memory_size()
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

#[cfg(test)]
mod tests {
    use curve25519_dalek::constants::EIGHT_TORSION;

    use super::*;
    use crate::testing::Seeded;

    #[test]
    fn the_table_agrees_with_the_ladder_on_every_kind_of_point() {
        let mut random = Seeded(9);
        let mut bytes = || std::array::from_fn(|_| random.below(256) as u8);
        // Random points are on the twist half of the time, and otherwise mostly of mixed order.
        let mut points: Vec<[u8; 32]> = (0..8).map(|_| bytes()).collect();
        points.extend(EIGHT_TORSION.map(|point| point.to_montgomery().0));
        // -1, 0 and 1 modulo 2²⁵⁵ - 19, with the unused bit set.
        points.extend(
            [0xec, 0xed, 0xee].map(|low| std::array::from_fn(|i| if i == 0 { low } else { 0xff })),
        );

        let mut tables = 0;
        for point in points {
            let encoded = [&[0; 1184][..], &point].concat();
            let key = XWing.load_public(Backend::detect(), &encoded).unwrap();
            for scalar in [bytes(), bytes(), [0xff; 32]] {
                assert_eq!(key.times(scalar), x25519(scalar, point));
            }
            tables += key.table.get().unwrap().iter().count();
        }
        assert!((11..18).contains(&tables), "{tables}");
    }
}
