//! The base64 of the mapping: the standard alphabet, written with padding.

use std::sync::LazyLock;

use base64::engine::general_purpose::PAD_INDIFFERENT;

cfg_select! {
    any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")) => {
        pub(super) static BASE64: LazyLock<base64::engine::Simd> =
            LazyLock::new(|| base64::engine::Simd::standard(PAD_INDIFFERENT));
    }
    _ => {
        pub(super) static BASE64: LazyLock<base64::engine::GeneralPurpose> =
            LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD_INDIFFERENT));
    }
}
