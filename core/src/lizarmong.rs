//! Converts LizarMong ciphertexts between this crate's packed form and the unpacked form of the
//! authors' program, which has a byte for each coefficient. Both forms carry the same secret.
//!
//! The length of a ciphertext tells Comfort from Strong, so these functions need no algorithm.

use crate::Backend;
use crate::schemes::lizarmong::{COMFORT, STRONG};

/// Packs 1024 or 2048 bytes into 640 or 1280. `None` for any other length, or if a bit that
/// rounding clears is set: no honest sender makes such a ciphertext.
pub fn pack(unpacked: &[u8]) -> Option<Vec<u8>> {
    let shape = [&COMFORT.shape, &STRONG.shape]
        .into_iter()
        .find(|shape| 2 * shape.n == unpacked.len())?;
    let packed = shape.pack(Backend::PORTABLE, unpacked);
    (unpack(&packed)? == unpacked).then_some(packed)
}

/// Unpacks 640 or 1280 bytes into 1024 or 2048. `None` for any other length.
pub fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let shape = [&COMFORT.shape, &STRONG.shape]
        .into_iter()
        .find(|shape| shape.packed_len() == packed.len())?;
    Some(shape.unpack(Backend::PORTABLE, &[packed])[0].to_vec())
}
