//! SHA-3, SHAKE, TupleHash and SHA-512 over a group of messages of one length, four at a time.
//!
//! A message is given as the parts to be joined, so that callers need not copy them together.

use std::sync::LazyLock;

use kemd_avx2::{Avx2, Lanes};
use sha2::{Digest, Sha512};

use crate::Backend;
use crate::buffer::{Rows, wipe};

pub(crate) const SHAKE256: Sponge = Sponge::new(136, 0x1f);
pub(crate) const SHA3_256: Sponge = Sponge::new(136, 0x06);
pub(crate) const SHA3_512: Sponge = Sponge::new(72, 0x06);

/// A function of FIPS 202.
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
    pub(crate) fn each<'a, const P: usize>(
        &self,
        backend: Backend,
        count: usize,
        len: usize,
        message: impl Fn(usize) -> [&'a [u8]; P],
    ) -> Rows {
        let mut padding = [0; MAX_BLOCK];
        let padding = &mut padding[..self.rate - joined_len(&message(0)) % self.rate];
        padding[0] = self.suffix;
        padding[padding.len() - 1] |= 0x80;

        let mut out = Rows::new(count, len);
        for (first, out) in (0..).step_by(4).zip(out.flat_mut().chunks_mut(4 * len)) {
            let padded =
                |lane: usize| Blocks::new(&message((first + lane).min(count - 1)), padding);
            match backend.0 {
                Some(avx2) if out.len() > len => self.four(
                    avx2,
                    &mut [padded(0), padded(1), padded(2), padded(3)],
                    len,
                    out,
                ),
                _ => (0..)
                    .zip(out.chunks_mut(len))
                    .for_each(|(lane, out)| self.one(backend, &mut padded(lane), out)),
            }
        }
        out
    }

    /// `len` bytes of output for one message.
    pub(crate) fn of(&self, backend: Backend, len: usize, message: &[u8]) -> Rows {
        self.each(backend, 1, len, |_| [message])
    }

    fn one(&self, backend: Backend, message: &mut Blocks<'_>, out: &mut [u8]) {
        let mut state = self.initial;
        for _ in 0..message.len() / self.rate {
            absorb(backend, &mut state, message.next(self.rate));
        }
        for (i, out) in out.chunks_mut(self.rate).enumerate() {
            if i > 0 {
                absorb(backend, &mut state, &[]);
            }
            write_words(out, |word| state[word].to_le_bytes());
        }
        wipe(&mut state);
    }

    fn four(&self, avx2: Avx2, messages: &mut [Blocks<'_>; 4], len: usize, out: &mut [u8]) {
        let mut states = [Lanes([[0; 4]; 25]), Lanes([[0; 4]; 25])];
        for (words, &word) in states[0].0.iter_mut().zip(&self.initial) {
            *words = [word; 4];
        }
        for _ in 0..messages[0].len() / self.rate {
            let [a, b, c, d] = messages;
            avx2.keccak_x4(
                &mut states,
                [
                    a.next(self.rate),
                    b.next(self.rate),
                    c.next(self.rate),
                    d.next(self.rate),
                ],
            );
        }
        for start in (0..len).step_by(self.rate) {
            if start > 0 {
                avx2.keccak_x4(&mut states, [&[]; 4]);
            }
            let end = len.min(start + self.rate);
            let vectors = (end - start) / 32;
            avx2.squeeze_x4(&states[0], 32 * vectors, len, &mut out[start..]);
            for (lane, out) in out.chunks_mut(len).enumerate() {
                let rest = &mut out[start + 32 * vectors..end];
                write_words(rest, |word| {
                    states[0].0[4 * vectors + word][lane].to_le_bytes()
                });
            }
        }
        states.iter_mut().for_each(|lanes| wipe(&mut lanes.0));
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

/// The first `len` bytes, a multiple of eight, of the SHA-512 state after each of `count` messages,
/// with each word written little-endian where the standard has it big-endian.
pub(crate) fn sha512_little_endian<'a, const P: usize>(
    backend: Backend,
    count: usize,
    len: usize,
    message: impl Fn(usize) -> [&'a [u8]; P],
) -> Rows {
    let message_len = joined_len(&message(0));
    let mut padding = [0; 128 + 16];
    let padding = &mut padding[..(message_len + 17).next_multiple_of(128) - message_len];
    padding[0] = 0x80;
    *padding
        .last_chunk_mut()
        .expect("padding has 17 bytes or more") = (8 * message_len as u64).to_be_bytes();

    let mut out = Rows::new(count, len);
    for (first, out) in (0..).step_by(4).zip(out.flat_mut().chunks_mut(4 * len)) {
        match backend.0 {
            Some(avx2) if out.len() > 2 * len => {
                let padded =
                    |lane: usize| Blocks::new(&message((first + lane).min(count - 1)), padding);
                sha512_four(avx2, std::array::from_fn(padded), len, out);
            }
            _ => {
                for (i, out) in (first..).zip(out.chunks_mut(len)) {
                    let mut digest = message(i)
                        .iter()
                        .fold(Sha512::new(), Sha512::chain_update)
                        .finalize();
                    digest.chunks_mut(8).for_each(<[u8]>::reverse);
                    out.copy_from_slice(&digest[..len]);
                    wipe(&mut digest);
                }
            }
        }
    }
    out
}

fn sha512_four(avx2: Avx2, mut messages: [Blocks<'_>; 4], len: usize, out: &mut [u8]) {
    let mut states = Lanes(SHA512_INITIAL.map(|word| [word; 4]));
    for _ in 0..messages[0].len() / 128 {
        let blocks = messages
            .each_mut()
            .map(|message| message.next(128).try_into().expect("128 bytes"));
        avx2.sha512_x4(&mut states, blocks);
    }
    for (lane, out) in out.chunks_mut(len).enumerate() {
        write_words(out, |word| states.0[word][lane].to_le_bytes());
    }
    wipe(&mut states.0);
}

/// XORs whole words into a Keccak state and permutes it.
fn absorb(backend: Backend, state: &mut [u64; 25], block: &[u8]) {
    for (word, &bytes) in state.iter_mut().zip(block.as_chunks().0) {
        *word ^= u64::from_le_bytes(bytes);
    }
    match backend.0 {
        Some(avx2) => avx2.keccak(state),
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

fn joined_len(parts: &[&[u8]]) -> usize {
    parts.iter().map(|part| part.len()).sum()
}

/// Reads a padded message a block at a time, copying only blocks that straddle its parts.
struct Blocks<'a> {
    parts: [&'a [u8]; MAX_PARTS],
    current: usize,
    straddling: [u8; MAX_BLOCK],
}

impl<'a> Blocks<'a> {
    #[inline]
    fn new(message: &[&'a [u8]], padding: &'a [u8]) -> Self {
        let mut parts: [&[u8]; MAX_PARTS] = [&[]; MAX_PARTS];
        parts[..message.len()].copy_from_slice(message);
        parts[message.len()] = padding;
        Self {
            parts,
            current: 0,
            straddling: [0; MAX_BLOCK],
        }
    }

    fn len(&self) -> usize {
        joined_len(&self.parts)
    }

    #[inline]
    fn next(&mut self, len: usize) -> &[u8] {
        if let Some(block) = self.parts[self.current].split_off(..len) {
            return block;
        }
        let mut filled = 0;
        loop {
            let part = &mut self.parts[self.current];
            let (taken, rest) = part.split_at(part.len().min(len - filled));
            self.straddling[filled..][..taken.len()].copy_from_slice(taken);
            (*part, filled) = (rest, filled + taken.len());
            if filled == len {
                return &self.straddling[..len];
            }
            self.current += 1;
        }
    }
}

impl Drop for Blocks<'_> {
    fn drop(&mut self) {
        wipe(&mut self.straddling);
    }
}

const MAX_BLOCK: usize = 136;
const MAX_PARTS: usize = 6;

/// FIPS 180-4, 5.3.5.
const SHA512_INITIAL: [u64; 8] = [
    0x6a09e667f3bcc908,
    0xbb67ae8584caa73b,
    0x3c6ef372fe94f82b,
    0xa54ff53a5f1d36f1,
    0x510e527fade682d1,
    0x9b05688c2b3e6c1f,
    0x1f83d9abfb41bd6b,
    0x5be0cd19137e2179,
];
