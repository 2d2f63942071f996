//! LAC's binary BCH code: \[511, 340, 41\] over GF(2⁹), shortened to 33 bytes of data.
//!
//! Encoding, syndromes and the root search are linear, so each is a masked sum over every row of a
//! table of constants. No table is ever indexed by data.

use std::array::from_fn;
use std::sync::LazyLock;

use crate::Backend;
use crate::ct::Mask;
use crate::kernels::bits::{self, Vector};

pub(crate) const DATA_LEN: usize = 33;
pub(crate) const WORD_LEN: usize = 56;
/// The number of errors that is always corrected.
pub(crate) const T: usize = 20;

/// Completes a word whose first [`DATA_LEN`] bytes are set.
pub(crate) fn encode(backend: Backend, word: &mut [u8]) {
    let (data, checks) = word.split_at_mut(DATA_LEN);
    checks.copy_from_slice(&parity(backend, data)[..WORD_LEN - DATA_LEN]);
}

/// Corrects the data of `word` into `message`, less its first byte, which LAC never reads.
pub(crate) fn decode(backend: Backend, word: &[u8], message: &mut [u8]) {
    let (data, checks) = word.split_at(DATA_LEN);
    // A word and its remainder modulo g have the same syndromes.
    let mut remainder = parity(backend, data);
    for (remainder, check) in remainder.iter_mut().zip(checks) {
        *remainder ^= check;
    }
    let syndromes = apply(backend, &TABLES.syndromes, &remainder[..24]);
    let locator = backend.vectorized(
        #[inline(always)]
        || berlekamp_massey(syndromes.as_flattened()),
    );
    for ((out, byte), error) in message
        .iter_mut()
        .zip(&data[1..])
        .zip(roots(backend, &locator))
    {
        *out = byte ^ error;
    }
}

/// A polynomial over the field, cut to degree [`T`] and padded to whole vectors.
type Polynomial = [u16; 32];

fn parity(backend: Backend, data: &[u8]) -> [u8; 32] {
    let mut padded = [0; DATA_LEN + 1];
    padded[..DATA_LEN].copy_from_slice(data);
    let [remainder] = apply(backend, &TABLES.parity, &padded);
    to_bytes(remainder)
}

fn apply<const N: usize>(backend: Backend, rows: &[[Vector; N]], input: &[u8]) -> [Vector; N] {
    let selectors = &mut [0; 8 * (DATA_LEN + 1)][..rows.len()];
    bits::masks(backend, input, selectors);
    bits::xor_rows(backend, rows, selectors)
}

/// The error locator Λ, by the inversion-free algorithm for binary codes. `syndromes` runs from
/// S(2T) down to S(1), so that each discrepancy reads a window of it.
#[inline(always)]
fn berlekamp_massey(syndromes: &[u16]) -> Polynomial {
    let mut padded = [0; 2 * T + 32];
    padded[..2 * T].copy_from_slice(&syndromes[..2 * T]);
    let degree_limit: Polynomial = from_fn(|j| if j <= T { !0 } else { 0 });
    let (mut locator, mut shifted): (Polynomial, Polynomial) = ([0; 32], [0; 32]);
    // `shifted` is y·B.
    (locator[0], shifted[1]) = (1, 1);
    // Hidden from the optimiser, which turns a product with a known single bit into a branch.
    let bits = std::hint::black_box(from_fn(|bit| 1 << bit));
    let (mut gamma, mut len) = (1, 0u16);

    for i in 0..T {
        let window = &padded[2 * T - 1 - 2 * i..][..32];
        let mut delta = 0;
        for j in 0..32 {
            delta ^= wide_product(locator[j], window[j], &bits);
        }
        let delta = reduce(delta);
        let grow = Mask::nonzero(delta) & !Mask::less(i as u16, len);

        let mut next_shifted = [0; 34];
        for j in 0..32 {
            next_shifted[j + 2] = grow.select(locator[j], shifted[j]);
            locator[j] = reduce(
                wide_product(locator[j], gamma, &bits) ^ wide_product(shifted[j], delta, &bits),
            ) & degree_limit[j];
        }
        shifted.copy_from_slice(&next_shifted[..32]);
        gamma = grow.select(delta, gamma);
        len = grow.select((2 * i as u16 + 1).wrapping_sub(len), len);
    }
    locator
}

/// One bit for each message bit at which Λ vanishes: all 256 values at once, as nine bit planes.
fn roots(backend: Backend, locator: &Polynomial) -> [u8; 32] {
    let mut values = [[0; 16]; 9];
    // Horner's rule in α, over the bits of the coefficients.
    for bit in (0..9).rev() {
        let selectors: [i16; 32] = from_fn(|j| (locator[j] << (15 - bit)) as i16 >> 15);
        let term = bits::xor_rows(backend, &TABLES.powers, &selectors[..=T]);
        let xor = |a: Vector, b: Vector| from_fn(|i| a[i] ^ b[i]);
        values[3] = xor(values[3], values[8]);
        values = from_fn(|plane| xor(values[(plane + 8) % 9], term[plane]));
    }
    to_bytes(from_fn(|i| {
        !values.iter().fold(0, |any, plane| any | plane[i])
    }))
}

/// A product of field elements, in 16 bits and not yet reduced. `bits` are 1, 2, ..., 128.
#[inline(always)]
fn wide_product(a: u16, b: u16, bits: &[u16; 8]) -> u16 {
    let times_alpha = (a << 1) ^ (a >> 8).wrapping_mul(FIELD);
    let top = times_alpha.wrapping_mul(b >> 1 & bits[7]);
    bits.iter()
        .fold(top, |product, bit| product ^ a.wrapping_mul(b & bit))
}

#[inline(always)]
fn reduce(wide: u16) -> u16 {
    let fold = |x: u16| (x & 0x1ff) ^ (x >> 9) ^ (x >> 9 << 4);
    fold(fold(wide))
}

fn to_bytes(vector: Vector) -> [u8; 32] {
    from_fn(|i| vector[i / 2].to_le_bytes()[i % 2])
}

/// Row i of a table belongs to bit i of its input, counted low bit first within each byte.
struct Tables {
    /// The parity bytes of each data bit.
    parity: Vec<[Vector; 1]>,
    /// S(2T) down to S(1) for each parity bit.
    syndromes: Vec<[Vector; 3]>,
    /// For each degree j, the bit planes of α^(-pj) over the exponents p of the message bits.
    powers: Vec<[Vector; 9]>,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let alpha: Vec<u16> = std::iter::successors(Some(1), |&x| Some(reduce(x << 1)))
        .take(511)
        .collect();
    // The code reads bytes high bit first, from x^(N-1) down. Padding has no exponent.
    let exponent = |bit: usize| (8 * DATA_LEN + PARITY_BITS - 1).checked_sub(bit ^ 7);
    let parity_exponent = |bit: usize| exponent(8 * DATA_LEN + bit);
    let vector = |bit: &dyn Fn(usize) -> bool| -> Vector {
        from_fn(|i| (0..16).fold(0, |lane, k| lane | u16::from(bit(16 * i + k)) << k))
    };

    let generator: [bool; PARITY_BITS] = from_fn(|i| GENERATOR[i / 64] >> (i % 64) & 1 == 1);
    let times_x = |r: &[bool; PARITY_BITS]| {
        Some(from_fn(|i| {
            (i > 0 && r[i - 1]) ^ (r[PARITY_BITS - 1] && generator[i])
        }))
    };
    // x^(171 + k) mod g.
    let remainders: Vec<_> = std::iter::successors(Some(generator), times_x)
        .take(8 * DATA_LEN)
        .collect();

    Tables {
        parity: (0..8 * (DATA_LEN + 1))
            .map(
                |row| match exponent(row).and_then(|p| p.checked_sub(PARITY_BITS)) {
                    Some(k) => [vector(&|bit| {
                        parity_exponent(bit).is_some_and(|p| remainders[k][p])
                    })],
                    None => [[0; 16]],
                },
            )
            .collect(),
        syndromes: (0..8 * 24)
            .map(|row| {
                let syndrome = |j: usize| parity_exponent(row).map_or(0, |p| alpha[p * j % 511]);
                from_fn(|v| from_fn(|i| syndrome((2 * T).saturating_sub(16 * v + i))))
            })
            .collect(),
        powers: (0..=T)
            .map(|j| {
                let power =
                    |bit: usize| exponent(8 + bit).map_or(0, |p| alpha[(511 - p) * j % 511]);
                from_fn(|plane| vector(&|bit| power(bit) >> plane & 1 == 1))
            })
            .collect(),
    }
});

/// x⁹ + x⁴ + 1.
const FIELD: u16 = 0x211;
const PARITY_BITS: usize = 171;
/// g(x), low word first.
const GENERATOR: [u64; 3] = [
    0xbce9_2f42_4116_9fff,
    0x3269_0d90_9ca5_89df,
    0x0000_0878_7b17_194f,
];
