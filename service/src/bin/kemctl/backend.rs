//! The `--backend` flag of the commands that run the schemes themselves.

use clap::ValueEnum;
use kemd_core::Backend;

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum BackendChoice {
    /// AVX2, if the processor has it
    #[default]
    Auto,
    /// Plain Rust
    Portable,
}

impl BackendChoice {
    pub(crate) fn get(self) -> Backend {
        match self {
            Self::Auto => Backend::detect(),
            Self::Portable => Backend::PORTABLE,
        }
    }
}
