use std::fmt;

use kemd_avx2::Simd;

/// The kernels a key computes with. All back ends give the same bytes, in constant time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Backend(pub(crate) Option<Simd>);

impl Backend {
    /// For any processor: plain Rust, and NEON for ML-KEM on aarch64.
    pub const PORTABLE: Self = Self(None);

    /// The fastest back end this processor runs.
    pub fn detect() -> Self {
        Self(Simd::avx512().or_else(Simd::avx2))
    }

    /// Every back end this processor runs, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let vector = [Simd::avx512(), Simd::avx2()].into_iter().flatten();
        vector.map(Some).chain([None]).map(Self)
    }

    /// The source of the AVX-512 back end on pairs of AVX2 registers, for checks.
    #[cfg(feature = "simulated-avx512")]
    #[doc(hidden)]
    pub fn simulated_avx512() -> Option<Self> {
        Simd::simulated_avx512().map(Some).map(Self)
    }

    /// `"avx512"`, `"avx2"` or `"portable"`.
    pub fn name(self) -> &'static str {
        self.0.map_or("portable", Simd::name)
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
