//! Kernels written once over [`Vector`](vector::Vector), and the choice of registers for each.
//!
//! Generic code has no target features of its own. It gets them by being inlined into
//! [`Vector::enter`](vector::Vector::enter), so all of it is `#[inline(always)]`.

mod batch;
pub(crate) mod coding;
pub(crate) mod keccak;
mod limbs;
pub(crate) mod ntt;
pub(crate) mod registers;
pub(crate) mod sha2;
#[cfg(feature = "simulated-avx512")]
pub(crate) mod simulated;
pub(crate) mod vector;
pub(crate) mod x25519;

/// Runs a kernel on the vector type that an arm names for the processor's instructions.
macro_rules! dispatch {
    ($simd:expr, $kernel:ident$arguments:tt, $($(#[$cfg:meta])? $isa:pat => $vector:ty $(, $limbs:literal)?;)*) => {{
        use $crate::simd::Isa::*;
        use $crate::x86::lanes::{registers::*, vector::Vector};
        match $simd.0 {$(
            $(#[$cfg])?
            $isa => <$vector>::enter(#[inline(always)] move || $kernel::<$vector $(, $limbs)?>$arguments),
        )*}
    }};
}

/// The widest registers.
macro_rules! widest {
    ($simd:expr, $kernel:ident$arguments:tt) => {
        $crate::x86::lanes::dispatch!($simd, $kernel$arguments,
            Avx2 => Ymm<16>;
            Avx512 | Avx512Ifma => Zmm<false>;
            #[cfg(feature = "simulated-avx512")]
            Simulated => $crate::x86::lanes::simulated::Pair;
        )
    };
}

/// 256-bit registers. AVX-512 has twice as many, and rotates and ternary logic for them.
macro_rules! narrow {
    ($simd:expr, $kernel:ident$arguments:tt) => {
        $crate::x86::lanes::dispatch!($simd, $kernel$arguments,
            Avx512 | Avx512Ifma => Ymm<32>;
            _ => Ymm<16>;
        )
    };
}

/// The widest registers, and the number of limbs that suits their multiplier.
macro_rules! multipliers {
    ($simd:expr, $kernel:ident$arguments:tt) => {
        $crate::x86::lanes::dispatch!($simd, $kernel$arguments,
            Avx2 => Ymm<16>, 10;
            Avx512 => Zmm<false>, 10;
            Avx512Ifma => Zmm<true>, 5;
            #[cfg(feature = "simulated-avx512")]
            Simulated => $crate::x86::lanes::simulated::Pair, 5;
        )
    };
}

/// A kernel that every back end runs as AVX2.
macro_rules! avx2 {
    ($simd:expr, $kernel:ident$arguments:tt) => {
        // SAFETY: the kernel needs only AVX2, BMI1 and BMI2, and no `Simd` exists without them.
        unsafe { $kernel$arguments }
    };
}

pub(crate) use {avx2, dispatch, multipliers, narrow, widest};
