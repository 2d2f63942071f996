//! LAC v2 (ePrint 2018/1009): ring-LWE modulo 251, with a BCH code and, at the top level, D2.

use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::buffer::{Buffer, Rows, wipe};
use crate::codes::{bch, d2};
use crate::kem::{Kem, Prepared, per_key};
use crate::kernels::ring::{self, Factor, Multiplier};
use crate::kernels::sha2::sha256;
use crate::kernels::{aes, bits, sampler};
use crate::random::draw;
use crate::{Backend, Error, Random, SharedSecret, ct, guard};

pub(crate) static LAC_128: Lac = Lac {
    n: 512,
    noise: Noise::Psi1,
    d2: false,
};
pub(crate) static LAC_192: Lac = Lac {
    n: 1024,
    noise: Noise::PsiHalf,
    d2: false,
};
pub(crate) static LAC_256: Lac = Lac {
    n: 1024,
    noise: Noise::Psi1,
    d2: true,
};

// A secret may have full weight, and c1 is multiplied as received, with bytes up to 255.
const _: () = assert!(ring::fits(1024, 255));

pub(crate) struct Lac {
    n: usize,
    noise: Noise,
    d2: bool,
}

pub(crate) struct PublicKey {
    a: Factor,
    b: Factor,
}

pub(crate) struct PrivateKey {
    s: Factor,
    /// H(S), which takes the message's place in a rejection.
    s_hash: Rows,
    public: PublicKey,
}

impl Lac {
    /// The number of coefficients in c2.
    const fn l(&self) -> usize {
        8 * bch::WORD_LEN * if self.d2 { 2 } else { 1 }
    }

    pub(crate) const fn ciphertext_len(&self) -> usize {
        self.n + self.l() / 2
    }

    pub(crate) fn encode(backend: Backend, messages: &Rows) -> Rows {
        Rows::build(messages.count(), bch::WORD_LEN, |i, word| {
            word[0] = MESSAGE_LEN as u8;
            word[1..bch::DATA_LEN].copy_from_slice(&messages[i]);
            bch::encode(backend, word);
        })
    }

    /// Encrypts code words.
    pub(crate) fn encrypt(
        &self,
        backend: Backend,
        keys: &[&PublicKey],
        words: &Rows,
        coins: &Rows,
    ) -> Rows {
        let (n, l) = (self.n, self.l());
        let mut ring = Multiplier::new(backend, n, Q.into());
        let mut small = Buffer::new(n);
        Rows::build(keys.len(), self.ciphertext_len(), |i, ciphertext| {
            let (c1, c2) = ciphertext.split_at_mut(n);
            let [k1, k2, k3] = &*split(&coins[i]);
            self.noise.sample(backend, k1, &mut small);
            let r = ring.load(&small);

            self.noise.sample(backend, k2, &mut small);
            backend.zip(c1, r.times(&keys[i].a), &small, |ar, e1| {
                reduce(ar.wrapping_add(e1)) as u8
            });

            let v = &mut r.times(&keys[i].b)[..l];
            self.noise.sample(backend, k3, &mut small[..l]);
            backend.update(v, &small, i16::wrapping_add);
            d2::encode(backend, &words[i], &mut small[..l]);
            backend.update(v, &small, |v, bit| {
                reduce(v.wrapping_add(bit & HALF)).wrapping_add(8)
            });
            // As in the designers' code, the low nibble is not masked and can carry into the high.
            backend.map(c2, v.as_chunks().0, |[even, odd]| {
                ((even >> 4) ^ (odd & 0xf0)) as u8
            });
        })
    }

    /// Decrypts into code words, errors and all.
    pub(crate) fn decrypt(
        &self,
        backend: Backend,
        keys: &[&PrivateKey],
        ciphertexts: &Rows,
    ) -> Rows {
        let (n, l) = (self.n, self.l());
        let mut ring = Multiplier::new(backend, n, Q.into());
        let mut wide = Buffer::new(n);
        Rows::build(keys.len(), bch::WORD_LEN, |i, word| {
            let (c1, c2) = ciphertexts[i].split_at(n);
            backend.map(&mut wide, c1, i16::from);
            let y = &mut ring.load(&wide).times(&keys[i].s)[..l];
            backend.map(wide[..l].as_chunks_mut().0, c2, |byte| {
                [byte << 4, byte & 0xf0].map(i16::from)
            });
            backend.update(y, &wide, |c1s, v| reduce(v.wrapping_sub(c1s)));
            if self.d2 {
                d2::decode(backend, y, HALF, HALF + 1, word);
            } else {
                // Negative exactly when 62 ≤ y ≤ 187.
                backend.map(&mut wide[..l], y, |y| {
                    61i16.wrapping_sub(y) & y.wrapping_sub(188)
                });
                bits::signs(backend, &wide[..l], word);
            }
        })
    }

    pub(crate) fn decode(backend: Backend, words: &Rows) -> Rows {
        Rows::build(words.count(), MESSAGE_LEN, |i, message| {
            bch::decode(backend, &words[i], message)
        })
    }

    /// The ciphertexts that the KEM makes of these messages.
    fn encrypt_with_own_coins(
        &self,
        backend: Backend,
        keys: &[&PublicKey],
        messages: &Rows,
    ) -> Rows {
        let coins = sha256(backend, keys.len(), |i| [&messages[i]]);
        self.encrypt(backend, keys, &Self::encode(backend, messages), &coins)
    }

    /// GenA. Its seed is public, so it may reject in variable time.
    fn expand(&self, backend: Backend, sigma: &[u8; 32]) -> Factor {
        let mut a = vec![0; self.n];
        aes::keystream(sigma, 0, &mut a);
        let blocks = std::iter::successors(Some(Sha256::digest(sigma)), |block| {
            Some(Sha256::digest(block))
        });
        let spare = blocks.flatten().filter(|&byte| byte < Q);
        for (byte, spare) in a.iter_mut().filter(|byte| **byte >= Q).zip(spare) {
            *byte = spare;
        }
        Factor::of_bytes(backend, &a)
    }
}

impl Kem for Lac {
    type Public = PublicKey;
    type Private = PrivateKey;

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let [sigma, k1, k2] = &mut *split(&draw(random, 32)?);
        // Public: it begins the public key.
        ct::declassify(sigma);
        let s = guard::complete(self.n, |s| self.noise.sample(backend, k1, s))?;
        let e = guard::complete(self.n, |e| self.noise.sample(backend, k2, e))?;
        let mut b = vec![0; self.n];
        let mut ring = Multiplier::new(backend, self.n, Q.into());
        backend.zip(
            &mut b,
            ring.load(&s).times(&self.expand(backend, sigma)),
            &e,
            |product, e| reduce(product.wrapping_add(e)) as u8,
        );
        let s = Buffer::collect(s.iter().map(|&entry| entry as u8));
        Ok(Zeroizing::new([&s[..], &sigma[..], &b].concat()))
    }

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<PublicKey, Error> {
        let (sigma, b) = bytes
            .split_first_chunk()
            .expect("lengths are checked before a scheme is called");
        if b.iter().any(|&byte| byte >= Q) {
            return Err(Error::MalformedPublicKey("a coefficient is not below 251"));
        }
        Ok(PublicKey {
            a: self.expand(backend, sigma),
            b: Factor::of_bytes(backend, b),
        })
    }

    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(PrivateKey, Option<Vec<u8>>), Error> {
        let (encoded, public) = bytes.split_at(self.n);
        let (s, ternary) = sampler::from_bytes(encoded);
        ternary.require_of_private_key("an entry of s is not 0, 1 or -1")?;
        let public = self.load_public(backend, public)?;
        Ok((
            PrivateKey {
                s: Factor::new(backend, &s),
                s_hash: sha256(backend, 1, |_| [encoded]),
                public,
            },
            None,
        ))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        key: &PublicKey,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let message = Rows::copy_of(&[&draw(random, MESSAGE_LEN)?]);
        let ciphertext = self.encrypt_with_own_coins(backend, &[key], &message)[0].to_vec();
        let secret = SharedSecret::new(&sha256(backend, 1, |_| [&message[0], &ciphertext])[0]);
        Ok((ciphertext, secret))
    }

    fn decapsulate(&self, backend: Backend, keys: &[&PrivateKey], ciphertexts: &[&[u8]]) -> Rows {
        let received = Rows::copy_of(ciphertexts);
        let mut messages = Self::decode(backend, &self.decrypt(backend, keys, &received));
        let again =
            self.encrypt_with_own_coins(backend, &per_key(keys, |key| &key.public), &messages);
        ct::reject_implicitly(backend, &received, &again, &mut messages, |i| {
            &keys[i].s_hash[0]
        });
        sha256(backend, keys.len(), |i| [&messages[i], &received[i]])
    }
}

#[derive(Clone, Copy)]
enum Noise {
    /// The difference of two bits.
    Psi1,
    /// The product of two such differences.
    PsiHalf,
}

impl Noise {
    fn sample(self, backend: Backend, seed: &[u8; 32], out: &mut [i16]) {
        let len = out.len() / 8;
        let mut stream = [0; 512];
        let stream = &mut stream[..len
            * match self {
                Self::Psi1 => 2,
                Self::PsiHalf => 4,
            }];
        aes::keystream(seed, 0, stream);
        let (first, second) = stream.split_at_mut(2 * len);
        let (plus, minus) = first.split_at_mut(len);
        if let Self::PsiHalf = self {
            let (c, d) = second.split_at(len);
            for ((a, b), (c, d)) in plus.iter_mut().zip(&mut *minus).zip(c.iter().zip(d)) {
                let (nonzero, negative) = ((*a ^ *b) & (c ^ d), *b ^ d);
                (*a, *b) = (nonzero & !negative, nonzero & negative);
            }
        }
        bits::difference(backend, plus, minus, out);
        wipe(stream);
    }
}

impl Prepared for PublicKey {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.a.memory_size() + self.b.memory_size()
    }
}

impl Prepared for PrivateKey {
    fn memory_size(&self) -> usize {
        self.s.memory_size() + self.public.memory_size()
    }
}

fn split(seed: &[u8]) -> Zeroizing<[[u8; 32]; 3]> {
    let mut seeds = Zeroizing::new([[0; 32]; 3]);
    aes::keystream(
        seed.try_into().expect("seeds have 32 bytes"),
        0,
        seeds.as_flattened_mut(),
    );
    seeds
}

/// The least non-negative residue, without a division.
#[inline(always)]
fn reduce(value: i16) -> i16 {
    // ⌊2²²/251⌋ gives the true quotient, or one less for a positive multiple of 251.
    let quotient = ((i32::from(value) * 16710) >> 16) as i16 >> 6;
    let rest = value.wrapping_sub(quotient.wrapping_mul(Q.into()));
    // Adding 5 carries 251, and nothing smaller, into the next byte.
    rest.wrapping_add((rest.wrapping_add(5) >> 8).wrapping_mul(5)) & 255
}

pub(crate) const MESSAGE_LEN: usize = 32;
const Q: u8 = 251;
const HALF: i16 = 125;

#[cfg(test)]
mod tests {
    #[test]
    fn reduction_is_exact() {
        for value in i16::MIN..=i16::MAX {
            assert_eq!(super::reduce(value), value.rem_euclid(251));
        }
    }
}
