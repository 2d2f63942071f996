//! Ways in to the private parsers, for the fuzz targets and the property tests. Each panics if the
//! parser breaks its promise.

use std::sync::LazyLock;

use kemd_core::{Algorithm, Backend};
use kemd_hsm_driver::{Driver, KeyId, Keyring, RecoveryKey, SoftwareDriver, WrappedKey};
use kemd_proto::v1;

pub use crate::access::fuzzing::{policy, token, x509};
use crate::backup::BackupReader;
pub use crate::backup::fuzzing::backup_records;
use crate::front::{Deframer, TransitBody, inflate, parse_body};

/// Whatever JSON is accepted means the same as its clean form.
pub fn json(bytes: &[u8]) {
    fn round_trip<T: serde::Serialize + kemd_proto::json::Message + PartialEq>(bytes: &[u8]) {
        if let Ok(message) = parse_body::<T>(bytes) {
            let clean = serde_json::to_vec(&message).expect("a parsed message can be written");
            assert!(parse_body::<T>(&clean).is_ok_and(|again| again == message));
        }
    }
    round_trip::<v1::BatchOpenRequest>(bytes);
    round_trip::<v1::ImportKeyRequest>(bytes);
    round_trip::<v1::UpdateKeyRequest>(bytes);
}

/// No body of transit's keeps more items than a batch may have.
pub fn transit(bytes: &[u8]) {
    assert!(TransitBody::read_all(bytes) <= kemd_proto::MAX_BATCH_ITEMS);
}

/// A gRPC stream holds the same messages however it is cut. The first byte is the size of a piece.
pub fn grpc(bytes: &[u8]) {
    let Some((&piece, stream)) = bytes.split_first() else {
        return;
    };
    let read = |piece| {
        let (mut deframer, mut messages) = (Deframer::new(1000), Vec::new());
        for piece in stream.chunks(piece) {
            deframer.push(piece.to_vec().into());
            while let Some(message) = deframer.pop().transpose() {
                let Ok(message) = message else {
                    return (messages, false);
                };
                assert!(message.bytes.len() <= 1000);
                messages.push((message.is_compressed, message.bytes));
            }
        }
        (messages, deframer.finish().is_ok())
    };
    assert_eq!(read(usize::from(piece) + 1), read(usize::MAX));
}

/// Unpacking gzip ends, keeps to its limit, counts what it made, and agrees with a plain reader.
pub fn gzip(bytes: &[u8]) {
    const LIMIT: usize = 100_000;
    let mut counted = 0;
    let unpacked = inflate(bytes, LIMIT, |step| {
        counted += step.produced;
        Ok(())
    });
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    if let Ok(unpacked) = runtime.expect("it needs no resources").block_on(unpacked) {
        let mut plain = Vec::new();
        let read = std::io::copy(&mut flate2::read::MultiGzDecoder::new(bytes), &mut plain);
        assert!(read.is_ok() && unpacked == plain && counted == plain.len() && counted <= LIMIT);
    }
}

/// No made-up file is a backup, and no made-up entry inside one is a key.
pub fn backup(bytes: &[u8]) {
    static RECOVERY: LazyLock<(RecoveryKey, Vec<u8>)> = LazyLock::new(|| {
        let key = RecoveryKey::generate().expect("the random source works");
        let begun = key
            .recipient()
            .and_then(|recipient| recipient.begin_backup());
        (key, begun.expect("a new key is valid").0)
    });
    let (key, header) = &*RECOVERY;
    if let Some((&0, rest)) = bytes.split_first() {
        for file in [rest, &[header, rest].concat()] {
            assert!(
                BackupReader::open(file, key)
                    .and_then(|mut reader| reader.next())
                    .is_err()
            );
        }
        return;
    }
    let mut reader = BackupReader::new(
        bytes.get(1..).unwrap_or_default(),
        Keyring::ephemeral().expect("the random source works"),
    );
    while let Ok(Some(item)) = reader.next() {
        assert!(!matches!(
            item,
            crate::backup::Item::Key(_) | crate::backup::Item::Version(..)
        ));
    }
}

/// A wrapped key loads only if it is untouched. `changes` is XORed into a real one.
pub fn wrapped_key(changes: &[u8]) {
    static KEY: LazyLock<(SoftwareDriver, WrappedKey)> = LazyLock::new(|| {
        let driver = SoftwareDriver::new(
            Keyring::ephemeral()
                .expect("the random source works")
                .into(),
            Backend::detect(),
        );
        let id = KeyId {
            name: "k".parse().expect("a valid name"),
            version: 1,
        };
        let key = driver
            .generate(&id, Algorithm::MlKem512)
            .expect("the random source works");
        (driver, key)
    });
    let (driver, key) = &*KEY;
    let blob: Vec<_> = changes
        .iter()
        .zip(key.blob.iter().cycle())
        .map(|(change, byte)| change ^ byte)
        .collect();
    let untouched = blob == key.blob;
    let loaded = driver
        .load(&WrappedKey {
            blob,
            ..key.clone()
        })
        .map(|loaded| driver.unload(loaded.handle));
    assert_eq!(loaded.is_ok(), untouched);
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    /// A good input with a few bytes replaced, added or taken out.
    fn near(good: &'static [u8]) -> impl Strategy<Value = Vec<u8>> {
        vec((any::<Index>(), 0..3usize, vec(any::<u8>(), 0..3)), 0..4).prop_map(move |edits| {
            let mut bytes = good.to_vec();
            for (place, len, insert) in edits {
                let start = place.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + len), insert);
            }
            bytes
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn policies(bytes in near(include_bytes!("../../fuzz/seeds/policy"))) {
            super::policy(&bytes);
        }

        #[test]
        fn tokens(bytes in near(include_bytes!("../../fuzz/seeds/token"))) {
            super::token(&bytes);
        }

        #[test]
        fn certificates(bytes in near(include_bytes!("../../tests/fixtures/tls/root.der"))) {
            super::x509(&bytes);
        }

        #[test]
        fn records_of_backups(bytes in near(include_bytes!("../../fuzz/seeds/backup-records"))) {
            super::backup_records(&bytes);
        }

        #[test]
        fn json_bodies(bytes in near(br#"{"items": [{"version": 1, "enc": "AA\n-_", "aad": "AA AA", "kdf": "a \" b"}]}"#)) {
            super::json(&bytes);
        }

        #[test]
        fn transit_bodies(bytes in near(br#"{"bits": "256", "batch_input": [{"ciphertext": "vault:v1:S0VNRQE=", "context": "AA", "key_version": 1}]}"#)) {
            super::transit(&bytes);
        }

        #[test]
        fn grpc_streams(bytes in near(b"\x02\0\0\0\0\x03abc\x01\0\0\0\0\0\0\0\0\x09123456789")) {
            super::grpc(&bytes);
        }

        #[test]
        fn gzip_bodies(bytes in near(b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\xae\x05\0\x43\xbf\xa6\xa3\x02\0\0\0")) {
            super::gzip(&bytes);
        }

        #[test]
        fn backups(bytes in near(b"\x01\0\0\0\x02\x08\x01\0\0\0\x0b\x12\x09\x0a\x01k\x12\x01r\x1a\x01t")) {
            super::backup(&bytes);
        }

        #[test]
        fn wrapped_keys(changes in near(&[0; 102])) {
            super::wrapped_key(&changes);
        }
    }
}
