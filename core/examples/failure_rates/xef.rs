//! Which errors the XEf codes fail to correct. They are linear, so the message does not matter.

pub(crate) struct Xef {
    message_bits: usize,
    /// The lengths of the 2f parity registers.
    registers: &'static [usize],
    /// Whether the first register takes runs of 16 bits, where the others take every nth bit.
    runs: bool,
}

impl Xef {
    pub(crate) fn corrects(&self) -> usize {
        self.registers.len() / 2
    }

    pub(crate) fn word_bits(&self) -> usize {
        2 * self.message_bits
    }

    /// Whether errors at these places of a word leave its message wrong.
    pub(crate) fn fails(&self, errors: &[usize]) -> bool {
        // The syndrome, laid out like the word.
        let mut odd = vec![false; self.word_bits()];
        for &at in errors {
            if at < self.message_bits {
                self.cells(at).for_each(|cell| odd[cell] ^= true);
            } else {
                odd[at] ^= true;
            }
        }
        (0..self.message_bits).any(|bit| {
            let flipped = self.cells(bit).filter(|&cell| odd[cell]).count() > self.corrects();
            flipped != errors.contains(&bit)
        })
    }

    /// The places of the parity bits that cover a message bit.
    fn cells(&self, bit: usize) -> impl Iterator<Item = usize> {
        let mut end = self.message_bits;
        self.registers.iter().enumerate().map(move |(index, len)| {
            let start = end;
            end += len;
            start
                + if self.runs && index == 0 {
                    bit / 16
                } else {
                    bit % len
                }
        })
    }
}

pub(crate) const XE3: Xef = Xef {
    message_bits: 128,
    registers: &[11, 13, 15, 16, 17, 19],
    runs: false,
};

pub(crate) const XE5: Xef = Xef {
    message_bits: 256,
    registers: &[16, 16, 17, 19, 21, 23, 25, 29, 31, 37],
    runs: true,
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f_errors_are_corrected_and_one_more_can_outvote_a_bit() {
        let mut random = fastrand::Rng::with_seed(1);
        for code in [XE3, XE5] {
            for _ in 0..200 {
                let errors = random.choose_multiple(0..code.word_bits(), code.corrects());
                assert!(!code.fails(&errors), "{errors:?}");
            }
            let votes: Vec<_> = code.cells(40).take(code.corrects() + 1).collect();
            assert!(code.fails(&votes));
        }
    }
}
