//! The kernels. Their contracts are on the methods of [`Simd`](crate::Simd).

/// Repeats a block with `$i` bound to each constant, where a loop might stay rolled.
macro_rules! unroll {
    ($i:ident in [$($value:literal),*] $body:block) => {
        $({
            let $i: usize = $value;
            $body
        })*
    };
}

/// Evaluates an expression with the width of FIPS 203's encodings as a constant.
macro_rules! for_width {
    ($d:expr, $D:ident => $body:expr) => {
        for_width!($d, $D in [1, 4, 5, 10, 11, 12] => $body)
    };
    ($d:expr, $D:ident in [$($width:literal),*] => $body:expr) => {
        match $d {
            $($width => {
                const $D: usize = $width;
                $body
            })*
            d => panic!("no kernel for a width of {d}"),
        }
    };
}

pub(crate) mod bits;
mod field;
pub(crate) mod lanes;
pub(crate) mod matrix;
pub(crate) mod ring;
pub(crate) mod sampler;
pub(crate) mod ternary;
pub(crate) mod vector;
pub(crate) mod walk;
