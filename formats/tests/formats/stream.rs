use std::io::{self, ErrorKind, Read};

use kemd_formats::stream::{CHUNK_LEN, Opener, Sealer};
use proptest::prelude::*;

const KEY: [u8; 32] = [7; 32];
const SEALED_CHUNK: usize = CHUNK_LEN + 16;

fn seal(plaintext: &[u8], piece: usize) -> Vec<u8> {
    let mut sealer = Sealer::new(&KEY);
    let mut sealed: Vec<_> = plaintext
        .chunks(piece)
        .map(|piece| sealer.seal(piece))
        .collect();
    sealed.push(sealer.finish());
    sealed.concat()
}

fn open(sealed: impl Read) -> io::Result<Vec<u8>> {
    let mut plaintext = Vec::new();
    Opener::new(&KEY, sealed).read_to_end(&mut plaintext)?;
    Ok(plaintext)
}

fn counting(len: usize) -> Vec<u8> {
    (0..len).map(|index| (index % 251) as u8).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn lengths_near_a_chunk_boundary_round_trip(
        chunks in 0..3usize, offset in -1..=1isize, piece in 500..3 * CHUNK_LEN, cut: prop::sample::Index,
    ) {
        let plaintext = counting((chunks * CHUNK_LEN).saturating_add_signed(offset));
        let sealed = seal(&plaintext, piece);
        let tags = plaintext.len().div_ceil(CHUNK_LEN).max(1);
        prop_assert_eq!(sealed.len(), 16 + plaintext.len() + 16 * tags);
        let (front, back) = sealed.split_at(cut.index(sealed.len()));
        prop_assert!(open(front.chain(back)).unwrap() == plaintext);
    }
}

/// Made with Python's cryptography, from the description of the format.
#[test]
fn a_stored_stream_still_opens() {
    let sealed =
        hex::decode("000102030405060708090a0b0c0d0e0f1c62a6a0e5b1dd9cc603228f923b07dd6ce3b8efc20e")
            .unwrap();
    assert_eq!(open(&sealed[..]).unwrap(), b"stored");
}

#[test]
fn one_key_never_gives_the_same_stream_twice() {
    assert_ne!(seal(b"same", 4)[16..], seal(b"same", 4)[16..]);
}

#[test]
fn damage_truncation_reordering_and_trailing_bytes_are_detected() {
    let sealed = seal(&counting(3 * CHUNK_LEN), CHUNK_LEN);
    let (salt, body) = sealed.split_at(16);
    let chunk: Vec<_> = body.chunks(SEALED_CHUNK).collect();
    let mut forgeries = vec![
        [salt, chunk[1], chunk[0], chunk[2]].concat(),
        [salt, chunk[0], chunk[2]].concat(),
        [&sealed[..], b"\n"].concat(),
        [&sealed[..], chunk[2]].concat(),
    ];
    for at in [
        0,
        15,
        16,
        31,
        16 + SEALED_CHUNK,
        17 + SEALED_CHUNK,
        16 + 2 * SEALED_CHUNK,
        sealed.len() - 1,
    ] {
        forgeries.push(sealed[..at].to_vec());
        let mut altered = sealed.clone();
        altered[at] ^= 1;
        forgeries.push(altered);
    }
    for forgery in forgeries {
        let mut opener = Opener::new(&KEY, &forgery[..]);
        for _ in 0..2 {
            let error = opener.read_to_end(&mut Vec::new()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidData);
        }
    }
}
