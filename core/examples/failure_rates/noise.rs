//! TiGER and LizarMong: the noise of a whole ciphertext, and a random walk over it.
//!
//! The noise is key_error·r + (c1_rounding + e1)·s + c2_rounding in Z\[X\]/(Xⁿ + 1). It is counted in
//! halves, because the centred decoder takes ½ off every entry of c1_rounding.

use fastrand::Rng;
use kemd_avx2::Simd;

use crate::xef::{XE3, XE5, Xef};

/// Each list holds equally likely values.
pub(crate) struct Scheme {
    n: usize,
    /// Of s and of r.
    weight: usize,
    e1_weight: usize,
    key_error: &'static [i16],
    c1_rounding: &'static [i16],
    c2_rounding: &'static [i16],
    /// How many coefficients carry a bit. The sizes of their noise add up.
    copies: usize,
    pub(crate) code: Xef,
    /// The noise beyond which a bit is wrong.
    pub(crate) limit: i16,
    /// A limit so low that the code is often overwhelmed.
    pub(crate) easy_limit: i16,
}

impl Scheme {
    pub(crate) fn words(&self) -> usize {
        self.n / self.copies / self.code.word_bits()
    }
}

/// That at least `bits` bits of the first code word have noise beyond `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Event {
    pub(crate) bits: usize,
    pub(crate) limit: i16,
}

/// One key and one ciphertext.
#[derive(Clone)]
pub(crate) struct Sample<'a> {
    scheme: &'a Scheme,
    /// Each is -f followed by f, so that every Xⁱ·f is a slice.
    factors: [Vec<i16>; 5],
    c2_rounding: Vec<i16>,
    /// 1 for a bit whose value makes it wrong at the limit itself.
    ties: Vec<i16>,
    noise: Vec<i16>,
}

#[derive(Clone, Copy)]
enum Factor {
    R,
    S,
    E1,
    KeyError,
    C1Rounding,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(scheme: &'a Scheme, random: &mut Rng) -> Self {
        let n = scheme.n;
        let c2_rounding: Vec<_> = (0..n).map(|_| pick(scheme.c2_rounding, random)).collect();
        let mut sample = Self {
            scheme,
            factors: std::array::from_fn(|_| vec![0; 2 * n]),
            noise: c2_rounding.clone(),
            c2_rounding,
            ties: (0..scheme.code.word_bits())
                .map(|_| random.i16(0..2))
                .collect(),
        };
        for (factor, weight, size) in [
            (Factor::R, scheme.weight, 1),
            (Factor::S, scheme.weight, 1),
            (Factor::E1, scheme.e1_weight, 2),
        ] {
            for at in random.choose_multiple(0..n, weight) {
                sample.set(factor, at, pick(&[-size, size], random));
            }
        }
        for at in 0..n {
            sample.set(Factor::KeyError, at, pick(scheme.key_error, random));
            sample.set(Factor::C1Rounding, at, pick(scheme.c1_rounding, random));
        }
        sample
    }

    fn bits(&self) -> usize {
        self.ties.len()
    }

    pub(crate) fn wrong_bits(&self, limit: i16) -> impl Iterator<Item = usize> {
        (0..self.bits()).filter(move |&bit| self.is_wrong(bit, limit))
    }

    pub(crate) fn is_in(&self, event: Event) -> bool {
        self.count_wrong(event.limit) >= event.bits
    }

    /// Tries random changes, and undoes each that leaves the event. Every change is as likely as its
    /// reverse, so a fair sample of the event stays one.
    pub(crate) fn walk(&mut self, event: Event, random: &mut Rng) {
        let scheme = self.scheme;
        for _ in 0..ROUNDS {
            // The signs of r are the slowest to settle, since they make the bursts.
            for factor in [Factor::R, Factor::R, Factor::S] {
                self.move_entry(factor, event, random);
            }
            if scheme.e1_weight > 0 {
                self.move_entry(Factor::E1, event, random);
            }
            for _ in 0..3 {
                self.redraw(Factor::KeyError, scheme.key_error, event, random);
                self.redraw(Factor::C1Rounding, scheme.c1_rounding, event, random);
            }
        }
        self.redraw_c2(event, random);
    }

    /// Gives one entry of a factor of fixed weight a new place and sign.
    fn move_entry(&mut self, factor: Factor, event: Event, random: &mut Rng) {
        let n = self.scheme.n;
        let mut find = |zero: bool| loop {
            let at = random.usize(..n);
            if (self.factors[factor as usize][n + at] == 0) == zero {
                break at;
            }
        };
        let (from, to) = (find(false), find(true));
        let old = self.set(factor, from, 0);
        self.set(factor, to, pick(&[-old, old], random));
        if !self.is_in(event) {
            self.set(factor, to, 0);
            self.set(factor, from, old);
        }
    }

    fn redraw(&mut self, factor: Factor, values: &[i16], event: Event, random: &mut Rng) {
        let (at, new) = (random.usize(..self.scheme.n), pick(values, random));
        let old = self.set(factor, at, new);
        if old != new && !self.is_in(event) {
            self.set(factor, at, old);
        }
    }

    /// Each of these changes touches one bit, so a running count will do.
    fn redraw_c2(&mut self, event: Event, random: &mut Rng) {
        let mut wrong = self.count_wrong(event.limit);
        for at in 0..self.scheme.copies * self.bits() {
            let bit = at & (self.bits() - 1);
            let others = wrong - usize::from(self.is_wrong(bit, event.limit));
            let old = (self.c2_rounding[at], self.ties[bit], self.noise[at]);
            self.c2_rounding[at] = pick(self.scheme.c2_rounding, random);
            self.ties[bit] = random.i16(0..2);
            self.noise[at] += self.c2_rounding[at] - old.0;
            match others + usize::from(self.is_wrong(bit, event.limit)) {
                now if now >= event.bits => wrong = now,
                _ => (self.c2_rounding[at], self.ties[bit], self.noise[at]) = old,
            }
        }
    }

    /// Changes one entry and the noise with it. Returns the old entry.
    fn set(&mut self, factor: Factor, at: usize, new: i16) -> i16 {
        let n = self.scheme.n;
        let entries = &mut self.factors[factor as usize];
        let old = entries[n + at];
        if old == new {
            return old;
        }
        (entries[at], entries[n + at]) = (-new, new);
        let partners: &[Factor] = match factor {
            Factor::R => &[Factor::KeyError],
            Factor::KeyError => &[Factor::R],
            Factor::S => &[Factor::C1Rounding, Factor::E1],
            Factor::C1Rounding | Factor::E1 => &[Factor::S],
        };
        for &partner in partners {
            let (noise, shifted) = (
                &mut self.noise[..],
                &self.factors[partner as usize][n - at..],
            );
            let change = new - old;
            // Nothing wraps, but overflow checks would keep these loops from being vectorised.
            vectorized(move || {
                for (noise, entry) in noise.iter_mut().zip(shifted) {
                    *noise = noise.wrapping_add(entry.wrapping_mul(change));
                }
            });
        }
        old
    }

    fn is_wrong(&self, bit: usize, limit: i16) -> bool {
        let (first, last) = self.copies();
        self.size(first[bit], last[bit], self.ties[bit]) > limit
    }

    fn count_wrong(&self, limit: i16) -> usize {
        let (first, last) = self.copies();
        vectorized(move || {
            let bits = first.iter().zip(last).zip(&self.ties);
            let wrong = bits.map(|((&x, &y), &tie)| u16::from(self.size(x, y, tie) > limit));
            wrong.fold(0, u16::wrapping_add).into()
        })
    }

    /// The noise on each bit's first and last coefficient, which may be the same one.
    fn copies(&self) -> (&[i16], &[i16]) {
        let (bits, last) = (self.bits(), self.scheme.copies - 1);
        (&self.noise[..bits], &self.noise[last * bits..][..bits])
    }

    #[inline(always)]
    fn size(&self, first: i16, last: i16, tie: i16) -> i16 {
        let second = if self.scheme.copies == 2 { last } else { 0 };
        first
            .wrapping_abs()
            .wrapping_add(second.wrapping_abs())
            .wrapping_add(tie)
    }
}

fn pick(values: &[i16], random: &mut Rng) -> i16 {
    values[random.usize(..values.len())]
}

#[inline(always)]
fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    match Simd::avx2() {
        Some(simd) => simd.vectorized(work),
        None => work(),
    }
}

const ROUNDS: usize = 20;

const TIGER: Scheme = Scheme {
    n: 512,
    weight: 104,
    e1_weight: 32,
    key_error: &[0, 2],
    c1_rounding: &[-1, 1],
    // b·r is even, so the error is too. e2 changes it in one case of 512, which is left out.
    c2_rounding: &[
        -28, -24, -20, -16, -12, -8, -4, 0, 4, 8, 12, 16, 20, 24, 28, 32,
    ],
    copies: 2,
    code: XE3,
    limit: 256,
    easy_limit: 96,
};

const LIZARMONG: Scheme = Scheme {
    n: 512,
    weight: 128,
    e1_weight: 0,
    key_error: &[-2, 0, 0, 2],
    c1_rounding: &[-3, -1, 1, 3],
    // With another ½, since the decoder accepts -64 but not 64.
    c2_rounding: &[-13, -11, -9, -7, -5, -3, -1, 1, 3, 5, 7, 9, 11, 13, 15, 17],
    copies: 1,
    code: XE5,
    limit: 128,
    easy_limit: 88,
};

#[rustfmt::skip]
pub(crate) const SETS: &[(&str, Scheme)] = &[
    ("tiger-128", TIGER),
    ("tiger-192", Scheme { n: 1024, weight: 116, code: XE5, ..TIGER }),
    ("tiger-256", Scheme { n: 1024, weight: 184, e1_weight: 256, c1_rounding: &[0], code: XE5,
        easy_limit: 112, ..TIGER }),
    ("lizarmong-comfort", LIZARMONG),
    ("lizarmong-strong", Scheme { n: 1024, ..LIZARMONG }),
];
