//! The work that is traced: ML-KEM through the public interface, and the other kernels directly.

use std::hint::black_box;

use kemd_avx2::{Batch, Simd};
use kemd_core::kat::NistRandom;
use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, Random};

use crate::trace::Subject;

pub(crate) fn all(simd: Simd) -> Vec<(&'static str, Subject)> {
    let sets = [
        Algorithm::MlKem512,
        Algorithm::MlKem768,
        Algorithm::MlKem1024,
    ];
    let mut subjects = Vec::from(sets.map(|algorithm| (algorithm.name(), ml_kem(algorithm))));
    subjects.push((
        "key preparation",
        on_bytes(move |secret| prepare_key(simd, secret)),
    ));
    subjects.push(("SHA-2", on_bytes(move |secret| sha2(simd, secret))));
    subjects.push(("X25519", x25519(simd.without_ifma())));
    if simd.has_ifma() {
        subjects.push(("X25519 with IFMA", x25519(simd)));
    }
    subjects
}

pub(crate) fn planted(kernel: fn(&[u8; 1024])) -> Subject {
    on_bytes(kernel)
}

/// Encapsulates, and decapsulates a full group and a lone request. Secret 0 is a key with a valid
/// ciphertext. The others replace ŝ and z, and so reject. All share a public key, whose matrix may
/// take more or less memory to sample.
fn ml_kem(algorithm: Algorithm) -> Subject {
    Box::new(move |number, trace| {
        let backend = Backend::detect();
        let key =
            DecapsulationKey::from_bytes(algorithm, backend, &[1; 64]).expect("any seed is a key");
        let public =
            EncapsulationKey::from_bytes(algorithm, backend, key.public_key()).expect("it is ours");
        let coins = || NistRandom::new(&[number; 48]);
        let (ciphertext, _) = public
            .encapsulate(&mut coins())
            .expect("the coins never fail");

        let mut expanded = key.expanded_bytes().expect("ML-KEM has this form");
        if number > 0 {
            let len = key.public_key().len();
            fill(number, &mut expanded[..len - 32]);
            fill(number, &mut expanded[2 * len..]);
        }
        let key = DecapsulationKey::from_bytes(algorithm, backend, &expanded)
            .expect("its hash is intact");
        let mut coins = coins();
        trace(&mut || {
            black_box(&key.decapsulate_batch(&[&ciphertext[..]; 9]));
            black_box(&public.encapsulate(&mut coins));
        });
    })
}

fn prepare_key(simd: Simd, secret: &[u8; 1024]) {
    let (mut poly, mut factor) = ([0; 256], [0; 512]);
    simd.byte_decode(12, &secret[..384], &mut poly);
    simd.import_ntt(&mut poly);
    simd.ntt_factor(&poly, &mut factor);
    simd.export_ntt(&mut poly);
    black_box((&poly, &factor));
}

fn sha2(simd: Simd, secret: &[u8; 1024]) {
    in_lanes(simd.lanes(), 128, secret, |batch| simd.sha512(batch));
    in_lanes(4, 128, secret, |batch| simd.sha512_x4(batch));
    in_lanes(8, 128, secret, |batch| simd.sha256_x8(batch));
}

fn x25519(simd: Simd) -> Subject {
    on_bytes(move |secret| in_lanes(simd.lanes(), 64, secret, |batch| simd.x25519(batch)))
}

fn in_lanes(count: usize, input_len: usize, secret: &[u8], kernel: impl Fn(Batch<'_>)) {
    let mut output = [0; 8 * 64];
    kernel(Batch {
        count,
        input: &secret[..count * input_len],
        input_len,
        output: &mut output[..count * 64],
        output_len: 64,
    });
    black_box(&output);
}

fn on_bytes(kernel: impl Fn(&[u8; 1024]) + 'static) -> Subject {
    Box::new(move |number, trace| {
        let mut secret = [0; 1024];
        fill(number, &mut secret);
        trace(&mut || kernel(black_box(&secret)));
    })
}

/// Secret 1 is the complement of secret 0, so that every bit takes both values and a comparison
/// cannot set the same flags by chance. Secret 2 is all zeros, which is what shortcuts look for.
fn fill(number: u8, secret: &mut [u8]) {
    (NistRandom::new(&[0; 48]).fill(secret)).expect("the generator never fails");
    match number {
        0 => {}
        1 => secret.iter_mut().for_each(|byte| *byte = !*byte),
        _ => secret.fill(0),
    }
}
