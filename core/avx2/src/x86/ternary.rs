//! A ternary matrix times a dense one modulo 2¹⁶, without multiplying.
//!
//! Two ternary digits combine two entries x and y of a column into zero or one of eight values:
//! ±x, ±(y − x), ±y and ±(y + x). Those eight fill half a register, so one `vpshufb` selects for
//! eight rows and two columns, in constant time. That is twice the work of a `vpmullw`, and a table
//! serves every row.

use std::arch::x86_64::*;

use super::vector::{load, load_half, store};
use crate::PANEL;

/// Pairs of rows whose tables are held at a time: 8 KiB, which stays in the first-level cache.
const SLICE: usize = 16;
/// Bands of 16 rows that share one pass over the right-hand matrix.
const BANDS: usize = 8;

/// Shuffle controls for one pair of digits in each of 16 rows.
type Selectors = [i16; 16];
/// Table t covers columns t and t + 8 of half t / 8 of a panel.
type Tables = [__m256i; PANEL / 2];

#[target_feature(enable = "avx2")]
pub(crate) fn ternary_product(
    left: &[i16],
    right: &[i16],
    depth: usize,
    out: &mut [i16],
    scratch: &mut [i16],
) {
    let (width, pairs) = (right.len() / depth, depth / 2);
    assert!(
        depth.is_multiple_of(2)
            && left.len().is_multiple_of(16 * depth)
            && width.is_multiple_of(PANEL)
    );
    assert!(out.len() == left.len() / depth * width && 2 * scratch.len() == left.len());
    let selectors = scratch.as_chunks_mut().0;
    for (band, selectors) in left.chunks(16 * depth).zip(selectors.chunks_mut(pairs)) {
        make_selectors(band, selectors);
    }

    let right = right.as_chunks::<{ 2 * PANEL }>().0;
    let mut tables = [[_mm256_setzero_si256(); PANEL / 2]; SLICE];
    for (selectors, out) in selectors
        .chunks(BANDS * pairs)
        .zip(out.chunks_mut(BANDS * 16 * width))
    {
        for (panel, rows) in right.chunks(pairs).enumerate() {
            let mut sums = [[[_mm256_setzero_si256(); 2]; PANEL / 2]; BANDS];
            for (slice, rows) in rows.chunks(SLICE).enumerate() {
                for (rows, tables) in rows.iter().zip(&mut tables) {
                    make_tables(rows, tables);
                }
                for (selectors, sums) in selectors.chunks(pairs).zip(&mut sums) {
                    select_and_add(&tables, &selectors[slice * SLICE..][..rows.len()], sums);
                }
            }
            for (sums, out) in sums.iter().zip(out.chunks_mut(16 * width)) {
                write(sums, &mut out[panel * PANEL..], width);
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn make_selectors(band: &[i16], selectors: &mut [Selectors]) {
    for (i, row) in band.chunks(band.len() / 16).enumerate() {
        for (&[x, y], selectors) in row.as_chunks().0.iter().zip(&mut *selectors) {
            selectors[i % 16] = x.wrapping_add(y.wrapping_mul(3));
        }
    }
    // The first byte of the table entry for each x + 3y from -4 to 4; a top bit selects zero.
    let entries = _mm256_broadcastsi128_si256(load_half::<u8>(&[
        14, 12, 10, 8, 128, 0, 2, 4, 6, 0, 0, 0, 0, 0, 0, 0,
    ]));
    for selectors in selectors {
        let code = _mm256_add_epi16(load(selectors), _mm256_set1_epi16(4));
        let both_bytes =
            _mm256_shuffle_epi8(entries, _mm256_mullo_epi16(code, _mm256_set1_epi16(0x0101)));
        store(
            selectors,
            _mm256_add_epi16(both_bytes, _mm256_set1_epi16(0x0100)),
        );
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn make_tables(rows: &[i16; 2 * PANEL], tables: &mut Tables) {
    unroll!(half in [0, 1] {
        // The same place four slices on.
        _mm_prefetch::<_MM_HINT_T1>(rows.as_ptr().wrapping_add((8 * SLICE + half) * PANEL).cast());
        let (x, y) = (load(&rows[16 * half..]), load(&rows[PANEL + 16 * half..]));
        let (difference, sum) = (_mm256_sub_epi16(y, x), _mm256_add_epi16(y, x));
        let first = [_mm256_unpacklo_epi16(x, difference), _mm256_unpackhi_epi16(x, difference)];
        let second = [_mm256_unpacklo_epi16(y, sum), _mm256_unpackhi_epi16(y, sum)];
        unroll!(i in [0, 1, 2, 3] {
            let plus = match i % 2 {
                0 => _mm256_unpacklo_epi32(first[i / 2], second[i / 2]),
                _ => _mm256_unpackhi_epi32(first[i / 2], second[i / 2]),
            };
            let minus = _mm256_sub_epi16(_mm256_setzero_si256(), plus);
            tables[8 * half + 2 * i] = _mm256_unpacklo_epi64(plus, minus);
            tables[8 * half + 2 * i + 1] = _mm256_unpackhi_epi64(plus, minus);
        });
    });
}

/// `sums[t][h]` gathers the columns of table t for rows 8h to 8h + 7.
#[inline]
#[target_feature(enable = "avx2")]
fn select_and_add(
    tables: &[Tables; SLICE],
    selectors: &[Selectors],
    sums: &mut [[__m256i; 2]; PANEL / 2],
) {
    for (quarter, sums) in sums.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut tile = *sums;
        for (tables, selectors) in tables.iter().zip(selectors) {
            unroll!(half in [0, 1] {
                let selector = _mm256_broadcastsi128_si256(load_half(&selectors[8 * half..]));
                unroll!(t in [0, 1, 2, 3] {
                    let selected = _mm256_shuffle_epi8(tables[4 * quarter + t], selector);
                    tile[t][half] = _mm256_add_epi16(tile[t][half], selected);
                });
            });
        }
        *sums = tile;
    }
}

/// Transposes a band's sums into its rows, eight tables at a time.
#[inline]
#[target_feature(enable = "avx2")]
fn write(sums: &[[__m256i; 2]; PANEL / 2], out: &mut [i16], width: usize) {
    for (side, sums) in sums.as_chunks::<8>().0.iter().enumerate() {
        for half in 0..2 {
            let mut v = [_mm256_setzero_si256(); 8];
            unroll!(t in [0, 1, 2, 3, 4, 5, 6, 7] { v[t] = sums[t][half] });
            // Three perfect shuffles transpose each 8 × 8 half.
            for _ in 0..3 {
                let before = v;
                unroll!(i in [0, 1, 2, 3] {
                    v[2 * i] = _mm256_unpacklo_epi16(before[i], before[i + 4]);
                    v[2 * i + 1] = _mm256_unpackhi_epi16(before[i], before[i + 4]);
                });
            }
            for (i, row) in v.into_iter().enumerate() {
                store(&mut out[(8 * half + i) * width + 16 * side..], row);
            }
        }
    }
}
