//! Compiles only while every released item of this crate keeps its path and its type.
//! Made from the release by `tests/released/rust_items.py`. Do not edit.
#![allow(warnings, clippy::all, clippy::unwrap_used)]
#![cfg_attr(rustfmt, rustfmt_skip)]

const _: () = {
    use kemd_core::Algorithm as _;
    { fn f(it: &kemd_core::Algorithm) { match it {
        kemd_core::Algorithm::MlKem512 {  } => { }
        kemd_core::Algorithm::MlKem768 {  } => { }
        kemd_core::Algorithm::MlKem1024 {  } => { }
        kemd_core::Algorithm::XWing {  } => { }
        kemd_core::Algorithm::RLizardCat1 {  } => { }
        kemd_core::Algorithm::RLizardCat3N1024 {  } => { }
        kemd_core::Algorithm::RLizardCat3N2048 {  } => { }
        kemd_core::Algorithm::RLizardCat5 {  } => { }
        kemd_core::Algorithm::LizardCat1N536 {  } => { }
        kemd_core::Algorithm::LizardCat1N663 {  } => { }
        kemd_core::Algorithm::LizardCat3N816 {  } => { }
        kemd_core::Algorithm::LizardCat3N952 {  } => { }
        kemd_core::Algorithm::LizardCat5N1088 {  } => { }
        kemd_core::Algorithm::LizardCat5N1300 {  } => { }
        kemd_core::Algorithm::Lac128V2 {  } => { }
        kemd_core::Algorithm::Lac192V2 {  } => { }
        kemd_core::Algorithm::Lac256V2 {  } => { }
        kemd_core::Algorithm::Tiger128 {  } => { }
        kemd_core::Algorithm::Tiger192 {  } => { }
        kemd_core::Algorithm::Tiger256 {  } => { }
        kemd_core::Algorithm::LizarMongComfort {  } => { }
        kemd_core::Algorithm::LizarMongStrong {  } => { }
        _ => {}
    } } }
    const _: fn(kemd_core::Algorithm) -> &'static str = <kemd_core::Algorithm>::name;
    const _: fn(kemd_core::Algorithm) -> &'static kemd_core::AlgorithmInfo = <kemd_core::Algorithm>::info;
    const _: fn(kemd_core::Algorithm, &[u8]) -> std::result::Result<(), kemd_core::Error> = <kemd_core::Algorithm>::check_ciphertext;
    const _: fn(kemd_core::Algorithm) -> std::option::Option<usize> = <kemd_core::Algorithm>::expanded_key_len;
    const _: &'static [kemd_core::Algorithm] = <kemd_core::Algorithm>::ALL;
    { fn f() where kemd_core::Algorithm: std::marker::Send {} }
    { fn f() where kemd_core::Algorithm: std::marker::Sync {} }
    { fn f() where kemd_core::Algorithm: std::marker::Unpin {} }
    { fn f() where kemd_core::Algorithm: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::Algorithm: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::Algorithm: std::fmt::Display {} }
    { fn f() where kemd_core::Algorithm: std::str::FromStr<Err = kemd_core::Error> {} }
    { fn f() where kemd_core::Algorithm: std::clone::Clone {} }
    { fn f() where kemd_core::Algorithm: std::marker::Copy {} }
    { fn f() where kemd_core::Algorithm: std::fmt::Debug {} }
    { fn f() where kemd_core::Algorithm: std::default::Default {} }
    { fn f() where kemd_core::Algorithm: std::cmp::PartialEq {} }
    { fn f() where kemd_core::Algorithm: std::cmp::Eq {} }
    { fn f() where kemd_core::Algorithm: std::hash::Hash {} }
    { fn f() where kemd_core::Algorithm: std::cmp::PartialOrd {} }
    { fn f() where kemd_core::Algorithm: std::cmp::Ord {} }
};

const _: () = {
    use kemd_core::AlgorithmInfo as _;
    { fn f(it: &kemd_core::AlgorithmInfo) { match it {
        kemd_core::AlgorithmInfo { status: a0, public_key_len: a1, private_key_len: a2, ciphertext_len: a3, shared_secret_len: a4, claimed_category: a5, claimed_failure_log2: a6, recomputed_failure_log2: a7, known_attacks: a8, compatibility: a9, cost: a10, .. } => { let _: *const kemd_core::Status = a0; let _: *const usize = a1; let _: *const usize = a2; let _: *const usize = a3; let _: *const usize = a4; let _: *const u8 = a5; let _: *const f64 = a6; let _: *const std::option::Option<f64> = a7; let _: *const &'static str = a8; let _: *const &'static str = a9; let _: *const u32 = a10; }
    } } }
    { fn f() where kemd_core::AlgorithmInfo: std::marker::Send {} }
    { fn f() where kemd_core::AlgorithmInfo: std::marker::Sync {} }
    { fn f() where kemd_core::AlgorithmInfo: std::marker::Unpin {} }
    { fn f() where kemd_core::AlgorithmInfo: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::AlgorithmInfo: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::AlgorithmInfo: std::clone::Clone {} }
    { fn f() where kemd_core::AlgorithmInfo: std::fmt::Debug {} }
    { fn f() where kemd_core::AlgorithmInfo: std::cmp::PartialEq {} }
};

const _: () = {
    use kemd_core::Backend as _;
    { fn f(it: &kemd_core::Backend) { match it {
        kemd_core::Backend { .. } => { }
    } } }
    const _: kemd_core::Backend = <kemd_core::Backend>::PORTABLE;
    const _: fn() -> kemd_core::Backend = <kemd_core::Backend>::detect;
    { fn f<>() -> impl std::iter::Iterator<Item = kemd_core::Backend> { <kemd_core::Backend>::available() } }
    const _: fn(kemd_core::Backend) -> &'static str = <kemd_core::Backend>::name;
    { fn f() where kemd_core::Backend: std::marker::Send {} }
    { fn f() where kemd_core::Backend: std::marker::Sync {} }
    { fn f() where kemd_core::Backend: std::marker::Unpin {} }
    { fn f() where kemd_core::Backend: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::Backend: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::Backend: std::clone::Clone {} }
    { fn f() where kemd_core::Backend: std::marker::Copy {} }
    { fn f() where kemd_core::Backend: std::cmp::PartialEq {} }
    { fn f() where kemd_core::Backend: std::cmp::Eq {} }
    { fn f() where kemd_core::Backend: std::hash::Hash {} }
    { fn f() where kemd_core::Backend: std::fmt::Display {} }
    { fn f() where kemd_core::Backend: std::fmt::Debug {} }
};

const _: () = {
    use kemd_core::DecapsulationKey as _;
    { fn f(it: &kemd_core::DecapsulationKey) { match it {
        kemd_core::DecapsulationKey { .. } => { }
    } } }
    const _: fn(kemd_core::Algorithm, kemd_core::Backend, &mut (dyn kemd_core::Random)) -> std::result::Result<kemd_core::DecapsulationKey, kemd_core::Error> = <kemd_core::DecapsulationKey>::generate;
    const _: fn(kemd_core::Algorithm, kemd_core::Backend, &[u8]) -> std::result::Result<kemd_core::DecapsulationKey, kemd_core::Error> = <kemd_core::DecapsulationKey>::from_bytes;
    const _: fn(&kemd_core::DecapsulationKey) -> zeroize::Zeroizing<std::vec::Vec<u8>> = <kemd_core::DecapsulationKey>::to_bytes;
    const _: fn(&kemd_core::DecapsulationKey) -> std::option::Option<zeroize::Zeroizing<std::vec::Vec<u8>>> = <kemd_core::DecapsulationKey>::expanded_bytes;
    const _: fn(&kemd_core::DecapsulationKey) -> kemd_core::Algorithm = <kemd_core::DecapsulationKey>::algorithm;
    const _: for<'this> fn(&'this kemd_core::DecapsulationKey) -> &'this [u8] = <kemd_core::DecapsulationKey>::public_key;
    const _: fn(&kemd_core::DecapsulationKey) -> usize = <kemd_core::DecapsulationKey>::memory_size;
    const _: fn(&kemd_core::DecapsulationKey, &[u8]) -> std::result::Result<kemd_core::SharedSecret, kemd_core::Error> = <kemd_core::DecapsulationKey>::decapsulate;
    const _: fn(&kemd_core::DecapsulationKey, &[&[u8]]) -> std::vec::Vec<std::result::Result<kemd_core::SharedSecret, kemd_core::Error>> = <kemd_core::DecapsulationKey>::decapsulate_batch;
    const _: fn(&kemd_core::DecapsulationKey, &mut (dyn kemd_core::Random)) -> std::result::Result<(), kemd_core::Error> = <kemd_core::DecapsulationKey>::check_consistency;
    { fn f() where kemd_core::DecapsulationKey: std::marker::Send {} }
    { fn f() where kemd_core::DecapsulationKey: std::marker::Sync {} }
    { fn f() where kemd_core::DecapsulationKey: std::marker::Unpin {} }
    { fn f() where kemd_core::DecapsulationKey: std::fmt::Debug {} }
};

const _: () = {
    use kemd_core::EncapsulationKey as _;
    { fn f(it: &kemd_core::EncapsulationKey) { match it {
        kemd_core::EncapsulationKey { .. } => { }
    } } }
    const _: fn(kemd_core::Algorithm, kemd_core::Backend, &[u8]) -> std::result::Result<kemd_core::EncapsulationKey, kemd_core::Error> = <kemd_core::EncapsulationKey>::from_bytes;
    const _: fn(&kemd_core::EncapsulationKey) -> kemd_core::Algorithm = <kemd_core::EncapsulationKey>::algorithm;
    const _: for<'this> fn(&'this kemd_core::EncapsulationKey) -> &'this [u8] = <kemd_core::EncapsulationKey>::as_bytes;
    const _: fn(&kemd_core::EncapsulationKey) -> usize = <kemd_core::EncapsulationKey>::memory_size;
    const _: fn(&kemd_core::EncapsulationKey, &mut (dyn kemd_core::Random)) -> std::result::Result<(std::vec::Vec<u8>, kemd_core::SharedSecret), kemd_core::Error> = <kemd_core::EncapsulationKey>::encapsulate;
    { fn f() where kemd_core::EncapsulationKey: std::marker::Send {} }
    { fn f() where kemd_core::EncapsulationKey: std::marker::Sync {} }
    { fn f() where kemd_core::EncapsulationKey: std::marker::Unpin {} }
    { fn f() where kemd_core::EncapsulationKey: std::fmt::Debug {} }
};

const _: () = {
    use kemd_core::Error as _;
    { fn f(it: &kemd_core::Error) { match it {
        kemd_core::Error::UnknownAlgorithm { name: a0, suggestion: a1 } => { let _: *const std::string::String = a0; let _: *const std::option::Option<kemd_core::Algorithm> = a1; }
        kemd_core::Error::WrongLength { algorithm: a0, what: a1, expected: a2, actual: a3 } => { let _: *const &'static str = a0; let _: *const &'static str = a1; let _: *const usize = a2; let _: *const usize = a3; }
        kemd_core::Error::MalformedPublicKey { 0: a0 } => { let _: *const &'static str = a0; }
        kemd_core::Error::MalformedPrivateKey { 0: a0 } => { let _: *const &'static str = a0; }
        kemd_core::Error::InconsistentKey {  } => { }
        kemd_core::Error::Random { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_core::Error::Fault {  } => { }
        #[cfg(feature = "encryption")]
        kemd_core::Error::NoSuchEncryption { 0: a0 } => { let _: *const kemd_core::Algorithm = a0; }
        #[cfg(feature = "encryption")]
        kemd_core::Error::Decryption {  } => { }
        #[cfg(feature = "encryption")]
        kemd_core::Error::AdditionBudget {  } => { }
        kemd_core::Error::SelfTest { 0: a0 } => { let _: *const kemd_core::Algorithm = a0; }
        _ => {}
    } } }
    { fn f() where kemd_core::Error: std::marker::Send {} }
    { fn f() where kemd_core::Error: std::marker::Sync {} }
    { fn f() where kemd_core::Error: std::marker::Unpin {} }
    { fn f() where kemd_core::Error: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::Error: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::Error: std::clone::Clone {} }
    { fn f() where kemd_core::Error: std::fmt::Debug {} }
    { fn f() where kemd_core::Error: std::cmp::PartialEq {} }
    { fn f() where kemd_core::Error: std::cmp::Eq {} }
    { fn f() where kemd_core::Error: std::error::Error {} }
    { fn f() where kemd_core::Error: std::fmt::Display {} }
};

const _: () = {
    use kemd_core::Random as _;
    const _: Option<&dyn kemd_core::Random> = None;
    struct Outside<T>(T);
    impl<T: > kemd_core::Random for Outside<T> {
        fn fill<>(self: &mut Self, out: &mut [u8]) -> std::result::Result<(), kemd_core::Error> { loop {} }
    }
    const _: fn(&mut Outside<()>, &mut [u8]) -> std::result::Result<(), kemd_core::Error> = <Outside<()> as kemd_core::Random>::fill;
    const _: fn(&mut Outside<()>, usize) -> std::result::Result<(), kemd_core::Error> = <Outside<()> as kemd_core::Random>::skip;
};

const _: () = {
    use kemd_core::SharedSecret as _;
    { fn f(it: &kemd_core::SharedSecret) { match it {
        kemd_core::SharedSecret { .. } => { }
    } } }
    const _: usize = <kemd_core::SharedSecret>::MAX_LEN;
    const _: fn(&[u8]) -> std::option::Option<kemd_core::SharedSecret> = <kemd_core::SharedSecret>::from_bytes;
    const _: for<'this> fn(&'this kemd_core::SharedSecret) -> &'this [u8] = <kemd_core::SharedSecret>::as_bytes;
    { fn f() where kemd_core::SharedSecret: std::marker::Send {} }
    { fn f() where kemd_core::SharedSecret: std::marker::Sync {} }
    { fn f() where kemd_core::SharedSecret: std::marker::Unpin {} }
    { fn f() where kemd_core::SharedSecret: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::SharedSecret: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::SharedSecret: std::clone::Clone {} }
    { fn f() where kemd_core::SharedSecret: std::convert::AsRef<[u8]> {} }
    { fn f() where kemd_core::SharedSecret: std::fmt::Debug {} }
};

const _: () = {
    use kemd_core::Status as _;
    { fn f(it: &kemd_core::Status) { match it {
        kemd_core::Status::Standard {  } => { }
        kemd_core::Status::Draft {  } => { }
        kemd_core::Status::Research {  } => { }
        kemd_core::Status::Weak {  } => { }
        _ => {}
    } } }
    const _: fn(kemd_core::Status) -> &'static str = <kemd_core::Status>::name;
    { fn f() where kemd_core::Status: std::marker::Send {} }
    { fn f() where kemd_core::Status: std::marker::Sync {} }
    { fn f() where kemd_core::Status: std::marker::Unpin {} }
    { fn f() where kemd_core::Status: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::Status: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::Status: std::clone::Clone {} }
    { fn f() where kemd_core::Status: std::marker::Copy {} }
    { fn f() where kemd_core::Status: std::fmt::Debug {} }
    { fn f() where kemd_core::Status: std::cmp::PartialEq {} }
    { fn f() where kemd_core::Status: std::cmp::Eq {} }
    { fn f() where kemd_core::Status: std::hash::Hash {} }
    { fn f() where kemd_core::Status: std::cmp::PartialOrd {} }
    { fn f() where kemd_core::Status: std::cmp::Ord {} }
    { fn f() where kemd_core::Status: std::fmt::Display {} }
};

const _: () = {
    use kemd_core::SystemRandom as _;
    { fn f(it: &kemd_core::SystemRandom) { match it {
        kemd_core::SystemRandom {  } => { }
    } } }
    { fn f() where kemd_core::SystemRandom: std::marker::Send {} }
    { fn f() where kemd_core::SystemRandom: std::marker::Sync {} }
    { fn f() where kemd_core::SystemRandom: std::marker::Unpin {} }
    { fn f() where kemd_core::SystemRandom: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::SystemRandom: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::SystemRandom: std::clone::Clone {} }
    { fn f() where kemd_core::SystemRandom: std::marker::Copy {} }
    { fn f() where kemd_core::SystemRandom: std::fmt::Debug {} }
    { fn f() where kemd_core::SystemRandom: std::default::Default {} }
    { fn f() where kemd_core::SystemRandom: kemd_core::Random {} }
};

const _: () = {
    use kemd_core::Zeroizing as _;
};

const _: () = {
    use kemd_core::decapsulate_mixed as _;
    const _: fn(&[(&kemd_core::DecapsulationKey, &[u8])]) -> std::vec::Vec<std::result::Result<kemd_core::SharedSecret, kemd_core::Error>> = kemd_core::decapsulate_mixed;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::DecryptionKey as _;
    { fn f<Kind>(it: &kemd_core::encryption::DecryptionKey<Kind>) { match it {
        kemd_core::encryption::DecryptionKey { .. } => { }
    } } }
    const _: fn(&kemd_core::encryption::DecryptionKey<kemd_core::encryption::danger_cpa::Cpa>, &[u8], &[u8]) -> std::result::Result<kemd_core::encryption::danger_cpa::BitErrors, kemd_core::Error> = <kemd_core::encryption::DecryptionKey<kemd_core::encryption::danger_cpa::Cpa>>::raw_bit_errors;
    const _: fn(kemd_core::encryption::DecryptionKey<kemd_core::encryption::danger_cpa::Cpa>) -> kemd_core::encryption::DecryptionKey<kemd_core::encryption::danger_cpa::Cpa> = <kemd_core::encryption::DecryptionKey<kemd_core::encryption::danger_cpa::Cpa>>::uncentred;
    { fn f<Kind>(a0: kemd_core::encryption::Parameters<Kind>, a1: kemd_core::Backend, a2: &mut (dyn kemd_core::Random)) -> std::result::Result<kemd_core::encryption::DecryptionKey<Kind>, kemd_core::Error> { <kemd_core::encryption::DecryptionKey<Kind>>::generate(a0, a1, a2) } }
    { fn f<Kind>(a0: kemd_core::encryption::Parameters<Kind>, a1: kemd_core::Backend, a2: &[u8]) -> std::result::Result<kemd_core::encryption::DecryptionKey<Kind>, kemd_core::Error> { <kemd_core::encryption::DecryptionKey<Kind>>::from_bytes(a0, a1, a2) } }
    { fn f<Kind>(a0: &kemd_core::encryption::DecryptionKey<Kind>) -> zeroize::Zeroizing<std::vec::Vec<u8>> { <kemd_core::encryption::DecryptionKey<Kind>>::to_bytes(a0) } }
    { fn f<Kind>(a0: &kemd_core::encryption::DecryptionKey<Kind>) -> std::vec::Vec<u8> { <kemd_core::encryption::DecryptionKey<Kind>>::public_key(a0) } }
    { fn f<Kind>(a0: &kemd_core::encryption::DecryptionKey<Kind>, a1: &[u8]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_core::Error> { <kemd_core::encryption::DecryptionKey<Kind>>::decrypt(a0, a1) } }
    { fn has<Kind, It: std::marker::Send>() where Kind: std::marker::Send {} fn f<Kind>() where Kind: std::marker::Send { has::<Kind, kemd_core::encryption::DecryptionKey<Kind>>() } }
    { fn has<Kind, It: std::marker::Sync>() where Kind: std::marker::Sync {} fn f<Kind>() where Kind: std::marker::Sync { has::<Kind, kemd_core::encryption::DecryptionKey<Kind>>() } }
    { fn has<Kind, It: std::marker::Unpin>() where Kind: std::marker::Unpin {} fn f<Kind>() where Kind: std::marker::Unpin { has::<Kind, kemd_core::encryption::DecryptionKey<Kind>>() } }
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::EncryptionKey as _;
    { fn f<Kind>(it: &kemd_core::encryption::EncryptionKey<Kind>) { match it {
        kemd_core::encryption::EncryptionKey { .. } => { }
    } } }
    { fn f<Kind>(a0: kemd_core::encryption::Parameters<Kind>, a1: kemd_core::Backend, a2: &[u8]) -> std::result::Result<kemd_core::encryption::EncryptionKey<Kind>, kemd_core::Error> { <kemd_core::encryption::EncryptionKey<Kind>>::from_bytes(a0, a1, a2) } }
    { fn f<Kind>(a0: &kemd_core::encryption::EncryptionKey<Kind>, a1: &[u8], a2: &mut (dyn kemd_core::Random)) -> std::result::Result<std::vec::Vec<u8>, kemd_core::Error> { <kemd_core::encryption::EncryptionKey<Kind>>::encrypt(a0, a1, a2) } }
    { fn has<Kind, It: std::marker::Send>() where Kind: std::marker::Send {} fn f<Kind>() where Kind: std::marker::Send { has::<Kind, kemd_core::encryption::EncryptionKey<Kind>>() } }
    { fn has<Kind, It: std::marker::Sync>() where Kind: std::marker::Sync {} fn f<Kind>() where Kind: std::marker::Sync { has::<Kind, kemd_core::encryption::EncryptionKey<Kind>>() } }
    { fn has<Kind, It: std::marker::Unpin>() where Kind: std::marker::Unpin {} fn f<Kind>() where Kind: std::marker::Unpin { has::<Kind, kemd_core::encryption::EncryptionKey<Kind>>() } }
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::Parameters as _;
    { fn f<Kind>(it: &kemd_core::encryption::Parameters<Kind>) { match it {
        kemd_core::encryption::Parameters { .. } => { }
    } } }
    { fn f<Kind>(a0: kemd_core::encryption::Parameters<Kind>) -> usize { <kemd_core::encryption::Parameters<Kind>>::message_len(a0) } }
    { fn f<Kind>(a0: kemd_core::encryption::Parameters<Kind>) -> usize { <kemd_core::encryption::Parameters<Kind>>::ciphertext_len(a0) } }
    { fn has<Kind, It: std::marker::Send>() where Kind: std::marker::Send {} fn f<Kind>() where Kind: std::marker::Send { has::<Kind, kemd_core::encryption::Parameters<Kind>>() } }
    { fn has<Kind, It: std::marker::Sync>() where Kind: std::marker::Sync {} fn f<Kind>() where Kind: std::marker::Sync { has::<Kind, kemd_core::encryption::Parameters<Kind>>() } }
    { fn has<Kind, It: std::marker::Unpin>() where Kind: std::marker::Unpin {} fn f<Kind>() where Kind: std::marker::Unpin { has::<Kind, kemd_core::encryption::Parameters<Kind>>() } }
    { fn has<Kind, It: std::clone::Clone>() {} fn f<Kind>() { has::<Kind, kemd_core::encryption::Parameters<Kind>>() } }
    { fn has<Kind, It: std::marker::Copy>() {} fn f<Kind>() { has::<Kind, kemd_core::encryption::Parameters<Kind>>() } }
    { fn has<Kind, It: std::fmt::Debug>() {} fn f<Kind>() { has::<Kind, kemd_core::encryption::Parameters<Kind>>() } }
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::cca::Cca as _;
    { fn f(it: &kemd_core::encryption::cca::Cca) { match it {
        _ => {}
    } } }
    { fn f() where kemd_core::encryption::cca::Cca: std::marker::Send {} }
    { fn f() where kemd_core::encryption::cca::Cca: std::marker::Sync {} }
    { fn f() where kemd_core::encryption::cca::Cca: std::marker::Unpin {} }
    { fn f() where kemd_core::encryption::cca::Cca: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::encryption::cca::Cca: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::encryption::cca::Cca: std::fmt::Debug {} }
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::cca::parameters as _;
    const _: fn(kemd_core::Algorithm) -> std::result::Result<kemd_core::encryption::Parameters<kemd_core::encryption::cca::Cca>, kemd_core::Error> = kemd_core::encryption::cca::parameters;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::BitErrors as _;
    { fn f(it: &kemd_core::encryption::danger_cpa::BitErrors) { match it {
        kemd_core::encryption::danger_cpa::BitErrors { wrong: a0, total: a1, .. } => { let _: *const u32 = a0; let _: *const u32 = a1; }
    } } }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::marker::Send {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::marker::Sync {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::marker::Unpin {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::clone::Clone {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::marker::Copy {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::fmt::Debug {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::cmp::PartialEq {} }
    { fn f() where kemd_core::encryption::danger_cpa::BitErrors: std::cmp::Eq {} }
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::Cpa as _;
    { fn f(it: &kemd_core::encryption::danger_cpa::Cpa) { match it {
        _ => {}
    } } }
    { fn f() where kemd_core::encryption::danger_cpa::Cpa: std::marker::Send {} }
    { fn f() where kemd_core::encryption::danger_cpa::Cpa: std::marker::Sync {} }
    { fn f() where kemd_core::encryption::danger_cpa::Cpa: std::marker::Unpin {} }
    { fn f() where kemd_core::encryption::danger_cpa::Cpa: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::encryption::danger_cpa::Cpa: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::encryption::danger_cpa::Cpa: std::fmt::Debug {} }
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::additive::Additive as _;
    { fn f(it: &kemd_core::encryption::danger_cpa::additive::Additive) { match it {
        _ => {}
    } } }
    { fn f() where kemd_core::encryption::danger_cpa::additive::Additive: std::marker::Send {} }
    { fn f() where kemd_core::encryption::danger_cpa::additive::Additive: std::marker::Sync {} }
    { fn f() where kemd_core::encryption::danger_cpa::additive::Additive: std::marker::Unpin {} }
    { fn f() where kemd_core::encryption::danger_cpa::additive::Additive: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::encryption::danger_cpa::additive::Additive: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::encryption::danger_cpa::additive::Additive: std::fmt::Debug {} }
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::additive::BUDGET as _;
    const _: u8 = kemd_core::encryption::danger_cpa::additive::BUDGET;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::additive::add as _;
    const _: fn(&[u8], &[u8]) -> std::result::Result<std::vec::Vec<u8>, kemd_core::Error> = kemd_core::encryption::danger_cpa::additive::add;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::additive::additions as _;
    const _: fn(&[u8]) -> std::result::Result<u8, kemd_core::Error> = kemd_core::encryption::danger_cpa::additive::additions;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::additive::parameters as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::additive::Additive> = kemd_core::encryption::danger_cpa::additive::parameters;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::additive::parameters_packed as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::additive::Additive> = kemd_core::encryption::danger_cpa::additive::parameters_packed;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::lizard_32 as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::Cpa> = kemd_core::encryption::danger_cpa::lizard_32;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::lizard_32_packed as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::Cpa> = kemd_core::encryption::danger_cpa::lizard_32_packed;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::lizard_classical as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::Cpa> = kemd_core::encryption::danger_cpa::lizard_classical;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::lizard_paranoid as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::Cpa> = kemd_core::encryption::danger_cpa::lizard_paranoid;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::lizard_recommended as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::Cpa> = kemd_core::encryption::danger_cpa::lizard_recommended;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::lizard_smartphone as _;
    const _: fn() -> kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::Cpa> = kemd_core::encryption::danger_cpa::lizard_smartphone;
};

#[cfg(feature = "encryption")]
const _: () = {
    use kemd_core::encryption::danger_cpa::parameters as _;
    const _: fn(kemd_core::Algorithm) -> std::result::Result<kemd_core::encryption::Parameters<kemd_core::encryption::danger_cpa::Cpa>, kemd_core::Error> = kemd_core::encryption::danger_cpa::parameters;
};

const _: () = {
    use kemd_core::kat::Case as _;
    { fn f(it: &kemd_core::kat::Case) { match it {
        kemd_core::kat::Case { count: a0, seed: a1, pk: a2, sk: a3, ct: a4, ss: a5, .. } => { let _: *const usize = a0; let _: *const std::vec::Vec<u8> = a1; let _: *const std::vec::Vec<u8> = a2; let _: *const std::vec::Vec<u8> = a3; let _: *const std::vec::Vec<u8> = a4; let _: *const std::vec::Vec<u8> = a5; }
    } } }
    { fn f() where kemd_core::kat::Case: std::marker::Send {} }
    { fn f() where kemd_core::kat::Case: std::marker::Sync {} }
    { fn f() where kemd_core::kat::Case: std::marker::Unpin {} }
    { fn f() where kemd_core::kat::Case: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::kat::Case: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::kat::Case: std::clone::Clone {} }
    { fn f() where kemd_core::kat::Case: std::fmt::Debug {} }
    { fn f() where kemd_core::kat::Case: std::cmp::PartialEq {} }
    { fn f() where kemd_core::kat::Case: std::cmp::Eq {} }
};

const _: () = {
    use kemd_core::kat::NistRandom as _;
    { fn f(it: &kemd_core::kat::NistRandom) { match it {
        kemd_core::kat::NistRandom { .. } => { }
    } } }
    const _: fn(&[u8; 48]) -> kemd_core::kat::NistRandom = <kemd_core::kat::NistRandom>::new;
    { fn f() where kemd_core::kat::NistRandom: std::marker::Send {} }
    { fn f() where kemd_core::kat::NistRandom: std::marker::Sync {} }
    { fn f() where kemd_core::kat::NistRandom: std::marker::Unpin {} }
    { fn f() where kemd_core::kat::NistRandom: std::panic::UnwindSafe {} }
    { fn f() where kemd_core::kat::NistRandom: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_core::kat::NistRandom: std::clone::Clone {} }
    { fn f() where kemd_core::kat::NistRandom: std::fmt::Debug {} }
    { fn f() where kemd_core::kat::NistRandom: kemd_core::Random {} }
};

const _: () = {
    use kemd_core::kat::cases as _;
    { fn f<>(a0: kemd_core::Algorithm, a1: kemd_core::Backend) -> impl std::iter::Iterator<Item = std::result::Result<kemd_core::kat::Case, kemd_core::Error>> { kemd_core::kat::cases(a0, a1) } }
};

const _: () = {
    use kemd_core::kat::self_test as _;
    const _: fn(kemd_core::Algorithm, kemd_core::Backend) -> std::result::Result<(), kemd_core::Error> = kemd_core::kat::self_test;
};

const _: () = {
    use kemd_core::lizarmong::pack as _;
    const _: fn(&[u8]) -> std::option::Option<std::vec::Vec<u8>> = kemd_core::lizarmong::pack;
};

const _: () = {
    use kemd_core::lizarmong::unpack as _;
    const _: fn(&[u8]) -> std::option::Option<std::vec::Vec<u8>> = kemd_core::lizarmong::unpack;
};
