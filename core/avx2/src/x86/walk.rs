//! Fixed-weight sampling in which the next candidate depends on the fate of the last.
//!
//! An acceptance steps over two candidates, so any three in a row hold at most one. All three can
//! then be looked up before the bitmap changes, and it changes once for the three.

use std::arch::x86_64::*;

use super::sampler::Ternary;
use super::vector::{load, opaque};
use crate::{NEGATIVE, SKIP, WALK_BLOCK};

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(crate) fn fixed_weight_walks(
    count: usize,
    candidates: &[u16],
    restart: usize,
    weight: usize,
    out: &mut [i16],
) {
    assert!((candidates.len() / count) % WALK_BLOCK == 1 && restart.is_multiple_of(WALK_BLOCK));
    match out.len() / count {
        256 => walks::<1>(candidates, restart, weight, out),
        512 => walks::<2>(candidates, restart, weight, out),
        1024 => walks::<4>(candidates, restart, weight, out),
        n => panic!("no sampler of dimension {n}"),
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
fn walks<const V: usize>(candidates: &[u16], restart: usize, weight: usize, out: &mut [i16]) {
    let n = 256 * V;
    let len = candidates.len() / (out.len() / n);
    for (candidates, out) in candidates.chunks(8 * len).zip(out.chunks_mut(8 * n)) {
        // Eight lanes take about as long as six walks one after another.
        if out.len() >= 6 * n {
            eight::<V>(candidates, restart, weight, out);
        } else {
            for (candidates, out) in candidates.chunks(len).zip(out.chunks_mut(n)) {
                one::<V>(candidates, restart, weight, out);
            }
        }
    }
}

/// Up to eight walks, one in each lane.
#[target_feature(enable = "avx2")]
fn eight<const V: usize>(candidates: &[u16], restart: usize, weight: usize, out: &mut [i16]) {
    let count = out.len() / (256 * V);
    let len = candidates.len() / count;
    let rows: [&[u16]; 8] = std::array::from_fn(|lane| &candidates[lane % count * len..][..len]);
    let (none, all) = (_mm256_setzero_si256(), _mm256_set1_epi32(-1));
    // Word w of the bitmap of each walk.
    let (mut support, mut negative) = ([[none; 8]; V], [[none; 8]; V]);
    let mut missing = _mm256_set1_epi32(weight as i32);
    let mut arrives = [all, none, none];

    for first in (0..len - 1).step_by(WALK_BLOCK) {
        if first == restart {
            arrives = [all, none, none];
        }
        let mut pairs = [none; 8];
        unroll!(lane in [0, 1, 2, 3, 4, 5, 6, 7] { pairs[lane] = load(&rows[lane][first..]) });
        let mut block = [none; 16];
        for (pair, halves) in transpose(pairs).into_iter().zip(block.as_chunks_mut().0) {
            *halves = [pair, _mm256_srli_epi32::<16>(pair)];
        }
        let mut negatives = [none; WALK_BLOCK / 3];
        for (triple, negative) in block.as_chunks::<3>().0.iter().zip(&mut negatives) {
            let (mut chosen, mut any) = (none, none);
            unroll!(within in [0, 1, 2] {
                let refused = _mm256_and_si256(arrives[0], taken_in_lanes(&support, triple[within]));
                let accepted = _mm256_xor_si256(arrives[0], refused);
                arrives = [arrives[1], _mm256_or_si256(arrives[2], refused), accepted];
                chosen = _mm256_or_si256(chosen, _mm256_and_si256(accepted, triple[within]));
                any = _mm256_or_si256(any, accepted);
            });
            let placed = _mm256_and_si256(any, _mm256_cmpgt_epi32(missing, none));
            missing = _mm256_add_epi32(missing, placed);

            // Only a candidate that was placed as -1 is left with a position in range in `negative`.
            let refusal = _mm256_andnot_si256(placed, _mm256_set1_epi32(SKIP.into()));
            let chosen =
                _mm256_or_si256(_mm256_and_si256(chosen, _mm256_set1_epi32(0xffff)), refusal);
            set_in_lanes(
                &mut support,
                [_mm256_and_si256(
                    chosen,
                    _mm256_set1_epi32((!NEGATIVE).into()),
                )],
            );
            *negative = _mm256_xor_si256(chosen, _mm256_set1_epi32(NEGATIVE.into()));
        }
        set_in_lanes(&mut negative, negatives);
    }

    for v in 0..V {
        (support[v], negative[v]) = (transpose(support[v]), transpose(negative[v]));
    }
    for (lane, out) in out.chunks_mut(256 * V).enumerate() {
        Ternary::<V> {
            support: support.map(|words| words[lane]),
            negative: negative.map(|words| words[lane]),
        }
        .write(out);
    }
}

/// Sets those of `N` positions in each lane that are in range.
#[inline]
#[target_feature(enable = "avx2")]
fn set_in_lanes<const V: usize, const N: usize>(
    bitmap: &mut [[__m256i; 8]; V],
    mut positions: [__m256i; N],
) {
    for word in bitmap.as_flattened_mut() {
        for shift in &mut positions {
            *word = _mm256_or_si256(*word, _mm256_sllv_epi32(_mm256_set1_epi32(1), *shift));
            *shift = _mm256_sub_epi32(*shift, _mm256_set1_epi32(32));
        }
    }
}

/// A mask of the lanes whose candidate, in their low half, would be refused.
#[inline]
#[target_feature(enable = "avx2")]
fn taken_in_lanes<const V: usize>(support: &[[__m256i; 8]; V], candidates: __m256i) -> __m256i {
    // Has the bitmap read from where it lies: the register allocator would copy it about.
    let support = std::hint::black_box(support);
    // Each bit of the position halves the words in the running.
    let pick = |bit: i32, clear, set| {
        let choice =
            _mm256_castsi256_ps(_mm256_sllv_epi32(candidates, _mm256_set1_epi32(31 - bit)));
        _mm256_castps_si256(_mm256_blendv_ps(
            _mm256_castsi256_ps(clear),
            _mm256_castsi256_ps(set),
            choice,
        ))
    };
    let mut words = [_mm256_setzero_si256(); V];
    for (word, w) in words.iter_mut().zip(support) {
        let low = pick(6, pick(5, w[0], w[1]), pick(5, w[2], w[3]));
        *word = pick(7, low, pick(6, pick(5, w[4], w[5]), pick(5, w[6], w[7])));
    }
    let word = match V {
        1 => words[0],
        2 => pick(8, words[0], words[1]),
        _ => pick(9, pick(8, words[0], words[1]), pick(8, words[2], words[3])),
    };
    let set = _mm256_sllv_epi32(word, _mm256_andnot_si256(candidates, _mm256_set1_epi32(31)));
    let skipped = _mm256_slli_epi32::<{ SKIP.leading_zeros() as i32 + 16 }>(candidates);
    _mm256_srai_epi32::<31>(_mm256_or_si256(set, skipped))
}

/// Transposes 8 × 8 32-bit words.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose(rows: [__m256i; 8]) -> [__m256i; 8] {
    let mut v = rows;
    unroll!(i in [0, 1, 2, 3] {
        v[i] = _mm256_permute2x128_si256::<0x20>(rows[i], rows[i + 4]);
        v[i + 4] = _mm256_permute2x128_si256::<0x31>(rows[i], rows[i + 4]);
    });
    // Two perfect shuffles transpose each 4 × 4 quarter.
    for _ in 0..2 {
        let before = v;
        unroll!(i in [0, 1, 2, 3] {
            let first = i / 2 * 4 + i % 2;
            v[2 * i] = _mm256_unpacklo_epi32(before[first], before[first + 2]);
            v[2 * i + 1] = _mm256_unpackhi_epi32(before[first], before[first + 2]);
        });
    }
    v
}

/// One walk, steered by scalar masks. A trip from vector registers to scalar ones and back is slow,
/// so the bitmap is consulted once for a block of candidates, and collisions
/// within the block are settled from comparisons that do not depend on the walk.
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn one<const V: usize>(candidates: &[u16], restart: usize, weight: usize, out: &mut [i16]) {
    let mut vector = Ternary::<V>::new();
    let mut missing = weight as u32;
    // Masks: whether the walk arrives at this candidate, at the next, or at the one after.
    let mut arrives = [!0, 0, 0];
    for (index, block) in candidates.windows(16).step_by(WALK_BLOCK).enumerate() {
        if index * WALK_BLOCK == restart {
            arrives = [!0, 0, 0];
        }
        let positions = _mm256_slli_epi16::<1>(load(block));
        let mut taken = taken(&vector.support, load(block));
        unroll!(triple in [0, 1, 2, 3, 4] {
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

/// Bit 2i + 1 says whether the i-th of 16 candidates would be refused. `V` is at most 4.
#[inline]
#[target_feature(enable = "avx2")]
fn taken<const V: usize>(support: &[__m256i; V], candidates: __m256i) -> u32 {
    // For the candidate in the low half of each 32-bit lane, its bit at the top of the lane.
    let look_up = |candidates| {
        let index = _mm256_srli_epi32::<5>(candidates);
        let word =
            |v: usize| _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(support[v % V], index));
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
