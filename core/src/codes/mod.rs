//! Error correction. No decoder reports failure: re-encryption decides.

pub(crate) mod bch;
pub(crate) mod d2;
#[cfg(test)]
mod tests;
pub(crate) mod xef;
