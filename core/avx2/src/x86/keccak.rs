//! Keccak-f\[1600\] (FIPS 202), on one state and on four.

use std::arch::x86_64::*;

use super::vector::{load, rotate_left, store, transpose_words};
use crate::Lanes;

/// The 24 rounds, for any type of word. Each round reads one array and writes the other a row at a
/// time, so that few words are live at once.
macro_rules! permute {
    ($state:expr, $spare:expr, $get:expr, $set:expr, $splat:expr, $xor:expr, $and_not:expr, $rotate:expr) => {
        let mut parity = [$splat(0u64); 5];
        unroll!(y in [0, 1, 2, 3, 4] {
            unroll!(x in [0, 1, 2, 3, 4] { parity[x] = $xor(parity[x], $get(&$state[5 * y + x])) });
        });
        for constants in ROUND_CONSTANTS.as_chunks::<2>().0 {
            unroll!(half in [0, 1] {
                let (from, to) = if half == 0 { (&*$state, &mut *$spare) } else { (&*$spare, &mut *$state) };
                let mut theta = parity;
                unroll!(x in [0, 1, 2, 3, 4] {
                    theta[x] = $xor(parity[(x + 4) % 5], $rotate(parity[(x + 1) % 5], 1));
                });
                unroll!(y in [0, 1, 2, 3, 4] {
                    let mut row = theta;
                    unroll!(x in [0, 1, 2, 3, 4] {
                        let column = (x + 3 * y) % 5;
                        let source = 5 * x + column;
                        row[x] = $rotate($xor($get(&from[source]), theta[column]), RHO[source]);
                    });
                    unroll!(x in [0, 1, 2, 3, 4] {
                        let mut word = $xor(row[x], $and_not(row[(x + 1) % 5], row[(x + 2) % 5]));
                        if x + y == 0 {
                            word = $xor(word, $splat(constants[half]));
                        }
                        parity[x] = if y == 0 { word } else { $xor(parity[x], word) };
                        $set(&mut to[5 * y + x], word);
                    });
                });
                // Keeps the state in memory: the register allocator spills it less well.
                std::hint::black_box(to);
            });
        }
    };
}

#[target_feature(enable = "bmi1,bmi2")]
pub(crate) fn keccak(state: &mut [u64; 25]) {
    let spare = &mut [0; 25];
    let (get, set) = (|word: &u64| *word, |word: &mut u64, value| *word = value);
    let (xor, and_not) = (|a: u64, b: u64| a ^ b, |a: u64, b: u64| !a & b);
    permute!(
        state,
        spare,
        get,
        set,
        u64::from,
        xor,
        and_not,
        u64::rotate_left
    );
}

#[target_feature(enable = "avx2")]
pub(crate) fn keccak_x4(states: &mut [Lanes<25>; 2], blocks: [&[u8]; 4]) {
    let [Lanes(states), Lanes(spare)] = states;
    let len = blocks[0].len();
    let blocks = [
        blocks[0],
        &blocks[1][..len],
        &blocks[2][..len],
        &blocks[3][..len],
    ];
    let (fours, rest) = states[..len / 8].as_chunks_mut::<4>();
    for (index, four) in fours.iter_mut().enumerate() {
        let words = transpose_words(blocks, 4 * index);
        unroll!(i in [0, 1, 2, 3] { xor_into(&mut four[i], words[i]) });
    }
    for (index, words) in (4 * fours.len()..).zip(rest) {
        xor_into(words, gather_words(blocks, index));
    }
    let splat = |word: u64| _mm256_set1_epi64x(word as i64);
    permute!(
        states,
        spare,
        load,
        store,
        splat,
        _mm256_xor_si256,
        _mm256_andnot_si256,
        rotate_left
    );
}

#[target_feature(enable = "avx2")]
pub(crate) fn squeeze_x4(states: &Lanes<25>, len: usize, stride: usize, out: &mut [u8]) {
    for (index, words) in states.0[..len / 8].as_chunks::<4>().0.iter().enumerate() {
        let lanes = transpose_words([&words[0][..], &words[1], &words[2], &words[3]], 0);
        for (row, lane) in out.chunks_mut(stride).zip(lanes) {
            store(&mut row[32 * index..], lane);
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn xor_into(words: &mut [u64; 4], input: __m256i) {
    let sum = _mm256_xor_si256(load(words), input);
    store(words, sum);
}

/// Word `index` of four blocks, side by side.
#[inline]
#[target_feature(enable = "avx2")]
fn gather_words(blocks: [&[u8]; 4], index: usize) -> __m256i {
    let word = |lane: usize| i64::from_le_bytes(blocks[lane].as_chunks().0[index]);
    _mm256_setr_epi64x(word(0), word(1), word(2), word(3))
}

/// The rotation of word x + 5y (FIPS 202, algorithm 2).
const RHO: [u32; 25] = {
    let (mut offsets, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// FIPS 202, algorithms 5 and 6.
const ROUND_CONSTANTS: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1u8, 0);
    while step < 7 * 24 {
        constants[step / 7] |= ((register & 1) as u64) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};
