//! Moving between bit strings and lanes.

use std::arch::x86_64::*;

use super::vector::{load, load_half, store};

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
pub(crate) fn unpack(packed: &[u8], width: usize, out: &mut [u8]) {
    assert!(width <= 8 && 8 * packed.len() == width * out.len() && out.len().is_multiple_of(32));
    // Lane i takes the two bytes that hold field i, and a product shifts the field to the top.
    let (mut sources, mut shifts) = ([0u16; 16], [0u16; 16]);
    for i in 0..16 {
        let byte = (i * width / 8) as u16;
        (sources[i], shifts[i]) = (byte << 8 | (byte + 1), 1 << (i * width % 8));
    }
    let (sources, shifts) = (load(&sources), load(&shifts));
    let mask = _mm256_set1_epi8((0xff00u16 >> width) as i8);
    let sixteen = |bytes: &[u8]| {
        let pairs = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_half(bytes)), sources);
        _mm256_srli_epi16::<8>(_mm256_mullo_epi16(pairs, shifts))
    };
    let mut padded = [0; 32];
    for (i, out) in out.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let rest = &packed[4 * width * i..];
        let bytes = rest.first_chunk().unwrap_or_else(|| {
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        });
        let fields = _mm256_packus_epi16(sixteen(bytes), sixteen(&bytes[2 * width..]));
        store(out, _mm256_and_si256(narrow(fields), mask));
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
