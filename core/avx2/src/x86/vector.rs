//! Loads, stores and barriers: all the `unsafe` of the kernels that exist only for AVX2.

use std::arch::{asm, x86_64::*};

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// An integer type: it has no padding and every bit pattern is a value.
pub(crate) trait Integer: Copy {}
impl Integer for u8 {}
impl Integer for i16 {}
impl Integer for u16 {}
impl Integer for u64 {}

/// The first 32 bytes of `values`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load<T: Integer>(values: &[T]) -> __m256i {
    assert!(size_of_val(values) >= 32);
    // SAFETY: 32 bytes are readable, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(values.as_ptr().cast()) }
}

/// The first 16 bytes of `values`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load_half<T: Integer>(values: &[T]) -> __m128i {
    assert!(size_of_val(values) >= 16);
    // SAFETY: 16 bytes are readable, and the load needs no alignment.
    unsafe { _mm_loadu_si128(values.as_ptr().cast()) }
}

/// The first two values, repeated across a vector.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn broadcast_pair(values: &[i16]) -> __m256i {
    assert!(values.len() >= 2);
    // SAFETY: 4 bytes are readable, and the read needs no alignment.
    _mm256_set1_epi32(unsafe { values.as_ptr().cast::<i32>().read_unaligned() })
}

/// Overwrites the first 32 bytes of `values`.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn store<T: Integer>(values: &mut [T], vector: __m256i) {
    assert!(size_of_val(values) >= 32);
    // SAFETY: 32 bytes are writable, any bytes make a `T`, and the store needs no alignment.
    unsafe { _mm256_storeu_si256(values.as_mut_ptr().cast(), vector) }
}

/// Hides a value from the optimiser, which would otherwise turn a mask back into a branch.
#[inline]
pub(super) fn opaque(mut value: u32) -> u32 {
    // SAFETY: the assembly is empty.
    unsafe {
        asm!("/* {0:e} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}

/// The high halves of signed 16-bit products. The optimiser widens the intrinsic to 32-bit lanes
/// when an operand is a loop invariant.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn multiply_high(a: __m256i, b: __m256i) -> __m256i {
    let high;
    // SAFETY: one AVX2 instruction on registers.
    unsafe {
        asm!(
            "vpmulhw {}, {}, {}", lateout(ymm_reg) high, in(ymm_reg) a, in(ymm_reg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    high
}
