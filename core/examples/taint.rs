//! Runs every secret operation with its secrets marked, so that Valgrind reports any branch or
//! address that depends on them. `.ci/suites/30-core` runs it as
//!
//! ```sh
//! valgrind --error-exitcode=99 --suppressions=core/examples/taint.supp taint avx2
//! ```
//!
//! with `avx2`, `portable` or `simulated-avx512`, and optionally the algorithms to run. With
//! `leak-branch` or `leak-address` in their place, it plants a leak that must be caught.

use std::error::Error;
use std::hint::black_box;

use kemd_avx2::valgrind::{mark_public, mark_secret};
use kemd_core::kat::NistRandom;
use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, Random, SharedSecret, Status,
};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (name, rest) = arguments.split_first().ok_or("name a back end")?;
    let backend = (Backend::available().chain(Backend::simulated_avx512()))
        .find(|backend| backend.name() == name)
        .ok_or("that back end cannot run here")?;
    let algorithms = match rest {
        [] => Algorithm::ALL.to_vec(),
        [how] if how.starts_with("leak-") => return leak(how, backend),
        names => names
            .iter()
            .map(|name| name.parse())
            .collect::<Result<_, _>>()?,
    };
    for &algorithm in &algorithms {
        exercise(algorithm, backend)?;
    }
    println!("{backend}: {} algorithms exercised", algorithms.len());
    Ok(())
}

/// Generates and loads a key, encapsulates, and decapsulates alone and in a batch. Returns a secret
/// that is marked only through the private key.
fn exercise(algorithm: Algorithm, backend: Backend) -> Outcome<SharedSecret> {
    let mut random = NistRandom::new(&[7; 48]);
    let generated = DecapsulationKey::generate(algorithm, backend, &mut Marked(&mut random))?;
    let mut public = generated.public_key().to_vec();
    mark_public(&mut public);
    let public = EncapsulationKey::from_bytes(algorithm, backend, &public)?;
    // X-Wing takes another path from the second use of a public key.
    public.encapsulate(&mut Marked(&mut random))?;
    let (mut ciphertext, sent) = public.encapsulate(&mut Marked(&mut random))?;
    mark_public(&mut ciphertext);

    let public_len = generated.public_key().len();
    let mut forms = vec![generated.to_bytes()];
    let secret_len = match algorithm.info().status {
        Status::Standard | Status::Draft => forms[0].len(),
        _ => forms[0].len() - public_len,
    };
    mark_secret(&mut forms[0][..secret_len]);
    if let Some(mut expanded) = generated.expanded_bytes() {
        // dk_PKE ‖ ek ‖ H(ek) ‖ z
        mark_public(&mut expanded);
        mark_secret(&mut expanded[..public_len - 32]);
        mark_secret(&mut expanded[2 * public_len..]);
        forms.push(expanded);
    }

    let mut forged = ciphertext.clone();
    forged[0] ^= 0x80;
    let mut received = sent.clone();
    for stored in forms {
        let key = DecapsulationKey::from_bytes(algorithm, backend, &stored)?;
        received = key.decapsulate(&ciphertext)?;
        // Eight fill the widest lanes, and two more take the narrow ones.
        let batch = key.decapsulate_batch(&[&ciphertext[..], &forged].repeat(5));
        let batch = batch.into_iter().collect::<Result<Vec<_>, _>>()?;
        assert_eq!(reveal(&received), reveal(&sent));
        assert_eq!(reveal(&batch[0]), reveal(&sent));
        assert_ne!(reveal(&batch[1]), reveal(&sent));
    }
    Ok(received)
}

/// The control. It misuses a real shared secret, so it also shows that marks survive the journey.
fn leak(how: &str, backend: Backend) -> Outcome<()> {
    let byte = exercise(Algorithm::MlKem768, backend)?.as_bytes()[0];
    if how == "leak-address" {
        println!("{}", black_box([1u8; 256])[usize::from(byte)]);
    } else if byte < 128 {
        println!("small");
    }
    Ok(())
}

fn reveal(secret: &SharedSecret) -> Vec<u8> {
    let mut bytes = secret.as_bytes().to_vec();
    mark_public(&mut bytes);
    bytes
}

struct Marked<'a>(&'a mut NistRandom);

impl Random for Marked<'_> {
    fn fill(&mut self, out: &mut [u8]) -> Result<(), kemd_core::Error> {
        self.0.fill(out)?;
        mark_secret(out);
        Ok(())
    }
}
