//! Authenticated encryption of data of any length, in constant memory.
//!
//! This is the STREAM construction, laid out like the payload of an age file. A random 16-byte
//! salt comes first and, with the key, gives a key for this stream alone. Chunks of 64 KiB follow,
//! each sealed by ChaCha20-Poly1305 under a nonce that holds its index and whether it is the last.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use aws_lc_rs::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce};
use aws_lc_rs::{hkdf, rand};
use zeroize::Zeroizing;

/// Encrypts a stream. The output is whatever [`seal`](Self::seal) and [`finish`](Self::finish)
/// return, in order.
pub struct Sealer {
    cipher: ChunkCipher,
    /// The salt, until it has been handed out.
    salt: Option<[u8; SALT_LEN]>,
    /// A full chunk waits here until we know whether it is the last.
    pending: Zeroizing<Vec<u8>>,
}

impl Sealer {
    /// Starts a stream. One key may seal many.
    pub fn new(key: &[u8; 32]) -> Self {
        let mut salt = [0; SALT_LEN];
        rand::fill(&mut salt).expect("AWS-LC aborts rather than fail to give random bytes");
        Self {
            cipher: ChunkCipher::new(key, &salt),
            salt: Some(salt),
            pending: Zeroizing::new(Vec::with_capacity(CHUNK_LEN)),
        }
    }

    /// Takes more plaintext and returns the chunks that are ready, which may be none.
    #[must_use]
    pub fn seal(&mut self, mut plaintext: &[u8]) -> Vec<u8> {
        let ready = (self.pending.len() + plaintext.len()).saturating_sub(1) / CHUNK_LEN;
        let mut output = Vec::with_capacity(ready * (SALT_LEN + SEALED_CHUNK_LEN));
        while !plaintext.is_empty() {
            if self.pending.len() == CHUNK_LEN {
                self.flush(false, &mut output);
            }
            let room = CHUNK_LEN - self.pending.len();
            let (now, later) = plaintext.split_at(room.min(plaintext.len()));
            self.pending.extend_from_slice(now);
            plaintext = later;
        }
        output
    }

    /// Returns the last chunk, without which the stream does not open.
    #[must_use]
    pub fn finish(mut self) -> Vec<u8> {
        let mut output = Vec::new();
        self.flush(true, &mut output);
        output
    }

    fn flush(&mut self, last: bool, output: &mut Vec<u8>) {
        let nonce = self.cipher.next_nonce(last);
        let tag = (self.cipher.key)
            .seal_in_place_separate_tag(nonce, Aad::empty(), &mut self.pending)
            .expect("a chunk is far below the cipher's length limit");
        output.extend(self.salt.take().iter().flatten());
        output.extend_from_slice(&self.pending);
        output.extend_from_slice(tag.as_ref());
        self.pending.clear();
    }
}

/// Decrypts a stream. Damage, truncation, reordering and trailing bytes give an error of the kind
/// [`io::ErrorKind::InvalidData`], and so does every read after it.
///
/// Each byte returned is authentic, but only the end of the stream shows that nothing is missing.
pub struct Opener<R> {
    reader: R,
    state: State,
    /// Room for one sealed chunk and the byte that shows it is not the last.
    buffer: Zeroizing<Vec<u8>>,
    /// How much of `buffer` holds input that has not been opened.
    filled: usize,
    /// The plaintext in `buffer` that has not been read.
    plaintext: Range<usize>,
}

enum State {
    AtSalt(Zeroizing<[u8; 32]>),
    AtChunk(ChunkCipher),
    Finished,
    Failed,
}

impl<R: Read> Opener<R> {
    /// Opens the stream that `reader` holds, up to its end.
    pub fn new(key: &[u8; 32], reader: R) -> Self {
        Self {
            reader,
            state: State::AtSalt(Zeroizing::new(*key)),
            buffer: Zeroizing::new(vec![0; SEALED_CHUNK_LEN + 1]),
            filled: 0,
            plaintext: 0..0,
        }
    }

    fn advance(&mut self) -> io::Result<()> {
        self.fill(match self.state {
            State::AtSalt(_) => SALT_LEN,
            _ => SEALED_CHUNK_LEN + 1,
        })?;
        self.state = match std::mem::replace(&mut self.state, State::Failed) {
            State::AtSalt(key) if self.filled == SALT_LEN => {
                self.filled = 0;
                State::AtChunk(ChunkCipher::new(&key, &self.buffer[..SALT_LEN]))
            }
            State::AtChunk(cipher) => self.open_chunk(cipher),
            _ => State::Failed,
        };
        Ok(())
    }

    fn open_chunk(&mut self, mut cipher: ChunkCipher) -> State {
        let last = self.filled <= SEALED_CHUNK_LEN;
        let chunk = &mut self.buffer[..self.filled.min(SEALED_CHUNK_LEN)];
        let nonce = cipher.next_nonce(last);
        let Ok(plaintext) = cipher.key.open_in_place(nonce, Aad::empty(), chunk) else {
            return State::Failed;
        };
        self.plaintext = 0..plaintext.len();
        if last {
            State::Finished
        } else {
            State::AtChunk(cipher)
        }
    }

    /// Reads until `buffer` holds `len` bytes or the input ends. An error loses nothing.
    fn fill(&mut self, len: usize) -> io::Result<()> {
        if self.filled > SEALED_CHUNK_LEN {
            self.buffer[0] = self.buffer[SEALED_CHUNK_LEN];
            self.filled = 1;
        }
        while self.filled < len {
            match self.reader.read(&mut self.buffer[self.filled..len]) {
                Ok(0) => break,
                Ok(read) => self.filled += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl<R: Read> BufRead for Opener<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.plaintext.is_empty() {
            match self.state {
                State::Finished => break,
                State::Failed => return Err(io::Error::new(io::ErrorKind::InvalidData, DAMAGED)),
                State::AtSalt(_) | State::AtChunk(_) => self.advance()?,
            }
        }
        Ok(&self.buffer[self.plaintext.clone()])
    }

    fn consume(&mut self, amount: usize) {
        self.plaintext.start += amount.min(self.plaintext.len());
    }
}

impl<R: Read> Read for Opener<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(output)?;
        self.consume(read);
        Ok(read)
    }
}

struct ChunkCipher {
    key: LessSafeKey,
    index: u64,
}

impl ChunkCipher {
    fn new(key: &[u8; 32], salt: &[u8]) -> Self {
        let secret = hkdf::Salt::new(hkdf::HKDF_SHA256, salt).extract(key);
        let key = secret
            .expand(&[b"payload"], &CHACHA20_POLY1305)
            .expect("one key is far below HKDF's length limit");
        Self {
            key: LessSafeKey::new(key.into()),
            index: 0,
        }
    }

    fn next_nonce(&mut self, last: bool) -> Nonce {
        let mut nonce = [0; 12];
        nonce[3..11].copy_from_slice(&self.index.to_be_bytes());
        nonce[11] = last.into();
        self.index += 1;
        Nonce::assume_unique_for_key(nonce)
    }
}

/// The plaintext in every chunk but the last, in bytes.
pub const CHUNK_LEN: usize = 64 << 10;
const SEALED_CHUNK_LEN: usize = CHUNK_LEN + 16;
const SALT_LEN: usize = 16;
const DAMAGED: &str = "the encrypted data is altered, cut short, or sealed under another key";
