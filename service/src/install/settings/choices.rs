//! The settings that take one of a few words.

use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum BackendChoice {
    Auto,
    Avx512,
    Avx2,
    Portable,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, IntoStaticStr, VariantArray)]
#[serde(into = "&str")]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum LogFormat {
    Text,
    Json,
}
