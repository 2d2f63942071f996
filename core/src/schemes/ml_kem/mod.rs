//! ML-KEM (FIPS 203) on the vector back ends. Numbers in brackets are the standard's algorithms.
//!
//! A group of requests is hashed across vector lanes, whatever their keys. Arithmetic takes one
//! request at a time, with a key's matrix and vectors kept ready to be multiplied.

mod pke;
pub(crate) mod portable;

use bytemuck::cast_slice;
use kemd_avx2::Poly;
use zeroize::Zeroizing;

use self::pke::{DecryptionKey, EncryptionKey, Pke, simd};
use crate::buffer::{Buffer, Rows};
use crate::ct::{self, Mask};
use crate::kem::{Kem, Prepared};
use crate::kernels::hash::{Background, SHA3_256 as H, SHA3_512 as G, SHAKE256};
use crate::random::draw;
use crate::{Backend, Error, Random, SharedSecret};

pub(crate) static ML_KEM_512: MlKem = MlKem(Pke {
    k: 2,
    eta1: 3,
    du: 10,
    dv: 4,
});
pub(crate) static ML_KEM_768: MlKem = MlKem(Pke {
    k: 3,
    eta1: 2,
    du: 10,
    dv: 4,
});
pub(crate) static ML_KEM_1024: MlKem = MlKem(Pke {
    k: 4,
    eta1: 2,
    du: 11,
    dv: 5,
});

pub(crate) struct MlKem(Pke);

pub(crate) struct PublicKey {
    pke: EncryptionKey,
    /// H(ek).
    hash: [u8; 32],
}

pub(crate) struct PrivateKey {
    pke: DecryptionKey,
    public: PublicKey,
    /// dk_PKE ‖ ek ‖ H(ek) ‖ z.
    expanded: Buffer<u8>,
}

impl PrivateKey {
    fn z(&self) -> &[u8] {
        &self.expanded[self.expanded.len() - 32..][..32]
    }
}

impl MlKem {
    /// KeyGen_internal (16).
    fn derive(&self, backend: Backend, seed: &[u8]) -> PrivateKey {
        let (d, z) = seed.split_at(32);
        let mut expanded = Buffer::lasting(self.private_len());
        let (dk, rest) = expanded.split_at_mut(self.0.vector_len());
        let (ek, rest) = rest.split_at_mut(self.0.vector_len() + 32);
        let (private, public) = self.0.generate(backend, d, dk, ek);
        // Public: it is the public key.
        ct::declassify(ek);
        let hash = hash_key(backend, ek);
        rest[..32].copy_from_slice(&hash);
        rest[32..].copy_from_slice(z);
        PrivateKey {
            pke: private,
            public: PublicKey { pke: public, hash },
            expanded,
        }
    }

    /// Loads an expanded key, with the checks of sections 7.2 and 7.3.
    fn import(&self, backend: Backend, bytes: &[u8]) -> Result<PrivateKey, Error> {
        let (dk, rest) = bytes.split_at(self.0.vector_len());
        let (ek, rest) = rest.split_at(self.0.vector_len() + 32);
        let public = self.load_public(backend, ek)?;
        if public.hash != rest[..32] {
            return Err(WRONG_HASH);
        }
        let mut expanded = Buffer::lasting(bytes.len());
        expanded.copy_from_slice(bytes);
        Ok(PrivateKey {
            pke: self.0.decode_private(simd(backend), dk),
            public,
            expanded,
        })
    }

    fn private_len(&self) -> usize {
        2 * self.0.vector_len() + 96
    }
}

impl Kem for MlKem {
    type Public = PublicKey;
    type Private = PrivateKey;

    fn generate(&self, _: Backend, random: &mut dyn Random) -> Result<Zeroizing<Vec<u8>>, Error> {
        draw(random, SEED_LEN)
    }

    fn load_public(&self, backend: Backend, ek: &[u8]) -> Result<PublicKey, Error> {
        Ok(PublicKey {
            pke: self.0.decode_public(backend, ek).ok_or(UNREDUCED_KEY)?,
            hash: hash_key(backend, ek),
        })
    }

    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(PrivateKey, Option<Vec<u8>>), Error> {
        let key = match bytes.len() {
            SEED_LEN => self.derive(backend, bytes),
            _ => self.import(backend, bytes)?,
        };
        let ek = key.expanded[self.0.vector_len()..][..self.0.vector_len() + 32].to_vec();
        Ok((key, Some(ek)))
    }

    /// Encaps (20 and 17).
    fn encapsulate(
        &self,
        backend: Backend,
        key: &PublicKey,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let (pke, simd) = (&self.0, simd(backend));
        let m = draw(random, 32)?;
        let derived = G.each(backend, 1, 64, |_| [&m, &key.hash]);
        let (secret, r) = derived[0].split_at(32);
        let noise = pke.noise(
            1,
            |_| r,
            |inputs, len| SHAKE256.each(backend, inputs.len(), len, |n| [&inputs[n]]),
        );
        let mut scratch = pke.scratch();
        let c = pke.encrypt(simd, &key.pke, &m, &noise, 0, &mut scratch);
        Ok((pke.encode_ciphertext(simd, c), SharedSecret::new(secret)))
    }

    /// Decaps_internal (18). Ciphertexts are compared as coefficients, which spares encoding c′.
    fn decapsulate(&self, backend: Backend, keys: &[&PrivateKey], ciphertexts: &[&[u8]]) -> Rows {
        let (pke, simd, count) = (&self.0, simd(backend), keys.len());
        let mut j = Background::new(SHAKE256, backend, count, |i| [keys[i].z(), ciphertexts[i]]);
        let mut scratch = pke.scratch();

        let c = Rows::<Poly>::build(count, pke.k + 1, |i, c| {
            pke.decode_ciphertext(simd, ciphertexts[i], c)
        });
        let m = Rows::build(count, 32, |i, m| {
            pke.decrypt(simd, &keys[i].pke, &c[i], m, &mut scratch)
        });
        let derived = j.beside(&G, count, 64, |i| [&m[i][..32], &keys[i].public.hash]);
        let r = |i: usize| &derived[i][32..];
        let noise = pke.noise(count, r, |inputs, len| {
            j.beside(&SHAKE256, inputs.len(), len, |n| [&inputs[n]])
        });

        let mut secrets = j.finish(32);
        for i in 0..count {
            let again = pke.encrypt(simd, &keys[i].public.pke, &m[i], &noise, i, &mut scratch);
            let valid = Mask::same_bytes(backend, cast_slice(&c[i]), cast_slice(again));
            valid.copy(&mut secrets[i][..32], &derived[i][..32]);
        }
        secrets
    }

    fn expanded_len(&self) -> Option<usize> {
        Some(self.private_len())
    }

    fn expand(&self, key: &PrivateKey) -> Option<Zeroizing<Vec<u8>>> {
        Some(Zeroizing::new(key.expanded.to_vec()))
    }
}

impl Prepared for PublicKey {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.pke.memory_size()
    }
}

impl Prepared for PrivateKey {
    fn memory_size(&self) -> usize {
        self.pke.memory_size() + self.public.memory_size() + self.expanded.memory_size()
    }
}

fn hash_key(backend: Backend, ek: &[u8]) -> [u8; 32] {
    H.of(backend, 32, ek)[0]
        .try_into()
        .expect("32 bytes were asked for")
}

/// d ‖ z.
const SEED_LEN: usize = 64;
const UNREDUCED_KEY: Error = Error::MalformedPublicKey("a coefficient is not below 3329");
const WRONG_HASH: Error = Error::MalformedPrivateKey("the hash of its public key is wrong");
