//! The offline key that opens backups, and the keys of one backup.
//!
//! Anyone can encrypt to a public key, so a public key alone would let anyone forge a backup. The
//! [`BackupRecipient`] therefore also holds an origin secret, which goes into every backup's keys. It
//! cannot open a backup, but whoever learns it can forge one.
//!
//! ```text
//! header = "KEMDBKUP" ‖ format (1) ‖ recovery key id (8) ‖ X-Wing ciphertext (1120)
//! keys   = HKDF-SHA256(X-Wing secret ‖ origin secret, label ‖ header)
//! ```

use aws_lc_rs::digest;
use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, SharedSecret, SystemRandom,
};
use kemd_formats::text;
use zeroize::Zeroizing;

use crate::master_key::{SECRET_LEN, derive, random_secret};
use crate::{Error, MasterKey};

/// The length of the header that starts a backup.
pub const BACKUP_HEADER_LEN: usize = MAGIC.len() + 1 + ID_LEN + CIPHERTEXT_LEN;

/// The secret that opens backups. It is kept offline, apart from the master key.
pub struct RecoveryKey {
    seed: Zeroizing<[u8; SECRET_LEN]>,
}

impl RecoveryKey {
    /// Makes a new key.
    pub fn generate() -> Result<Self, Error> {
        Ok(Self {
            seed: random_secret()?,
        })
    }

    /// Reads what [`to_pem`](Self::to_pem) wrote.
    pub fn from_pem(file: &[u8]) -> Result<Self, Error> {
        let seed = decode_pem(file, KEY_LABEL)?;
        let seed = seed
            .as_slice()
            .try_into()
            .map_err(|_| Error::Damaged("the recovery key has the wrong length"))?;
        Ok(Self {
            seed: Zeroizing::new(seed),
        })
    }

    /// The key as a file.
    pub fn to_pem(&self) -> Zeroizing<String> {
        encode_pem(KEY_LABEL, &[&*self.seed])
    }

    /// What a server needs to write backups for this key.
    pub fn recipient(&self) -> Result<BackupRecipient, Error> {
        BackupRecipient::new(self.origin(), self.private_key()?.public_key())
    }

    /// The keys of the backup that starts with `header`. If the header was altered or forged, they
    /// open nothing.
    pub fn open_backup(&self, header: &[u8; BACKUP_HEADER_LEN]) -> Result<BackupKeys, Error> {
        let Some([format, rest @ ..]) = header.strip_prefix(MAGIC) else {
            return Err(Error::Damaged("the file is not a kemd backup"));
        };
        check_format(*format, "backup")?;
        let (id, ciphertext) = rest.split_at(ID_LEN);
        let key = self.private_key()?;
        if id != key_id(key.public_key()) {
            return Err(Error::Damaged(
                "the backup was made for another recovery key",
            ));
        }
        Ok(BackupKeys::derive(
            &key.decapsulate(ciphertext)?,
            &self.origin(),
            header,
        ))
    }

    fn private_key(&self) -> Result<DecapsulationKey, Error> {
        let seed = derive(&*self.seed, &[b"recovery key"]);
        Ok(DecapsulationKey::from_bytes(
            Algorithm::XWing,
            Backend::detect(),
            &*seed,
        )?)
    }

    fn origin(&self) -> Zeroizing<[u8; SECRET_LEN]> {
        derive(&*self.seed, &[b"backup origin"])
    }
}

/// The half of a [`RecoveryKey`] that a server holds.
pub struct BackupRecipient {
    origin: Zeroizing<[u8; SECRET_LEN]>,
    public_key: EncapsulationKey,
}

impl BackupRecipient {
    /// Reads what [`to_pem`](Self::to_pem) wrote.
    pub fn from_pem(file: &[u8]) -> Result<Self, Error> {
        let bytes = decode_pem(file, RECIPIENT_LABEL)?;
        let (origin, public_key) = bytes
            .split_first_chunk()
            .ok_or(Error::Damaged("the backup recipient is cut short"))?;
        Self::new(Zeroizing::new(*origin), public_key)
    }

    /// The recipient as a file.
    pub fn to_pem(&self) -> Zeroizing<String> {
        encode_pem(
            RECIPIENT_LABEL,
            &[&*self.origin, self.public_key.as_bytes()],
        )
    }

    /// The header and the keys of a new backup.
    pub fn begin_backup(&self) -> Result<(Vec<u8>, BackupKeys), Error> {
        let (ciphertext, secret) = self.public_key.encapsulate(&mut SystemRandom)?;
        let header = [
            MAGIC,
            &[FORMAT],
            &key_id(self.public_key.as_bytes()),
            &ciphertext,
        ]
        .concat();
        let keys = BackupKeys::derive(&secret, &self.origin, &header);
        Ok((header, keys))
    }

    fn new(origin: Zeroizing<[u8; SECRET_LEN]>, public_key: &[u8]) -> Result<Self, Error> {
        let public_key =
            EncapsulationKey::from_bytes(Algorithm::XWing, Backend::detect(), public_key)?;
        Ok(Self { origin, public_key })
    }
}

/// The keys of one backup.
#[non_exhaustive]
pub struct BackupKeys {
    /// Wraps the private keys in the backup, in place of the server's master key.
    pub wrapping: MasterKey,
    /// Encrypts the backup as a whole.
    pub stream: Zeroizing<[u8; SECRET_LEN]>,
}

impl BackupKeys {
    fn derive(shared: &SharedSecret, origin: &[u8; SECRET_LEN], header: &[u8]) -> Self {
        let secret = Zeroizing::new([shared.as_bytes(), origin].concat());
        Self {
            wrapping: MasterKey::new(&derive(&secret, &[b"backup wrapping", header])),
            stream: derive(&secret, &[b"backup stream", header]),
        }
    }
}

fn key_id(public_key: &[u8]) -> Vec<u8> {
    digest::digest(&digest::SHA256, public_key).as_ref()[..ID_LEN].to_vec()
}

pub(crate) fn encode_pem(label: &str, parts: &[&[u8]]) -> Zeroizing<String> {
    let bytes = Zeroizing::new([&[&[FORMAT][..]], parts].concat().concat());
    text::encode_pem(label, &bytes)
}

pub(crate) fn decode_pem(file: &[u8], label: &'static str) -> Result<Zeroizing<Vec<u8>>, Error> {
    let blocks = text::pem_blocks(file).map_err(|error| Error::Configuration(error.to_string()))?;
    let block = blocks
        .iter()
        .find(|block| block.label.eq_ignore_ascii_case(label));
    let Some([format, contents @ ..]) = block.map(|block| block.contents.as_slice()) else {
        return Err(Error::Configuration(format!(
            "the file has no {label} block"
        )));
    };
    check_format(*format, label)?;
    Ok(Zeroizing::new(contents.to_vec()))
}

fn check_format(version: u8, what: &'static str) -> Result<(), Error> {
    match version {
        FORMAT => Ok(()),
        _ => Err(Error::NewerFormat { what, version }),
    }
}

const MAGIC: &[u8] = b"KEMDBKUP";
const FORMAT: u8 = 1;
const ID_LEN: usize = 8;
const CIPHERTEXT_LEN: usize = 1120;
const KEY_LABEL: &str = "KEMD RECOVERY KEY";
const RECIPIENT_LABEL: &str = "KEMD BACKUP RECIPIENT";
