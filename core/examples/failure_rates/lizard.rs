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
        let decodes = -self.q / 16..self.q / 16;
        let wrong = noise.chance(|noise| !decodes.contains(&(noise + 2).div_euclid(4)));
        wrong * self.message_bits as f64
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
