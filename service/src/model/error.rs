//! Why a call was refused, in terms that are the same on both protocols.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use kemd_hsm_driver as driver;
use kemd_proto::v1;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. Its message names the cause and the cure, and never holds a secret.
#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) reason: Reason,
    message: Arc<str>,
    retry_delay: Duration,
}

impl Error {
    pub(crate) fn retry_after(self, retry_delay: Duration) -> Self {
        Self {
            retry_delay,
            ..self
        }
    }

    /// How long to wait before retrying; `None` if retrying cannot help.
    pub(crate) fn retry_delay(&self) -> Option<Duration> {
        self.reason.is_retryable().then_some(self.retry_delay)
    }

    /// Says what the error is about, as in "key orders version 2".
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self {
            message: format!("{subject}: {}", self.message).into(),
            ..self
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for v1::Error {
    fn from(error: Error) -> Self {
        Self {
            reason: error.reason.name().into(),
            message: error.to_string(),
            retryable: error.reason.is_retryable(),
            retry_delay: error.retry_delay().map(Into::into),
        }
    }
}

/// An item of a batch that was answered here.
impl From<v1::Error> for Error {
    fn from(error: v1::Error) -> Self {
        let reason = Reason::ALL
            .iter()
            .find(|reason| reason.name() == error.reason);
        reason.unwrap_or(&Reason::Internal).because(error.message)
    }
}

impl From<driver::Error> for Error {
    fn from(error: driver::Error) -> Self {
        use driver::Error as Cause;
        match error {
            Cause::Unsupported { .. } => Reason::PlacementUnavailable.because(error),
            Cause::Damaged(_) => {
                Reason::RecordDamaged.because(format!("{error}; restore it from a backup"))
            }
            Cause::NewerFormat { .. } => {
                Reason::RecordTooNew.because(format!("{error}; upgrade kemd"))
            }
            Cause::UnknownMasterKey(_) => Reason::MasterKeyUnavailable
                .because(format!("{error} of this replica; add it there")),
            Cause::Device(_) => Reason::DeviceUnavailable.because(error),
            Cause::Refused(_) => Reason::PlacementUnavailable.because(error),
            Cause::InvalidKey(_) => Reason::InvalidPrivateKey.because(error),
            Cause::NotConfigured(_) => Reason::NotConfigured.because(error),
            _ => Reason::Internal.because(error),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        tracing::error!(%error, "a task failed");
        Reason::Internal.because("the server failed while handling the call; see its log")
    }
}

macro_rules! reasons {
    ($($variant:ident = $name:ident, $code:ident, $http:literal;)*) => {
        /// The stable, machine-readable cause of a refusal.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Reason { $($variant),* }

        impl Reason {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$variant => kemd_proto::client::reason::$name),* }
            }

            pub(crate) fn grpc_code(self) -> tonic::Code {
                match self { $(Self::$variant => tonic::Code::$code),* }
            }

            pub(crate) fn http_status(self) -> http::StatusCode {
                match self { $(Self::$variant => const { status($http) }),* }
            }
        }
    };
}

reasons! {
    MalformedRequest = MALFORMED_REQUEST, InvalidArgument, 400;
    InvalidArgument = INVALID_ARGUMENT, InvalidArgument, 400;
    InvalidKeyName = INVALID_KEY_NAME, InvalidArgument, 400;
    UnknownAlgorithm = UNKNOWN_ALGORITHM, InvalidArgument, 400;
    WeakAlgorithm = WEAK_ALGORITHM, InvalidArgument, 400;
    VersionRequired = VERSION_REQUIRED, InvalidArgument, 400;
    WrongCiphertextLength = WRONG_CIPHERTEXT_LENGTH, InvalidArgument, 400;
    InvalidPrivateKey = INVALID_PRIVATE_KEY, InvalidArgument, 400;
    OpenFailed = OPEN_FAILED, InvalidArgument, 400;
    BatchTooLarge = BATCH_TOO_LARGE, OutOfRange, 413;
    RequestTooLarge = REQUEST_TOO_LARGE, OutOfRange, 413;
    RequestTooSlow = REQUEST_TOO_SLOW, InvalidArgument, 408;
    Unauthenticated = UNAUTHENTICATED, Unauthenticated, 401;
    PermissionDenied = PERMISSION_DENIED, PermissionDenied, 403;
    RouteNotFound = ROUTE_NOT_FOUND, Unimplemented, 404;
    MethodNotAllowed = METHOD_NOT_ALLOWED, Unimplemented, 405;
    UnsupportedEncoding = UNSUPPORTED_ENCODING, Unimplemented, 415;
    KeyNotFound = KEY_NOT_FOUND, NotFound, 404;
    VersionNotFound = VERSION_NOT_FOUND, NotFound, 404;
    KeyExists = KEY_EXISTS, AlreadyExists, 409;
    RequestIdReused = REQUEST_ID_REUSED, AlreadyExists, 409;
    FingerprintMismatch = FINGERPRINT_MISMATCH, FailedPrecondition, 409;
    VersionNotEnabled = VERSION_NOT_ENABLED, FailedPrecondition, 409;
    KeyDisabled = KEY_DISABLED, FailedPrecondition, 409;
    IllegalStateChange = ILLEGAL_STATE_CHANGE, FailedPrecondition, 409;
    VersionIsPrimary = VERSION_IS_PRIMARY, FailedPrecondition, 409;
    WrongPurpose = WRONG_PURPOSE, FailedPrecondition, 409;
    ConsentRequired = CONSENT_REQUIRED, FailedPrecondition, 409;
    QuotaExceeded = QUOTA_EXCEEDED, FailedPrecondition, 409;
    PlacementUnavailable = PLACEMENT_UNAVAILABLE, FailedPrecondition, 409;
    NotConfigured = NOT_CONFIGURED, FailedPrecondition, 409;
    Cancelled = CANCELLED, Cancelled, 499;
    RateLimited = RATE_LIMITED, ResourceExhausted, 429;
    Overloaded = OVERLOADED, Unavailable, 503;
    Draining = DRAINING, Unavailable, 503;
    Conflict = CONFLICT, Aborted, 503;
    StoreUnavailable = STORE_UNAVAILABLE, Unavailable, 503;
    DeviceUnavailable = DEVICE_UNAVAILABLE, Unavailable, 503;
    AuditUnavailable = AUDIT_UNAVAILABLE, Unavailable, 503;
    MasterKeyUnavailable = MASTER_KEY_UNAVAILABLE, Unavailable, 503;
    IssuerUnavailable = ISSUER_UNAVAILABLE, Unavailable, 503;
    RecordTooNew = RECORD_TOO_NEW, Unavailable, 503;
    DeadlineExceeded = DEADLINE_EXCEEDED, DeadlineExceeded, 504;
    RecordDamaged = RECORD_DAMAGED, DataLoss, 500;
    Internal = INTERNAL, Internal, 500;
}

impl Reason {
    pub(crate) fn because(self, message: impl fmt::Display) -> Error {
        let mut message = message.to_string();
        // Libraries quote the input that they refuse, and gRPC sends the message in a header.
        if message.len() > MAX_MESSAGE_LEN {
            message.truncate(message.floor_char_boundary(MAX_MESSAGE_LEN));
            message.push_str("...");
        }
        let message = message.replace(char::is_control, "?").into();
        Error {
            reason: self,
            message,
            retry_delay: DEFAULT_RETRY_DELAY,
        }
    }

    pub(crate) fn is_retryable(self) -> bool {
        matches!(
            self,
            Self::RateLimited
                | Self::Overloaded
                | Self::Draining
                | Self::Conflict
                | Self::StoreUnavailable
                | Self::DeviceUnavailable
                | Self::AuditUnavailable
                | Self::MasterKeyUnavailable
                | Self::IssuerUnavailable
                | Self::RecordTooNew
                | Self::DeadlineExceeded
        )
    }
}

const fn status(code: u16) -> http::StatusCode {
    match http::StatusCode::from_u16(code) {
        Ok(status) => status,
        Err(_) => panic!("not an HTTP status"),
    }
}

const DEFAULT_RETRY_DELAY: Duration = Duration::from_millis(100);
const MAX_MESSAGE_LEN: usize = 1000;
