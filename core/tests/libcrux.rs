//! Our ML-KEM against libcrux's, called directly.

#![cfg(test)]

#[path = "../src/testing.rs"]
mod testing;

use kemd_core::kat::NistRandom;
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, decapsulate_mixed};
use testing::{Seeded, backends};

/// One parameter set of libcrux.
struct Oracle {
    algorithm: Algorithm,
    /// The bits of each coefficient of u and of v.
    widths: (usize, usize),
    expand: fn([u8; 64]) -> Vec<u8>,
    decapsulate: fn(&[u8], &[u8]) -> [u8; 32],
}

macro_rules! oracle {
    ($algorithm:ident, $set:ident, $widths:expr) => {
        Oracle {
            algorithm: Algorithm::$algorithm,
            widths: $widths,
            expand: |seed| libcrux_ml_kem::$set::generate_key_pair(seed).sk().to_vec(),
            decapsulate: |key, ciphertext| {
                let (key, ciphertext) = (key.try_into().unwrap(), ciphertext.try_into().unwrap());
                libcrux_ml_kem::$set::decapsulate(&key, &ciphertext)
            },
        }
    };
}

const ORACLES: [Oracle; 3] = [
    oracle!(MlKem512, mlkem512, (10, 4)),
    oracle!(MlKem768, mlkem768, (10, 4)),
    oracle!(MlKem1024, mlkem1024, (11, 5)),
];

/// One key, as libcrux holds it and on each vector back end.
struct Key {
    expanded: Vec<u8>,
    private: Vec<DecapsulationKey>,
    public: Vec<EncapsulationKey>,
}

impl Key {
    fn new(oracle: &Oracle, backends: &[Backend], random: &mut Seeded) -> Self {
        let seed = random.bytes(64);
        let expanded = (oracle.expand)(seed[..].try_into().unwrap());
        let (mut private, mut public) = (Vec::new(), Vec::new());
        for &backend in backends {
            let stored = [&seed, &expanded][random.below(2)];
            let key = DecapsulationKey::from_bytes(oracle.algorithm, backend, stored).unwrap();
            assert!(*key.expanded_bytes().unwrap() == expanded, "{backend}");
            public.push(
                EncapsulationKey::from_bytes(oracle.algorithm, backend, key.public_key()).unwrap(),
            );
            private.push(key);
        }
        Self {
            expanded,
            private,
            public,
        }
    }

    /// A valid, altered, random or extreme-valued ciphertext, and the secret that libcrux finds in it.
    fn case(
        &self,
        oracle: &Oracle,
        random: &mut Seeded,
        coins: &mut NistRandom,
    ) -> (Vec<u8>, [u8; 32]) {
        let public = &self.public[random.below(self.public.len())];
        let (mut ciphertext, sent) = public.encapsulate(coins).unwrap();
        let (len, kind) = (ciphertext.len(), random.below(8));
        match kind {
            0 | 1 => ciphertext[random.below(len)] ^= 1 << random.below(8),
            2 => ciphertext = random.bytes(len),
            3 => ciphertext = extreme(oracle, len, random),
            _ => {}
        }
        let secret = (oracle.decapsulate)(&self.expanded, &ciphertext);
        assert_eq!(secret == sent.as_bytes(), kind > 3);
        (ciphertext, secret)
    }
}

/// Every coefficient is one of two values, each at an end or in the middle of its range.
fn extreme(oracle: &Oracle, len: usize, random: &mut Seeded) -> Vec<u8> {
    let ((du, dv), mut bytes) = (oracle.widths, vec![0; len]);
    let (choices, period) = ([random.below(4), random.below(4)], random.below(8));
    let (mut at, mut index) = (0, 0usize);
    while at < 8 * len {
        let d = if at < 8 * len - 256 * dv { du } else { dv };
        let value =
            [0, (1 << (d - 1)) - 1, 1 << (d - 1), (1 << d) - 1][choices[index >> period & 1]];
        for bit in 0..d {
            bytes[(at + bit) / 8] |= ((value >> bit & 1) as u8) << ((at + bit) % 8);
        }
        (at, index) = (at + d, index + 1);
    }
    bytes
}

/// Runs a batch of every size from 1 to 70 over 16 fresh keys, and returns the number of cases.
fn agree(oracle: &Oracle, backends: &[Backend], seed: u64) -> usize {
    let mut random = Seeded(seed);
    let mut coins = NistRandom::new(&random.bytes(48).try_into().unwrap());
    let keys: Vec<_> = (0..16)
        .map(|_| Key::new(oracle, backends, &mut random))
        .collect();
    for size in 1..=70 {
        let spread = 1 + random.below(keys.len());
        let cases: Vec<_> = (0..size)
            .map(|_| {
                let key = &keys[random.below(spread)];
                (key, key.case(oracle, &mut random, &mut coins))
            })
            .collect();
        for (i, backend) in backends.iter().enumerate() {
            let items = cases
                .iter()
                .map(|(key, (ciphertext, _))| (&key.private[i], &ciphertext[..]));
            let secrets = decapsulate_mixed(&items.collect::<Vec<_>>());
            assert_eq!(secrets.len(), size);
            for (secret, (_, (_, expected))) in secrets.into_iter().zip(&cases) {
                let algorithm = oracle.algorithm;
                assert_eq!(
                    secret.unwrap().as_bytes(),
                    expected,
                    "{algorithm} on {backend}, seed {seed}, size {size}"
                );
            }
        }
    }
    (1..=70).sum()
}

/// `KEM_CASES` asks for more than one round of each parameter set.
#[test]
fn every_batch_size_agrees_on_every_kind_of_ciphertext() {
    let wanted = std::env::var("KEM_CASES").map_or(1, |count| count.parse().unwrap());
    let mut backends = backends();
    // The portable back end is libcrux, so it takes part only if it is alone.
    backends.truncate((backends.len() - 1).max(1));
    let (mut cases, mut seed) = (0, 0);
    while cases < wanted {
        cases += ORACLES
            .iter()
            .map(|oracle| agree(oracle, &backends, seed))
            .sum::<usize>();
        seed += 1;
    }
    println!("{cases} cases agree on each of {backends:?}");
}

#[test]
fn a_change_to_any_bit_of_a_ciphertext_is_rejected() {
    let vector: Vec<_> = backends()
        .into_iter()
        .filter(|&backend| backend != Backend::PORTABLE)
        .collect();
    for oracle in &ORACLES {
        let key = Key::new(oracle, &vector, &mut Seeded(1));
        for (private, public) in key.private.iter().zip(&key.public) {
            let (valid, sent) = public.encapsulate(&mut NistRandom::new(&[1; 48])).unwrap();
            for bit in 0..8 * valid.len() {
                let mut altered = valid.clone();
                altered[bit / 8] ^= 1 << (bit % 8);
                assert_ne!(
                    private.decapsulate(&altered).unwrap().as_bytes(),
                    sent.as_bytes()
                );
            }
        }
    }
}

/// No check of FIPS 203 looks at ŝ, and ByteDecode₁₂ takes its values modulo q.
#[test]
fn an_expanded_key_whose_secret_is_not_reduced_is_the_same_key() {
    for oracle in &ORACLES {
        let (mut random, mut coins) = (Seeded(2), NistRandom::new(&[2; 48]));
        let key = Key::new(oracle, &[Backend::detect()], &mut random);
        let mut unreduced = key.expanded.clone();
        let secret_len = (unreduced.len() - 96) / 2;
        for bytes in unreduced[..secret_len].as_chunks_mut::<3>().0 {
            let pair = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]);
            let [low, high] = [pair & 0xfff, pair >> 12].map(|x| x + 3329 * u32::from(x < 767));
            bytes.copy_from_slice(&(low | high << 12).to_le_bytes()[..3]);
        }
        assert!(unreduced != key.expanded);
        for backend in backends() {
            let loaded =
                DecapsulationKey::from_bytes(oracle.algorithm, backend, &unreduced).unwrap();
            for _ in 0..16 {
                let (ciphertext, expected) = key.case(oracle, &mut random, &mut coins);
                let secret = loaded.decapsulate(&ciphertext).unwrap();
                assert_eq!(secret.as_bytes(), expected, "{backend}");
            }
        }
    }
}
