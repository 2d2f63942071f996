use kemd_core::Algorithm;

use crate::MasterKeyId;

/// Why a driver or the keyring refused. No variant holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The driver does not implement the algorithm.
    #[error("the {driver} driver does not support {algorithm}")]
    Unsupported {
        /// The driver's name.
        driver: &'static str,
        /// What was asked of it.
        algorithm: Algorithm,
    },
    /// The scheme refused its input, such as a ciphertext of the wrong length.
    #[error(transparent)]
    Scheme(#[from] kemd_core::Error),
    /// The handle was unloaded, or belongs to another driver.
    #[error("the key is not loaded")]
    UnknownHandle,
    /// A blob or record names a master key that the keyring lacks.
    #[error("master key {0} is not in the master key file")]
    UnknownMasterKey(MasterKeyId),
    /// A blob or record was altered, or moved from another key.
    #[error("{0}")]
    Damaged(&'static str),
    /// The data is in a format that only a later release reads.
    #[error("the {what} has format version {version}, which this release cannot read")]
    NewerFormat {
        /// The kind of data.
        what: &'static str,
        /// The version that it carries.
        version: u8,
    },
    /// A key file, device or token is set up wrongly. Retrying will not help.
    #[error("{0}")]
    Configuration(String),
    /// The device failed or is out of service. The same request may succeed later.
    #[error("{0}")]
    Device(String),
    /// The device works, but will never do this, as when a token forbids imports.
    #[error("{0}")]
    Refused(String),
    /// The bytes offered for import are not a private key.
    #[error("{0}")]
    InvalidKey(String),
    /// The operation needs something that the operator has not supplied.
    #[error("{0}")]
    NotConfigured(String),
}
