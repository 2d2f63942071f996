//! Looks for timing differences in decapsulation, after Reparaz, Balasch and Verbauwhede's dudect:
//!
//! ```sh
//! cargo run --release -p kemd-core --example timing -- [--seconds N] [--batch N] [--backend NAME] [ALGORITHM...]
//! ```
//!
//! Two classes of input are timed in random order and compared by Welch's t-test, on all samples and
//! on the faster ones only. |t| above 4.5 is suspicious, and above 10 fails. A control that does a
//! little extra work for one class must be noticed.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, Random, SystemRandom};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A stored key and a ciphertext.
type Input = (kemd_core::Zeroizing<Vec<u8>>, Vec<u8>);

const FAILS_ABOVE: f64 = 10.0;
/// Inputs in a class. Both classes have as many, so that neither is better cached.
const POOL: usize = 16;

fn main() -> Outcome<()> {
    let (mut seconds, mut backend, mut algorithms) = (2.0, Backend::detect(), Vec::new());
    let mut batch = 1;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--seconds" => {
                seconds = arguments
                    .next()
                    .ok_or("--seconds needs a number")?
                    .parse()?
            }
            "--portable" => backend = Backend::PORTABLE,
            "--batch" => batch = arguments.next().ok_or("--batch needs a number")?.parse()?,
            "--backend" => {
                let name = arguments.next().ok_or("--backend needs a name")?;
                backend = (Backend::available().find(|backend| backend.name() == name))
                    .ok_or("that back end cannot run here")?;
            }
            name => algorithms.push(name.parse()?),
        }
    }
    if algorithms.is_empty() {
        algorithms = Algorithm::ALL.to_vec();
    }
    let time = Duration::try_from_secs_f64(seconds)?;

    println!(
        "| Algorithm | Samples | Valid or invalid | Samples | Fixed or random key |\n|---|--:|--:|--:|--:|"
    );
    let mut worst = 0f64;
    for algorithm in algorithms {
        let bench = Bench {
            algorithm,
            backend,
            batch,
            time,
        };
        let ((n1, validity), (n2, keys)) = (bench.validity(0)?, bench.keys()?);
        println!("| `{algorithm}` | {n1} | {validity:.1} | {n2} | {keys:.1} |");
        worst = worst.max(validity).max(keys);
    }
    let (_, control) = Bench {
        algorithm: Algorithm::MlKem768,
        backend,
        batch,
        time,
    }
    .validity(200)?;
    println!("\nControl, with 200 more loop turns for invalid ciphertexts: {control:.1}");
    match (worst > FAILS_ABOVE, control > FAILS_ABOVE) {
        (true, _) => Err("timing differs between the classes".into()),
        (_, false) => {
            Err("the control went unnoticed; take more samples or a quieter machine".into())
        }
        _ => Ok(()),
    }
}

struct Bench {
    algorithm: Algorithm,
    backend: Backend,
    /// Copies of the ciphertext in each call.
    batch: usize,
    time: Duration,
}

impl Bench {
    /// Honest ciphertexts against damaged ones, under one key.
    fn validity(&self, leak: usize) -> Outcome<(usize, f64)> {
        let key = self.generate()?;
        let mut pool = (0..2 * POOL)
            .map(|_| self.ciphertext(&key))
            .collect::<Outcome<Vec<_>>>()?;
        for (i, ciphertext) in pool[POOL..].iter_mut().enumerate() {
            let at = i * ciphertext.len() / POOL;
            ciphertext[at] ^= 0x80;
        }
        let mut ciphertext = pool[0].clone();
        self.compare(|class, member| {
            ciphertext.copy_from_slice(&pool[class * POOL + member]);
            let batch = vec![&ciphertext[..]; self.batch];
            let turns = black_box(class * leak);
            Ok(nanoseconds(|| {
                (0..turns).for_each(|turn| _ = black_box(turn));
                key.decapsulate_batch(&batch)
            }))
        })
    }

    /// One secret against many. Each sample loads its key afresh, so that both classes compute at
    /// the same addresses.
    fn keys(&self) -> Outcome<(usize, f64)> {
        let input = || -> Outcome<Input> {
            let key = self.generate()?;
            Ok((key.to_bytes(), self.ciphertext(&key)?))
        };
        let mut current = input()?;
        let mut pool = vec![current.clone(); POOL];
        for _ in 0..POOL {
            pool.push(input()?);
        }
        self.compare(|class, member| {
            let (stored, ciphertext) = &pool[class * POOL + member];
            current.0.copy_from_slice(stored);
            current.1.copy_from_slice(ciphertext);
            let key = DecapsulationKey::from_bytes(self.algorithm, self.backend, &current.0)?;
            // Loading may branch on the public key; let the processor forget that first.
            let batch = vec![&current.1[..]; self.batch];
            black_box(key.decapsulate_batch(&batch));
            Ok(nanoseconds(|| key.decapsulate_batch(&batch)))
        })
    }

    /// The number of samples, and the largest |t| over several cut-offs.
    fn compare(
        &self,
        mut sample: impl FnMut(usize, usize) -> Outcome<f64>,
    ) -> Outcome<(usize, f64)> {
        let (mut samples, mut choices, start) = (Vec::new(), [0; 256], Instant::now());
        while start.elapsed() < self.time {
            SystemRandom.fill(&mut choices)?;
            for choice in choices.map(usize::from) {
                samples.push((sample(choice % 2, choice / 2 % POOL)?, choice % 2));
            }
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        let statistics =
            [50, 75, 90, 99, 100].map(|percent| welch(&samples[..samples.len() * percent / 100]));
        Ok((samples.len(), statistics.into_iter().fold(0.0, f64::max)))
    }

    fn generate(&self) -> Outcome<DecapsulationKey> {
        Ok(DecapsulationKey::generate(
            self.algorithm,
            self.backend,
            &mut SystemRandom,
        )?)
    }

    fn ciphertext(&self, key: &DecapsulationKey) -> Outcome<Vec<u8>> {
        let public = EncapsulationKey::from_bytes(self.algorithm, self.backend, key.public_key())?;
        Ok(public.encapsulate(&mut SystemRandom)?.0)
    }
}

fn nanoseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e9
}

fn welch(samples: &[(f64, usize)]) -> f64 {
    let [(mean_a, error_a), (mean_b, error_b)] = [0, 1].map(|class| {
        let times = || {
            samples
                .iter()
                .filter(move |sample| sample.1 == class)
                .map(|sample| sample.0)
        };
        let count = times().count() as f64;
        let mean = times().sum::<f64>() / count;
        (
            mean,
            times().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1.0) / count,
        )
    });
    (mean_a - mean_b).abs() / (error_a + error_b).sqrt()
}
