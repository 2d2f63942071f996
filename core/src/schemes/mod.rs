//! One module for each scheme.
//!
//! The research schemes work on a group of requests at a time, as [`Rows`](crate::buffer::Rows), so
//! that hashes can share vector lanes. A lone request is a group of one.

pub(crate) mod lac;
pub(crate) mod lizard;
pub(crate) mod lizarmong;
pub(crate) mod ml_kem;
mod rounded;
pub(crate) mod tiger;
pub(crate) mod x_wing;
