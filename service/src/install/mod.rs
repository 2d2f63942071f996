//! What an installation consists of: its settings, its data directory and the files in it.

pub(crate) mod data_dir;
pub(crate) mod declared;
pub(crate) mod files;
pub(crate) mod local_ca;
pub(crate) mod preflight;
pub(crate) mod reload;
pub(crate) mod settings;
pub(crate) mod toml_file;
