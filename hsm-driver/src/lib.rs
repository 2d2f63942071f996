//! The drivers that keep kemd's private keys.
//!
//! Above this crate there are only handles, public keys and wrapped blobs. A [`Driver`] makes and
//! uses private keys; the [`Keyring`] holds the master keys that wrap them and that authenticate
//! stored records. Every driver passes one conformance suite.

pub mod card;
#[doc(hidden)]
pub mod conformance;
#[doc(hidden)]
pub mod custody;
mod driver;
mod error;
mod handles;
mod key_file;
mod keyring;
mod master_key;
pub mod pkcs11;
mod recovery;
mod software;
mod watchdog;

pub use driver::{Capabilities, DeviceHealth, Driver, Handle, Item, KeyId, LoadedKey, WrappedKey};
pub use error::Error;
pub use key_file::{KeyProtector, MasterKeyFile};
pub use keyring::Keyring;
pub use master_key::{MasterKey, MasterKeyId};
pub use recovery::{BACKUP_HEADER_LEN, BackupKeys, BackupRecipient, RecoveryKey};
pub use software::SoftwareDriver;
