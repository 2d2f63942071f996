//! Which instructions the processor has.

/// Proof that this processor runs one set of kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Simd(pub(crate) Isa);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
pub(crate) enum Isa {
    Avx2,
    Avx512,
    Avx512Ifma,
    #[cfg(feature = "simulated-avx512")]
    Simulated,
}

impl Simd {
    /// Asks the processor for AVX2, BMI1 and BMI2.
    pub fn avx2() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
        {
            return Some(Self(Isa::Avx2));
        }
        None
    }

    /// Asks for those and for AVX-512 F, BW and VL. IFMA is used if it is there.
    pub fn avx512() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if Self::avx2().is_some()
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
        {
            let ifma = is_x86_feature_detected!("avx512ifma");
            return Some(Self(if ifma { Isa::Avx512Ifma } else { Isa::Avx512 }));
        }
        None
    }

    /// The AVX-512 kernels on pairs of AVX2 registers, which Valgrind can run.
    #[cfg(feature = "simulated-avx512")]
    pub fn simulated_avx512() -> Option<Self> {
        Self::avx2().map(|_| Self(Isa::Simulated))
    }

    /// The kernels of a processor like this one but without IFMA, so that tests reach them too.
    pub fn without_ifma(self) -> Self {
        match self.0 {
            Isa::Avx512Ifma => Self(Isa::Avx512),
            _ => self,
        }
    }

    /// Whether [`Simd::x25519`] has 52-bit multipliers, which double its speed.
    pub fn has_ifma(self) -> bool {
        !matches!(self.0, Isa::Avx2 | Isa::Avx512)
    }

    /// The 64-bit lanes of the widest register: 4 or 8.
    pub fn lanes(self) -> usize {
        if self.0 == Isa::Avx2 { 4 } else { 8 }
    }

    /// `"avx2"` or `"avx512"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Isa::Avx2 => "avx2",
            Isa::Avx512 | Isa::Avx512Ifma => "avx512",
            #[cfg(feature = "simulated-avx512")]
            Isa::Simulated => "simulated-avx512",
        }
    }
}
