//! The passively secure encryption under each scheme. **It is unsafe against chosen ciphertexts:**
//! whoever can submit ciphertexts and learn anything of what they decrypt to can recover the
//! private key, and anyone can alter a message in transit. The service never exposes it.
//!
//! Some sets decrypt wrongly far more often than a KEM may. `docs/library.md` gives the rates.

pub mod additive;
mod packed;
mod schemes;
mod sets;

use self::packed::Packed;
use super::{DecryptionKey, Parameters, Pke};
use crate::buffer::Rows;
use crate::schemes::lizard::seeded::Seeded;
use crate::schemes::lizard::{Lizard, matrix, ring};
use crate::schemes::{lac, lizarmong, tiger};
use crate::{Algorithm, Error};

/// Marks the keys of encryption that is unsafe against chosen ciphertexts.
#[derive(Debug)]
pub enum Cpa {}

/// The encryption inside a research KEM, with fresh coins in place of those hashed from the message.
pub fn parameters(algorithm: Algorithm) -> Result<Parameters<Cpa>, Error> {
    let scheme: &'static dyn Pke = match algorithm {
        Algorithm::RLizardCat1 => &ring::CAT1,
        Algorithm::RLizardCat3N1024 => &ring::CAT3_N1024,
        Algorithm::RLizardCat3N2048 => &ring::CAT3_N2048,
        Algorithm::RLizardCat5 => &ring::CAT5,
        Algorithm::LizardCat1N536 => &matrix::CAT1_N536,
        Algorithm::LizardCat1N663 => &matrix::CAT1_N663,
        Algorithm::LizardCat3N816 => &matrix::CAT3_N816,
        Algorithm::LizardCat3N952 => &matrix::CAT3_N952,
        Algorithm::LizardCat5N1088 => &matrix::CAT5_N1088,
        Algorithm::LizardCat5N1300 => &matrix::CAT5_N1300,
        Algorithm::Lac128V2 => &lac::LAC_128,
        Algorithm::Lac192V2 => &lac::LAC_192,
        Algorithm::Lac256V2 => &lac::LAC_256,
        Algorithm::Tiger128 => &tiger::TIGER_128,
        Algorithm::Tiger192 => &tiger::TIGER_192,
        Algorithm::Tiger256 => &tiger::TIGER_256,
        Algorithm::LizarMongComfort => &lizarmong::COMFORT,
        Algorithm::LizarMongStrong => &lizarmong::STRONG,
        _ => return Err(Error::NoSuchEncryption(algorithm)),
    };
    Ok(Parameters::like("cpa", algorithm, scheme))
}

/// Lizard for 32-bit messages (section 6.2 of the submission), in the KEM's encodings.
pub fn lizard_32() -> Parameters<Cpa> {
    const SET: &Lizard<matrix::Matrix> = &sets::SHORT_MESSAGE;
    Parameters::of_lizard("cpa", "lizard-32", SET, SET)
}

/// [`lizard_32`] at the submission's sizes: a seed stands for A, which leaves a public key of 46 kB,
/// and a ciphertext takes 576 bytes.
pub fn lizard_32_packed() -> Parameters<Cpa> {
    const SET: &Lizard<Seeded> = &sets::SHORT_MESSAGE.seeded();
    Parameters::of_lizard("cpa", "lizard-32-packed", SET, &Packed(SET))
}

/// The set of the submission's Table 6 that claims 128 bits against classical attacks only.
pub fn lizard_classical() -> Parameters<Cpa> {
    seeded("lizard-classical", &const { sets::CLASSICAL.seeded() })
}

/// The set of Table 6 that claims 128 bits against quantum attacks.
pub fn lizard_recommended() -> Parameters<Cpa> {
    seeded("lizard-recommended", &const { sets::RECOMMENDED.seeded() })
}

/// The set of Table 6 that claims a margin against better quantum attacks.
pub fn lizard_paranoid() -> Parameters<Cpa> {
    seeded("lizard-paranoid", &const { sets::PARANOID.seeded() })
}

/// The set of Table 9: [`lizard_recommended`] with 20 more rows in its public key.
pub fn lizard_smartphone() -> Parameters<Cpa> {
    seeded("lizard-smartphone", &const { sets::SMARTPHONE.seeded() })
}

/// For p = 2⁸, where a ciphertext has nothing to pack.
fn seeded(name: &'static str, set: &'static Lizard<Seeded>) -> Parameters<Cpa> {
    Parameters::of_lizard("cpa", name, set, set)
}

/// The state of a code word before error correction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BitErrors {
    /// The bits that arrived wrong.
    pub wrong: u32,
    /// All the bits of the word.
    pub total: u32,
}

/// For measuring failure rates. What these reveal depends on the private key.
impl DecryptionKey<Cpa> {
    /// Compares a decryption, before error correction, with the code word of `message`.
    pub fn raw_bit_errors(&self, message: &[u8], ciphertext: &[u8]) -> Result<BitErrors, Error> {
        self.parameters
            .check("message", self.parameters.message_len(), message)?;
        let sent = self
            .parameters
            .scheme
            .encode(self.backend, Rows::copy_of(&[message]));
        let received = self.noisy_word(ciphertext)?;
        let wrong = sent[0]
            .iter()
            .zip(&received[0])
            .map(|(a, b)| (a ^ b).count_ones())
            .sum();
        Ok(BitErrors {
            wrong,
            total: 8 * sent[0].len() as u32,
        })
    }

    /// This key with the decoder of LizarMong's and TiGER's authors, which does not correct for the
    /// mean of the rounding error and so fails more often. Other schemes are unchanged.
    pub fn uncentred(mut self) -> Self {
        self.parameters.scheme.uncentre(&mut *self.prepared);
        self
    }
}
