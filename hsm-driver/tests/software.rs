//! The software driver against the conformance suite.

use std::sync::Arc;

use kemd_core::Backend;
use kemd_hsm_driver::{Keyring, SoftwareDriver, conformance};

#[test]
fn conforms_on_the_detected_back_end() {
    let keyring = Arc::new(Keyring::ephemeral().unwrap());
    conformance::run(&SoftwareDriver::new(keyring, Backend::detect())).unwrap();
}

#[test]
fn conforms_on_the_portable_back_end() {
    let keyring = Arc::new(Keyring::ephemeral().unwrap());
    conformance::run(&SoftwareDriver::new(keyring, Backend::PORTABLE)).unwrap();
}
