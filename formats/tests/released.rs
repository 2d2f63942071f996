//! Compiles only while every released item of this crate keeps its path and its type.
//! Made from the release by `tests/released/rust_items.py`. Do not edit.
#![allow(warnings, clippy::all, clippy::unwrap_used)]
#![cfg_attr(rustfmt, rustfmt_skip)]

const _: () = {
    use kemd_formats::Envelope as _;
    { fn f(it: &kemd_formats::Envelope) { match it {
        kemd_formats::Envelope { .. } => { }
    } } }
    const _: [u8; 4] = <kemd_formats::Envelope>::MAGIC;
    const _: fn(&kemd_formats::KeyName, u32, &kemd_core::EncapsulationKey, kemd_formats::hpke::Kdf, kemd_formats::hpke::Aead, &[u8], &[u8]) -> std::result::Result<kemd_formats::Envelope, kemd_formats::Error> = <kemd_formats::Envelope>::seal;
    const _: fn(&[u8]) -> std::result::Result<kemd_formats::Envelope, kemd_formats::Error> = <kemd_formats::Envelope>::parse;
    const _: fn(&kemd_formats::Envelope) -> std::vec::Vec<u8> = <kemd_formats::Envelope>::to_bytes;
    const _: fn(&kemd_formats::Envelope, &kemd_core::SharedSecret, &[u8]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::OpenError> = <kemd_formats::Envelope>::open;
    const _: for<'this> fn(&'this kemd_formats::Envelope) -> &'this kemd_formats::KeyName = <kemd_formats::Envelope>::key_name;
    const _: fn(&kemd_formats::Envelope) -> u32 = <kemd_formats::Envelope>::version;
    const _: fn(&kemd_formats::Envelope) -> kemd_formats::Fingerprint = <kemd_formats::Envelope>::fingerprint;
    const _: fn(&kemd_formats::Envelope) -> kemd_formats::hpke::Suite = <kemd_formats::Envelope>::suite;
    const _: for<'this> fn(&'this kemd_formats::Envelope) -> &'this [u8] = <kemd_formats::Envelope>::enc;
    { fn f() where kemd_formats::Envelope: std::marker::Send {} }
    { fn f() where kemd_formats::Envelope: std::marker::Sync {} }
    { fn f() where kemd_formats::Envelope: std::marker::Unpin {} }
    { fn f() where kemd_formats::Envelope: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::Envelope: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::Envelope: std::clone::Clone {} }
    { fn f() where kemd_formats::Envelope: std::fmt::Debug {} }
    { fn f() where kemd_formats::Envelope: std::cmp::Eq {} }
    { fn f() where kemd_formats::Envelope: std::cmp::PartialEq {} }
};

const _: () = {
    use kemd_formats::Error as _;
    { fn f(it: &kemd_formats::Error) { match it {
        kemd_formats::Error::KeyName { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_formats::Error::Fingerprint {  } => { }
        kemd_formats::Error::NotText {  } => { }
        kemd_formats::Error::Base64 {  } => { }
        kemd_formats::Error::NotEncoded {  } => { }
        kemd_formats::Error::Pem { 0: a0 } => { let _: *const &'static str = a0; }
        kemd_formats::Error::Length { expected: a0, found: a1, encoding: a2 } => { let _: *const std::vec::Vec<usize> = a0; let _: *const usize = a1; let _: *const &'static str = a2; }
        kemd_formats::Error::Ambiguous { likely: a0, found: a1, unlikely: a2, expected: a3 } => { let _: *const &'static str = a0; let _: *const usize = a1; let _: *const &'static str = a2; let _: *const usize = a3; }
        kemd_formats::Error::UnknownName { kind: a0, known: a1 } => { let _: *const &'static str = a0; let _: *const std::vec::Vec<&'static str> = a1; }
        kemd_formats::Error::KeyFile { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_formats::Error::RawOnly { 0: a0 } => { let _: *const kemd_core::Algorithm = a0; }
        kemd_formats::Error::TooLong {  } => { }
        kemd_formats::Error::InfoTooLong {  } => { }
        kemd_formats::Error::Envelope { 0: a0 } => { let _: *const &'static str = a0; }
        kemd_formats::Error::Offer { 0: a0 } => { let _: *const &'static str = a0; }
        kemd_formats::Error::ExportLength {  } => { }
        kemd_formats::Error::Scheme { 0: a0 } => { let _: *const kemd_core::Error = a0; }
        _ => {}
    } } }
    { fn f() where kemd_formats::Error: std::marker::Send {} }
    { fn f() where kemd_formats::Error: std::marker::Sync {} }
    { fn f() where kemd_formats::Error: std::marker::Unpin {} }
    { fn f() where kemd_formats::Error: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::Error: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::Error: std::clone::Clone {} }
    { fn f() where kemd_formats::Error: std::fmt::Debug {} }
    { fn f() where kemd_formats::Error: std::cmp::Eq {} }
    { fn f() where kemd_formats::Error: std::cmp::PartialEq {} }
    { fn f() where kemd_formats::Error: std::error::Error {} }
    { fn f() where kemd_formats::Error: std::fmt::Display {} }
    { fn f() where kemd_formats::Error: std::convert::From<kemd_core::Error> {} }
};

const _: () = {
    use kemd_formats::Fingerprint as _;
    { fn f(it: &kemd_formats::Fingerprint) { match it {
        kemd_formats::Fingerprint { .. } => { }
    } } }
    const _: fn(&[u8]) -> kemd_formats::Fingerprint = <kemd_formats::Fingerprint>::of;
    const _: for<'this> fn(&'this kemd_formats::Fingerprint) -> &'this [u8; 32] = <kemd_formats::Fingerprint>::as_bytes;
    { fn f() where kemd_formats::Fingerprint: std::marker::Send {} }
    { fn f() where kemd_formats::Fingerprint: std::marker::Sync {} }
    { fn f() where kemd_formats::Fingerprint: std::marker::Unpin {} }
    { fn f() where kemd_formats::Fingerprint: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::Fingerprint: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::Fingerprint: std::clone::Clone {} }
    { fn f() where kemd_formats::Fingerprint: std::marker::Copy {} }
    { fn f() where kemd_formats::Fingerprint: std::cmp::Eq {} }
    { fn f() where kemd_formats::Fingerprint: std::hash::Hash {} }
    { fn f() where kemd_formats::Fingerprint: std::cmp::PartialEq {} }
    { fn f() where kemd_formats::Fingerprint: std::convert::From<[u8; 32]> {} }
    { fn f() where kemd_formats::Fingerprint: std::str::FromStr<Err = kemd_formats::Error> {} }
    { fn f() where kemd_formats::Fingerprint: std::fmt::Display {} }
    { fn f() where kemd_formats::Fingerprint: std::fmt::Debug {} }
};

const _: () = {
    use kemd_formats::KeyName as _;
    { fn f(it: &kemd_formats::KeyName) { match it {
        kemd_formats::KeyName { .. } => { }
    } } }
    const _: usize = <kemd_formats::KeyName>::MAX_LEN;
    const _: for<'this> fn(&'this kemd_formats::KeyName) -> &'this str = <kemd_formats::KeyName>::as_str;
    { fn f() where kemd_formats::KeyName: std::marker::Send {} }
    { fn f() where kemd_formats::KeyName: std::marker::Sync {} }
    { fn f() where kemd_formats::KeyName: std::marker::Unpin {} }
    { fn f() where kemd_formats::KeyName: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::KeyName: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::KeyName: std::clone::Clone {} }
    { fn f() where kemd_formats::KeyName: std::fmt::Debug {} }
    { fn f() where kemd_formats::KeyName: std::cmp::Eq {} }
    { fn f() where kemd_formats::KeyName: std::hash::Hash {} }
    { fn f() where kemd_formats::KeyName: std::cmp::Ord {} }
    { fn f() where kemd_formats::KeyName: std::cmp::PartialEq {} }
    { fn f() where kemd_formats::KeyName: std::cmp::PartialOrd {} }
    { fn f() where kemd_formats::KeyName: std::str::FromStr<Err = kemd_formats::Error> {} }
    { fn f() where kemd_formats::KeyName: std::convert::AsRef<str> {} }
    { fn f() where kemd_formats::KeyName: std::fmt::Display {} }
};

const _: () = {
    use kemd_formats::OpenError as _;
    { fn f(it: &kemd_formats::OpenError) { match it {
        kemd_formats::OpenError { .. } => { }
    } } }
    { fn f() where kemd_formats::OpenError: std::marker::Send {} }
    { fn f() where kemd_formats::OpenError: std::marker::Sync {} }
    { fn f() where kemd_formats::OpenError: std::marker::Unpin {} }
    { fn f() where kemd_formats::OpenError: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::OpenError: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::OpenError: std::clone::Clone {} }
    { fn f() where kemd_formats::OpenError: std::marker::Copy {} }
    { fn f() where kemd_formats::OpenError: std::fmt::Debug {} }
    { fn f() where kemd_formats::OpenError: std::default::Default {} }
    { fn f() where kemd_formats::OpenError: std::cmp::Eq {} }
    { fn f() where kemd_formats::OpenError: std::cmp::PartialEq {} }
    { fn f() where kemd_formats::OpenError: std::error::Error {} }
    { fn f() where kemd_formats::OpenError: std::fmt::Display {} }
};

const _: () = {
    use kemd_formats::envelope::Envelope as _;
    { fn f(it: &kemd_formats::envelope::Envelope) { match it {
        kemd_formats::envelope::Envelope { .. } => { }
    } } }
    const _: [u8; 4] = <kemd_formats::Envelope>::MAGIC;
    const _: fn(&kemd_formats::KeyName, u32, &kemd_core::EncapsulationKey, kemd_formats::hpke::Kdf, kemd_formats::hpke::Aead, &[u8], &[u8]) -> std::result::Result<kemd_formats::Envelope, kemd_formats::Error> = <kemd_formats::Envelope>::seal;
    const _: fn(&[u8]) -> std::result::Result<kemd_formats::Envelope, kemd_formats::Error> = <kemd_formats::Envelope>::parse;
    const _: fn(&kemd_formats::Envelope) -> std::vec::Vec<u8> = <kemd_formats::Envelope>::to_bytes;
    const _: fn(&kemd_formats::Envelope, &kemd_core::SharedSecret, &[u8]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::OpenError> = <kemd_formats::Envelope>::open;
    const _: for<'this> fn(&'this kemd_formats::Envelope) -> &'this kemd_formats::KeyName = <kemd_formats::Envelope>::key_name;
    const _: fn(&kemd_formats::Envelope) -> u32 = <kemd_formats::Envelope>::version;
    const _: fn(&kemd_formats::Envelope) -> kemd_formats::Fingerprint = <kemd_formats::Envelope>::fingerprint;
    const _: fn(&kemd_formats::Envelope) -> kemd_formats::hpke::Suite = <kemd_formats::Envelope>::suite;
    const _: for<'this> fn(&'this kemd_formats::Envelope) -> &'this [u8] = <kemd_formats::Envelope>::enc;
    { fn f() where kemd_formats::Envelope: std::marker::Send {} }
    { fn f() where kemd_formats::Envelope: std::marker::Sync {} }
    { fn f() where kemd_formats::Envelope: std::marker::Unpin {} }
    { fn f() where kemd_formats::Envelope: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::Envelope: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::Envelope: std::clone::Clone {} }
    { fn f() where kemd_formats::Envelope: std::fmt::Debug {} }
    { fn f() where kemd_formats::Envelope: std::cmp::Eq {} }
    { fn f() where kemd_formats::Envelope: std::cmp::PartialEq {} }
};

const _: () = {
    use kemd_formats::hpke::Aead as _;
    { fn f(it: &kemd_formats::hpke::Aead) { match it {
        kemd_formats::hpke::Aead::Aes128Gcm {  } => { }
        kemd_formats::hpke::Aead::Aes256Gcm {  } => { }
        kemd_formats::hpke::Aead::ChaCha20Poly1305 {  } => { }
        _ => {}
    } } }
    assert!(kemd_formats::hpke::Aead::Aes128Gcm as i64 == 1);
    assert!(kemd_formats::hpke::Aead::Aes256Gcm as i64 == 2);
    assert!(kemd_formats::hpke::Aead::ChaCha20Poly1305 as i64 == 3);
    const _: &[kemd_formats::hpke::Aead] = <kemd_formats::hpke::Aead>::ALL;
    const _: fn(kemd_formats::hpke::Aead) -> &'static str = <kemd_formats::hpke::Aead>::name;
    { fn f() where kemd_formats::hpke::Aead: std::marker::Send {} }
    { fn f() where kemd_formats::hpke::Aead: std::marker::Sync {} }
    { fn f() where kemd_formats::hpke::Aead: std::marker::Unpin {} }
    { fn f() where kemd_formats::hpke::Aead: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::hpke::Aead: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::hpke::Aead: std::clone::Clone {} }
    { fn f() where kemd_formats::hpke::Aead: std::marker::Copy {} }
    { fn f() where kemd_formats::hpke::Aead: std::fmt::Debug {} }
    { fn f() where kemd_formats::hpke::Aead: std::default::Default {} }
    { fn f() where kemd_formats::hpke::Aead: std::cmp::Eq {} }
    { fn f() where kemd_formats::hpke::Aead: std::hash::Hash {} }
    { fn f() where kemd_formats::hpke::Aead: std::cmp::PartialEq {} }
    { fn f() where kemd_formats::hpke::Aead: std::str::FromStr<Err = kemd_formats::Error> {} }
    { fn f() where kemd_formats::hpke::Aead: std::fmt::Display {} }
};

const _: () = {
    use kemd_formats::hpke::Exporter as _;
    { fn f(it: &kemd_formats::hpke::Exporter) { match it {
        kemd_formats::hpke::Exporter { .. } => { }
    } } }
    const _: fn(kemd_core::Algorithm, kemd_formats::hpke::Kdf) -> kemd_formats::hpke::Exporter = <kemd_formats::hpke::Exporter>::without_aead;
    const _: fn(kemd_formats::hpke::Exporter, &kemd_core::SharedSecret, &[u8], &[u8], usize) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::Error> = <kemd_formats::hpke::Exporter>::export;
    { fn f() where kemd_formats::hpke::Exporter: std::marker::Send {} }
    { fn f() where kemd_formats::hpke::Exporter: std::marker::Sync {} }
    { fn f() where kemd_formats::hpke::Exporter: std::marker::Unpin {} }
    { fn f() where kemd_formats::hpke::Exporter: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::hpke::Exporter: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::hpke::Exporter: std::clone::Clone {} }
    { fn f() where kemd_formats::hpke::Exporter: std::marker::Copy {} }
    { fn f() where kemd_formats::hpke::Exporter: std::fmt::Debug {} }
    { fn f() where kemd_formats::hpke::Exporter: std::convert::From<kemd_formats::hpke::Suite> {} }
};

const _: () = {
    use kemd_formats::hpke::Kdf as _;
    { fn f(it: &kemd_formats::hpke::Kdf) { match it {
        kemd_formats::hpke::Kdf::HkdfSha256 {  } => { }
        kemd_formats::hpke::Kdf::HkdfSha384 {  } => { }
        kemd_formats::hpke::Kdf::HkdfSha512 {  } => { }
        kemd_formats::hpke::Kdf::Shake128 {  } => { }
        kemd_formats::hpke::Kdf::Shake256 {  } => { }
        kemd_formats::hpke::Kdf::TurboShake128 {  } => { }
        kemd_formats::hpke::Kdf::TurboShake256 {  } => { }
        _ => {}
    } } }
    assert!(kemd_formats::hpke::Kdf::HkdfSha256 as i64 == 1);
    assert!(kemd_formats::hpke::Kdf::HkdfSha384 as i64 == 2);
    assert!(kemd_formats::hpke::Kdf::HkdfSha512 as i64 == 3);
    assert!(kemd_formats::hpke::Kdf::Shake128 as i64 == 16);
    assert!(kemd_formats::hpke::Kdf::Shake256 as i64 == 17);
    assert!(kemd_formats::hpke::Kdf::TurboShake128 as i64 == 18);
    assert!(kemd_formats::hpke::Kdf::TurboShake256 as i64 == 19);
    const _: &[kemd_formats::hpke::Kdf] = <kemd_formats::hpke::Kdf>::ALL;
    const _: fn(kemd_formats::hpke::Kdf) -> &'static str = <kemd_formats::hpke::Kdf>::name;
    { fn f() where kemd_formats::hpke::Kdf: std::marker::Send {} }
    { fn f() where kemd_formats::hpke::Kdf: std::marker::Sync {} }
    { fn f() where kemd_formats::hpke::Kdf: std::marker::Unpin {} }
    { fn f() where kemd_formats::hpke::Kdf: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::hpke::Kdf: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::hpke::Kdf: std::clone::Clone {} }
    { fn f() where kemd_formats::hpke::Kdf: std::marker::Copy {} }
    { fn f() where kemd_formats::hpke::Kdf: std::fmt::Debug {} }
    { fn f() where kemd_formats::hpke::Kdf: std::default::Default {} }
    { fn f() where kemd_formats::hpke::Kdf: std::cmp::Eq {} }
    { fn f() where kemd_formats::hpke::Kdf: std::hash::Hash {} }
    { fn f() where kemd_formats::hpke::Kdf: std::cmp::PartialEq {} }
    { fn f() where kemd_formats::hpke::Kdf: std::str::FromStr<Err = kemd_formats::Error> {} }
    { fn f() where kemd_formats::hpke::Kdf: std::fmt::Display {} }
};

const _: () = {
    use kemd_formats::hpke::Sealed as _;
    { fn f(it: &kemd_formats::hpke::Sealed) { match it {
        kemd_formats::hpke::Sealed { enc: a0, ciphertext: a1 } => { let _: *const std::vec::Vec<u8> = a0; let _: *const std::vec::Vec<u8> = a1; }
    } } }
    { fn f() where kemd_formats::hpke::Sealed: std::marker::Send {} }
    { fn f() where kemd_formats::hpke::Sealed: std::marker::Sync {} }
    { fn f() where kemd_formats::hpke::Sealed: std::marker::Unpin {} }
    { fn f() where kemd_formats::hpke::Sealed: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::hpke::Sealed: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::hpke::Sealed: std::clone::Clone {} }
    { fn f() where kemd_formats::hpke::Sealed: std::fmt::Debug {} }
    { fn f() where kemd_formats::hpke::Sealed: std::cmp::Eq {} }
    { fn f() where kemd_formats::hpke::Sealed: std::cmp::PartialEq {} }
};

const _: () = {
    use kemd_formats::hpke::Suite as _;
    { fn f(it: &kemd_formats::hpke::Suite) { match it {
        kemd_formats::hpke::Suite { .. } => { }
    } } }
    const _: fn(kemd_core::Algorithm, kemd_formats::hpke::Kdf, kemd_formats::hpke::Aead) -> kemd_formats::hpke::Suite = <kemd_formats::hpke::Suite>::new;
    const _: fn(u16, u16, u16) -> std::option::Option<kemd_formats::hpke::Suite> = <kemd_formats::hpke::Suite>::from_ids;
    const _: fn(kemd_formats::hpke::Suite) -> kemd_core::Algorithm = <kemd_formats::hpke::Suite>::algorithm;
    const _: fn(kemd_formats::hpke::Suite) -> kemd_formats::hpke::Kdf = <kemd_formats::hpke::Suite>::kdf;
    const _: fn(kemd_formats::hpke::Suite) -> kemd_formats::hpke::Aead = <kemd_formats::hpke::Suite>::aead;
    const _: fn(kemd_formats::hpke::Suite) -> u16 = <kemd_formats::hpke::Suite>::kem_id;
    { fn f() where kemd_formats::hpke::Suite: std::marker::Send {} }
    { fn f() where kemd_formats::hpke::Suite: std::marker::Sync {} }
    { fn f() where kemd_formats::hpke::Suite: std::marker::Unpin {} }
    { fn f() where kemd_formats::hpke::Suite: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::hpke::Suite: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::hpke::Exporter: std::convert::From<kemd_formats::hpke::Suite> {} }
    { fn f() where kemd_formats::hpke::Suite: std::clone::Clone {} }
    { fn f() where kemd_formats::hpke::Suite: std::marker::Copy {} }
    { fn f() where kemd_formats::hpke::Suite: std::fmt::Debug {} }
    { fn f() where kemd_formats::hpke::Suite: std::cmp::Eq {} }
    { fn f() where kemd_formats::hpke::Suite: std::hash::Hash {} }
    { fn f() where kemd_formats::hpke::Suite: std::cmp::PartialEq {} }
};

const _: () = {
    use kemd_formats::hpke::open as _;
    const _: fn(kemd_formats::hpke::Suite, &kemd_core::SharedSecret, &[u8], &[u8], &[u8]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::OpenError> = kemd_formats::hpke::open;
};

const _: () = {
    use kemd_formats::hpke::seal as _;
    const _: fn(&kemd_core::EncapsulationKey, kemd_formats::hpke::Kdf, kemd_formats::hpke::Aead, &[u8], &[u8], &[u8]) -> std::result::Result<kemd_formats::hpke::Sealed, kemd_formats::Error> = kemd_formats::hpke::seal;
};

const _: () = {
    use kemd_formats::keys::PublicKeyFormat as _;
    { fn f(it: &kemd_formats::keys::PublicKeyFormat) { match it {
        kemd_formats::keys::PublicKeyFormat::Raw {  } => { }
        kemd_formats::keys::PublicKeyFormat::Der {  } => { }
        kemd_formats::keys::PublicKeyFormat::Pem {  } => { }
        kemd_formats::keys::PublicKeyFormat::Jwk {  } => { }
        kemd_formats::keys::PublicKeyFormat::Age {  } => { }
        _ => {}
    } } }
    const _: fn(kemd_formats::keys::PublicKeyFormat) -> &'static str = <kemd_formats::keys::PublicKeyFormat>::name;
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::marker::Send {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::marker::Sync {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::marker::Unpin {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::clone::Clone {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::marker::Copy {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::fmt::Debug {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::default::Default {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::cmp::Eq {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::hash::Hash {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::cmp::PartialEq {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::str::FromStr<Err = kemd_formats::Error> {} }
    { fn f() where kemd_formats::keys::PublicKeyFormat: std::fmt::Display {} }
};

const _: () = {
    use kemd_formats::keys::decode_private_key as _;
    const _: fn(&[u8], std::option::Option<kemd_core::Algorithm>, kemd_core::Backend) -> std::result::Result<kemd_core::DecapsulationKey, kemd_formats::Error> = kemd_formats::keys::decode_private_key;
};

const _: () = {
    use kemd_formats::keys::decode_public_key as _;
    const _: fn(&[u8], std::option::Option<kemd_core::Algorithm>, kemd_core::Backend) -> std::result::Result<kemd_core::EncapsulationKey, kemd_formats::Error> = kemd_formats::keys::decode_public_key;
};

const _: () = {
    use kemd_formats::keys::encode_public_key as _;
    const _: fn(kemd_core::Algorithm, &[u8], kemd_formats::keys::PublicKeyFormat) -> std::result::Result<std::vec::Vec<u8>, kemd_formats::Error> = kemd_formats::keys::encode_public_key;
};

const _: () = {
    use kemd_formats::row::DataKeyId as _;
    const _: fn(kemd_formats::row::DataKeyId) -> [u8; 16] = |it| it;
};

const _: () = {
    use kemd_formats::row::RowKey as _;
    { fn f(it: &kemd_formats::row::RowKey) { match it {
        kemd_formats::row::RowKey { .. } => { }
    } } }
    const _: fn(kemd_formats::row::DataKeyId, &kemd_formats::sealed_file::DataKey) -> kemd_formats::row::RowKey = <kemd_formats::row::RowKey>::new;
    const _: fn(&kemd_formats::row::RowKey, &[u8], &[u8]) -> std::result::Result<std::vec::Vec<u8>, kemd_formats::Error> = <kemd_formats::row::RowKey>::encrypt;
    const _: fn(&kemd_formats::row::RowKey, &[u8], &[u8]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::OpenError> = <kemd_formats::row::RowKey>::decrypt;
    { fn f() where kemd_formats::row::RowKey: std::marker::Send {} }
    { fn f() where kemd_formats::row::RowKey: std::marker::Sync {} }
    { fn f() where kemd_formats::row::RowKey: std::marker::Unpin {} }
    { fn f() where kemd_formats::row::RowKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::row::RowKey: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_formats::row::envelope_aad as _;
    const _: fn(&kemd_formats::row::DataKeyId, &[u8]) -> std::vec::Vec<u8> = kemd_formats::row::envelope_aad;
};

const _: () = {
    use kemd_formats::row::key_id as _;
    const _: fn(&[u8]) -> std::result::Result<kemd_formats::row::DataKeyId, kemd_formats::OpenError> = kemd_formats::row::key_id;
};

const _: () = {
    use kemd_formats::sealed_file::DataKey as _;
    { fn f(it: &kemd_formats::sealed_file::DataKey) { match it {
        kemd_formats::sealed_file::DataKey { .. } => { }
    } } }
    const _: fn() -> kemd_formats::sealed_file::DataKey = <kemd_formats::sealed_file::DataKey>::generate;
    const _: fn(&[u8]) -> std::result::Result<kemd_formats::sealed_file::DataKey, kemd_formats::OpenError> = <kemd_formats::sealed_file::DataKey>::from_plaintext;
    const _: for<'this> fn(&'this kemd_formats::sealed_file::DataKey) -> &'this [u8; 32] = <kemd_formats::sealed_file::DataKey>::as_bytes;
    { fn f<>(a0: &kemd_formats::sealed_file::DataKey, a1: impl std::io::Read, a2: impl std::io::Write) -> std::io::Result<()> { <kemd_formats::sealed_file::DataKey>::seal_body(a0, a1, a2) } }
    { fn f<R: std::io::Read>(a0: &kemd_formats::sealed_file::DataKey, a1: R) -> kemd_formats::stream::Opener<R> { <kemd_formats::sealed_file::DataKey>::open_body(a0, a1) } }
    { fn f() where kemd_formats::sealed_file::DataKey: std::marker::Send {} }
    { fn f() where kemd_formats::sealed_file::DataKey: std::marker::Sync {} }
    { fn f() where kemd_formats::sealed_file::DataKey: std::marker::Unpin {} }
    { fn f() where kemd_formats::sealed_file::DataKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::sealed_file::DataKey: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_formats::sealed_file::MAGIC as _;
    const _: [u8; 4] = kemd_formats::sealed_file::MAGIC;
};

const _: () = {
    use kemd_formats::sealed_file::envelope_aad as _;
    const _: fn(&[u8]) -> std::vec::Vec<u8> = kemd_formats::sealed_file::envelope_aad;
};

const _: () = {
    use kemd_formats::sealed_file::read_header as _;
    { fn f<>(a0: impl std::io::Read) -> std::io::Result<kemd_formats::Envelope> { kemd_formats::sealed_file::read_header(a0) } }
};

const _: () = {
    use kemd_formats::sealed_file::write_header as _;
    { fn f<>(a0: &kemd_formats::Envelope, a1: impl std::io::Write) -> std::io::Result<()> { kemd_formats::sealed_file::write_header(a0, a1) } }
};

const _: () = {
    use kemd_formats::session::Offer as _;
    { fn f(it: &kemd_formats::session::Offer) { match it {
        kemd_formats::session::Offer { .. } => { }
    } } }
    const _: [u8; 4] = <kemd_formats::session::Offer>::MAGIC;
    const _: fn(&kemd_formats::KeyName, u32, &kemd_core::EncapsulationKey, &[u8]) -> std::result::Result<(kemd_formats::session::Offer, kemd_formats::session::SessionKeys), kemd_formats::Error> = <kemd_formats::session::Offer>::new;
    const _: fn(&[u8]) -> std::result::Result<kemd_formats::session::Offer, kemd_formats::Error> = <kemd_formats::session::Offer>::parse;
    const _: fn(&kemd_formats::session::Offer) -> std::vec::Vec<u8> = <kemd_formats::session::Offer>::to_bytes;
    const _: fn(&kemd_formats::session::Offer, &kemd_core::SharedSecret, &[u8], usize) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::Error> = <kemd_formats::session::Offer>::export;
    const _: for<'this> fn(&'this kemd_formats::session::Offer) -> &'this kemd_formats::KeyName = <kemd_formats::session::Offer>::key_name;
    const _: fn(&kemd_formats::session::Offer) -> u32 = <kemd_formats::session::Offer>::version;
    const _: fn(&kemd_formats::session::Offer) -> kemd_formats::Fingerprint = <kemd_formats::session::Offer>::fingerprint;
    const _: fn(&kemd_formats::session::Offer) -> kemd_formats::hpke::Suite = <kemd_formats::session::Offer>::suite;
    const _: for<'this> fn(&'this kemd_formats::session::Offer) -> &'this [u8] = <kemd_formats::session::Offer>::enc;
    { fn f() where kemd_formats::session::Offer: std::marker::Send {} }
    { fn f() where kemd_formats::session::Offer: std::marker::Sync {} }
    { fn f() where kemd_formats::session::Offer: std::marker::Unpin {} }
    { fn f() where kemd_formats::session::Offer: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::session::Offer: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_formats::session::Offer: std::clone::Clone {} }
    { fn f() where kemd_formats::session::Offer: std::fmt::Debug {} }
    { fn f() where kemd_formats::session::Offer: std::cmp::Eq {} }
    { fn f() where kemd_formats::session::Offer: std::cmp::PartialEq {} }
};

const _: () = {
    use kemd_formats::session::SessionKeys as _;
    { fn f(it: &kemd_formats::session::SessionKeys) { match it {
        kemd_formats::session::SessionKeys { .. } => { }
    } } }
    const _: usize = <kemd_formats::session::SessionKeys>::LEN;
    const _: fn(&[u8]) -> std::result::Result<kemd_formats::session::SessionKeys, kemd_formats::Error> = <kemd_formats::session::SessionKeys>::from_exported;
    const _: for<'this> fn(&'this kemd_formats::session::SessionKeys) -> &'this [u8; 32] = <kemd_formats::session::SessionKeys>::to_server;
    const _: for<'this> fn(&'this kemd_formats::session::SessionKeys) -> &'this [u8; 32] = <kemd_formats::session::SessionKeys>::to_client;
    { fn f() where kemd_formats::session::SessionKeys: std::marker::Send {} }
    { fn f() where kemd_formats::session::SessionKeys: std::marker::Sync {} }
    { fn f() where kemd_formats::session::SessionKeys: std::marker::Unpin {} }
    { fn f() where kemd_formats::session::SessionKeys: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::session::SessionKeys: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_formats::stream::CHUNK_LEN as _;
    const _: usize = kemd_formats::stream::CHUNK_LEN;
};

const _: () = {
    use kemd_formats::stream::Opener as _;
    { fn f<R>(it: &kemd_formats::stream::Opener<R>) { match it {
        kemd_formats::stream::Opener { .. } => { }
    } } }
    { fn f<R: std::io::Read>(a0: &[u8; 32], a1: R) -> kemd_formats::stream::Opener<R> { <kemd_formats::stream::Opener<R>>::new(a0, a1) } }
    { fn has<R, It: std::marker::Send>() where R: std::marker::Send {} fn f<R>() where R: std::marker::Send { has::<R, kemd_formats::stream::Opener<R>>() } }
    { fn has<R, It: std::marker::Sync>() where R: std::marker::Sync {} fn f<R>() where R: std::marker::Sync { has::<R, kemd_formats::stream::Opener<R>>() } }
    { fn has<R, It: std::marker::Unpin>() where R: std::marker::Unpin {} fn f<R>() where R: std::marker::Unpin { has::<R, kemd_formats::stream::Opener<R>>() } }
    { fn has<R, It: std::panic::UnwindSafe>() where R: std::panic::UnwindSafe {} fn f<R>() where R: std::panic::UnwindSafe { has::<R, kemd_formats::stream::Opener<R>>() } }
    { fn has<R, It: std::panic::RefUnwindSafe>() where R: std::panic::RefUnwindSafe {} fn f<R>() where R: std::panic::RefUnwindSafe { has::<R, kemd_formats::stream::Opener<R>>() } }
    { fn has<R: std::io::Read, It: std::io::BufRead>() {} fn f<R: std::io::Read>() { has::<R, kemd_formats::stream::Opener<R>>() } }
    { fn has<R: std::io::Read, It: std::io::Read>() {} fn f<R: std::io::Read>() { has::<R, kemd_formats::stream::Opener<R>>() } }
};

const _: () = {
    use kemd_formats::stream::Sealer as _;
    { fn f(it: &kemd_formats::stream::Sealer) { match it {
        kemd_formats::stream::Sealer { .. } => { }
    } } }
    const _: fn(&[u8; 32]) -> kemd_formats::stream::Sealer = <kemd_formats::stream::Sealer>::new;
    const _: fn(&mut kemd_formats::stream::Sealer, &[u8]) -> std::vec::Vec<u8> = <kemd_formats::stream::Sealer>::seal;
    const _: fn(kemd_formats::stream::Sealer) -> std::vec::Vec<u8> = <kemd_formats::stream::Sealer>::finish;
    { fn f() where kemd_formats::stream::Sealer: std::marker::Send {} }
    { fn f() where kemd_formats::stream::Sealer: std::marker::Sync {} }
    { fn f() where kemd_formats::stream::Sealer: std::marker::Unpin {} }
    { fn f() where kemd_formats::stream::Sealer: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::stream::Sealer: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_formats::text::PemBlock as _;
    { fn f(it: &kemd_formats::text::PemBlock) { match it {
        kemd_formats::text::PemBlock { label: a0, contents: a1, .. } => { let _: *const std::string::String = a0; let _: *const zeroize::Zeroizing<std::vec::Vec<u8>> = a1; }
    } } }
    { fn f() where kemd_formats::text::PemBlock: std::marker::Send {} }
    { fn f() where kemd_formats::text::PemBlock: std::marker::Sync {} }
    { fn f() where kemd_formats::text::PemBlock: std::marker::Unpin {} }
    { fn f() where kemd_formats::text::PemBlock: std::panic::UnwindSafe {} }
    { fn f() where kemd_formats::text::PemBlock: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_formats::text::decode_base64 as _;
    const _: fn(&str) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::Error> = kemd_formats::text::decode_base64;
};

const _: () = {
    use kemd_formats::text::decode_binary as _;
    const _: fn(&[u8], &[usize]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_formats::Error> = kemd_formats::text::decode_binary;
};

const _: () = {
    use kemd_formats::text::decode_text as _;
    const _: fn(&[u8]) -> std::result::Result<zeroize::Zeroizing<std::string::String>, kemd_formats::Error> = kemd_formats::text::decode_text;
};

const _: () = {
    use kemd_formats::text::encode_pem as _;
    const _: fn(&str, &[u8]) -> zeroize::Zeroizing<std::string::String> = kemd_formats::text::encode_pem;
};

const _: () = {
    use kemd_formats::text::pem_blocks as _;
    const _: fn(&[u8]) -> std::result::Result<std::vec::Vec<kemd_formats::text::PemBlock>, kemd_formats::Error> = kemd_formats::text::pem_blocks;
};

const _: () = {
    use kemd_formats::text::pem_blocks_of as _;
    const _: fn(&[u8], &str) -> std::result::Result<std::vec::Vec<kemd_formats::text::PemBlock>, kemd_formats::Error> = kemd_formats::text::pem_blocks_of;
};
