//! K-PKE (FIPS 203, section 5), the encryption inside ML-KEM.

use kemd_avx2::{COEFFICIENT_BOUND, NttFactor, PRODUCT_BOUND, Poly, Simd};

use crate::buffer::{Buffer, Rows};
use crate::kem::Prepared;
use crate::kernels::hash::{SHA3_512 as G, SHAKE128, SHAKE256};
use crate::{Backend, ct};

/// A parameter set of table 2.
pub(super) struct Pke {
    pub(super) k: usize,
    pub(super) eta1: usize,
    pub(super) du: usize,
    pub(super) dv: usize,
}

/// The k rows of Âᵀ, and then t̂.
pub(super) struct EncryptionKey(Buffer<NttFactor>);

/// ŝ.
pub(super) struct DecryptionKey(Buffer<NttFactor>);

/// The output of the PRF for each request of a group: k rows for y, and k + 1 for e₁ and e₂.
pub(super) struct Noise {
    y: Rows,
    e: Rows,
}

// No product meets more than noise and a decompressed value, whatever the ciphertext.
const _: () = assert!(PRODUCT_BOUND + 3 + Q as i32 <= COEFFICIENT_BOUND);

impl Pke {
    /// KeyGen (13), which also encodes the keys into `dk` and `ek`.
    pub(super) fn generate(
        &self,
        backend: Backend,
        d: &[u8],
        dk: &mut [u8],
        ek: &mut [u8],
    ) -> (DecryptionKey, EncryptionKey) {
        let (k, simd) = (self.k, simd(backend));
        let mut seeds = G.each(backend, 1, 64, |_| [d, &BYTES[k..=k]]);
        let (rho, sigma) = seeds[0].split_at_mut(32);
        // Public: it ends the public key.
        ct::declassify(rho);
        let a = self.matrix(backend, rho);
        let noise = SHAKE256.each(backend, 2 * k, 64 * self.eta1, |n| [sigma, &BYTES[n..=n]]);

        let mut scratch = self.scratch();
        let (e, s, t) = self.parts(&mut scratch);
        for (n, s) in s.iter_mut().enumerate() {
            simd.sample_cbd(self.eta1, &noise[n], s);
            simd.ntt(s);
        }
        let private = DecryptionKey(factors(simd, k, s.iter()));
        // The kernel's products come out of the transform, so t = A·s + e goes back in.
        for (i, t) in t[..k].iter_mut().enumerate() {
            simd.inner_product(&private.0, &a[i * k..][..k], t);
            simd.sample_cbd(self.eta1, &noise[k + i], e);
            simd.add(t, e);
            simd.ntt(t);
        }
        let public = self.encryption_key(simd, &a, &t[..k]);

        encode_vector(simd, s, dk);
        encode_vector(simd, &mut t[..k], ek);
        ek[self.vector_len()..].copy_from_slice(rho);
        (private, public)
    }

    /// `None` if the key fails the modulus check of section 7.2.
    pub(super) fn decode_public(&self, backend: Backend, ek: &[u8]) -> Option<EncryptionKey> {
        let (t, rho) = ek.split_at(self.vector_len());
        let t = self.decode_vector(simd(backend), t);
        let reduced = t.as_flattened().iter().all(|&value| value < Q);
        reduced.then(|| self.encryption_key(simd(backend), &self.matrix(backend, rho), &t))
    }

    pub(super) fn decode_private(&self, simd: Simd, dk: &[u8]) -> DecryptionKey {
        DecryptionKey(factors(simd, self.k, self.decode_vector(simd, dk).iter()))
    }

    /// Runs the PRF for each of `count` seeds. `shake256` hashes rows into so many bytes each.
    pub(super) fn noise<'r>(
        &self,
        count: usize,
        r: impl Fn(usize) -> &'r [u8],
        mut shake256: impl FnMut(&[[u8; 33]], usize) -> Rows,
    ) -> Noise {
        let mut prf = |eta: usize, counters: &[u8]| {
            let mut inputs = Buffer::<[u8; 33]>::new(count * counters.len());
            let mut rows = inputs.iter_mut();
            for r in (0..count).map(&r) {
                for (&counter, input) in counters.iter().zip(&mut rows) {
                    input[..32].copy_from_slice(r);
                    input[32] = counter;
                }
            }
            shake256(&inputs, 64 * eta)
        };
        Noise {
            y: prf(self.eta1, &BYTES[..self.k]),
            e: prf(ETA2, &BYTES[self.k..=2 * self.k]),
        }
    }

    /// Encrypt (14) with the noise of one request, as far as the compressed u and v.
    pub(super) fn encrypt<'s>(
        &self,
        simd: Simd,
        key: &EncryptionKey,
        m: &[u8],
        noise: &Noise,
        request: usize,
        scratch: &'s mut [Poly],
    ) -> &'s [Poly] {
        let k = self.k;
        let (term, y, c) = self.parts(scratch);
        for (n, y) in y.iter_mut().enumerate() {
            simd.sample_cbd(self.eta1, &noise.y[request * k + n], y);
            simd.ntt(y);
        }
        // u = NTT⁻¹(Âᵀ∘ŷ) + e₁, and v = NTT⁻¹(t̂ᵀ∘ŷ) + e₂ + μ.
        for (n, c) in c.iter_mut().enumerate() {
            simd.inner_product(&key.0[n * k..][..k], y, c);
            simd.sample_cbd(ETA2, &noise.e[request * (k + 1) + n], term);
            simd.add(c, term);
            if n == k {
                simd.byte_decode(1, m, term);
                simd.decompress(1, term);
                simd.add(c, term);
            }
            simd.compress(self.width(n), c);
        }
        c
    }

    /// Decrypt (15), from the compressed u and v.
    pub(super) fn decrypt(
        &self,
        simd: Simd,
        key: &DecryptionKey,
        c: &[Poly],
        m: &mut [u8],
        scratch: &mut [Poly],
    ) {
        let (product, _, decompressed) = self.parts(scratch);
        decompressed.copy_from_slice(c);
        let (w, u) = decompressed.split_last_mut().expect("there is a v");
        for u in &mut *u {
            simd.decompress(self.du, u);
            simd.ntt(u);
        }
        simd.decompress(self.dv, w);
        simd.inner_product(&key.0, u, product);
        simd.subtract(w, product);
        simd.compress(1, w);
        simd.byte_encode(1, w, m);
    }

    pub(super) fn encode_ciphertext(&self, simd: Simd, c: &[Poly]) -> Vec<u8> {
        let mut bytes = vec![0; 32 * (self.du * self.k + self.dv)];
        for (n, c) in c.iter().enumerate() {
            let d = self.width(n);
            simd.byte_encode(d, c, &mut bytes[32 * self.du * n..][..32 * d]);
        }
        bytes
    }

    pub(super) fn decode_ciphertext(&self, simd: Simd, bytes: &[u8], c: &mut [Poly]) {
        for (n, c) in c.iter_mut().enumerate() {
            let d = self.width(n);
            simd.byte_decode(d, &bytes[32 * self.du * n..][..32 * d], c);
        }
    }

    /// The length of an encoded ŝ or t̂.
    pub(super) fn vector_len(&self) -> usize {
        384 * self.k
    }

    /// Room for one polynomial, a vector and a ciphertext.
    pub(super) fn scratch(&self) -> Buffer<Poly> {
        Buffer::new(2 * self.k + 2)
    }

    fn parts<'s>(&self, scratch: &'s mut [Poly]) -> (&'s mut Poly, &'s mut [Poly], &'s mut [Poly]) {
        let (one, rest) = scratch.split_first_mut().expect("scratch is not empty");
        let (vector, ciphertext) = rest.split_at_mut(self.k);
        (one, vector, ciphertext)
    }

    /// The bits that polynomial `n` of a ciphertext keeps.
    fn width(&self, n: usize) -> usize {
        if n < self.k { self.du } else { self.dv }
    }

    /// Â, by rows. Its seed is public, so it may reject in variable time.
    fn matrix(&self, backend: Backend, rho: &[u8]) -> Buffer<Poly> {
        let indices: Vec<_> = (0..self.k as u8)
            .flat_map(|i| (0..self.k as u8).map(move |j| [j, i]))
            .collect();
        // Three blocks fall short for one entry in 120, which then starts again with more.
        let mut len = 3 * 168;
        let streams = SHAKE128.each(backend, indices.len(), len, |n| [rho, &indices[n]]);
        let mut a = Buffer::new(indices.len());
        for (n, a) in a.iter_mut().enumerate() {
            let mut filled = sample_ntt(&streams[n], a);
            while !filled {
                len += 168;
                filled = sample_ntt(
                    &SHAKE128.each(backend, 1, len, |_| [rho, &indices[n]])[0],
                    a,
                );
            }
            simd(backend).import_ntt(a);
        }
        a
    }

    fn encryption_key(&self, simd: Simd, a: &[Poly], t: &[Poly]) -> EncryptionKey {
        let k = self.k;
        let transposed = (0..k).flat_map(|i| (0..k).map(move |j| &a[j * k + i]));
        EncryptionKey(factors(simd, k * k + k, transposed.chain(t)))
    }

    fn decode_vector(&self, simd: Simd, bytes: &[u8]) -> Buffer<Poly> {
        let mut vector = Buffer::new(self.k);
        for (poly, bytes) in vector.iter_mut().zip(bytes.as_chunks::<384>().0) {
            simd.byte_decode(12, bytes, poly);
            simd.import_ntt(poly);
        }
        vector
    }
}

impl Prepared for EncryptionKey {
    fn memory_size(&self) -> usize {
        self.0.memory_size()
    }
}

impl Prepared for DecryptionKey {
    fn memory_size(&self) -> usize {
        self.0.memory_size()
    }
}

pub(super) fn simd(backend: Backend) -> Simd {
    backend
        .0
        .expect("the catalog gives the portable back end to libcrux")
}

/// SampleNTT (7). Says whether the stream was long enough.
fn sample_ntt(stream: &[u8], a: &mut Poly) -> bool {
    // Every candidate is written, and one that is refused is written over.
    let (mut accepted, mut count) = ([0; 258], 0);
    for &[c0, c1, c2] in stream.as_chunks().0 {
        let both = i32::from_le_bytes([c0, c1, c2, 0]);
        for candidate in [both as i16 & 0xfff, (both >> 12) as i16] {
            accepted[count] = candidate;
            count += usize::from(candidate < Q);
        }
        if count >= 256 {
            a.copy_from_slice(&accepted[..256]);
            return true;
        }
    }
    false
}

fn factors<'a>(
    simd: Simd,
    count: usize,
    polys: impl Iterator<Item = &'a Poly>,
) -> Buffer<NttFactor> {
    let mut factors = Buffer::lasting(count);
    for (factor, poly) in factors.iter_mut().zip(polys) {
        simd.ntt_factor(poly, factor);
    }
    factors
}

fn encode_vector(simd: Simd, vector: &mut [Poly], out: &mut [u8]) {
    for (poly, out) in vector.iter_mut().zip(out.as_chunks_mut::<384>().0) {
        simd.export_ntt(poly);
        simd.byte_encode(12, poly, out);
    }
}

const Q: i16 = 3329;
const ETA2: usize = 2;
/// Small numbers, as the parts of a message.
static BYTES: [u8; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
