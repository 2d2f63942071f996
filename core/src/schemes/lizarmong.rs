//! LizarMong (ePrint 2019/1293): an RLWE key, RLWR encryption and XE5. The decoder is centred.

use zeroize::Zeroizing;

use super::rounded::{self, Shape, round};
use crate::buffer::{Buffer, Rows};
use crate::codes::xef::Xef;
use crate::ct;
use crate::kem::{Kem, Prepared, per_key};
use crate::kernels::bits;
use crate::kernels::hash::{SHA3_256, SHA3_512, SHAKE256, Sponge};
use crate::kernels::ring::Factor;
use crate::kernels::sampler::{self, SKIP, WALK_BLOCK, candidate};
use crate::random::draw;
use crate::{Backend, Error, Random, SharedSecret, guard};

pub(crate) static COMFORT: LizarMong = LizarMong {
    shape: Shape {
        n: 512,
        c1_bits: 6,
        c2_bits: 4,
    },
    refill: 121,
    g: SHA3_256,
};

pub(crate) static STRONG: LizarMong = LizarMong {
    shape: Shape {
        n: 1024,
        c1_bits: 6,
        c2_bits: 4,
    },
    refill: 35,
    g: SHA3_512,
};

pub(crate) struct LizarMong {
    pub(crate) shape: Shape,
    /// The bytes of a second block with which the sampler falls short less than once in 2¹²⁸.
    refill: usize,
    g: Sponge,
}

pub(crate) struct PublicKey {
    a: Factor,
    b: Factor,
}

pub(crate) struct PrivateKey {
    s: Factor,
    pub(crate) offset: Buffer<i16>,
    u: Buffer<u8>,
    public: PublicKey,
}

impl LizarMong {
    /// The length of δ and of the shared secret.
    pub(crate) const fn message_len(&self) -> usize {
        self.shape.n / 16
    }

    pub(crate) fn encode(&self, messages: &Rows) -> Rows {
        Rows::build(messages.count(), self.shape.n / 8, |i, word| {
            Xef::Xe5.encode(&messages[i], word)
        })
    }

    /// Encrypts code words into unpacked ciphertexts.
    pub(crate) fn encrypt(
        &self,
        backend: Backend,
        keys: &[&PublicKey],
        words: &Rows,
        coins: &Rows,
    ) -> Rows {
        let Shape {
            n,
            c1_bits,
            c2_bits,
        } = self.shape;
        let rs = self.sample_r(backend, coins);
        let mut ring = self.shape.multiplier(backend);
        let mut message = Buffer::new(n);
        let round_c2 = round(c2_bits);
        Rows::build(keys.len(), 2 * n, |i, ciphertext| {
            let (c1, c2) = ciphertext.split_at_mut(n);
            let r = ring.load(&rs[i]);
            backend.map(c1, r.times(&keys[i].a), round(c1_bits));
            bits::masks(backend, &words[i], &mut message);
            backend.zip(c2, r.times(&keys[i].b), &message, move |br, bit| {
                round_c2(br ^ (bit & 128))
            });
        })
    }

    /// Decrypts unpacked ciphertexts into code words, errors and all.
    pub(crate) fn decrypt(
        &self,
        backend: Backend,
        keys: &[&PrivateKey],
        ciphertexts: &Rows,
    ) -> Rows {
        let n = self.shape.n;
        let mut ring = self.shape.multiplier(backend);
        let mut wide = Buffer::new(n);
        Rows::build(keys.len(), n / 8, |i, word| {
            let (c1, c2) = ciphertexts[i].split_at(n);
            backend.map(&mut wide, c1, i16::from);
            let v = ring.load(&wide).times(&keys[i].s);
            backend.update(v, &keys[i].offset, i16::wrapping_sub);
            // Negative exactly when 64 ≤ v < 192.
            backend.update(v, c2, |c1s, c2| c1s.wrapping_add(i16::from(c2) + 64) << 8);
            bits::signs(backend, v, word);
        })
    }

    pub(crate) fn decode(&self, words: &Rows) -> Rows {
        Rows::build(words.count(), self.message_len(), |i, message| {
            Xef::Xe5.decode(&words[i], message)
        })
    }

    fn shared_secrets(&self, backend: Backend, unpacked: &Rows, words: &Rows) -> Rows {
        self.g
            .each(backend, words.count(), self.message_len(), |i| {
                [&unpacked[i], &words[i]]
            })
    }

    fn sample_r(&self, backend: Backend, seeds: &Rows) -> Rows<i16> {
        let count = seeds.count();
        let first = SHAKE256.each(backend, count, BLOCK_LEN, |i| [&seeds[i]]);
        let second = SHAKE256.each(backend, count, self.refill, |i| [&first[i]]);
        self.walk(backend, &first, STARTS, Some(&second))
    }

    fn sample_s(&self, backend: Backend, random: &mut dyn Random) -> Result<Buffer<i16>, Error> {
        // The authors draw again once they step past the last start, even if s is then complete.
        let first = Rows::copy_of(&[&draw(random, BLOCK_LEN)?]);
        let mut s = self.walk(backend, &first, STARTS - 3, None);
        // Public: it happens less than once in 2³⁷, and says nothing of the finished vector.
        if !guard::has_weight(&s[0], WEIGHT).declassify() {
            let second = Rows::copy_of(&[&draw(random, BLOCK_LEN)?]);
            s = self.walk(backend, &first, STARTS, Some(&second));
        }
        guard::weight(&s[0], WEIGHT).map(|()| Buffer::copy_of(&s[0]))
    }

    /// Samples from the candidates at the first `starts` bytes of one block, and then from another.
    fn walk(
        &self,
        backend: Backend,
        first: &Rows,
        starts: usize,
        second: Option<&Rows>,
    ) -> Rows<i16> {
        let more = second.map_or(0, |_| self.refill - 2);
        let len = RESTART + more.next_multiple_of(WALK_BLOCK) + 1;
        let candidates = Rows::build(first.count(), len, |i, out| {
            out[starts..].fill(SKIP);
            self.candidates(backend, &first[i], &mut out[..starts]);
            if let Some(second) = second {
                self.candidates(backend, &second[i], &mut out[RESTART..][..more]);
            }
        });
        sampler::fixed_weight_walks(backend, &candidates, RESTART, WEIGHT, self.shape.n)
    }

    /// The candidate that would start at each byte: two bytes of position, then one of sign. Where
    /// candidates really start is secret, since a refused one takes no sign byte.
    fn candidates(&self, backend: Backend, block: &[u8], out: &mut [u16]) {
        let last = self.shape.n as u16 - 1;
        let triples = block.iter().zip(&block[1..]).zip(&block[2..]);
        backend.vectorized(
            #[inline(always)]
            move || {
                for (out, ((&high, &low), &sign)) in out.iter_mut().zip(triples) {
                    *out = candidate(u16::from_be_bytes([high, low]) & last, u16::from(sign) >> 1);
                }
            },
        );
    }
}

impl Kem for LizarMong {
    type Public = PublicKey;
    type Private = PrivateKey;

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let n = self.shape.n;
        let seed_a = draw(random, 32)?;
        let s = self.sample_s(backend, random)?;
        let u = draw(random, n / 8)?;
        let coins = draw(random, n / 4)?;
        let e = guard::complete(n, |e| {
            backend.map(e.as_chunks_mut().0, &coins, |byte| {
                let bit = |at: u8| i16::from(byte >> at & 1);
                [
                    bit(0) - bit(1),
                    bit(2) - bit(3),
                    bit(4) - bit(5),
                    bit(6) - bit(7),
                ]
            });
        })?;
        discard_start_index(random)?;

        let mut b = vec![0; n];
        let a = self.shape.expand(backend, &seed_a);
        backend.zip(
            &mut b,
            &e,
            self.shape.multiplier(backend).load(&s).times(&a),
            |e, product| e.wrapping_sub(product) as u8,
        );
        let s = Buffer::collect(s.iter().map(|&entry| entry as u8));
        Ok(Zeroizing::new([&s[..], &u, &seed_a, &b].concat()))
    }

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<PublicKey, Error> {
        let (seed_a, b) = bytes.split_at(32);
        Ok(PublicKey {
            a: self.shape.expand(backend, seed_a),
            b: Factor::of_bytes(backend, b),
        })
    }

    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(PrivateKey, Option<Vec<u8>>), Error> {
        let (s, rest) = bytes.split_at(self.shape.n);
        let (u, public) = rest.split_at(self.shape.n / 8);
        let (s, ternary) = sampler::from_bytes(s);
        (ternary & guard::has_weight(&s, WEIGHT))
            .require_of_private_key("s must have 128 entries of 1 or -1, and the rest 0")?;
        let public = self.load_public(backend, public)?;
        Ok((
            PrivateKey {
                s: Factor::new(backend, &s),
                offset: rounded::offset(&s),
                u: Buffer::copy_of(u),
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
        let delta = Rows::copy_of(&[&draw(random, self.message_len())?]);
        discard_start_index(random)?;
        let word = self.encode(&delta);
        let unpacked = self.encrypt(backend, &[key], &word, &delta);
        let secret = SharedSecret::new(&self.shared_secrets(backend, &unpacked, &word)[0]);
        Ok((self.shape.pack(backend, &unpacked[0]), secret))
    }

    fn decapsulate(&self, backend: Backend, keys: &[&PrivateKey], ciphertexts: &[&[u8]]) -> Rows {
        let received = self.shape.unpack(backend, ciphertexts);
        let deltas = self.decode(&self.decrypt(backend, keys, &received));
        let mut words = self.encode(&deltas);
        let again = self.encrypt(backend, &per_key(keys, |key| &key.public), &words, &deltas);
        ct::reject_implicitly(backend, &received, &again, &mut words, |i| &keys[i].u);
        self.shared_secrets(backend, &received, &words)
    }

    fn appends_public_key(&self) -> bool {
        true
    }
}

/// The authors start each sparse product at a random index. Dense products have no use for one, but
/// known answers depend on the request.
fn discard_start_index(random: &mut dyn Random) -> Result<(), Error> {
    random.skip(1)
}

impl Prepared for PublicKey {
    fn memory_size(&self) -> usize {
        size_of::<Self>() + self.a.memory_size() + self.b.memory_size()
    }
}

impl Prepared for PrivateKey {
    fn memory_size(&self) -> usize {
        self.s.memory_size()
            + self.offset.memory_size()
            + self.u.memory_size()
            + self.public.memory_size()
    }
}

/// The weight of s and of r.
const WEIGHT: usize = 128;
const BLOCK_LEN: usize = 512;
/// A candidate starts only in the first 509 bytes of a block.
const STARTS: usize = 509;
/// Where the candidates of the second block begin.
const RESTART: usize = STARTS.next_multiple_of(WALK_BLOCK);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Replay;
    use crate::testing::{backends, bytes, cases, vectors};

    #[test]
    #[ignore = "needs the vector files in KEM_VECTORS"]
    fn the_sampler_reaches_its_second_block() {
        let crowded = LizarMong {
            shape: Shape {
                n: 256,
                ..COMFORT.shape
            },
            refill: 121,
            g: SHA3_256,
        };
        for case in cases(&vectors("lizarmong/sampler-refill.json"), "cases") {
            for backend in backends() {
                let r = crowded.sample_r(backend, &Rows::copy_of(&[&bytes(case, "delta")]));
                assert!(r[0].iter().map(|&entry| entry as u8).eq(bytes(case, "r")));
            }
        }
    }

    #[test]
    fn key_generation_draws_a_second_block_exactly_when_its_authors_do() {
        // Each refusal of the repeated position 0 takes two bytes, and each acceptance three.
        for (refusals, drawn) in [(62, 1), (63, 2), (100, 2)] {
            let accepted = (1..WEIGHT as u8).flat_map(|position| [0, position, 2]);
            let mut first = [vec![0, 0, 2], vec![0; 2 * refusals], accepted.collect()].concat();
            first.resize(BLOCK_LEN, 0);
            let second = (0..=255)
                .flat_map(|position| [1, position, 2])
                .take(BLOCK_LEN);
            let coins: Vec<u8> = first.into_iter().chain(second).collect();
            for backend in backends() {
                let mut random = Replay(&coins);
                let s = COMFORT.sample_s(backend, &mut random).unwrap();
                assert_eq!(coins.len() - random.0.len(), drawn * BLOCK_LEN);
                assert_eq!(s[..WEIGHT] == [1; WEIGHT], refusals < 100);
            }
        }
    }

    #[test]
    #[ignore = "needs the vector files in KEM_VECTORS"]
    fn without_centring_the_noisy_vectors_behave_as_in_the_authors_program() {
        for (scheme, name) in [(&COMFORT, "comfort"), (&STRONG, "strong")] {
            let file = vectors(&format!("lizarmong/lizarmong-{name}-noisy.json"));
            for backend in backends() {
                let (mut key, _) = scheme
                    .load_private(backend, &[bytes(&file, "sk"), bytes(&file, "pk")].concat())
                    .unwrap();
                key.offset.fill(0);
                for (list, secret) in [("corrected", "ss"), ("failures", "decaps_ss")] {
                    for case in cases(&file, list) {
                        let packed = scheme.shape.pack(backend, &bytes(case, "ct"));
                        assert_eq!(
                            scheme.decapsulate(backend, &[&key], &[&packed])[0],
                            bytes(case, secret)
                        );
                    }
                }
            }
        }
    }
}
