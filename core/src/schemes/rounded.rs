//! What LizarMong and TiGER share: polynomials modulo 256 whose low bits are rounded away.

use crate::Backend;
use crate::buffer::{Buffer, Rows};
use crate::kernels::bits;
use crate::kernels::hash::SHAKE256;
use crate::kernels::ring::{self, Factor, Multiplier};

/// The degree of the ring, and how many bits each half of a ciphertext keeps.
///
/// Schemes compute on unpacked ciphertexts: 2n bytes, each with its dropped bits zero.
pub(crate) struct Shape {
    pub(crate) n: usize,
    pub(crate) c1_bits: usize,
    pub(crate) c2_bits: usize,
}

// Coefficients are bytes, so no weight can overflow a product.
const _: () = assert!(ring::fits(1024, 255));

impl Shape {
    pub(crate) fn multiplier(&self, backend: Backend) -> Multiplier {
        Multiplier::new(backend, self.n, 256)
    }

    /// The public polynomial a.
    pub(crate) fn expand(&self, backend: Backend, seed: &[u8]) -> Factor {
        Factor::of_bytes(backend, &SHAKE256.of(backend, self.n, seed)[0])
    }

    pub(crate) const fn packed_len(&self) -> usize {
        self.n / 8 * (self.c1_bits + self.c2_bits)
    }

    pub(crate) fn pack(&self, backend: Backend, unpacked: &[u8]) -> Vec<u8> {
        let mut packed = vec![0; self.packed_len()];
        let (c1, c2) = packed.split_at_mut(self.n / 8 * self.c1_bits);
        bits::pack(backend, &unpacked[..self.n], self.c1_bits, c1);
        bits::pack(backend, &unpacked[self.n..], self.c2_bits, c2);
        packed
    }

    pub(crate) fn unpack(&self, backend: Backend, packed: &[&[u8]]) -> Rows {
        Rows::build(packed.len(), 2 * self.n, |i, unpacked| {
            let (c1, c2) = packed[i].split_at(self.n / 8 * self.c1_bits);
            bits::unpack(backend, c1, self.c1_bits, &mut unpacked[..self.n]);
            bits::unpack(backend, c2, self.c2_bits, &mut unpacked[self.n..]);
        })
    }
}

/// Rounds modulo 256 to the top `bits` bits; ties go up.
#[inline(always)]
pub(crate) fn round(bits: usize) -> impl Fn(i16) -> u8 + Copy {
    let (half, kept) = ((128u16 >> bits) as u8, (0xff00u16 >> bits) as u8);
    move |value| (value as u8).wrapping_add(half) & kept
}

/// κ = s·(½, ..., ½): rounding c1 adds ½ on average, which decryption would multiply by s.
pub(crate) fn offset(s: &[i16]) -> Buffer<i16> {
    let mut sum =
        (s.iter().fold(0, |sum: i16, &entry| sum.wrapping_add(entry)) >> 1).wrapping_neg();
    Buffer::collect(s.iter().map(|&entry| {
        sum = sum.wrapping_add(entry);
        sum
    }))
}
