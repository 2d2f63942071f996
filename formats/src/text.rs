//! Files as people save them: with a byte order mark, CRLF, stray spaces or wrapped lines.
//!
//! Secrets pass through here. Digits are decoded in constant time, so timing shows only the
//! layout (encoding, white space, padding) or, for raw bytes, where they stop looking like text.
//! Buffers are sized once and wiped on drop.

use base64ct::{Base64, Base64Unpadded, Encoding};
use encoding_rs::DecoderResult;
use zeroize::Zeroizing;

use crate::Error;

/// Decodes UTF-8, or UTF-16 with a byte order mark. Drops the mark and ends every line with LF.
pub fn decode_text(input: &[u8]) -> Result<Zeroizing<String>, Error> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let room = decoder.max_utf8_buffer_length_without_replacement(input.len());
    let mut text = Zeroizing::new(String::with_capacity(room.ok_or(Error::NotText)?));
    let (outcome, _) = decoder.decode_to_string_without_replacement(input, &mut text, true);
    if outcome != DecoderResult::InputEmpty {
        return Err(Error::NotText);
    }
    let mut clean = Zeroizing::new(String::with_capacity(text.len()));
    let mut after_cr = false;
    for c in text.trim_start_matches(BOM).chars() {
        match c {
            '\r' => clean.push('\n'),
            '\n' if after_cr => {}
            _ => clean.push(c),
        }
        after_cr = c == '\r';
    }
    Ok(clean)
}

/// Decodes base64 in either alphabet, padded or not, wrapped or not.
pub fn decode_base64(text: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    let mut digits = without(text, is_blank);
    let padding = digits.iter().rev().take(2).take_while(|&&c| c == b'=');
    let len = digits.len() - padding.count();
    let digits = &mut digits[..len];
    for digit in digits.iter_mut() {
        *digit = replace(replace(*digit, b'-', b'+'), b'_', b'/');
    }
    let mut bytes = Zeroizing::new(vec![0; len * 3 / 4]);
    Base64Unpadded::decode(digits, &mut bytes).or(Err(Error::Base64))?;
    Ok(bytes)
}

/// Decodes a value saved as raw bytes, hex or base64, with or without a trailing newline.
///
/// The result has one of `expected_lens`, or any length if that list is empty. Input that reads
/// as hex is never taken for base64, nor text for raw bytes: half a key in hex would otherwise
/// pass as a whole one.
pub fn decode_binary(input: &[u8], expected_lens: &[usize]) -> Result<Zeroizing<Vec<u8>>, Error> {
    let fits = |len: usize| expected_lens.is_empty() || expected_lens.contains(&len);
    let raw = [&b""[..], b"\n", b"\r\n"]
        .into_iter()
        .filter_map(|newline| input.strip_suffix(newline))
        .find(|raw| fits(raw.len()))
        .unwrap_or(input);

    let text = decode_text(input).ok();
    let text = text.as_ref().map(|text| text.as_str());
    let mut readings = [
        ("hex", text.and_then(decode_hex)),
        ("base64", text.and_then(|text| decode_base64(text).ok())),
    ]
    .into_iter()
    .filter_map(|(encoding, bytes)| Some((encoding, bytes?)))
    .chain(std::iter::once((RAW, Zeroizing::new(raw.to_vec()))));

    let (likely, bytes) = readings.next().expect("the raw reading always exists");
    if likely == RAW && text.is_some_and(is_printable) {
        return Err(Error::NotEncoded);
    }
    if fits(bytes.len()) {
        return Ok(bytes);
    }
    Err(match readings.find(|(_, other)| fits(other.len())) {
        Some((unlikely, other)) => Error::Ambiguous {
            likely,
            found: bytes.len(),
            unlikely,
            expected: other.len(),
        },
        None => Error::Length {
            expected: expected_lens.to_vec(),
            found: bytes.len(),
            encoding: likely,
        },
    })
}

/// One block of a PEM file.
#[non_exhaustive]
pub struct PemBlock {
    /// What follows `BEGIN`, in upper case: `PRIVATE KEY`, `CERTIFICATE`.
    pub label: String,
    /// The decoded contents.
    pub contents: Zeroizing<Vec<u8>>,
}

/// Finds every PEM block, in order, whatever text surrounds it and however it is indented or
/// wrapped. Text without a block gives an empty list.
pub fn pem_blocks(input: &[u8]) -> Result<Vec<PemBlock>, Error> {
    let text = decode_text(input)?;
    let mut rest = text.as_str();
    let mut blocks = Vec::new();
    while let Some((_, block)) = rest.split_once("-----BEGIN") {
        let (label, block) = split_label(block)?;
        let (body, end) = block
            .split_once("-----END")
            .ok_or(Error::Pem("a block has no END line; is it cut short?"))?;
        let (end_label, after) = split_label(end)?;
        if label != end_label {
            return Err(Error::Pem("a block's BEGIN and END lines do not match"));
        }
        let contents = decode_base64(body).or(Err(Error::Pem(
            "a block is not plain base64; it is damaged, or encrypted with a passphrase",
        )))?;
        blocks.push(PemBlock { label, contents });
        rest = after;
    }
    Ok(blocks)
}

/// The blocks of [`pem_blocks`] whose label ends with `kind`, but for encrypted ones.
pub fn pem_blocks_of(input: &[u8], kind: &str) -> Result<Vec<PemBlock>, Error> {
    let mut blocks = pem_blocks(input)?;
    blocks.retain(|block| block.label.ends_with(kind) && !block.label.starts_with("ENCRYPTED"));
    Ok(blocks)
}

/// Writes one PEM block, in the strict form of RFC 7468.
pub fn encode_pem(label: &str, contents: &[u8]) -> Zeroizing<String> {
    let capacity = 2 * label.len() + 32 + contents.len().div_ceil(48) * 65;
    let mut pem = Zeroizing::new(String::with_capacity(capacity));
    pem.extend(["-----BEGIN ", label, "-----\n"]);
    for line in contents.chunks(48) {
        pem.extend([Zeroizing::new(Base64::encode_string(line)).as_str(), "\n"]);
    }
    pem.extend(["-----END ", label, "-----\n"]);
    pem
}

/// Whether two spellings are one name: case, white space and punctuation do not count.
#[doc(hidden)]
pub fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let letters = name.chars().filter(|c| c.is_alphanumeric());
        letters.map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// Decodes hex in either case, with white space or colons anywhere and an optional `0x`.
pub(crate) fn decode_hex(text: &str) -> Option<Zeroizing<Vec<u8>>> {
    let digits = without(text, |c| is_blank(c) || c == ':');
    // The second character comes first: a test of the first would branch on a digit.
    let prefixed = matches!(digits.get(1), Some(b'x' | b'X')) && digits[0] == b'0';
    let digits = &digits[if prefixed { 2 } else { 0 }..];
    let mut bytes = Zeroizing::new(vec![0; digits.len() / 2]);
    base16ct::mixed::decode(digits, &mut bytes).ok()?;
    Some(bytes)
}

fn split_label(text: &str) -> Result<(String, &str), Error> {
    text.split_once("-----")
        .filter(|(label, _)| label.len() <= 64 && !label.contains(char::is_control))
        .map(|(label, rest)| (label.trim().to_ascii_uppercase(), rest))
        .ok_or(Error::Pem("a BEGIN or END line lacks its closing dashes"))
}

fn without(text: &str, unwanted: impl Fn(char) -> bool) -> Zeroizing<Vec<u8>> {
    let mut kept = Zeroizing::new(Vec::with_capacity(text.len()));
    for piece in text.split(unwanted) {
        kept.extend_from_slice(piece.as_bytes());
    }
    kept
}

/// Of random 32-byte values, about one in 2^44 is.
fn is_printable(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_graphic() || is_blank(c))
}

/// Every hex and base64 digit is graphic, so all of them take the same branch.
fn is_blank(c: char) -> bool {
    !c.is_ascii_graphic() && (c.is_whitespace() || c == BOM || c == ZERO_WIDTH_SPACE)
}

/// `to` if `byte` is `from`, and otherwise `byte`, without a branch.
fn replace(byte: u8, from: u8, to: u8) -> u8 {
    let [mask, _] = u16::from(byte ^ from).wrapping_sub(1).to_be_bytes();
    byte ^ (std::hint::black_box(mask) & (from ^ to))
}

const RAW: &str = "raw bytes";
const BOM: char = '\u{feff}';
const ZERO_WIDTH_SPACE: char = '\u{200b}';
