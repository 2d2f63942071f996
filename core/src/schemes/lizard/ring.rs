//! RLizard: keys and products in Z_q\[X\]/(Xⁿ + 1).

use zeroize::Zeroizing;

use super::sampling::{Expand, Noise};
use super::{Lattice, Lizard, Modulus};
use crate::buffer::{Buffer, Rows};
use crate::ct::Mask;
use crate::kem::Prepared;
use crate::kernels::ring::{Factor, Multiplier, fits};
use crate::kernels::sampler::{self, NEGATIVE, Ternary, candidate};
use crate::random::draw;
use crate::{Backend, Error, Random, guard};

pub(crate) const CAT1: Lizard<Ring> = checked(Lizard {
    lattice: Ring {
        n: 1024,
        weight: 128,
    },
    q: Modulus { bits: 10 },
    noise: Noise {
        range: 512,
        thresholds: &[190, 437, 504],
    },
    expand: Expand {
        m: 1024,
        vectors: 1,
        weight: 128,
        words: 42,
        window: 42,
    },
    k: 32,
});

pub(crate) const CAT3_N1024: Lizard<Ring> = checked(Lizard {
    lattice: Ring {
        n: 1024,
        weight: 256,
    },
    q: Modulus { bits: 11 },
    noise: Noise {
        range: 1024,
        thresholds: &[279, 722, 941, 1009, 1022],
    },
    expand: Expand {
        m: 1024,
        vectors: 1,
        weight: 264,
        words: 88,
        window: 88,
    },
    k: 48,
});

pub(crate) const CAT3_N2048: Lizard<Ring> = checked(Lizard {
    lattice: Ring {
        n: 2048,
        weight: 184,
    },
    q: Modulus { bits: 11 },
    noise: Noise {
        range: 2048,
        thresholds: &[407, 1127, 1623, 1889, 2000, 2036, 2045],
    },
    expand: Expand {
        m: 2048,
        vectors: 1,
        weight: 164,
        words: 59,
        window: 59,
    },
    k: 48,
});

pub(crate) const CAT5: Lizard<Ring> = checked(Lizard {
    lattice: Ring {
        n: 2048,
        weight: 256,
    },
    q: Modulus { bits: 12 },
    noise: Noise {
        range: 1024,
        thresholds: &[154, 443, 676, 838, 936, 987, 1010, 1019, 1022],
    },
    expand: Expand {
        m: 2048,
        vectors: 1,
        weight: 256,
        words: 91,
        window: 91,
    },
    k: 64,
});

pub(crate) struct Ring {
    n: usize,
    /// The weight of s.
    weight: usize,
}

pub(crate) struct PublicKey {
    a: Factor,
    b: Factor,
}

impl Ring {
    fn sample_s(&self, random: &mut dyn Random) -> Result<Buffer<i16>, Error> {
        let mut vector = Ternary::new(self.n, self.weight);
        let (mut coins, mut j, mut placed) = (draw(random, 32)?, 0, 0);
        // A sound source needs far fewer draws; a stuck one must not hang us.
        for _ in 0..4 * self.weight {
            let word = |j: usize| u16::from_le_bytes([coins[2 * j], coins[2 * j + 1]]);
            let offered = candidate(word(j) & (self.n as u16 - 1), word(j + 1) >> 1);
            // Public: which draws were skipped is independent of the finished vector.
            let accepted = usize::from(vector.offer(offered, Mask::TRUE).declassify());
            (j, placed) = (j + 1 + accepted, placed + accepted);
            if j >= 15 {
                (coins, j) = (draw(random, 32)?, 0);
            }
            if placed == self.weight {
                break;
            }
        }
        let s = guard::complete(self.n, |s| vector.write(s))?;
        guard::weight(&s, self.weight).map(|()| s)
    }

    fn multiplier(&self, backend: Backend) -> Multiplier {
        Multiplier::new(backend, self.n, 1 << 16)
    }

    fn factor(&self, backend: Backend, q: Modulus, bytes: &[u8]) -> Factor {
        let mut coefficients = Buffer::new(self.n);
        q.decode(backend, bytes, &mut coefficients);
        Factor::new(backend, &coefficients)
    }
}

impl Lattice for Ring {
    type Public = PublicKey;
    type Secret = Factor;

    fn ciphertext_entries(&self) -> (usize, usize) {
        (self.n, self.n)
    }

    fn public_key_len(&self) -> usize {
        4 * self.n
    }

    /// The positions, t, and the count of +1s.
    fn secret_key_len(&self) -> usize {
        2 * self.weight + self.n / 8 + 1
    }

    fn generate(
        scheme: &Lizard<Self>,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Lizard {
            lattice: ring @ Ring { n, weight },
            q,
            noise,
            ..
        } = scheme;
        let mut a = draw(random, 2 * n)?;
        q.encode_uniform(&mut a);
        let s = ring.sample_s(random)?;
        let t = draw(random, n / 8)?;
        let mut e = noise.sample(random, *n)?;

        let mut multiplier = ring.multiplier(backend);
        backend.update(
            &mut e,
            multiplier.load(&s).times(&ring.factor(backend, *q, &a)),
            i16::wrapping_sub,
        );
        let mut b = vec![0; 2 * n];
        q.encode(backend, &e, |b| b, &mut b);

        let entries = (0..)
            .zip(s.iter())
            .map(|(i, &entry)| (i | entry as u16 & NEGATIVE, Mask::bit(entry as u16)));
        let (list, plus) = sampler::position_list(backend, entries, *weight);
        let list = Buffer::collect(list.iter().map(|position| position.to_be_bytes()));
        Ok(Zeroizing::new(
            [list.as_flattened(), &t, &[plus as u8], &a, &b].concat(),
        ))
    }

    fn load_public(&self, backend: Backend, q: Modulus, bytes: &[u8]) -> PublicKey {
        let (a, b) = bytes.split_at(2 * self.n);
        PublicKey {
            a: self.factor(backend, q, a),
            b: self.factor(backend, q, b),
        }
    }

    fn load_secret<'a>(
        &self,
        backend: Backend,
        bytes: &'a [u8],
    ) -> Result<(Factor, &'a [u8]), Error> {
        let (list, rest) = bytes.split_at(2 * self.weight);
        let (t, plus) = (&rest[..self.n / 8], u16::from(rest[self.n / 8]));
        let list = Buffer::collect(
            list.as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_be_bytes(pair)),
        );
        let (s, mut well_formed) = sampler::from_position_list(backend, &list, plus, self.n);
        // The positions of +1 ascend and then those of -1 descend.
        for (second, pair) in (1u16..).zip(list.windows(2)) {
            let ascends = Mask::less(pair[0], pair[1]);
            well_formed &=
                (ascends | !Mask::less(second, plus)) & (!ascends | !Mask::less(plus, second));
        }
        well_formed.require_of_private_key(
            "a position is out of range, repeated or out of order, or the count is too large",
        )?;
        Ok((Factor::new(backend, &s), t))
    }

    fn times_public(
        &self,
        backend: Backend,
        rs: &Rows<i16>,
        keys: &[&PublicKey],
        mut each: impl FnMut(usize, &mut [i16]),
    ) {
        let (mut multiplier, mut c) = (self.multiplier(backend), Buffer::new(2 * self.n));
        for (i, key) in keys.iter().enumerate() {
            let r = multiplier.load(&rs[i]);
            c[..self.n].copy_from_slice(r.times(&key.a));
            c[self.n..].copy_from_slice(r.times(&key.b));
            each(i, &mut c);
        }
    }

    fn add_times_secret(&self, backend: Backend, c1: &[i16], s: &Factor, c2: &mut [i16]) {
        backend.update(
            c2,
            self.multiplier(backend).load(c1).times(s),
            i16::wrapping_add,
        );
    }
}

impl Prepared for PublicKey {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.a.memory_size() + self.b.memory_size()
    }
}

/// Decoding centres every entry and both weights are fixed, so no input can overflow a product.
const fn checked(set: Lizard<Ring>) -> Lizard<Ring> {
    let largest = 1 << (set.q.bits - 1);
    assert!(fits(set.lattice.weight, largest) && fits(set.expand.weight, largest));
    set
}
