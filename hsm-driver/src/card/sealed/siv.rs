//! Wrapping as the card does it: synthetic-IV mode over KMAC256 (SP 800-185).
//!
//! ```text
//! tag  = KMAC(key, header ‖ secret, "kemd KIND tag")
//! body = secret ⊕ KMAC(key, tag, "kemd KIND pad")
//! ```

use aws_lc_rs::constant_time;
use cshake::CShake256;
use cshake::digest::{ExtendableOutput, Update};
use zeroize::Zeroizing;

/// The tag, followed by the body.
pub(super) fn wrap(key: &[u8], kind: &str, header: &[u8], secret: &[u8]) -> Vec<u8> {
    let tag = kmac(key, &format!("{kind} tag"), &[header, secret], TAG_LEN);
    [&tag[..], &pad(key, kind, &tag, secret)].concat()
}

pub(super) fn unwrap(
    key: &[u8],
    kind: &str,
    header: &[u8],
    wrapped: &[u8],
) -> Option<Zeroizing<Vec<u8>>> {
    let (tag, body) = wrapped.split_at_checked(TAG_LEN)?;
    let secret = pad(key, kind, tag, body);
    let expected = kmac(key, &format!("{kind} tag"), &[header, &secret], TAG_LEN);
    constant_time::verify_slices_are_equal(&expected, tag).ok()?;
    Some(secret)
}

/// KMAC256 under `"key" ‖ key`, which on the card brings a 32-byte key to the start of a word.
pub(super) fn kmac(key: &[u8], purpose: &str, parts: &[&[u8]], len: usize) -> Zeroizing<Vec<u8>> {
    // left_encode of the rate in bytes, and of the key's 280 bits.
    const KEY_PREFIX: &[u8] = b"\x01\x88\x02\x01\x18key";
    assert_eq!(key.len(), 32);

    let custom = format!("kemd {purpose}");
    let mut sponge = CShake256::new_with_function_name(b"KMAC", custom.as_bytes());
    let key_block = [KEY_PREFIX, key, &[0; 136 - KEY_PREFIX.len() - 32]];
    for part in key_block.iter().chain(parts) {
        sponge.update(part);
    }
    let bits = (8 * len).to_be_bytes();
    let bits = &bits[(8 * len).leading_zeros() as usize / 8..];
    sponge.update(bits);
    sponge.update(&[bits.len() as u8]);

    let mut output = Zeroizing::new(vec![0; len]);
    sponge.finalize_xof_into(&mut output);
    output
}

fn pad(key: &[u8], kind: &str, tag: &[u8], text: &[u8]) -> Zeroizing<Vec<u8>> {
    let mut padded = kmac(key, &format!("{kind} pad"), &[tag], text.len());
    (padded.iter_mut().zip(text)).for_each(|(pad, byte)| *pad ^= byte);
    padded
}

const TAG_LEN: usize = 32;

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected bytes are from PyCryptodome's KMAC256.
    #[test]
    fn it_is_the_standard_kmac() {
        let mac = |len| hex::encode(kmac(&[7; 32], "test", &[b"one", b"two"], len));
        assert_eq!(mac(16), "9ac462d27e9047467aa500ca2439b984");
        assert_eq!(
            mac(32),
            "3507b82dd761cc64653382f1c75d2f1ee3b19c1c3aa4d1f20b3175a36beb3166"
        );
    }

    #[test]
    fn only_what_was_wrapped_unwraps() {
        let wrapped = wrap(&[1; 32], "blob", b"header", &[9; 64]);
        assert_eq!(
            *unwrap(&[1; 32], "blob", b"header", &wrapped).unwrap(),
            [9; 64]
        );
        assert!(unwrap(&[2; 32], "blob", b"header", &wrapped).is_none());
        assert!(unwrap(&[1; 32], "ticket", b"header", &wrapped).is_none());
        assert!(unwrap(&[1; 32], "blob", b"Header", &wrapped).is_none());
        for index in 0..wrapped.len() {
            let mut altered = wrapped.clone();
            altered[index] ^= 1;
            assert!(unwrap(&[1; 32], "blob", b"header", &altered).is_none());
        }
    }
}
