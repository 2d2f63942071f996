//! X25519 (RFC 7748). A point of low order gives all zeros, and no error.
//!
//! Groups go through our ladder, one in each lane. What is too few to pay for the lanes goes to
//! s2n-bignum's verified assembly, or on the portable back end to dalek.

use kemd_avx2::Simd;
use zeroize::Zeroizing;

use super::lanes::{batch, join, runs};
use crate::Backend;
use crate::buffer::Rows;

pub(crate) fn times_each(backend: Backend, scalars: &[&[u8; 32]], points: &[&[u8; 32]]) -> Rows {
    let count = scalars.len();
    let pairs = Rows::build(count, 64, |i, row| join([scalars[i], points[i]], row));
    let mut out = Rows::new(count, 32);
    for rows in runs(count, backend.0.map_or(1, Simd::lanes)) {
        match backend.0 {
            Some(simd) if rows.len() >= fewest_for_lanes(simd) => {
                simd.x25519(batch(&pairs, &mut out, rows));
            }
            _ => rows.for_each(|i| out[i].copy_from_slice(&*times(backend, scalars[i], points[i]))),
        }
    }
    out
}

#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn times(backend: Backend, scalar: &[u8; 32], point: &[u8; 32]) -> Zeroizing<[u8; 32]> {
    #[cfg(target_arch = "x86_64")]
    if let Some(key) = s2n_bignum::key(backend, scalar) {
        return s2n_bignum::times(&key, point);
    }
    Zeroizing::new(x25519_dalek::x25519(*scalar, *point))
}

/// X25519 of the base point, from tables rather than by the ladder.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn times_base(backend: Backend, scalar: &[u8; 32]) -> [u8; 32] {
    #[cfg(target_arch = "x86_64")]
    if let Some(key) = s2n_bignum::key(backend, scalar) {
        return key.public_key().as_bytes();
    }
    x25519_dalek::PublicKey::from(&x25519_dalek::StaticSecret::from(*scalar)).to_bytes()
}

/// A ladder takes as long however few of its lanes are in use.
fn fewest_for_lanes(simd: Simd) -> usize {
    match (simd.lanes(), simd.has_ifma()) {
        (4, _) => 4,
        (_, false) => 5,
        (_, true) => 3,
    }
}

#[cfg(target_arch = "x86_64")]
mod s2n_bignum {
    use graviola::key_agreement::x25519::{PublicKey, StaticPrivateKey};
    use zeroize::Zeroizing;

    use crate::Backend;

    /// `None` where graviola, which carries the assembly, would panic for want of an instruction.
    pub(super) fn key(backend: Backend, scalar: &[u8; 32]) -> Option<StaticPrivateKey> {
        // Valgrind runs ADX but denies having it. graviola takes this variable's word instead.
        let adx = is_x86_feature_detected!("adx") || option_env!("VALGRIND_BUG_494162").is_some();
        let runs = adx && is_x86_feature_detected!("aes") && is_x86_feature_detected!("pclmulqdq");
        (runs && backend != Backend::PORTABLE).then(|| StaticPrivateKey::from_array(scalar))
    }

    pub(super) fn times(key: &StaticPrivateKey, point: &[u8; 32]) -> Zeroizing<[u8; 32]> {
        // The one error is a result of zero. That depends on the public point alone, since a clamped
        // scalar is a multiple of the cofactor and never of the prime order.
        let secret = key.diffie_hellman(&PublicKey::from_array(point));
        Zeroizing::new(secret.map_or([0; 32], |secret| secret.0))
    }
}

#[cfg(test)]
mod tests {
    use curve25519_dalek::constants::EIGHT_TORSION;
    use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

    use super::*;
    use crate::testing::{Seeded, backends};

    #[test]
    fn every_ladder_agrees_with_dalek_beside_points_of_every_kind() {
        let mut random = Seeded(11);
        let mut odd_points = EIGHT_TORSION.map(|point| point.to_montgomery().0).to_vec();
        // From p − 2 to 2²⁵⁵ − 1, with the unused bit clear and set.
        for (low, high) in (0xeb..=0xff).flat_map(|low| [(low, 0x7f), (low, 0xff)]) {
            let mut point = [0xff; 32];
            (point[0], point[31]) = (low, high);
            odd_points.push(point);
        }
        let mut backends = backends();
        backends.extend(Simd::avx512().map(|simd| Backend(Some(simd.without_ifma()))));

        for (trial, &odd_point) in odd_points.iter().enumerate() {
            let count = 8 - trial % 2 * random.below(8);
            let mut draw = |_| match random.below(8) {
                0 => [[0; 32], [0xff; 32]][random.below(2)],
                _ => random.bytes(32).try_into().unwrap(),
            };
            let scalars: Vec<[u8; 32]> = (0..count).map(&mut draw).collect();
            let mut points: Vec<[u8; 32]> = (0..count).map(&mut draw).collect();
            points[random.below(count)] = odd_point;
            let expected: Vec<_> = (0..count)
                .flat_map(|i| x25519(scalars[i], points[i]))
                .collect();
            let public = x25519(scalars[0], X25519_BASEPOINT_BYTES);

            let [scalars, points] = [&scalars, &points].map(|list| list.iter().collect::<Vec<_>>());
            for &backend in &backends {
                let products = times_each(backend, &scalars, &points);
                assert_eq!(products.flat(), expected, "trial {trial} on {backend}");
                assert_eq!(times_base(backend, scalars[0]), public);
            }
        }
    }
}
