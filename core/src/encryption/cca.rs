//! Lizard.CCA and RLizard.CCA (section 3.4 of the submission). No reference bytes exist, so the
//! format is this crate's own.
//!
//! One step departs from the text, where c3 = H′(δ). Nothing there protects c1 = M ⊕ G(δ), so
//! flipping a bit of c1 flips that bit of the message. Here c3 = H′(δ ‖ c1).

use super::{Parameters, Pke};
use crate::buffer::Rows;
use crate::ct::Mask;
use crate::kem::{AnyKem, Prepared, restore};
use crate::kernels::hash::SHAKE256;
use crate::schemes::lizard::matrix::{self, Matrix};
use crate::schemes::lizard::sampling::Expand;
use crate::schemes::lizard::{Lattice, Lizard, PrivateKey, first_that_expands, ring};
use crate::{Algorithm, Backend, Error, Random};

/// Marks the keys of encryption that is safe against chosen ciphertexts.
#[derive(Debug)]
pub enum Cca {}

/// The set that the submission pairs with a Lizard or RLizard KEM.
pub fn parameters(algorithm: Algorithm) -> Result<Parameters<Cca>, Error> {
    let of_ring = |scheme: &'static dyn Pke| Parameters::like("cca", algorithm, scheme);
    let of_matrix = |scheme: &'static Scheme<Matrix>| {
        Parameters::of_lizard("cca", algorithm.name(), scheme.0, scheme)
    };
    Ok(match algorithm {
        Algorithm::RLizardCat1 => of_ring(&Scheme(&ring::CAT1)),
        Algorithm::RLizardCat3N1024 => of_ring(&Scheme(&ring::CAT3_N1024)),
        Algorithm::RLizardCat3N2048 => of_ring(&Scheme(&ring::CAT3_N2048)),
        Algorithm::RLizardCat5 => of_ring(&Scheme(&ring::CAT5)),
        Algorithm::LizardCat1N536 => of_matrix(&Scheme(&CAT1_N536)),
        Algorithm::LizardCat1N663 => of_matrix(&Scheme(&CAT1_N663)),
        Algorithm::LizardCat3N816 => of_matrix(&Scheme(&CAT3_N816)),
        Algorithm::LizardCat3N952 => of_matrix(&Scheme(&CAT3_N952)),
        Algorithm::LizardCat5N1088 => of_matrix(&Scheme(&CAT5_N1088)),
        Algorithm::LizardCat5N1300 => of_matrix(&Scheme(&CAT5_N1300)),
        _ => return Err(Error::NoSuchEncryption(algorithm)),
    })
}

struct Scheme<L: 'static>(&'static Lizard<L>);

impl<L: Lattice> Scheme<L> {
    /// `text` ⊕ G(δ).
    fn mask(&self, backend: Backend, delta: &Rows, text: &[u8]) -> Rows {
        let mut masked = SHAKE256.each(backend, 1, self.0.k, |_| [b"G", &delta[0]]);
        backend.update(&mut masked[0], text, |pad, byte| pad ^ byte);
        masked
    }

    /// c2 ‖ c3, and whether Expand finished.
    fn seal(&self, backend: Backend, key: &L::Public, delta: &Rows, c1: &[u8]) -> (Rows, Mask) {
        let c3 = SHAKE256.each(backend, 1, self.0.message_len(), |_| [b"H", &delta[0], c1]);
        let (mut sealed, finished) = self.0.encrypt(backend, &[key], delta, delta, c3[0].len());
        sealed[0][self.0.body_len()..].copy_from_slice(&c3[0]);
        (sealed, finished[0])
    }
}

impl<L: Lattice> Pke for Scheme<L> {
    fn keys(&self) -> &dyn AnyKem {
        self.0
    }

    fn message_len(&self) -> usize {
        self.0.k
    }

    fn ciphertext_len(&self) -> usize {
        self.0.k + self.0.body_len() + self.0.message_len()
    }

    fn encrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        message: &Rows,
        random: &mut dyn Random,
    ) -> Result<Vec<u8>, Error> {
        let (_, ciphertext) = first_that_expands(random, self.0.message_len(), |delta| {
            let c1 = self.mask(backend, delta, &message[0]);
            let (sealed, finished) = self.seal(backend, restore(key), delta, &c1[0]);
            ([&c1[0], &sealed[0]].concat(), finished)
        })?;
        Ok(ciphertext)
    }

    fn decrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        ciphertext: &[u8],
    ) -> Result<Rows, Error> {
        let key: &PrivateKey<L> = restore(key);
        let (c1, sealed) = ciphertext.split_at(self.0.k);
        let delta = self.0.decrypt(backend, &[key], &Rows::copy_of(&[sealed]));
        let message = self.mask(backend, &delta, c1);
        let (again, finished) = self.seal(backend, &key.public, &delta, c1);
        // Public: rejection is explicit. All the work is done by now, so every failure looks alike.
        let valid = (finished & Mask::same_bytes(backend, &again[0], sealed)).declassify();
        valid.then_some(message).ok_or(Error::Decryption)
    }
}

/// A KEM set with one vector r, and so a column of S for every bit of δ.
const fn single_row(kem: Lizard<Matrix>) -> Lizard<Matrix> {
    Lizard {
        lattice: Matrix {
            l1: 8 * kem.k,
            l2: 1,
            ..kem.lattice
        },
        expand: Expand {
            vectors: 1,
            words: kem.expand.window,
            ..kem.expand
        },
        ..kem
    }
}

const CAT1_N536: Lizard<Matrix> = single_row(matrix::CAT1_N536);
const CAT1_N663: Lizard<Matrix> = single_row(matrix::CAT1_N663);
const CAT3_N816: Lizard<Matrix> = single_row(matrix::CAT3_N816);
const CAT3_N952: Lizard<Matrix> = single_row(matrix::CAT3_N952);
const CAT5_N1088: Lizard<Matrix> = single_row(matrix::CAT5_N1088);
/// The text gives this set m = 2048 for encryption, though only 1024 for the KEM.
const CAT5_N1300: Lizard<Matrix> = single_row(Lizard {
    lattice: Matrix {
        m: 2048,
        ..matrix::CAT5_N1300.lattice
    },
    expand: matrix::CAT5_N1088.expand,
    ..matrix::CAT5_N1300
});
