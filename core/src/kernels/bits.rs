//! Moving between bit strings and coefficients. Bit i of a string is bit i mod 8 of byte i / 8,
//! except in [`pack`] and [`unpack`], whose streams run high bit first.

use crate::Backend;

/// 256 bits.
pub(crate) type Vector = [u16; 16];

/// `out[i]` = bit i of `plus` − bit i of `minus`.
pub(crate) fn difference(backend: Backend, plus: &[u8], minus: &[u8], out: &mut [i16]) {
    if let Some(simd) = backend.0 {
        return simd.bit_difference(plus, minus, out);
    }
    for ((&plus, &minus), out) in plus.iter().zip(minus).zip(out.as_chunks_mut::<8>().0) {
        *out = std::array::from_fn(|i| (i16::from(plus) >> i & 1) - (i16::from(minus) >> i & 1));
    }
}

/// `out[i]` = all ones if bit i is set, and otherwise zero.
pub(crate) fn masks(backend: Backend, bits: &[u8], out: &mut [i16]) {
    difference(backend, &[0; 256][..bits.len()], bits, out);
}

/// Bit i of `out` = whether `values[i]` is negative.
pub(crate) fn signs(backend: Backend, values: &[i16], out: &mut [u8]) {
    if let Some(simd) = backend.0 {
        return simd.sign_bits(values, out);
    }
    for (values, out) in values.as_chunks::<8>().0.iter().zip(out) {
        *out = (0..8).fold(0, |byte, i| byte | ((values[i] as u16 >> 15) as u8) << i);
    }
}

/// Joins the top `width` bits of each byte.
pub(crate) fn pack(backend: Backend, bytes: &[u8], width: usize, out: &mut [u8]) {
    if let Some(simd) = backend.0 {
        return simd.pack(bytes, width, out);
    }
    for (group, out) in bytes.chunks(8).zip(out.chunks_mut(width)) {
        let word = group.iter().fold(0, |word, &byte| {
            word << width | u64::from(byte >> (8 - width))
        });
        out.copy_from_slice(&word.to_be_bytes()[8 - width..]);
    }
}

/// Undoes [`pack`], leaving the low bits of each byte zero.
pub(crate) fn unpack(backend: Backend, packed: &[u8], width: usize, out: &mut [u8]) {
    if let Some(simd) = backend.0 {
        return simd.unpack(packed, width, out);
    }
    for (group, out) in packed.chunks(width).zip(out.as_chunks_mut::<8>().0) {
        let word = group
            .iter()
            .fold(0, |word, &byte| word << 8 | u64::from(byte));
        *out = std::array::from_fn(|i| ((word >> ((7 - i) * width)) << (8 - width)) as u8);
    }
}

/// A linear map over GF(2): the XOR of the rows whose selector is all ones rather than zero.
pub(crate) fn xor_rows<const N: usize>(
    backend: Backend,
    rows: &[[Vector; N]],
    selectors: &[i16],
) -> [Vector; N] {
    let mut sum = [[0; 16]; N];
    match backend.0 {
        Some(simd) => simd.xor_rows(rows.as_flattened(), selectors, &mut sum),
        None => {
            for (row, &selector) in rows.iter().zip(std::hint::black_box(selectors)) {
                for (sum, part) in sum.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                    *sum ^= part & selector as u16;
                }
            }
        }
    }
    sum
}
