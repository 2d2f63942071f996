//! Ternary vectors of fixed weight, from candidates whose positions and signs are secret.
//!
//! A candidate is a position, plus [`NEGATIVE`] if it stands for -1, or [`SKIP`].

use std::hint::black_box;

pub(crate) use kemd_avx2::{NEGATIVE, SKIP, Sampled, WALK_BLOCK};

use crate::Backend;
use crate::buffer::{Buffer, Rows};
use crate::ct::Mask;

/// The candidate for `position` that is +1 if the lowest bit of `sign` is set, and otherwise -1.
#[inline(always)]
pub(crate) fn candidate(position: u16, sign: u16) -> u16 {
    position | (!sign << 15)
}

/// Fills `out` from the first `weight` candidates that name distinct positions.
pub(crate) fn fixed_weight(
    backend: Backend,
    candidates: &[u16],
    weight: usize,
    out: &mut [i16],
) -> Sampled {
    if let Some(simd) = backend.0 {
        return simd.fixed_weight(candidates, weight, out);
    }
    let mut vector = Ternary::new(out.len(), weight);
    let mut used = 0u32;
    for &candidate in candidates {
        used = used.wrapping_add(vector.is_short().count());
        vector.offer(candidate, Mask::TRUE);
    }
    vector.write(out);
    Sampled {
        used,
        missing: vector.missing,
    }
}

/// For each row of candidates, fills `n` entries by a [`Ternary::walk`] that starts afresh at
/// `restart`. That and the length of a row, less a spare entry, are multiples of [`WALK_BLOCK`].
pub(crate) fn fixed_weight_walks(
    backend: Backend,
    candidates: &Rows<u16>,
    restart: usize,
    weight: usize,
    n: usize,
) -> Rows<i16> {
    let count = candidates.count();
    if let Some(simd) = backend.0 {
        let mut out = Rows::new(count, n);
        simd.fixed_weight_walks(count, candidates.flat(), restart, weight, out.flat_mut());
        return out;
    }
    Rows::build(count, n, |i, out| {
        let mut vector = Ternary::new(n, weight);
        vector.walk(&candidates[i][..restart]);
        vector.walk(&candidates[i][restart..candidates[i].len() - 1]);
        vector.write(out);
    })
}

/// A vector being filled, as two bitmaps that every step reads and writes in full.
pub(crate) struct Ternary {
    /// For each 64 entries, which are non-zero and which are -1.
    words: Buffer<[u64; 2]>,
    missing: u32,
}

impl Ternary {
    pub(crate) fn new(n: usize, weight: usize) -> Self {
        Self {
            words: Buffer::new(n / 64),
            missing: weight as u32,
        }
    }

    pub(crate) fn is_short(&self) -> Mask {
        Mask::nonzero(self.missing)
    }

    /// Places a candidate if `enabled`, its position is free and the vector is short, and says so.
    pub(crate) fn offer(&mut self, candidate: u16, enabled: Mask) -> Mask {
        let position = candidate & !NEGATIVE;
        let bit = (1 << (position % 64)) & (enabled & self.is_short()).word();
        let sign = Mask::bit(candidate >> 15).word();
        let mut placed = 0;
        for (index, [support, negative]) in (0u16..).zip(self.words.iter_mut()) {
            let fresh = bit & Mask::equal(index, position / 64).word() & !*support;
            *support |= fresh;
            *negative |= fresh & sign;
            placed |= fresh;
        }
        let placed = Mask::nonzero(placed);
        self.missing = self.missing.wrapping_sub(placed.count());
        placed
    }

    /// Offers the first candidate, then steps on by three after an acceptance and by two after a
    /// refusal.
    fn walk(&mut self, candidates: &[u16]) {
        let mut next = 0u32;
        for (at, &candidate) in (0u32..).zip(candidates) {
            let here = Mask::equal(at, next) & self.is_short();
            let accepted = self.offer(candidate, here);
            next = next.wrapping_add(here.count() << 1 | accepted.count());
        }
    }

    pub(crate) fn write(&self, out: &mut [i16]) {
        for (&[support, negative], out) in self.words.iter().zip(out.as_chunks_mut::<64>().0) {
            *out =
                std::array::from_fn(|i| (support >> i & 1) as i16 - 2 * (negative >> i & 1) as i16);
        }
    }
}

/// The `weight` positions of a vector as its private key lists them: those of +1 from the front and
/// those of -1 from the back, each in the order given. Returns the list and the number of +1s.
pub(crate) fn position_list(
    backend: Backend,
    entries: impl Iterator<Item = (u16, Mask)>,
    weight: usize,
) -> (Buffer<u16>, u16) {
    let len = weight.next_multiple_of(64);
    let (mut list, indices) = (Buffer::<u16>::new(len), Buffer::collect(0..len as u16));
    let (mut front, mut back) = (0u16, weight as u16 - 1);
    for (candidate, present) in entries {
        let negative = Mask::bit(candidate >> 15);
        let slot = negative.select(back, front);
        let position = present.select(candidate & !NEGATIVE, 0);
        // The optimiser cannot see that indices are small, so this stays arithmetic.
        backend.update(&mut list, black_box(&indices), move |entry, index| {
            entry | (position & ((index ^ slot).wrapping_sub(1) as i16 >> 15) as u16)
        });
        front = front.wrapping_add((present & !negative).count() as u16);
        back = back.wrapping_sub((present & negative).count() as u16);
    }
    (Buffer::copy_of(&list[..weight]), front)
}

/// Undoes [`position_list`], and says whether the list was well formed: a count within its length,
/// and distinct positions below `n`.
pub(crate) fn from_position_list(
    backend: Backend,
    list: &[u16],
    plus: u16,
    n: usize,
) -> (Buffer<i16>, Mask) {
    let candidates = Buffer::collect(list.iter().enumerate().map(|(i, &position)| {
        let signed = candidate(position, Mask::less(i as u16, plus).count() as u16);
        Mask::less(position, n as i64).select(signed, SKIP)
    }));
    let mut vector = Buffer::new(n);
    let sampled = fixed_weight(backend, &candidates, list.len(), &mut vector);
    (
        vector,
        !Mask::nonzero(sampled.missing) & !Mask::less(list.len() as i64, plus),
    )
}

/// Reads one entry from each byte, and says whether all were 0x00, 0x01 or 0xFF.
pub(crate) fn from_bytes(bytes: &[u8]) -> (Buffer<i16>, Mask) {
    let vector = Buffer::collect(bytes.iter().map(|&byte| i16::from(byte as i8)));
    let outside = vector.iter().fold(0, |any, &entry| {
        any | entry.wrapping_add(1) | 1i16.wrapping_sub(entry)
    });
    (vector, !Mask::less(outside, 0))
}
