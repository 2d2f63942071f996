//! The ML-KEM-768 decapsulations that the speed benchmark compares against.
//!
//! For each line of input, prints one short sample of each: nanoseconds for libcrux with an unpacked
//! key, then for aws-lc-rs.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use aws_lc_rs::kem::{DecapsulationKey, ML_KEM_768};
use libcrux_ml_kem::mlkem768::avx2::unpacked;

fn main() -> Result<(), Box<dyn Error>> {
    let libcrux_key = unpacked::generate_key_pair([1; 64]);
    let (libcrux_ciphertext, _) = unpacked::encapsulate(libcrux_key.public_key(), [2; 32]);
    let aws_key = DecapsulationKey::generate(&ML_KEM_768)?;
    let (aws_ciphertext, _) = aws_key.encapsulation_key()?.encapsulate()?;

    for line in std::io::stdin().lines() {
        line?;
        let libcrux =
            sample(|| unpacked::decapsulate(&libcrux_key, black_box(&libcrux_ciphertext)));
        let aws = sample(|| aws_key.decapsulate(aws_ciphertext.as_ref().into()));
        println!("{libcrux} {aws}");
    }
    Ok(())
}

fn sample<T>(work: impl Fn() -> T) -> f64 {
    black_box(work());
    let start = Instant::now();
    for _ in 0..16 {
        black_box(work());
    }
    start.elapsed().as_secs_f64() * 1e9 / 16.0
}
