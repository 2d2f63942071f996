//! The submission's sets of Lizard.CPA that belong to no KEM.
//!
//! It gives their noise as α. Each table here is the discrete Gaussian with σ = αq/√2π, rounded to
//! 15 bits.

use crate::schemes::lizard::matrix::Matrix;
use crate::schemes::lizard::sampling::{Expand, Noise};
use crate::schemes::lizard::{Lizard, Modulus};

/// Table 6: 1/α = 171, σ = 2.389.
pub(super) const CLASSICAL: Lizard<Matrix> = set(Row {
    m: 840,
    n: 544,
    message_bits: 256,
    log_q: 10,
    weight: 128,
    words: 63,
    thresholds: &[
        5471, 15497, 23206, 28180, 30874, 32099, 32566, 32716, 32756, 32765,
    ],
});

/// Table 6: 1/α = 182, σ = 2.245.
pub(super) const RECOMMENDED: Lizard<Matrix> = set(RECOMMENDED_ROW);

const RECOMMENDED_ROW: Row = Row {
    m: 940,
    n: 608,
    message_bits: 256,
    log_q: 10,
    weight: 128,
    words: 51,
    thresholds: &[
        5823, 16371, 24202, 28970, 31351, 32325, 32652, 32742, 32763, 32766,
    ],
};

/// Table 6: 1/α = 160, σ = 2.553.
pub(super) const PARANOID: Lizard<Matrix> = set(Row {
    m: 1450,
    n: 736,
    message_bits: 256,
    log_q: 10,
    weight: 128,
    words: 93,
    thresholds: &[
        5119, 14603, 22138, 27272, 30274, 31779, 32426, 32665, 32741, 32761, 32766,
    ],
});

/// Table 9.
pub(super) const SMARTPHONE: Lizard<Matrix> = set(Row {
    m: 960,
    words: 49,
    ..RECOMMENDED_ROW
});

/// Table 11: 1/α = 303, σ = 2.696.
pub(super) const SHORT_MESSAGE: Lizard<Matrix> = set(Row {
    m: 724,
    n: 480,
    message_bits: 32,
    log_q: 11,
    weight: 128,
    words: 96,
    thresholds: &[
        4847, 13899, 21263, 26485, 29711, 31449, 32265, 32598, 32717, 32754, 32764, 32766,
    ],
});

/// Table 13: 1/α = 21000, σ = 1.245.
pub(super) const ADDITIVE: Lizard<Matrix> = set(Row {
    m: 1024,
    n: 816,
    message_bits: 256,
    log_q: 16,
    weight: 136,
    words: 46,
    thresholds: &[10499, 25709, 31488, 32640, 32760],
});

struct Row {
    m: usize,
    n: usize,
    message_bits: usize,
    log_q: u32,
    /// Of r.
    weight: usize,
    /// What [`Expand`] reads.
    words: usize,
    thresholds: &'static [i16],
}

/// In every set, r is one vector and half of S is zero.
const fn set(row: Row) -> Lizard<Matrix> {
    Lizard {
        lattice: Matrix {
            m: row.m,
            n: row.n,
            l1: row.message_bits,
            l2: 1,
            z: 4,
        },
        q: Modulus { bits: row.log_q },
        noise: Noise {
            range: 1 << 15,
            thresholds: row.thresholds,
        },
        expand: Expand {
            m: row.m,
            vectors: 1,
            weight: row.weight,
            words: row.words,
            window: row.words,
        },
        k: 0,
    }
}
