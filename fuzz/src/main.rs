//! Feeds libFuzzer's input to the parser that `KEM_FUZZ_TARGET` names. `fuzz/run` runs them all.
#![no_main]

use std::sync::LazyLock;

use kemd::fuzzing;
use kemd_core::{Algorithm, Backend, DecapsulationKey};
use kemd_formats::envelope::Envelope;
use kemd_formats::keys;
use kemd_formats::row::{self, RowKey};
use kemd_formats::sealed_file::DataKey;
use kemd_formats::session::Offer;

static TARGET: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("KEM_FUZZ_TARGET").as_deref() {
        Ok("backup") => fuzzing::backup,
        Ok("backup-records") => fuzzing::backup_records,
        Ok("envelope") => envelope,
        #[cfg(target_os = "linux")]
        Ok("frame") => kemd_hsm_driver::custody::process::fuzz_frame,
        Ok("grpc") => fuzzing::grpc,
        Ok("gzip") => fuzzing::gzip,
        Ok("json") => fuzzing::json,
        Ok("key") => key,
        Ok("policy") => fuzzing::policy,
        Ok("token") => fuzzing::token,
        Ok("transit") => fuzzing::transit,
        Ok("wrapped-key") => fuzzing::wrapped_key,
        Ok("x509") => fuzzing::x509,
        _ => panic!("set KEM_FUZZ_TARGET to one of the targets in fuzz/run"),
    });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));

/// An envelope and an offer each have exactly one encoding, and no made-up row opens.
fn envelope(bytes: &[u8]) {
    let offered = [&Offer::MAGIC, bytes.get(4..).unwrap_or_default()].concat();
    if let Ok(offer) = Offer::parse(&offered) {
        assert_eq!(offer.to_bytes(), offered);
    }
    if let Ok(id) = row::key_id(bytes) {
        assert!(
            RowKey::new(id, &DataKey::generate())
                .decrypt(b"", bytes)
                .is_err()
        );
    }
    if let Ok(envelope) = Envelope::parse(bytes) {
        assert_eq!(envelope.to_bytes(), bytes);
    }
}

/// A private key that is accepted can be stored and loaded again. The first byte picks the algorithm.
fn key(bytes: &[u8]) {
    let Some((&choice, file)) = bytes.split_first() else {
        return;
    };
    let (algorithm, backend) = (
        Algorithm::ALL.get(usize::from(choice)).copied(),
        Backend::detect(),
    );
    drop(keys::decode_public_key(file, algorithm, backend));
    if let Ok(key) = keys::decode_private_key(file, algorithm, backend) {
        let again = DecapsulationKey::from_bytes(key.algorithm(), backend, &key.to_bytes());
        assert!(again.is_ok_and(|again| again.public_key() == key.public_key()));
    }
}
