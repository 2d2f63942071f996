//! X-Wing (draft-connolly-cfrg-xwing-kem): ML-KEM-768 combined with X25519.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use curve25519_dalek::MontgomeryPoint;
use curve25519_dalek::edwards::EdwardsBasepointTable;
use curve25519_dalek::traits::BasepointTable;
use zeroize::Zeroizing;

use super::ml_kem::{self, MlKem};
use crate::buffer::Rows;
use crate::kem::{Kem, Prepared, per_key};
use crate::kernels::curve;
use crate::kernels::hash::{SHA3_256, SHAKE256};
use crate::random::{Replay, draw};
use crate::{Backend, Error, Random, SharedSecret};

pub(crate) static X_WING: XWing<MlKem> = XWing(&ml_kem::ML_KEM_768);
pub(crate) static PORTABLE: XWing<ml_kem::portable::MlKem> = XWing(&ml_kem::portable::ML_KEM_768);

pub(crate) struct XWing<K: 'static>(&'static K);

pub(crate) struct PublicKey<T> {
    ml_kem: T,
    point: [u8; 32],
    used: AtomicBool,
    /// Multiples of the point; `None` if it lies on the twist, which has no Edwards form.
    table: OnceLock<Option<Box<EdwardsBasepointTable>>>,
}

pub(crate) struct PrivateKey<T> {
    ml_kem: T,
    scalar: Zeroizing<[u8; 32]>,
    point: [u8; 32],
}

impl<K: Kem> Kem for XWing<K> {
    type Public = PublicKey<K::Public>;
    type Private = PrivateKey<K::Private>;

    fn generate(&self, _: Backend, random: &mut dyn Random) -> Result<Zeroizing<Vec<u8>>, Error> {
        draw(random, 32)
    }

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<Self::Public, Error> {
        let (lattice, &point) = split(bytes);
        Ok(PublicKey {
            ml_kem: self.0.load_public(backend, lattice)?,
            point,
            used: AtomicBool::new(false),
            table: OnceLock::new(),
        })
    }

    fn load_private(
        &self,
        backend: Backend,
        seed: &[u8],
    ) -> Result<(Self::Private, Option<Vec<u8>>), Error> {
        let expanded = SHAKE256.of(backend, 96, seed);
        let (lattice_seed, scalar) = split(&expanded[0]);
        let (ml_kem, lattice_key) = self.0.load_private(backend, lattice_seed)?;
        let point = curve::times_base(backend, scalar);
        let public_key = lattice_key.map(|key| [&key[..], &point].concat());
        Ok((
            PrivateKey {
                ml_kem,
                scalar: Zeroizing::new(*scalar),
                point,
            },
            public_key,
        ))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        key: &Self::Public,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let coins = draw(random, 64)?;
        let (message, scalar) = split(&coins);
        let (mut ciphertext, lattice_secret) =
            self.0
                .encapsulate(backend, &key.ml_kem, &mut Replay(message))?;
        let ephemeral = curve::times_base(backend, scalar);
        let curve_secret = key.times(backend, scalar);
        ciphertext.extend(ephemeral);
        let secret = combine(backend, 1, |_| {
            [
                lattice_secret.as_bytes(),
                &*curve_secret,
                &ephemeral,
                &key.point,
            ]
        });
        Ok((ciphertext, SharedSecret::new(&secret[0])))
    }

    fn decapsulate(
        &self,
        backend: Backend,
        keys: &[&Self::Private],
        ciphertexts: &[&[u8]],
    ) -> Rows {
        let lattice = per_key(ciphertexts, |ciphertext| split(ciphertext).0);
        let ephemeral = per_key(ciphertexts, |ciphertext| split(ciphertext).1);
        let lattice_secrets =
            self.0
                .decapsulate(backend, &per_key(keys, |key| &key.ml_kem), &lattice);
        let curve_secrets =
            curve::times_each(backend, &per_key(keys, |key| &*key.scalar), &ephemeral);
        combine(backend, keys.len(), |i| {
            [
                &lattice_secrets[i],
                &curve_secrets[i],
                ephemeral[i],
                &keys[i].point,
            ]
        })
    }
}

impl<T> PublicKey<T> {
    /// X25519 of the recipient's point. A table is faster than the ladder but takes a millisecond to make,
    /// so a key that is used only once goes without.
    fn times(&self, backend: Backend, scalar: &[u8; 32]) -> Zeroizing<[u8; 32]> {
        let make_table = || {
            let point = MontgomeryPoint(self.point).to_edwards(0)?;
            Some(Box::new(EdwardsBasepointTable::create(&point)))
        };
        let reused = self.used.swap(true, Ordering::Relaxed);
        match reused.then(|| self.table.get_or_init(make_table)) {
            Some(Some(table)) => {
                let product = Zeroizing::new(table.mul_base_clamped(*scalar));
                Zeroizing::new(product.to_montgomery().0)
            }
            _ => curve::times(backend, scalar, &self.point),
        }
    }
}

impl<T: Prepared> Prepared for PublicKey<T> {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + size_of::<EdwardsBasepointTable>() + self.ml_kem.memory_size()
    }
}

impl<T: Prepared> Prepared for PrivateKey<T> {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.ml_kem.memory_size()
    }
}

fn combine<'a>(backend: Backend, count: usize, parts: impl Fn(usize) -> [&'a [u8]; 4]) -> Rows {
    SHA3_256.each(backend, count, 32, |i| {
        let [lattice_secret, curve_secret, ephemeral, recipient] = parts(i);
        [lattice_secret, curve_secret, ephemeral, recipient, LABEL]
    })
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
            let key = PORTABLE.load_public(Backend::PORTABLE, &encoded).unwrap();
            for scalar in [bytes(), bytes(), [0xff; 32]] {
                let product = key.times(Backend::detect(), &scalar);
                assert_eq!(*product, x25519_dalek::x25519(scalar, point));
            }
            tables += key.table.get().unwrap().iter().count();
        }
        assert!((11..18).contains(&tables), "{tables}");
    }
}
