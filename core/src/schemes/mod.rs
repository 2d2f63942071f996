//! One module for each scheme.

pub(crate) mod ml_kem;
pub(crate) mod x_wing;
