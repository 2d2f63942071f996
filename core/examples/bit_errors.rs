//! Measures how often a bit arrives wrong before error correction, over many keys:
//!
//! ```sh
//! cargo run --release -p kemd-core --features encryption --example bit_errors -- \
//!     ALGORITHM [CIPHERTEXTS] [--uncentred]
//! ```

use std::collections::BTreeMap;
use std::error::Error;

use kemd_core::encryption::{DecryptionKey, EncryptionKey, danger_cpa};
use kemd_core::kat::NistRandom;
use kemd_core::{Backend, Random};

/// The error rate varies from key to key, so each serves only a few ciphertexts.
const CIPHERTEXTS_PER_KEY: u64 = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, words): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|word| word == "--uncentred");
    let (algorithm, ciphertexts) = match &words[..] {
        [algorithm] => (algorithm.parse()?, 100_000u64),
        [algorithm, count] => (algorithm.parse()?, count.parse()?),
        _ => return Err("usage: bit_errors ALGORITHM [CIPHERTEXTS] [--uncentred]".into()),
    };
    let (parameters, backend) = (danger_cpa::parameters(algorithm)?, Backend::detect());
    let mut random = NistRandom::new(&[0; 48]);
    let mut message = vec![0; parameters.message_len()];

    let keys = ciphertexts.div_ceil(CIPHERTEXTS_PER_KEY).max(1);
    let (mut wrong, mut total, mut failures) = (0u64, 0u64, 0u64);
    let mut words_by_errors = BTreeMap::<u32, u64>::new();
    for _ in 0..keys {
        let mut private = DecryptionKey::generate(parameters, backend, &mut random)?;
        if !flags.is_empty() {
            private = private.uncentred();
        }
        let public = EncryptionKey::from_bytes(parameters, backend, &private.public_key())?;
        for _ in 0..CIPHERTEXTS_PER_KEY {
            random.fill(&mut message)?;
            let ciphertext = public.encrypt(&message, &mut random)?;
            let errors = private.raw_bit_errors(&message, &ciphertext)?;
            wrong += u64::from(errors.wrong);
            total += u64::from(errors.total);
            *words_by_errors.entry(errors.wrong).or_default() += 1;
            failures += u64::from(errors.wrong > 0 && *private.decrypt(&ciphertext)? != message);
        }
    }

    println!(
        "{algorithm}: {} ciphertexts under {keys} keys",
        keys * CIPHERTEXTS_PER_KEY
    );
    match wrong {
        // The rule of three.
        0 => println!(
            "no wrong bit in {total}: below 2^{:.2} with 95% confidence",
            (3.0 / total as f64).log2()
        ),
        _ => println!(
            "{wrong} wrong bits in {total}: 2^{:.2}",
            (wrong as f64 / total as f64).log2()
        ),
    }
    println!("ciphertexts by their number of wrong bits: {words_by_errors:?}");
    println!("{failures} messages were not corrected");
    Ok(())
}
