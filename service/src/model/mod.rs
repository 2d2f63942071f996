//! The vocabulary of the service. Nothing here does I/O or knows another folder.

pub(crate) mod clock;
pub(crate) mod error;
pub(crate) mod holdings;
pub(crate) mod identity;
pub(crate) mod key_pattern;
pub(crate) mod labels;
pub(crate) mod placement;
pub(crate) mod quoting;
pub(crate) mod record;
pub(crate) mod spiffe;
pub(crate) mod time;
pub(crate) mod words;
pub(crate) mod x509;
