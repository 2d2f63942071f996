use std::fmt;

use kemd_avx2::Avx2;

/// The kernels a key computes with. Both back ends give the same bytes, in constant time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Backend(pub(crate) Option<Avx2>);

impl Backend {
    /// Plain Rust, for any processor.
    pub const PORTABLE: Self = Self(None);

    /// The fastest back end this processor runs.
    pub fn detect() -> Self {
        Self(Avx2::detect())
    }

    /// `"avx2"` or `"portable"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Some(_) => "avx2",
            None => "portable",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
