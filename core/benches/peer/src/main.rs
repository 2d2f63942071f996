//! The ML-KEM decapsulations that the speed benchmark compares against.
//!
//! For each line of input, prints a line with one short sample of each, in nanoseconds: libcrux with
//! an unpacked key, graviola and aws-lc-rs, each for ML-KEM-512, -768 and -1024. NaN means none.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use aws_lc_rs::kem::{self, DecapsulationKey};
use graviola::key_agreement::mlkem768::DecapKey;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Sampler = Box<dyn Fn() -> f64>;

macro_rules! libcrux {
    ($set:ident) => {{
        use libcrux_ml_kem::$set::avx2::unpacked;
        let key = unpacked::generate_key_pair([1; 64]);
        let (ciphertext, _) = unpacked::encapsulate(key.public_key(), [2; 32]);
        sampler(move || unpacked::decapsulate(&key, black_box(&ciphertext)))
    }};
}

fn main() -> Outcome<()> {
    let none = || -> Sampler { Box::new(|| f64::NAN) };
    let peers = [
        [libcrux!(mlkem512), libcrux!(mlkem768), libcrux!(mlkem1024)],
        [none(), graviola()?, none()],
        [
            aws(&kem::ML_KEM_512)?,
            aws(&kem::ML_KEM_768)?,
            aws(&kem::ML_KEM_1024)?,
        ],
    ];
    for line in std::io::stdin().lines() {
        line?;
        let times: Vec<_> = peers
            .iter()
            .flatten()
            .map(|sample| sample().to_string())
            .collect();
        println!("{}", times.join(" "));
    }
    Ok(())
}

/// Its documented call consumes the key, so this takes the hidden one that keeps it.
fn graviola() -> Outcome<Sampler> {
    let key = DecapKey::generate()?;
    let (_, ciphertext) = key.encapsulation_key().encaps()?;
    Ok(sampler(move || key.decaps_internal(black_box(&ciphertext))))
}

fn aws(algorithm: &'static kem::Algorithm) -> Outcome<Sampler> {
    let key = DecapsulationKey::generate(algorithm)?;
    let (ciphertext, _) = key.encapsulation_key()?.encapsulate()?;
    Ok(sampler(move || key.decapsulate(ciphertext.as_ref().into())))
}

fn sampler<T>(work: impl Fn() -> T + 'static) -> Sampler {
    Box::new(move || {
        black_box(work());
        let start = Instant::now();
        for _ in 0..16 {
            black_box(work());
        }
        start.elapsed().as_secs_f64() * 1e9 / 16.0
    })
}
