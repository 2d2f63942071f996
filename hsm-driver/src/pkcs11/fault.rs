//! Sorts a module's errors by what can be done about them.

use cryptoki::error::{Error as ModuleError, RvError};

use crate::Error;

pub(super) enum Fault {
    /// The sessions are dead; new ones may work.
    Lost(String),
    /// The token answered, and refused this one call.
    Refused(String),
    /// Already in the words that the caller should see.
    Final(Error),
}

impl Fault {
    pub(super) fn configuration(message: impl Into<String>) -> Self {
        Self::Final(Error::Configuration(message.into()))
    }

    /// Blames a refusal on how the token is set up, and leaves other faults as they are.
    pub(super) fn explain(self, meaning: &str) -> Self {
        match self {
            Self::Refused(cause) => Self::configuration(format!("{meaning} ({cause})")),
            other => other,
        }
    }
}

impl From<ModuleError> for Fault {
    fn from(error: ModuleError) -> Self {
        // The crate's own text for a return value is a paragraph of the standard.
        let ModuleError::Pkcs11(code, function) = error else {
            return Self::Refused(error.to_string());
        };
        let cause = format!("C_{function:?} returned {code:?}");
        match code {
            RvError::CryptokiNotInitialized
            | RvError::DeviceError
            | RvError::DeviceRemoved
            | RvError::SessionClosed
            | RvError::SessionHandleInvalid
            | RvError::SlotIdInvalid
            | RvError::TokenNotPresent
            | RvError::TokenNotRecognized
            | RvError::UserNotLoggedIn => Self::Lost(cause),
            _ => Self::Refused(cause),
        }
    }
}

impl From<kemd_core::Error> for Fault {
    fn from(error: kemd_core::Error) -> Self {
        Self::Final(error.into())
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Lost(cause) => {
                Self::Device(format!("the PKCS#11 token is unavailable: {cause}"))
            }
            Fault::Refused(cause) => Self::Device(format!("the PKCS#11 token refused: {cause}")),
            Fault::Final(error) => error,
        }
    }
}
