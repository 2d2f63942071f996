//! Tests of the public interface, by topic.

#![cfg(test)]

mod envelope;
mod files;
mod hpke;
mod keys;
mod keys_of_other_tools;
mod stream;
mod text;

use kemd_core::{Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn key_pair(algorithm: Algorithm) -> (DecapsulationKey, EncapsulationKey) {
    let backend = Backend::detect();
    let private = DecapsulationKey::generate(algorithm, backend, &mut SystemRandom).unwrap();
    let public = EncapsulationKey::from_bytes(algorithm, backend, private.public_key()).unwrap();
    (private, public)
}

fn standard_vectors(file: &str) -> Value {
    let folder = std::env::var("KEM_VECTORS").expect("KEM_VECTORS names the vector folder");
    serde_json::from_slice(&std::fs::read(format!("{folder}/standards/{file}")).unwrap()).unwrap()
}

fn unhex(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}
