//! Matrix products modulo 2¹⁶, blocked so that the right-hand matrix is read from memory once.

use std::arch::x86_64::*;

use super::vector::{broadcast_pair, load, store};
use crate::PANEL;

/// Rows of a panel taken at a time: 8 KiB, which stays in the first-level cache.
const SLICE: usize = 128;
/// Rows of the left-hand matrix that share one pass over the right-hand one.
const BAND: usize = 16;

#[target_feature(enable = "avx2")]
pub(crate) fn matrix_product(left: &[i16], right: &[i16], depth: usize, out: &mut [i16]) {
    let width = right.len() / depth;
    assert!(left.len().is_multiple_of(4 * depth) && width.is_multiple_of(PANEL));
    assert_eq!(out.len(), left.len() / depth * width);
    let right = right.as_chunks::<PANEL>().0;

    // Each entry is doubled, because only 32-bit broadcasts are free.
    let mut doubled = [[[[0; 2]; SLICE]; 4]; BAND / 4];
    for (left, out) in left.chunks(BAND * depth).zip(out.chunks_mut(BAND * width)) {
        for start in (0..depth).step_by(SLICE) {
            let end = depth.min(start + SLICE);
            for (row, doubled) in left.chunks(depth).zip(doubled.as_flattened_mut()) {
                for (&entry, pair) in row[start..end].iter().zip(doubled) {
                    *pair = [entry; 2];
                }
            }
            for (panel, rows) in right.chunks(depth).enumerate() {
                for (left, out) in doubled.iter().zip(out.chunks_mut(4 * width)) {
                    tile(left, &rows[start..end], &mut out[panel * PANEL..], width);
                }
            }
        }
    }
    doubled = [[[[0; 2]; SLICE]; 4]; BAND / 4];
    std::hint::black_box(&doubled);
}

/// Four rows by one panel, summed in eight registers.
#[inline]
#[target_feature(enable = "avx2")]
fn tile(left: &[[[i16; 2]; SLICE]; 4], right: &[[i16; PANEL]], out: &mut [i16], width: usize) {
    let mut sums = [[_mm256_setzero_si256(); 2]; 4];
    for (k, row) in (0..SLICE).zip(right) {
        let halves = [load(row), load(&row[16..])];
        unroll!(i in [0, 1, 2, 3] {
            let entry = broadcast_pair(&left[i][k]);
            unroll!(half in [0, 1] {
                let product = _mm256_mullo_epi16(halves[half], entry);
                sums[i][half] = _mm256_add_epi16(sums[i][half], product);
            });
        });
    }
    unroll!(i in [0, 1, 2, 3] {
        unroll!(half in [0, 1] {
            let out = &mut out[i * width + 16 * half..];
            let sum = _mm256_add_epi16(load(out), sums[i][half]);
            store(out, sum);
        });
    });
}
