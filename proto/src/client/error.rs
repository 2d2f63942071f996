//! Why a call failed, and whether to try it again.

use std::time::Duration;
use std::{io, iter};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::{ERROR_DOMAIN, tls, v1};

/// Why a call failed, after any retries.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The service refused the call, or one item of it.
    #[error("{}", .0.message)]
    Refused(Box<Refusal>),

    /// No connection could be made, so the service never saw the call.
    #[error("cannot reach the service: {0}")]
    Unreachable(String),

    /// The connection broke. The call may have taken effect.
    #[error("the connection to the service broke: {0}")]
    Disconnected(String),

    /// No answer came in time. The call may have taken effect.
    #[error("the service did not answer in time")]
    DeadlineExceeded,

    /// One side did not accept the other's certificate, or the peer does not speak TLS.
    #[error("TLS failed: {0}; check that the credentials belong to this service and are current")]
    Tls(String),

    /// The URL or the credentials cannot be used.
    #[error("{0}")]
    Configuration(String),

    /// A name, key or message is not valid for what was asked.
    #[error(transparent)]
    Format(#[from] kemd_formats::Error),

    /// The key's purpose rules out what was asked, so the result could never be read.
    #[error("the purpose of this key is \"{0}\", so the service would refuse to read the result")]
    Purpose(&'static str),

    /// A [`DataKeyStore`](super::DataKeyStore) failed.
    #[error("the store of data keys failed: {0}")]
    DataKeyStore(String),

    /// The reply is not one that kemd gives.
    #[error("unexpected reply: {0}")]
    Protocol(String),
}

/// The service's own account of a failure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The stable, machine-readable cause, such as `KEY_NOT_FOUND`.
    pub reason: String,
    /// The cause and the cure, for people.
    pub message: String,
    /// The status of the call. An item of a batch or stream has none.
    pub code: Option<Code>,
    /// How long to wait before trying again; `None` if that would not help.
    pub retry_delay: Option<Duration>,
}

impl Error {
    /// The service's stable [reason](super::reason), such as `KEY_NOT_FOUND`, if the service gave this error.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Refused(refusal) => Some(&refusal.reason),
            _ => None,
        }
    }

    /// Whether the same call can succeed later.
    pub fn is_retryable(&self) -> bool {
        match self {
            Self::Refused(refusal) => refusal.retry_delay.is_some(),
            Self::Unreachable(_) | Self::Disconnected(_) | Self::DeadlineExceeded => true,
            _ => false,
        }
    }

    /// Sorts a failure below gRPC by what its chain of causes holds.
    pub(super) fn transport(error: &(dyn std::error::Error + 'static)) -> Self {
        let causes = || iter::successors(Some(error), |error| error.source());
        let root = causes().last().unwrap_or(error).to_string();
        // This is the kind that rustls's errors have once they pass through I/O.
        let is_tls = |error: &io::Error| error.kind() == io::ErrorKind::InvalidData;
        if causes().any(|cause| cause.is::<tonic::TimeoutExpired>()) {
            Self::DeadlineExceeded
        } else if causes().any(|cause| cause.downcast_ref().is_some_and(is_tls)) {
            let inner = causes()
                .find_map(|cause| cause.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref());
            Self::Tls(match inner {
                Some(error) => tls::explain(error, "the service"),
                None => tls::explain_alert(&root, "the service").unwrap_or(root),
            })
        } else if causes().any(|cause| cause.is::<tonic::ConnectError>()) {
            Self::Unreachable(root)
        } else {
            Self::Disconnected(root)
        }
    }
}

/// For the results of [`Client::raw`](crate::Client::raw).
impl From<Status> for Error {
    fn from(status: Status) -> Self {
        if let Some(cause) = std::error::Error::source(&status) {
            return Self::transport(cause);
        }
        let (code, message) = (status.code(), status.message().to_owned());
        match status.get_details_error_info() {
            Some(info) if info.domain == ERROR_DOMAIN => Self::Refused(Box::new(Refusal {
                reason: info.reason,
                message,
                code: Some(code),
                retry_delay: (status.get_details_retry_info())
                    .map(|retry| retry.retry_delay.unwrap_or_default()),
            })),
            // What remains comes from a proxy, or from gRPC itself.
            _ if code == Code::DeadlineExceeded => Self::DeadlineExceeded,
            _ if code == Code::Unavailable => Self::Disconnected(message),
            _ => Self::Protocol(format!("{code:?}: {message}")),
        }
    }
}

/// For the items of a batch or stream.
impl From<v1::Error> for Error {
    fn from(error: v1::Error) -> Self {
        let delay = error.retry_delay.and_then(|delay| delay.try_into().ok());
        Self::Refused(Box::new(Refusal {
            reason: error.reason,
            message: error.message,
            code: None,
            retry_delay: error.retryable.then(|| delay.unwrap_or_default()),
        }))
    }
}

/// What fails to open here looks like what fails to open in the service.
impl From<kemd_formats::OpenError> for Error {
    fn from(error: kemd_formats::OpenError) -> Self {
        Self::Refused(Box::new(Refusal {
            reason: super::reason::OPEN_FAILED.into(),
            message: error.to_string(),
            code: None,
            retry_delay: None,
        }))
    }
}

impl From<kemd_core::Error> for Error {
    fn from(error: kemd_core::Error) -> Self {
        Self::Format(error.into())
    }
}
