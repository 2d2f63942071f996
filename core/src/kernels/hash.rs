//! SHA-3, SHAKE and TupleHash over a group of messages of one length, one in each vector lane.
//!
//! A message is given as the parts to be joined, so that callers need not copy them together.

use std::sync::LazyLock;

use kemd_avx2::{Batch, Simd};

use super::lanes::{batch, join, joined_len, runs};
use crate::Backend;
use crate::buffer::{Rows, wipe};

pub(crate) const SHAKE128: Sponge = Sponge::new(168, 0x1f);
pub(crate) const SHAKE256: Sponge = Sponge::new(136, 0x1f);
pub(crate) const SHA3_256: Sponge = Sponge::new(136, 0x06);
pub(crate) const SHA3_512: Sponge = Sponge::new(72, 0x06);

/// A function of FIPS 202.
#[derive(Clone)]
pub(crate) struct Sponge {
    rate: usize,
    /// The domain bits and the first bit of padding.
    suffix: u8,
    initial: [u64; 25],
}

impl Sponge {
    const fn new(rate: usize, suffix: u8) -> Self {
        Self {
            rate,
            suffix,
            initial: [0; 25],
        }
    }

    /// `len` bytes of output for each of `count` messages.
    #[inline]
    pub(crate) fn each<'a, const P: usize>(
        &self,
        backend: Backend,
        count: usize,
        len: usize,
        message: impl Fn(usize) -> [&'a [u8]; P],
    ) -> Rows {
        self.digest(backend, &self.pad(count, message), len)
    }

    /// `len` bytes of output for one message.
    pub(crate) fn of(&self, backend: Backend, len: usize, message: &[u8]) -> Rows {
        self.each(backend, 1, len, |_| [message])
    }

    #[inline]
    fn pad<'a, const P: usize>(
        &self,
        count: usize,
        message: impl Fn(usize) -> [&'a [u8]; P],
    ) -> Rows {
        let len = joined_len(&message(0));
        let mut padded_len = self.rate;
        while padded_len <= len {
            padded_len += self.rate;
        }
        Rows::build(count, padded_len, |i, row| {
            join(message(i), row);
            row[len] = self.suffix;
            row[padded_len - 1] |= 0x80;
        })
    }

    fn digest(&self, backend: Backend, padded: &Rows, len: usize) -> Rows {
        let mut out = Rows::with_margin(padded.count(), len, MARGIN);
        for rows in runs(padded.count(), backend.0.map_or(1, Simd::lanes)) {
            self.digest_run(backend, len, batch(padded, &mut out, rows));
        }
        out
    }

    fn digest_run(&self, backend: Backend, len: usize, batch: Batch<'_>) {
        match backend.0 {
            Some(simd) if batch.count > 4 => simd.sponge(&self.initial, self.rate, len, batch),
            // With AVX-512's rotates and ternary logic, even one lane beats scalar code.
            Some(simd) if batch.count > 1 || simd.lanes() > 4 => {
                simd.sponge_x4(&self.initial, self.rate, len, batch);
            }
            _ => self.digest_one(backend, batch.input, &mut batch.output[..len]),
        }
    }

    fn digest_one(&self, backend: Backend, padded: &[u8], out: &mut [u8]) {
        let mut state = self.initial;
        for block in padded.chunks(self.rate) {
            absorb(backend, &mut state, block);
        }
        for (i, out) in out.chunks_mut(self.rate).enumerate() {
            if i > 0 {
                absorb(backend, &mut state, &[]);
            }
            write_words(out, |word| state[word].to_le_bytes());
        }
        wipe(&mut state);
    }
}

/// A hash of long messages whose result is not needed until after some short hashes.
///
/// For a lone request it is a chain of permutations that would leave three lanes of four idle. So
/// it advances in the first lane while the short hashes take the others.
pub(crate) struct Background {
    backend: Backend,
    /// Its initial state has absorbed the first `absorbed` bytes.
    sponge: Sponge,
    absorbed: usize,
    padded: Rows,
}

impl Background {
    #[inline]
    pub(crate) fn new<'a, const P: usize>(
        sponge: Sponge,
        backend: Backend,
        count: usize,
        message: impl Fn(usize) -> [&'a [u8]; P],
    ) -> Self {
        Self {
            backend,
            padded: sponge.pad(count, message),
            sponge,
            absorbed: 0,
        }
    }

    /// Like [`Sponge::each`], for messages shorter than a block.
    #[inline]
    pub(crate) fn beside<'a, const P: usize>(
        &mut self,
        sponge: &Sponge,
        count: usize,
        len: usize,
        message: impl Fn(usize) -> [&'a [u8]; P],
    ) -> Rows {
        let padded = sponge.pad(count, message);
        match self.backend.0 {
            Some(simd) if self.padded.count() == 1 => self.share(simd, sponge, &padded, len),
            _ => sponge.digest(self.backend, &padded, len),
        }
    }

    /// `len` bytes of output for each long message.
    pub(crate) fn finish(&self, len: usize) -> Rows {
        if self.absorbed == 0 {
            return self.sponge.digest(self.backend, &self.padded, len);
        }
        let mut out = Rows::with_margin(1, len, MARGIN);
        let mut rest = batch(&self.padded, &mut out, 0..1);
        rest.input = &rest.input[self.absorbed..];
        rest.input_len = rest.input.len();
        self.sponge.digest_run(self.backend, len, rest);
        out
    }

    fn share(&mut self, simd: Simd, guest: &Sponge, padded: &Rows, len: usize) -> Rows {
        assert_eq!(padded.stride(), guest.rate);
        let mut out = Rows::new(padded.count(), len);
        let mut words = Lanes([[0; 4]; 25]);
        for rows in runs(padded.count(), 3) {
            for (words, &initial) in words.0.iter_mut().zip(&guest.initial) {
                *words = [initial; 4];
            }
            for (lane, row) in (1..4).zip(rows.clone()) {
                words.absorb(lane, &padded[row]);
            }
            for bytes in runs(len, guest.rate) {
                self.permute(simd, &mut words);
                for (lane, row) in (1..4).zip(rows.clone()) {
                    write_words(&mut out[row][bytes.clone()], |i| {
                        words.0[i][lane].to_le_bytes()
                    });
                }
            }
        }
        wipe(&mut words.0);
        out
    }

    /// Permutes `words` with the next block in the first lane. The last is left for `finish`.
    fn permute(&mut self, simd: Simd, words: &mut Lanes) {
        let (block, rest) = self.padded[0][self.absorbed..].split_at(self.sponge.rate);
        for (words, &word) in words.0.iter_mut().zip(&self.sponge.initial) {
            words[0] = word;
        }
        words.absorb(0, block);
        simd.keccak_x4(&mut words.0);
        if !rest.is_empty() {
            self.absorbed += block.len();
            for (words, word) in words.0.iter().zip(&mut self.sponge.initial) {
                *word = words[0];
            }
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        wipe(&mut self.sponge.initial);
    }
}

/// Four Keccak states: `self.0[word][lane]`.
#[repr(align(32))]
struct Lanes([[u64; 4]; 25]);

impl Lanes {
    fn absorb(&mut self, lane: usize, block: &[u8]) {
        for (words, &bytes) in self.0.iter_mut().zip(block.as_chunks().0) {
            words[lane] ^= u64::from_le_bytes(bytes);
        }
    }
}

/// The first `len` bytes of TupleHash256 (SP 800-185) with `full_len` bytes of output, over each
/// row as a tuple of one, with no customisation string.
pub(crate) fn tuple_hash(backend: Backend, messages: &Rows, full_len: usize, len: usize) -> Rows {
    static CSHAKE: LazyLock<Sponge> = LazyLock::new(|| {
        let mut sponge = Sponge::new(136, 0x04);
        // bytepad(encode_string("TupleHash") ‖ encode_string(""), 136), to a whole word.
        absorb(
            Backend::PORTABLE,
            &mut sponge.initial,
            b"\x01\x88\x01\x48TupleHash\x01\x00\x00",
        );
        sponge
    });
    let [input_bits, output_bits] =
        [messages[0].len(), full_len].map(|len| (8 * len).to_be_bytes());
    let [input_bits, output_bits] = [&input_bits, &output_bits].map(|bytes| {
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        &bytes[zeros..]
    });
    let sizes = [input_bits.len() as u8, output_bits.len() as u8];
    CSHAKE.each(backend, messages.count(), len, |i| {
        [
            &sizes[..1],
            input_bits,
            &messages[i],
            output_bits,
            &sizes[1..],
        ]
    })
}

/// XORs whole words into a Keccak state and permutes it.
fn absorb(backend: Backend, state: &mut [u64; 25], block: &[u8]) {
    for (word, &bytes) in state.iter_mut().zip(block.as_chunks().0) {
        *word ^= u64::from_le_bytes(bytes);
    }
    match backend.0 {
        Some(simd) => simd.keccak(state),
        None => keccak::Keccak::new().with_f1600(|permute| permute(state)),
    }
}

fn write_words(out: &mut [u8], word: impl Fn(usize) -> [u8; 8]) {
    let (whole, rest) = out.as_chunks_mut();
    for (i, out) in whole.iter_mut().enumerate() {
        *out = word(i);
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&word(whole.len())[..rest.len()]);
    }
}

/// The kernels squeeze 16 bytes at a time.
const MARGIN: usize = 16;
