//! Fixed-weight ternary vectors, built as bitmaps in registers.
//!
//! A variable shift by `position − 32·word` gives zero in every word but the right one, so setting
//! a secret bit touches all of a bitmap and needs no comparison.

use std::arch::x86_64::*;

use super::bits::bit_difference;
use super::vector::{load, opaque, store};
use crate::{NEGATIVE, SKIP, Sampled, WALK_BLOCK};

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(crate) fn fixed_weight(candidates: &[u16], weight: usize, out: &mut [i16]) -> Sampled {
    match out.len() {
        256 => in_order::<1>(candidates, weight, out),
        512 => in_order::<2>(candidates, weight, out),
        1024 => in_order::<4>(candidates, weight, out),
        2048 => in_order::<8>(candidates, weight, out),
        n => panic!("no sampler of dimension {n}"),
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(crate) fn fixed_weight_walk(
    candidates: &[u16],
    restart: usize,
    weight: usize,
    out: &mut [i16],
) {
    assert!(candidates.len() % WALK_BLOCK == 1 && restart.is_multiple_of(WALK_BLOCK));
    match out.len() {
        256 => walk::<1>(candidates, restart, weight, out),
        512 => walk::<2>(candidates, restart, weight, out),
        1024 => walk::<4>(candidates, restart, weight, out),
        n => panic!("no sampler of dimension {n}"),
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
fn in_order<const V: usize>(candidates: &[u16], weight: usize, out: &mut [i16]) -> Sampled {
    // The first `weight` candidates cannot overshoot, so they need no counting.
    let (head, tail) = candidates.split_at(weight);
    let mut all = Ternary::<V>::new();
    for &candidate in head {
        all.insert(candidate);
    }

    // The rest go in regardless, which keeps the count off the critical path. `kept` stops
    // following once enough are placed.
    let mut kept = all.support;
    let (mut used, mut missing) = (weight as u32, weight as u32 - all.weight());
    for &candidate in tail {
        let wanted = opaque(is_nonzero(missing));
        let fresh = all.insert(candidate);
        let unchanged = _mm256_movemask_epi8(_mm256_cmpeq_epi32(fresh, _mm256_setzero_si256()));
        let follow = _mm256_set1_epi32(wanted.wrapping_neg() as i32);
        for (kept, &support) in kept.iter_mut().zip(&all.support) {
            *kept = _mm256_or_si256(*kept, _mm256_and_si256(support, follow));
        }
        used += wanted;
        missing -= wanted & is_nonzero(!unchanged as u32);
    }
    Ternary {
        support: kept,
        ..all
    }
    .write(out);
    Sampled { used, missing }
}

/// Each step of a walk depends on the one before, and a trip from vector registers to scalar ones
/// and back is slow. So the bitmap is consulted once for a block of candidates, and collisions
/// within the block are settled from comparisons that do not depend on the walk.
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn walk<const V: usize>(candidates: &[u16], restart: usize, weight: usize, out: &mut [i16]) {
    let mut vector = Ternary::<V>::new();
    let mut missing = weight as u32;
    // Masks: whether the walk arrives at this candidate, at the next, or at the one after.
    let mut arrives = [!0, 0, 0];
    for (index, block) in candidates.windows(16).step_by(WALK_BLOCK).enumerate() {
        if index * WALK_BLOCK == restart {
            arrives = [!0, 0, 0];
        }
        let positions = _mm256_slli_epi16::<1>(load(block));
        let mut taken = vector.taken(load(block));
        unroll!(triple in [0, 1, 2, 3, 4] {
            // An acceptance steps over two candidates, so a triple holds at most one.
            let (mut chosen, mut any) = (0, 0);
            unroll!(within in [0, 1, 2] {
                let at = 3 * triple + within;
                let refused = arrives[0] & opaque(((taken << (30 - 2 * at)) as i32 >> 31) as u32);
                let accepted = arrives[0] ^ refused;
                if at + 3 < WALK_BLOCK {
                    let position = _mm256_slli_epi16::<1>(_mm256_set1_epi16(block[at] as i16));
                    taken |= arrives[0] & _mm256_movemask_epi8(_mm256_cmpeq_epi16(positions, position)) as u32;
                }
                arrives = [arrives[1], arrives[2] | refused, accepted];
                chosen |= accepted & u32::from(block[at]);
                any |= accepted;
            });
            let placed = any & opaque((missing.wrapping_neg() as i32 >> 31) as u32);
            missing = missing.wrapping_add(placed);
            vector.insert(chosen as u16 | (SKIP & !placed as u16));
        });
    }
    vector.write(out);
}

/// A vector of 256·`V` entries. A sign counts only where the support is set.
#[derive(Clone, Copy)]
struct Ternary<const V: usize> {
    support: [__m256i; V],
    negative: [__m256i; V],
}

impl<const V: usize> Ternary<V> {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new() -> Self {
        Self {
            support: [_mm256_setzero_si256(); V],
            negative: [_mm256_setzero_si256(); V],
        }
    }

    /// Places a candidate unless its position is taken. The result is non-zero if it was placed.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn insert(&mut self, candidate: u16) -> __m256i {
        let candidate = _mm256_set1_epi16(candidate as i16);
        let sign = _mm256_srai_epi32::<31>(candidate);
        let position = _mm256_and_si256(candidate, _mm256_set1_epi32((!NEGATIVE).into()));
        let mut shift = _mm256_sub_epi32(
            position,
            _mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224),
        );
        let mut placed = _mm256_setzero_si256();
        for (support, negative) in self.support.iter_mut().zip(&mut self.negative) {
            let bit = _mm256_sllv_epi32(_mm256_set1_epi32(1), shift);
            let fresh = _mm256_andnot_si256(*support, bit);
            *support = _mm256_or_si256(*support, bit);
            *negative = _mm256_or_si256(*negative, _mm256_and_si256(fresh, sign));
            placed = _mm256_or_si256(placed, fresh);
            shift = _mm256_sub_epi32(shift, _mm256_set1_epi32(256));
        }
        placed
    }

    /// Bit 2i + 1 says whether the i-th of 16 candidates would be refused. `V` is at most 4.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn taken(&self, candidates: __m256i) -> u32 {
        // For the candidate in the low half of each 32-bit lane, its bit at the top of the lane.
        let look_up = |candidates| {
            let index = _mm256_srli_epi32::<5>(candidates);
            let word = |v: usize| {
                _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(self.support[v % V], index))
            };
            let bit_8 = _mm256_castsi256_ps(_mm256_slli_epi32::<23>(candidates));
            let bit_9 = _mm256_castsi256_ps(_mm256_slli_epi32::<22>(candidates));
            let mut words = _mm256_blendv_ps(word(0), word(1), bit_8);
            if V > 2 {
                words = _mm256_blendv_ps(words, _mm256_blendv_ps(word(2), word(3), bit_8), bit_9);
            }
            let to_top = _mm256_andnot_si256(candidates, _mm256_set1_epi32(31));
            _mm256_sllv_epi32(_mm256_castps_si256(words), to_top)
        };
        let even = _mm256_srli_epi32::<16>(look_up(candidates));
        let odd = look_up(_mm256_srli_epi32::<16>(candidates));
        let skipped = _mm256_slli_epi16::<{ SKIP.leading_zeros() as i32 }>(candidates);
        _mm256_movemask_epi8(_mm256_or_si256(
            _mm256_blend_epi16::<0xaa>(even, odd),
            skipped,
        )) as u32
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn weight(&self) -> u32 {
        let mut words = [[0u64; 4]; V];
        for (words, &support) in words.iter_mut().zip(&self.support) {
            store(words, support);
        }
        words
            .as_flattened()
            .iter()
            .map(|word| word.count_ones())
            .sum()
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn write(&self, out: &mut [i16]) {
        let (mut plus, mut minus) = ([[0u8; 32]; V], [[0u8; 32]; V]);
        for v in 0..V {
            store(
                &mut plus[v],
                _mm256_andnot_si256(self.negative[v], self.support[v]),
            );
            store(
                &mut minus[v],
                _mm256_and_si256(self.negative[v], self.support[v]),
            );
        }
        bit_difference(plus.as_flattened(), minus.as_flattened(), out);
    }
}

#[inline]
fn is_nonzero(value: u32) -> u32 {
    u32::from(value != 0)
}
