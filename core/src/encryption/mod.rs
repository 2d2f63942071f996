//! The papers' public-key encryption schemes, for research. To protect data, prefer a KEM with HPKE.
//!
//! [`cca`] has Lizard.CCA and RLizard.CCA, and [`danger_cpa`] the schemes that are unsafe against
//! chosen ciphertexts. Each kind has key types of its own, and an encoded key starts with a line
//! that names its kind and parameter set, so no key can be used as another. `docs/library.md` gives
//! the byte formats.

pub mod cca;
pub mod danger_cpa;

use std::fmt;
use std::marker::PhantomData;

use zeroize::Zeroizing;

use crate::buffer::Rows;
use crate::kem::{AnyKem, Prepared};
use crate::schemes::lizard::{Lattice, Lizard};
use crate::{Algorithm, Backend, Error, Random, ct};

/// A parameter set of one `Kind` of encryption.
pub struct Parameters<Kind> {
    kind: &'static str,
    name: &'static str,
    scheme: &'static dyn Pke,
    public_key_len: usize,
    private_key_len: usize,
    marker: PhantomData<Kind>,
}

impl<Kind> Parameters<Kind> {
    /// The length of every message, in bytes.
    pub fn message_len(self) -> usize {
        self.scheme.message_len()
    }

    /// The length of every ciphertext, in bytes.
    pub fn ciphertext_len(self) -> usize {
        self.scheme.ciphertext_len()
    }

    /// A set whose keys have the layout of a KEM's.
    fn like(kind: &'static str, algorithm: Algorithm, scheme: &'static dyn Pke) -> Self {
        let info = algorithm.info();
        let (public_key_len, private_key_len) = (info.public_key_len, info.private_key_len);
        Self {
            kind,
            name: algorithm.name(),
            scheme,
            public_key_len,
            private_key_len,
            marker: PhantomData,
        }
    }

    /// A set whose keys are those of `keys`.
    fn of_lizard(
        kind: &'static str,
        name: &'static str,
        keys: &Lizard<impl Lattice>,
        scheme: &'static dyn Pke,
    ) -> Self {
        let public_key_len = keys.lattice.public_key_len();
        let private_key_len = keys.lattice.secret_key_len() + public_key_len;
        Self {
            kind,
            name,
            scheme,
            public_key_len,
            private_key_len,
            marker: PhantomData,
        }
    }

    fn header(self) -> Vec<u8> {
        format!("kemd-pke-1 {} {}\n", self.kind, self.name).into_bytes()
    }

    fn check(self, what: &'static str, expected: usize, bytes: &[u8]) -> Result<(), Error> {
        Error::check_length(self.name, what, expected, bytes)
    }
}

impl<Kind> Clone for Parameters<Kind> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Kind> Copy for Parameters<Kind> {}

impl<Kind> fmt::Debug for Parameters<Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}

/// A private key for one `Kind` of encryption. Wiped on drop.
pub struct DecryptionKey<Kind> {
    parameters: Parameters<Kind>,
    backend: Backend,
    stored: Zeroizing<Vec<u8>>,
    prepared: Box<dyn Prepared>,
}

impl<Kind> DecryptionKey<Kind> {
    /// Generates a key pair.
    pub fn generate(
        parameters: Parameters<Kind>,
        backend: Backend,
        random: &mut dyn Random,
    ) -> Result<Self, Error> {
        let mut stored = parameters.scheme.keys().generate(backend, random)?;
        // Public: it is the public key.
        ct::declassify(&mut stored[parameters.private_key_len - parameters.public_key_len..]);
        Self::prepare(parameters, backend, stored)
    }

    /// Loads the output of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(
        parameters: Parameters<Kind>,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let bytes = bytes
            .strip_prefix(&parameters.header()[..])
            .ok_or(Error::MalformedPrivateKey(WRONG_HEADER))?;
        parameters.check("private key", parameters.private_key_len, bytes)?;
        Self::prepare(parameters, backend, Zeroizing::new(bytes.to_vec()))
    }

    /// The encoded key pair.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        Zeroizing::new([&self.parameters.header()[..], &self.stored].concat())
    }

    /// The encoded public key.
    pub fn public_key(&self) -> Vec<u8> {
        let public_key = &self.stored[self.stored.len() - self.parameters.public_key_len..];
        [&self.parameters.header(), public_key].concat()
    }

    /// Recovers a message. Only [`cca`] notices a forgery, and answers [`Error::Decryption`].
    pub fn decrypt(&self, ciphertext: &[u8]) -> Result<Zeroizing<Vec<u8>>, Error> {
        let message = self
            .parameters
            .scheme
            .decode(self.backend, self.noisy_word(ciphertext)?);
        Ok(Zeroizing::new(message[0].to_vec()))
    }

    fn noisy_word(&self, ciphertext: &[u8]) -> Result<Rows, Error> {
        self.parameters
            .check("ciphertext", self.parameters.ciphertext_len(), ciphertext)?;
        self.parameters
            .scheme
            .decrypt(self.backend, &*self.prepared, ciphertext)
    }

    fn prepare(
        parameters: Parameters<Kind>,
        backend: Backend,
        stored: Zeroizing<Vec<u8>>,
    ) -> Result<Self, Error> {
        let (prepared, _) = parameters.scheme.keys().load_private(backend, &stored)?;
        Ok(Self {
            parameters,
            backend,
            stored,
            prepared,
        })
    }
}

/// A public key for one `Kind` of encryption.
pub struct EncryptionKey<Kind> {
    parameters: Parameters<Kind>,
    backend: Backend,
    prepared: Box<dyn Prepared>,
}

impl<Kind> EncryptionKey<Kind> {
    /// Loads the output of [`DecryptionKey::public_key`].
    pub fn from_bytes(
        parameters: Parameters<Kind>,
        backend: Backend,
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let bytes = bytes
            .strip_prefix(&parameters.header()[..])
            .ok_or(Error::MalformedPublicKey(WRONG_HEADER))?;
        parameters.check("public key", parameters.public_key_len, bytes)?;
        Ok(Self {
            parameters,
            backend,
            prepared: parameters.scheme.keys().load_public(backend, bytes)?,
        })
    }

    /// Encrypts a message of exactly [`Parameters::message_len`] bytes.
    pub fn encrypt(&self, message: &[u8], random: &mut dyn Random) -> Result<Vec<u8>, Error> {
        self.parameters
            .check("message", self.parameters.message_len(), message)?;
        let scheme = self.parameters.scheme;
        let word = scheme.encode(self.backend, Rows::copy_of(&[message]));
        scheme.encrypt(self.backend, &*self.prepared, &word, random)
    }
}

/// An encryption scheme, with its error correction apart. Callers have checked every length.
trait Pke: Sync {
    /// What generates and loads this scheme's keys.
    fn keys(&self) -> &dyn AnyKem;
    fn message_len(&self) -> usize;
    fn ciphertext_len(&self) -> usize;
    fn encrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        word: &Rows,
        random: &mut dyn Random,
    ) -> Result<Vec<u8>, Error>;
    fn decrypt(
        &self,
        backend: Backend,
        key: &dyn Prepared,
        ciphertext: &[u8],
    ) -> Result<Rows, Error>;

    fn encode(&self, _: Backend, message: Rows) -> Rows {
        message
    }

    fn decode(&self, _: Backend, word: Rows) -> Rows {
        word
    }

    /// Makes a key decrypt without its centring offset, if it has one.
    fn uncentre(&self, _: &mut dyn Prepared) {}
}

const WRONG_HEADER: &str = "its first line does not name this kind of encryption and parameter set";
