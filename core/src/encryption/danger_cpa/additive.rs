//! Additively homomorphic Lizard (section 6.3 of the submission): the sum of ciphertexts decrypts to
//! the XOR of their 256-bit messages. Like all of [`danger_cpa`](super), it is unsafe against chosen
//! ciphertexts.
//!
//! Noise grows with each addition, so a ciphertext starts with a byte that counts them.

use super::packed::Packed;
use super::sets::ADDITIVE;
use crate::buffer::Rows;
use crate::encryption::{Parameters, Pke};
use crate::kem::{AnyKem, Prepared};
use crate::{Backend, Error, Random};

/// The additions that one ciphertext may have behind it.
pub const BUDGET: u8 = 100;

/// Marks the keys of additively homomorphic encryption.
#[derive(Debug)]
pub enum Additive {}

/// The submission's one parameter set, in the KEM's encodings.
pub fn parameters() -> Parameters<Additive> {
    Parameters::of_lizard(
        "additive",
        "lizard-additive",
        &ADDITIVE,
        &Counted(&ADDITIVE),
    )
}

/// The same set at the submission's sizes: a seed stands for A, which leaves a public key of 524 kB,
/// and a ciphertext takes 1,876 bytes after its count.
pub fn parameters_packed() -> Parameters<Additive> {
    Parameters::of_lizard(
        "additive",
        "lizard-additive-packed",
        PACKED.0,
        &Counted(&PACKED),
    )
}

/// Adds two ciphertexts made for one key, packed or not, unless that would overspend the [`BUDGET`].
pub fn add(a: &[u8], b: &[u8]) -> Result<Vec<u8>, Error> {
    let spent = within_budget(count(form_of(a), a)? + count(form_of(a), b)? + 1)?;
    let sum = match a.len() == parameters_packed().ciphertext_len() {
        true => PACKED.pack(&add_entries(
            &PACKED.unpack(&a[1..]),
            &PACKED.unpack(&b[1..]),
        )),
        false => add_entries(&a[1..], &b[1..]),
    };
    Ok([&[spent], &sum[..]].concat())
}

/// The additions behind a ciphertext, packed or not: 0 for a fresh one.
pub fn additions(ciphertext: &[u8]) -> Result<u8, Error> {
    count(form_of(ciphertext), ciphertext)
}

fn add_entries(a: &[u8], b: &[u8]) -> Vec<u8> {
    let entries = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let sums = entries.map(|(&a, &b)| u16::from_be_bytes(a).wrapping_add(u16::from_be_bytes(b)));
    sums.flat_map(u16::to_be_bytes).collect()
}

/// The form whose length is nearer, so that a damaged ciphertext is refused under its own name.
fn form_of(ciphertext: &[u8]) -> Parameters<Additive> {
    let distance = |form: Parameters<Additive>| form.ciphertext_len().abs_diff(ciphertext.len());
    std::cmp::min_by_key(parameters(), parameters_packed(), |&form| distance(form))
}

fn count(form: Parameters<Additive>, ciphertext: &[u8]) -> Result<u8, Error> {
    form.check("ciphertext", form.ciphertext_len(), ciphertext)?;
    within_budget(ciphertext[0])
}

fn within_budget(spent: u8) -> Result<u8, Error> {
    (spent <= BUDGET)
        .then_some(spent)
        .ok_or(Error::AdditionBudget)
}

/// A scheme with the count in front of its ciphertexts.
struct Counted(&'static dyn Pke);

impl Pke for Counted {
    fn keys(&self) -> &dyn AnyKem {
        self.0.keys()
    }

    fn message_len(&self) -> usize {
        self.0.message_len()
    }

    fn ciphertext_len(&self) -> usize {
        1 + self.0.ciphertext_len()
    }

    fn encrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        message: &Rows,
        random: &mut dyn Random,
    ) -> Result<Vec<u8>, Error> {
        Ok([vec![0], self.0.encrypt(backend, key, message, random)?].concat())
    }

    fn decrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        ciphertext: &[u8],
    ) -> Result<Rows, Error> {
        within_budget(ciphertext[0])?;
        self.0.decrypt(backend, key, &ciphertext[1..])
    }
}

const PACKED: Packed = Packed(&ADDITIVE.seeded());
