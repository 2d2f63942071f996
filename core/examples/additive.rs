//! Adds ciphertexts without the private key:
//! `cargo run -p kemd-core --features encryption --example additive`

use kemd_core::encryption::danger_cpa::additive;
use kemd_core::encryption::{DecryptionKey, EncryptionKey};
use kemd_core::{Backend, Error, SystemRandom};

fn main() -> Result<(), Error> {
    let (parameters, backend) = (additive::parameters_packed(), Backend::detect());
    let private = DecryptionKey::generate(parameters, backend, &mut SystemRandom)?;
    let public = EncryptionKey::from_bytes(parameters, backend, &private.public_key())?;

    let mut sum = public.encrypt(&[0; 32], &mut SystemRandom)?;
    for value in 1..=additive::BUDGET {
        sum = additive::add(&sum, &public.encrypt(&[value; 32], &mut SystemRandom)?)?;
    }
    println!("1 xor 2 xor ... xor 100 = {}", private.decrypt(&sum)?[0]);

    assert_eq!(additive::add(&sum, &sum), Err(Error::AdditionBudget));
    println!(
        "{} additions are spent, and the next is refused",
        additive::additions(&sum)?
    );
    Ok(())
}
