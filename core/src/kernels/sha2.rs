//! SHA-256 and SHA-512 over a group of messages of one length, each given as the parts to be joined.
//! Groups too small to pay for vector lanes go to the `sha2` crate.

use sha2::{Digest, Sha256, Sha512};

use super::lanes::{batch, join, joined_len, runs};
use crate::Backend;
use crate::buffer::{Rows, wipe};

pub(crate) fn sha256<'a, const P: usize>(
    backend: Backend,
    count: usize,
    message: impl Fn(usize) -> [&'a [u8]; P],
) -> Rows {
    let mut out = Rows::new(count, 32);
    match backend.0 {
        Some(simd) if count >= fewest_for_sha256_lanes() => {
            let padded = pad(64, count, message);
            runs(count, 8).for_each(|rows| simd.sha256_x8(batch(&padded, &mut out, rows)));
        }
        _ => {
            for i in 0..count {
                let hasher = message(i).iter().fold(Sha256::new(), Sha256::chain_update);
                hasher.finalize_into((&mut out[i]).try_into().expect("rows have 32 bytes"));
            }
        }
    }
    out
}

/// The first `len` bytes, a multiple of eight, of the SHA-512 state after each of `count` messages,
/// with each word written little-endian where the standard has it big-endian.
pub(crate) fn sha512_little_endian<'a, const P: usize>(
    backend: Backend,
    count: usize,
    len: usize,
    message: impl Fn(usize) -> [&'a [u8]; P],
) -> Rows {
    let mut out = Rows::with_margin(count, len, 64 - len);
    match backend.0 {
        Some(simd) if count > 2 => {
            let padded = pad(128, count, message);
            for rows in runs(count, simd.lanes()) {
                match rows.len() {
                    ..=4 => simd.sha512_x4(batch(&padded, &mut out, rows)),
                    _ => simd.sha512(batch(&padded, &mut out, rows)),
                }
            }
        }
        _ => {
            for i in 0..count {
                let hasher = message(i).iter().fold(Sha512::new(), Sha512::chain_update);
                let mut digest = hasher.finalize();
                digest.chunks_mut(8).for_each(<[u8]>::reverse);
                out[i].copy_from_slice(&digest[..len]);
                wipe(&mut digest);
            }
        }
    }
    out
}

/// FIPS 180-4, 5.1. The length takes the last eighth of a block.
#[inline]
fn pad<'a, const P: usize>(
    block: usize,
    count: usize,
    message: impl Fn(usize) -> [&'a [u8]; P],
) -> Rows {
    let len = joined_len(&message(0));
    let padded_len = (len + block / 8 + block) & !(block - 1);
    Rows::build(count, padded_len, |i, row| {
        join(message(i), row);
        row[len] = 0x80;
        row[padded_len - 8..].copy_from_slice(&(8 * len as u64).to_be_bytes());
    })
}

/// The processor's own SHA-256 instructions, if it has them, keep up with all but full lanes.
fn fewest_for_sha256_lanes() -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("sha") {
        return 8;
    }
    2
}
