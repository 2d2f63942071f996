//! Sorts a module's errors by what can be done about them.

use cryptoki::error::{Error as ModuleError, RvError};

use crate::Error;

pub(super) enum Fault {
    /// The sessions are dead; new ones may work.
    Lost(String),
    /// The token answered, and refused this one call.
    Refused(String),
    /// As `Refused`, for a reason that will hold next time too: its policy, or what it implements.
    Forbidden(String),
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
            Self::Refused(cause) | Self::Forbidden(cause) => {
                Self::configuration(format!("{meaning} ({cause})"))
            }
            other => other,
        }
    }

    /// Tells the caller not to retry, if the token will never generate or import such a key.
    pub(super) fn of_new_key(self) -> Self {
        match self {
            Self::Forbidden(cause) => Self::Final(Error::Refused(format!(
                "the PKCS#11 token will not take this key ({cause}); check its policy and its free \
                 space, or choose another placement"
            ))),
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
            RvError::ActionProhibited
            | RvError::ArgumentsBad
            | RvError::AttributeReadOnly
            | RvError::AttributeTypeInvalid
            | RvError::AttributeValueInvalid
            | RvError::DeviceMemory
            | RvError::DomainParamsInvalid
            | RvError::FunctionNotSupported
            | RvError::FunctionRejected
            | RvError::KeySizeRange
            | RvError::MechanismInvalid
            | RvError::MechanismParamInvalid
            | RvError::SessionReadOnly
            | RvError::TemplateIncomplete
            | RvError::TemplateInconsistent
            | RvError::TokenWriteProtected
            // Vendors report their own policies so, as Luna does.
            | RvError::VendorDefined(_) => Self::Forbidden(cause),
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
            Fault::Refused(cause) | Fault::Forbidden(cause) => {
                Self::Device(format!("the PKCS#11 token refused: {cause}"))
            }
            Fault::Final(error) => error,
        }
    }
}
