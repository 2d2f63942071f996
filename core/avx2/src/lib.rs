//! AVX2 and AVX-512 kernels for lattice arithmetic, hashing and X25519, behind safe functions.
//!
//! Every kernel is a method of [`Simd`], which exists only on a processor that can run it. No
//! kernel lets the contents of a slice steer a branch or an address; lengths are public, and a
//! length that breaks a kernel's contract panics. Slices aligned to 64 bytes are fastest.
//!
//! This crate is internal to `kemd-core`, and its interface may change in any release.

#![allow(unsafe_code)]

mod simd;
pub mod valgrind;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use simd::Simd;

/// Declares the safe face of each kernel, and the macro of `x86::lanes` that picks its registers.
macro_rules! kernels {
    (on $registers:ident: $(
        $(#[$doc:meta])*
        fn $name:ident$(<$generic:ident>)?($($argument:ident: $type:ty),*) $(-> $output:ty)? = $($path:ident)::+;
    )*) => {
        #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
        impl Simd {$(
            $(#[$doc])*
            pub fn $name$(<$generic>)?(self, $($argument: $type),*) $(-> $output)? {
                #[cfg(target_arch = "x86_64")]
                {
                    use x86::$($path)::+ as kernel;
                    x86::lanes::$registers!(self, kernel($($argument),*))
                }
                #[cfg(not(target_arch = "x86_64"))]
                unreachable!("only x86-64 can make a `Simd`")
            }
        )*}
    };
}

// The ring of FIPS 203, Z_q[X]/(X²⁵⁶ + 1) with q = 3329. Numbers are those of its algorithms.
kernels! {
    on widest:

    /// NTT (9) of coefficients within ±[`COEFFICIENT_BOUND`]. The result is unreduced, and in an
    /// order that is this back end's own.
    fn ntt(poly: &mut Poly) = lanes::ntt::ntt;

    /// Moves a transformed polynomial from the standard's order to that of [`Simd::ntt`].
    fn import_ntt(poly: &mut Poly) = lanes::ntt::import;

    /// Moves it back, and reduces every value to 0..q.
    fn export_ntt(poly: &mut Poly) = lanes::ntt::export;

    /// Prepares a transformed polynomial for many products.
    fn ntt_factor(poly: &Poly, factor: &mut NttFactor) = lanes::ntt::factor;

    /// NTT⁻¹ (10) of the sum of up to four products (11), within ±[`PRODUCT_BOUND`]. Operands come
    /// from [`Simd::ntt`], or are imported and within ±[`COEFFICIENT_BOUND`].
    fn inner_product(factors: &[NttFactor], operands: &[Poly], out: &mut Poly) = lanes::ntt::inner_product;

    /// Adds `other` to `poly`, without reducing.
    fn add(poly: &mut Poly, other: &Poly) = lanes::coding::add;

    /// Subtracts `other` from `poly`, without reducing.
    fn subtract(poly: &mut Poly, other: &Poly) = lanes::coding::subtract;

    /// Compress_d, for d up to 11, of coefficients within ±[`COEFFICIENT_BOUND`].
    fn compress(d: usize, poly: &mut Poly) = lanes::coding::compress;

    /// Decompress_d of values below 2ᵈ.
    fn decompress(d: usize, poly: &mut Poly) = lanes::coding::decompress;

    /// ByteDecode_d (6) for d = 1, 4, 5, 10, 11 or 12, without the reduction for d = 12.
    fn byte_decode(d: usize, bytes: &[u8], out: &mut Poly) = lanes::coding::byte_decode;

    /// SamplePolyCBD_η (8) for η = 2 or 3, into -η..=η.
    fn sample_cbd(eta: usize, bytes: &[u8], out: &mut Poly) = lanes::coding::sample_cbd;
}

kernels! {
    on widest:

    /// [`Simd::sponge_x4`] for up to [`Simd::lanes`] messages.
    fn sponge(initial: &[u64; 25], rate: usize, len: usize, batch: Batch<'_>) = lanes::keccak::sponge;

    /// [`Simd::sha512_x4`] for up to [`Simd::lanes`] messages.
    fn sha512(batch: Batch<'_>) = lanes::sha2::sha512;
}

kernels! {
    on narrow:

    /// Absorbs up to four padded messages into copies of a Keccak state, and squeezes `len` bytes
    /// from each. `rate` is an odd number of words, and a row of output has 15 bytes to spare.
    fn sponge_x4(initial: &[u64; 25], rate: usize, len: usize, batch: Batch<'_>) = lanes::keccak::sponge;

    /// Keccak-f\[1600\] on four states: `words[word][lane]`.
    fn keccak_x4(words: &mut [[u64; 4]; 25]) = lanes::keccak::keccak_x4;

    /// The SHA-512 state after up to four padded messages, with each word little-endian.
    fn sha512_x4(batch: Batch<'_>) = lanes::sha2::sha512;

    /// SHA-256 of up to eight padded messages.
    fn sha256_x8(batch: Batch<'_>) = lanes::sha2::sha256;
}

kernels! {
    on multipliers:

    /// X25519 (RFC 7748) of up to [`Simd::lanes`] rows, each a scalar and then a point.
    fn x25519(batch: Batch<'_>) = lanes::x25519::x25519;
}

// These gain little from wider registers, or pass secrets through general ones.
kernels! {
    on avx2:

    /// Runs `work` with AVX2 on, so that plain loops inlined into it vectorise.
    #[inline]
    fn vectorized<T>(work: impl FnOnce() -> T) -> T = vector::vectorized;

    /// Keccak-f\[1600\] on one state.
    fn keccak(state: &mut [u64; 25]) = lanes::keccak::keccak;

    /// ByteEncode_d (FIPS 203, algorithm 5) of values below 2ᵈ, for the d of [`Simd::byte_decode`].
    fn byte_encode(d: usize, poly: &Poly, out: &mut [u8]) = bits::byte_encode;

    /// Transforms a polynomial of Z\[X\]/(Xⁿ + 1) into the 2n values that [`Simd::ring_product`]
    /// takes as its `operand`. n is 512, 1024 or 2048, and coefficients are within ±2048.
    fn ring_operand(coefficients: &[i16], operand: &mut [i16]) = ring::ring_operand;

    /// The same, into the 4n values of a `factor`: slower to make, but fit for many products.
    /// `scratch` holds 2n values.
    fn ring_factor(coefficients: &[i16], factor: &mut [i16], scratch: &mut [i16]) = ring::ring_factor;

    /// Multiplies two transformed polynomials whose integer product stays within
    /// ±[`RING_PRODUCT_BOUND`]. The first n of the 2n values of `out` become congruent to that
    /// product modulo `modulus`, which is 251 or a power of two up to 2¹⁶.
    fn ring_product(operand: &[i16], factor: &[i16], modulus: i32, out: &mut [i16]) = ring::ring_product;

    /// Adds the product of two matrices to `out`, modulo 2¹⁶.
    ///
    /// `left` is stored by rows, of which it has a multiple of four, each `depth` long. `right` is
    /// cut into panels of [`PANEL`] columns, each stored by rows. `out` is stored by rows.
    fn matrix_product(left: &[i16], right: &[i16], depth: usize, out: &mut [i16]) = matrix::matrix_product;

    /// Like [`Simd::matrix_product`] but faster, for a `left` of 0, 1 and -1 with a multiple of 16
    /// rows and an even `depth`. It overwrites `out`, and `scratch`, which is half as long as `left`.
    fn ternary_product(left: &[i16], right: &[i16], depth: usize, out: &mut [i16], scratch: &mut [i16]) = ternary::ternary_product;

    /// Fills `out` (256, 512, 1024 or 2048 long) from the first `weight` candidates that name
    /// distinct positions in it. A candidate is a position, plus [`NEGATIVE`] for -1, or [`SKIP`].
    fn fixed_weight(candidates: &[u16], weight: usize, out: &mut [i16]) -> Sampled = sampler::fixed_weight;

    /// Like [`Simd::fixed_weight`], but steps on by three candidates after an acceptance and by two
    /// after a refusal, and also starts afresh at candidate `restart`.
    ///
    /// `candidates` and `out` hold `count` rows each. `restart` and the length of a row of
    /// candidates, less a spare one at its end, are multiples of [`WALK_BLOCK`]. A row of `out` is
    /// 256, 512 or 1024 long and holds every position.
    fn fixed_weight_walks(count: usize, candidates: &[u16], restart: usize, weight: usize, out: &mut [i16]) = walk::fixed_weight_walks;

    /// `out[i]` = bit i of `plus` − bit i of `minus`, low bit first, for a multiple of 16 entries.
    fn bit_difference(plus: &[u8], minus: &[u8], out: &mut [i16]) = bits::bit_difference;

    /// Bit i of `out` = whether `values[i]` is negative, for a multiple of 32 entries.
    fn sign_bits(values: &[i16], out: &mut [u8]) = bits::sign_bits;

    /// Joins the top `width` ≤ 8 bits of each byte, high bit first, for a multiple of 32 bytes.
    fn pack(bytes: &[u8], width: usize, out: &mut [u8]) = bits::pack;

    /// Cuts a stream into fields of `width` ≤ 8 bits, high bit first, and puts each at the top of a
    /// byte of `out`, which is a multiple of 32 long.
    fn unpack(packed: &[u8], width: usize, out: &mut [u8]) = bits::unpack;

    /// `out` = the XOR of those rows, each as long as `out` (1, 3 or 9), whose selector is all ones.
    /// The other selectors are zero.
    fn xor_rows(rows: &[[u16; 16]], selectors: &[i16], out: &mut [[u16; 16]]) = bits::xor_rows;
}

/// Inputs of one length, one for each lane, and a row of output for each.
pub struct Batch<'a> {
    /// The number of inputs, at least 1.
    pub count: usize,
    /// The inputs, end to end.
    pub input: &'a [u8],
    /// The length of one input.
    pub input_len: usize,
    /// Exactly `count` rows, end to end.
    pub output: &'a mut [u8],
    /// The length of one row of output.
    pub output_len: usize,
}

/// A polynomial modulo 3329, or its transform.
pub type Poly = [i16; 256];
/// A transformed polynomial, prepared by [`Simd::ntt_factor`] for the same back end.
pub type NttFactor = [i16; 512];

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
/// The candidates that [`Simd::fixed_weight_walks`] takes at a time.
pub const WALK_BLOCK: usize = 15;
/// The width of a panel of a right-hand matrix.
pub const PANEL: usize = 32;
/// The largest coefficient of a product that [`Simd::ring_product`] recovers exactly.
pub const RING_PRODUCT_BOUND: i32 = 1 << 19;
/// The largest coefficient that [`Simd::ntt`] and [`Simd::compress`] take.
pub const COEFFICIENT_BOUND: i32 = 12_100;
/// The largest coefficient that [`Simd::inner_product`] gives.
pub const PRODUCT_BOUND: i32 = 8_700;
