//! Additively homomorphic Lizard (section 6.3 of the submission): the sum of ciphertexts decrypts to
//! the XOR of their 256-bit messages. Like all of [`danger_cpa`](super), it is unsafe against chosen
//! ciphertexts.
//!
//! Noise grows with each addition, so a ciphertext starts with a byte that counts them.

use crate::buffer::Rows;
use crate::encryption::{Parameters, Pke};
use crate::kem::{AnyKem, Prepared};
use crate::schemes::lizard::matrix::Matrix;
use crate::schemes::lizard::sampling::{Expand, Noise};
use crate::schemes::lizard::{Lizard, Modulus};
use crate::{Backend, Error, Random};

/// The additions that one ciphertext may have behind it.
pub const BUDGET: u8 = 100;

/// Marks the keys of additively homomorphic encryption.
#[derive(Debug)]
pub enum Additive {}

/// The submission's one parameter set.
pub fn parameters() -> Parameters<Additive> {
    Parameters::of_matrix("additive", "lizard-additive", &SET, &Counted)
}

/// Adds two ciphertexts made for one key, unless that would overspend the [`BUDGET`].
pub fn add(a: &[u8], b: &[u8]) -> Result<Vec<u8>, Error> {
    let spent = within_budget(additions(a)? + additions(b)? + 1)?;
    let entries = a[1..].as_chunks().0.iter().zip(b[1..].as_chunks().0);
    let sums = entries.flat_map(|(&a, &b)| {
        u16::from_be_bytes(a)
            .wrapping_add(u16::from_be_bytes(b))
            .to_be_bytes()
    });
    Ok([spent].into_iter().chain(sums).collect())
}

/// The additions behind a ciphertext: 0 for a fresh one.
pub fn additions(ciphertext: &[u8]) -> Result<u8, Error> {
    parameters().check("ciphertext", Counted.ciphertext_len(), ciphertext)?;
    within_budget(ciphertext[0])
}

fn within_budget(spent: u8) -> Result<u8, Error> {
    (spent <= BUDGET)
        .then_some(spent)
        .ok_or(Error::AdditionBudget)
}

struct Counted;

impl Pke for Counted {
    fn keys(&self) -> &dyn AnyKem {
        &SET
    }

    fn message_len(&self) -> usize {
        SET.message_len()
    }

    fn ciphertext_len(&self) -> usize {
        1 + SET.body_len()
    }

    fn encrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        message: &Rows,
        random: &mut dyn Random,
    ) -> Result<Vec<u8>, Error> {
        Ok([vec![0], Pke::encrypt(&SET, backend, key, message, random)?].concat())
    }

    fn decrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        ciphertext: &[u8],
    ) -> Result<Rows, Error> {
        additions(ciphertext)?;
        Pke::decrypt(&SET, backend, key, &ciphertext[1..])
    }
}

const SET: Lizard<Matrix> = Lizard {
    lattice: Matrix {
        m: 1024,
        n: 816,
        l1: 256,
        l2: 1,
        z: 4,
    },
    q: Modulus { bits: 16 },
    // σ = q/(21000·√2π) = 1.245
    noise: Noise {
        range: 1 << 15,
        thresholds: &[10499, 25709, 31488, 32640, 32760],
    },
    expand: Expand {
        m: 1024,
        vectors: 1,
        weight: 136,
        words: 46,
        window: 46,
    },
    k: 0,
};
