//! Products in Z\[X\]/(Xⁿ + 1), by number-theoretic transforms modulo 3329 and 769.
//!
//! A vector holds 16 consecutive coefficients, and the transform stops when Xⁿ + 1 has split into
//! n/16 factors X¹⁶ − ζ. So butterflies never cross lanes, both primes can be small enough to need
//! few reductions, and what remains is a 16 × 16 Toeplitz product that `vpmaddwd` does well. The
//! Chinese remainder theorem then recovers the product over the integers.
//!
//! [`Field::NO_OVERFLOW`] proves the bounds at compile time, for every input the contracts allow.

use std::arch::x86_64::*;

use super::field::{Constant, Field};
use super::vector::{broadcast_pair, load, multiply_high, store};
use crate::RING_PRODUCT_BOUND;

type Block = [i16; 16];
/// ζ·f ‖ f for one block f: every row of its Toeplitz matrix is a window of this.
type Toeplitz = [i16; 32];

type Large = Field<3329>;
type Small = Field<769>;

/// Calls a function whose constant parameter is the number of blocks in a polynomial.
macro_rules! for_degree {
    ($n:expr, $function:ident$arguments:tt) => {
        match $n {
            512 => $function::<32>$arguments,
            1024 => $function::<64>$arguments,
            2048 => $function::<128>$arguments,
            n => panic!("no transform of degree {n}"),
        }
    };
}

#[target_feature(enable = "avx2")]
pub(crate) fn ring_operand(coefficients: &[i16], operand: &mut [i16]) {
    for_degree!(coefficients.len(), make_operand(coefficients, operand));
}

#[target_feature(enable = "avx2")]
pub(crate) fn ring_factor(coefficients: &[i16], factor: &mut [i16], scratch: &mut [i16]) {
    for_degree!(
        coefficients.len(),
        make_factor(coefficients, factor, scratch)
    );
}

#[target_feature(enable = "avx2")]
pub(crate) fn ring_product(operand: &[i16], factor: &[i16], modulus: i32, out: &mut [i16]) {
    for_degree!(operand.len() / 2, multiply(operand, factor, modulus, out));
}

#[target_feature(enable = "avx2")]
fn make_operand<const B: usize>(coefficients: &[i16], operand: &mut [i16]) {
    let [large, small] = per_prime_mut::<16, B>(operand);
    // Neighbours change places, so that `vpmaddwd` meets them in the order of a convolution.
    let swap = load::<u8>(&const { swap_neighbours() });
    for ((block, large), small) in coefficients
        .as_chunks::<16>()
        .0
        .iter()
        .zip(&mut *large)
        .zip(&mut *small)
    {
        let swapped = _mm256_shuffle_epi8(load(block), swap);
        store(large, swapped);
        store(small, swapped);
    }
    Large::forward(large);
    Small::forward(small);
}

#[target_feature(enable = "avx2")]
fn make_factor<const B: usize>(coefficients: &[i16], factor: &mut [i16], scratch: &mut [i16]) {
    let [large, small] = per_prime_mut::<16, B>(scratch);
    large.as_flattened_mut().copy_from_slice(coefficients);
    *small = *large;
    let [large_factor, small_factor] = per_prime_mut::<32, B>(factor);
    Large::toeplitz(large, large_factor);
    Small::toeplitz(small, small_factor);
}

#[target_feature(enable = "avx2")]
fn multiply<const B: usize>(operand: &[i16], factor: &[i16], modulus: i32, out: &mut [i16]) {
    let (operand, factor) = (per_prime::<16, B>(operand), per_prime::<32, B>(factor));
    let [large, small] = per_prime_mut::<16, B>(out);
    Large::product(&operand[0], &factor[0], large);
    Small::product(&operand[1], &factor[1], small);

    // x = large + 3329·t. The computed t is congruent to the true one modulo 769, and the two are
    // less than 769 apart, so they are equal.
    const T: i32 = Small::product_bound(Large::SETTLED + Small::SETTLED);
    const { assert!(T + (RING_PRODUCT_BOUND + Large::SETTLED) / 3329 < 769) };
    const { assert!(Large::SETTLED + 3329 % 251 * T < 1 << 15) };
    assert!(modulus == 251 || (1 << 16) % modulus == 0);
    let radix = _mm256_set1_epi16((3329 % modulus) as i16);
    let inverse = const { Small::constant(Small::power(3329, 769 - 2)) };
    for (large, small) in large.iter_mut().zip(small) {
        let t = Small::times(_mm256_sub_epi16(load(small), load(large)), &inverse);
        let x = _mm256_add_epi16(load(large), _mm256_mullo_epi16(t, radix));
        store(large, x);
    }
}

impl<const P: i32> Field<P> {
    #[target_feature(enable = "avx2")]
    fn forward<const B: usize>(blocks: &mut [Block; B]) {
        let () = Self::NO_OVERFLOW;
        Self::split::<B, 8, 1>(blocks);
        match B {
            32 => Self::split::<B, 4, 8>(blocks),
            64 => Self::split::<B, 8, 8>(blocks),
            _ => {
                Self::split::<B, 4, 8>(blocks);
                Self::split::<B, 4, 32>(blocks);
            }
        }
    }

    /// Transforms `blocks` into a factor, scaled to cancel the inverse transform's B and the 2⁻¹⁶
    /// of a Montgomery reduction.
    #[target_feature(enable = "avx2")]
    fn toeplitz<const B: usize>(blocks: &mut [Block; B], factor: &mut [Toeplitz; B]) {
        Self::forward(blocks);
        let scale = const { Self::constant(Self::power(B as i32, P - 2) * (1 << 16)) };
        for (i, (block, rows)) in blocks.iter().zip(factor).enumerate() {
            let f = Self::times(load(block), &scale);
            let wrapped = Self::times(f, &Self::ROOTS[(B + i) / 2]);
            let sign = _mm256_set1_epi16(if i % 2 == 0 { 1 } else { -1 });
            store(rows, Self::reduce(_mm256_sign_epi16(wrapped, sign)));
            store(&mut rows[16..], Self::reduce(f));
        }
    }

    #[target_feature(enable = "avx2")]
    fn product<const B: usize>(operand: &[Block; B], factor: &[Toeplitz; B], out: &mut [Block; B]) {
        for ((x, rows), out) in operand.iter().zip(factor).zip(&mut *out) {
            let (mut even, mut odd) = (_mm256_setzero_si256(), _mm256_setzero_si256());
            unroll!(j in [0, 2, 4, 6, 8, 10, 12, 14] {
                let pair = broadcast_pair(&x[j..]);
                even = _mm256_add_epi32(even, _mm256_madd_epi16(pair, load(&rows[15 - j..])));
                odd = _mm256_add_epi32(odd, _mm256_madd_epi16(pair, load(&rows[16 - j..])));
            });
            let low = _mm256_blend_epi16::<0xaa>(even, _mm256_slli_epi32::<16>(odd));
            let high = _mm256_blend_epi16::<0xaa>(_mm256_srli_epi32::<16>(even), odd);
            let quotient = _mm256_mullo_epi16(low, _mm256_set1_epi16(Self::INVERSE));
            store(out, Self::montgomery(high, quotient));
        }
        match B {
            32 => Self::merge::<B, 4, 8>(out),
            64 => Self::merge::<B, 8, 8>(out),
            _ => {
                Self::merge::<B, 4, 32>(out);
                Self::merge::<B, 4, 8>(out);
            }
        }
        Self::merge::<B, 8, 1>(out);
    }

    /// Splits each of `PARTS` residues into `R` (4 or 8), by Cooley-Tukey butterflies.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn split<const B: usize, const R: usize, const PARTS: usize>(blocks: &mut [Block; B]) {
        Self::pass::<B, R, PARTS>(blocks, |v, node| {
            unroll!(level in [0, 1, 2] {
                unroll!(butterfly in [0, 1, 2, 3] {
                    if let Some((i, j, node)) = wiring::<R>(node, level, butterfly) {
                        let t = Self::times(v[j], &Self::ROOTS[node]);
                        (v[i], v[j]) = (_mm256_add_epi16(v[i], t), _mm256_sub_epi16(v[i], t));
                    }
                });
            });
            if Self::IS_LARGE && R * PARTS == B {
                for v in v {
                    *v = Self::reduce(*v);
                }
            }
        });
    }

    /// Undoes [`Self::split`] but for a factor `R`, by Gentleman-Sande butterflies.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn merge<const B: usize, const R: usize, const PARTS: usize>(blocks: &mut [Block; B]) {
        Self::pass::<B, R, PARTS>(blocks, |v, node| {
            unroll!(level in [2, 1, 0] {
                unroll!(butterfly in [0, 1, 2, 3] {
                    if let Some((i, j, node)) = wiring::<R>(node, level, butterfly) {
                        let difference = _mm256_sub_epi16(v[i], v[j]);
                        v[i] = _mm256_add_epi16(v[i], v[j]);
                        v[j] = Self::times(difference, &Self::INVERSE_ROOTS[node]);
                    }
                });
            });
            // v[0] is a sum of all the inputs, and the rest of the first half sums 2 or 4 products.
            for v in &mut v[..if Self::IS_LARGE { R / 2 } else { 1 }] {
                *v = Self::reduce(*v);
            }
        });
    }

    /// Applies `step` to each set of `R` blocks that two or three levels of butterflies connect.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn pass<const B: usize, const R: usize, const PARTS: usize>(
        blocks: &mut [Block; B],
        step: impl Fn(&mut [__m256i; R], usize),
    ) {
        let stride = B / PARTS / R;
        for part in 0..PARTS {
            let blocks = &mut blocks[part * R * stride..][..R * stride];
            for first in 0..stride {
                let mut v = [_mm256_setzero_si256(); R];
                for i in 0..R {
                    v[i] = load(&blocks[first + i * stride]);
                }
                step(&mut v, PARTS + part);
                for i in 0..R {
                    store(&mut blocks[first + i * stride], v[i]);
                }
            }
        }
    }

    /// x·w, within ±`product_bound(|x|)`.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn times(x: __m256i, [w, w_over_p]: &Constant) -> __m256i {
        Self::montgomery(
            multiply_high(x, broadcast_pair(w)),
            _mm256_mullo_epi16(x, broadcast_pair(w_over_p)),
        )
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn montgomery(high: __m256i, quotient: __m256i) -> __m256i {
        _mm256_sub_epi16(high, multiply_high(quotient, _mm256_set1_epi16(P as i16)))
    }

    /// x, within ±`reduced_bound(|x|)`.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn reduce(x: __m256i) -> __m256i {
        let quotient = _mm256_mulhrs_epi16(x, _mm256_set1_epi16(Self::RECIPROCAL as i16));
        _mm256_sub_epi16(x, _mm256_mullo_epi16(quotient, _mm256_set1_epi16(P as i16)))
    }

    const IS_LARGE: bool = P > 1 << 10;
    /// Bounds what goes into and comes out of every [`Self::merge`].
    const SETTLED: i32 = if Self::IS_LARGE { 2600 } else { 1800 };

    const NO_OVERFLOW: () = {
        let (mut operand, mut level) = (2048, 0);
        while level < 7 {
            (operand, level) = (operand + Self::product_bound(operand), level + 1);
        }
        assert!(operand < 1 << 15);
        if Self::IS_LARGE {
            operand = Self::reduced_bound(operand);
        }
        let factor = Self::reduced_bound(Self::product_bound(1 << 15));
        let settled = Self::SETTLED;
        assert!(16 * operand * factor / (1 << 16) + P / 2 + 2 <= settled);

        assert!(8 * settled < 1 << 15);
        assert!(Self::reduced_bound(8 * settled) <= settled);
        assert!(Self::product_bound(8 * settled) <= settled);
        assert!(Self::IS_LARGE || 4 * Self::product_bound(4 * settled) <= settled);
    };
}

/// The two ends of a butterfly among `R` values and the node whose root it uses, if it exists.
#[inline]
const fn wiring<const R: usize>(
    node: usize,
    level: usize,
    butterfly: usize,
) -> Option<(usize, usize, usize)> {
    let distance = R >> (level + 1);
    if distance == 0 || butterfly >= R / 2 {
        return None;
    }
    let group = butterfly / distance;
    let first = butterfly + group * distance;
    Some((first, first + distance, (node << level) + group))
}

const fn swap_neighbours() -> [u8; 32] {
    let (mut order, mut i) = ([0; 32], 0);
    while i < 32 {
        order[i] = i as u8 ^ 2;
        i += 1;
    }
    order
}

fn per_prime<const W: usize, const B: usize>(values: &[i16]) -> &[[[i16; W]; B]; 2] {
    values
        .as_chunks()
        .0
        .as_chunks()
        .0
        .try_into()
        .expect(LENGTHS)
}

fn per_prime_mut<const W: usize, const B: usize>(values: &mut [i16]) -> &mut [[[i16; W]; B]; 2] {
    values
        .as_chunks_mut()
        .0
        .as_chunks_mut()
        .0
        .try_into()
        .expect(LENGTHS)
}

const LENGTHS: &str = "buffers are sized for the degree";
