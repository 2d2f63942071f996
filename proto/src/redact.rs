//! `Debug` for the messages that hold secrets, so that logging one reveals nothing.

use std::fmt;

use crate::v1;

macro_rules! redact {
    ($($message:ty),* $(,)?) => {$(
        impl fmt::Debug for $message {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($message)).finish_non_exhaustive()
            }
        }
    )*};
}

redact!(
    v1::ImportKeyRequest,
    v1::EncapsulateResponse,
    v1::DecapsulateResponse,
    v1::DecapsulateResult,
    v1::decapsulate_result::Outcome,
    v1::StreamDecapsulateResponse,
    v1::stream_decapsulate_response::Outcome,
    v1::OpenResponse,
    v1::OpenResult,
    v1::open_result::Outcome,
    v1::SealRequest,
    v1::SealItem,
    v1::DataKey,
    v1::ExportSecretResponse,
);
