//! Loads, stores and barriers: with the dispatch in the crate root, all the `unsafe` of the kernels.

use std::arch::{asm, x86_64::*};

#[target_feature(enable = "avx2,bmi1,bmi2")]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// An integer type: it has no padding and every bit pattern is a value.
pub(super) trait Integer: Copy {}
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

/// Words `first` to `first` + 3 of four blocks, one block in each lane.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn transpose_words<T: Integer>(blocks: [&[T]; 4], first: usize) -> [__m256i; 4] {
    let pair = |lane: usize, word: usize| {
        let at = 8 * (first + word) / size_of::<T>();
        _mm256_setr_m128i(
            load_half(&blocks[lane][at..]),
            load_half(&blocks[lane + 2][at..]),
        )
    };
    let [a, b, c, d] = [pair(0, 0), pair(1, 0), pair(0, 2), pair(1, 2)];
    [
        _mm256_unpacklo_epi64(a, b),
        _mm256_unpackhi_epi64(a, b),
        _mm256_unpacklo_epi64(c, d),
        _mm256_unpackhi_epi64(c, d),
    ]
}

/// Rotates each 64-bit lane left by a constant.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn rotate_left(words: __m256i, by: u32) -> __m256i {
    let left = _mm256_sllv_epi64(words, _mm256_set1_epi64x(by.into()));
    _mm256_or_si256(
        left,
        _mm256_srlv_epi64(words, _mm256_set1_epi64x((64 - by).into())),
    )
}
