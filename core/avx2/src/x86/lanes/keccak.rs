//! Keccak-f\[1600\] and the sponge (FIPS 202), with one state in each lane.

use std::hint::black_box;

use super::batch::{Reader, wipe, write};
use super::vector::Vector;
use crate::Batch;

#[inline(always)]
pub(crate) fn sponge<V: Vector>(
    initial: &[u64; 25],
    rate: usize,
    len: usize,
    mut batch: Batch<'_>,
) {
    assert!(batch.count <= V::WORDS && rate % 16 == 8);
    let mut states = [[V::splat64(0); 25]; 2];
    for (words, &word) in states[0].iter_mut().zip(initial) {
        *words = V::splat64(word);
    }

    let mut block = 0;
    while block < batch.input_len {
        let reader = Reader::new(&batch, 0, block, rate);
        let (pairs, last) = states[0][..rate / 8].as_chunks_mut();
        for (i, [even, odd]) in pairs.iter_mut().enumerate() {
            let words = reader.pair::<V>(16 * i);
            (*even, *odd) = (even.xor(words[0]), odd.xor(words[1]));
        }
        last[0] = last[0].xor(reader.pair::<V>(rate - 16)[1]);
        permute_lanes(&mut states);
        block += rate;
    }

    let mut block = 0;
    while block < len {
        if block > 0 {
            permute_lanes(&mut states);
        }
        // The last pair of a block overshoots it, into the next block or the end of the row.
        let pairs = rate.min(len - block).div_ceil(16);
        for (i, &pair) in states[0].as_chunks().0[..pairs].iter().enumerate() {
            write(&mut batch, 0, block + 16 * i, pair);
        }
        block += rate;
    }
    wipe(states.as_flattened_mut());
}

#[inline(always)]
pub(crate) fn keccak_x4<V: Vector>(words: &mut [[u64; 4]; 25]) {
    let mut states = [[V::splat64(0); 25]; 2];
    for (state, words) in states[0].iter_mut().zip(&*words) {
        *state = V::load(words);
    }
    permute_lanes(&mut states);
    for (state, words) in states[0].iter().zip(words) {
        state.store(words);
    }
    wipe(states.as_flattened_mut());
}

#[target_feature(enable = "bmi1,bmi2")]
pub(crate) fn keccak(state: &mut [u64; 25]) {
    permute(state, &mut [0; 25]);
}

/// Permutes the first state. The second is scratch.
#[inline(always)]
fn permute_lanes<V: Vector>([state, spare]: &mut [[V; 25]; 2]) {
    V::enter(
        #[inline(always)]
        move || match V::REGISTERS {
            32 => {
                let mut held = *state;
                permute(&mut held, &mut [V::splat64(0); 25]);
                *state = held;
            }
            _ => permute(state, spare),
        },
    );
}

#[inline(always)]
fn permute<W: Word>(state: &mut [W; 25], spare: &mut [W; 25]) {
    let mut parity = parities(state);
    for &[first, second] in ROUND_CONSTANTS.as_chunks().0 {
        round(state, spare, &mut parity, first);
        round(spare, state, &mut parity, second);
    }
}

/// Reads one array and writes the other a row at a time, so that few words are live at once.
#[inline(always)]
fn round<W: Word>(from: &[W; 25], to: &mut [W; 25], parity: &mut [W; 5], constant: u64) {
    let mut theta = *parity;
    unroll!(x in [0, 1, 2, 3, 4] {
        theta[x] = parity[(x + 4) % 5].plus(parity[(x + 1) % 5].rotate(1));
    });
    unroll!(y in [0, 1, 2, 3, 4] {
        let mut row = theta;
        unroll!(x in [0, 1, 2, 3, 4] {
            let column = (x + 3 * y) % 5;
            let source = 5 * x + column;
            row[x] = from[source].plus(theta[column]).rotate(RHO[source]);
        });
        unroll!(x in [0, 1, 2, 3, 4] {
            let mut word = row[x].chi(row[(x + 1) % 5], row[(x + 2) % 5]);
            if x + y == 0 {
                word = word.plus(W::constant(constant));
            }
            if !W::STATE_FITS {
                parity[x] = if y == 0 { word } else { parity[x].plus(word) };
            }
            to[5 * y + x] = word;
        });
    });
    if W::STATE_FITS {
        *parity = parities(to);
    } else {
        // Keeps the state in memory: the register allocator spills it less well.
        black_box(to);
    }
}

#[inline(always)]
fn parities<W: Word>(state: &[W; 25]) -> [W; 5] {
    let mut parity = [state[0]; 5];
    unroll!(x in [0, 1, 2, 3, 4] {
        let top = state[x].plus(state[x + 5]).plus(state[x + 10]);
        parity[x] = top.plus(state[x + 15]).plus(state[x + 20]);
    });
    parity
}

/// One word of a state, or the same word of several.
trait Word: Copy {
    /// Whether a whole state fits in registers.
    const STATE_FITS: bool;

    fn constant(value: u64) -> Self;
    /// The sum over GF(2).
    fn plus(self, other: Self) -> Self;
    fn rotate(self, by: u32) -> Self;
    fn chi(self, next: Self, after: Self) -> Self;
}

impl Word for u64 {
    const STATE_FITS: bool = false;

    #[inline(always)]
    fn constant(value: u64) -> Self {
        value
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn rotate(self, by: u32) -> Self {
        self.rotate_left(by)
    }

    #[inline(always)]
    fn chi(self, next: Self, after: Self) -> Self {
        self ^ (!next & after)
    }
}

impl<V: Vector> Word for V {
    const STATE_FITS: bool = V::REGISTERS == 32;

    #[inline(always)]
    fn constant(value: u64) -> Self {
        V::splat64(value)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.xor(other)
    }

    #[inline(always)]
    fn rotate(self, by: u32) -> Self {
        self.shl64(by).or(self.shr64(64 - by))
    }

    #[inline(always)]
    fn chi(self, next: Self, after: Self) -> Self {
        self.xor(next.not_and(after))
    }
}

/// The rotation of word x + 5y (FIPS 202, algorithm 2).
const RHO: [u32; 25] = {
    let (mut offsets, mut x, mut y, mut t) = ([0; 25], 1, 0, 0);
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// FIPS 202, algorithms 5 and 6.
const ROUND_CONSTANTS: [u64; 24] = {
    let (mut constants, mut register, mut step) = ([0; 24], 1u8, 0);
    while step < 7 * 24 {
        constants[step / 7] |= ((register & 1) as u64) << ((1 << (step % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        step += 1;
    }
    constants
};
