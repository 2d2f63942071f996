//! Fixed-weight ternary vectors, built as bitmaps in registers.
//!
//! A variable shift by `position − 32·word` gives zero in every word but the right one, so setting
//! a secret bit touches all of a bitmap and needs no comparison.

use std::arch::x86_64::*;

use super::bits::bit_difference;
use super::vector::{load_word, opaque, store};
use crate::{NEGATIVE, SKIP, Sampled};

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
    count: usize,
    candidates: &[u16],
    restart: usize,
    weight: usize,
    out: &mut [i16],
) {
    let (len, n) = (candidates.len() / count, out.len() / count);
    assert!(len % 3 == 1 && restart.is_multiple_of(3));
    // A walk is one long chain of dependent steps, so four at once take little longer than one.
    let mut done = 0;
    while done < count {
        let lanes = if count - done >= 4 { 4 } else { 1 };
        let candidates = &candidates[done * len..][..lanes * len];
        let out = &mut out[done * n..][..lanes * n];
        match (n, lanes) {
            (256, 1) => walk::<1, 1>(candidates, restart, weight, out),
            (256, _) => walk::<1, 4>(candidates, restart, weight, out),
            (512, 1) => walk::<2, 1>(candidates, restart, weight, out),
            (512, _) => walk::<2, 4>(candidates, restart, weight, out),
            (1024, 1) => walk::<4, 1>(candidates, restart, weight, out),
            (1024, _) => walk::<4, 4>(candidates, restart, weight, out),
            _ => panic!("no sampler of dimension {n}"),
        }
        done += lanes;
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

/// `L` walks, three candidates a round. A round accepts at most one, so all three can be looked up
/// at once.
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn walk<const V: usize, const L: usize>(
    candidates: &[u16],
    restart: usize,
    weight: usize,
    out: &mut [i16],
) {
    let len = candidates.len() / L;
    let mut vectors = [Ternary::<V>::new(); L];
    let mut missing = [weight as u32; L];
    // One bit for the place in the round where the walk arrives.
    let mut arrival = [1; L];
    for first in (0..len / 3).map(|round| 3 * round) {
        if first == restart {
            arrival = [1; L];
        }
        for lane in 0..L {
            let three = load_word(&candidates[lane * len + first..]) << 16 >> 16;
            let taken = vectors[lane].taken(three);
            let visited = arrival[lane] | (arrival[lane] & taken & 1) << 2;
            let accepted = visited & !taken;
            arrival[lane] = accepted | (visited & taken) >> 1;

            let accepted = accepted & opaque(is_nonzero(missing[lane])).wrapping_neg();
            missing[lane] -= is_nonzero(accepted);
            let choices = three | u64::from(SKIP) << 48;
            vectors[lane].insert((choices >> (16 * (accepted | 8).trailing_zeros())) as u16);
        }
    }
    for (vector, out) in vectors.iter().zip(out.chunks_mut(256 * V)) {
        vector.write(out);
    }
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

    /// One bit for each of four packed candidates that would be refused. `V` is at most 4.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn taken(&self, candidates: u64) -> u32 {
        let candidates = _mm256_cvtepu16_epi32(_mm_cvtsi64_si128(candidates as i64));
        let index = _mm256_srli_epi32::<5>(candidates);
        let word =
            |v: usize| _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(self.support[v % V], index));
        let bit_8 = _mm256_castsi256_ps(_mm256_slli_epi32::<23>(candidates));
        let bit_9 = _mm256_castsi256_ps(_mm256_slli_epi32::<22>(candidates));
        let mut words = _mm256_blendv_ps(word(0), word(1), bit_8);
        if V > 2 {
            words = _mm256_blendv_ps(words, _mm256_blendv_ps(word(2), word(3), bit_8), bit_9);
        }
        let to_top = _mm256_andnot_si256(candidates, _mm256_set1_epi32(31));
        let set = _mm256_sllv_epi32(_mm256_castps_si256(words), to_top);
        let skipped = _mm256_slli_epi32::<{ SKIP.leading_zeros() as i32 + 16 }>(candidates);
        _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_or_si256(set, skipped))) as u32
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
