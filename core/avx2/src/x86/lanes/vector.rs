//! What a lane-parallel kernel may ask of a register.

use super::super::vector::Integer;

/// Hands a macro the operations that treat each 128-bit part alike, with their AVX2 and AVX-512
/// forms. A name ends with the size of its lanes.
macro_rules! partwise_operations {
    ($receiver:ident) => {
        $receiver! {
            binary {
                and = _mm256_and_si256, _mm512_and_si512;
                or = _mm256_or_si256, _mm512_or_si512;
                xor = _mm256_xor_si256, _mm512_xor_si512;
                /// `!self & other`.
                not_and = _mm256_andnot_si256, _mm512_andnot_si512;
                add16 = _mm256_add_epi16, _mm512_add_epi16;
                add32 = _mm256_add_epi32, _mm512_add_epi32;
                add64 = _mm256_add_epi64, _mm512_add_epi64;
                sub16 = _mm256_sub_epi16, _mm512_sub_epi16;
                sub64 = _mm256_sub_epi64, _mm512_sub_epi64;
                mul_low16 = _mm256_mullo_epi16, _mm512_mullo_epi16;
                /// The high half of the signed product.
                mul_high16 = multiply_high, multiply_high_512;
                /// The signed product over 2¹⁵, rounded.
                mul_round16 = _mm256_mulhrs_epi16, _mm512_mulhrs_epi16;
                /// Sums of neighbouring signed products, in 32 bits.
                mul_pairs16 = _mm256_madd_epi16, _mm512_madd_epi16;
                /// The unsigned product of the low halves of 64-bit lanes.
                mul_wide32 = _mm256_mul_epu32, _mm512_mul_epu32;
                /// The bytes of `self` that `other` names. A top bit names zero.
                shuffle8 = _mm256_shuffle_epi8, _mm512_shuffle_epi8;
                /// The even lanes of `self` and the odd lanes of `other`, each in its place.
                blend16 = _mm256_blend_epi16::<0xaa>, blend_odd_512;
                /// The low halves of the parts, interleaved.
                low32 = _mm256_unpacklo_epi32, _mm512_unpacklo_epi32;
                high32 = _mm256_unpackhi_epi32, _mm512_unpackhi_epi32;
                low64 = _mm256_unpacklo_epi64, _mm512_unpacklo_epi64;
                high64 = _mm256_unpackhi_epi64, _mm512_unpackhi_epi64;
                /// With `odd32`, undoes `low32` and `high32`.
                even32 = pick_256::<0x88>, pick_512::<0x88>;
                odd32 = pick_256::<0xdd>, pick_512::<0xdd>;
            }
            shifts {
                shl16 = _mm256_sll_epi16, _mm512_sll_epi16;
                shl32 = _mm256_sll_epi32, _mm512_sll_epi32;
                shl64 = _mm256_sll_epi64, _mm512_sll_epi64;
                shr16 = _mm256_srl_epi16, _mm512_srl_epi16;
                shr32 = _mm256_srl_epi32, _mm512_srl_epi32;
                shr64 = _mm256_srl_epi64, _mm512_srl_epi64;
            }
        }
    };
}
pub(super) use partwise_operations;

macro_rules! declare {
    (
        binary { $($(#[$doc:meta])* $binary:ident = $a:expr, $b:expr;)* }
        shifts { $($shift:ident = $c:expr, $d:expr;)* }
    ) => {
        /// Operations that treat each 128-bit part of a register alike. Shifts are unsigned.
        pub(crate) trait Partwise: Copy {
            $($(#[$doc])* fn $binary(self, other: Self) -> Self;)*
            $(fn $shift(self, by: u32) -> Self;)*
        }
    };
}
partwise_operations!(declare);

/// A register of two or four 128-bit parts.
///
/// Its functions are safe only because nothing but `dispatch!` names an implementing type, and
/// that names only those which the processor runs.
pub(crate) trait Vector: Partwise {
    const PARTS: usize;
    /// How many of these the processor holds.
    const REGISTERS: usize;
    const WORDS: usize = 2 * Self::PARTS;
    const SHORTS: usize = 8 * Self::PARTS;

    /// Calls `work` as a function of its own, compiled with this type's instructions.
    fn enter<T>(work: impl FnOnce() -> T) -> T;

    fn splat16(value: i16) -> Self;
    fn splat32(value: u32) -> Self;
    fn splat64(value: u64) -> Self;

    /// The first values of the slice.
    fn load<T: Integer>(values: &[T]) -> Self;
    fn store<T: Integer>(self, values: &mut [T]);

    /// Fills each part from the first 16 bytes of the slice for its index.
    fn load_parts<'a>(part: impl Fn(usize) -> &'a [u8]) -> Self;
    fn store_part(self, index: usize, out: &mut [u8; 16]);

    /// Swaps the odd runs of `parts` (1 or 2) parts in `self` with the even runs in `other`.
    fn exchange(self, other: Self, parts: usize) -> (Self, Self);

    #[inline(always)]
    fn splat_part(bytes: &[u8; 16]) -> Self {
        Self::load_parts(|_| bytes)
    }
}

/// Multipliers of the low 52 bits of 64-bit lanes.
pub(crate) trait Ifma: Vector {
    /// Adds the low 52 bits of a·b.
    fn add_low52(self, a: Self, b: Self) -> Self;
    /// Adds the high 52 bits of a·b.
    fn add_high52(self, a: Self, b: Self) -> Self;
}
