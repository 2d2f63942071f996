//! SHA-256 and SHA-512 (FIPS 180-4), with one message in each lane. `BITS` is the size of a word.

use super::batch::{Reader, wipe, write};
use super::vector::Vector;
use crate::Batch;

#[inline(always)]
pub(crate) fn sha256<V: Vector>(mut batch: Batch<'_>) {
    assert!(batch.count <= 2 * V::WORDS);
    let (mut state, mut schedule) = (initial::<V, 32>(), [V::splat64(0); 80]);
    let big_endian = V::splat_part(&byte_reversal(4));
    for block in 0..batch.input_len / 64 {
        let first = Reader::new(&batch, 0, 64 * block, 64);
        let second = Reader::new(&batch, V::WORDS, 64 * block, 64);
        for (i, words) in schedule[..16].as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let (a, b) = (first.pair::<V>(16 * i), second.pair::<V>(16 * i));
            unroll!(j in [0, 1] {
                words[2 * j] = a[j].even32(b[j]).shuffle8(big_endian);
                words[2 * j + 1] = a[j].odd32(b[j]).shuffle8(big_endian);
            });
        }
        compress::<V, 32>(&mut state, &mut schedule);
    }
    for word in &mut state {
        *word = word.shuffle8(big_endian);
    }
    for (i, &[a, b, c, d]) in state.as_chunks().0.iter().enumerate() {
        write(&mut batch, 0, 16 * i, [a.low32(b), c.low32(d)]);
        write(&mut batch, V::WORDS, 16 * i, [a.high32(b), c.high32(d)]);
    }
    wipe(&mut state);
    wipe(&mut schedule);
}

#[inline(always)]
pub(crate) fn sha512<V: Vector>(mut batch: Batch<'_>) {
    assert!(batch.count <= V::WORDS);
    let (mut state, mut schedule) = (initial::<V, 64>(), [V::splat64(0); 80]);
    let big_endian = V::splat_part(&byte_reversal(8));
    for block in 0..batch.input_len / 128 {
        let reader = Reader::new(&batch, 0, 128 * block, 128);
        for (i, words) in schedule[..16].as_chunks_mut().0.iter_mut().enumerate() {
            let [a, b] = reader.pair::<V>(16 * i);
            *words = [a.shuffle8(big_endian), b.shuffle8(big_endian)];
        }
        compress::<V, 64>(&mut state, &mut schedule);
    }
    for (i, &pair) in state.as_chunks().0.iter().enumerate() {
        write(&mut batch, 0, 16 * i, pair);
    }
    wipe(&mut state);
    wipe(&mut schedule);
}

/// Sections 6.2.2 and 6.4.2. The block is the first 16 words of `w`.
#[inline(always)]
fn compress<V: Vector, const BITS: u32>(state: &mut [V; 8], w: &mut [V; 80]) {
    let (rounds, [sum0, sum1, sigma0, sigma1]) = match BITS {
        32 => (64, [[2, 13, 22], [6, 11, 25], [7, 18, 3], [17, 19, 10]]),
        _ => (80, [[28, 34, 39], [14, 18, 41], [1, 8, 7], [19, 61, 6]]),
    };
    // Renaming takes the place of moving: in round t, `a` is v[-t mod 8].
    let mut v = *state;
    for first in (0..rounds / 8).map(|eighth| 8 * eighth) {
        unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] {
            let t = first + i;
            let word = Word::<V, BITS>;
            if first + 16 < rounds {
                let early = word(w[t + 1]).sigma(sigma0).add(w[t]);
                w[t + 16] = word(w[t + 14]).sigma(sigma1).add(w[t + 9]).add(early.0).0;
            }
            let at = |name: usize| (name + 8 - i) % 8;
            let (a, b, c) = (v[at(0)], v[at(1)], v[at(2)]);
            let (e, f, g) = (v[at(4)], v[at(5)], v[at(6)]);
            let choice = f.xor(g).and(e).xor(g);
            let majority = a.xor(b).and(b.xor(c)).xor(b);
            let input = Word::<V, BITS>::constant(K[t]).add(w[t]).add(v[at(7)]);
            let t1 = input.add(choice).add(word(e).sum(sum1).0);
            v[at(3)] = t1.add(v[at(3)]).0;
            v[at(7)] = word(a).sum(sum0).add(majority).add(t1.0).0;
        });
    }
    unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] { state[i] = Word::<V, BITS>(state[i]).add(v[i]).0 });
}

#[inline(always)]
fn initial<V: Vector, const BITS: u32>() -> [V; 8] {
    let mut state = [V::splat64(0); 8];
    unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] { state[i] = Word::<V, BITS>::constant(INITIAL[i]).0 });
    state
}

#[derive(Clone, Copy)]
struct Word<V, const BITS: u32>(V);

impl<V: Vector, const BITS: u32> Word<V, BITS> {
    /// SHA-256's constants are the top halves of SHA-512's.
    #[inline(always)]
    fn constant(value: u64) -> Self {
        Self(match BITS {
            32 => V::splat32((value >> 32) as u32),
            _ => V::splat64(value),
        })
    }

    #[inline(always)]
    fn add(self, other: V) -> Self {
        Self(match BITS {
            32 => self.0.add32(other),
            _ => self.0.add64(other),
        })
    }

    #[inline(always)]
    fn sum(self, [a, b, c]: [u32; 3]) -> Self {
        Self(self.rotate(a).xor(self.rotate(b)).xor(self.rotate(c)))
    }

    #[inline(always)]
    fn sigma(self, [a, b, c]: [u32; 3]) -> Self {
        Self(self.rotate(a).xor(self.rotate(b)).xor(self.shift(c)))
    }

    #[inline(always)]
    fn rotate(self, by: u32) -> V {
        self.shift(by).or(match BITS {
            32 => self.0.shl32(32 - by),
            _ => self.0.shl64(64 - by),
        })
    }

    #[inline(always)]
    fn shift(self, by: u32) -> V {
        match BITS {
            32 => self.0.shr32(by),
            _ => self.0.shr64(by),
        }
    }
}

/// The shuffle that reverses each word of `len` bytes.
#[inline(always)]
fn byte_reversal(len: u8) -> [u8; 16] {
    std::array::from_fn(|i| i as u8 ^ (len - 1))
}

/// Section 5.3.5.
#[rustfmt::skip]
const INITIAL: [u64; 8] = [
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
];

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
