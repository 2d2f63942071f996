//! The real registers. "The processor has them" below is the invariant of [`Vector`].

use std::arch::{asm, x86_64::*};

use super::super::vector::{Integer, load, multiply_high, store};
use super::vector::{Ifma, Partwise, Vector, partwise_operations};

/// 256 bits: one of AVX2's 16 registers, or of AVX-512's 32.
#[derive(Clone, Copy)]
pub(crate) struct Ymm<const REGISTERS: usize>(__m256i);

/// 512 bits.
#[derive(Clone, Copy)]
pub(crate) struct Zmm<const IFMA: bool>(__m512i);

macro_rules! implement {
    (
        binary { $($(#[$doc:meta])* $binary:ident = $binary_256:expr, $binary_512:expr;)* }
        shifts { $($shift:ident = $shift_256:expr, $shift_512:expr;)* }
    ) => {
        impl<const REGISTERS: usize> Partwise for Ymm<REGISTERS> {
            implement!($($binary = $binary_256),*; $($shift = $shift_256),*);
        }
        impl<const IFMA: bool> Partwise for Zmm<IFMA> {
            implement!($($binary = $binary_512),*; $($shift = $shift_512),*);
        }
    };
    ($($binary:ident = $operation:expr),*; $($shift:ident = $shifter:expr),*) => {
        $(#[inline(always)]
        fn $binary(self, other: Self) -> Self {
            // SAFETY: the processor has the instructions.
            Self(unsafe { $operation(self.0, other.0) })
        })*
        $(#[inline(always)]
        fn $shift(self, by: u32) -> Self {
            // SAFETY: the processor has the instructions.
            Self(unsafe { $shifter(self.0, _mm_cvtsi32_si128(by as i32)) })
        })*
    };
}
partwise_operations!(implement);

impl<const REGISTERS: usize> Vector for Ymm<REGISTERS> {
    const PARTS: usize = 2;
    const REGISTERS: usize = REGISTERS;

    #[inline(always)]
    fn enter<T>(work: impl FnOnce() -> T) -> T {
        // SAFETY: the processor has the instructions.
        unsafe {
            if const { REGISTERS == 32 } {
                with_avx512(work)
            } else {
                with_avx2(work)
            }
        }
    }

    #[inline(always)]
    fn splat16(value: i16) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm256_set1_epi16(value) })
    }

    #[inline(always)]
    fn splat32(value: u32) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm256_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn splat64(value: u64) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm256_set1_epi64x(value as i64) })
    }

    #[inline(always)]
    fn load<T: Integer>(values: &[T]) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { load(values) })
    }

    #[inline(always)]
    fn store<T: Integer>(self, values: &mut [T]) {
        // SAFETY: the processor has the instructions.
        unsafe { store(values, self.0) }
    }

    #[inline(always)]
    fn load_parts<'a>(part: impl Fn(usize) -> &'a [u8]) -> Self {
        let (low, high) = (load_part(part(0)), load_part(part(1)));
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm256_setr_m128i(low, high) })
    }

    #[inline(always)]
    fn store_part(self, index: usize, out: &mut [u8; 16]) {
        // SAFETY: the processor has the instructions, and `out` has 16 bytes at any alignment.
        unsafe {
            let part = match index {
                0 => _mm256_castsi256_si128(self.0),
                _ => _mm256_extracti128_si256::<1>(self.0),
            };
            _mm_storeu_si128(out.as_mut_ptr().cast(), part);
        }
    }

    #[inline(always)]
    fn exchange(self, other: Self, parts: usize) -> (Self, Self) {
        assert_eq!(parts, 1);
        // SAFETY: the processor has the instructions.
        unsafe {
            (
                Self(_mm256_permute2x128_si256::<0x20>(self.0, other.0)),
                Self(_mm256_permute2x128_si256::<0x31>(self.0, other.0)),
            )
        }
    }
}

impl<const IFMA: bool> Vector for Zmm<IFMA> {
    const PARTS: usize = 4;
    const REGISTERS: usize = 32;

    #[inline(always)]
    fn enter<T>(work: impl FnOnce() -> T) -> T {
        // SAFETY: the processor has the instructions.
        unsafe {
            if IFMA {
                with_avx512_ifma(work)
            } else {
                with_avx512(work)
            }
        }
    }

    #[inline(always)]
    fn splat16(value: i16) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm512_set1_epi16(value) })
    }

    #[inline(always)]
    fn splat32(value: u32) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm512_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn splat64(value: u64) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm512_set1_epi64(value as i64) })
    }

    #[inline(always)]
    fn load<T: Integer>(values: &[T]) -> Self {
        assert!(size_of_val(values) >= 64);
        // SAFETY: the processor has the instructions, and 64 bytes are readable at any alignment.
        Self(unsafe { _mm512_loadu_si512(values.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store<T: Integer>(self, values: &mut [T]) {
        assert!(size_of_val(values) >= 64);
        // SAFETY: the processor has the instructions, 64 bytes are writable at any alignment, and
        // any bytes make a `T`.
        unsafe { _mm512_storeu_si512(values.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn load_parts<'a>(part: impl Fn(usize) -> &'a [u8]) -> Self {
        let low = Ymm::<32>::load_parts(&part);
        let high = Ymm::<32>::load_parts(|index| part(2 + index));
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low.0), high.0) })
    }

    #[inline(always)]
    fn store_part(self, index: usize, out: &mut [u8; 16]) {
        // SAFETY: the processor has the instructions, and `out` has 16 bytes at any alignment.
        unsafe {
            let part = match index {
                0 => _mm512_castsi512_si128(self.0),
                1 => _mm512_extracti32x4_epi32::<1>(self.0),
                2 => _mm512_extracti32x4_epi32::<2>(self.0),
                _ => _mm512_extracti32x4_epi32::<3>(self.0),
            };
            _mm_storeu_si128(out.as_mut_ptr().cast(), part);
        }
    }

    #[inline(always)]
    fn exchange(self, other: Self, parts: usize) -> (Self, Self) {
        let [first, second]: [[u64; 8]; 2] = match parts {
            1 => [[0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]],
            _ => [[0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]],
        };
        // SAFETY: the processor has the instructions.
        unsafe {
            (
                Self(_mm512_permutex2var_epi64(
                    self.0,
                    Self::load(&first).0,
                    other.0,
                )),
                Self(_mm512_permutex2var_epi64(
                    self.0,
                    Self::load(&second).0,
                    other.0,
                )),
            )
        }
    }
}

impl Ifma for Zmm<true> {
    #[inline(always)]
    fn add_low52(self, a: Self, b: Self) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm512_madd52lo_epu64(self.0, a.0, b.0) })
    }

    #[inline(always)]
    fn add_high52(self, a: Self, b: Self) -> Self {
        // SAFETY: the processor has the instructions.
        Self(unsafe { _mm512_madd52hi_epu64(self.0, a.0, b.0) })
    }
}

// The constant-time checks find the kernels in a program by these three names.

#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(never)]
#[target_feature(enable = "bmi1,bmi2,avx512f,avx512bw,avx512vl")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(never)]
#[target_feature(enable = "bmi1,bmi2,avx512f,avx512bw,avx512vl,avx512ifma")]
fn with_avx512_ifma<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[inline(always)]
fn load_part(bytes: &[u8]) -> __m128i {
    assert!(bytes.len() >= 16);
    // SAFETY: 16 bytes are readable, and the load needs no alignment.
    unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) }
}

/// As [`multiply_high`].
#[inline]
#[target_feature(enable = "avx512bw")]
fn multiply_high_512(a: __m512i, b: __m512i) -> __m512i {
    let high;
    // SAFETY: one AVX-512 instruction on registers.
    unsafe {
        asm!(
            "vpmulhw {}, {}, {}", lateout(zmm_reg) high, in(zmm_reg) a, in(zmm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    high
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn blend_odd_512(even: __m512i, odd: __m512i) -> __m512i {
    _mm512_mask_blend_epi16(0xaaaa_aaaa, even, odd)
}

#[inline]
#[target_feature(enable = "avx2")]
fn pick_256<const WORDS: i32>(a: __m256i, b: __m256i) -> __m256i {
    let (a, b) = (_mm256_castsi256_ps(a), _mm256_castsi256_ps(b));
    _mm256_castps_si256(_mm256_shuffle_ps::<WORDS>(a, b))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn pick_512<const WORDS: i32>(a: __m512i, b: __m512i) -> __m512i {
    let (a, b) = (_mm512_castsi512_ps(a), _mm512_castsi512_ps(b));
    _mm512_castps_si512(_mm512_shuffle_ps::<WORDS>(a, b))
}
