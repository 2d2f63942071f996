//! Moving between bit strings and lanes.

use std::arch::x86_64::*;

use super::vector::{load, load_half, store};
use crate::Poly;

#[target_feature(enable = "avx2")]
pub(crate) fn bit_difference(plus: &[u8], minus: &[u8], out: &mut [i16]) {
    assert!(
        out.len() == 8 * plus.len() && plus.len() == minus.len() && plus.len().is_multiple_of(2)
    );
    let bits = _mm256_setr_epi16(
        1,
        2,
        4,
        8,
        16,
        32,
        64,
        128,
        256,
        512,
        1024,
        2048,
        4096,
        8192,
        16384,
        i16::MIN,
    );
    let masks = |&bytes: &[u8; 2]| {
        let word = _mm256_set1_epi16(i16::from_le_bytes(bytes));
        _mm256_cmpeq_epi16(_mm256_and_si256(word, bits), bits)
    };
    let words = plus.as_chunks().0.iter().zip(minus.as_chunks().0);
    for ((plus, minus), out) in words.zip(out.as_chunks_mut::<16>().0) {
        store(out, _mm256_sub_epi16(masks(minus), masks(plus)));
    }
}

#[target_feature(enable = "avx2")]
pub(crate) fn sign_bits(values: &[i16], out: &mut [u8]) {
    assert!(values.len() == 8 * out.len() && out.len().is_multiple_of(4));
    for (values, out) in values.as_chunks::<32>().0.iter().zip(out.as_chunks_mut().0) {
        let bytes = narrow(_mm256_packs_epi16(load(values), load(&values[16..])));
        *out = _mm256_movemask_epi8(bytes).to_le_bytes();
    }
}

#[target_feature(enable = "avx2")]
pub(crate) fn pack(bytes: &[u8], width: usize, out: &mut [u8]) {
    assert!(width <= 8 && 8 * out.len() == width * bytes.len() && bytes.len().is_multiple_of(32));
    let count = |bits: usize| _mm_cvtsi32_si128(bits as i32);
    let fields = _mm256_set1_epi8((0xffu16 >> (8 - width)) as i8);
    // Neighbours merge three times, the first of each pair on top, and each 64-bit lane's `width`
    // bytes are then gathered, highest first.
    let mut order = [0x80u8; 16];
    for i in 0..width {
        (order[i], order[width + i]) = ((width - 1 - i) as u8, (width + 7 - i) as u8);
    }
    let order = _mm256_broadcastsi128_si256(load_half(&order));
    for (i, bytes) in bytes.as_chunks::<32>().0.iter().enumerate() {
        let ones = _mm256_and_si256(_mm256_srl_epi16(load(bytes), count(8 - width)), fields);
        let first = _mm256_and_si256(ones, _mm256_set1_epi16(0xff));
        let twos = _mm256_or_si256(
            _mm256_sll_epi16(first, count(width)),
            _mm256_srli_epi16::<8>(ones),
        );
        let first = _mm256_and_si256(twos, _mm256_set1_epi32(0xffff));
        let fours = _mm256_or_si256(
            _mm256_sll_epi32(first, count(2 * width)),
            _mm256_srli_epi32::<16>(twos),
        );
        let first = _mm256_and_si256(fours, _mm256_set1_epi64x(0xffff_ffff));
        let eights = _mm256_or_si256(
            _mm256_sll_epi64(first, count(4 * width)),
            _mm256_srli_epi64::<32>(fours),
        );

        let mut halves = [[0u8; 16]; 2];
        store(
            halves.as_flattened_mut(),
            _mm256_shuffle_epi8(eights, order),
        );
        for (j, half) in halves.into_iter().enumerate() {
            let rest = &mut out[(2 * i + j) * 2 * width..];
            match rest.first_chunk_mut() {
                Some(room) => *room = half,
                None => rest[..2 * width].copy_from_slice(&half[..2 * width]),
            }
        }
    }
}

#[target_feature(enable = "avx2")]
pub(crate) fn unpack(packed: &[u8], width: usize, out: &mut [u8]) {
    assert!(width <= 8 && 8 * packed.len() == width * out.len() && out.len().is_multiple_of(32));
    // Lane i takes the two bytes that hold field i, and a product shifts the field to the top.
    let first_bit = _mm256_mullo_epi16(
        _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
        _mm256_set1_epi16(width as i16),
    );
    let first_byte =
        _mm256_mullo_epi16(_mm256_srli_epi16::<3>(first_bit), _mm256_set1_epi16(0x0101));
    let sources = _mm256_add_epi16(first_byte, _mm256_set1_epi16(1));
    let powers = _mm256_set1_epi64x(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
    let shifts = _mm256_and_si256(
        _mm256_shuffle_epi8(powers, first_bit),
        _mm256_set1_epi16(0xff),
    );
    let mask = _mm256_set1_epi8((0xff00u16 >> width) as i8);
    let sixteen = |bytes: &[u8]| {
        let pairs = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_half(bytes)), sources);
        _mm256_srli_epi16::<8>(_mm256_mullo_epi16(pairs, shifts))
    };
    let unpack_32 = |bytes: &[u8; 32], out: &mut [u8; 32]| {
        let fields = _mm256_packus_epi16(sixteen(bytes), sixteen(&bytes[2 * width..]));
        store(out, _mm256_and_si256(narrow(fields), mask));
    };
    // Loads reach past the fields they want, so the end of the stream is read from a copy.
    let (mut rest, mut outs) = (packed, out.as_chunks_mut().0.iter_mut());
    while let Some((bytes, out)) = rest
        .first_chunk()
        .and_then(|bytes| Some((bytes, outs.next()?)))
    {
        unpack_32(bytes, out);
        rest = &rest[4 * width..];
    }
    let mut padded = [0; 64];
    padded[..rest.len()].copy_from_slice(rest);
    for (bytes, out) in padded.array_windows().step_by(4 * width).zip(outs) {
        unpack_32(bytes, out);
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(crate) fn byte_encode(d: usize, poly: &Poly, out: &mut [u8]) {
    assert_eq!(out.len(), 32 * d);
    for_width!(d, D => encode::<D>(poly, out));
}

#[target_feature(enable = "avx2,bmi1,bmi2")]
fn encode<const D: usize>(poly: &Poly, out: &mut [u8]) {
    // Neighbours merge three times, and eight values then make `D` bytes.
    let mut fours = [0u64; 64];
    for (values, fours) in poly
        .as_chunks::<16>()
        .0
        .iter()
        .zip(fours.as_chunks_mut::<4>().0)
    {
        let twos = _mm256_madd_epi16(load(values), _mm256_set1_epi32(1 << (16 + D) | 1));
        let first = _mm256_and_si256(twos, _mm256_set1_epi64x(0xffff_ffff));
        let second = _mm256_srli_epi64::<32>(twos);
        let shift = _mm_cvtsi32_si128(2 * D as i32);
        store(
            fours,
            _mm256_or_si256(first, _mm256_sll_epi64(second, shift)),
        );
    }
    for (&[first, second], out) in fours.as_chunks().0.iter().zip(out.as_chunks_mut::<D>().0) {
        let eight = u128::from(first) | u128::from(second) << (4 * D);
        out.copy_from_slice(&eight.to_le_bytes()[..D]);
    }
}

#[target_feature(enable = "avx2")]
pub(crate) fn xor_rows(rows: &[[u16; 16]], selectors: &[i16], out: &mut [[u16; 16]]) {
    assert_eq!(rows.len(), selectors.len() * out.len());
    match out.len() {
        1 => xor_rows_of::<1>(rows, selectors, out),
        3 => xor_rows_of::<3>(rows, selectors, out),
        9 => xor_rows_of::<9>(rows, selectors, out),
        len => panic!("no rows of {len} vectors"),
    }
}

#[target_feature(enable = "avx2")]
fn xor_rows_of<const V: usize>(rows: &[[u16; 16]], selectors: &[i16], out: &mut [[u16; 16]]) {
    let mut sums = [_mm256_setzero_si256(); V];
    for (row, &selector) in rows.as_chunks::<V>().0.iter().zip(selectors) {
        let selector = _mm256_set1_epi16(selector);
        for (sum, part) in sums.iter_mut().zip(row) {
            *sum = _mm256_xor_si256(*sum, _mm256_and_si256(load(part), selector));
        }
    }
    for (out, sum) in out.iter_mut().zip(sums) {
        store(out, sum);
    }
}

/// Puts the result of a pack instruction, which works on each half apart, back in order.
#[inline]
#[target_feature(enable = "avx2")]
fn narrow(packed: __m256i) -> __m256i {
    _mm256_permute4x64_epi64::<0b11_01_10_00>(packed)
}
