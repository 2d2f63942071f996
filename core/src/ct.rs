//! Constant-time comparison and selection, and the doors from secret to public.

use std::hint::black_box;
use std::ops::{BitAnd, BitAndAssign, BitOr, Not};

use crate::buffer::Rows;
use crate::{Backend, Error};

/// A secret truth value: all ones or all zeros, though the optimiser is not told so.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mask(u64);

impl Mask {
    pub(crate) const TRUE: Self = Self(!0);

    /// The lowest bit of `value`.
    pub(crate) fn bit(value: impl Into<u64>) -> Self {
        Self(black_box((value.into() & 1).wrapping_neg()))
    }

    pub(crate) fn less(a: impl Into<i64>, b: impl Into<i64>) -> Self {
        Self(black_box((a.into().wrapping_sub(b.into()) >> 63) as u64))
    }

    pub(crate) fn nonzero(value: impl Into<u64>) -> Self {
        let value = value.into();
        Self::bit((value | value.wrapping_neg()) >> 63)
    }

    pub(crate) fn equal(a: impl Into<i64>, b: impl Into<i64>) -> Self {
        !Self::nonzero((a.into() ^ b.into()) as u64)
    }

    /// Whether two strings of one length agree, after reading all of both.
    pub(crate) fn same_bytes(backend: Backend, a: &[u8], b: &[u8]) -> Self {
        assert_eq!(a.len(), b.len());
        !Self::nonzero(backend.vectorized(
            #[inline(always)]
            || {
                a.iter()
                    .zip(b)
                    .fold(0, |difference, (a, b)| difference | (a ^ b))
            },
        ))
    }

    pub(crate) fn word(self) -> u64 {
        self.0
    }

    /// 1 or 0.
    pub(crate) fn count(self) -> u32 {
        self.0 as u32 & 1
    }

    pub(crate) fn select(self, yes: u16, no: u16) -> u16 {
        no ^ (self.0 as u16 & (yes ^ no))
    }

    /// Copies `source` over `target` if true.
    pub(crate) fn copy(self, target: &mut [u8], source: &[u8]) {
        assert_eq!(target.len(), source.len());
        for (target, source) in target.iter_mut().zip(source) {
            *target ^= self.0 as u8 & (*target ^ source);
        }
    }

    /// Refuses a private key unless true.
    pub(crate) fn require_of_private_key(self, rule: &'static str) -> Result<(), Error> {
        // Public: a key that fails is never used, and all that pass look alike.
        self.declassify()
            .then_some(())
            .ok_or(Error::MalformedPrivateKey(rule))
    }

    /// Makes the value public. Every caller says why that is harmless.
    pub(crate) fn declassify(self) -> bool {
        let mut value = [self.0];
        kemd_avx2::valgrind::mark_public(&mut value);
        value[0] != 0
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitAndAssign for Mask {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Makes bytes that derive from a secret public. Every caller says why that is harmless.
pub(crate) fn declassify(bytes: &mut [u8]) {
    kemd_avx2::valgrind::mark_public(bytes);
}

/// The Fujisaki-Okamoto step: wherever re-encryption did not give back the ciphertext received,
/// replaces the request's message with its key's rejection secret.
pub(crate) fn reject_implicitly<'k>(
    backend: Backend,
    received: &Rows,
    reencrypted: &Rows,
    messages: &mut Rows,
    rejection: impl Fn(usize) -> &'k [u8],
) {
    for i in 0..received.count() {
        let valid = Mask::same_bytes(backend, &received[i], &reencrypted[i]);
        (!valid).copy(&mut messages[i], rejection(i));
    }
}
