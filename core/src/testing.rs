//! Helpers for unit tests and, by path, for the integration tests.

#![allow(dead_code, reason = "each test program uses some of these")]

use std::io::Write;
use std::sync::Once;

use serde_json::Value;

use super::Backend;

/// Every back end that can run here, with the portable one last. Says once which cannot.
pub(crate) fn backends() -> Vec<Backend> {
    static NOTICE: Once = Once::new();
    NOTICE.call_once(|| {
        for name in ["avx512", "avx2"] {
            if Backend::available().all(|backend| backend.name() != name) {
                // Not `eprintln!`, which a passing test would swallow.
                writeln!(std::io::stderr(), "NOT TESTED: this processor lacks {name}").unwrap();
            }
        }
    });
    #[cfg(feature = "simulated-avx512")]
    let simulated = Backend::simulated_avx512();
    #[cfg(not(feature = "simulated-avx512"))]
    let simulated = None;
    simulated.into_iter().chain(Backend::available()).collect()
}

pub(crate) fn vectors(file: &str) -> Value {
    let folder =
        std::env::var("KEM_VECTORS").expect("KEM_VECTORS names the folder of vector files");
    let text = std::fs::read(format!("{folder}/{file}")).expect(file);
    serde_json::from_slice(&text).expect(file)
}

/// A list that is not empty, so that a loop over it tests something.
pub(crate) fn cases<'a>(parent: &'a Value, name: &str) -> &'a [Value] {
    parent[name]
        .as_array()
        .filter(|list| !list.is_empty())
        .expect(name)
}

pub(crate) fn bytes(parent: &Value, name: &str) -> Vec<u8> {
    hex::decode(parent[name].as_str().expect(name)).expect(name)
}

/// A seeded generator for test data (SplitMix64).
pub(crate) struct Seeded(pub(crate) u64);

impl Seeded {
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (x ^ x >> 31) as usize % limit
    }

    pub(crate) fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.below(256) as u8).collect()
    }
}
