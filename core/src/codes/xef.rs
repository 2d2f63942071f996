//! XEf: 2f registers of parity bits, and a majority vote that corrects any f errors.

/// A code whose words are twice as long as its messages: message, registers, then zeros.
#[derive(Clone, Copy)]
pub(crate) enum Xef {
    Xe3,
    Xe5,
}

/// How a register assigns message bit i to a cell.
#[derive(Clone, Copy)]
enum Register {
    /// Cell i / 16, of 16.
    Runs,
    /// Cell i mod the length.
    Cycle(usize),
}

use Register::{Cycle, Runs};

/// A code word, with one spare word so that a field can always be read from two.
type Bits = [u64; 9];

/// Runs `body` for each register with its first bit, unrolled so that every shift is a constant.
macro_rules! for_registers {
    ($code:expr, |$register:ident, $offset:ident| $body:block) => {
        match $code {
            Xef::Xe3 => for_registers!(128, $register, $offset, $body, Cycle(11), Cycle(13), Cycle(15), Cycle(16), Cycle(17), Cycle(19)),
            Xef::Xe5 => for_registers!(256, $register, $offset, $body, Runs, Cycle(16), Cycle(17), Cycle(19), Cycle(21), Cycle(23), Cycle(25), Cycle(29), Cycle(31), Cycle(37)),
        }
    };
    ($first:literal, $register:ident, $offset:ident, $body:block, $($each:expr),*) => {{
        let mut next = $first;
        $({
            let $register = $each;
            next += $register.len();
            let $offset = next - $register.len();
            $body
        })*
    }};
}

impl Xef {
    pub(crate) const fn message_len(self) -> usize {
        match self {
            Self::Xe3 => 16,
            Self::Xe5 => 32,
        }
    }

    /// The number of errors that is always corrected.
    pub(crate) const fn capacity(self) -> usize {
        match self {
            Self::Xe3 => 3,
            Self::Xe5 => 5,
        }
    }

    /// Encodes each block of `message` in turn.
    pub(crate) fn encode(self, message: &[u8], word: &mut [u8]) {
        let len = self.message_len();
        for (message, word) in message.chunks(len).zip(word.chunks_mut(2 * len)) {
            let message = read(message);
            let mut bits = message;
            for_registers!(self, |register, offset| {
                let cells = u128::from(register.cells(&message)) << (offset % 64);
                bits[offset / 64] |= cells as u64;
                bits[offset / 64 + 1] |= (cells >> 64) as u64;
            });
            write(&bits, word);
        }
    }

    /// Decodes each block of `word` in turn.
    pub(crate) fn decode(self, word: &[u8], message: &mut [u8]) {
        let len = self.message_len();
        for (word, message) in word.chunks(2 * len).zip(message.chunks_mut(len)) {
            let (received, mut bits) = (read(word), read(&word[..len]));
            // Four-bit counters, bit-sliced, that start where f + 1 votes will set the top bit.
            let start = 7 - self.capacity() as u64;
            let mut counters = [[0, 1, 2, 3].map(|plane| (start >> plane & 1).wrapping_neg()); 4];
            for_registers!(self, |register, offset| {
                let wrong = register.cells(&bits) ^ field(&received, offset, register.len());
                for (counter, mut carry) in counters.iter_mut().zip(register.votes(wrong)) {
                    for plane in counter {
                        (*plane, carry) = (*plane ^ carry, *plane & carry);
                    }
                }
            });
            for (bits, counter) in bits.iter_mut().zip(counters) {
                *bits ^= counter[3];
            }
            write(&bits, message);
        }
    }
}

impl Register {
    const fn len(self) -> usize {
        match self {
            Runs => 16,
            Cycle(len) => len,
        }
    }

    /// The parity of each cell, for a message followed by zeros.
    #[inline(always)]
    fn cells(self, message: &Bits) -> u64 {
        match self {
            Runs => (0..4).fold(0, |cells, i| {
                let parities = [8, 4, 2, 1]
                    .iter()
                    .fold(message[i], |word, by| word ^ word >> by);
                // The product gathers bits 0, 16, 32 and 48 into the top four.
                let gathered =
                    (parities & 0x0001_0001_0001_0001).wrapping_mul(0x1000_2000_4000_8000);
                cells | (gathered >> 60) << (4 * i)
            }),
            Cycle(len) => {
                // Fold as many whole cycles as fit in a word, and then that word.
                let stride = 64 / len * len;
                let wide = (0..256usize.div_ceil(stride))
                    .fold(0, |sum, i| sum ^ field(message, i * stride, stride));
                (0..64 / len).fold(0, |sum, i| sum ^ wide >> (i * len)) & (u64::MAX >> (64 - len))
            }
        }
    }

    /// For each of 256 message bits, the bit of `cells` that it belongs to.
    #[inline(always)]
    fn votes(self, cells: u64) -> [u64; 4] {
        match self {
            Runs => std::array::from_fn(|i| {
                let spread =
                    (cells >> (4 * i) & 15).wrapping_mul(0x2000_4000_8001) & 0x0001_0001_0001_0001;
                spread.wrapping_mul(0xffff)
            }),
            Cycle(len) => {
                let repeated = (0..128usize.div_ceil(len))
                    .fold(0, |all, i| all | u128::from(cells) << (i * len));
                std::array::from_fn(|i| (repeated >> (64 * i % len)) as u64)
            }
        }
    }
}

#[inline(always)]
fn field(bits: &Bits, offset: usize, len: usize) -> u64 {
    let pair = u128::from(bits[offset / 64]) | u128::from(bits[offset / 64 + 1]) << 64;
    (pair >> (offset % 64)) as u64 & (u64::MAX >> (64 - len))
}

fn read(bytes: &[u8]) -> Bits {
    let words = bytes.as_chunks().0;
    std::array::from_fn(|i| words.get(i).map_or(0, |&word| u64::from_le_bytes(word)))
}

fn write(bits: &Bits, bytes: &mut [u8]) {
    for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(bits) {
        *bytes = word.to_le_bytes();
    }
}
