//! Known answers: NIST's generator, and the self-test that ships in the product.

mod pinned;

use sha2::{Digest, Sha256};

use crate::kem::GROUP;
use crate::kernels::aes;
use crate::random::Replay;
use crate::{Algorithm, Backend, DecapsulationKey, Error, Random};

/// One case of a NIST known-answer file. Its keys are public knowledge: never use them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// The position of the case, from 0.
    pub count: usize,
    /// The 48 bytes that seed the generator for this case.
    pub seed: Vec<u8>,
    /// The public key.
    pub pk: Vec<u8>,
    /// The private key as the scheme's own files give it: expanded for ML-KEM, and without the
    /// public key for Lizard, RLizard, LizarMong and TiGER.
    pub sk: Vec<u8>,
    /// The ciphertext.
    pub ct: Vec<u8>,
    /// The shared secret.
    pub ss: Vec<u8>,
}

/// The endless sequence of cases that NIST's `PQCgenKAT_kem` makes. Each is also decapsulated.
pub fn cases(algorithm: Algorithm, backend: Backend) -> impl Iterator<Item = Result<Case, Error>> {
    seeds().enumerate().map(move |(count, seed)| {
        let (key, ct, ss) = round_trip(algorithm, backend, &mut NistRandom::new(&seed))?;
        let mut sk = key
            .expanded_bytes()
            .unwrap_or_else(|| key.to_bytes())
            .to_vec();
        let pk = key.public_key().to_vec();
        if algorithm.kem(backend).appends_public_key() {
            sk.truncate(sk.len() - pk.len());
        }
        Ok(Case {
            count,
            seed: seed.to_vec(),
            pk,
            sk,
            ct,
            ss,
        })
    })
}

/// Runs key generation, encapsulation, decapsulation and a rejection against a pinned answer, and
/// then the last two again in a batch.
pub fn self_test(algorithm: Algorithm, backend: Backend) -> Result<(), Error> {
    let pinned = pinned::answer(algorithm);
    let (key, ciphertext, secret) = match pinned.coins {
        Some(coins) => round_trip(algorithm, backend, &mut Replay(coins))?,
        None => {
            let seed = seeds().next().expect("the seeds never end");
            round_trip(algorithm, backend, &mut NistRandom::new(&seed))?
        }
    };
    let mut damaged = ciphertext.clone();
    damaged[0] ^= pinned.damage;
    let rejection = key.decapsulate(&damaged)?;
    let digest = Sha256::digest([&ciphertext, &secret, rejection.as_bytes()].concat());

    // A whole group takes the widest kernels, and three more the narrow ones.
    let size = if backend == Backend::PORTABLE {
        2
    } else {
        GROUP + 3
    };
    let batch = key.decapsulate_batch(&[&ciphertext[..], &damaged].repeat(size)[..size]);
    let expected = [&secret, rejection.as_bytes()].into_iter().cycle();
    let batch_agrees = (batch.iter().zip(expected)).all(|(result, expected)| {
        result
            .as_ref()
            .is_ok_and(|secret| secret.as_bytes() == expected)
    });

    (digest[..] == pinned.digest && batch_agrees)
        .then_some(())
        .ok_or(Error::SelfTest(algorithm))
}

/// NIST's deterministic generator for known answers (AES-256 CTR_DRBG). Not for real keys.
#[derive(Clone, Debug)]
pub struct NistRandom {
    key: [u8; 32],
    counter: u128,
}

impl NistRandom {
    /// `randombytes_init`, without a personalisation string.
    pub fn new(seed: &[u8; 48]) -> Self {
        let mut generator = Self {
            key: [0; 32],
            counter: 0,
        };
        generator.update(seed);
        generator
    }

    fn keystream(&mut self, out: &mut [u8]) {
        let blocks = out.len().div_ceil(16) as u128;
        let (whole, rest) = out.split_at_mut(out.len() / 16 * 16);
        aes::keystream(&self.key, self.counter.wrapping_add(1), whole);
        self.counter = self.counter.wrapping_add(blocks);
        let mut last = [0; 16];
        aes::keystream(&self.key, self.counter, &mut last);
        rest.copy_from_slice(&last[..rest.len()]);
    }

    fn update(&mut self, input: &[u8; 48]) {
        let mut state = [0; 48];
        self.keystream(&mut state);
        self.key = std::array::from_fn(|i| state[i] ^ input[i]);
        self.counter = u128::from_be_bytes(std::array::from_fn(|i| state[32 + i] ^ input[32 + i]));
    }
}

impl Random for NistRandom {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), Error> {
        self.keystream(out);
        self.update(&[0; 48]);
        Ok(())
    }
}

fn seeds() -> impl Iterator<Item = [u8; 48]> {
    let mut generator = NistRandom::new(&std::array::from_fn(|i| i as u8));
    std::iter::repeat_with(move || {
        let mut seed = [0; 48];
        generator.keystream(&mut seed);
        generator.update(&[0; 48]);
        seed
    })
}

fn round_trip(
    algorithm: Algorithm,
    backend: Backend,
    random: &mut dyn Random,
) -> Result<(DecapsulationKey, Vec<u8>, Vec<u8>), Error> {
    let key = DecapsulationKey::generate(algorithm, backend, random)?;
    let (ciphertext, sent) = key.encapsulate_to_self(random)?;
    if key.decapsulate(&ciphertext)?.as_bytes() != sent.as_bytes() {
        return Err(Error::SelfTest(algorithm));
    }
    Ok((key, ciphertext, sent.as_bytes().to_vec()))
}
