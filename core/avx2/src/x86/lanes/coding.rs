//! Between bytes and polynomials modulo 3329 (FIPS 203, section 4.2), without a division.

use super::ntt::{Q, reduce};
use super::vector::Vector;
use crate::Poly;

#[inline(always)]
pub(crate) fn add<V: Vector>(poly: &mut Poly, other: &Poly) {
    for at in (0..256).step_by(V::SHORTS) {
        V::load(&poly[at..])
            .add16(V::load(&other[at..]))
            .store(&mut poly[at..]);
    }
}

#[inline(always)]
pub(crate) fn subtract<V: Vector>(poly: &mut Poly, other: &Poly) {
    for at in (0..256).step_by(V::SHORTS) {
        V::load(&poly[at..])
            .sub16(V::load(&other[at..]))
            .store(&mut poly[at..]);
    }
}

/// Rounds the fractional part of x/q, taken as bits 16 to 31 of x·⌊2³²/q⌋, to d bits. The error of
/// that constant moves no reduced x across a boundary; a test tries every input.
#[inline(always)]
pub(crate) fn compress<V: Vector>(d: usize, poly: &mut Poly) {
    const RECIPROCAL: i32 = ((1 << 32) / Q as i64) as i32;
    const LOW: i16 = RECIPROCAL as i16;
    const HIGH: i16 = ((RECIPROCAL - LOW as i32) >> 16) as i16;
    assert!((1..12).contains(&d));
    for values in poly.chunks_exact_mut(V::SHORTS) {
        let x = reduce(V::load(values));
        let fraction = x
            .mul_low16(V::splat16(HIGH))
            .add16(x.mul_high16(V::splat16(LOW)));
        let rounded = fraction.add16(V::splat16(1 << (15 - d)));
        rounded.shr16(16 - d as u32).store(values);
    }
}

#[inline(always)]
pub(crate) fn decompress<V: Vector>(d: usize, poly: &mut Poly) {
    assert!((1..12).contains(&d));
    for values in poly.chunks_exact_mut(V::SHORTS) {
        let fraction = V::load(values).shl16(15 - d as u32);
        fraction.mul_round16(V::splat16(Q as i16)).store(values);
    }
}

#[inline(always)]
pub(crate) fn byte_decode<V: Vector>(d: usize, bytes: &[u8], out: &mut Poly) {
    assert_eq!(bytes.len(), 32 * d);
    for_width!(d, D => for i in 0..256 / V::SHORTS {
        let fields = Fields::<D>::read::<V>(&bytes[..32 * D], i);
        fields.shr16(16 - D as u32).store(&mut out[i * V::SHORTS..]);
    });
}

#[inline(always)]
pub(crate) fn sample_cbd<V: Vector>(eta: usize, bytes: &[u8], out: &mut Poly) {
    assert_eq!(bytes.len(), 64 * eta);
    let weights = V::splat_part(&[0, 1, 1, 2, 1, 2, 2, 3, 0, 0, 0, 0, 0, 0, 0, 0]);
    for_width!(2 * eta, D in [4, 6] => for i in 0..256 / V::SHORTS {
        let (fields, eta) = (Fields::<D>::read::<V>(&bytes[..32 * D], i), D as u32 / 2);
        let (x, y) = (fields.shl16(eta).shr16(16 - eta), fields.shr16(16 - eta));
        weights.shuffle8(x).sub16(weights.shuffle8(y)).store(&mut out[i * V::SHORTS..]);
    });
}

/// 256 fields of `D` bits, low bit first. A 128-bit part takes eight, which are `D` whole bytes.
struct Fields<const D: usize>;

impl<const D: usize> Fields<D> {
    /// The fields of one register, each at the top of its lane, above bits that mean nothing.
    #[inline(always)]
    fn read<V: Vector>(bytes: &[u8], register: usize) -> V {
        let first = register * V::PARTS;
        let parts = V::load_parts(
            #[inline(always)]
            |part| &bytes[Self::window(first + part)..],
        );
        let shifts = V::load(&Self::SHIFTS);
        let top = parts.shuffle8(V::load(&const { &Self::sources(0) }[8 * first..]));
        if D != 11 {
            return top.mul_low16(shifts);
        }
        // Only these fields can touch three bytes.
        let below = parts.shuffle8(V::load(&const { &Self::sources(1) }[8 * first..]));
        let third = below.and(V::splat16(0xff)).mul_low16(shifts).shr16(8);
        top.mul_low16(shifts).or(third)
    }

    /// Where the 16 bytes that are loaded for a part begin. Small fields share a load, and the last
    /// loads step back from the end.
    #[inline(always)]
    const fn window(part: usize) -> usize {
        let start = if D <= 4 { part / 4 * 4 * D } else { part * D };
        if start < 32 * D - 16 {
            start
        } else {
            32 * D - 16
        }
    }

    /// For each field, the shuffle that fetches two bytes, of which the higher lies `back` bytes
    /// before the field's last.
    const fn sources(back: usize) -> [u16; 256] {
        let (mut sources, mut i) = ([0; 256], 0);
        while i < 256 {
            let high = ((D * i + D - 1) / 8 - Self::window(i / 8)).wrapping_sub(back) as u8;
            sources[i] = u16::from_le_bytes([high.wrapping_sub(1), high]);
            i += 1;
        }
        sources
    }

    /// The powers of two that lift each field's last bit to the top of its lane.
    const SHIFTS: [i16; 32] = {
        let (mut shifts, mut i) = ([0; 32], 0);
        while i < 32 {
            shifts[i] = 1 << (7 - (D * i + D - 1) % 8);
            i += 1;
        }
        shifts
    };
}
