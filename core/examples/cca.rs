//! Lizard.CCA and RLizard.CCA: `cargo run -p kemd-core --features encryption --example cca`

use kemd_core::encryption::{DecryptionKey, EncryptionKey, cca};
use kemd_core::{Algorithm, Backend, Error, SystemRandom};

fn main() -> Result<(), Error> {
    for algorithm in [Algorithm::RLizardCat1, Algorithm::LizardCat1N536] {
        let (parameters, backend) = (cca::parameters(algorithm)?, Backend::detect());
        let private = DecryptionKey::generate(parameters, backend, &mut SystemRandom)?;
        let public = EncryptionKey::from_bytes(parameters, backend, &private.public_key())?;

        let mut ciphertext =
            public.encrypt(b"exactly thirty-two bytes of text", &mut SystemRandom)?;
        println!(
            "{algorithm}: {}",
            private.decrypt(&ciphertext)?.escape_ascii()
        );

        ciphertext[0] ^= 1;
        assert_eq!(private.decrypt(&ciphertext), Err(Error::Decryption));
        println!("{algorithm}: an altered ciphertext is refused");
    }
    Ok(())
}
