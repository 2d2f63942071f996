//! One leak for each thing that the checks look for.

use std::arch::x86_64::*;
use std::hint::black_box;

use crate::trace::Leak;

type Kernel = fn(&[u8; 1024]);
type VectorKernel = unsafe fn(&[u8; 1024], &mut [i32; 16]);

pub(crate) const TRACED: [(Leak, Kernel); 3] = [
    (Leak::Branch, branch),
    (Leak::Address, table),
    (Leak::Register, with_avx_and_a_rare_branch),
];

/// These are never run.
pub(crate) const SCANNED: [VectorKernel; 3] = [divide, gather, masked_load];

fn branch(secret: &[u8; 1024]) {
    if secret[0] != 0 {
        black_box(secret);
    }
}

fn table(secret: &[u8; 1024]) {
    black_box(black_box(secret)[usize::from(secret[0])]);
}

/// No trace takes this branch. The name makes the function count as a kernel.
#[inline(never)]
fn with_avx_and_a_rare_branch(secret: &[u8; 1024]) {
    if secret[..4] == *b"rare" {
        black_box(secret);
    }
}

fn divide(secret: &[u8; 1024], out: &mut [i32; 16]) {
    out[0] = i32::from(secret[0]) / black_box(3329);
}

#[target_feature(enable = "avx512f")]
fn gather(secret: &[u8; 1024], out: &mut [i32; 16]) {
    let indices = black_box(_mm512_set1_epi32(secret[0].into()));
    // SAFETY: a byte indexes within `secret`, and `out` has 64 bytes.
    unsafe {
        let entries = _mm512_i32gather_epi32::<1>(indices, secret.as_ptr().cast());
        _mm512_storeu_epi32(out.as_mut_ptr(), entries);
    }
}

#[target_feature(enable = "avx512f")]
fn masked_load(secret: &[u8; 1024], out: &mut [i32; 16]) {
    // SAFETY: both arrays have 64 bytes or more.
    unsafe {
        let entries = _mm512_maskz_loadu_epi32(secret[0].into(), secret.as_ptr().cast());
        _mm512_storeu_epi32(out.as_mut_ptr(), entries);
    }
}
