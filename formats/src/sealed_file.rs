//! Files and pipes of any size, sealed under a data key that only the service can unwrap.
//!
//! | Bytes | Field |
//! |---|---|
//! | 4 | `KEMF` |
//! | 1 | format version, 1 |
//! | 4, n | big-endian length of the envelope, an [`Envelope`] around a random 32-byte data key |
//! | the rest | a [`stream`](crate::stream) under the data key |
//!
//! The body does not depend on the envelope. To move a file to another key version, write a header
//! with the rewrapped envelope and copy the body as it is.

use std::io::{self, Read, Write};

use aws_lc_rs::rand;
use zeroize::Zeroizing;

use crate::stream::{CHUNK_LEN, Opener, Sealer};
use crate::{Envelope, OpenError};

/// The first bytes of every sealed file.
pub const MAGIC: [u8; 4] = *b"KEMF";

/// The key of one file's body, or of many [rows](crate::row). It is wiped on drop.
pub struct DataKey(Zeroizing<[u8; 32]>);

impl DataKey {
    /// A fresh random key.
    pub fn generate() -> Self {
        let mut key = Zeroizing::new([0; 32]);
        rand::fill(&mut *key).expect("AWS-LC aborts rather than fail to give random bytes");
        Self(key)
    }

    /// The key that a file's envelope opened to.
    pub fn from_plaintext(plaintext: &[u8]) -> Result<Self, OpenError> {
        let key = plaintext.try_into().or(Err(OpenError))?;
        Ok(Self(Zeroizing::new(key)))
    }

    /// What to seal in the file's envelope.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// Encrypts all of `input` as a file's body.
    pub fn seal_body(&self, mut input: impl Read, mut output: impl Write) -> io::Result<()> {
        let mut sealer = Sealer::new(&self.0);
        let mut buffer = Zeroizing::new(vec![0; CHUNK_LEN]);
        loop {
            match input.read(&mut buffer) {
                Ok(0) => return output.write_all(&sealer.finish()),
                Ok(read) => output.write_all(&sealer.seal(&buffer[..read]))?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Decrypts the body that follows [`read_header`].
    pub fn open_body<R: Read>(&self, input: R) -> Opener<R> {
        Opener::new(&self.0, input)
    }
}

/// The associated data of a file's envelope, given the user's context, which may be empty.
/// Its prefix keeps an ordinary envelope from being taken for a data key's.
pub fn envelope_aad(context: &[u8]) -> Vec<u8> {
    [&MAGIC[..], &[FORMAT_VERSION], context].concat()
}

/// Writes everything that comes before the body.
pub fn write_header(envelope: &Envelope, mut output: impl Write) -> io::Result<()> {
    let envelope = envelope.to_bytes();
    let len = u32::try_from(envelope.len()).ok();
    let len = len.filter(|&len| len <= MAX_ENVELOPE_LEN).ok_or_else(|| {
        io::Error::new(
            io::ErrorKind::InvalidInput,
            "not the envelope of a data key",
        )
    })?;
    output.write_all(&[&MAGIC[..], &[FORMAT_VERSION], &len.to_be_bytes(), &envelope].concat())
}

/// Reads up to the start of the body. Bad input is an [`io::ErrorKind::InvalidData`] error.
pub fn read_header(mut input: impl Read) -> io::Result<Envelope> {
    let mut read = |buffer: &mut [u8]| {
        input
            .read_exact(buffer)
            .map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => invalid("not a sealed file: it is too short"),
                _ => error,
            })
    };
    let mut prefix = [0; 9];
    read(&mut prefix)?;
    let [magic @ .., version, a, b, c, d] = prefix;
    if magic != MAGIC {
        return Err(invalid("not a sealed file: it does not start with KEMF"));
    }
    if version != FORMAT_VERSION {
        return Err(invalid("the file's format is unknown to this release"));
    }
    let len = u32::from_be_bytes([a, b, c, d]);
    if len > MAX_ENVELOPE_LEN {
        return Err(invalid("the sealed file's header is damaged"));
    }
    let mut envelope = vec![0; len as usize];
    read(&mut envelope)?;
    Envelope::parse(&envelope).map_err(invalid)
}

fn invalid(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}

const FORMAT_VERSION: u8 = 1;
/// Far above the largest KEM ciphertext.
const MAX_ENVELOPE_LEN: u32 = 1 << 20;
