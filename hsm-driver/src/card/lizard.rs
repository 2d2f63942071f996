//! A Lizard key from its 64-byte seed, as `rtl/program/lizard.py` has the card make it.
//!
//! The seed gives the random parts, which are replayed to the software's own key generation.

use cshake::CShake256;
use kemd_core::{Algorithm, Backend, DecapsulationKey, Error, Random};
use shake::Shake256;
use shake::digest::{ExtendableOutput, Update, XofReader};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use turboshake::TurboShake128;
use zeroize::Zeroizing;

use super::abilities::{MATRIX, set_of};

type Secret = Zeroizing<Vec<u8>>;

/// The algorithm must be one of a card's Lizard sets.
pub(super) fn derive(algorithm: Algorithm, seed: &[u8]) -> Result<DecapsulationKey, Error> {
    let set = set_of(algorithm).expect("the caller checked the algorithm");
    let mut stream = Shake256::default()
        .chain(seed)
        .chain([set as u8])
        .finalize_xof();
    let mut take = |len| {
        let mut bytes = Zeroizing::new(vec![0; len]);
        stream.read(&mut bytes);
        bytes
    };

    let (a, s, t, noise) = if algorithm == MATRIX {
        let a = matrix_a(&take(SEED_OF_A), |entry| entry.to_le_bytes());
        let s = spread(&take(COLUMNS * VECTORS / 4), |&[coins]| {
            [0, 2, 4, 6].map(|bit| coins >> bit)
        });
        (a.into(), s, take(32), take(B_LEN))
    } else {
        let n = algorithm.info().public_key_len / 4;
        let (a, seed_of_s) = (take(2 * n), take(n / 8));
        let s = ring_s(seed_of_s, RING_WEIGHTS[set as usize]);
        (a, s, take(n / 8), take(2 * n))
    };
    let noise = spread(&noise, |&[low, high]| [low, high, high >> 7, 0]);
    let draws = Zeroizing::new([&a[..], &s, &t, &noise].concat());
    DecapsulationKey::generate(algorithm, Backend::detect(), &mut Replay(&draws))
}

/// The length of a public key as it leaves the card, where a matrix A is only its seed.
pub(super) fn compact_len(algorithm: Algorithm) -> usize {
    match algorithm {
        MATRIX => SEED_OF_A + B_LEN,
        _ => algorithm.info().public_key_len,
    }
}

/// The length of the message that an encapsulation hides.
pub(super) fn message_len(algorithm: Algorithm) -> usize {
    match algorithm {
        MATRIX => VECTORS * VECTORS / 8,
        _ => algorithm.info().public_key_len / 32,
    }
}

/// The ordinary public key, from what left the card.
pub(super) fn expand_public_key(algorithm: Algorithm, compact: &[u8]) -> Vec<u8> {
    match algorithm {
        MATRIX => {
            let (seed, b) = compact.split_at(SEED_OF_A);
            [&matrix_a(seed, |entry| (entry << 5).to_be_bytes()), b].concat()
        }
        _ => compact.into(),
    }
}

/// The part of a public key that the card hashes: of a matrix key, only B.
pub(super) fn hashed_part(algorithm: Algorithm, public_key: &[u8]) -> &[u8] {
    match algorithm {
        MATRIX => &public_key[public_key.len().saturating_sub(B_LEN)..],
        _ => public_key,
    }
}

/// Hands out bytes that were chosen before.
pub(super) struct Replay<'a>(pub(super) &'a [u8]);

impl Random for Replay<'_> {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        let bytes = self.0.split_off(..out.len());
        out.copy_from_slice(bytes.ok_or_else(|| Error::Random("the seed's bytes ran out".into()))?);
        Ok(())
    }
}

/// A, row by row. Its stream runs down strips of four columns, with 12 bits for an 11-bit entry.
fn matrix_a(seed: &[u8], encode: impl Fn(u16) -> [u8; 2]) -> Vec<u8> {
    let mut stream = vec![0; ROWS * COLUMNS * 12 / 8];
    (<TurboShake128>::default().chain(seed)).finalize_xof_into(&mut stream);
    let mut a = vec![[0; 2]; ROWS * COLUMNS];
    for (index, &[low, middle, high]) in stream.as_chunks().0.iter().enumerate() {
        let (strip, row, half) = (index / (2 * ROWS), index / 2 % ROWS, index % 2);
        let pair = u32::from_le_bytes([low, middle, high, 0]);
        let at = row * COLUMNS + 4 * strip + 2 * half;
        a[at] = encode(pair as u16 >> 1 & 0x7ff);
        a[at + 1] = encode((pair >> 13) as u16);
    }
    a.into_flattened()
}

/// The draws that give the s of the scheme's Expand: its first `weight` candidates with distinct
/// positions, each as a position and a sign. Key generation then draws 32 bytes that it never reads.
fn ring_s(mut block: Secret, weight: u16) -> Secret {
    let n = 8 * block.len() as u16;
    // As many words as the heaviest r of the ring takes, and as the card reads.
    let (field_bits, words) = (n.ilog2() + 2, if n == 1024 { 88 } else { 91 });
    let mut terms = Zeroizing::new(vec![[NO_POSITION, 0]; usize::from(weight) + 8]);
    let mut count = 0u16;
    for word in 0..words {
        let place = word % (block.len() / 8);
        if place == 0 {
            block = tuple_hash(&block);
        }
        let word = u64::from_le_bytes(block.as_chunks().0[place]);
        for field in (0..64 / field_bits).map(|index| (word >> (field_bits * index)) as u16) {
            let candidate = [field & (n - 1), field >> (field_bits - 2)];
            let taken = terms.iter().map(|term| term[0].ct_eq(&candidate[0]));
            let is_new = !taken.fold(Choice::from(0), |any, taken| any | taken);
            for (index, term) in (0..weight).zip(terms.iter_mut()) {
                let is_next = is_new & index.ct_eq(&count);
                term[0].conditional_assign(&candidate[0], is_next);
                term[1].conditional_assign(&candidate[1], is_next);
            }
            count = count.wrapping_add(is_new.unwrap_u8().into());
        }
    }
    spread(terms.as_flattened(), |[half]| half.to_le_bytes())
}

/// TupleHash256 (SP 800-185) of a block of 128 or 256 bytes, and of the same length.
fn tuple_hash(block: &[u8]) -> Secret {
    let bits = (8 * block.len() as u16).to_be_bytes();
    let mut sponge = CShake256::new_with_function_name(b"TupleHash", b"");
    for part in [&[2][..], &bits, block, &bits, &[2]] {
        sponge.update(part);
    }
    let mut hash = Zeroizing::new(vec![0; block.len()]);
    sponge.finalize_xof_into(&mut hash);
    hash
}

/// Makes bytes of each group of items, in a buffer that never moves.
fn spread<T, const IN: usize, const OUT: usize>(
    items: &[T],
    bytes_of: impl Fn(&[T; IN]) -> [u8; OUT],
) -> Secret {
    let mut bytes = Zeroizing::new(Vec::with_capacity(items.len() / IN * OUT));
    bytes.extend(items.as_chunks().0.iter().flat_map(bytes_of));
    bytes
}

/// The weight of s, by the set's code.
const RING_WEIGHTS: [u16; 4] = [128, 256, 184, 256];
const NO_POSITION: u16 = u16::MAX;

/// A is `ROWS` × `COLUMNS`, S is `COLUMNS` × `VECTORS`, and B is `ROWS` × `VECTORS`.
const ROWS: usize = 1024;
const COLUMNS: usize = 536;
const VECTORS: usize = 16;
const B_LEN: usize = 2 * ROWS * VECTORS;
const SEED_OF_A: usize = 32;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::card::abilities::{ML_KEM, sets};
    use crate::card::key::public_hash;

    /// A blob holds only a seed, so what a seed derives is a stored format.
    #[test]
    fn a_seed_still_derives_the_same_key() {
        let line = |(algorithm, _)| {
            let key = derive(algorithm, &[0; 64]).unwrap();
            format!(
                "{algorithm} {}\n",
                hex::encode(public_hash(&key.to_bytes()))
            )
        };
        let lizard = sets().filter(|(algorithm, _)| !ML_KEM.contains(algorithm));
        assert_eq!(String::from_iter(lizard.map(line)), PINNED);
    }

    /// SHA3-256 of each whole private key. `rtl_tests` has the card derive the same keys.
    const PINNED: &str = "\
rlizard-cat1 4ed05fd7127a5e271922a1e08c0fa4d2741bceb67811cf62cfb979ff96a87ac4
rlizard-cat3-n1024 34de5b95b84ea6663c473a8a59f22133f6006a01ce7d0a2ec1ffff0a0da259db
rlizard-cat3-n2048 a3b314777a1bf26a78c500c9573ec4ce692cdf86ef7a1fd827f2e9c8a5f9c8fa
rlizard-cat5 2de6da1afbcad427437f466535503cc61bf120f80cc21be67f9a27e31d2a3525
lizard-cat1-n536 c811764a453fe217aa0e62aa38d6a3efbc8c96ba966f60ec68d7fc2c98480b43
";
}
