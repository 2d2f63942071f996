//! Multilevel splitting: the chance of a rare event, as a product of chances that can be counted.
//!
//! Samples walk at random within an event. Those that meet a slightly rarer one are counted, and
//! become the samples of the next level.

use fastrand::Rng;

use crate::noise::{Event, Sample, Scheme};

pub(crate) fn failure(scheme: &Scheme, effort: usize, seed: u64) -> f64 {
    let (mut bits, limit) = (scheme.code.corrects() + 1, scheme.limit);
    let mut level = Level::reach(scheme, Event { bits, limit }, effort, seed);

    // The decoder survives most patterns of a few errors too many, so each count has its own term.
    let mut total = 0.0;
    while level.chance > total / 20.0 {
        let chance = level.chance;
        let next = Event {
            bits: bits + 1,
            limit,
        };
        let share = level.narrow(next, |sample, random| {
            if sample.is_in(next) {
                0.0
            } else {
                failing_share(scheme, sample, random)
            }
        });
        total += chance * share;
        bits += 1;
    }
    (total + level.chance) * scheme.words() as f64
}

/// Multiplying s and r by Xⁱ rotates the errors, so each rotation is as likely as the sample.
/// With two words that is only nearly so, but there the errors are nearly independent.
fn failing_share(scheme: &Scheme, sample: &Sample, random: &mut Rng) -> f64 {
    let bits = scheme.code.word_bits();
    let errors: Vec<_> = sample.wrong_bits(scheme.limit).collect();
    let failures = (0..ROTATIONS).filter(|_| {
        let by = random.usize(..bits);
        let rotated: Vec<_> = errors.iter().map(|at| (at + by) % bits).collect();
        scheme.code.fails(&rotated)
    });
    failures.count() as f64 / ROTATIONS as f64
}

/// An event, its chance, and samples of it.
struct Level<'a> {
    event: Event,
    chance: f64,
    samples: Vec<Sample<'a>>,
    visits: usize,
    random: Rng,
}

impl<'a> Level<'a> {
    fn reach(scheme: &'a Scheme, goal: Event, effort: usize, seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut level = Self {
            event: Event { bits: 0, limit: 0 },
            chance: 1.0,
            samples: (0..SAMPLES)
                .map(|_| Sample::new(scheme, &mut random))
                .collect(),
            visits: VISITS * effort,
            random,
        };
        for limit in (scheme.easy_limit..goal.limit)
            .step_by(2)
            .chain([goal.limit])
        {
            level.narrow(Event { limit, ..goal }, |_, _| 0.0);
        }
        level
    }

    /// Moves on to `next`, which lies within this event. Returns the mean of `observe` over this one.
    fn narrow(&mut self, next: Event, observe: impl Fn(&Sample, &mut Rng) -> f64) -> f64 {
        let (mut kept, mut hits, mut observed) = (Vec::new(), 0, 0.0);
        for index in (0..self.samples.len()).cycle().take(self.visits) {
            let sample = &mut self.samples[index];
            sample.walk(self.event, &mut self.random);
            observed += observe(sample, &mut self.random);
            if sample.is_in(next) {
                // Reservoir sampling: every hit is as likely to be kept.
                hits += 1;
                if kept.len() < SAMPLES {
                    kept.push(sample.clone());
                } else if let Some(place) = kept.get_mut(self.random.usize(..hits)) {
                    *place = sample.clone();
                }
            }
        }
        self.chance *= hits as f64 / self.visits as f64;
        (self.event, self.samples) = (next, kept);
        observed / self.visits as f64
    }
}

const SAMPLES: usize = 16;
/// To a level, at an effort of 1.
const VISITS: usize = 1000;
const ROTATIONS: usize = 8;

#[cfg(test)]
mod tests {
    use kemd_core::encryption::{DecryptionKey, EncryptionKey, danger_cpa};
    use kemd_core::kat::NistRandom;
    use kemd_core::{Algorithm, Backend, Random};

    use super::*;
    use crate::noise::SETS;

    fn scheme(name: &str) -> &'static Scheme {
        &SETS.iter().find(|set| set.0 == name).unwrap().1
    }

    fn assert_agrees(scheme: &Scheme, event: Event, hits: usize, trials: usize) {
        let counted = (hits as f64 / trials as f64).log2();
        let estimated = Level::reach(scheme, event, 2, 0).chance.log2();
        assert!((counted - estimated).abs() < 0.5, "{counted}, {estimated}");
    }

    #[test]
    fn splitting_agrees_with_counting_where_errors_come_in_bursts() {
        let (scheme, event) = (
            scheme("tiger-128"),
            Event {
                bits: 4,
                limit: 120,
            },
        );
        let (mut random, trials) = (Rng::with_seed(1), 10_000);
        let hits = (0..trials).filter(|_| Sample::new(scheme, &mut random).is_in(event));
        assert_agrees(scheme, event, hits.count(), trials);
    }

    #[test]
    fn the_model_agrees_with_real_ciphertexts() {
        let parameters = danger_cpa::parameters(Algorithm::LizarMongComfort).unwrap();
        let (backend, mut random) = (Backend::detect(), NistRandom::new(&[0; 48]));
        let (keys, per_key, mut hits, mut message) = (500, 20, 0, [0; 32]);
        for _ in 0..keys {
            let private = DecryptionKey::generate(parameters, backend, &mut random).unwrap();
            let public = EncryptionKey::from_bytes(parameters, backend, &private.public_key());
            let public = public.unwrap();
            for _ in 0..per_key {
                random.fill(&mut message).unwrap();
                let ciphertext = public.encrypt(&message, &mut random).unwrap();
                let errors = private.raw_bit_errors(&message, &ciphertext).unwrap();
                hits += usize::from(errors.wrong > 0);
            }
        }
        let scheme = scheme("lizarmong-comfort");
        let event = Event {
            bits: 1,
            limit: scheme.limit,
        };
        assert_agrees(scheme, event, hits, keys * per_key);
    }
}
