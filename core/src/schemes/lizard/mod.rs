//! Lizard and RLizard (NIST round 1): an LWE key and LWR encryption, over matrices or a ring.
//!
//! This file is all that the two have in common; a [`Lattice`] supplies keys and products. Where the
//! submission's text and software disagree, the bytes follow the software.

pub(crate) mod matrix;
pub(crate) mod ring;
pub(crate) mod sampling;
#[cfg(feature = "encryption")]
pub(crate) mod seeded;

use arrayvec::ArrayVec;
use zeroize::Zeroizing;

use self::sampling::{Expand, Noise};
use crate::buffer::{Buffer, Rows};
use crate::ct::{self, Mask};
use crate::kem::{GROUP, Kem, Prepared, per_key};
use crate::kernels::bits;
use crate::kernels::sha2::sha512_little_endian as f;
use crate::random::draw;
use crate::{Backend, Error, Random, SharedSecret};

pub(crate) struct Lizard<L> {
    pub(crate) lattice: L,
    pub(crate) q: Modulus,
    pub(crate) noise: Noise,
    pub(crate) expand: Expand,
    /// The length of the tag and of the shared secret.
    pub(crate) k: usize,
}

/// The linear algebra under the scheme. Products need only be right modulo q.
pub(crate) trait Lattice: Sync + Sized + 'static {
    type Public: Prepared;
    type Secret: Prepared;

    /// The bytes at the start of pk that are not entries.
    const SEED_LEN: usize = 0;

    /// The number of entries in c1, and in c2, which has one for each message bit.
    fn ciphertext_entries(&self) -> (usize, usize);
    fn public_key_len(&self) -> usize;
    fn secret_key_len(&self) -> usize;

    /// Draws sk ‖ pk.
    fn generate(
        scheme: &Lizard<Self>,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error>;
    fn load_public(&self, backend: Backend, q: Modulus, bytes: &[u8]) -> Self::Public;
    /// Reads sk into the secret and t.
    fn load_secret<'a>(
        &self,
        backend: Backend,
        bytes: &'a [u8],
    ) -> Result<(Self::Secret, &'a [u8]), Error>;

    /// Hands `each` the product r·a ‖ r·b of every request, in order.
    fn times_public(
        &self,
        backend: Backend,
        rs: &Rows<i16>,
        keys: &[&Self::Public],
        each: impl FnMut(usize, &mut [i16]),
    );
    /// `c2` += c1·s.
    fn add_times_secret(&self, backend: Backend, c1: &[i16], s: &Self::Secret, c2: &mut [i16]);
}

pub(crate) struct PrivateKey<L: Lattice> {
    s: L::Secret,
    t: Buffer<u8>,
    pub(crate) public: L::Public,
}

impl<L: Lattice> Lizard<L> {
    pub(crate) fn message_len(&self) -> usize {
        self.lattice.ciphertext_entries().1 / 8
    }

    /// The length of EncP(c1) ‖ EncP(c2).
    pub(crate) fn body_len(&self) -> usize {
        let (c1, c2) = self.lattice.ciphertext_entries();
        (c1 + c2) * self.q.p().entry_len()
    }

    /// Encrypts into rows with `spare` bytes left after the body, and says for each whether Expand
    /// finished.
    pub(crate) fn encrypt(
        &self,
        backend: Backend,
        keys: &[&L::Public],
        messages: &Rows,
        coins: &Rows,
        spare: usize,
    ) -> (Rows, ArrayVec<Mask, GROUP>) {
        let (c1_len, c2_len) = self.lattice.ciphertext_entries();
        let (rs, finished) = self.expand.each(backend, coins);
        let (mut message, half_q) = (Buffer::new(c2_len), self.q.fraction(2));
        let mut ciphertexts = Rows::new(keys.len(), self.body_len() + spare);
        self.lattice.times_public(backend, &rs, keys, |i, c| {
            bits::masks(backend, &messages[i], &mut message);
            backend.update(&mut c[c1_len..], &message, move |c2, bit| {
                c2 ^ (bit & half_q)
            });
            let body = &mut ciphertexts[i][..self.body_len()];
            self.q
                .p()
                .encode(backend, c, |x| x.wrapping_add(2) >> 2, body);
        });
        (ciphertexts, finished)
    }

    pub(crate) fn decrypt(
        &self,
        backend: Backend,
        keys: &[&PrivateKey<L>],
        ciphertexts: &Rows,
    ) -> Rows {
        let (c1_len, c2_len) = self.lattice.ciphertext_entries();
        let (mut c, mut decisions) = (Buffer::new(c1_len + c2_len), Buffer::new(c2_len));
        let p = self.q.p();
        let (quarter, to_top) = (p.fraction(4), p.scale());
        Rows::build(keys.len(), self.message_len(), |i, message| {
            p.decode(backend, &ciphertexts[i], &mut c);
            let (c1, c2) = c.split_at_mut(c1_len);
            self.lattice.add_times_secret(backend, c1, &keys[i].s, c2);
            backend.map(&mut decisions, c2, move |v| {
                v.wrapping_add(quarter).wrapping_mul(to_top)
            });
            bits::signs(backend, &decisions, message);
        })
    }

    /// The KEM's Encrypt: the message is its own coins, and a tag follows.
    fn encrypt_with_tag(
        &self,
        backend: Backend,
        keys: &[&L::Public],
        messages: &Rows,
    ) -> (Rows, ArrayVec<Mask, GROUP>) {
        let (mut ciphertexts, finished) = self.encrypt(backend, keys, messages, messages, self.k);
        let tags = f(backend, keys.len(), self.k, |i| [&messages[i][..self.k]]);
        for i in 0..keys.len() {
            ciphertexts[i][self.body_len()..].copy_from_slice(&tags[i]);
        }
        (ciphertexts, finished)
    }

    fn shared_secrets(&self, backend: Backend, ciphertexts: &Rows, messages: &Rows) -> Rows {
        f(backend, messages.count(), self.k, |i| {
            [&ciphertexts[i], &messages[i]]
        })
    }
}

impl<L: Lattice> Kem for Lizard<L> {
    type Public = L::Public;
    type Private = PrivateKey<L>;

    fn generate(
        &self,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Zeroizing<Vec<u8>>, Error> {
        L::generate(self, backend, random)
    }

    fn load_public(&self, backend: Backend, bytes: &[u8]) -> Result<L::Public, Error> {
        let low_bytes = bytes[L::SEED_LEN..]
            .as_chunks()
            .0
            .iter()
            .fold(0, |any, [_, low]| any | low);
        if i16::from(low_bytes) % self.q.scale() != 0 {
            return Err(Error::MalformedPublicKey("an unused low bit is set"));
        }
        Ok(self.lattice.load_public(backend, self.q, bytes))
    }

    fn load_private(
        &self,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<(PrivateKey<L>, Option<Vec<u8>>), Error> {
        let (secret, public) = bytes.split_at(self.lattice.secret_key_len());
        let (s, t) = self.lattice.load_secret(backend, secret)?;
        Ok((
            PrivateKey {
                s,
                t: Buffer::copy_of(t),
                public: self.load_public(backend, public)?,
            },
            None,
        ))
    }

    fn encapsulate(
        &self,
        backend: Backend,
        key: &L::Public,
        random: &mut dyn Random,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let (message, ciphertext) = first_that_expands(random, self.message_len(), |message| {
            let (ciphertext, finished) = self.encrypt_with_tag(backend, &[key], message);
            (ciphertext, finished[0])
        })?;
        let secret = SharedSecret::new(&self.shared_secrets(backend, &ciphertext, &message)[0]);
        Ok((ciphertext[0].to_vec(), secret))
    }

    fn decapsulate(
        &self,
        backend: Backend,
        keys: &[&PrivateKey<L>],
        ciphertexts: &[&[u8]],
    ) -> Rows {
        let received = Rows::copy_of(ciphertexts);
        let mut messages = self.decrypt(backend, keys, &received);
        let (again, finished) =
            self.encrypt_with_tag(backend, &per_key(keys, |key| &key.public), &messages);
        ct::reject_implicitly(backend, &received, &again, &mut messages, |i| &keys[i].t);
        for (i, finished) in finished.into_iter().enumerate() {
            (!finished).copy(&mut messages[i], &keys[i].t);
        }
        self.shared_secrets(backend, &received, &messages)
    }

    fn appends_public_key(&self) -> bool {
        true
    }
}

impl<L: Lattice> Prepared for PrivateKey<L> {
    fn memory_size(&self) -> usize {
        self.s.memory_size() + self.t.memory_size() + self.public.memory_size()
    }
}

/// Draws `len` coins until Expand finishes in `encrypt`, and returns them with what it made.
pub(crate) fn first_that_expands<T>(
    random: &mut dyn Random,
    len: usize,
    encrypt: impl Fn(&Rows) -> (T, Mask),
) -> Result<(Rows, T), Error> {
    for _ in 0..ATTEMPTS {
        let coins = Rows::copy_of(&[&draw(random, len)?]);
        let (ciphertext, finished) = encrypt(&coins);
        // Public: coins that fail are thrown away.
        if finished.declassify() {
            return Ok((coins, ciphertext));
        }
    }
    Err(Error::Fault)
}

/// A power of two. An entry is encoded at the top of a big-endian 16-bit integer, or as one byte if
/// it fits.
#[derive(Clone, Copy)]
pub(crate) struct Modulus {
    pub(crate) bits: u32,
}

impl Modulus {
    /// p = q/4 in every set.
    pub(crate) const fn p(self) -> Self {
        Self {
            bits: self.bits - 2,
        }
    }

    fn encode(self, backend: Backend, values: &[i16], map: impl Fn(i16) -> i16, out: &mut [u8]) {
        let scale = self.scale();
        match self.entry_len() {
            1 => backend.map(out, values, move |x| map(x) as u8),
            _ => backend.map(out.as_chunks_mut().0, values, move |x| {
                map(x).wrapping_mul(scale).to_be_bytes()
            }),
        }
    }

    /// Reads entries as their representatives around zero, dropping unused low bits.
    fn decode(self, backend: Backend, bytes: &[u8], out: &mut [i16]) {
        let unused = 16 - self.bits;
        match self.entry_len() {
            1 => backend.map(out, bytes, |byte| (byte as i8).into()),
            _ => backend.map(out, bytes.as_chunks().0, move |pair| {
                i16::from_be_bytes(pair) >> (unused % 16)
            }),
        }
    }

    /// Turns little-endian random words into the encoding of their residues.
    fn encode_uniform(self, bytes: &mut [u8]) {
        for pair in bytes.as_chunks_mut().0 {
            *pair = i16::from_le_bytes(*pair)
                .wrapping_mul(self.scale())
                .to_be_bytes();
        }
    }

    const fn entry_len(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    /// 65536 over the modulus.
    const fn scale(self) -> i16 {
        1 << (16 - self.bits)
    }

    const fn fraction(self, denominator: u32) -> i16 {
        ((1 << self.bits) / denominator) as i16
    }
}

/// An attempt fails less than once in 2¹²⁸, so more than one failure means a fault.
const ATTEMPTS: usize = 2;
