//! Each kernel and its twin against a naive model, at the edges of their contracts too.

use sha2::{Digest, Sha256, Sha512};

use super::bits;
use super::hash::{Background, SHA3_256, SHA3_512, SHAKE128, SHAKE256};
use super::matrix::Panels;
use super::ring::{Factor, Multiplier, fits};
use super::sampler::{self, NEGATIVE, SKIP, WALK_BLOCK};
use super::sha2::{sha256, sha512_little_endian};
use crate::buffer::Rows;
use crate::testing::{Seeded, backends};

#[test]
fn ring_products_are_exact_up_to_the_bound() {
    let mut random = Seeded(3);
    for (n, weight, largest) in [
        (512, 512, 255),
        (1024, 1024, 255),
        (1024, 512, 1024),
        (2048, 256, 2048),
    ] {
        assert!(fits(weight, largest as usize));
        for pattern in 0..6 {
            // Constant and alternating signs drive one coefficient to the bound; the rest are random.
            let mut pick = |i: usize, size: i16| match pattern {
                0 => size,
                1 => {
                    if i.is_multiple_of(2) {
                        -size
                    } else {
                        size
                    }
                }
                2 | 3 => [-size, size][random.below(2)],
                _ => random.below(2 * size as usize + 1) as i16 - size,
            };
            let small: Vec<i16> = (0..n)
                .map(|i| if i < weight { pick(i, 1) } else { 0 })
                .collect();
            let large: Vec<i16> = (0..n).map(|i| pick(i, largest)).collect();
            let mut exact = vec![0i32; n];
            for (i, &a) in small.iter().enumerate() {
                for (j, &b) in large.iter().enumerate() {
                    exact[(i + j) % n] += i32::from(a * b) * if i + j < n { 1 } else { -1 };
                }
            }
            for backend in backends() {
                for modulus in [251, 256, 1 << 16] {
                    for (x, y) in [(&small, &large), (&large, &small)] {
                        let mut ring = Multiplier::new(backend, n, modulus);
                        let product = ring.load(x).times(&Factor::new(backend, y));
                        let congruent = product
                            .iter()
                            .zip(&exact)
                            .all(|(&got, want)| (i32::from(got) - want) % modulus == 0);
                        assert!(
                            congruent,
                            "n {n}, pattern {pattern}, modulus {modulus}, {backend}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn matrix_products_match_the_definition() {
    let mut random = Seeded(4);
    for (rows, depth, columns) in [
        (1, 1, 1),
        (16, 128, 32),
        (16, 302, 70),
        (21, 129, 33),
        (144, 66, 40),
    ] {
        let mut entries = |len| {
            (0..len)
                .map(|_| random.below(1 << 16) as i16)
                .collect::<Vec<_>>()
        };
        let (dense, right) = (entries(rows * depth), entries(depth * columns));
        let ternary: Vec<_> = dense.iter().map(|entry| entry.rem_euclid(3) - 1).collect();
        let panels = Panels::new(depth, columns, |k, row| {
            row.copy_from_slice(&right[k * columns..][..columns])
        });
        for backend in backends() {
            for (left, product) in [
                (&dense, panels.multiply(backend, &dense)),
                (&ternary, panels.multiply_ternary(backend, &ternary)),
            ] {
                for (i, j) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
                    let terms = (0..depth)
                        .map(|k| left[i * depth + k].wrapping_mul(right[k * columns + j]));
                    assert_eq!(product[i][j], terms.fold(0, i16::wrapping_add));
                }
            }
        }
    }
}

#[test]
fn hashes_match_other_implementations_at_every_length_and_lane_count() {
    let mut random = Seeded(5);
    for len in 0..300 {
        let (count, cut, out_len) = (1 + len % 19, random.below(len + 1), 1 + random.below(300));
        let messages: Vec<_> = (0..count).map(|_| random.bytes(len)).collect();
        let parts = |i: usize| [&messages[i][..cut], &messages[i][cut..]];
        for backend in backends() {
            let shake = SHAKE256.each(backend, count, out_len, parts);
            let short = SHA3_256.each(backend, count, 32, parts);
            let long = SHA3_512.each(backend, count, 64, parts);
            let sha512 = sha512_little_endian(backend, count, 64, parts);
            let wide = SHAKE128.each(backend, count, out_len, parts);
            let sha256 = sha256(backend, count, parts);
            for (i, message) in messages.iter().enumerate() {
                assert_eq!(wide[i], libcrux_sha3::shake128::<300>(message)[..out_len]);
                assert_eq!(sha256[i], Sha256::digest(message)[..]);
                assert_eq!(shake[i], libcrux_sha3::shake256::<300>(message)[..out_len]);
                assert_eq!(short[i], libcrux_sha3::sha256(message));
                assert_eq!(long[i], libcrux_sha3::sha512(message));
                assert!(
                    (0..64)
                        .map(|at| sha512[i][at ^ 7])
                        .eq(Sha512::digest(message))
                );
            }
        }
    }
}

#[test]
fn a_background_hash_and_its_guests_leave_each_other_alone() {
    let mut random = Seeded(10);
    for trial in 0..200 {
        let (long, short) = (random.bytes(7 * trial), random.bytes(70));
        let (guests, out_len) = (1 + random.below(9), 1 + random.below(300));
        for backend in backends() {
            let mut background = Background::new(SHAKE256, backend, 1, |_| [&long]);
            let digest = background.beside(&SHA3_512, 1, 64, |_| [&short]);
            assert_eq!(digest[0], libcrux_sha3::sha512(&short));
            let streams = background.beside(&SHAKE256, guests, out_len, |i| [&short[i..][..33]]);
            for i in 0..guests {
                let expected = libcrux_sha3::shake256::<300>(&short[i..][..33]);
                assert_eq!(streams[i], expected[..out_len]);
            }
            assert_eq!(
                background.finish(32)[0],
                libcrux_sha3::shake256::<32>(&long)
            );
        }
    }
}

/// Draws from a part of the positions, so that some trials run out of candidates.
fn candidates(random: &mut Seeded, n: usize, len: usize) -> Vec<u16> {
    let span = 1 + random.below(n);
    (0..len)
        .map(|_| match random.below(20) {
            0 => SKIP,
            sign => (n - 1 - random.below(span)) as u16 | [0, NEGATIVE][sign % 2],
        })
        .collect()
}

fn place(vector: &mut [i16], candidate: u16) -> bool {
    let entry = vector
        .get_mut(usize::from(candidate & !NEGATIVE))
        .filter(|entry| **entry == 0);
    entry
        .map(|entry| *entry = if candidate < NEGATIVE { 1 } else { -1 })
        .is_some()
}

#[test]
fn the_fixed_weight_sampler_matches_the_early_exit_loop() {
    let mut random = Seeded(6);
    for trial in 0..400 {
        let (n, weight) = (256 << (trial % 4), 1 + random.below(200));
        let candidates = candidates(&mut random, n, weight + trial / 4);
        let (mut expected, mut used, mut missing) = (vec![0; n], 0, weight as u32);
        while missing > 0 && used < candidates.len() {
            missing -= u32::from(place(&mut expected, candidates[used]));
            used += 1;
        }
        for backend in backends() {
            let mut vector = vec![7; n];
            let sampled = sampler::fixed_weight(backend, &candidates, weight, &mut vector);
            assert_eq!(
                (&vector, sampled.used, sampled.missing),
                (&expected, used as u32, missing)
            );
        }
    }
}

#[test]
fn the_walking_sampler_matches_the_early_exit_loop() {
    let mut random = Seeded(7);
    for trial in 0..200 {
        let (n, count, weight) = (256 << (trial % 3), 1 + trial % 13, 1 + random.below(128));
        let (restart, len) = (WALK_BLOCK * random.below(20), WALK_BLOCK * 27);
        let rows = Rows::build(count, len + 1, |_, row| {
            row.copy_from_slice(&candidates(&mut random, n, len + 1))
        });
        let expected = Rows::build(count, n, |i, vector| {
            let mut missing = weight;
            for run in [&rows[i][..restart], &rows[i][restart..len]] {
                let mut at = 0;
                while missing > 0 && at < run.len() {
                    let placed = usize::from(place(vector, run[at]));
                    (at, missing) = (at + 2 + placed, missing - placed);
                }
            }
        });
        for backend in backends() {
            let vectors = sampler::fixed_weight_walks(backend, &rows, restart, weight, n);
            assert_eq!(
                vectors.flat(),
                expected.flat(),
                "trial {trial} on {backend}"
            );
        }
    }
}

#[test]
fn packing_runs_high_bit_first_and_unpacking_undoes_it() {
    let values = Seeded(8).bytes(256);
    for backend in backends() {
        let mut packed = [0; 12];
        bits::pack(
            backend,
            &[1, 2, 3, 4, 5, 6, 7, 0].map(|value| value << 5).repeat(4),
            3,
            &mut packed,
        );
        assert_eq!(packed[..], [0x29, 0xcb, 0xb8].repeat(4));

        for width in 1..=8 {
            let (mut packed, mut unpacked) = (vec![0xff; 32 * width], [0xff; 256]);
            bits::pack(backend, &values, width, &mut packed);
            bits::unpack(backend, &packed, width, &mut unpacked);
            assert!(
                values
                    .iter()
                    .map(|value| value >> (8 - width) << (8 - width))
                    .eq(unpacked)
            );
        }
    }
}
