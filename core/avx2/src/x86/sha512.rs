//! The SHA-512 compression function (FIPS 180-4, 6.4.2) on four states.

use std::arch::x86_64::*;

use super::vector::{load, rotate_left, store, transpose_words};
use crate::Lanes;

#[target_feature(enable = "avx2")]
pub(crate) fn sha512_x4(states: &mut Lanes<8>, blocks: [&[u8; 128]; 4]) {
    let add = |a, b| _mm256_add_epi64(a, b);
    let xor = |a, b| _mm256_xor_si256(a, b);
    let right = |x, by: u32| rotate_left(x, 64 - by);

    let big_endian = _mm256_setr_epi64x(SWAP, SWAP + SECOND_WORD, SWAP, SWAP + SECOND_WORD);
    let mut w = [_mm256_setzero_si256(); 80];
    unroll!(t in [0, 4, 8, 12] {
        let words = transpose_words([&blocks[0][..], blocks[1], blocks[2], blocks[3]], t);
        unroll!(i in [0, 1, 2, 3] { w[t + i] = _mm256_shuffle_epi8(words[i], big_endian) });
    });

    // Renaming takes the place of moving: in round t, `a` is v[-t mod 8].
    let mut v = [_mm256_setzero_si256(); 8];
    unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] { v[i] = load(&states.0[i]) });
    for first in (0..10).map(|eighth| 8 * eighth) {
        unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] {
            let t = first + i;
            if first < 64 {
                let (x, y) = (w[t + 1], w[t + 14]);
                let sigma0 = xor(xor(right(x, 1), right(x, 8)), _mm256_srli_epi64::<7>(x));
                let sigma1 = xor(xor(right(y, 19), right(y, 61)), _mm256_srli_epi64::<6>(y));
                w[t + 16] = add(add(w[t], sigma0), add(w[t + 9], sigma1));
            }
            let at = |name: usize| (name + 8 - i) % 8;
            let (a, b, c) = (v[at(0)], v[at(1)], v[at(2)]);
            let (e, f, g) = (v[at(4)], v[at(5)], v[at(6)]);
            let choice = xor(_mm256_and_si256(xor(f, g), e), g);
            let majority = xor(_mm256_and_si256(xor(a, b), xor(b, c)), b);
            let sum0 = xor(xor(right(a, 28), right(a, 34)), right(a, 39));
            let sum1 = xor(xor(right(e, 14), right(e, 18)), right(e, 41));
            let input = add(w[t], _mm256_set1_epi64x(K[t] as i64));
            let t1 = add(add(add(v[at(7)], input), choice), sum1);
            v[at(3)] = add(v[at(3)], t1);
            v[at(7)] = add(t1, add(sum0, majority));
        });
    }
    for (words, v) in states.0.iter_mut().zip(v) {
        let sum = add(load(words), v);
        store(words, sum);
    }
}

const SWAP: i64 = 0x0001_0203_0405_0607;
const SECOND_WORD: i64 = 0x0808_0808_0808_0808;

/// The first 64 fractional bits of the cube roots of the first 80 primes.
#[rustfmt::skip]
static K: [u64; 80] = [
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
];
