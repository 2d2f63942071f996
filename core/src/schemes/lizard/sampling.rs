//! Lizard's two samplers: the noise of a key, and the sparse vectors r of an encryption.

use arrayvec::ArrayVec;

use crate::buffer::{Buffer, Rows, wipe};
use crate::ct::Mask;
use crate::kem::GROUP;
use crate::kernels::hash::tuple_hash;
use crate::kernels::sampler::{self, SKIP, candidate};
use crate::random::draw;
use crate::{Backend, Error, Random, guard};

/// A discrete Gaussian: the magnitude is how many thresholds lie below a number drawn under `range`.
pub(crate) struct Noise {
    pub(crate) range: u16,
    pub(crate) thresholds: &'static [i16],
}

impl Noise {
    pub(super) fn sample(
        &self,
        random: &mut dyn Random,
        count: usize,
    ) -> Result<Buffer<i16>, Error> {
        let coins = draw(random, 4 * count)?;
        guard::complete(count, |noise| {
            for (e, &[low, high, sign, _]) in noise.iter_mut().zip(coins.as_chunks().0) {
                let drawn = u16::from_le_bytes([low, high]) & (self.range - 1);
                let below = self
                    .thresholds
                    .iter()
                    .map(|&threshold| Mask::less(threshold, drawn).count() as u16);
                let magnitude = below.fold(0, u16::wrapping_add);
                *e = Mask::bit(sign).select(magnitude, magnitude.wrapping_neg()) as i16;
            }
        })
    }
}

/// Expand: `vectors` vectors of `m` entries, each with `weight` of them ±1, from a chain of hashes.
///
/// It does a fixed amount of work, reading `words` 64-bit words in all and `window` of them for each
/// vector. Those run out less than once in 2¹²⁸.
pub(crate) struct Expand {
    pub(crate) m: usize,
    pub(crate) vectors: usize,
    pub(crate) weight: usize,
    pub(crate) words: usize,
    pub(crate) window: usize,
}

impl Expand {
    /// The vectors from each seed, one after another, and whether they were all finished.
    pub(super) fn each(
        &self,
        backend: Backend,
        seeds: &Rows,
    ) -> (Rows<i16>, ArrayVec<Mask, GROUP>) {
        let (mut streams, mut finished) = (self.streams(backend, seeds), ArrayVec::new());
        let vectors = Rows::build(
            seeds.count(),
            self.vectors * self.m.next_power_of_two(),
            |i, out| {
                finished.push(self.sample(backend, &mut streams[i], out));
            },
        );
        (vectors, finished)
    }

    /// The words that each seed gives, followed by a window of zeros.
    fn streams(&self, backend: Backend, seeds: &Rows) -> Rows<u64> {
        let block_words = self.vectors * self.m.next_power_of_two() / 64;
        let mut streams = Rows::new(seeds.count(), self.words + self.window);
        let mut previous = None;
        for start in (0..self.words).step_by(block_words) {
            let words = block_words.min(self.words - start);
            let blocks = tuple_hash(
                backend,
                previous.as_ref().unwrap_or(seeds),
                8 * block_words,
                8 * words,
            );
            for i in 0..seeds.count() {
                backend.map(
                    &mut streams[i][start..][..words],
                    blocks[i].as_chunks().0,
                    u64::from_le_bytes,
                );
            }
            previous = Some(blocks);
        }
        streams
    }

    /// Fills the vectors from a stream, which it uses up, and says whether they were all finished.
    fn sample(&self, backend: Backend, mut stream: &mut [u64], out: &mut [i16]) -> Mask {
        let span = self.m.next_power_of_two();
        let per_word = 64 / (span.ilog2() + 2);
        let fewest_words = self.weight.div_ceil(per_word as usize);
        let mut candidates = [0; MAX_CANDIDATES];
        let candidates = &mut candidates[..self.window * per_word as usize];
        let (mut finished, mut words_used) = (Mask::TRUE, 0u32);

        for (k, vector) in out.chunks_mut(span).enumerate() {
            match span {
                1024 => cut::<10, 5>(stream, candidates),
                _ => cut::<11, 4>(stream, candidates),
            }
            if self.m < span {
                for candidate in &mut *candidates {
                    *candidate = Mask::less(*candidate & (span as u16 - 1), self.m as i64)
                        .select(*candidate, SKIP);
                }
            }
            let sampled = sampler::fixed_weight(backend, candidates, self.weight, vector);
            finished &= !Mask::nonzero(sampled.missing);

            // The next vector starts at the next whole word. A reciprocal spares a secret division.
            let words = sampled
                .used
                .wrapping_add(per_word - 1)
                .wrapping_mul(65536u32.div_ceil(per_word))
                >> 16;
            words_used = words_used.wrapping_add(words);
            if k + 1 < self.vectors {
                stream = &mut stream[fewest_words..];
                advance(
                    backend,
                    stream,
                    words.wrapping_sub(fewest_words as u32),
                    self.window - fewest_words,
                );
            }
        }
        wipe(candidates);
        finished & !Mask::less(self.words as i64, words_used)
    }
}

/// Cuts each word into candidates: `BITS` bits of position, a spare bit, and the sign.
fn cut<const BITS: usize, const PER_WORD: usize>(words: &[u64], candidates: &mut [u16]) {
    for (word, candidates) in words.iter().zip(candidates.as_chunks_mut::<PER_WORD>().0) {
        *candidates = std::array::from_fn(|t| {
            let field = (word >> ((BITS + 2) * t)) as u16;
            candidate(field & ((1 << BITS) - 1), field >> (BITS + 1))
        });
    }
}

/// Moves `stream` down by a secret distance of at most `limit`, one power of two at a time.
fn advance(backend: Backend, stream: &mut [u64], distance: u32, limit: usize) {
    for bit in 0..=limit.ilog2() {
        let (step, moves) = (1 << bit, Mask::bit(distance >> bit).word());
        let stream = &mut *stream;
        backend.vectorized(
            #[inline(always)]
            move || {
                // Four at a time, read before any is written, so that short steps vectorise too.
                for at in (0..stream.len().saturating_sub(step + 3)).step_by(4) {
                    let window = &mut stream[at..at + step + 4];
                    let moved: [u64; 4] = std::array::from_fn(|i| {
                        window[i] ^ (moves & (window[i] ^ window[step + i]))
                    });
                    window[..4].copy_from_slice(&moved);
                }
            },
        );
    }
}

const MAX_CANDIDATES: usize = 512;
