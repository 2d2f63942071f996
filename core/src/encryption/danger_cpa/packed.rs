//! Lizard's ciphertexts with log p bits for an entry, where the KEM's encoding spends 16.

use crate::buffer::Rows;
use crate::encryption::Pke;
use crate::kem::{AnyKem, Prepared};
use crate::schemes::lizard::Lizard;
use crate::schemes::lizard::seeded::Seeded;
use crate::{Backend, Error, Random};

/// A set with p above 2⁸ and a multiple of eight entries in a ciphertext, so that no bit is spare.
pub(super) struct Packed(pub(super) &'static Lizard<Seeded>);

impl Packed {
    /// Joins the top bits of each big-endian entry, high bit first.
    pub(super) fn pack(&self, body: &[u8]) -> Vec<u8> {
        let (width, mut packed) = (self.width(), Vec::with_capacity(self.ciphertext_len()));
        for eight in body.as_chunks::<16>().0 {
            let joined = eight.as_chunks().0.iter().fold(0, |joined, &entry| {
                joined << width | u128::from(u16::from_be_bytes(entry) >> (16 - width))
            });
            packed.extend(&joined.to_be_bytes()[16 - width..]);
        }
        packed
    }

    /// Undoes [`pack`](Self::pack), leaving the low bits of each entry zero.
    pub(super) fn unpack(&self, packed: &[u8]) -> Vec<u8> {
        let (width, mut body) = (self.width(), Vec::with_capacity(self.0.body_len()));
        for eight in packed.chunks(width) {
            let joined = (eight.iter()).fold(0, |joined, &byte| joined << 8 | u128::from(byte));
            for after in (0..8).rev() {
                body.extend((((joined >> (after * width)) as u16) << (16 - width)).to_be_bytes());
            }
        }
        body
    }

    /// The bits of one entry, and so the bytes of eight.
    fn width(&self) -> usize {
        self.0.q.p().bits as usize
    }
}

impl Pke for Packed {
    fn keys(&self) -> &dyn AnyKem {
        self.0
    }

    fn message_len(&self) -> usize {
        self.0.message_len()
    }

    fn ciphertext_len(&self) -> usize {
        self.0.body_len() / 16 * self.width()
    }

    fn encrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        message: &Rows,
        random: &mut dyn Random,
    ) -> Result<Vec<u8>, Error> {
        Ok(self.pack(&Pke::encrypt(self.0, backend, key, message, random)?))
    }

    fn decrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        ciphertext: &[u8],
    ) -> Result<Rows, Error> {
        Pke::decrypt(self.0, backend, key, &self.unpack(ciphertext))
    }
}
