//! The passively secure encryption under each scheme, which must never face chosen ciphertexts:
//! `cargo run -p kemd-core --features encryption --example cpa`

use kemd_core::encryption::{DecryptionKey, EncryptionKey, danger_cpa};
use kemd_core::{Algorithm, Backend, Error, SystemRandom};

fn main() -> Result<(), Error> {
    for parameters in [
        danger_cpa::parameters(Algorithm::LizardCat1N536)?,
        danger_cpa::parameters(Algorithm::RLizardCat1)?,
        danger_cpa::parameters(Algorithm::Lac128V2)?,
        danger_cpa::parameters(Algorithm::LizarMongComfort)?,
        danger_cpa::parameters(Algorithm::Tiger128)?,
        danger_cpa::lizard_recommended(),
        danger_cpa::lizard_32_packed(),
    ] {
        let backend = Backend::detect();
        let private = DecryptionKey::generate(parameters, backend, &mut SystemRandom)?;
        let public = EncryptionKey::from_bytes(parameters, backend, &private.public_key())?;

        let message = vec![42; parameters.message_len()];
        let ciphertext = public.encrypt(&message, &mut SystemRandom)?;
        assert_eq!(*private.decrypt(&ciphertext)?, message);
        println!(
            "{parameters:?}: {} bytes travel in {}",
            message.len(),
            ciphertext.len()
        );
    }
    Ok(())
}
