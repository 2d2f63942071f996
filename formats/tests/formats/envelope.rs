use std::io::{ErrorKind, Read};

use kemd_core::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemd_formats::hpke::{Aead, Kdf};
use kemd_formats::sealed_file::{self, DataKey};
use kemd_formats::{Envelope, Fingerprint};

use crate::key_pair;

fn seal(key: &EncapsulationKey, aad: &[u8], plaintext: &[u8]) -> Envelope {
    let name = "orders".parse().unwrap();
    Envelope::seal(
        &name,
        258,
        key,
        Kdf::default(),
        Aead::default(),
        aad,
        plaintext,
    )
    .unwrap()
}

fn open(key: &DecapsulationKey, bytes: &[u8], aad: &[u8]) -> Option<Vec<u8>> {
    let envelope = Envelope::parse(bytes).ok()?;
    let secret = key.decapsulate(envelope.enc()).ok()?;
    Some(envelope.open(&secret, aad).ok()?.to_vec())
}

#[test]
fn every_algorithm_round_trips() {
    for &algorithm in Algorithm::ALL {
        let (private, public) = key_pair(algorithm);
        let bytes = seal(&public, b"row 7", b"secret").to_bytes();
        assert_eq!(open(&private, &bytes, b"row 7").unwrap(), b"secret");
        assert_eq!(open(&private, &bytes, b"row 8"), None);
    }
}

#[test]
fn the_layout_is_as_documented() {
    let (_, public) = key_pair(Algorithm::MlKem768);
    let fingerprint = Fingerprint::of(public.as_bytes());
    let bytes = seal(&public, b"", b"abc").to_bytes();
    let header = [
        &b"KEME\x01\x00\x41\x00\x01\x00\x02\x00\x00\x01\x02"[..],
        fingerprint.as_bytes(),
        b"\x06orders",
    ]
    .concat();
    assert!(bytes.starts_with(&header));
    assert_eq!(bytes.len(), header.len() + 1088 + 3 + 16);

    let parsed = Envelope::parse(&bytes).unwrap();
    assert_eq!(
        (
            parsed.key_name().as_str(),
            parsed.version(),
            parsed.fingerprint()
        ),
        ("orders", 258, fingerprint)
    );
}

#[test]
fn no_altered_or_shortened_envelope_opens() {
    let (private, public) = key_pair(Algorithm::MlKem512);
    let bytes = seal(&public, b"", b"secret").to_bytes();
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 1;
        assert_eq!(open(&private, &altered, b""), None, "byte {at}");
        assert_eq!(open(&private, &bytes[..at], b""), None, "length {at}");
    }
}

#[test]
fn a_files_body_survives_a_change_of_envelope() {
    let [(_, old), (private, new)] = [Algorithm::XWing, Algorithm::MlKem768].map(key_pair);
    let (data_key, aad) = (DataKey::generate(), sealed_file::envelope_aad(b"context"));
    let plaintext = vec![7; 100_000];
    let mut file = Vec::new();
    sealed_file::write_header(&seal(&old, &aad, data_key.as_bytes()), &mut file).unwrap();
    data_key.seal_body(&plaintext[..], &mut file).unwrap();

    let (mut body, mut rewrapped) = (&file[..], Vec::new());
    sealed_file::read_header(&mut body).unwrap();
    sealed_file::write_header(&seal(&new, &aad, data_key.as_bytes()), &mut rewrapped).unwrap();
    rewrapped.extend(body);

    let mut input = &rewrapped[..];
    let envelope = sealed_file::read_header(&mut input).unwrap().to_bytes();
    assert_eq!(open(&private, &envelope, b"context"), None);
    let data_key = DataKey::from_plaintext(&open(&private, &envelope, &aad).unwrap()).unwrap();
    let mut opened = Vec::new();
    data_key.open_body(input).read_to_end(&mut opened).unwrap();
    assert_eq!(opened, plaintext);
}

#[test]
fn a_bad_file_header_names_its_fault() {
    for (file, cause) in [
        (&b""[..], "too short"),
        (b"plain old text", "does not start with KEMF"),
        (b"KEMF\x02\0\0\0\0", "unknown to this release"),
        (b"KEMF\x01\xff\xff\xff\xff", "damaged"),
        (b"KEMF\x01\0\0\0\x05KEME\x01", "cut short"),
    ] {
        let error = sealed_file::read_header(file).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidData);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
