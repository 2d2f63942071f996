//! TiGER v3.0 (ePrint 2022/1651): an RLWR key, RLWE encryption, XEf and D2.
//!
//! Unlike its authors' program, and like the paper, the sampler keeps its -1 entries and e2 is added
//! to c2. The decoder is centred.

use zeroize::Zeroizing;

use super::rounded::{self, Shape, round};
use crate::buffer::{Buffer, Rows};
use crate::codes::d2;
use crate::codes::xef::Xef;
use crate::ct::{self, Mask};
use crate::kem::{Kem, Prepared, per_key};
use crate::kernels::bits;
use crate::kernels::hash::{SHA3_256, SHAKE256};
use crate::kernels::ring::Factor;
use crate::kernels::sampler::{self, Ternary, candidate};
use crate::random::draw;
use crate::{Backend, Error, Random, SharedSecret, guard};

pub(crate) static TIGER_128: Tiger = Tiger {
    shape: Shape {
        n: 512,
        c1_bits: 7,
        c2_bits: 3,
    },
    secret: Hwt {
        weight: 104,
        candidates: 202,
    },
    e1: Hwt {
        weight: 32,
        candidates: 72,
    },
    e2: Hwt {
        weight: 32,
        candidates: 72,
    },
    code: Xef::Xe3,
};

pub(crate) static TIGER_192: Tiger = Tiger {
    shape: Shape {
        n: 1024,
        c1_bits: 7,
        c2_bits: 3,
    },
    secret: Hwt {
        weight: 116,
        candidates: 189,
    },
    e1: Hwt {
        weight: 32,
        candidates: 63,
    },
    e2: Hwt {
        weight: 32,
        candidates: 63,
    },
    code: Xef::Xe5,
};

pub(crate) static TIGER_256: Tiger = Tiger {
    shape: Shape {
        n: 1024,
        c1_bits: 8,
        c2_bits: 3,
    },
    secret: Hwt {
        weight: 184,
        candidates: 298,
    },
    e1: Hwt {
        weight: 256,
        candidates: 424,
    },
    e2: Hwt {
        weight: 32,
        candidates: 63,
    },
    code: Xef::Xe5,
};

pub(crate) struct Tiger {
    pub(crate) shape: Shape,
    /// For s and r.
    secret: Hwt,
    e1: Hwt,
    e2: Hwt,
    code: Xef,
}

pub(crate) struct PublicKey {
    a: Factor,
    b: Factor,
    hash: Rows,
}

pub(crate) struct PrivateKey {
    s: Factor,
    pub(crate) offset: Buffer<i16>,
    u: Buffer<u8>,
    public: PublicKey,
}

impl Tiger {
    pub(crate) const fn message_len(&self) -> usize {
        self.code.message_len()
    }

    pub(crate) fn encode(&self, messages: &Rows) -> Rows {
        Rows::build(messages.count(), self.shape.n / 16, |i, word| {
            self.code.encode(&messages[i], word)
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
        let w = SHA3_256.each(backend, keys.len(), 32, |i| [&coins[i], &keys[i].hash[0]]);
        let [for_r, for_e1, for_e2] = [(&self.secret, 0), (&self.e1, 1), (&self.e2, 2)]
            .map(|(hwt, nonce)| hwt.candidates(backend, n, &w, nonce));

        let mut ring = self.shape.multiplier(backend);
        let mut small = Buffer::new(n);
        let (round_c1, round_c2) = (round(c1_bits), round(c2_bits));
        Rows::build(keys.len(), 2 * n, |i, ciphertext| {
            let (c1, c2) = ciphertext.split_at_mut(n);
            self.secret.sample(backend, &for_r[i], &mut small);
            let r = ring.load(&small);

            self.e1.sample(backend, &for_e1[i], &mut small);
            backend.zip(c1, r.times(&keys[i].a), &small, move |ar, e1| {
                round_c1(ar.wrapping_add(e1))
            });

            let v = r.times(&keys[i].b);
            self.e2.sample(backend, &for_e2[i], &mut small);
            backend.update(v, &small, i16::wrapping_add);
            d2::encode(backend, &words[i], &mut small);
            backend.zip(c2, v, &small, move |v, bit| round_c2(v ^ (bit & 128)));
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
        Rows::build(keys.len(), n / 16, |i, word| {
            let (c1, c2) = ciphertexts[i].split_at(n);
            backend.map(&mut wide, c1, i16::from);
            let v = ring.load(&wide).times(&keys[i].s);
            backend.update(v, &keys[i].offset, i16::wrapping_sub);
            backend.update(v, c2, |c1s, c2| i16::from(c2).wrapping_sub(c1s) & 255);
            d2::decode(backend, v, 128, 128, word);
        })
    }

    pub(crate) fn decode(&self, words: &Rows) -> Rows {
        Rows::build(words.count(), self.message_len(), |i, message| {
            self.code.decode(&words[i], message)
        })
    }

    fn shared_secrets(backend: Backend, messages: &Rows, ciphertexts: &[&[u8]]) -> Rows {
        let hashes = SHA3_256.each(backend, ciphertexts.len(), 32, |i| [ciphertexts[i]]);
        SHAKE256.each(backend, ciphertexts.len(), 32, |i| {
            [&messages[i], &hashes[i]]
        })
    }

    /// The bits of a position in the private key's list.
    fn position_bits(&self) -> usize {
        self.shape.n.ilog2() as usize
    }
}

impl Kem for Tiger {
    type Public = PublicKey;
    type Private = PrivateKey;

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        let (n, weight, width) = (self.shape.n, self.secret.weight, self.position_bits());
        let (seed_a, seed_s) = (draw(random, 32)?, draw(random, 32)?);
        let u = draw(random, self.message_len())?;

        let candidates = self
            .secret
            .candidates(backend, n, &Rows::copy_of(&[&seed_s]), 0);
        let mut vector = Ternary::new(n, weight);
        let accepted = candidates[0]
            .iter()
            .map(|&candidate| (candidate, vector.offer(candidate, Mask::TRUE)));
        let (list, plus) = sampler::position_list(backend, accepted, weight);
        let s = guard::complete(n, |s| vector.write(s))?;
        guard::weight(&s, weight)?;

        let mut rounded = Buffer::new(n);
        let a = self.shape.expand(backend, &seed_a);
        backend.map(
            &mut rounded,
            self.shape.multiplier(backend).load(&s).times(&a),
            round(B_BITS),
        );
        let mut b = vec![0; n / 8 * B_BITS];
        bits::pack(backend, &rounded, B_BITS, &mut b);

        let packed = regroup(list.iter().copied(), width, 8, weight * width / 8);
        let packed = Buffer::collect(packed.iter().map(|&byte| byte as u8));
        Ok(Zeroizing::new(
            [&packed[..], &[plus as u8], &u, &seed_a, &b].concat(),
        ))
    }

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<PublicKey, Error> {
        let (seed_a, packed) = bytes.split_at(32);
        let mut b = Buffer::new(self.shape.n);
        bits::unpack(backend, packed, B_BITS, &mut b);
        Ok(PublicKey {
            a: self.shape.expand(backend, seed_a),
            b: Factor::of_bytes(backend, &b),
            hash: SHA3_256.of(backend, 32, bytes),
        })
    }

    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(PrivateKey, Option<Vec<u8>>), Error> {
        let (n, weight, width) = (self.shape.n, self.secret.weight, self.position_bits());
        let (packed, rest) = bytes.split_at(weight * width / 8);
        let (plus, (u, public)) = (rest[0], rest[1..].split_at(self.message_len()));

        let list = regroup(packed.iter().map(|&byte| byte.into()), 8, width, weight);
        let (s, well_formed) = sampler::from_position_list(backend, &list, plus.into(), n);
        well_formed.require_of_private_key("a position is repeated, or the count is too large")?;

        let offset = if self.shape.c1_bits < 8 {
            rounded::offset(&s)
        } else {
            Buffer::new(n)
        };
        let public = self.load_public(backend, public)?;
        Ok((
            PrivateKey {
                s: Factor::new(backend, &s),
                offset,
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
        let ciphertext = self.shape.pack(
            backend,
            &self.encrypt(backend, &[key], &self.encode(&delta), &delta)[0],
        );
        let secret = SharedSecret::new(&Self::shared_secrets(backend, &delta, &[&ciphertext])[0]);
        Ok((ciphertext, secret))
    }

    fn decapsulate(&self, backend: Backend, keys: &[&PrivateKey], ciphertexts: &[&[u8]]) -> Rows {
        let received = self.shape.unpack(backend, ciphertexts);
        let mut deltas = self.decode(&self.decrypt(backend, keys, &received));
        let again = self.encrypt(
            backend,
            &per_key(keys, |key| &key.public),
            &self.encode(&deltas),
            &deltas,
        );
        ct::reject_implicitly(backend, &received, &again, &mut deltas, |i| &keys[i].u);
        Self::shared_secrets(backend, &deltas, ciphertexts)
    }

    fn appends_public_key(&self) -> bool {
        true
    }
}

/// Joins fields of `from` bits, high bit first, and cuts the stream into `len` fields of `to` bits.
fn regroup(
    mut fields: impl Iterator<Item = u16>,
    from: usize,
    to: usize,
    len: usize,
) -> Buffer<u16> {
    let (mut stream, mut held) = (0u32, 0);
    Buffer::collect((0..len).map(|_| {
        while held < to {
            stream = stream << from | u32::from(fields.next().unwrap_or(0));
            held += from;
        }
        held -= to;
        (stream >> held) as u16 & ((1 << to) - 1)
    }))
}

/// The fixed-weight sampler HWT. It always looks at `candidates` candidates, which fall short of
/// `weight` distinct positions less than once in 2¹²⁸.
struct Hwt {
    weight: usize,
    candidates: usize,
}

impl Hwt {
    /// The candidates from each seed, after adding `nonce` to its last byte.
    fn candidates(&self, backend: Backend, n: usize, seeds: &Rows, nonce: u8) -> Rows<u16> {
        let (count, block_len) = (seeds.count(), 3 * self.weight);
        let per_block = block_len / 2 - 1;
        let seeds = Rows::build(count, 32, |i, seed| {
            seed.copy_from_slice(&seeds[i]);
            seed[31] = seed[31].wrapping_add(nonce);
        });
        let first = SHAKE256.each(backend, count, block_len, |i| [&seeds[i]]);
        let second = SHAKE256.each(backend, count, 2 * (self.candidates - per_block), |i| {
            [&first[i]]
        });
        let last = n as u16 - 1;
        Rows::build(count, self.candidates, |i, out| {
            let (head, tail) = out.split_at_mut(per_block);
            for (out, block) in [(head, &first[i]), (tail, &second[i])] {
                backend.map(out, block.as_chunks().0, move |pair| {
                    let x = u16::from_be_bytes(pair);
                    candidate(x >> 2 & last, x >> 1)
                });
            }
        })
    }

    fn sample(&self, backend: Backend, candidates: &[u16], out: &mut [i16]) {
        sampler::fixed_weight(backend, candidates, self.weight, out);
    }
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

/// The bits of b that the public key keeps.
const B_BITS: usize = 7;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{backends, bytes, cases, vectors};

    #[test]
    #[ignore = "needs the vector files in KEM_VECTORS"]
    fn the_sampler_reaches_its_second_block() {
        let hwt = Hwt {
            weight: 32,
            candidates: 72,
        };
        for case in cases(&vectors("tiger/sampler-refill.json"), "cases") {
            for backend in backends() {
                let candidates =
                    hwt.candidates(backend, 64, &Rows::copy_of(&[&bytes(case, "seed")]), 0);
                let mut v = [0; 256];
                hwt.sample(backend, &candidates[0], &mut v);
                assert_eq!(v.map(|entry| entry as u8)[..64], bytes(case, "v"));
            }
        }
    }

    #[test]
    #[ignore = "needs the vector files in KEM_VECTORS"]
    fn decryption_of_random_strings_matches_with_and_without_centring() {
        for (tiger, level) in [(&TIGER_128, 128), (&TIGER_192, 192), (&TIGER_256, 256)] {
            let file = vectors(&format!("tiger/tiger-{level}-dec.json"));
            let stored = [bytes(&file, "sk"), vec![0; 32 + tiger.shape.n / 8 * B_BITS]].concat();
            for case in cases(&file, "cases") {
                for backend in backends() {
                    let (mut key, _) = tiger.load_private(backend, &stored).unwrap();
                    let received = tiger.shape.unpack(backend, &[&bytes(case, "ct")]);
                    let centred = if level == 256 {
                        "message"
                    } else {
                        "message_centred"
                    };
                    assert_eq!(
                        tiger.decode(&tiger.decrypt(backend, &[&key], &received))[0],
                        bytes(case, centred)
                    );
                    key.offset.fill(0);
                    assert_eq!(
                        tiger.decode(&tiger.decrypt(backend, &[&key], &received))[0],
                        bytes(case, "message")
                    );
                }
            }
        }
    }
}
