//! Compiles only while every released item of this crate keeps its path and its type.
//! Made from the release by `tests/released/rust_items.py`. Do not edit.
#![allow(warnings, clippy::all, clippy::unwrap_used)]
#![cfg_attr(rustfmt, rustfmt_skip)]

const _: () = {
    use kemd_proto::Client as _;
    { fn f(it: &kemd_proto::Client) { match it {
        kemd_proto::Client { .. } => { }
    } } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[(bytes::Bytes, bytes::Bytes)]) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::open_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[(bytes::Bytes, bytes::Bytes)]) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::seal_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &[(bytes::Bytes, bytes::Bytes)], a2: &kemd_proto::client::RewrapOptions) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rewrap_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &[(bytes::Bytes, bytes::Bytes)], a2: &kemd_proto::client::RewrapOptions) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rescue_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &kemd_proto::client::Ciphertext) -> impl Future<Output = std::result::Result<kemd_core::SharedSecret, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::decapsulate(a0, a1) } }
    { fn f<S: futures_util::Stream<Item = kemd_proto::client::Ciphertext>>(a0: &kemd_proto::Client, a1: S) -> impl futures_util::Stream<Item = std::result::Result<kemd_core::SharedSecret, kemd_proto::client::Error>> { <kemd_proto::Client>::decapsulate_stream(a0, a1) } }
    { fn f<>(a0: impl std::convert::Into<std::string::String>) -> kemd_proto::client::Builder { <kemd_proto::Client>::builder(a0) } }
    const _: fn(&kemd_proto::Client, std::time::Duration) -> kemd_proto::Client = <kemd_proto::Client>::with_timeout;
    const _: fn(&kemd_proto::Client, &str) -> kemd_proto::Client = <kemd_proto::Client>::with_request_id;
    { fn f<C: kemd_proto::client::Call>(a0: &kemd_proto::Client, a1: C) -> impl Future<Output = std::result::Result<<C as kemd_proto::client::Call>::Reply, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::call(a0, a1) } }
    { fn f<C: kemd_proto::client::Paged>(a0: &kemd_proto::Client, a1: C) -> impl futures_util::Stream<Item = std::result::Result<<C as kemd_proto::client::Call>::Reply, kemd_proto::client::Error>> { <kemd_proto::Client>::pages(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: kemd_core::Algorithm) -> impl Future<Output = std::result::Result<kemd_proto::v1::Key, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::create_key(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str) -> impl Future<Output = std::result::Result<kemd_proto::v1::Key, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rotate_key(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str) -> impl Future<Output = std::result::Result<std::sync::Arc<kemd_proto::client::Recipient>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::recipient(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str) -> impl Future<Output = std::result::Result<(kemd_proto::client::Ciphertext, kemd_core::SharedSecret), kemd_proto::client::Error>> + Send { <kemd_proto::Client>::encapsulate(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[u8], a3: &[u8]) -> impl Future<Output = std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::seal(a0, a1, a2, a3) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &kemd_formats::Envelope, a2: &[u8]) -> impl Future<Output = std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::open(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &kemd_formats::Envelope, a2: &[u8]) -> impl Future<Output = std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rewrap(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[u8]) -> impl Future<Output = std::result::Result<(kemd_formats::session::Offer, kemd_formats::session::SessionKeys), kemd_proto::client::Error>> + Send { <kemd_proto::Client>::offer_session(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &kemd_formats::session::Offer, a3: &[u8]) -> impl Future<Output = std::result::Result<kemd_formats::session::SessionKeys, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::accept_session(a0, a1, a2, a3) } }
    { fn f<>(a0: &kemd_proto::Client) -> impl Future<Output = std::result::Result<impl futures_util::Stream<Item = std::result::Result<kemd_proto::v1::CreateBackupResponse, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::backup(a0) } }
    const _: fn(&kemd_proto::Client) -> kemd_proto::client::RawClient = <kemd_proto::Client>::raw;
    { fn f() where kemd_proto::Client: std::marker::Send {} }
    { fn f() where kemd_proto::Client: std::marker::Sync {} }
    { fn f() where kemd_proto::Client: std::marker::Unpin {} }
    { fn f() where kemd_proto::Client: std::clone::Clone {} }
    { fn f() where kemd_proto::Client: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::DESCRIPTOR as _;
    const _: &[u8] = kemd_proto::DESCRIPTOR;
};

const _: () = {
    use kemd_proto::ERROR_DOMAIN as _;
    const _: &str = kemd_proto::ERROR_DOMAIN;
};

const _: () = {
    use kemd_proto::MAX_BATCH_ITEMS as _;
    const _: usize = kemd_proto::MAX_BATCH_ITEMS;
};

const _: () = {
    use kemd_proto::MAX_REQUEST_BYTES as _;
    const _: usize = kemd_proto::MAX_REQUEST_BYTES;
};

const _: () = {
    use kemd_proto::ROUTES as _;
    const _: &[kemd_proto::Route] = kemd_proto::ROUTES;
};

const _: () = {
    use kemd_proto::Route as _;
    { fn f(it: &kemd_proto::Route) { match it {
        kemd_proto::Route { method: a0, path: a1, rpc: a2, idempotency: a3, .. } => { let _: *const &'static str = a0; let _: *const &'static str = a1; let _: *const &'static str = a2; let _: *const kemd_proto::v1::Idempotency = a3; }
    } } }
    { fn f() where kemd_proto::Route: std::marker::Send {} }
    { fn f() where kemd_proto::Route: std::marker::Sync {} }
    { fn f() where kemd_proto::Route: std::marker::Unpin {} }
    { fn f() where kemd_proto::Route: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::Route: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::Route: std::clone::Clone {} }
    { fn f() where kemd_proto::Route: std::marker::Copy {} }
    { fn f() where kemd_proto::Route: std::fmt::Debug {} }
    { fn f() where kemd_proto::Route: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::Route: std::cmp::Eq {} }
};

const _: () = {
    use kemd_proto::client::Aead as _;
};

const _: () = {
    use kemd_proto::client::Algorithm as _;
};

const _: () = {
    use kemd_proto::client::Backend as _;
};

const _: () = {
    use kemd_proto::client::Bearer as _;
    { fn f(it: &kemd_proto::client::Bearer) { match it {
        kemd_proto::client::Bearer { .. } => { }
    } } }
    { fn f() where kemd_proto::client::Bearer: std::marker::Send {} }
    { fn f() where kemd_proto::client::Bearer: std::marker::Sync {} }
    { fn f() where kemd_proto::client::Bearer: std::marker::Unpin {} }
    { fn f() where kemd_proto::client::Bearer: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::client::Bearer: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::Bearer: std::clone::Clone {} }
    { fn f() where kemd_proto::client::Bearer: std::fmt::Debug {} }
    { fn f() where kemd_proto::client::Bearer: tonic::service::interceptor::Interceptor {} }
};

const _: () = {
    use kemd_proto::client::Builder as _;
    { fn f(it: &kemd_proto::client::Builder) { match it {
        kemd_proto::client::Builder { .. } => { }
    } } }
    { fn f<>(a0: kemd_proto::client::Builder, a1: impl std::convert::Into<std::string::String>) -> kemd_proto::client::Builder { <kemd_proto::client::Builder>::replica(a0, a1) } }
    const _: fn(kemd_proto::client::Builder, std::time::Duration) -> kemd_proto::client::Builder = <kemd_proto::client::Builder>::resolve_every;
    { fn f<>(a0: kemd_proto::client::Builder, a1: impl std::convert::Into<std::path::PathBuf>) -> kemd_proto::client::Builder { <kemd_proto::client::Builder>::credentials_dir(a0, a1) } }
    { fn f<>(a0: kemd_proto::client::Builder, a1: impl std::convert::Into<std::path::PathBuf>) -> kemd_proto::client::Builder { <kemd_proto::client::Builder>::ca_file(a0, a1) } }
    { fn f<>(a0: kemd_proto::client::Builder, a1: impl std::convert::Into<std::path::PathBuf>, a2: impl std::convert::Into<std::path::PathBuf>) -> kemd_proto::client::Builder { <kemd_proto::client::Builder>::identity_files(a0, a1, a2) } }
    { fn f<>(a0: kemd_proto::client::Builder, a1: impl std::convert::Into<std::string::String>) -> kemd_proto::client::Builder { <kemd_proto::client::Builder>::bearer_token(a0, a1) } }
    { fn f<>(a0: kemd_proto::client::Builder, a1: impl std::convert::Into<std::path::PathBuf>) -> kemd_proto::client::Builder { <kemd_proto::client::Builder>::token_file(a0, a1) } }
    const _: fn(kemd_proto::client::Builder, std::time::Duration) -> kemd_proto::client::Builder = <kemd_proto::client::Builder>::timeout;
    const _: fn(kemd_proto::client::Builder, u32) -> kemd_proto::client::Builder = <kemd_proto::client::Builder>::max_attempts;
    const _: fn(kemd_proto::client::Builder, u64) -> kemd_proto::client::Builder = <kemd_proto::client::Builder>::cache_bytes;
    { fn f<>(a0: kemd_proto::client::Builder) -> impl Future<Output = std::result::Result<kemd_proto::Client, kemd_proto::client::Error>> + Send { <kemd_proto::client::Builder>::connect(a0) } }
    const _: fn(kemd_proto::client::Builder) -> std::result::Result<kemd_proto::Client, kemd_proto::client::Error> = <kemd_proto::client::Builder>::connect_lazy;
    { fn f() where kemd_proto::client::Builder: std::marker::Send {} }
    { fn f() where kemd_proto::client::Builder: std::marker::Sync {} }
    { fn f() where kemd_proto::client::Builder: std::marker::Unpin {} }
    { fn f() where kemd_proto::client::Builder: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::client::Builder: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::Builder: std::clone::Clone {} }
    { fn f() where kemd_proto::client::Builder: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::client::Call as _;
    { fn has<T: std::clone::Clone + std::marker::Send + std::marker::Sync>() {} fn f<T: kemd_proto::client::Call>() { has::<T>() } }
    { fn f<T: kemd_proto::client::Call>(_: T::Reply) {} }
};

const _: () = {
    use kemd_proto::client::Ciphertext as _;
    { fn f(it: &kemd_proto::client::Ciphertext) { match it {
        kemd_proto::client::Ciphertext { name: a0, version: a1, fingerprint: a2, bytes: a3, .. } => { let _: *const kemd_formats::KeyName = a0; let _: *const u32 = a1; let _: *const std::option::Option<kemd_formats::Fingerprint> = a2; let _: *const bytes::Bytes = a3; }
    } } }
    { fn f<>(a0: kemd_formats::KeyName, a1: u32, a2: impl std::convert::Into<bytes::Bytes>) -> kemd_proto::client::Ciphertext { <kemd_proto::client::Ciphertext>::new(a0, a1, a2) } }
    const _: fn(kemd_proto::client::Ciphertext, kemd_formats::Fingerprint) -> kemd_proto::client::Ciphertext = <kemd_proto::client::Ciphertext>::with_fingerprint;
    { fn f() where kemd_proto::client::Ciphertext: std::marker::Send {} }
    { fn f() where kemd_proto::client::Ciphertext: std::marker::Sync {} }
    { fn f() where kemd_proto::client::Ciphertext: std::marker::Unpin {} }
    { fn f() where kemd_proto::client::Ciphertext: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::client::Ciphertext: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::Ciphertext: std::clone::Clone {} }
    { fn f() where kemd_proto::client::Ciphertext: std::fmt::Debug {} }
    { fn f() where kemd_proto::client::Ciphertext: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::client::Ciphertext: std::cmp::Eq {} }
};

const _: () = {
    use kemd_proto::client::Client as _;
    { fn f(it: &kemd_proto::client::Client) { match it {
        kemd_proto::client::Client { .. } => { }
    } } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[(bytes::Bytes, bytes::Bytes)]) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::open_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[(bytes::Bytes, bytes::Bytes)]) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::seal_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &[(bytes::Bytes, bytes::Bytes)], a2: &kemd_proto::client::RewrapOptions) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rewrap_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &[(bytes::Bytes, bytes::Bytes)], a2: &kemd_proto::client::RewrapOptions) -> impl Future<Output = std::result::Result<std::vec::Vec<std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rescue_all(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &kemd_proto::client::Ciphertext) -> impl Future<Output = std::result::Result<kemd_core::SharedSecret, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::decapsulate(a0, a1) } }
    { fn f<S: futures_util::Stream<Item = kemd_proto::client::Ciphertext>>(a0: &kemd_proto::Client, a1: S) -> impl futures_util::Stream<Item = std::result::Result<kemd_core::SharedSecret, kemd_proto::client::Error>> { <kemd_proto::Client>::decapsulate_stream(a0, a1) } }
    { fn f<>(a0: impl std::convert::Into<std::string::String>) -> kemd_proto::client::Builder { <kemd_proto::Client>::builder(a0) } }
    const _: fn(&kemd_proto::Client, std::time::Duration) -> kemd_proto::Client = <kemd_proto::Client>::with_timeout;
    const _: fn(&kemd_proto::Client, &str) -> kemd_proto::Client = <kemd_proto::Client>::with_request_id;
    { fn f<C: kemd_proto::client::Call>(a0: &kemd_proto::Client, a1: C) -> impl Future<Output = std::result::Result<<C as kemd_proto::client::Call>::Reply, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::call(a0, a1) } }
    { fn f<C: kemd_proto::client::Paged>(a0: &kemd_proto::Client, a1: C) -> impl futures_util::Stream<Item = std::result::Result<<C as kemd_proto::client::Call>::Reply, kemd_proto::client::Error>> { <kemd_proto::Client>::pages(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: kemd_core::Algorithm) -> impl Future<Output = std::result::Result<kemd_proto::v1::Key, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::create_key(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str) -> impl Future<Output = std::result::Result<kemd_proto::v1::Key, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rotate_key(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str) -> impl Future<Output = std::result::Result<std::sync::Arc<kemd_proto::client::Recipient>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::recipient(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str) -> impl Future<Output = std::result::Result<(kemd_proto::client::Ciphertext, kemd_core::SharedSecret), kemd_proto::client::Error>> + Send { <kemd_proto::Client>::encapsulate(a0, a1) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[u8], a3: &[u8]) -> impl Future<Output = std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::seal(a0, a1, a2, a3) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &kemd_formats::Envelope, a2: &[u8]) -> impl Future<Output = std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::open(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &kemd_formats::Envelope, a2: &[u8]) -> impl Future<Output = std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::rewrap(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &[u8]) -> impl Future<Output = std::result::Result<(kemd_formats::session::Offer, kemd_formats::session::SessionKeys), kemd_proto::client::Error>> + Send { <kemd_proto::Client>::offer_session(a0, a1, a2) } }
    { fn f<>(a0: &kemd_proto::Client, a1: &str, a2: &kemd_formats::session::Offer, a3: &[u8]) -> impl Future<Output = std::result::Result<kemd_formats::session::SessionKeys, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::accept_session(a0, a1, a2, a3) } }
    { fn f<>(a0: &kemd_proto::Client) -> impl Future<Output = std::result::Result<impl futures_util::Stream<Item = std::result::Result<kemd_proto::v1::CreateBackupResponse, kemd_proto::client::Error>>, kemd_proto::client::Error>> + Send { <kemd_proto::Client>::backup(a0) } }
    const _: fn(&kemd_proto::Client) -> kemd_proto::client::RawClient = <kemd_proto::Client>::raw;
    { fn f() where kemd_proto::Client: std::marker::Send {} }
    { fn f() where kemd_proto::Client: std::marker::Sync {} }
    { fn f() where kemd_proto::Client: std::marker::Unpin {} }
    { fn f() where kemd_proto::Client: std::clone::Clone {} }
    { fn f() where kemd_proto::Client: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::client::Code as _;
};

const _: () = {
    use kemd_proto::client::DataKeyId as _;
};

const _: () = {
    use kemd_proto::client::DataKeyStore as _;
    { fn has<T: std::marker::Send + std::marker::Sync>() {} fn f<T: kemd_proto::client::DataKeyStore>() { has::<T>() } }
    { fn f<T: kemd_proto::client::DataKeyStore>(_: T::Error) {} }
    struct Outside<T>(T);
    impl<T: std::marker::Send + std::marker::Sync> kemd_proto::client::DataKeyStore for Outside<T> {
        type Error = String;
        fn get<>(self: &Self, id: kemd_formats::row::DataKeyId) -> impl std::future::Future<Output = std::result::Result<std::option::Option<std::vec::Vec<u8>>, <Self as kemd_proto::client::DataKeyStore>::Error>> + std::marker::Send { async { loop {} } }
        fn put<>(self: &Self, id: kemd_formats::row::DataKeyId, envelope: std::vec::Vec<u8>) -> impl std::future::Future<Output = std::result::Result<(), <Self as kemd_proto::client::DataKeyStore>::Error>> + std::marker::Send { async { loop {} } }
        fn all<>(self: &Self) -> impl std::future::Future<Output = std::result::Result<std::vec::Vec<(kemd_formats::row::DataKeyId, std::vec::Vec<u8>)>, <Self as kemd_proto::client::DataKeyStore>::Error>> + std::marker::Send { async { loop {} } }
    }
    { fn f<>(a0: &Outside<()>, a1: kemd_formats::row::DataKeyId) -> impl std::future::Future<Output = std::result::Result<std::option::Option<std::vec::Vec<u8>>, <Outside<()> as kemd_proto::client::DataKeyStore>::Error>> + std::marker::Send { <Outside<()> as kemd_proto::client::DataKeyStore>::get(a0, a1) } }
    { fn f<>(a0: &Outside<()>, a1: kemd_formats::row::DataKeyId, a2: std::vec::Vec<u8>) -> impl std::future::Future<Output = std::result::Result<(), <Outside<()> as kemd_proto::client::DataKeyStore>::Error>> + std::marker::Send { <Outside<()> as kemd_proto::client::DataKeyStore>::put(a0, a1, a2) } }
    { fn f<>(a0: &Outside<()>) -> impl std::future::Future<Output = std::result::Result<std::vec::Vec<(kemd_formats::row::DataKeyId, std::vec::Vec<u8>)>, <Outside<()> as kemd_proto::client::DataKeyStore>::Error>> + std::marker::Send { <Outside<()> as kemd_proto::client::DataKeyStore>::all(a0) } }
};

const _: () = {
    use kemd_proto::client::EncapsulationKey as _;
};

const _: () = {
    use kemd_proto::client::Envelope as _;
};

const _: () = {
    use kemd_proto::client::Error as _;
    { fn f(it: &kemd_proto::client::Error) { match it {
        kemd_proto::client::Error::Refused { 0: a0 } => { let _: *const std::boxed::Box<kemd_proto::client::Refusal> = a0; }
        kemd_proto::client::Error::Unreachable { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_proto::client::Error::Disconnected { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_proto::client::Error::DeadlineExceeded {  } => { }
        kemd_proto::client::Error::Tls { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_proto::client::Error::Configuration { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_proto::client::Error::Format { 0: a0 } => { let _: *const kemd_formats::Error = a0; }
        kemd_proto::client::Error::Purpose { 0: a0 } => { let _: *const &'static str = a0; }
        kemd_proto::client::Error::DataKeyStore { 0: a0 } => { let _: *const std::string::String = a0; }
        kemd_proto::client::Error::Protocol { 0: a0 } => { let _: *const std::string::String = a0; }
        _ => {}
    } } }
    const _: for<'this> fn(&'this kemd_proto::client::Error) -> std::option::Option<&'this str> = <kemd_proto::client::Error>::reason;
    const _: fn(&kemd_proto::client::Error) -> bool = <kemd_proto::client::Error>::is_retryable;
    { fn f() where kemd_proto::client::Error: std::marker::Send {} }
    { fn f() where kemd_proto::client::Error: std::marker::Sync {} }
    { fn f() where kemd_proto::client::Error: std::marker::Unpin {} }
    { fn f() where kemd_proto::client::Error: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::client::Error: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::Error: std::clone::Clone {} }
    { fn f() where kemd_proto::client::Error: std::fmt::Debug {} }
    { fn f() where kemd_proto::client::Error: std::error::Error {} }
    { fn f() where kemd_proto::client::Error: std::fmt::Display {} }
    { fn f() where kemd_proto::client::Error: std::convert::From<kemd_formats::Error> {} }
    { fn f() where kemd_proto::client::Error: std::convert::From<tonic::Status> {} }
    { fn f() where kemd_proto::client::Error: std::convert::From<kemd_proto::v1::Error> {} }
    { fn f() where kemd_proto::client::Error: std::convert::From<kemd_formats::OpenError> {} }
    { fn f() where kemd_proto::client::Error: std::convert::From<kemd_core::Error> {} }
};

const _: () = {
    use kemd_proto::client::Fingerprint as _;
};

const _: () = {
    use kemd_proto::client::FormatError as _;
};

const _: () = {
    use kemd_proto::client::Kdf as _;
};

const _: () = {
    use kemd_proto::client::KeyName as _;
};

const _: () = {
    use kemd_proto::client::Offer as _;
};

const _: () = {
    use kemd_proto::client::Paged as _;
    { fn has<T: kemd_proto::client::Call>() {} fn f<T: kemd_proto::client::Paged>() { has::<T>() } }
};

const _: () = {
    use kemd_proto::client::RawClient as _;
    const _: fn(kemd_proto::client::RawClient) -> kemd_proto::v1::kem_service_client::KemServiceClient<tonic::service::interceptor::InterceptedService<tonic::transport::Channel, kemd_proto::client::Bearer>> = |it| it;
};

const _: () = {
    use kemd_proto::client::Recipient as _;
    { fn f(it: &kemd_proto::client::Recipient) { match it {
        kemd_proto::client::Recipient { .. } => { }
    } } }
    const _: fn(kemd_formats::KeyName, u32, kemd_core::EncapsulationKey) -> kemd_proto::client::Recipient = <kemd_proto::client::Recipient>::new;
    const _: fn(&[u8]) -> std::result::Result<kemd_proto::client::Recipient, kemd_proto::client::Error> = <kemd_proto::client::Recipient>::from_json;
    const _: fn(&kemd_proto::client::Recipient) -> std::result::Result<(kemd_proto::client::Ciphertext, kemd_core::SharedSecret), kemd_proto::client::Error> = <kemd_proto::client::Recipient>::encapsulate;
    const _: fn(&kemd_proto::client::Recipient, &[u8], &[u8]) -> std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error> = <kemd_proto::client::Recipient>::seal;
    const _: fn(&kemd_proto::client::Recipient, kemd_formats::hpke::Kdf, kemd_formats::hpke::Aead, &[u8], &[u8]) -> std::result::Result<kemd_formats::Envelope, kemd_proto::client::Error> = <kemd_proto::client::Recipient>::seal_with;
    const _: fn(&kemd_proto::client::Recipient, kemd_formats::hpke::Kdf, kemd_formats::hpke::Aead, &[u8], &[u8], &[u8]) -> std::result::Result<kemd_formats::hpke::Sealed, kemd_proto::client::Error> = <kemd_proto::client::Recipient>::seal_hpke;
    const _: fn(&kemd_proto::client::Recipient, &[u8]) -> std::result::Result<(kemd_formats::session::Offer, kemd_formats::session::SessionKeys), kemd_proto::client::Error> = <kemd_proto::client::Recipient>::offer_session;
    const _: for<'this> fn(&'this kemd_proto::client::Recipient) -> &'this kemd_formats::KeyName = <kemd_proto::client::Recipient>::name;
    const _: fn(&kemd_proto::client::Recipient) -> u32 = <kemd_proto::client::Recipient>::version;
    const _: fn(&kemd_proto::client::Recipient) -> kemd_formats::Fingerprint = <kemd_proto::client::Recipient>::fingerprint;
    const _: for<'this> fn(&'this kemd_proto::client::Recipient) -> &'this kemd_core::EncapsulationKey = <kemd_proto::client::Recipient>::key;
    { fn f() where kemd_proto::client::Recipient: std::marker::Send {} }
    { fn f() where kemd_proto::client::Recipient: std::marker::Sync {} }
    { fn f() where kemd_proto::client::Recipient: std::marker::Unpin {} }
    { fn f() where kemd_proto::client::Recipient: std::fmt::Debug {} }
    { fn f() where kemd_proto::client::Recipient: std::convert::TryFrom<kemd_proto::v1::PublicKey, Error = kemd_proto::client::Error> {} }
};

const _: () = {
    use kemd_proto::client::Refusal as _;
    { fn f(it: &kemd_proto::client::Refusal) { match it {
        kemd_proto::client::Refusal { reason: a0, message: a1, code: a2, retry_delay: a3, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const std::option::Option<tonic::Code> = a2; let _: *const std::option::Option<std::time::Duration> = a3; }
    } } }
    { fn f() where kemd_proto::client::Refusal: std::marker::Send {} }
    { fn f() where kemd_proto::client::Refusal: std::marker::Sync {} }
    { fn f() where kemd_proto::client::Refusal: std::marker::Unpin {} }
    { fn f() where kemd_proto::client::Refusal: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::client::Refusal: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::Refusal: std::clone::Clone {} }
    { fn f() where kemd_proto::client::Refusal: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::client::RewrapOptions as _;
    { fn f(it: &kemd_proto::client::RewrapOptions) { match it {
        kemd_proto::client::RewrapOptions { .. } => { }
    } } }
    { fn f<>(a0: kemd_proto::client::RewrapOptions, a1: impl std::convert::Into<std::string::String>) -> kemd_proto::client::RewrapOptions { <kemd_proto::client::RewrapOptions>::to(a0, a1) } }
    const _: fn(kemd_proto::client::RewrapOptions, bool) -> kemd_proto::client::RewrapOptions = <kemd_proto::client::RewrapOptions>::allow_imported;
    const _: fn(kemd_proto::client::RewrapOptions, bool) -> kemd_proto::client::RewrapOptions = <kemd_proto::client::RewrapOptions>::allow_weaker;
    { fn f() where kemd_proto::client::RewrapOptions: std::marker::Send {} }
    { fn f() where kemd_proto::client::RewrapOptions: std::marker::Sync {} }
    { fn f() where kemd_proto::client::RewrapOptions: std::marker::Unpin {} }
    { fn f() where kemd_proto::client::RewrapOptions: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::client::RewrapOptions: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::RewrapOptions: std::clone::Clone {} }
    { fn f() where kemd_proto::client::RewrapOptions: std::fmt::Debug {} }
    { fn f() where kemd_proto::client::RewrapOptions: std::default::Default {} }
};

const _: () = {
    use kemd_proto::client::RowCipher as _;
    { fn f<S>(it: &kemd_proto::client::RowCipher<S>) { match it {
        kemd_proto::client::RowCipher { .. } => { }
    } } }
    { fn f<S: kemd_proto::client::DataKeyStore>(a0: &kemd_proto::Client, a1: &str, a2: S, a3: &[u8]) -> kemd_proto::client::RowCipher<S> { <kemd_proto::client::RowCipher<S>>::new(a0, a1, a2, a3) } }
    { fn f<S: kemd_proto::client::DataKeyStore>(a0: kemd_proto::client::RowCipher<S>, a1: std::time::Duration) -> kemd_proto::client::RowCipher<S> { <kemd_proto::client::RowCipher<S>>::max_age(a0, a1) } }
    { fn f<S: kemd_proto::client::DataKeyStore>(a0: kemd_proto::client::RowCipher<S>, a1: u32) -> kemd_proto::client::RowCipher<S> { <kemd_proto::client::RowCipher<S>>::max_uses(a0, a1) } }
    { fn f<S: kemd_proto::client::DataKeyStore>(a0: &kemd_proto::client::RowCipher<S>, a1: &[u8], a2: &[u8]) -> impl Future<Output = std::result::Result<std::vec::Vec<u8>, kemd_proto::client::Error>> + Send { <kemd_proto::client::RowCipher<S>>::encrypt(a0, a1, a2) } }
    { fn f<S: kemd_proto::client::DataKeyStore>(a0: &kemd_proto::client::RowCipher<S>, a1: &[u8], a2: &[u8]) -> impl Future<Output = std::result::Result<zeroize::Zeroizing<std::vec::Vec<u8>>, kemd_proto::client::Error>> + Send { <kemd_proto::client::RowCipher<S>>::decrypt(a0, a1, a2) } }
    { fn f<S: kemd_proto::client::DataKeyStore>(a0: &kemd_proto::client::RowCipher<S>) -> impl Future<Output = std::result::Result<usize, kemd_proto::client::Error>> + Send { <kemd_proto::client::RowCipher<S>>::rewrap(a0) } }
    { fn f<S: kemd_proto::client::DataKeyStore>(a0: &kemd_proto::client::RowCipher<S>) -> impl Future<Output = std::result::Result<usize, kemd_proto::client::Error>> + Send { <kemd_proto::client::RowCipher<S>>::rescue(a0) } }
    { fn has<S, It: std::marker::Send>() where S: std::marker::Send {} fn f<S>() where S: std::marker::Send { has::<S, kemd_proto::client::RowCipher<S>>() } }
    { fn has<S, It: std::marker::Sync>() where S: std::marker::Sync {} fn f<S>() where S: std::marker::Sync { has::<S, kemd_proto::client::RowCipher<S>>() } }
    { fn has<S, It: std::marker::Unpin>() where S: std::marker::Unpin {} fn f<S>() where S: std::marker::Unpin { has::<S, kemd_proto::client::RowCipher<S>>() } }
};

const _: () = {
    use kemd_proto::client::Sealed as _;
};

const _: () = {
    use kemd_proto::client::SessionKeys as _;
};

const _: () = {
    use kemd_proto::client::SharedSecret as _;
};

const _: () = {
    use kemd_proto::client::reason::AUDIT_UNAVAILABLE as _;
    const _: &str = kemd_proto::client::reason::AUDIT_UNAVAILABLE;
};

const _: () = {
    use kemd_proto::client::reason::BATCH_TOO_LARGE as _;
    const _: &str = kemd_proto::client::reason::BATCH_TOO_LARGE;
};

const _: () = {
    use kemd_proto::client::reason::CANCELLED as _;
    const _: &str = kemd_proto::client::reason::CANCELLED;
};

const _: () = {
    use kemd_proto::client::reason::CONFLICT as _;
    const _: &str = kemd_proto::client::reason::CONFLICT;
};

const _: () = {
    use kemd_proto::client::reason::CONSENT_REQUIRED as _;
    const _: &str = kemd_proto::client::reason::CONSENT_REQUIRED;
};

const _: () = {
    use kemd_proto::client::reason::DEADLINE_EXCEEDED as _;
    const _: &str = kemd_proto::client::reason::DEADLINE_EXCEEDED;
};

const _: () = {
    use kemd_proto::client::reason::DEVICE_UNAVAILABLE as _;
    const _: &str = kemd_proto::client::reason::DEVICE_UNAVAILABLE;
};

const _: () = {
    use kemd_proto::client::reason::DRAINING as _;
    const _: &str = kemd_proto::client::reason::DRAINING;
};

const _: () = {
    use kemd_proto::client::reason::FINGERPRINT_MISMATCH as _;
    const _: &str = kemd_proto::client::reason::FINGERPRINT_MISMATCH;
};

const _: () = {
    use kemd_proto::client::reason::ILLEGAL_STATE_CHANGE as _;
    const _: &str = kemd_proto::client::reason::ILLEGAL_STATE_CHANGE;
};

const _: () = {
    use kemd_proto::client::reason::INTERNAL as _;
    const _: &str = kemd_proto::client::reason::INTERNAL;
};

const _: () = {
    use kemd_proto::client::reason::INVALID_ARGUMENT as _;
    const _: &str = kemd_proto::client::reason::INVALID_ARGUMENT;
};

const _: () = {
    use kemd_proto::client::reason::INVALID_KEY_NAME as _;
    const _: &str = kemd_proto::client::reason::INVALID_KEY_NAME;
};

const _: () = {
    use kemd_proto::client::reason::INVALID_PRIVATE_KEY as _;
    const _: &str = kemd_proto::client::reason::INVALID_PRIVATE_KEY;
};

const _: () = {
    use kemd_proto::client::reason::ISSUER_UNAVAILABLE as _;
    const _: &str = kemd_proto::client::reason::ISSUER_UNAVAILABLE;
};

const _: () = {
    use kemd_proto::client::reason::KEY_DISABLED as _;
    const _: &str = kemd_proto::client::reason::KEY_DISABLED;
};

const _: () = {
    use kemd_proto::client::reason::KEY_EXISTS as _;
    const _: &str = kemd_proto::client::reason::KEY_EXISTS;
};

const _: () = {
    use kemd_proto::client::reason::KEY_NOT_FOUND as _;
    const _: &str = kemd_proto::client::reason::KEY_NOT_FOUND;
};

const _: () = {
    use kemd_proto::client::reason::MALFORMED_REQUEST as _;
    const _: &str = kemd_proto::client::reason::MALFORMED_REQUEST;
};

const _: () = {
    use kemd_proto::client::reason::MASTER_KEY_UNAVAILABLE as _;
    const _: &str = kemd_proto::client::reason::MASTER_KEY_UNAVAILABLE;
};

const _: () = {
    use kemd_proto::client::reason::METHOD_NOT_ALLOWED as _;
    const _: &str = kemd_proto::client::reason::METHOD_NOT_ALLOWED;
};

const _: () = {
    use kemd_proto::client::reason::NOT_CONFIGURED as _;
    const _: &str = kemd_proto::client::reason::NOT_CONFIGURED;
};

const _: () = {
    use kemd_proto::client::reason::OPEN_FAILED as _;
    const _: &str = kemd_proto::client::reason::OPEN_FAILED;
};

const _: () = {
    use kemd_proto::client::reason::OVERLOADED as _;
    const _: &str = kemd_proto::client::reason::OVERLOADED;
};

const _: () = {
    use kemd_proto::client::reason::PERMISSION_DENIED as _;
    const _: &str = kemd_proto::client::reason::PERMISSION_DENIED;
};

const _: () = {
    use kemd_proto::client::reason::PLACEMENT_UNAVAILABLE as _;
    const _: &str = kemd_proto::client::reason::PLACEMENT_UNAVAILABLE;
};

const _: () = {
    use kemd_proto::client::reason::QUOTA_EXCEEDED as _;
    const _: &str = kemd_proto::client::reason::QUOTA_EXCEEDED;
};

const _: () = {
    use kemd_proto::client::reason::RATE_LIMITED as _;
    const _: &str = kemd_proto::client::reason::RATE_LIMITED;
};

const _: () = {
    use kemd_proto::client::reason::RECORD_DAMAGED as _;
    const _: &str = kemd_proto::client::reason::RECORD_DAMAGED;
};

const _: () = {
    use kemd_proto::client::reason::RECORD_TOO_NEW as _;
    const _: &str = kemd_proto::client::reason::RECORD_TOO_NEW;
};

const _: () = {
    use kemd_proto::client::reason::REQUEST_ID_REUSED as _;
    const _: &str = kemd_proto::client::reason::REQUEST_ID_REUSED;
};

const _: () = {
    use kemd_proto::client::reason::REQUEST_TOO_LARGE as _;
    const _: &str = kemd_proto::client::reason::REQUEST_TOO_LARGE;
};

const _: () = {
    use kemd_proto::client::reason::REQUEST_TOO_SLOW as _;
    const _: &str = kemd_proto::client::reason::REQUEST_TOO_SLOW;
};

const _: () = {
    use kemd_proto::client::reason::ROUTE_NOT_FOUND as _;
    const _: &str = kemd_proto::client::reason::ROUTE_NOT_FOUND;
};

const _: () = {
    use kemd_proto::client::reason::STORE_UNAVAILABLE as _;
    const _: &str = kemd_proto::client::reason::STORE_UNAVAILABLE;
};

const _: () = {
    use kemd_proto::client::reason::UNAUTHENTICATED as _;
    const _: &str = kemd_proto::client::reason::UNAUTHENTICATED;
};

const _: () = {
    use kemd_proto::client::reason::UNKNOWN_ALGORITHM as _;
    const _: &str = kemd_proto::client::reason::UNKNOWN_ALGORITHM;
};

const _: () = {
    use kemd_proto::client::reason::UNSUPPORTED_ENCODING as _;
    const _: &str = kemd_proto::client::reason::UNSUPPORTED_ENCODING;
};

const _: () = {
    use kemd_proto::client::reason::VERSION_IS_PRIMARY as _;
    const _: &str = kemd_proto::client::reason::VERSION_IS_PRIMARY;
};

const _: () = {
    use kemd_proto::client::reason::VERSION_NOT_ENABLED as _;
    const _: &str = kemd_proto::client::reason::VERSION_NOT_ENABLED;
};

const _: () = {
    use kemd_proto::client::reason::VERSION_NOT_FOUND as _;
    const _: &str = kemd_proto::client::reason::VERSION_NOT_FOUND;
};

const _: () = {
    use kemd_proto::client::reason::VERSION_REQUIRED as _;
    const _: &str = kemd_proto::client::reason::VERSION_REQUIRED;
};

const _: () = {
    use kemd_proto::client::reason::WEAK_ALGORITHM as _;
    const _: &str = kemd_proto::client::reason::WEAK_ALGORITHM;
};

const _: () = {
    use kemd_proto::client::reason::WRONG_CIPHERTEXT_LENGTH as _;
    const _: &str = kemd_proto::client::reason::WRONG_CIPHERTEXT_LENGTH;
};

const _: () = {
    use kemd_proto::client::reason::WRONG_PURPOSE as _;
    const _: &str = kemd_proto::client::reason::WRONG_PURPOSE;
};

const _: () = {
    use kemd_proto::openapi as _;
    const _: fn() -> &'static str = kemd_proto::openapi;
};

const _: () = {
    use kemd_proto::v1::AccessRule as _;
    { fn f(it: &kemd_proto::v1::AccessRule) { match it {
        kemd_proto::v1::AccessRule { effect: a0, callers: a1, claims: a2, rights: a3, line: a4, .. } => { let _: *const std::string::String = a0; let _: *const std::vec::Vec<std::string::String> = a1; let _: *const std::vec::Vec<std::string::String> = a2; let _: *const std::vec::Vec<std::string::String> = a3; let _: *const u32 = a4; }
    } } }
    { fn f() where kemd_proto::v1::AccessRule: std::marker::Send {} }
    { fn f() where kemd_proto::v1::AccessRule: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::AccessRule: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::AccessRule: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::AccessRule: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::AccessRule>() } }
    { fn f() where kemd_proto::v1::AccessRule: serde::Serialize {} }
    { fn f() where kemd_proto::v1::AccessRule: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::AccessRule: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::AccessRule: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::AccessRule: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::AccessRule: prost::Message {} }
    { fn f() where kemd_proto::v1::AccessRule: std::default::Default {} }
    { fn f() where kemd_proto::v1::AccessRule: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::Algorithm as _;
    { fn f(it: &kemd_proto::v1::Algorithm) { match it {
        kemd_proto::v1::Algorithm { name: a0, status: a1, public_key_bytes: a2, private_key_bytes: a3, ciphertext_bytes: a4, shared_secret_bytes: a5, claimed_category: a6, claimed_failure_log2: a7, recomputed_failure_log2: a8, known_attacks: a9, compatibility: a10, max_batch_items: a11, cost: a12, placements: a13, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; let _: *const u32 = a3; let _: *const u32 = a4; let _: *const u32 = a5; let _: *const u32 = a6; let _: *const f64 = a7; let _: *const std::option::Option<f64> = a8; let _: *const std::string::String = a9; let _: *const std::string::String = a10; let _: *const u32 = a11; let _: *const u32 = a12; let _: *const std::vec::Vec<std::string::String> = a13; }
    } } }
    const _: fn(&kemd_proto::v1::Algorithm) -> f64 = <kemd_proto::v1::Algorithm>::recomputed_failure_log2;
    { fn f() where kemd_proto::v1::Algorithm: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Algorithm: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Algorithm: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Algorithm: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Algorithm: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::Algorithm>() } }
    { fn f() where kemd_proto::v1::Algorithm: serde::Serialize {} }
    { fn f() where kemd_proto::v1::Algorithm: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Algorithm: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Algorithm: prost::Message {} }
    { fn f() where kemd_proto::v1::Algorithm: std::default::Default {} }
    { fn f() where kemd_proto::v1::Algorithm: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::BatchDecapsulateRequest as _;
    { fn f(it: &kemd_proto::v1::BatchDecapsulateRequest) { match it {
        kemd_proto::v1::BatchDecapsulateRequest { name: a0, items: a1, .. } => { let _: *const std::string::String = a0; let _: *const std::vec::Vec<kemd_proto::v1::DecapsulateItem> = a1; }
    } } }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::BatchDecapsulateResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::BatchDecapsulateRequest>() } }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::BatchDecapsulateResponse as _;
    { fn f(it: &kemd_proto::v1::BatchDecapsulateResponse) { match it {
        kemd_proto::v1::BatchDecapsulateResponse { results: a0, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::DecapsulateResult> = a0; }
    } } }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::BatchDecapsulateResponse>() } }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::BatchDecapsulateResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::BatchOpenRequest as _;
    { fn f(it: &kemd_proto::v1::BatchOpenRequest) { match it {
        kemd_proto::v1::BatchOpenRequest { name: a0, items: a1, .. } => { let _: *const std::string::String = a0; let _: *const std::vec::Vec<kemd_proto::v1::OpenItem> = a1; }
    } } }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::BatchOpenResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::BatchOpenRequest>() } }
    { fn f() where kemd_proto::v1::BatchOpenRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::BatchOpenRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::BatchOpenResponse as _;
    { fn f(it: &kemd_proto::v1::BatchOpenResponse) { match it {
        kemd_proto::v1::BatchOpenResponse { results: a0, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::OpenResult> = a0; }
    } } }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::BatchOpenResponse>() } }
    { fn f() where kemd_proto::v1::BatchOpenResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::BatchOpenResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::BatchRewrapRequest as _;
    { fn f(it: &kemd_proto::v1::BatchRewrapRequest) { match it {
        kemd_proto::v1::BatchRewrapRequest { target_key: a0, items: a1, allow_imported: a2, allow_weaker: a3, .. } => { let _: *const std::string::String = a0; let _: *const std::vec::Vec<kemd_proto::v1::RewrapItem> = a1; let _: *const bool = a2; let _: *const bool = a3; }
    } } }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::EnvelopeResults> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::BatchRewrapRequest>() } }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::BatchRewrapRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::BatchSealRequest as _;
    { fn f(it: &kemd_proto::v1::BatchSealRequest) { match it {
        kemd_proto::v1::BatchSealRequest { name: a0, items: a1, version: a2, kdf: a3, aead: a4, .. } => { let _: *const std::string::String = a0; let _: *const std::vec::Vec<kemd_proto::v1::SealItem> = a1; let _: *const u32 = a2; let _: *const std::string::String = a3; let _: *const std::string::String = a4; }
    } } }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::EnvelopeResults> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::BatchSealRequest>() } }
    { fn f() where kemd_proto::v1::BatchSealRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::BatchSealRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::CreateBackupRequest as _;
    { fn f(it: &kemd_proto::v1::CreateBackupRequest) { match it {
        kemd_proto::v1::CreateBackupRequest { .. } => { }
    } } }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::CreateBackupRequest>() } }
    { fn f() where kemd_proto::v1::CreateBackupRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::marker::Copy {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::CreateBackupRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::CreateBackupResponse as _;
    { fn f(it: &kemd_proto::v1::CreateBackupResponse) { match it {
        kemd_proto::v1::CreateBackupResponse { chunk: a0, keys: a1, total_keys: a2, warnings: a3, .. } => { let _: *const bytes::Bytes = a0; let _: *const u64 = a1; let _: *const u64 = a2; let _: *const std::vec::Vec<std::string::String> = a3; }
    } } }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::CreateBackupResponse>() } }
    { fn f() where kemd_proto::v1::CreateBackupResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::CreateBackupResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::CreateKeyRequest as _;
    { fn f(it: &kemd_proto::v1::CreateKeyRequest) { match it {
        kemd_proto::v1::CreateKeyRequest { name: a0, algorithm: a1, allow_weak: a2, purpose: a3, placement: a4, rotation_period: a5, use_budget: a6, request_id: a7, dry_run: a8, labels: a9, description: a10, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const bool = a2; let _: *const std::string::String = a3; let _: *const std::string::String = a4; let _: *const std::option::Option<pbjson_types::Duration> = a5; let _: *const u64 = a6; let _: *const std::string::String = a7; let _: *const bool = a8; let _: *const std::vec::Vec<std::string::String> = a9; let _: *const std::string::String = a10; }
    } } }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::Key> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::CreateKeyRequest>() } }
    { fn f() where kemd_proto::v1::CreateKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::CreateKeyRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::DataKey as _;
    { fn f(it: &kemd_proto::v1::DataKey) { match it {
        kemd_proto::v1::DataKey { plaintext: a0, envelope: a1, version: a2, .. } => { let _: *const bytes::Bytes = a0; let _: *const bytes::Bytes = a1; let _: *const u32 = a2; }
    } } }
    { fn f() where kemd_proto::v1::DataKey: std::marker::Send {} }
    { fn f() where kemd_proto::v1::DataKey: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::DataKey: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::DataKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::DataKey: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::DataKey>() } }
    { fn f() where kemd_proto::v1::DataKey: serde::Serialize {} }
    { fn f() where kemd_proto::v1::DataKey: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::DataKey: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::DataKey: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::DataKey: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::DataKey: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::DataKey: prost::Message {} }
    { fn f() where kemd_proto::v1::DataKey: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::DecapsulateItem as _;
    { fn f(it: &kemd_proto::v1::DecapsulateItem) { match it {
        kemd_proto::v1::DecapsulateItem { version: a0, ciphertext: a1, fingerprint: a2, .. } => { let _: *const u32 = a0; let _: *const bytes::Bytes = a1; let _: *const std::string::String = a2; }
    } } }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::marker::Send {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::DecapsulateItem>() } }
    { fn f() where kemd_proto::v1::DecapsulateItem: serde::Serialize {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: prost::Message {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::default::Default {} }
    { fn f() where kemd_proto::v1::DecapsulateItem: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::DecapsulateRequest as _;
    { fn f(it: &kemd_proto::v1::DecapsulateRequest) { match it {
        kemd_proto::v1::DecapsulateRequest { name: a0, version: a1, ciphertext: a2, fingerprint: a3, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const bytes::Bytes = a2; let _: *const std::string::String = a3; }
    } } }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::DecapsulateResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::DecapsulateRequest>() } }
    { fn f() where kemd_proto::v1::DecapsulateRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::DecapsulateRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::DecapsulateResponse as _;
    { fn f(it: &kemd_proto::v1::DecapsulateResponse) { match it {
        kemd_proto::v1::DecapsulateResponse { version: a0, shared_secret: a1, .. } => { let _: *const u32 = a0; let _: *const bytes::Bytes = a1; }
    } } }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::DecapsulateResponse>() } }
    { fn f() where kemd_proto::v1::DecapsulateResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::DecapsulateResponse: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::DecapsulateResult as _;
    { fn f(it: &kemd_proto::v1::DecapsulateResult) { match it {
        kemd_proto::v1::DecapsulateResult { outcome: a0, .. } => { let _: *const std::option::Option<kemd_proto::v1::decapsulate_result::Outcome> = a0; }
    } } }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::marker::Send {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::DecapsulateResult>() } }
    { fn f() where kemd_proto::v1::DecapsulateResult: serde::Serialize {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: prost::Message {} }
    { fn f() where kemd_proto::v1::DecapsulateResult: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::DestroyVersionRequest as _;
    { fn f(it: &kemd_proto::v1::DestroyVersionRequest) { match it {
        kemd_proto::v1::DestroyVersionRequest { name: a0, version: a1, allow_primary: a2, delay: a3, dry_run: a4, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const bool = a2; let _: *const std::option::Option<pbjson_types::Duration> = a3; let _: *const bool = a4; }
    } } }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::KeyVersion> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::DestroyVersionRequest>() } }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::DestroyVersionRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::Device as _;
    { fn f(it: &kemd_proto::v1::Device) { match it {
        kemd_proto::v1::Device { driver: a0, name: a1, healthy: a2, detail: a3, slots_used: a4, slots: a5, decapsulations: a6, throughput: a7, faults: a8, resets: a9, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const bool = a2; let _: *const std::string::String = a3; let _: *const u32 = a4; let _: *const u32 = a5; let _: *const u64 = a6; let _: *const f64 = a7; let _: *const u64 = a8; let _: *const u64 = a9; }
    } } }
    { fn f() where kemd_proto::v1::Device: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Device: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Device: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Device: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Device: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::Device>() } }
    { fn f() where kemd_proto::v1::Device: serde::Serialize {} }
    { fn f() where kemd_proto::v1::Device: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Device: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Device: prost::Message {} }
    { fn f() where kemd_proto::v1::Device: std::default::Default {} }
    { fn f() where kemd_proto::v1::Device: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::DisableVersionRequest as _;
    { fn f(it: &kemd_proto::v1::DisableVersionRequest) { match it {
        kemd_proto::v1::DisableVersionRequest { name: a0, version: a1, allow_primary: a2, dry_run: a3, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const bool = a2; let _: *const bool = a3; }
    } } }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::KeyVersion> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::DisableVersionRequest>() } }
    { fn f() where kemd_proto::v1::DisableVersionRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::DisableVersionRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::EnableVersionRequest as _;
    { fn f(it: &kemd_proto::v1::EnableVersionRequest) { match it {
        kemd_proto::v1::EnableVersionRequest { name: a0, version: a1, dry_run: a2, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const bool = a2; }
    } } }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::KeyVersion> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::EnableVersionRequest>() } }
    { fn f() where kemd_proto::v1::EnableVersionRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::EnableVersionRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::EncapsulateRequest as _;
    { fn f(it: &kemd_proto::v1::EncapsulateRequest) { match it {
        kemd_proto::v1::EncapsulateRequest { name: a0, version: a1, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; }
    } } }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::EncapsulateResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::EncapsulateRequest>() } }
    { fn f() where kemd_proto::v1::EncapsulateRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::EncapsulateRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::EncapsulateResponse as _;
    { fn f(it: &kemd_proto::v1::EncapsulateResponse) { match it {
        kemd_proto::v1::EncapsulateResponse { version: a0, ciphertext: a1, shared_secret: a2, fingerprint: a3, .. } => { let _: *const u32 = a0; let _: *const bytes::Bytes = a1; let _: *const bytes::Bytes = a2; let _: *const std::string::String = a3; }
    } } }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::EncapsulateResponse>() } }
    { fn f() where kemd_proto::v1::EncapsulateResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::EncapsulateResponse: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::EnvelopeResult as _;
    { fn f(it: &kemd_proto::v1::EnvelopeResult) { match it {
        kemd_proto::v1::EnvelopeResult { envelope: a0, name: a1, version: a2, error: a3, .. } => { let _: *const bytes::Bytes = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; let _: *const std::option::Option<kemd_proto::v1::Error> = a3; }
    } } }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::marker::Send {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::EnvelopeResult>() } }
    { fn f() where kemd_proto::v1::EnvelopeResult: serde::Serialize {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: prost::Message {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::default::Default {} }
    { fn f() where kemd_proto::v1::EnvelopeResult: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::EnvelopeResults as _;
    { fn f(it: &kemd_proto::v1::EnvelopeResults) { match it {
        kemd_proto::v1::EnvelopeResults { results: a0, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::EnvelopeResult> = a0; }
    } } }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::marker::Send {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::EnvelopeResults>() } }
    { fn f() where kemd_proto::v1::EnvelopeResults: serde::Serialize {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: prost::Message {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::default::Default {} }
    { fn f() where kemd_proto::v1::EnvelopeResults: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::Error as _;
    { fn f(it: &kemd_proto::v1::Error) { match it {
        kemd_proto::v1::Error { reason: a0, message: a1, retryable: a2, retry_delay: a3, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const bool = a2; let _: *const std::option::Option<pbjson_types::Duration> = a3; }
    } } }
    { fn f() where kemd_proto::v1::Error: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Error: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Error: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Error: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Error: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::Error: std::convert::From<kemd_proto::v1::Error> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::Error>() } }
    { fn f() where kemd_proto::v1::Error: serde::Serialize {} }
    { fn f() where kemd_proto::v1::Error: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Error: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Error: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::Error: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::Error: prost::Message {} }
    { fn f() where kemd_proto::v1::Error: std::default::Default {} }
    { fn f() where kemd_proto::v1::Error: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ExportSecretRequest as _;
    { fn f(it: &kemd_proto::v1::ExportSecretRequest) { match it {
        kemd_proto::v1::ExportSecretRequest { name: a0, offer: a1, context: a2, length: a3, version: a4, enc: a5, info: a6, kdf: a7, aead: a8, fingerprint: a9, .. } => { let _: *const std::string::String = a0; let _: *const bytes::Bytes = a1; let _: *const bytes::Bytes = a2; let _: *const u32 = a3; let _: *const u32 = a4; let _: *const bytes::Bytes = a5; let _: *const bytes::Bytes = a6; let _: *const std::string::String = a7; let _: *const std::string::String = a8; let _: *const std::string::String = a9; }
    } } }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::ExportSecretResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ExportSecretRequest>() } }
    { fn f() where kemd_proto::v1::ExportSecretRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::ExportSecretRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ExportSecretResponse as _;
    { fn f(it: &kemd_proto::v1::ExportSecretResponse) { match it {
        kemd_proto::v1::ExportSecretResponse { secret: a0, version: a1, .. } => { let _: *const bytes::Bytes = a0; let _: *const u32 = a1; }
    } } }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ExportSecretResponse>() } }
    { fn f() where kemd_proto::v1::ExportSecretResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::ExportSecretResponse: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::Finding as _;
    { fn f(it: &kemd_proto::v1::Finding) { match it {
        kemd_proto::v1::Finding { kind: a0, name: a1, version: a2, since: a3, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; let _: *const std::option::Option<pbjson_types::Timestamp> = a3; }
    } } }
    { fn f() where kemd_proto::v1::Finding: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Finding: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Finding: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Finding: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Finding: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::Finding>() } }
    { fn f() where kemd_proto::v1::Finding: serde::Serialize {} }
    { fn f() where kemd_proto::v1::Finding: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Finding: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Finding: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::Finding: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::Finding: prost::Message {} }
    { fn f() where kemd_proto::v1::Finding: std::default::Default {} }
    { fn f() where kemd_proto::v1::Finding: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GenerateDataKeyRequest as _;
    { fn f(it: &kemd_proto::v1::GenerateDataKeyRequest) { match it {
        kemd_proto::v1::GenerateDataKeyRequest { name: a0, aad: a1, length: a2, without_plaintext: a3, .. } => { let _: *const std::string::String = a0; let _: *const bytes::Bytes = a1; let _: *const u32 = a2; let _: *const bool = a3; }
    } } }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::DataKey> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GenerateDataKeyRequest>() } }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GenerateDataKeyRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetKeyAccessRequest as _;
    { fn f(it: &kemd_proto::v1::GetKeyAccessRequest) { match it {
        kemd_proto::v1::GetKeyAccessRequest { name: a0, .. } => { let _: *const std::string::String = a0; }
    } } }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::GetKeyAccessResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetKeyAccessRequest>() } }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetKeyAccessRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetKeyAccessResponse as _;
    { fn f(it: &kemd_proto::v1::GetKeyAccessResponse) { match it {
        kemd_proto::v1::GetKeyAccessResponse { rules: a0, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::AccessRule> = a0; }
    } } }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetKeyAccessResponse>() } }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetKeyAccessResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetKeyRequest as _;
    { fn f(it: &kemd_proto::v1::GetKeyRequest) { match it {
        kemd_proto::v1::GetKeyRequest { name: a0, .. } => { let _: *const std::string::String = a0; }
    } } }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::Key> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetKeyRequest>() } }
    { fn f() where kemd_proto::v1::GetKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetKeyRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetMasterKeyStatusRequest as _;
    { fn f(it: &kemd_proto::v1::GetMasterKeyStatusRequest) { match it {
        kemd_proto::v1::GetMasterKeyStatusRequest { .. } => { }
    } } }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::MasterKeyStatus> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetMasterKeyStatusRequest>() } }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::marker::Copy {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetMasterKeyStatusRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetPublicKeyRequest as _;
    { fn f(it: &kemd_proto::v1::GetPublicKeyRequest) { match it {
        kemd_proto::v1::GetPublicKeyRequest { name: a0, version: a1, format: a2, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const std::string::String = a2; }
    } } }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::PublicKey> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetPublicKeyRequest>() } }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetPublicKeyRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetReportRequest as _;
    { fn f(it: &kemd_proto::v1::GetReportRequest) { match it {
        kemd_proto::v1::GetReportRequest { prefix: a0, labels: a1, archived: a2, idle_for: a3, page_token: a4, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const std::string::String = a2; let _: *const std::option::Option<pbjson_types::Duration> = a3; let _: *const std::string::String = a4; }
    } } }
    { fn f() where kemd_proto::v1::GetReportRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GetReportRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::GetReportResponse> {} }
    { fn f() where kemd_proto::v1::GetReportRequest: kemd_proto::client::Paged {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetReportRequest>() } }
    { fn f() where kemd_proto::v1::GetReportRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GetReportRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetReportRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetReportResponse as _;
    { fn f(it: &kemd_proto::v1::GetReportResponse) { match it {
        kemd_proto::v1::GetReportResponse { findings: a0, next_page_token: a1, keys: a2, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::Finding> = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; }
    } } }
    { fn f() where kemd_proto::v1::GetReportResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetReportResponse>() } }
    { fn f() where kemd_proto::v1::GetReportResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetReportResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetReportResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetStatusRequest as _;
    { fn f(it: &kemd_proto::v1::GetStatusRequest) { match it {
        kemd_proto::v1::GetStatusRequest { .. } => { }
    } } }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::GetStatusResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetStatusRequest>() } }
    { fn f() where kemd_proto::v1::GetStatusRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::marker::Copy {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetStatusRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetStatusResponse as _;
    { fn f(it: &kemd_proto::v1::GetStatusResponse) { match it {
        kemd_proto::v1::GetStatusResponse { release: a0, ready: a1, uptime: a2, backend: a3, workers: a4, store: a5, store_age: a6, cache_bytes: a7, queued_items: a8, devices: a9, broken_files: a10, protections: a11, .. } => { let _: *const std::string::String = a0; let _: *const bool = a1; let _: *const std::option::Option<pbjson_types::Duration> = a2; let _: *const std::string::String = a3; let _: *const u32 = a4; let _: *const std::string::String = a5; let _: *const std::option::Option<pbjson_types::Duration> = a6; let _: *const u64 = a7; let _: *const u64 = a8; let _: *const std::vec::Vec<kemd_proto::v1::Device> = a9; let _: *const std::vec::Vec<std::string::String> = a10; let _: *const std::vec::Vec<kemd_proto::v1::Protection> = a11; }
    } } }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetStatusResponse>() } }
    { fn f() where kemd_proto::v1::GetStatusResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetStatusResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::GetVersionRequest as _;
    { fn f(it: &kemd_proto::v1::GetVersionRequest) { match it {
        kemd_proto::v1::GetVersionRequest { name: a0, version: a1, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; }
    } } }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::KeyVersion> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::GetVersionRequest>() } }
    { fn f() where kemd_proto::v1::GetVersionRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::GetVersionRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::Grant as _;
    { fn f(it: &kemd_proto::v1::Grant) { match it {
        kemd_proto::v1::Grant { keys: a0, rights: a1, .. } => { let _: *const std::vec::Vec<std::string::String> = a0; let _: *const std::vec::Vec<std::string::String> = a1; }
    } } }
    { fn f() where kemd_proto::v1::Grant: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Grant: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Grant: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Grant: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Grant: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::Grant>() } }
    { fn f() where kemd_proto::v1::Grant: serde::Serialize {} }
    { fn f() where kemd_proto::v1::Grant: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Grant: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Grant: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::Grant: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::Grant: prost::Message {} }
    { fn f() where kemd_proto::v1::Grant: std::default::Default {} }
    { fn f() where kemd_proto::v1::Grant: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::Idempotency as _;
    { fn f(it: &kemd_proto::v1::Idempotency) { match it {
        kemd_proto::v1::Idempotency::Unspecified { .. } => { }
        kemd_proto::v1::Idempotency::ReadOnly { .. } => { }
        kemd_proto::v1::Idempotency::Repeatable { .. } => { }
        kemd_proto::v1::Idempotency::ByRequestId { .. } => { }
        kemd_proto::v1::Idempotency::None { .. } => { }
        _ => {}
    } } }
    assert!(kemd_proto::v1::Idempotency::Unspecified as i64 == 0);
    assert!(kemd_proto::v1::Idempotency::ReadOnly as i64 == 1);
    assert!(kemd_proto::v1::Idempotency::Repeatable as i64 == 2);
    assert!(kemd_proto::v1::Idempotency::ByRequestId as i64 == 3);
    assert!(kemd_proto::v1::Idempotency::None as i64 == 4);
    const _: fn(i32) -> bool = <kemd_proto::v1::Idempotency>::is_valid;
    { const fn f<>(a0: i32) -> bool { <kemd_proto::v1::Idempotency>::is_valid(a0) } }
    const _: fn(i32) -> std::option::Option<kemd_proto::v1::Idempotency> = <kemd_proto::v1::Idempotency>::from_i32;
    const _: fn(&kemd_proto::v1::Idempotency) -> &'static str = <kemd_proto::v1::Idempotency>::as_str_name;
    const _: fn(&str) -> std::option::Option<kemd_proto::v1::Idempotency> = <kemd_proto::v1::Idempotency>::from_str_name;
    { fn f() where kemd_proto::v1::Idempotency: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Idempotency: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Idempotency: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Idempotency: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Idempotency: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::Idempotency: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Idempotency: std::marker::Copy {} }
    { fn f() where kemd_proto::v1::Idempotency: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::Idempotency: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Idempotency: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::Idempotency: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::Idempotency: std::cmp::PartialOrd {} }
    { fn f() where kemd_proto::v1::Idempotency: std::cmp::Ord {} }
    { fn f() where kemd_proto::v1::Idempotency: std::default::Default {} }
    { fn f() where i32: std::convert::From<kemd_proto::v1::Idempotency> {} }
    { fn f() where kemd_proto::v1::Idempotency: std::convert::TryFrom<i32, Error = prost::UnknownEnumValue> {} }
};

const _: () = {
    use kemd_proto::v1::ImportKeyRequest as _;
    { fn f(it: &kemd_proto::v1::ImportKeyRequest) { match it {
        kemd_proto::v1::ImportKeyRequest { name: a0, algorithm: a1, private_key: a2, allow_weak: a3, purpose: a4, placement: a5, new_version: a6, request_id: a7, dry_run: a8, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const bytes::Bytes = a2; let _: *const bool = a3; let _: *const std::string::String = a4; let _: *const std::string::String = a5; let _: *const bool = a6; let _: *const std::string::String = a7; let _: *const bool = a8; }
    } } }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::Key> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ImportKeyRequest>() } }
    { fn f() where kemd_proto::v1::ImportKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::ImportKeyRequest: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::Key as _;
    { fn f(it: &kemd_proto::v1::Key) { match it {
        kemd_proto::v1::Key { name: a0, algorithm: a1, primary_version: a2, latest_version: a3, purpose: a4, placement: a5, owner: a6, create_time: a7, update_time: a8, rotation_period: a9, next_rotation_time: a10, use_budget: a11, labels: a12, description: a13, disabled: a14, archived: a15, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; let _: *const u32 = a3; let _: *const std::string::String = a4; let _: *const std::string::String = a5; let _: *const std::string::String = a6; let _: *const std::option::Option<pbjson_types::Timestamp> = a7; let _: *const std::option::Option<pbjson_types::Timestamp> = a8; let _: *const std::option::Option<pbjson_types::Duration> = a9; let _: *const std::option::Option<pbjson_types::Timestamp> = a10; let _: *const u64 = a11; let _: *const std::vec::Vec<std::string::String> = a12; let _: *const std::string::String = a13; let _: *const bool = a14; let _: *const bool = a15; }
    } } }
    { fn f() where kemd_proto::v1::Key: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Key: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Key: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Key: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Key: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::Key>() } }
    { fn f() where kemd_proto::v1::Key: serde::Serialize {} }
    { fn f() where kemd_proto::v1::Key: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Key: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Key: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::Key: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::Key: prost::Message {} }
    { fn f() where kemd_proto::v1::Key: std::default::Default {} }
    { fn f() where kemd_proto::v1::Key: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::KeyEvent as _;
    { fn f(it: &kemd_proto::v1::KeyEvent) { match it {
        kemd_proto::v1::KeyEvent { time: a0, actor: a1, action: a2, version: a3, request_id: a4, detail: a5, .. } => { let _: *const std::option::Option<pbjson_types::Timestamp> = a0; let _: *const std::string::String = a1; let _: *const std::string::String = a2; let _: *const u32 = a3; let _: *const std::string::String = a4; let _: *const std::string::String = a5; }
    } } }
    { fn f() where kemd_proto::v1::KeyEvent: std::marker::Send {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::KeyEvent>() } }
    { fn f() where kemd_proto::v1::KeyEvent: serde::Serialize {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::KeyEvent: prost::Message {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::default::Default {} }
    { fn f() where kemd_proto::v1::KeyEvent: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::KeyVersion as _;
    { fn f(it: &kemd_proto::v1::KeyVersion) { match it {
        kemd_proto::v1::KeyVersion { name: a0, version: a1, algorithm: a2, state: a3, primary: a4, fingerprint: a5, imported: a6, create_time: a7, destroy_time: a8, last_use_time: a9, use_count: a10, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const std::string::String = a2; let _: *const std::string::String = a3; let _: *const bool = a4; let _: *const std::string::String = a5; let _: *const bool = a6; let _: *const std::option::Option<pbjson_types::Timestamp> = a7; let _: *const std::option::Option<pbjson_types::Timestamp> = a8; let _: *const std::option::Option<pbjson_types::Timestamp> = a9; let _: *const u64 = a10; }
    } } }
    { fn f() where kemd_proto::v1::KeyVersion: std::marker::Send {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::KeyVersion>() } }
    { fn f() where kemd_proto::v1::KeyVersion: serde::Serialize {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::KeyVersion: prost::Message {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::default::Default {} }
    { fn f() where kemd_proto::v1::KeyVersion: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListAlgorithmsRequest as _;
    { fn f(it: &kemd_proto::v1::ListAlgorithmsRequest) { match it {
        kemd_proto::v1::ListAlgorithmsRequest { .. } => { }
    } } }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::ListAlgorithmsResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListAlgorithmsRequest>() } }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::marker::Copy {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListAlgorithmsResponse as _;
    { fn f(it: &kemd_proto::v1::ListAlgorithmsResponse) { match it {
        kemd_proto::v1::ListAlgorithmsResponse { algorithms: a0, notice: a1, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::Algorithm> = a0; let _: *const std::string::String = a1; }
    } } }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListAlgorithmsResponse>() } }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListAlgorithmsResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListKeyEventsRequest as _;
    { fn f(it: &kemd_proto::v1::ListKeyEventsRequest) { match it {
        kemd_proto::v1::ListKeyEventsRequest { name: a0, page_size: a1, page_token: a2, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const std::string::String = a2; }
    } } }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::ListKeyEventsResponse> {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: kemd_proto::client::Paged {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListKeyEventsRequest>() } }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListKeyEventsRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListKeyEventsResponse as _;
    { fn f(it: &kemd_proto::v1::ListKeyEventsResponse) { match it {
        kemd_proto::v1::ListKeyEventsResponse { events: a0, next_page_token: a1, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::KeyEvent> = a0; let _: *const std::string::String = a1; }
    } } }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListKeyEventsResponse>() } }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListKeyEventsResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListKeysRequest as _;
    { fn f(it: &kemd_proto::v1::ListKeysRequest) { match it {
        kemd_proto::v1::ListKeysRequest { page_size: a0, page_token: a1, prefix: a2, labels: a3, archived: a4, .. } => { let _: *const u32 = a0; let _: *const std::string::String = a1; let _: *const std::string::String = a2; let _: *const std::string::String = a3; let _: *const std::string::String = a4; }
    } } }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::ListKeysResponse> {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: kemd_proto::client::Paged {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListKeysRequest>() } }
    { fn f() where kemd_proto::v1::ListKeysRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListKeysRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListKeysResponse as _;
    { fn f(it: &kemd_proto::v1::ListKeysResponse) { match it {
        kemd_proto::v1::ListKeysResponse { keys: a0, next_page_token: a1, damaged_keys: a2, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::Key> = a0; let _: *const std::string::String = a1; let _: *const std::vec::Vec<std::string::String> = a2; }
    } } }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListKeysResponse>() } }
    { fn f() where kemd_proto::v1::ListKeysResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListKeysResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListVersionsRequest as _;
    { fn f(it: &kemd_proto::v1::ListVersionsRequest) { match it {
        kemd_proto::v1::ListVersionsRequest { name: a0, page_size: a1, page_token: a2, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const std::string::String = a2; }
    } } }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::ListVersionsResponse> {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: kemd_proto::client::Paged {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListVersionsRequest>() } }
    { fn f() where kemd_proto::v1::ListVersionsRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListVersionsRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::ListVersionsResponse as _;
    { fn f(it: &kemd_proto::v1::ListVersionsResponse) { match it {
        kemd_proto::v1::ListVersionsResponse { versions: a0, next_page_token: a1, damaged_versions: a2, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::KeyVersion> = a0; let _: *const std::string::String = a1; let _: *const std::vec::Vec<u32> = a2; }
    } } }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::ListVersionsResponse>() } }
    { fn f() where kemd_proto::v1::ListVersionsResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::ListVersionsResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::MasterKey as _;
    { fn f(it: &kemd_proto::v1::MasterKey) { match it {
        kemd_proto::v1::MasterKey { id: a0, active: a1, loaded: a2, records: a3, .. } => { let _: *const std::string::String = a0; let _: *const bool = a1; let _: *const bool = a2; let _: *const u64 = a3; }
    } } }
    { fn f() where kemd_proto::v1::MasterKey: std::marker::Send {} }
    { fn f() where kemd_proto::v1::MasterKey: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::MasterKey: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::MasterKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::MasterKey: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::MasterKey>() } }
    { fn f() where kemd_proto::v1::MasterKey: serde::Serialize {} }
    { fn f() where kemd_proto::v1::MasterKey: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::MasterKey: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::MasterKey: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::MasterKey: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::MasterKey: prost::Message {} }
    { fn f() where kemd_proto::v1::MasterKey: std::default::Default {} }
    { fn f() where kemd_proto::v1::MasterKey: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::MasterKeyStatus as _;
    { fn f(it: &kemd_proto::v1::MasterKeyStatus) { match it {
        kemd_proto::v1::MasterKeyStatus { master_keys: a0, pending_records: a1, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::MasterKey> = a0; let _: *const u64 = a1; }
    } } }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::marker::Send {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::MasterKeyStatus>() } }
    { fn f() where kemd_proto::v1::MasterKeyStatus: serde::Serialize {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: prost::Message {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::default::Default {} }
    { fn f() where kemd_proto::v1::MasterKeyStatus: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::OpenItem as _;
    { fn f(it: &kemd_proto::v1::OpenItem) { match it {
        kemd_proto::v1::OpenItem { version: a0, enc: a1, ciphertext: a2, info: a3, aad: a4, kdf: a5, aead: a6, fingerprint: a7, envelope: a8, .. } => { let _: *const u32 = a0; let _: *const bytes::Bytes = a1; let _: *const bytes::Bytes = a2; let _: *const bytes::Bytes = a3; let _: *const bytes::Bytes = a4; let _: *const std::string::String = a5; let _: *const std::string::String = a6; let _: *const std::string::String = a7; let _: *const bytes::Bytes = a8; }
    } } }
    { fn f() where kemd_proto::v1::OpenItem: std::marker::Send {} }
    { fn f() where kemd_proto::v1::OpenItem: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::OpenItem: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::OpenItem: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::OpenItem: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::OpenItem>() } }
    { fn f() where kemd_proto::v1::OpenItem: serde::Serialize {} }
    { fn f() where kemd_proto::v1::OpenItem: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::OpenItem: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::OpenItem: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::OpenItem: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::OpenItem: prost::Message {} }
    { fn f() where kemd_proto::v1::OpenItem: std::default::Default {} }
    { fn f() where kemd_proto::v1::OpenItem: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::OpenRequest as _;
    { fn f(it: &kemd_proto::v1::OpenRequest) { match it {
        kemd_proto::v1::OpenRequest { name: a0, version: a1, enc: a2, ciphertext: a3, info: a4, aad: a5, kdf: a6, aead: a7, fingerprint: a8, envelope: a9, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const bytes::Bytes = a2; let _: *const bytes::Bytes = a3; let _: *const bytes::Bytes = a4; let _: *const bytes::Bytes = a5; let _: *const std::string::String = a6; let _: *const std::string::String = a7; let _: *const std::string::String = a8; let _: *const bytes::Bytes = a9; }
    } } }
    { fn f() where kemd_proto::v1::OpenRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::OpenRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::OpenResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::OpenRequest>() } }
    { fn f() where kemd_proto::v1::OpenRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::OpenRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::OpenRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::OpenResponse as _;
    { fn f(it: &kemd_proto::v1::OpenResponse) { match it {
        kemd_proto::v1::OpenResponse { plaintext: a0, name: a1, version: a2, .. } => { let _: *const bytes::Bytes = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; }
    } } }
    { fn f() where kemd_proto::v1::OpenResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::OpenResponse>() } }
    { fn f() where kemd_proto::v1::OpenResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::OpenResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::OpenResponse: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::OpenResult as _;
    { fn f(it: &kemd_proto::v1::OpenResult) { match it {
        kemd_proto::v1::OpenResult { outcome: a0, .. } => { let _: *const std::option::Option<kemd_proto::v1::open_result::Outcome> = a0; }
    } } }
    { fn f() where kemd_proto::v1::OpenResult: std::marker::Send {} }
    { fn f() where kemd_proto::v1::OpenResult: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::OpenResult: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::OpenResult: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::OpenResult: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::OpenResult>() } }
    { fn f() where kemd_proto::v1::OpenResult: serde::Serialize {} }
    { fn f() where kemd_proto::v1::OpenResult: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::OpenResult: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::OpenResult: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::OpenResult: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::OpenResult: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::OpenResult: prost::Message {} }
    { fn f() where kemd_proto::v1::OpenResult: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::PromoteVersionRequest as _;
    { fn f(it: &kemd_proto::v1::PromoteVersionRequest) { match it {
        kemd_proto::v1::PromoteVersionRequest { name: a0, version: a1, dry_run: a2, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const bool = a2; }
    } } }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::Key> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::PromoteVersionRequest>() } }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::PromoteVersionRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::Protection as _;
    { fn f(it: &kemd_proto::v1::Protection) { match it {
        kemd_proto::v1::Protection { name: a0, in_force: a1, detail: a2, .. } => { let _: *const std::string::String = a0; let _: *const bool = a1; let _: *const std::string::String = a2; }
    } } }
    { fn f() where kemd_proto::v1::Protection: std::marker::Send {} }
    { fn f() where kemd_proto::v1::Protection: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::Protection: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::Protection: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::Protection: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::Protection>() } }
    { fn f() where kemd_proto::v1::Protection: serde::Serialize {} }
    { fn f() where kemd_proto::v1::Protection: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::Protection: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::Protection: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::Protection: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::Protection: prost::Message {} }
    { fn f() where kemd_proto::v1::Protection: std::default::Default {} }
    { fn f() where kemd_proto::v1::Protection: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::PublicKey as _;
    { fn f(it: &kemd_proto::v1::PublicKey) { match it {
        kemd_proto::v1::PublicKey { name: a0, version: a1, algorithm: a2, public_key: a3, fingerprint: a4, format: a5, cache_lifetime: a6, purpose: a7, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const std::string::String = a2; let _: *const bytes::Bytes = a3; let _: *const std::string::String = a4; let _: *const std::string::String = a5; let _: *const std::option::Option<pbjson_types::Duration> = a6; let _: *const std::string::String = a7; }
    } } }
    { fn f() where kemd_proto::v1::PublicKey: std::marker::Send {} }
    { fn f() where kemd_proto::v1::PublicKey: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::PublicKey: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::PublicKey: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::PublicKey: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::client::Recipient: std::convert::TryFrom<kemd_proto::v1::PublicKey, Error = kemd_proto::client::Error> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::PublicKey>() } }
    { fn f() where kemd_proto::v1::PublicKey: serde::Serialize {} }
    { fn f() where kemd_proto::v1::PublicKey: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::PublicKey: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::PublicKey: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::PublicKey: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::PublicKey: prost::Message {} }
    { fn f() where kemd_proto::v1::PublicKey: std::default::Default {} }
    { fn f() where kemd_proto::v1::PublicKey: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RescueRequest as _;
    { fn f(it: &kemd_proto::v1::RescueRequest) { match it {
        kemd_proto::v1::RescueRequest { items: a0, allow_imported: a1, allow_weaker: a2, .. } => { let _: *const std::vec::Vec<kemd_proto::v1::RewrapItem> = a0; let _: *const bool = a1; let _: *const bool = a2; }
    } } }
    { fn f() where kemd_proto::v1::RescueRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::RescueRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::EnvelopeResults> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RescueRequest>() } }
    { fn f() where kemd_proto::v1::RescueRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RescueRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::RescueRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RestoreVersionRequest as _;
    { fn f(it: &kemd_proto::v1::RestoreVersionRequest) { match it {
        kemd_proto::v1::RestoreVersionRequest { name: a0, version: a1, dry_run: a2, .. } => { let _: *const std::string::String = a0; let _: *const u32 = a1; let _: *const bool = a2; }
    } } }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::KeyVersion> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RestoreVersionRequest>() } }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::RestoreVersionRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RewrapItem as _;
    { fn f(it: &kemd_proto::v1::RewrapItem) { match it {
        kemd_proto::v1::RewrapItem { envelope: a0, aad: a1, .. } => { let _: *const bytes::Bytes = a0; let _: *const bytes::Bytes = a1; }
    } } }
    { fn f() where kemd_proto::v1::RewrapItem: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RewrapItem>() } }
    { fn f() where kemd_proto::v1::RewrapItem: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RewrapItem: prost::Message {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::default::Default {} }
    { fn f() where kemd_proto::v1::RewrapItem: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RewrapRecordsRequest as _;
    { fn f(it: &kemd_proto::v1::RewrapRecordsRequest) { match it {
        kemd_proto::v1::RewrapRecordsRequest { page_token: a0, .. } => { let _: *const std::string::String = a0; }
    } } }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::RewrapRecordsResponse> {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: kemd_proto::client::Paged {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RewrapRecordsRequest>() } }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::RewrapRecordsRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RewrapRecordsResponse as _;
    { fn f(it: &kemd_proto::v1::RewrapRecordsResponse) { match it {
        kemd_proto::v1::RewrapRecordsResponse { rewrapped_records: a0, next_page_token: a1, warnings: a2, .. } => { let _: *const u64 = a0; let _: *const std::string::String = a1; let _: *const std::vec::Vec<std::string::String> = a2; }
    } } }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RewrapRecordsResponse>() } }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::RewrapRecordsResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RewrapRequest as _;
    { fn f(it: &kemd_proto::v1::RewrapRequest) { match it {
        kemd_proto::v1::RewrapRequest { envelope: a0, aad: a1, allow_imported: a2, allow_weaker: a3, target_key: a4, .. } => { let _: *const bytes::Bytes = a0; let _: *const bytes::Bytes = a1; let _: *const bool = a2; let _: *const bool = a3; let _: *const std::string::String = a4; }
    } } }
    { fn f() where kemd_proto::v1::RewrapRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::RewrapRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::RewrapResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RewrapRequest>() } }
    { fn f() where kemd_proto::v1::RewrapRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RewrapRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::RewrapRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RewrapResponse as _;
    { fn f(it: &kemd_proto::v1::RewrapResponse) { match it {
        kemd_proto::v1::RewrapResponse { envelope: a0, name: a1, version: a2, .. } => { let _: *const bytes::Bytes = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; }
    } } }
    { fn f() where kemd_proto::v1::RewrapResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RewrapResponse>() } }
    { fn f() where kemd_proto::v1::RewrapResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RewrapResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::RewrapResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RotateKeyRequest as _;
    { fn f(it: &kemd_proto::v1::RotateKeyRequest) { match it {
        kemd_proto::v1::RotateKeyRequest { name: a0, algorithm: a1, allow_weak: a2, staged: a3, request_id: a4, dry_run: a5, .. } => { let _: *const std::string::String = a0; let _: *const std::string::String = a1; let _: *const bool = a2; let _: *const bool = a3; let _: *const std::string::String = a4; let _: *const bool = a5; }
    } } }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::Key> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RotateKeyRequest>() } }
    { fn f() where kemd_proto::v1::RotateKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::RotateKeyRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::RotateMasterKeyRequest as _;
    { fn f(it: &kemd_proto::v1::RotateMasterKeyRequest) { match it {
        kemd_proto::v1::RotateMasterKeyRequest { .. } => { }
    } } }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::MasterKeyStatus> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::RotateMasterKeyRequest>() } }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::marker::Copy {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::RotateMasterKeyRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::SealItem as _;
    { fn f(it: &kemd_proto::v1::SealItem) { match it {
        kemd_proto::v1::SealItem { plaintext: a0, aad: a1, .. } => { let _: *const bytes::Bytes = a0; let _: *const bytes::Bytes = a1; }
    } } }
    { fn f() where kemd_proto::v1::SealItem: std::marker::Send {} }
    { fn f() where kemd_proto::v1::SealItem: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::SealItem: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::SealItem: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::SealItem: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::SealItem>() } }
    { fn f() where kemd_proto::v1::SealItem: serde::Serialize {} }
    { fn f() where kemd_proto::v1::SealItem: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::SealItem: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::SealItem: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::SealItem: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::SealItem: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::SealItem: prost::Message {} }
    { fn f() where kemd_proto::v1::SealItem: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::SealRequest as _;
    { fn f(it: &kemd_proto::v1::SealRequest) { match it {
        kemd_proto::v1::SealRequest { name: a0, plaintext: a1, aad: a2, version: a3, kdf: a4, aead: a5, .. } => { let _: *const std::string::String = a0; let _: *const bytes::Bytes = a1; let _: *const bytes::Bytes = a2; let _: *const u32 = a3; let _: *const std::string::String = a4; let _: *const std::string::String = a5; }
    } } }
    { fn f() where kemd_proto::v1::SealRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::SealRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::SealRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::SealRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::SealRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::SealRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::SealResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::SealRequest>() } }
    { fn f() where kemd_proto::v1::SealRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::SealRequest: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::SealRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::SealRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::SealRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::SealRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::SealRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::SealRequest: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::SealResponse as _;
    { fn f(it: &kemd_proto::v1::SealResponse) { match it {
        kemd_proto::v1::SealResponse { envelope: a0, version: a1, .. } => { let _: *const bytes::Bytes = a0; let _: *const u32 = a1; }
    } } }
    { fn f() where kemd_proto::v1::SealResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::SealResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::SealResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::SealResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::SealResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::SealResponse>() } }
    { fn f() where kemd_proto::v1::SealResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::SealResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::SealResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::SealResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::SealResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::SealResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::SealResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::SealResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::SetKeyStateRequest as _;
    { fn f(it: &kemd_proto::v1::SetKeyStateRequest) { match it {
        kemd_proto::v1::SetKeyStateRequest { name: a0, disabled: a1, archived: a2, dry_run: a3, .. } => { let _: *const std::string::String = a0; let _: *const std::option::Option<bool> = a1; let _: *const std::option::Option<bool> = a2; let _: *const bool = a3; }
    } } }
    const _: fn(&kemd_proto::v1::SetKeyStateRequest) -> bool = <kemd_proto::v1::SetKeyStateRequest>::disabled;
    const _: fn(&kemd_proto::v1::SetKeyStateRequest) -> bool = <kemd_proto::v1::SetKeyStateRequest>::archived;
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::Key> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::SetKeyStateRequest>() } }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::SetKeyStateRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::StreamDecapsulateRequest as _;
    { fn f(it: &kemd_proto::v1::StreamDecapsulateRequest) { match it {
        kemd_proto::v1::StreamDecapsulateRequest { id: a0, name: a1, version: a2, ciphertext: a3, fingerprint: a4, .. } => { let _: *const u64 = a0; let _: *const std::string::String = a1; let _: *const u32 = a2; let _: *const bytes::Bytes = a3; let _: *const std::string::String = a4; }
    } } }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::StreamDecapsulateRequest>() } }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::StreamDecapsulateResponse as _;
    { fn f(it: &kemd_proto::v1::StreamDecapsulateResponse) { match it {
        kemd_proto::v1::StreamDecapsulateResponse { id: a0, outcome: a1, .. } => { let _: *const u64 = a0; let _: *const std::option::Option<kemd_proto::v1::stream_decapsulate_response::Outcome> = a1; }
    } } }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::StreamDecapsulateResponse>() } }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::StreamDecapsulateResponse: std::default::Default {} }
};

const _: () = {
    use kemd_proto::v1::UpdateKeyRequest as _;
    { fn f(it: &kemd_proto::v1::UpdateKeyRequest) { match it {
        kemd_proto::v1::UpdateKeyRequest { name: a0, rotation_period: a1, use_budget: a2, dry_run: a3, set_labels: a4, remove_labels: a5, description: a6, .. } => { let _: *const std::string::String = a0; let _: *const std::option::Option<pbjson_types::Duration> = a1; let _: *const std::option::Option<u64> = a2; let _: *const bool = a3; let _: *const std::vec::Vec<std::string::String> = a4; let _: *const std::vec::Vec<std::string::String> = a5; let _: *const std::option::Option<std::string::String> = a6; }
    } } }
    const _: fn(&kemd_proto::v1::UpdateKeyRequest) -> u64 = <kemd_proto::v1::UpdateKeyRequest>::use_budget;
    const _: for<'this> fn(&'this kemd_proto::v1::UpdateKeyRequest) -> &'this str = <kemd_proto::v1::UpdateKeyRequest>::description;
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::Key> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::UpdateKeyRequest>() } }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::UpdateKeyRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::WhoAmIRequest as _;
    { fn f(it: &kemd_proto::v1::WhoAmIRequest) { match it {
        kemd_proto::v1::WhoAmIRequest { .. } => { }
    } } }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::marker::Send {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: kemd_proto::client::Call<Reply = kemd_proto::v1::WhoAmIResponse> {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::WhoAmIRequest>() } }
    { fn f() where kemd_proto::v1::WhoAmIRequest: serde::Serialize {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::marker::Copy {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::hash::Hash {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: prost::Message {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::default::Default {} }
    { fn f() where kemd_proto::v1::WhoAmIRequest: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::WhoAmIResponse as _;
    { fn f(it: &kemd_proto::v1::WhoAmIResponse) { match it {
        kemd_proto::v1::WhoAmIResponse { identity: a0, expire_time: a1, grants: a2, work_per_second: a3, max_keys: a4, max_versions: a5, max_stored_bytes: a6, denials: a7, .. } => { let _: *const std::string::String = a0; let _: *const std::option::Option<pbjson_types::Timestamp> = a1; let _: *const std::vec::Vec<kemd_proto::v1::Grant> = a2; let _: *const std::option::Option<u32> = a3; let _: *const u64 = a4; let _: *const u64 = a5; let _: *const u64 = a6; let _: *const std::vec::Vec<kemd_proto::v1::Grant> = a7; }
    } } }
    const _: fn(&kemd_proto::v1::WhoAmIResponse) -> u32 = <kemd_proto::v1::WhoAmIResponse>::work_per_second;
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::marker::Send {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::panic::RefUnwindSafe {} }
    { fn has<'de, It: serde::Deserialize<'de>>() {} fn f<'de>() { has::<kemd_proto::v1::WhoAmIResponse>() } }
    { fn f() where kemd_proto::v1::WhoAmIResponse: serde::Serialize {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: prost::Message {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::default::Default {} }
    { fn f() where kemd_proto::v1::WhoAmIResponse: std::fmt::Debug {} }
};

const _: () = {
    use kemd_proto::v1::decapsulate_result::Outcome as _;
    { fn f(it: &kemd_proto::v1::decapsulate_result::Outcome) { match it {
        kemd_proto::v1::decapsulate_result::Outcome::SharedSecret { 0: a0, .. } => { let _: *const bytes::Bytes = a0; }
        kemd_proto::v1::decapsulate_result::Outcome::Error { 0: a0, .. } => { let _: *const kemd_proto::v1::Error = a0; }
        _ => {}
    } } }
    { fn f<>(a0: &kemd_proto::v1::decapsulate_result::Outcome, a1: &mut impl bytes::BufMut) -> () { <kemd_proto::v1::decapsulate_result::Outcome>::encode(a0, a1) } }
    { fn f<>(a0: &mut std::option::Option<kemd_proto::v1::decapsulate_result::Outcome>, a1: u32, a2: prost::encoding::WireType, a3: &mut impl bytes::Buf, a4: prost::encoding::DecodeContext) -> std::result::Result<(), prost::DecodeError> { <kemd_proto::v1::decapsulate_result::Outcome>::merge(a0, a1, a2, a3, a4) } }
    const _: fn(&kemd_proto::v1::decapsulate_result::Outcome) -> usize = <kemd_proto::v1::decapsulate_result::Outcome>::encoded_len;
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::marker::Send {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::decapsulate_result::Outcome: std::hash::Hash {} }
};

const _: () = {
    use kemd_proto::v1::kem_service_client::KemServiceClient as _;
    { fn f<T>(it: &kemd_proto::v1::kem_service_client::KemServiceClient<T>) { match it {
        kemd_proto::v1::kem_service_client::KemServiceClient { .. } => { }
    } } }
    { fn f<T>(a0: T) -> kemd_proto::v1::kem_service_client::KemServiceClient<T> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::new(a0) } }
    { fn f<T>(a0: T, a1: tonic::codegen::http::Uri) -> kemd_proto::v1::kem_service_client::KemServiceClient<T> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::with_origin(a0, a1) } }
    { fn f<T, F>(a0: T, a1: F) -> kemd_proto::v1::kem_service_client::KemServiceClient<tonic::service::interceptor::InterceptedService<T, F>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send, F: tonic::service::interceptor::Interceptor, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: std::default::Default, T: tonic::codegen::Service<tonic::codegen::http::Request<tonic::body::Body>, Response = tonic::codegen::http::Response<<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody>>, <T as tonic::codegen::Service<tonic::codegen::http::Request<tonic::body::Body>>>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send + std::marker::Sync { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::with_interceptor(a0, a1) } }
    { fn f<T>(a0: kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: tonic::codec::CompressionEncoding) -> kemd_proto::v1::kem_service_client::KemServiceClient<T> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::send_compressed(a0, a1) } }
    { fn f<T>(a0: kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: tonic::codec::CompressionEncoding) -> kemd_proto::v1::kem_service_client::KemServiceClient<T> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::accept_compressed(a0, a1) } }
    { fn f<T>(a0: kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: usize) -> kemd_proto::v1::kem_service_client::KemServiceClient<T> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::max_decoding_message_size(a0, a1) } }
    { fn f<T>(a0: kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: usize) -> kemd_proto::v1::kem_service_client::KemServiceClient<T> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::max_encoding_message_size(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::CreateKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::Key>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::create_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::ImportKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::Key>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::import_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GetKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::Key>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::get_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::ListKeysRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::ListKeysResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::list_keys(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::UpdateKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::Key>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::update_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::SetKeyStateRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::Key>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::set_key_state(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::RotateKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::Key>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::rotate_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::PromoteVersionRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::Key>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::promote_version(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GetVersionRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::KeyVersion>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::get_version(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::ListVersionsRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::ListVersionsResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::list_versions(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::DisableVersionRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::KeyVersion>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::disable_version(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::EnableVersionRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::KeyVersion>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::enable_version(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::DestroyVersionRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::KeyVersion>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::destroy_version(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::RestoreVersionRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::KeyVersion>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::restore_version(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::ListKeyEventsRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::ListKeyEventsResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::list_key_events(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GetReportRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::GetReportResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::get_report(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GetKeyAccessRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::GetKeyAccessResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::get_key_access(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GetPublicKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::PublicKey>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::get_public_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::EncapsulateRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::EncapsulateResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::encapsulate(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::DecapsulateRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::DecapsulateResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::decapsulate(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::BatchDecapsulateRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::BatchDecapsulateResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::batch_decapsulate(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoStreamingRequest<Message = kemd_proto::v1::StreamDecapsulateRequest>) -> impl Future<Output = std::result::Result<tonic::Response<tonic::codec::Streaming<kemd_proto::v1::StreamDecapsulateResponse>>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::stream_decapsulate(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::SealRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::SealResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::seal(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::BatchSealRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::EnvelopeResults>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::batch_seal(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GenerateDataKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::DataKey>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::generate_data_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::OpenRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::OpenResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::open(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::BatchOpenRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::BatchOpenResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::batch_open(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::RewrapRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::RewrapResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::rewrap(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::BatchRewrapRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::EnvelopeResults>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::batch_rewrap(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::RescueRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::EnvelopeResults>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::rescue(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::ExportSecretRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::ExportSecretResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::export_secret(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::ListAlgorithmsRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::ListAlgorithmsResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::list_algorithms(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::WhoAmIRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::WhoAmIResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::who_am_i(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GetStatusRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::GetStatusResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::get_status(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::CreateBackupRequest>) -> impl Future<Output = std::result::Result<tonic::Response<tonic::codec::Streaming<kemd_proto::v1::CreateBackupResponse>>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::create_backup(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::GetMasterKeyStatusRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::MasterKeyStatus>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::get_master_key_status(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::RotateMasterKeyRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::MasterKeyStatus>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::rotate_master_key(a0, a1) } }
    { fn f<T>(a0: &mut kemd_proto::v1::kem_service_client::KemServiceClient<T>, a1: impl Send + tonic::IntoRequest<kemd_proto::v1::RewrapRecordsRequest>) -> impl Future<Output = std::result::Result<tonic::Response<kemd_proto::v1::RewrapRecordsResponse>, tonic::Status>> where T: tonic::client::GrpcService<tonic::body::Body>, <T as tonic::client::GrpcService<tonic::body::Body>>::Error: std::convert::Into<tonic::codegen::StdError>, <T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody: tonic::codegen::Body<Data = bytes::Bytes> + std::marker::Send + 'static, <<T as tonic::client::GrpcService<tonic::body::Body>>::ResponseBody as tonic::codegen::Body>::Error: std::convert::Into<tonic::codegen::StdError> + std::marker::Send { <kemd_proto::v1::kem_service_client::KemServiceClient<T>>::rewrap_records(a0, a1) } }
    { fn has<T, It: std::marker::Send>() where T: std::marker::Send {} fn f<T>() where T: std::marker::Send { has::<T, kemd_proto::v1::kem_service_client::KemServiceClient<T>>() } }
    { fn has<T, It: std::marker::Sync>() where T: std::marker::Sync {} fn f<T>() where T: std::marker::Sync { has::<T, kemd_proto::v1::kem_service_client::KemServiceClient<T>>() } }
    { fn has<T, It: std::marker::Unpin>() where T: std::marker::Unpin {} fn f<T>() where T: std::marker::Unpin { has::<T, kemd_proto::v1::kem_service_client::KemServiceClient<T>>() } }
    { fn has<T, It: std::panic::UnwindSafe>() where T: std::panic::UnwindSafe {} fn f<T>() where T: std::panic::UnwindSafe { has::<T, kemd_proto::v1::kem_service_client::KemServiceClient<T>>() } }
    { fn has<T, It: std::panic::RefUnwindSafe>() where T: std::panic::RefUnwindSafe {} fn f<T>() where T: std::panic::RefUnwindSafe { has::<T, kemd_proto::v1::kem_service_client::KemServiceClient<T>>() } }
    { fn has<T: std::fmt::Debug, It: std::fmt::Debug>() {} fn f<T: std::fmt::Debug>() { has::<T, kemd_proto::v1::kem_service_client::KemServiceClient<T>>() } }
    { fn has<T: std::clone::Clone, It: std::clone::Clone>() {} fn f<T: std::clone::Clone>() { has::<T, kemd_proto::v1::kem_service_client::KemServiceClient<T>>() } }
};

const _: () = {
    use kemd_proto::v1::open_result::Outcome as _;
    { fn f(it: &kemd_proto::v1::open_result::Outcome) { match it {
        kemd_proto::v1::open_result::Outcome::Plaintext { 0: a0, .. } => { let _: *const bytes::Bytes = a0; }
        kemd_proto::v1::open_result::Outcome::Error { 0: a0, .. } => { let _: *const kemd_proto::v1::Error = a0; }
        _ => {}
    } } }
    { fn f<>(a0: &kemd_proto::v1::open_result::Outcome, a1: &mut impl bytes::BufMut) -> () { <kemd_proto::v1::open_result::Outcome>::encode(a0, a1) } }
    { fn f<>(a0: &mut std::option::Option<kemd_proto::v1::open_result::Outcome>, a1: u32, a2: prost::encoding::WireType, a3: &mut impl bytes::Buf, a4: prost::encoding::DecodeContext) -> std::result::Result<(), prost::DecodeError> { <kemd_proto::v1::open_result::Outcome>::merge(a0, a1, a2, a3, a4) } }
    const _: fn(&kemd_proto::v1::open_result::Outcome) -> usize = <kemd_proto::v1::open_result::Outcome>::encoded_len;
    { fn f() where kemd_proto::v1::open_result::Outcome: std::marker::Send {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::open_result::Outcome: std::hash::Hash {} }
};

const _: () = {
    use kemd_proto::v1::stream_decapsulate_response::Outcome as _;
    { fn f(it: &kemd_proto::v1::stream_decapsulate_response::Outcome) { match it {
        kemd_proto::v1::stream_decapsulate_response::Outcome::SharedSecret { 0: a0, .. } => { let _: *const bytes::Bytes = a0; }
        kemd_proto::v1::stream_decapsulate_response::Outcome::Error { 0: a0, .. } => { let _: *const kemd_proto::v1::Error = a0; }
        _ => {}
    } } }
    { fn f<>(a0: &kemd_proto::v1::stream_decapsulate_response::Outcome, a1: &mut impl bytes::BufMut) -> () { <kemd_proto::v1::stream_decapsulate_response::Outcome>::encode(a0, a1) } }
    { fn f<>(a0: &mut std::option::Option<kemd_proto::v1::stream_decapsulate_response::Outcome>, a1: u32, a2: prost::encoding::WireType, a3: &mut impl bytes::Buf, a4: prost::encoding::DecodeContext) -> std::result::Result<(), prost::DecodeError> { <kemd_proto::v1::stream_decapsulate_response::Outcome>::merge(a0, a1, a2, a3, a4) } }
    const _: fn(&kemd_proto::v1::stream_decapsulate_response::Outcome) -> usize = <kemd_proto::v1::stream_decapsulate_response::Outcome>::encoded_len;
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::marker::Send {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::marker::Sync {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::marker::Unpin {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::panic::UnwindSafe {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::panic::RefUnwindSafe {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::fmt::Debug {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::clone::Clone {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::cmp::PartialEq {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::cmp::Eq {} }
    { fn f() where kemd_proto::v1::stream_decapsulate_response::Outcome: std::hash::Hash {} }
};
