//! age's post-quantum recipients and identities: an X-Wing public key or seed, in Bech32.
//!
//! The `bech32` crate indexes tables by its input, which here may be a private key.

use std::hint::black_box;

use zeroize::Zeroizing;

use super::key_file;
use crate::Error;

pub(super) fn encode_recipient(public_key: &[u8]) -> Vec<u8> {
    let mut digits = regroup(public_key, 8, 5, (public_key.len() * 8).div_ceil(5));
    let len = digits.len();
    digits.resize(len + CHECKSUM_LEN, 0);
    let checksum = residue(RECIPIENT, &digits) ^ 1;
    for (place, digit) in digits[len..].iter_mut().rev().enumerate() {
        *digit = (checksum >> (5 * place)) as u8 & 31;
    }
    let letters = digits.iter().map(|&digit| ALPHABET[usize::from(digit)]);
    RECIPIENT
        .bytes()
        .chain(*b"1")
        .chain(letters)
        .chain(*b"\n")
        .collect()
}

/// `None` if `text` is not a file of age's.
pub(super) fn decode_recipient(text: &str) -> Option<Result<Zeroizing<Vec<u8>>, Error>> {
    only_key(text, RECIPIENT, "recipient")
}

/// `None` if `text` is not a file of age's.
pub(super) fn decode_identity(text: &str) -> Option<Result<Zeroizing<Vec<u8>>, Error>> {
    only_key(text, IDENTITY, "identity")
}

fn only_key(text: &str, prefix: &str, what: &str) -> Option<Result<Zeroizing<Vec<u8>>, Error>> {
    let lines = text.lines().map(str::trim);
    let mut keys = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let key = keys.next()?;
    // Base64 can start with "age1" too, but never has a dash beside it or only one letter case.
    let is_ages = after(key, "age-secret-key-").is_some()
        || after(key, "age-plugin-").is_some()
        || (key.starts_with("age1") && !key.contains(|c: char| c.is_ascii_uppercase()));
    let digits = after(key, prefix).and_then(|rest| rest.strip_prefix('1'));
    Some(match digits {
        None if !is_ages => return None,
        None => Err(key_file(format!(
            "it is from age, but not a post-quantum {what}, which `age-keygen -pq` makes"
        ))),
        Some(_) if keys.next().is_some() => Err(key_file(format!(
            "it has more than one line of keys; keep one {what}, on one line"
        ))),
        Some(digits) => decode(prefix, digits)
            .ok_or_else(|| key_file(format!("its age {what} is cut short or mistyped"))),
    })
}

fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

fn decode(prefix: &str, text: &str) -> Option<Zeroizing<Vec<u8>>> {
    let digits = Zeroizing::new(Vec::from_iter(text.bytes().map(digit_of)));
    let len = digits.len().checked_sub(CHECKSUM_LEN)?;
    let all_bits = digits.iter().fold(0, |bits, digit| bits | digit);
    (all_bits < 32 && residue(prefix, &digits) == 1)
        .then(|| regroup(&digits[..len], 5, 8, len * 5 / 8))
}

/// 255 for a byte outside the alphabet. It looks at every letter, and branches on none.
fn digit_of(byte: u8) -> u8 {
    let mask_if = |letter: u8| (u16::from(byte ^ letter).wrapping_sub(1) >> 8) as u8;
    !(0u8..).zip(ALPHABET).fold(0, |found, (digit, &letter)| {
        found | (!digit & black_box(mask_if(letter) | mask_if(letter.to_ascii_uppercase())))
    })
}

/// The first `len` groups of `to` bits in groups of `from`, padded with zeros.
fn regroup(groups: &[u8], from: usize, to: usize, len: usize) -> Zeroizing<Vec<u8>> {
    let bit = |at: usize| {
        groups
            .get(at / from)
            .map_or(0, |group| group >> (from - 1 - at % from) & 1)
    };
    let group =
        |index: usize| (index * to..(index + 1) * to).fold(0, |group, at| group << 1 | bit(at));
    Zeroizing::new((0..len).map(group).collect())
}

/// BIP 173's checksum, without its limit on length. It is 1 for a whole string.
fn residue(prefix: &str, digits: &[u8]) -> u32 {
    let (high, low) = (
        prefix.bytes().map(|c| c >> 5),
        prefix.bytes().map(|c| c & 31),
    );
    let digits = high.chain([0]).chain(low).chain(digits.iter().copied());
    digits.fold(1, |state, digit| {
        let shifted = (state & 0x1ff_ffff) << 5 ^ u32::from(digit);
        (25..).zip(GENERATOR).fold(shifted, |sum, (bit, term)| {
            sum ^ (term & black_box((state >> bit & 1u32).wrapping_neg()))
        })
    })
}

const RECIPIENT: &str = "age1pq";
const IDENTITY: &str = "age-secret-key-pq-";
const ALPHABET: &[u8; 32] = b"qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const GENERATOR: [u32; 5] = [
    0x3b6a_57b2,
    0x2650_8e6d,
    0x1ea1_19fa,
    0x3d42_33dd,
    0x2a14_62b3,
];
const CHECKSUM_LEN: usize = 6;
