//! Lizard: keys and products as plain matrices.

use zeroize::Zeroizing;

use super::sampling::{Expand, Noise};
use super::{Lattice, Lizard, Modulus};
use crate::buffer::{Buffer, Rows};
use crate::ct::Mask;
use crate::kernels::matrix::Panels;
use crate::kernels::sampler;
use crate::random::draw;
use crate::{Backend, Error, Random, guard};

pub(crate) const CAT1_N536: Lizard<Matrix> = Lizard {
    lattice: Matrix {
        m: 1024,
        n: 536,
        l1: 16,
        l2: 16,
        z: 4,
    },
    q: Modulus { bits: 11 },
    noise: Noise {
        range: 512,
        thresholds: &[78, 226, 334, 425, 473, 495, 506, 510],
    },
    expand: Expand {
        m: 1024,
        vectors: 16,
        weight: 140,
        words: 532,
        window: 46,
    },
    k: 32,
};

pub(crate) const CAT1_N663: Lizard<Matrix> = Lizard {
    lattice: Matrix {
        m: 1024,
        n: 663,
        l1: 16,
        l2: 16,
        z: 8,
    },
    q: Modulus { bits: 10 },
    noise: Noise {
        range: 1024,
        thresholds: &[458, 946, 1020],
    },
    expand: Expand {
        m: 1024,
        vectors: 16,
        weight: 128,
        words: 485,
        window: 42,
    },
    k: 32,
};

pub(crate) const CAT3_N816: Lizard<Matrix> = Lizard {
    lattice: Matrix {
        m: 1024,
        n: 816,
        l1: 24,
        l2: 16,
        z: 4,
    },
    q: Modulus { bits: 11 },
    noise: Noise {
        range: 512,
        thresholds: &[151, 382, 482, 507],
    },
    expand: Expand {
        m: 1024,
        vectors: 16,
        weight: 200,
        words: 780,
        window: 66,
    },
    k: 48,
};

pub(crate) const CAT3_N952: Lizard<Matrix> = Lizard {
    lattice: Matrix {
        m: 1024,
        n: 952,
        l1: 24,
        l2: 16,
        z: 8,
    },
    q: Modulus { bits: 11 },
    noise: Noise {
        range: 512,
        thresholds: &[121, 325, 445, 494, 508],
    },
    expand: Expand {
        m: 1024,
        vectors: 16,
        weight: 200,
        words: 780,
        window: 66,
    },
    k: 48,
};

pub(crate) const CAT5_N1088: Lizard<Matrix> = Lizard {
    lattice: Matrix {
        m: 2048,
        n: 1088,
        l1: 32,
        l2: 16,
        z: 4,
    },
    q: Modulus { bits: 12 },
    noise: Noise {
        range: 2048,
        thresholds: &[
            262, 761, 1188, 1518, 1748, 1892, 1974, 2016, 2035, 2043, 2046,
        ],
    },
    expand: Expand {
        m: 2048,
        vectors: 16,
        weight: 200,
        words: 901,
        window: 72,
    },
    k: 64,
};

pub(crate) const CAT5_N1300: Lizard<Matrix> = Lizard {
    lattice: Matrix {
        m: 1024,
        n: 1300,
        l1: 32,
        l2: 16,
        z: 8,
    },
    q: Modulus { bits: 11 },
    noise: Noise {
        range: 1024,
        thresholds: &[380, 874, 1008],
    },
    expand: Expand {
        m: 1024,
        vectors: 16,
        weight: 200,
        words: 780,
        window: 66,
    },
    k: 64,
};

/// A is m × n, S is n × l1, and R is l2 × m.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub(crate) m: usize,
    pub(crate) n: usize,
    pub(crate) l1: usize,
    pub(crate) l2: usize,
    /// One entry of S in `z` is 1, and one is -1. A power of two.
    pub(crate) z: u8,
}

impl Matrix {
    /// Draws sk ‖ pk, after `write_a` has given the encoding of A.
    pub(super) fn key_pair(
        &self,
        backend: Backend,
        q: Modulus,
        noise: &Noise,
        random: &mut dyn Random,
        write_a: impl FnOnce(&mut dyn Random, &mut [u8]) -> Result<(), Error>,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Self { m, n, l1, z, .. } = *self;
        let secret_len = self.secret_key_len();
        let mut stored = Zeroizing::new(vec![0; secret_len + self.public_key_len()]);
        let (secret, public) = stored.split_at_mut(secret_len);
        let ((encoded_s, t), (a, b)) =
            (secret.split_at_mut(n * l1), public.split_at_mut(2 * m * n));

        write_a(random, a)?;
        let coins = draw(random, n * l1)?;
        let s = guard::complete(n * l1, |s| {
            for (entry, coin) in s.iter_mut().zip(coins.iter()) {
                let is = |value: u8| Mask::equal(coin & (z - 1), value).count() as i16;
                *entry = is(1).wrapping_sub(is(0));
            }
        })?;
        backend.map(encoded_s, &s, |entry| entry as u8);
        random.fill(t)?;
        let mut e = noise.sample(random, m * l1)?;

        // B = E − A·S, a few rows at a time so that A is not held twice.
        let (s, mut band) = (self.secret(&s), Buffer::new(BAND * n));
        for (a, e) in a.chunks(2 * BAND * n).zip(e.chunks_mut(BAND * l1)) {
            q.decode(backend, a, &mut band[..a.len() / 2]);
            let product = s.multiply(backend, &band);
            for (i, e) in e.chunks_mut(l1).enumerate() {
                backend.update(e, &product[i], i16::wrapping_sub);
            }
        }
        q.encode(backend, &e, |b| b, b);
        Ok(stored)
    }

    fn secret(&self, entries: &[i16]) -> Panels {
        Panels::new(self.n, self.l1, |i, row| {
            row.copy_from_slice(&entries[i * self.l1..][..self.l1])
        })
    }
}

impl Lattice for Matrix {
    /// A and B side by side.
    type Public = Panels;
    type Secret = Panels;

    fn ciphertext_entries(&self) -> (usize, usize) {
        (self.l2 * self.n, self.l2 * self.l1)
    }

    fn public_key_len(&self) -> usize {
        2 * self.m * (self.n + self.l1)
    }

    /// S ‖ t.
    fn secret_key_len(&self) -> usize {
        self.n * self.l1 + self.l1 * self.l2 / 8
    }

    fn generate(
        scheme: &Lizard<Self>,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let draw_a = |random: &mut dyn Random, a: &mut [u8]| {
            random.fill(a)?;
            scheme.q.encode_uniform(a);
            Ok(())
        };
        scheme
            .lattice
            .key_pair(backend, scheme.q, &scheme.noise, random, draw_a)
    }

    fn load_public(&self, backend: Backend, q: Modulus, bytes: &[u8]) -> Panels {
        let Self { m, n, l1, .. } = *self;
        let (a, b) = bytes.split_at(2 * m * n);
        Panels::new(m, n + l1, |i, row| {
            q.decode(backend, &a[2 * n * i..], &mut row[..n]);
            q.decode(backend, &b[2 * l1 * i..], &mut row[n..]);
        })
    }

    fn load_secret<'a>(&self, _: Backend, bytes: &'a [u8]) -> Result<(Panels, &'a [u8]), Error> {
        let (s, t) = bytes.split_at(self.n * self.l1);
        let (s, ternary) = sampler::from_bytes(s);
        ternary.require_of_private_key("an entry of S is not 0, 1 or -1")?;
        Ok((self.secret(&s), t))
    }

    fn times_public(
        &self,
        backend: Backend,
        rs: &Rows<i16>,
        keys: &[&Panels],
        mut each: impl FnMut(usize, &mut [i16]),
    ) {
        let Self { m, n, l1, l2, .. } = *self;
        let (mut c, mut first) = (Buffer::new(l2 * (n + l1)), 0);
        // Requests for one key are stacked into one tall R, so that the key is read once.
        for run in keys.chunk_by(|a, b| std::ptr::eq(*a, *b)) {
            let stacked = &rs.flat()[first * rs[0].len()..][..run.len() * l2 * m];
            let product = run[0].multiply_ternary(backend, stacked);
            for request in 0..run.len() {
                let (c1, c2) = c.split_at_mut(l2 * n);
                for (k, (c1, c2)) in c1.chunks_mut(n).zip(c2.chunks_mut(l1)).enumerate() {
                    let row = &product[request * l2 + k];
                    c1.copy_from_slice(&row[..n]);
                    c2.copy_from_slice(&row[n..][..l1]);
                }
                each(first + request, &mut c);
            }
            first += run.len();
        }
    }

    fn add_times_secret(&self, backend: Backend, c1: &[i16], s: &Panels, c2: &mut [i16]) {
        let product = s.multiply(backend, c1);
        for (k, c2) in c2.chunks_mut(self.l1).enumerate() {
            backend.update(c2, &product[k], i16::wrapping_add);
        }
    }
}

const BAND: usize = 16;
