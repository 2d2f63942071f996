//! Each scheme's own encryption, seen as a [`Pke`].

use std::any::Any;

use crate::buffer::Rows;
use crate::encryption::Pke;
use crate::kem::{AnyKem, Prepared, restore};
use crate::random::draw;
use crate::schemes::lac::{self, Lac};
use crate::schemes::lizard::{Lattice, Lizard, first_that_expands};
use crate::schemes::lizarmong::{self, LizarMong};
use crate::schemes::tiger::{self, Tiger};
use crate::{Backend, Error, Random};

impl<L: Lattice> Pke for Lizard<L> {
    fn keys(&self) -> &dyn AnyKem {
        self
    }

    fn message_len(&self) -> usize {
        self.message_len()
    }

    fn ciphertext_len(&self) -> usize {
        self.body_len()
    }

    fn encrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        word: &Rows,
        random: &mut dyn Random,
    ) -> Result<Vec<u8>, Error> {
        let (_, ciphertext) = first_that_expands(random, 64, |coins| {
            let (ciphertext, finished) = self.encrypt(backend, &[restore(key)], word, coins, 0);
            (ciphertext[0].to_vec(), finished[0])
        })?;
        Ok(ciphertext)
    }

    fn decrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        ciphertext: &[u8],
    ) -> Result<Rows, Error> {
        Ok(self.decrypt(backend, &[restore(key)], &Rows::copy_of(&[ciphertext])))
    }
}

impl Pke for Lac {
    fn keys(&self) -> &dyn AnyKem {
        self
    }

    fn message_len(&self) -> usize {
        lac::MESSAGE_LEN
    }

    fn ciphertext_len(&self) -> usize {
        self.ciphertext_len()
    }

    fn encrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        word: &Rows,
        random: &mut dyn Random,
    ) -> Result<Vec<u8>, Error> {
        let coins = Rows::copy_of(&[&draw(random, lac::MESSAGE_LEN)?]);
        Ok(self.encrypt(backend, &[restore(key)], word, &coins)[0].to_vec())
    }

    fn decrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        ciphertext: &[u8],
    ) -> Result<Rows, Error> {
        Ok(self.decrypt(backend, &[restore(key)], &Rows::copy_of(&[ciphertext])))
    }

    fn encode(&self, backend: Backend, message: Rows) -> Rows {
        Self::encode(backend, &message)
    }

    fn decode(&self, backend: Backend, word: Rows) -> Rows {
        Self::decode(backend, &word)
    }
}

/// LizarMong and TiGER have the same outline.
macro_rules! rounded {
    ($scheme:ty, $private_key:ty) => {
        impl Pke for $scheme {
            fn keys(&self) -> &dyn AnyKem {
                self
            }

            fn message_len(&self) -> usize {
                self.message_len()
            }

            fn ciphertext_len(&self) -> usize {
                self.shape.packed_len()
            }

            fn encrypt(
                &self,
                backend: Backend,
                key: &dyn Prepared,
                word: &Rows,
                random: &mut dyn Random,
            ) -> Result<Vec<u8>, Error> {
                let coins = Rows::copy_of(&[&draw(random, self.message_len())?]);
                Ok(self.shape.pack(
                    backend,
                    &self.encrypt(backend, &[restore(key)], word, &coins)[0],
                ))
            }

            fn decrypt(
                &self,
                backend: Backend,
                key: &dyn Prepared,
                ciphertext: &[u8],
            ) -> Result<Rows, Error> {
                Ok(self.decrypt(
                    backend,
                    &[restore(key)],
                    &self.shape.unpack(backend, &[ciphertext]),
                ))
            }

            fn encode(&self, _: Backend, message: Rows) -> Rows {
                self.encode(&message)
            }

            fn decode(&self, _: Backend, word: Rows) -> Rows {
                self.decode(&word)
            }

            fn uncentre(&self, key: &mut dyn Prepared) {
                let key: Option<&mut $private_key> = (key as &mut dyn Any).downcast_mut();
                key.expect("a key is stored beside its scheme")
                    .offset
                    .fill(0);
            }
        }
    };
}

rounded!(LizarMong, lizarmong::PrivateKey);
rounded!(Tiger, tiger::PrivateKey);
