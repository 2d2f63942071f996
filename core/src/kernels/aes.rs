//! AES-256 in counter mode, on the processor's AES instructions or else bit-sliced.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use aes::{Aes256Enc, Block};

/// Fills `out`, whole blocks only, with the encryptions of `first`, `first` + 1, ... (big-endian).
pub(crate) fn keystream(key: &[u8; 32], first: u128, out: &mut [u8]) {
    let (blocks, rest) = Block::slice_as_chunks_mut(out);
    assert!(rest.is_empty());
    for (block, i) in blocks.iter_mut().zip(0..) {
        *block = first.wrapping_add(i).to_be_bytes().into();
    }
    Aes256Enc::new(key.into()).encrypt_blocks(blocks);
}
