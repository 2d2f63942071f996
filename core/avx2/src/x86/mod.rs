//! The kernels. Their contracts are on the methods of [`Avx2`](crate::Avx2).

/// Repeats a block with `$i` bound to each constant, where a loop might stay rolled.
macro_rules! unroll {
    ($i:ident in [$($value:literal),*] $body:block) => {
        $({
            let $i: usize = $value;
            $body
        })*
    };
}

pub(crate) mod bits;
pub(crate) mod keccak;
pub(crate) mod matrix;
pub(crate) mod ring;
pub(crate) mod sampler;
pub(crate) mod sha512;
pub(crate) mod ternary;
pub(crate) mod vector;
pub(crate) mod walk;
