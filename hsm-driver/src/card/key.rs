//! A private key in the form that a slot takes.

use kemd_core::{Algorithm, DecapsulationKey};
use zeroize::Zeroizing;

use super::registers::SETS;

#[derive(Clone)]
pub(super) struct CardKey {
    pub(super) algorithm: Algorithm,
    /// The card's code for the algorithm.
    pub(super) set: u32,
    /// The positions of s as big-endian 16-bit integers, with the top bit set for -1; then t; then
    /// the public key.
    pub(super) image: Zeroizing<Vec<u8>>,
}

impl CardKey {
    /// The key must be for one of [`algorithms`].
    pub(super) fn new(key: &DecapsulationKey) -> Self {
        let algorithm = key.algorithm();
        let (stored, public_key) = (key.to_bytes(), key.public_key());
        // Stored are the positions, those of +1 first; t, of n bits; the number of +1 entries, in
        // one byte; and the public key, of 4n bytes.
        let count_at = stored.len() - public_key.len() - 1;
        let positions_len = count_at - public_key.len() / 32;
        let positives = u16::from(stored[count_at]);

        let mut image = Zeroizing::new([&stored[..count_at], public_key].concat());
        for (index, position) in (0u16..).zip(image[..positions_len].chunks_exact_mut(2)) {
            // The count is secret: take the sign from a borrow, not a comparison.
            let [borrow, _] = index.wrapping_sub(positives).to_be_bytes();
            position[0] |= !borrow & 0x80;
        }
        Self {
            algorithm,
            set: set_of(algorithm).expect("the caller checked the algorithm"),
            image,
        }
    }
}

/// What the card implements.
pub(super) fn algorithms() -> impl Iterator<Item = Algorithm> {
    let all = Algorithm::ALL.iter().copied();
    all.filter(|&algorithm| set_of(algorithm).is_some())
}

fn set_of(algorithm: Algorithm) -> Option<u32> {
    let entry = SETS.iter().find(|(name, _)| *name == algorithm.name());
    entry.map(|&(_, set)| set)
}
