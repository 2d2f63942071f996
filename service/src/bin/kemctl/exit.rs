//! How failures are told: a message for people, and an exit code for scripts.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use kemd_proto::client::{self, reason};
use serde_json::json;
use tonic::Code;

use crate::console::Console;

pub(crate) const HELP: &str = "\
Exit codes:
  0  success
  1  any other failure, such as a file that cannot be read
  2  invalid arguments or input, or a step that was not confirmed
  3  no such key or version
  4  not authenticated, or not allowed
  5  not possible in the present state
  6  the data is damaged, or sealed with another key or context
  7  the service is unreachable, busy or not ready; try again later
  8  `apply --dry-run` found changes to make";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Exit {
    Other = 1,
    Invalid = 2,
    NotFound = 3,
    Denied = 4,
    Conflict = 5,
    Damaged = 6,
    Unavailable = 7,
    Drift = 8,
}

impl Exit {
    /// An error that ends the program with this code.
    pub(crate) fn because(self, message: impl ToString) -> anyhow::Error {
        Failure(self, message.to_string()).into()
    }

    fn of(cause: &(dyn std::error::Error + 'static)) -> Option<Self> {
        if let Some(Failure(exit, _)) = cause.downcast_ref() {
            Some(*exit)
        } else if let Some(error) = cause.downcast_ref() {
            Some(Self::of_call(error))
        } else if cause.is::<kemd_formats::OpenError>() || is_io(cause, ErrorKind::InvalidData) {
            Some(Self::Damaged)
        } else {
            let invalid = cause.is::<kemd_formats::Error>() || cause.is::<kemd_core::Error>();
            invalid.then_some(Self::Invalid)
        }
    }

    fn of_call(error: &client::Error) -> Self {
        match error {
            _ if error.is_retryable() => Self::Unavailable,
            _ if error.reason() == Some(reason::OPEN_FAILED) => Self::Damaged,
            client::Error::Refused(refusal) => match refusal.code {
                Some(Code::InvalidArgument | Code::OutOfRange) => Self::Invalid,
                Some(Code::NotFound) => Self::NotFound,
                Some(Code::Unauthenticated | Code::PermissionDenied) => Self::Denied,
                Some(Code::AlreadyExists | Code::FailedPrecondition) => Self::Conflict,
                Some(Code::DataLoss) => Self::Damaged,
                _ => Self::Other,
            },
            client::Error::Tls(_) => Self::Denied,
            client::Error::Configuration(_) | client::Error::Format(_) => Self::Invalid,
            client::Error::Purpose(_) => Self::Conflict,
            _ => Self::Other,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{1}")]
struct Failure(Exit, String);

pub(crate) fn report(console: &Console, result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    if error
        .chain()
        .any(|cause| is_io(cause, ErrorKind::BrokenPipe))
    {
        return ExitCode::from(AS_IF_KILLED_BY_SIGPIPE);
    }
    let exit = error.chain().find_map(Exit::of).unwrap_or(Exit::Other);
    let reason = error.downcast_ref().and_then(client::Error::reason);
    let message = format!("{error:#}");
    let retryable = matches!(exit, Exit::Unavailable);
    console.fail(
        &json!({"error": {"reason": reason, "message": message, "retryable": retryable}}),
        &reason.map_or_else(|| message.clone(), |reason| format!("{message} ({reason})")),
    );
    ExitCode::from(exit as u8)
}

fn is_io(cause: &(dyn std::error::Error + 'static), kind: ErrorKind) -> bool {
    cause
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == kind)
}

const AS_IF_KILLED_BY_SIGPIPE: u8 = 128 + 13;
