//! Compiles only while every released item of this crate keeps its path and its type.
//! Made from the release by `tests/released/rust_items.py`. Do not edit.
#![allow(warnings, clippy::all, clippy::unwrap_used)]
#![cfg_attr(rustfmt, rustfmt_skip)]

const _: () = {
    use kemd_hsm_driver::BACKUP_HEADER_LEN as _;
    const _: usize = kemd_hsm_driver::BACKUP_HEADER_LEN;
};

const _: () = {
    use kemd_hsm_driver::BackupKeys as _;
    { fn f(it: &kemd_hsm_driver::BackupKeys) { match it {
        kemd_hsm_driver::BackupKeys { wrapping: a0, stream: a1, .. } => { let _: *const kemd_hsm_driver::MasterKey = a0; let _: *const zeroize::Zeroizing<[u8; 32]> = a1; }
    } } }
    { fn f() where kemd_hsm_driver::BackupKeys: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::BackupKeys: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::BackupKeys: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::BackupKeys: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::BackupKeys: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_hsm_driver::BackupRecipient as _;
    { fn f(it: &kemd_hsm_driver::BackupRecipient) { match it {
        kemd_hsm_driver::BackupRecipient { .. } => { }
    } } }
    const _: fn(&[u8]) -> std::result::Result<kemd_hsm_driver::BackupRecipient, kemd_hsm_driver::Error> = <kemd_hsm_driver::BackupRecipient>::from_pem;
    const _: fn(&kemd_hsm_driver::BackupRecipient) -> zeroize::Zeroizing<std::string::String> = <kemd_hsm_driver::BackupRecipient>::to_pem;
    const _: fn(&kemd_hsm_driver::BackupRecipient) -> std::result::Result<(std::vec::Vec<u8>, kemd_hsm_driver::BackupKeys), kemd_hsm_driver::Error> = <kemd_hsm_driver::BackupRecipient>::begin_backup;
    { fn f() where kemd_hsm_driver::BackupRecipient: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::BackupRecipient: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::BackupRecipient: std::marker::Unpin {} }
};

const _: () = {
    use kemd_hsm_driver::Capabilities as _;
    { fn f(it: &kemd_hsm_driver::Capabilities) { match it {
        kemd_hsm_driver::Capabilities { name: a0, algorithms: a1, workers: a2, .. } => { let _: *const &'static str = a0; let _: *const std::vec::Vec<kemd_core::Algorithm> = a1; let _: *const usize = a2; }
    } } }
    { fn f() where kemd_hsm_driver::Capabilities: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::Capabilities: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::Capabilities: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::Capabilities: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::Capabilities: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::Capabilities: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::Capabilities: std::fmt::Debug {} }
};

const _: () = {
    use kemd_hsm_driver::DeviceHealth as _;
    { fn f(it: &kemd_hsm_driver::DeviceHealth) { match it {
        kemd_hsm_driver::DeviceHealth { name: a0, healthy: a1, detail: a2, slots_used: a3, slots: a4, decapsulations: a5, faults: a6, resets: a7, .. } => { let _: *const std::string::String = a0; let _: *const bool = a1; let _: *const std::string::String = a2; let _: *const usize = a3; let _: *const usize = a4; let _: *const u64 = a5; let _: *const u64 = a6; let _: *const u64 = a7; }
    } } }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::fmt::Debug {} }
    { fn f() where kemd_hsm_driver::DeviceHealth: std::default::Default {} }
};

const _: () = {
    use kemd_hsm_driver::Driver as _;
    { fn has<T: std::marker::Send + std::marker::Sync + 'static>() {} fn f<T: kemd_hsm_driver::Driver>() { has::<T>() } }
    const _: Option<&dyn kemd_hsm_driver::Driver> = None;
    struct Outside<T>(T);
    impl<T: std::marker::Send + std::marker::Sync + 'static> kemd_hsm_driver::Driver for Outside<T> {
        fn capabilities<>(self: &Self) -> &kemd_hsm_driver::Capabilities { loop {} }
        fn generate<>(self: &Self, id: &kemd_hsm_driver::KeyId, algorithm: kemd_core::Algorithm) -> std::result::Result<kemd_hsm_driver::WrappedKey, kemd_hsm_driver::Error> { loop {} }
        fn import<>(self: &Self, id: &kemd_hsm_driver::KeyId, key: &kemd_core::DecapsulationKey) -> std::result::Result<kemd_hsm_driver::WrappedKey, kemd_hsm_driver::Error> { loop {} }
        fn load<>(self: &Self, key: &kemd_hsm_driver::WrappedKey) -> std::result::Result<kemd_hsm_driver::LoadedKey, kemd_hsm_driver::Error> { loop {} }
        fn unload<>(self: &Self, handle: kemd_hsm_driver::Handle) -> () { loop {} }
        fn erase<>(self: &Self, key: &kemd_hsm_driver::WrappedKey) -> std::result::Result<(), kemd_hsm_driver::Error> { loop {} }
        fn decapsulate<>(self: &Self, items: &[kemd_hsm_driver::Item<'_>]) -> std::vec::Vec<std::result::Result<kemd_core::SharedSecret, kemd_hsm_driver::Error>> { loop {} }
        fn self_test<>(self: &Self) -> std::result::Result<(), kemd_hsm_driver::Error> { loop {} }
        fn health<>(self: &Self) -> std::vec::Vec<kemd_hsm_driver::DeviceHealth> { loop {} }
    }
    const _: for<'this> fn(&'this Outside<()>) -> &'this kemd_hsm_driver::Capabilities = <Outside<()> as kemd_hsm_driver::Driver>::capabilities;
    const _: fn(&Outside<()>, &kemd_hsm_driver::KeyId, kemd_core::Algorithm) -> std::result::Result<kemd_hsm_driver::WrappedKey, kemd_hsm_driver::Error> = <Outside<()> as kemd_hsm_driver::Driver>::generate;
    const _: fn(&Outside<()>, &kemd_hsm_driver::KeyId, &kemd_core::DecapsulationKey) -> std::result::Result<kemd_hsm_driver::WrappedKey, kemd_hsm_driver::Error> = <Outside<()> as kemd_hsm_driver::Driver>::import;
    const _: fn(&Outside<()>, &kemd_hsm_driver::WrappedKey) -> std::result::Result<kemd_hsm_driver::LoadedKey, kemd_hsm_driver::Error> = <Outside<()> as kemd_hsm_driver::Driver>::load;
    const _: fn(&Outside<()>, kemd_hsm_driver::Handle) -> () = <Outside<()> as kemd_hsm_driver::Driver>::unload;
    const _: fn(&Outside<()>, &kemd_hsm_driver::WrappedKey) -> std::result::Result<(), kemd_hsm_driver::Error> = <Outside<()> as kemd_hsm_driver::Driver>::erase;
    const _: fn(&Outside<()>, &[kemd_hsm_driver::Item<'_>]) -> std::vec::Vec<std::result::Result<kemd_core::SharedSecret, kemd_hsm_driver::Error>> = <Outside<()> as kemd_hsm_driver::Driver>::decapsulate;
    const _: fn(&Outside<()>) -> std::result::Result<(), kemd_hsm_driver::Error> = <Outside<()> as kemd_hsm_driver::Driver>::self_test;
    const _: fn(&Outside<()>) -> std::vec::Vec<kemd_hsm_driver::DeviceHealth> = <Outside<()> as kemd_hsm_driver::Driver>::health;
};

const _: () = {
    use kemd_hsm_driver::Error as _;
    { fn f(it: &kemd_hsm_driver::Error) { match it {
        kemd_hsm_driver::Error::Unsupported { driver: a0, algorithm: a1 } => { let _: *const &'static str = a0; let _: *const kemd_core::Algorithm = a1; }
        kemd_hsm_driver::Error::Scheme { 0: a0 } => { let _: *const kemd_core::Error = a0; }
        kemd_hsm_driver::Error::UnknownHandle {  } => { }
        kemd_hsm_driver::Error::UnknownMasterKey { 0: a0 } => { let _: *const kemd_hsm_driver::MasterKeyId = a0; }
        kemd_hsm_driver::Error::Damaged { 0: a0 } => { let _: *const &'static str = a0; }
        kemd_hsm_driver::Error::NewerFormat { what: a0, version: a1 } => { let _: *const &'static str = a0; let _: *const u8 = a1; }
        kemd_hsm_driver::Error::Configuration { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_hsm_driver::Error::Device { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_hsm_driver::Error::Refused { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_hsm_driver::Error::InvalidKey { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_hsm_driver::Error::NotConfigured { 0: a0 } => { let _: *const std::string::String = a0; }
        _ => {}
    } } }
    { fn f() where kemd_hsm_driver::Error: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::Error: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::Error: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::Error: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::Error: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::Error: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::Error: std::fmt::Debug {} }
    { fn f() where kemd_hsm_driver::Error: std::error::Error {} }
    { fn f() where kemd_hsm_driver::Error: std::fmt::Display {} }
    { fn f() where kemd_hsm_driver::Error: std::convert::From<kemd_core::Error> {} }
};

const _: () = {
    use kemd_hsm_driver::Handle as _;
    { fn f(it: &kemd_hsm_driver::Handle) { match it {
        kemd_hsm_driver::Handle { .. } => { }
    } } }
    { fn f() where kemd_hsm_driver::Handle: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::Handle: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::Handle: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::Handle: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::Handle: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::Handle: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::Handle: std::marker::Copy {} }
    { fn f() where kemd_hsm_driver::Handle: std::fmt::Debug {} }
    { fn f() where kemd_hsm_driver::Handle: std::cmp::PartialEq {} }
    { fn f() where kemd_hsm_driver::Handle: std::cmp::Eq {} }
    { fn f() where kemd_hsm_driver::Handle: std::hash::Hash {} }
};

const _: () = {
    use kemd_hsm_driver::Item as _;
    { fn f<'a>(it: &kemd_hsm_driver::Item<'a>) { match it {
        kemd_hsm_driver::Item { handle: a0, ciphertext: a1 } => { let _: *const kemd_hsm_driver::Handle = a0; let _: *const &'a [u8] = a1; }
    } } }
    { fn has<'a, It: std::marker::Send>() {} fn f<'a>() { has::<kemd_hsm_driver::Item<'a>>() } }
    { fn has<'a, It: std::marker::Sync>() {} fn f<'a>() { has::<kemd_hsm_driver::Item<'a>>() } }
    { fn has<'a, It: std::marker::Unpin>() {} fn f<'a>() { has::<kemd_hsm_driver::Item<'a>>() } }
    { fn has<'a, It: std::panic::UnwindSafe>() {} fn f<'a>() { has::<kemd_hsm_driver::Item<'a>>() } }
    { fn has<'a, It: std::panic::RefUnwindSafe>() {} fn f<'a>() { has::<kemd_hsm_driver::Item<'a>>() } }
    { fn has<'a, It: std::clone::Clone>() {} fn f<'a>() { has::<kemd_hsm_driver::Item<'a>>() } }
    { fn has<'a, It: std::marker::Copy>() {} fn f<'a>() { has::<kemd_hsm_driver::Item<'a>>() } }
};

const _: () = {
    use kemd_hsm_driver::KeyId as _;
    { fn f(it: &kemd_hsm_driver::KeyId) { match it {
        kemd_hsm_driver::KeyId { name: a0, version: a1 } => { let _: *const kemd_formats::KeyName = a0; let _: *const u32 = a1; }
    } } }
    { fn f() where kemd_hsm_driver::KeyId: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::KeyId: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::KeyId: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::KeyId: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::KeyId: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::KeyId: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::KeyId: std::fmt::Debug {} }
    { fn f() where kemd_hsm_driver::KeyId: std::cmp::PartialEq {} }
    { fn f() where kemd_hsm_driver::KeyId: std::cmp::Eq {} }
    { fn f() where kemd_hsm_driver::KeyId: std::hash::Hash {} }
};

const _: () = {
    use kemd_hsm_driver::KeyProtector as _;
    { fn has<T: std::marker::Send + std::marker::Sync>() {} fn f<T: kemd_hsm_driver::KeyProtector>() { has::<T>() } }
    const _: Option<&dyn kemd_hsm_driver::KeyProtector> = None;
    struct Outside<T>(T);
    impl<T: std::marker::Send + std::marker::Sync> kemd_hsm_driver::KeyProtector for Outside<T> {
        fn protect<>(self: &Self, secret: &[u8]) -> std::result::Result<std::vec::Vec<u8>, kemd_hsm_driver::Error> { loop {} }
        fn recover<>(self: &Self, protected: &[u8]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_hsm_driver::Error> { loop {} }
    }
    const _: fn(&Outside<()>, &[u8]) -> std::result::Result<std::vec::Vec<u8>, kemd_hsm_driver::Error> = <Outside<()> as kemd_hsm_driver::KeyProtector>::protect;
    const _: fn(&Outside<()>, &[u8]) -> std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_hsm_driver::Error> = <Outside<()> as kemd_hsm_driver::KeyProtector>::recover;
};

const _: () = {
    use kemd_hsm_driver::Keyring as _;
    { fn f(it: &kemd_hsm_driver::Keyring) { match it {
        kemd_hsm_driver::Keyring { .. } => { }
    } } }
    const _: fn(std::vec::Vec<kemd_hsm_driver::MasterKey>) -> std::result::Result<kemd_hsm_driver::Keyring, kemd_hsm_driver::Error> = <kemd_hsm_driver::Keyring>::new;
    const _: fn() -> std::result::Result<kemd_hsm_driver::Keyring, kemd_hsm_driver::Error> = <kemd_hsm_driver::Keyring>::ephemeral;
    const _: fn(&kemd_hsm_driver::Keyring) -> std::sync::Arc<kemd_hsm_driver::MasterKey> = <kemd_hsm_driver::Keyring>::active;
    const _: fn(&kemd_hsm_driver::Keyring) -> std::vec::Vec<kemd_hsm_driver::MasterKeyId> = <kemd_hsm_driver::Keyring>::ids;
    const _: fn(&kemd_hsm_driver::Keyring, kemd_hsm_driver::MasterKeyId) -> std::result::Result<(), kemd_hsm_driver::Error> = <kemd_hsm_driver::Keyring>::activate;
    const _: fn(&kemd_hsm_driver::Keyring, std::vec::Vec<kemd_hsm_driver::MasterKey>) -> std::result::Result<(), kemd_hsm_driver::Error> = <kemd_hsm_driver::Keyring>::replace;
    const _: fn(&kemd_hsm_driver::Keyring, &[u8], &[u8]) -> std::result::Result<(), kemd_hsm_driver::Error> = <kemd_hsm_driver::Keyring>::verify;
    const _: fn(&kemd_hsm_driver::Keyring, &kemd_hsm_driver::WrappedKey, &kemd_hsm_driver::MasterKey) -> std::result::Result<std::vec::Vec<u8>, kemd_hsm_driver::Error> = <kemd_hsm_driver::Keyring>::rewrap;
    { fn f() where kemd_hsm_driver::Keyring: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::Keyring: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::Keyring: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::Keyring: std::panic::UnwindSafe {} }
};

const _: () = {
    use kemd_hsm_driver::LoadedKey as _;
    { fn f(it: &kemd_hsm_driver::LoadedKey) { match it {
        kemd_hsm_driver::LoadedKey { handle: a0, memory_size: a1, .. } => { let _: *const kemd_hsm_driver::Handle = a0; let _: *const usize = a1; }
    } } }
    { fn f() where kemd_hsm_driver::LoadedKey: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::LoadedKey: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::LoadedKey: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::LoadedKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::LoadedKey: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::LoadedKey: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::LoadedKey: std::marker::Copy {} }
    { fn f() where kemd_hsm_driver::LoadedKey: std::fmt::Debug {} }
};

const _: () = {
    use kemd_hsm_driver::MasterKey as _;
    { fn f(it: &kemd_hsm_driver::MasterKey) { match it {
        kemd_hsm_driver::MasterKey { .. } => { }
    } } }
    const _: fn(&kemd_hsm_driver::MasterKey) -> kemd_hsm_driver::MasterKeyId = <kemd_hsm_driver::MasterKey>::id;
    const _: fn(&kemd_hsm_driver::MasterKey, &[u8]) -> std::vec::Vec<u8> = <kemd_hsm_driver::MasterKey>::authenticate;
    { fn f() where kemd_hsm_driver::MasterKey: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::MasterKey: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::MasterKey: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::MasterKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::MasterKey: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_hsm_driver::MasterKeyFile as _;
    { fn f(it: &kemd_hsm_driver::MasterKeyFile) { match it {
        kemd_hsm_driver::MasterKeyFile { .. } => { }
    } } }
    const _: fn(std::path::PathBuf, std::option::Option<std::sync::Arc<(dyn kemd_hsm_driver::KeyProtector)>>) -> kemd_hsm_driver::MasterKeyFile = <kemd_hsm_driver::MasterKeyFile>::new;
    const _: for<'this> fn(&'this kemd_hsm_driver::MasterKeyFile) -> &'this std::path::Path = <kemd_hsm_driver::MasterKeyFile>::path;
    const _: fn(&kemd_hsm_driver::MasterKeyFile) -> std::result::Result<std::vec::Vec<kemd_hsm_driver::MasterKey>, kemd_hsm_driver::Error> = <kemd_hsm_driver::MasterKeyFile>::read;
    const _: fn(&kemd_hsm_driver::MasterKeyFile) -> std::result::Result<kemd_hsm_driver::MasterKeyId, kemd_hsm_driver::Error> = <kemd_hsm_driver::MasterKeyFile>::add_key;
    const _: fn(&kemd_hsm_driver::MasterKeyFile) -> std::result::Result<std::option::Option<kemd_hsm_driver::MasterKeyId>, kemd_hsm_driver::Error> = <kemd_hsm_driver::MasterKeyFile>::create;
    const _: fn(&kemd_hsm_driver::MasterKeyFile, kemd_hsm_driver::MasterKeyId) -> std::result::Result<(), kemd_hsm_driver::Error> = <kemd_hsm_driver::MasterKeyFile>::remove_key;
    { fn f() where kemd_hsm_driver::MasterKeyFile: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::MasterKeyFile: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::MasterKeyFile: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::MasterKeyFile: std::clone::Clone {} }
};

const _: () = {
    use kemd_hsm_driver::MasterKeyId as _;
    { fn f(it: &kemd_hsm_driver::MasterKeyId) { match it {
        kemd_hsm_driver::MasterKeyId { .. } => { }
    } } }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::marker::Copy {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::fmt::Debug {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::cmp::PartialEq {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::cmp::Eq {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::cmp::PartialOrd {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::cmp::Ord {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::hash::Hash {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::fmt::Display {} }
    { fn f() where kemd_hsm_driver::MasterKeyId: std::str::FromStr<Err = kemd_hsm_driver::Error> {} }
};

const _: () = {
    use kemd_hsm_driver::RecoveryKey as _;
    { fn f(it: &kemd_hsm_driver::RecoveryKey) { match it {
        kemd_hsm_driver::RecoveryKey { .. } => { }
    } } }
    const _: fn() -> std::result::Result<kemd_hsm_driver::RecoveryKey, kemd_hsm_driver::Error> = <kemd_hsm_driver::RecoveryKey>::generate;
    const _: fn(&[u8]) -> std::result::Result<kemd_hsm_driver::RecoveryKey, kemd_hsm_driver::Error> = <kemd_hsm_driver::RecoveryKey>::from_pem;
    const _: fn(&kemd_hsm_driver::RecoveryKey) -> zeroize::Zeroizing<std::string::String> = <kemd_hsm_driver::RecoveryKey>::to_pem;
    const _: fn(&kemd_hsm_driver::RecoveryKey) -> std::result::Result<kemd_hsm_driver::BackupRecipient, kemd_hsm_driver::Error> = <kemd_hsm_driver::RecoveryKey>::recipient;
    const _: fn(&kemd_hsm_driver::RecoveryKey, &[u8; 1137]) -> std::result::Result<kemd_hsm_driver::BackupKeys, kemd_hsm_driver::Error> = <kemd_hsm_driver::RecoveryKey>::open_backup;
    { fn f() where kemd_hsm_driver::RecoveryKey: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::RecoveryKey: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::RecoveryKey: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::RecoveryKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::RecoveryKey: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_hsm_driver::SoftwareDriver as _;
    { fn f(it: &kemd_hsm_driver::SoftwareDriver) { match it {
        kemd_hsm_driver::SoftwareDriver { .. } => { }
    } } }
    const _: fn(std::sync::Arc<kemd_hsm_driver::Keyring>, kemd_core::Backend) -> kemd_hsm_driver::SoftwareDriver = <kemd_hsm_driver::SoftwareDriver>::new;
    { fn f() where kemd_hsm_driver::SoftwareDriver: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::SoftwareDriver: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::SoftwareDriver: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::SoftwareDriver: kemd_hsm_driver::Driver {} }
};

const _: () = {
    use kemd_hsm_driver::WrappedKey as _;
    { fn f(it: &kemd_hsm_driver::WrappedKey) { match it {
        kemd_hsm_driver::WrappedKey { id: a0, algorithm: a1, public_key: a2, blob: a3 } => { let _: *const kemd_hsm_driver::KeyId = a0; let _: *const kemd_core::Algorithm = a1; let _: *const std::vec::Vec<u8> = a2; let _: *const std::vec::Vec<u8> = a3; }
    } } }
    { fn f() where kemd_hsm_driver::WrappedKey: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::WrappedKey: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::WrappedKey: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::WrappedKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::WrappedKey: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::WrappedKey: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::WrappedKey: std::cmp::PartialEq {} }
    { fn f() where kemd_hsm_driver::WrappedKey: std::cmp::Eq {} }
};

const _: () = {
    use kemd_hsm_driver::card::CardDevice as _;
    { fn f(it: &kemd_hsm_driver::card::CardDevice) { match it {
        kemd_hsm_driver::card::CardDevice { .. } => { }
    } } }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::fmt::Debug {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::cmp::PartialEq {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::cmp::Eq {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::str::FromStr<Err = kemd_hsm_driver::Error> {} }
    { fn f() where kemd_hsm_driver::card::CardDevice: std::fmt::Display {} }
};

const _: () = {
    use kemd_hsm_driver::card::CardDriver as _;
    { fn f(it: &kemd_hsm_driver::card::CardDriver) { match it {
        kemd_hsm_driver::card::CardDriver { .. } => { }
    } } }
    const _: fn(std::sync::Arc<kemd_hsm_driver::Keyring>, &[kemd_hsm_driver::card::CardDevice], std::time::Duration) -> std::result::Result<kemd_hsm_driver::card::CardDriver, kemd_hsm_driver::Error> = <kemd_hsm_driver::card::CardDriver>::open;
    const _: fn(&kemd_hsm_driver::card::CardDriver) -> () = <kemd_hsm_driver::card::CardDriver>::close;
    { fn f() where kemd_hsm_driver::card::CardDriver: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::card::CardDriver: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::card::CardDriver: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::card::CardDriver: kemd_hsm_driver::Driver {} }
};

const _: () = {
    use kemd_hsm_driver::card::Domain as _;
    { fn f(it: &kemd_hsm_driver::card::Domain) { match it {
        kemd_hsm_driver::card::Domain { .. } => { }
    } } }
    const _: fn() -> std::result::Result<kemd_hsm_driver::card::Domain, kemd_hsm_driver::Error> = <kemd_hsm_driver::card::Domain>::generate;
    const _: fn(&[u8]) -> std::result::Result<kemd_hsm_driver::card::Domain, kemd_hsm_driver::Error> = <kemd_hsm_driver::card::Domain>::from_pem;
    const _: fn(&kemd_hsm_driver::card::Domain) -> zeroize::Zeroizing<std::string::String> = <kemd_hsm_driver::card::Domain>::to_pem;
    const _: fn(&kemd_hsm_driver::card::Domain) -> kemd_hsm_driver::card::DomainId = <kemd_hsm_driver::card::Domain>::id;
    const _: fn(&kemd_hsm_driver::card::Domain, &kemd_core::EncapsulationKey) -> std::result::Result<std::string::String, kemd_hsm_driver::Error> = <kemd_hsm_driver::card::Domain>::ticket;
    const _: fn(&[kemd_hsm_driver::card::Domain], &kemd_hsm_driver::Keyring, &kemd_hsm_driver::WrappedKey) -> std::result::Result<kemd_hsm_driver::WrappedKey, kemd_hsm_driver::Error> = <kemd_hsm_driver::card::Domain>::unseal;
    { fn f() where kemd_hsm_driver::card::Domain: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::card::Domain: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::card::Domain: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::card::Domain: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::card::Domain: std::panic::RefUnwindSafe {} }
};

const _: () = {
    use kemd_hsm_driver::card::DomainId as _;
    { fn f(it: &kemd_hsm_driver::card::DomainId) { match it {
        kemd_hsm_driver::card::DomainId { .. } => { }
    } } }
    { fn f() where kemd_hsm_driver::card::DomainId: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::clone::Clone {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::marker::Copy {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::fmt::Debug {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::cmp::PartialEq {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::cmp::Eq {} }
    { fn f() where kemd_hsm_driver::card::DomainId: std::fmt::Display {} }
};

const _: () = {
    use kemd_hsm_driver::card::read_identity as _;
    const _: fn(&kemd_hsm_driver::card::CardDevice, std::time::Duration) -> std::result::Result<kemd_core::EncapsulationKey, kemd_hsm_driver::Error> = kemd_hsm_driver::card::read_identity;
};

const _: () = {
    use kemd_hsm_driver::pkcs11::Pkcs11Driver as _;
    { fn f(it: &kemd_hsm_driver::pkcs11::Pkcs11Driver) { match it {
        kemd_hsm_driver::pkcs11::Pkcs11Driver { .. } => { }
    } } }
    const _: fn(std::sync::Arc<kemd_hsm_driver::pkcs11::Token>, std::sync::Arc<kemd_hsm_driver::Keyring>) -> std::result::Result<kemd_hsm_driver::pkcs11::Pkcs11Driver, kemd_hsm_driver::Error> = <kemd_hsm_driver::pkcs11::Pkcs11Driver>::new;
    { fn f() where kemd_hsm_driver::pkcs11::Pkcs11Driver: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::pkcs11::Pkcs11Driver: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::pkcs11::Pkcs11Driver: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::pkcs11::Pkcs11Driver: kemd_hsm_driver::Driver {} }
};

const _: () = {
    use kemd_hsm_driver::pkcs11::Token as _;
    { fn f(it: &kemd_hsm_driver::pkcs11::Token) { match it {
        kemd_hsm_driver::pkcs11::Token { .. } => { }
    } } }
    const _: fn(kemd_hsm_driver::pkcs11::TokenConfig) -> std::result::Result<std::sync::Arc<kemd_hsm_driver::pkcs11::Token>, kemd_hsm_driver::Error> = <kemd_hsm_driver::pkcs11::Token>::open;
    { fn f() where kemd_hsm_driver::pkcs11::Token: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::pkcs11::Token: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::pkcs11::Token: std::marker::Unpin {} }
};

const _: () = {
    use kemd_hsm_driver::pkcs11::TokenConfig as _;
    { fn f(it: &kemd_hsm_driver::pkcs11::TokenConfig) { match it {
        kemd_hsm_driver::pkcs11::TokenConfig { module: a0, module_parameters: a1, token: a2, pin_file: a3, sessions: a4, .. } => { let _: *const std::path::PathBuf = a0; let _: *const std::option::Option<std::string::String> = a1; let _: *const std::option::Option<std::string::String> = a2; let _: *const std::option::Option<std::path::PathBuf> = a3; let _: *const usize = a4; }
    } } }
    const _: fn(std::path::PathBuf) -> kemd_hsm_driver::pkcs11::TokenConfig = <kemd_hsm_driver::pkcs11::TokenConfig>::new;
    { fn f() where kemd_hsm_driver::pkcs11::TokenConfig: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenConfig: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenConfig: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenConfig: std::panic::UnwindSafe {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenConfig: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenConfig: std::clone::Clone {} }
};

const _: () = {
    use kemd_hsm_driver::pkcs11::TokenProtector as _;
    { fn f(it: &kemd_hsm_driver::pkcs11::TokenProtector) { match it {
        kemd_hsm_driver::pkcs11::TokenProtector { .. } => { }
    } } }
    const _: fn(std::sync::Arc<kemd_hsm_driver::pkcs11::Token>, &str) -> std::result::Result<kemd_hsm_driver::pkcs11::TokenProtector, kemd_hsm_driver::Error> = <kemd_hsm_driver::pkcs11::TokenProtector>::new;
    { fn f() where kemd_hsm_driver::pkcs11::TokenProtector: std::marker::Send {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenProtector: std::marker::Sync {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenProtector: std::marker::Unpin {} }
    { fn f() where kemd_hsm_driver::pkcs11::TokenProtector: kemd_hsm_driver::KeyProtector {} }
};
