//! The kernels of ML-KEM against the formulas of FIPS 203, over their whole range where it is small.

use kemd_avx2::{COEFFICIENT_BOUND, PRODUCT_BOUND, Poly, Simd};

use crate::testing::{Seeded, backends};

const Q: i64 = 3329;

fn units() -> impl Iterator<Item = Simd> {
    backends().into_iter().filter_map(|backend| backend.0)
}

/// Checks an operation on single coefficients for each of `inputs`.
fn each_value(
    inputs: impl Iterator<Item = i32>,
    kernel: impl Fn(Simd, &mut Poly),
    formula: impl Fn(i64) -> i64,
) {
    for inputs in inputs.collect::<Vec<_>>().chunks(256) {
        let inputs: Poly = std::array::from_fn(|i| inputs[i % inputs.len()] as i16);
        for simd in units() {
            let mut poly = inputs;
            kernel(simd, &mut poly);
            assert_eq!(poly, inputs.map(|x| formula(x.into()) as i16), "{simd:?}");
        }
    }
}

#[test]
fn reduction_is_exact_for_every_input() {
    let round_trip = |simd: Simd, poly: &mut Poly| {
        simd.import_ntt(poly);
        simd.export_ntt(poly);
    };
    each_value(-(1 << 15)..1 << 15, round_trip, |x| x.rem_euclid(Q));
}

#[test]
fn compression_and_decompression_are_exact_for_every_input() {
    for d in 1..12 {
        each_value(
            -COEFFICIENT_BOUND..=COEFFICIENT_BOUND,
            |simd, poly| simd.compress(d, poly),
            |x| ((x.rem_euclid(Q) << (d + 1)) + Q) / (2 * Q) % (1 << d),
        );
        each_value(
            0..1 << d,
            |simd, poly| simd.decompress(d, poly),
            |y| (2 * Q * y + (1 << d)) >> (d + 1),
        );
    }
}

#[test]
fn encodings_and_noise_take_the_right_bits() {
    let mut random = Seeded(12);
    for (simd, trial) in units().flat_map(|simd| (0..50).map(move |trial| (simd, trial))) {
        let bytes = if trial == 0 {
            vec![0xff; 384]
        } else {
            random.bytes(384)
        };
        let bit = |at: usize| i16::from(bytes[at / 8] >> (at % 8) & 1);
        let mut poly = [-1; 256];
        for d in [1, 4, 5, 10, 11, 12] {
            simd.byte_decode(d, &bytes[..32 * d], &mut poly);
            let field = |i: usize| (0..d).map(|j| bit(d * i + j) << j).sum::<i16>();
            assert_eq!(poly, std::array::from_fn(field), "{d} bits on {simd:?}");
            let mut encoded = vec![0x55; 32 * d];
            simd.byte_encode(d, &poly, &mut encoded);
            assert_eq!(encoded, bytes[..32 * d]);
        }
        for eta in [2, 3] {
            simd.sample_cbd(eta, &bytes[..64 * eta], &mut poly);
            let weight = |half: usize| (0..eta).map(|j| bit(eta * half + j)).sum::<i16>();
            assert_eq!(
                poly,
                std::array::from_fn(|i| weight(2 * i) - weight(2 * i + 1))
            );
        }
    }
}

/// Coefficients within ±`bound`: all at one end, at either end, or anywhere.
fn extreme(random: &mut Seeded, bound: i32) -> Poly {
    let (pattern, bit) = (random.below(4), random.below(8));
    std::array::from_fn(|i| match pattern {
        0 => [bound, -bound][bit % 2],
        1 => [bound, -bound][i >> bit & 1],
        2 => [bound, -bound][random.below(2)],
        _ => random.below(2 * bound as usize + 1) as i32 - bound,
    } as i16)
}

#[test]
fn the_transform_gives_the_residues_of_equation_4_12() {
    let mut random = Seeded(13);
    for _ in 0..40 {
        let f = extreme(&mut random, COEFFICIENT_BOUND);
        let expected: Poly = std::array::from_fn(|at| {
            let exponent = ((at / 2) as u8).reverse_bits() + 1;
            let gamma = (0..exponent).fold(1, |power, _| power * 17 % Q);
            let terms = f[at % 2..].iter().step_by(2).rev();
            terms.fold(0, |sum, &x| (sum * gamma + i64::from(x)).rem_euclid(Q)) as i16
        });
        for simd in units() {
            let mut poly = f;
            simd.ntt(&mut poly);
            simd.export_ntt(&mut poly);
            assert_eq!(poly, expected, "{simd:?}");
        }
    }
}

#[test]
fn inner_products_match_schoolbook_ones_at_the_edge_of_the_bounds() {
    let mut random = Seeded(14);
    for trial in 0..60 {
        let k = 1 + trial % 4;
        let mut vector = || {
            (0..k)
                .map(|_| extreme(&mut random, COEFFICIENT_BOUND))
                .collect()
        };
        let (left, right): (Vec<_>, Vec<_>) = (vector(), vector());
        let mut exact = [0i64; 256];
        for (f, g) in left.iter().zip(&right) {
            for (i, j) in (0..1 << 16).map(|at| (at >> 8, at & 255)) {
                let sign = if i + j < 256 { 1 } else { -1 };
                exact[(i + j) % 256] += sign * i64::from(f[i]) * i64::from(g[j]);
            }
        }
        for simd in units() {
            let (mut left, mut right) = (left.clone(), right.clone());
            left.iter_mut()
                .chain(&mut right)
                .for_each(|poly| simd.ntt(poly));
            let mut factors = vec![[0; 512]; k];
            for (poly, factor) in left.iter().zip(&mut factors) {
                simd.ntt_factor(poly, factor);
            }
            let mut product = [0; 256];
            simd.inner_product(&factors, &right, &mut product);
            assert!(product.iter().all(|&x| i32::from(x).abs() <= PRODUCT_BOUND));
            let residues = product.map(|x| i64::from(x).rem_euclid(Q));
            assert_eq!(residues, exact.map(|x| x.rem_euclid(Q)), "{simd:?}");
        }
    }
}
