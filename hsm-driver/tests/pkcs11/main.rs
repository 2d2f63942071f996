//! The PKCS#11 driver and protector on real modules: NSS for ML-KEM, SoftHSM2 for master keys.

#![expect(clippy::unwrap_used, reason = "fixtures fail by panicking")]

mod driver;
mod fixture;
mod login;
mod protector;
mod quirks;
