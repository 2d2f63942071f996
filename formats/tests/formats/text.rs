//! Names, fingerprints, and files as people save them.

use base64::prelude::*;
use kemd_formats::text::{decode_base64, decode_binary, decode_text, encode_pem, pem_blocks};
use kemd_formats::{Error, Fingerprint, KeyName};
use proptest::collection::vec;
use proptest::prelude::*;

/// The same text as editors and shells save it.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    vec![
        text.into(),
        format!("  {}\t\n\n", text.replace('\n', " \n    ")).into(),
        text.replace('\n', "\r").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

fn wrapped(text: &str) -> String {
    let lines: Vec<_> = text.as_bytes().chunks(19).collect();
    String::from_utf8_lossy(&lines.join(&b'\n')).into_owned()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_spelling_of_a_value_decodes_alike(value in vec(any::<u8>(), 32..100)) {
        let mut files = vec![value.clone(), [&value[..], b"\n"].concat(), [&value[..], b"\r\n"].concat()];
        for text in [
            hex::encode(&value),
            format!("0x{}", hex::encode_upper(&value)),
            BASE64_STANDARD.encode(&value),
            BASE64_STANDARD_NO_PAD.encode(&value),
            BASE64_URL_SAFE.encode(&value),
            BASE64_URL_SAFE_NO_PAD.encode(&value),
        ] {
            files.extend(saved_forms(&wrapped(&text)));
        }
        for file in files {
            prop_assert_eq!(&*decode_binary(&file, &[value.len()]).unwrap(), &value);
        }
    }

    #[test]
    fn pem_is_found_among_other_text(a in vec(any::<u8>(), 0..200), b in vec(any::<u8>(), 0..200)) {
        let (first, second) = (encode_pem("CERTIFICATE", &a), encode_pem("PRIVATE KEY", &b));
        for file in saved_forms(&format!("subject=café\n{}Bag Attributes\n{}bye", *first, *second)) {
            let blocks = pem_blocks(&file).unwrap();
            let found: Vec<_> = blocks.iter().map(|b| (b.label.as_str(), &*b.contents)).collect();
            prop_assert_eq!(found, [("CERTIFICATE", &a), ("PRIVATE KEY", &b)]);
        }
    }

    #[test]
    fn a_decoded_value_always_has_an_expected_length(text in "[0-9a-fxA-Z=:+_ \né-]{0,12}") {
        if let Ok(value) = decode_binary(text.as_bytes(), &[3, 4]) {
            prop_assert!(matches!(value.len(), 3 | 4));
        }
    }
}

#[test]
fn line_endings_become_lf() {
    let text = decode_text("\u{feff}a\r\nb\rc\n\nd".as_bytes()).unwrap();
    assert_eq!(*text, "a\nb\nc\n\nd");
    assert_eq!(*decode_text("\u{feff}\u{feff}é".as_bytes()).unwrap(), "é");
    assert_eq!(*decode_text(b"\xfe\xff\xd8\x3d\xdd\x11").unwrap(), "🔑");
    for binary in [
        &b"\xc3"[..],
        b"\xef\xbb",
        b"\xff",
        b"caf\xe9",
        b"\xff\xfea",
        b"\xff\xfe\x00\xd8",
    ] {
        assert_eq!(decode_text(binary), Err(Error::NotText));
    }
}

#[test]
fn broken_base64_is_refused() {
    for text in ["A", "QUJD*", "QQ==QQ==", "QQ===", "QUJDé"] {
        assert_eq!(decode_base64(text), Err(Error::Base64), "{text}");
    }
}

#[test]
fn a_wrong_length_gives_both_sizes() {
    let error = decode_binary(hex::encode([7; 30]).as_bytes(), &[32, 64]).unwrap_err();
    let expected = "expected 32 or 64 bytes, found 30 (read as hex)";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn hex_of_the_wrong_length_does_not_pass_as_something_else() {
    for expected in [64, 48] {
        let result = decode_binary(hex::encode([7; 32]).as_bytes(), &[expected]);
        assert!(matches!(result, Err(Error::Ambiguous { found: 32, .. })));
    }
}

#[test]
fn damaged_text_does_not_pass_as_raw_bytes() {
    let damaged = format!("{}?", "0".repeat(63));
    assert_eq!(
        decode_binary(damaged.as_bytes(), &[64]),
        Err(Error::NotEncoded)
    );
}

#[test]
fn broken_pem_is_refused() {
    for pem in [
        "-----BEGIN A-----\nQQ==\n",
        "-----BEGIN A\nQQ==\n-----END A-----",
        "-----BEGIN A-----\nQQ==\n-----END B-----",
        "-----BEGIN A-----\nProc-Type: 4,ENCRYPTED\nQQ==\n-----END A-----",
    ] {
        assert!(matches!(pem_blocks(pem.as_bytes()), Err(Error::Pem(_))));
    }
}

#[test]
fn key_names_follow_the_rule() {
    for name in ["a", "0", "team.orders_v-2", &"x".repeat(128)] {
        assert_eq!(name.parse::<KeyName>().unwrap().as_str(), name);
    }
    for (name, cause) in [
        ("", "empty"),
        (&"x".repeat(129), "129 bytes"),
        ("Orders", "'O'"),
        ("a/b", "'/'"),
        ("a\u{1b}[2J", "'\\u{1b}'"),
        ("..", "starts with '.'"),
    ] {
        let message = name.parse::<KeyName>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_fingerprint_is_sha_256_in_hex() {
    let digits = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let fingerprint = Fingerprint::of(b"abc");
    assert_eq!(fingerprint.to_string(), digits);
    let pasted = format!(" SHA256:BA:78:{}\n", &digits[4..]);
    assert_eq!(pasted.parse(), Ok(fingerprint));
    assert_eq!(digits[2..].parse::<Fingerprint>(), Err(Error::Fingerprint));
}
