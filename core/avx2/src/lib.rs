//! AVX2 kernels for lattice arithmetic and hashing, behind safe functions.
//!
//! Every kernel is a method of [`Avx2`], which exists only on a processor that can run it. No
//! kernel lets the contents of a slice steer a branch or an address; lengths are public, and a
//! length that breaks a kernel's contract panics. Slices aligned to 64 bytes are fastest.
//!
//! This crate is internal to `kemd-core`, and its interface may change in any release.

#![allow(unsafe_code)]

pub mod valgrind;
#[cfg(target_arch = "x86_64")]
mod x86;

/// Proof that this processor runs the kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Avx2(());

impl Avx2 {
    /// Asks the processor for AVX2, BMI1 and BMI2.
    pub fn detect() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
        {
            return Some(Self(()));
        }
        None
    }
}

/// Declares the safe face of each kernel.
macro_rules! kernels {
    ($(
        $(#[$doc:meta])*
        fn $module:ident::$name:ident$(<$generic:ident>)?($($argument:ident: $type:ty),* $(,)?) $(-> $output:ty)?;
    )*) => {
        #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
        impl Avx2 {$(
            $(#[$doc])*
            #[inline]
            pub fn $name$(<$generic>)?(self, $($argument: $type),*) $(-> $output)? {
                #[cfg(target_arch = "x86_64")]
                // SAFETY: a kernel's only requirement is its target features, and `self` exists
                // only if `detect` found them all.
                unsafe { x86::$module::$name($($argument),*) }
                #[cfg(not(target_arch = "x86_64"))]
                unreachable!("only x86-64 can make an `Avx2`")
            }
        )*}
    };
}

kernels! {
    /// Runs `work` with the processor's features on, so that plain loops inlined into it vectorise.
    fn vector::vectorized<T>(work: impl FnOnce() -> T) -> T;

    /// Keccak-f\[1600\] on one state.
    fn keccak::keccak(state: &mut [u64; 25]);

    /// XORs a block of whole words, which may be empty, into each of four states and permutes them.
    /// The states are `states[0]`, and `states[1]` is scratch.
    fn keccak::keccak_x4(states: &mut [Lanes<25>; 2], blocks: [&[u8]; 4]);

    /// Writes the first words of each state, little-endian, to its row of `out`: `len` bytes, a
    /// multiple of 32, at every `stride`. `out` may hold fewer than four rows.
    fn keccak::squeeze_x4(states: &Lanes<25>, len: usize, stride: usize, out: &mut [u8]);

    /// The SHA-512 compression function on four states.
    fn sha512::sha512_x4(states: &mut Lanes<8>, blocks: [&[u8; 128]; 4]);

    /// Transforms a polynomial of Z\[X\]/(Xⁿ + 1) into the 2n values that [`Avx2::ring_product`]
    /// takes as its `operand`. n is 512, 1024 or 2048, and coefficients are within ±2048.
    fn ring::ring_operand(coefficients: &[i16], operand: &mut [i16]);

    /// The same, into the 4n values of a `factor`: slower to make, but fit for many products.
    /// `scratch` holds 2n values.
    fn ring::ring_factor(coefficients: &[i16], factor: &mut [i16], scratch: &mut [i16]);

    /// Multiplies two transformed polynomials whose integer product stays within
    /// ±[`RING_PRODUCT_BOUND`]. The first n of the 2n values of `out` become congruent to that
    /// product modulo `modulus`, which is 251 or a power of two up to 2¹⁶.
    fn ring::ring_product(operand: &[i16], factor: &[i16], modulus: i32, out: &mut [i16]);

    /// Adds the product of two matrices to `out`, modulo 2¹⁶.
    ///
    /// `left` is stored by rows, of which it has a multiple of four, each `depth` long. `right` is
    /// cut into panels of [`PANEL`] columns, each stored by rows. `out` is stored by rows.
    fn matrix::matrix_product(left: &[i16], right: &[i16], depth: usize, out: &mut [i16]);

    /// Like [`Avx2::matrix_product`] but faster, for a `left` of 0, 1 and -1 with a multiple of 16
    /// rows and an even `depth`. It overwrites `out`, and `scratch`, which is half as long as `left`.
    fn ternary::ternary_product(left: &[i16], right: &[i16], depth: usize, out: &mut [i16], scratch: &mut [i16]);

    /// Fills `out` (256, 512, 1024 or 2048 long) from the first `weight` candidates that name
    /// distinct positions in it. A candidate is a position, plus [`NEGATIVE`] for -1, or [`SKIP`].
    fn sampler::fixed_weight(candidates: &[u16], weight: usize, out: &mut [i16]) -> Sampled;

    /// Like [`Avx2::fixed_weight`], but steps on by three candidates after an acceptance and by two
    /// after a refusal, and also starts afresh at candidate `restart`.
    ///
    /// `candidates` and `out` hold `count` rows each. `restart` and the length of a row of
    /// candidates, less a spare one at its end, are multiples of [`WALK_BLOCK`]. A row of `out` is
    /// 256, 512 or 1024 long and holds every position.
    fn walk::fixed_weight_walks(count: usize, candidates: &[u16], restart: usize, weight: usize, out: &mut [i16]);

    /// `out[i]` = bit i of `plus` − bit i of `minus`, low bit first, for a multiple of 16 entries.
    fn bits::bit_difference(plus: &[u8], minus: &[u8], out: &mut [i16]);

    /// Bit i of `out` = whether `values[i]` is negative, for a multiple of 32 entries.
    fn bits::sign_bits(values: &[i16], out: &mut [u8]);

    /// Joins the top `width` ≤ 8 bits of each byte, high bit first, for a multiple of 32 bytes.
    fn bits::pack(bytes: &[u8], width: usize, out: &mut [u8]);

    /// Cuts a stream into fields of `width` ≤ 8 bits, high bit first, and puts each at the top of a
    /// byte of `out`, which is a multiple of 32 long.
    fn bits::unpack(packed: &[u8], width: usize, out: &mut [u8]);

    /// `out` = the XOR of those rows, each as long as `out` (1, 3 or 9), whose selector is all ones.
    /// The other selectors are zero.
    fn bits::xor_rows(rows: &[[u16; 16]], selectors: &[i16], out: &mut [[u16; 16]]);
}

/// `N` words of each of four hash states: `self.0[word][lane]`.
#[derive(Clone)]
#[repr(C, align(32))]
pub struct Lanes<const N: usize>(pub [[u64; 4]; N]);

/// How a fixed-weight sampler fared. Both counts are as secret as its candidates.
#[derive(Clone, Copy)]
pub struct Sampled {
    /// How many candidates were looked at, up to and including the last one accepted.
    pub used: u32,
    /// How many entries were still to be placed when the candidates ran out.
    pub missing: u32,
}

/// Marks a candidate for -1.
pub const NEGATIVE: u16 = 1 << 15;
/// A candidate that is always refused.
pub const SKIP: u16 = 1 << 14;
/// The candidates that [`Avx2::fixed_weight_walks`] takes at a time.
pub const WALK_BLOCK: usize = 15;
/// The width of a panel of a right-hand matrix.
pub const PANEL: usize = 32;
/// The largest coefficient of a product that [`Avx2::ring_product`] recovers exactly.
pub const RING_PRODUCT_BOUND: i32 = 1 << 19;
