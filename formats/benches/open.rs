//! What a small Open costs beside its decapsulation: `cargo bench -p kemd-formats`.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};
use kemd_formats::Envelope;
use kemd_formats::hpke::{self, Aead, Kdf, Suite};

fn main() -> Result<(), Box<dyn Error>> {
    let (algorithm, backend, aead) = (Algorithm::MlKem768, Backend::detect(), Aead::default());
    let private = DecapsulationKey::generate(algorithm, backend, &mut SystemRandom)?;
    let public = EncapsulationKey::from_bytes(algorithm, backend, private.public_key())?;
    println!("| KDF | HPKE message, ns | Envelope, ns |\n|---|---|---|");
    for &kdf in Kdf::ALL {
        let sealed = hpke::seal(&public, kdf, aead, b"", b"", &[0; 32])?;
        let (suite, secret) = (
            Suite::new(algorithm, kdf, aead),
            private.decapsulate(&sealed.enc)?,
        );
        let message =
            nanoseconds(|| hpke::open(suite, &secret, b"", b"", &sealed.ciphertext).is_ok());

        let sealed = Envelope::seal(&"orders".parse()?, 1, &public, kdf, aead, b"", &[0; 32])?;
        let (bytes, secret) = (sealed.to_bytes(), private.decapsulate(sealed.enc())?);
        let envelope = nanoseconds(|| {
            Envelope::parse(&bytes).is_ok_and(|envelope| envelope.open(&secret, b"").is_ok())
        });
        println!("| {kdf} | {message} | {envelope} |");
    }
    Ok(())
}

/// The best of many short rounds, which other work on the machine seldom disturbs.
fn nanoseconds(opens: impl Fn() -> bool) -> u128 {
    const CALLS: u128 = 100;
    let round = |_| {
        let start = Instant::now();
        assert!((0..CALLS).all(|_| black_box(&opens)()));
        start.elapsed().as_nanos() / CALLS
    };
    (0..1000).map(round).min().unwrap_or_default()
}
