//! Which of transit's operations a method and a path stand for.

use http::Method;
use percent_encoding::percent_decode_str;

use crate::api::Operation;
use crate::model::error::{Reason, Result};
use crate::model::quoting::quoted;

#[derive(Clone)]
pub(super) struct Route {
    pub(super) action: Action,
    pub(super) key: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Encrypt,
    Decrypt,
    Rewrap,
    DataKey { is_wrapped: bool },
    Read,
    Rotate,
}

impl Route {
    /// `path` is what follows `/v1/transit/`.
    pub(super) fn find(method: &Method, path: &str) -> Result<Self> {
        let steps: Vec<_> = path.trim_end_matches('/').splitn(4, '/').collect();
        let (action, key) = match steps[..] {
            ["encrypt", key] => (Action::Encrypt, key),
            ["decrypt", key] => (Action::Decrypt, key),
            ["rewrap", key] => (Action::Rewrap, key),
            ["datakey", "plaintext", key] => (Action::DataKey { is_wrapped: false }, key),
            ["datakey", "wrapped", key] => (Action::DataKey { is_wrapped: true }, key),
            ["keys", key] => (Action::Read, key),
            ["keys", key, "rotate"] => (Action::Rotate, key),
            _ => {
                return Err(Reason::RouteNotFound.because(format!(
                    "transit has no {} here; kemd offers encrypt, decrypt, rewrap, datakey, and \
                     reading and rotating a key",
                    quoted(path)
                )));
            }
        };
        let refusal = match (action, method) {
            (Action::Read, &Method::GET | &Method::HEAD) => None,
            (Action::Read, _) => Some("transit only reads a key here; kemctl creates and destroys"),
            (_, &Method::POST | &Method::PUT) => None,
            _ => Some("this path takes POST or PUT"),
        };
        let key = percent_decode_str(key).decode_utf8_lossy().into();
        refusal.map_or(Ok(Self { action, key }), |refusal| {
            Err(Reason::MethodNotAllowed.because(refusal))
        })
    }
}

impl Action {
    /// A batch is admitted before its body is read, so it has the name of the lone call.
    pub(super) fn operation(self) -> Operation {
        match self {
            Self::Encrypt => Operation::Seal,
            Self::Decrypt => Operation::Open,
            Self::Rewrap => Operation::Rewrap,
            Self::DataKey { .. } => Operation::GenerateDataKey,
            Self::Read => Operation::GetKey,
            Self::Rotate => Operation::RotateKey,
        }
    }
}
