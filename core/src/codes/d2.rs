//! D2: each bit is sent in two coefficients, half the polynomial apart.

use crate::Backend;
use crate::kernels::bits;

/// Writes each bit as a mask, once if `out` has room for one copy and twice if for two.
pub(crate) fn encode(backend: Backend, word: &[u8], out: &mut [i16]) {
    for copy in out.chunks_mut(8 * word.len()) {
        bits::masks(backend, word, copy);
    }
}

/// A bit is 1 if the distances of its two values from `one` add up to less than `limit`.
pub(crate) fn decode(backend: Backend, values: &mut [i16], one: i16, limit: i16, word: &mut [u8]) {
    let (first, second) = values.split_at_mut(8 * word.len());
    let distance = move |value: i16| value.wrapping_sub(one).wrapping_abs();
    backend.update(first, second, move |a, b| {
        distance(a).wrapping_add(distance(b)).wrapping_sub(limit)
    });
    bits::signs(backend, first, word);
}
