//! Fixed-weight ternary vectors, built as bitmaps in registers.
//!
//! A variable shift by `position − 32·word` gives zero in every word but the right one, so setting
//! a secret bit touches all of a bitmap and needs no comparison.

use std::arch::x86_64::*;

use super::bits::bit_difference;
use super::vector::{opaque, store};
use crate::{NEGATIVE, Sampled};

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

/// A vector of 256·`V` entries. A sign counts only where the support is set.
pub(super) struct Ternary<const V: usize> {
    pub(super) support: [__m256i; V],
    pub(super) negative: [__m256i; V],
}

impl<const V: usize> Ternary<V> {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn new() -> Self {
        Self {
            support: [_mm256_setzero_si256(); V],
            negative: [_mm256_setzero_si256(); V],
        }
    }

    /// Places a candidate unless its position is taken. The result is non-zero if it was placed.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn insert(&mut self, candidate: u16) -> __m256i {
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
    pub(super) fn write(&self, out: &mut [i16]) {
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
