//! The stable causes that [`Error::reason`](super::Error::reason) gives. `docs/api.md` explains each.
//! A later release of the service may add more.

macro_rules! reasons {
    ($($name:ident,)*) => {$(
        #[doc = concat!("`", stringify!($name), "`")]
        pub const $name: &str = stringify!($name);
    )*};
}

reasons! {
    MALFORMED_REQUEST,
    INVALID_ARGUMENT,
    INVALID_KEY_NAME,
    UNKNOWN_ALGORITHM,
    WEAK_ALGORITHM,
    VERSION_REQUIRED,
    WRONG_CIPHERTEXT_LENGTH,
    INVALID_PRIVATE_KEY,
    OPEN_FAILED,
    BATCH_TOO_LARGE,
    REQUEST_TOO_LARGE,
    REQUEST_TOO_SLOW,
    UNAUTHENTICATED,
    PERMISSION_DENIED,
    ROUTE_NOT_FOUND,
    METHOD_NOT_ALLOWED,
    UNSUPPORTED_ENCODING,
    KEY_NOT_FOUND,
    VERSION_NOT_FOUND,
    KEY_EXISTS,
    REQUEST_ID_REUSED,
    FINGERPRINT_MISMATCH,
    VERSION_NOT_ENABLED,
    KEY_DISABLED,
    ILLEGAL_STATE_CHANGE,
    VERSION_IS_PRIMARY,
    WRONG_PURPOSE,
    CONSENT_REQUIRED,
    QUOTA_EXCEEDED,
    PLACEMENT_UNAVAILABLE,
    NOT_CONFIGURED,
    CANCELLED,
    RATE_LIMITED,
    OVERLOADED,
    DRAINING,
    CONFLICT,
    STORE_UNAVAILABLE,
    DEVICE_UNAVAILABLE,
    AUDIT_UNAVAILABLE,
    MASTER_KEY_UNAVAILABLE,
    ISSUER_UNAVAILABLE,
    RECORD_TOO_NEW,
    DEADLINE_EXCEEDED,
    RECORD_DAMAGED,
    INTERNAL,
}
