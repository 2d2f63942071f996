//! The settings that take one of a few words.

use anyhow::{Context, Result};
use clap::ValueEnum;
use kemd_core::Backend;
use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

/// The `backend` setting, and kemctl's `--backend`.
#[derive(Clone, Copy, Debug, Default, Serialize, IntoStaticStr, VariantArray, ValueEnum)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub enum BackendChoice {
    /// The fastest that the processor runs
    #[default]
    Auto,
    /// 512-bit vectors
    Avx512,
    /// 256-bit vectors
    Avx2,
    /// For any processor
    Portable,
}

impl BackendChoice {
    /// Fails if this processor cannot run it.
    pub fn get(self) -> Result<Backend> {
        let name: &str = self.into();
        let is_chosen = |it: &Backend| matches!(self, Self::Auto) || it.name() == name;
        Backend::available().find(is_chosen).with_context(|| {
            let names = Vec::from_iter(Backend::available().map(Backend::name));
            let names = names.join(", ");
            format!("this processor cannot run the {name} back end; choose auto, {names}")
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Isolation {
    Process,
    None,
}

/// A protection without which kemd must not start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Required {
    All,
    KeyProcess,
    NoDumps,
    MemoryLock,
    Seccomp,
    Landlock,
    CardSeccomp,
    MasterKeyFile,
    BackupRecipient,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum AuditSink {
    File,
    Stdout,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum WhenStalled {
    Refuse,
    Drop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray, ValueEnum)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray, ValueEnum)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum LogFormat {
    Text,
    Json,
}
