//! Lizard with short keys (section 6 of the submission): a seed stands for A, and an entry of S
//! takes two bits. Once loaded, they are the keys of a [`Matrix`].

use zeroize::Zeroizing;

use super::matrix::Matrix;
use super::{Lattice, Lizard, Modulus};
use crate::buffer::{Buffer, Rows};
use crate::kernels::hash::SHAKE128;
use crate::kernels::matrix::Panels;
use crate::{Backend, Error, Random};

/// pk is the seed ‖ B, and sk is S. There is no rejection secret, so this makes no KEM.
pub(crate) struct Seeded(pub(crate) Matrix);

impl Lizard<Matrix> {
    pub(crate) const fn seeded(self) -> Lizard<Seeded> {
        Lizard {
            lattice: Seeded(self.lattice),
            q: self.q,
            noise: self.noise,
            expand: self.expand,
            k: self.k,
        }
    }
}

impl Lattice for Seeded {
    type Public = Panels;
    type Secret = Panels;

    const SEED_LEN: usize = 32;

    fn ciphertext_entries(&self) -> (usize, usize) {
        self.0.ciphertext_entries()
    }

    fn public_key_len(&self) -> usize {
        Self::SEED_LEN + 2 * self.0.m * self.0.l1
    }

    fn secret_key_len(&self) -> usize {
        self.0.n * self.0.l1 / 4
    }

    fn generate(
        scheme: &Lizard<Self>,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let (Self(matrix), q) = (&scheme.lattice, scheme.q);
        let mut seed = [0; Self::SEED_LEN];
        random.fill(&mut seed)?;
        let full = matrix.key_pair(backend, q, &scheme.noise, random, |_, a| {
            scheme.lattice.expand_a(backend, q, &seed, a);
            Ok(())
        })?;

        let s = full[..matrix.n * matrix.l1].as_chunks::<4>().0.iter();
        let s = Buffer::collect(s.map(|four| four.iter().fold(0, |byte, s| byte << 2 | s & 3)));
        let b = &full[full.len() - 2 * matrix.m * matrix.l1..];
        Ok(Zeroizing::new([&s[..], &seed, b].concat()))
    }

    fn load_public(&self, backend: Backend, q: Modulus, bytes: &[u8]) -> Panels {
        let (seed, b) = bytes.split_at(Self::SEED_LEN);
        let mut full = vec![0; self.0.public_key_len()];
        let (full_a, full_b) = full.split_at_mut(2 * self.0.m * self.0.n);
        self.expand_a(backend, q, seed, full_a);
        full_b.copy_from_slice(b);
        self.0.load_public(backend, q, &full)
    }

    fn load_secret<'a>(
        &self,
        backend: Backend,
        bytes: &'a [u8],
    ) -> Result<(Panels, &'a [u8]), Error> {
        let mut full = Buffer::new(self.0.secret_key_len());
        for (four, byte) in full.as_chunks_mut::<4>().0.iter_mut().zip(bytes) {
            // The unused pattern, 10, becomes -2, which the matrix refuses.
            *four = std::array::from_fn(|i| ((byte << (2 * i)) as i8 >> 6) as u8);
        }
        Ok((self.0.load_secret(backend, &full)?.0, &[]))
    }

    fn times_public(
        &self,
        backend: Backend,
        rs: &Rows<i16>,
        keys: &[&Panels],
        each: impl FnMut(usize, &mut [i16]),
    ) {
        self.0.times_public(backend, rs, keys, each);
    }

    fn add_times_secret(&self, backend: Backend, c1: &[i16], s: &Panels, c2: &mut [i16]) {
        self.0.add_times_secret(backend, c1, s, c2);
    }
}

impl Seeded {
    /// Writes the encoding of A. Each row is a hash of its own, so that rows fill the vector lanes.
    fn expand_a(&self, backend: Backend, q: Modulus, seed: &[u8], a: &mut [u8]) {
        let Matrix { m, n, .. } = self.0;
        let indices = Vec::from_iter((0..m as u16).map(u16::to_le_bytes));
        let rows = SHAKE128.each(backend, m, 2 * n, |i| [seed, &indices[i]]);
        for (i, row) in a.chunks_mut(2 * n).enumerate() {
            row.copy_from_slice(&rows[i]);
        }
        q.encode_uniform(a);
    }
}
