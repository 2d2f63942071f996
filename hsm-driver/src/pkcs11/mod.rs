//! PKCS#11 tokens: ML-KEM keys that never leave a v3.2 token, and master keys wrapped by any token.

mod driver;
mod fault;
mod login;
mod ml_kem;
mod module;
mod pool;
mod protector;
mod token;

pub use driver::Pkcs11Driver;
pub(crate) use login::RefusedPin;
pub use protector::TokenProtector;
pub use token::{Token, TokenConfig};
