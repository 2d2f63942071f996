//! Lizard and RLizard: the exact distribution of one coefficient's noise, averaged over keys, and a
//! union bound over the message.

use crate::distribution::Distribution;

pub(crate) struct Lizard {
    /// The modulus; ciphertexts are rounded to q/4.
    q: i32,
    secret: Secret,
    r_weight: usize,
    message_bits: usize,
    /// The noise sampler's table: |e| is how many thresholds lie below a uniform draw from `0..range`.
    thresholds: &'static [i32],
    range: i32,
}

#[derive(Clone, Copy)]
enum Secret {
    /// Exactly so many entries are 1 or -1.
    Weight(usize),
    /// Of n entries, each is 1 or -1 with this chance.
    Density(usize, f64),
}

impl Lizard {
    pub(crate) fn failure(&self) -> f64 {
        self.failure_of_multiple(1)
    }

    /// For the sum of `copies` copies of one ciphertext.
    pub(crate) fn failure_of_multiple(&self, copies: i32) -> f64 {
        let decodes = -self.q / 16..self.q / 16;
        let wrong = self
            .noise()
            .chance(|noise| !decodes.contains(&(copies * noise)));
        wrong * self.message_bits as f64
    }

    /// On one bit, modulo q/4.
    fn noise(&self) -> Distribution {
        let sign = Distribution::ternary(1.0);
        let below = |draw| self.thresholds.partition_point(|&at| at < draw) as i32;
        let e = Distribution::uniform((0..self.range).map(below)).times(&sign);

        let (terms, entry) = match self.secret {
            Secret::Weight(weight) => (weight, sign),
            Secret::Density(n, density) => (n, Distribution::ternary(density)),
        };
        let c1_rounding = Distribution::uniform(-1..=2).times(&entry).sum_of(terms);
        let noise = e.sum_of(self.r_weight).plus(&c1_rounding);

        // Rounding c2 adds nothing independent: it rounds this sum to a multiple of 4.
        noise.map(|noise| (noise + 2).div_euclid(4))
    }
}

#[rustfmt::skip]
pub(crate) const SETS: &[(&str, Lizard)] = {
    use Secret::{Density, Weight};
    &[
        ("rlizard-cat1", Lizard { q: 1024, secret: Weight(128), r_weight: 128, message_bits: 1024,
            range: 512, thresholds: &[190, 437, 504] }),
        ("rlizard-cat3-n1024", Lizard { q: 2048, secret: Weight(256), r_weight: 264, message_bits: 1024,
            range: 1024, thresholds: &[279, 722, 941, 1009, 1022] }),
        ("rlizard-cat3-n2048", Lizard { q: 2048, secret: Weight(184), r_weight: 164, message_bits: 2048,
            range: 2048, thresholds: &[407, 1127, 1623, 1889, 2000, 2036, 2045] }),
        ("rlizard-cat5", Lizard { q: 4096, secret: Weight(256), r_weight: 256, message_bits: 2048,
            range: 1024, thresholds: &[154, 443, 676, 838, 936, 987, 1010, 1019, 1022] }),
        ("lizard-cat1-n536", Lizard { q: 2048, secret: Density(536, 0.5), r_weight: 140, message_bits: 256,
            range: 512, thresholds: &[78, 226, 334, 425, 473, 495, 506, 510] }),
        ("lizard-cat1-n663", Lizard { q: 1024, secret: Density(663, 0.25), r_weight: 128, message_bits: 256,
            range: 1024, thresholds: &[458, 946, 1020] }),
        ("lizard-cat3-n816", Lizard { q: 2048, secret: Density(816, 0.5), r_weight: 200, message_bits: 384,
            range: 512, thresholds: &[151, 382, 482, 507] }),
        ("lizard-cat3-n952", Lizard { q: 2048, secret: Density(952, 0.25), r_weight: 200, message_bits: 384,
            range: 512, thresholds: &[121, 325, 445, 494, 508] }),
        ("lizard-cat5-n1088", Lizard { q: 4096, secret: Density(1088, 0.5), r_weight: 200, message_bits: 512,
            range: 2048, thresholds: &[262, 761, 1188, 1518, 1748, 1892, 1974, 2016, 2035, 2043, 2046] }),
        ("lizard-cat5-n1300", Lizard { q: 2048, secret: Density(1300, 0.25), r_weight: 200, message_bits: 512,
            range: 1024, thresholds: &[380, 874, 1008] }),
    ]
};

/// The sets of `danger_cpa` that belong to no KEM, with the copies of a ciphertext in a sum.
#[rustfmt::skip]
pub(crate) const SPECIAL_SETS: &[(&[&str], i32, Lizard)] = {
    use Secret::Density;
    &[
        (&["lizard-classical"], 1, Lizard { q: 1024, secret: Density(544, 0.5), r_weight: 128, message_bits: 256,
            range: 32768, thresholds: &[5471, 15497, 23206, 28180, 30874, 32099, 32566, 32716, 32756, 32765] }),
        (&["lizard-recommended", "lizard-smartphone"], 1, Lizard { q: 1024, secret: Density(608, 0.5), r_weight: 128, message_bits: 256,
            range: 32768, thresholds: &[5823, 16371, 24202, 28970, 31351, 32325, 32652, 32742, 32763, 32766] }),
        (&["lizard-paranoid"], 1, Lizard { q: 1024, secret: Density(736, 0.5), r_weight: 128, message_bits: 256,
            range: 32768, thresholds: &[5119, 14603, 22138, 27272, 30274, 31779, 32426, 32665, 32741, 32761, 32766] }),
        (&["lizard-32", "lizard-32-packed"], 1, Lizard { q: 2048, secret: Density(480, 0.5), r_weight: 128, message_bits: 32,
            range: 32768, thresholds: &[4847, 13899, 21263, 26485, 29711, 31449, 32265, 32598, 32717, 32754, 32764, 32766] }),
        (&["lizard-additive", "lizard-additive-packed"], 101, Lizard { q: 65536, secret: Density(816, 0.5), r_weight: 136, message_bits: 256,
            range: 32768, thresholds: &[10499, 25709, 31488, 32640, 32760] }),
    ]
};

#[cfg(test)]
mod tests {
    use kemd_core::Backend;
    use kemd_core::encryption::{DecryptionKey, EncryptionKey, danger_cpa};
    use kemd_core::kat::NistRandom;

    use super::*;

    /// Failures are too rare to count, so this moves c2 until noise of 20 is enough for one.
    #[test]
    fn the_model_agrees_with_the_noise_of_real_ciphertexts() {
        let (backend, mut random) = (Backend::detect(), NistRandom::new(&[0; 48]));
        for (parameters, (.., model)) in [
            (danger_cpa::lizard_classical(), &SPECIAL_SETS[0]),
            (danger_cpa::lizard_recommended(), &SPECIAL_SETS[1]),
            (danger_cpa::lizard_smartphone(), &SPECIAL_SETS[1]),
            (danger_cpa::lizard_paranoid(), &SPECIAL_SETS[2]),
        ] {
            let (keys, per_key, mut wrong) = (8, 100, 0);
            for _ in 0..keys {
                let private = DecryptionKey::generate(parameters, backend, &mut random).unwrap();
                let public = EncryptionKey::from_bytes(parameters, backend, &private.public_key());
                let public = public.unwrap();
                for _ in 0..per_key {
                    let mut ciphertext = public.encrypt(&[0; 32], &mut random).unwrap();
                    for c2 in ciphertext.iter_mut().rev().take(256) {
                        *c2 = c2.wrapping_add(64 - 20);
                    }
                    wrong += private.raw_bit_errors(&[0; 32], &ciphertext).unwrap().wrong;
                }
            }
            let expected =
                model.noise().chance(|noise| noise >= 20) * f64::from(keys * per_key * 256);
            let ratio = f64::from(wrong) / expected;
            assert!((0.9..1.1).contains(&ratio), "{parameters:?}: {ratio}");
        }
    }
}
