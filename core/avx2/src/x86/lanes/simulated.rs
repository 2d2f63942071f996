//! A 512-bit vector made of two AVX2 registers. Valgrind stops at AVX-512, but can follow the same
//! source through this type.

use super::super::vector::Integer;
use super::registers::Ymm;
use super::vector::{Ifma, Partwise, Vector, partwise_operations};

type Half = Ymm<16>;

#[derive(Clone, Copy)]
pub(crate) struct Pair(Half, Half);

macro_rules! implement {
    (
        binary { $($(#[$doc:meta])* $binary:ident = $a:expr, $b:expr;)* }
        shifts { $($shift:ident = $c:expr, $d:expr;)* }
    ) => {
        impl Partwise for Pair {
            $(#[inline(always)]
            fn $binary(self, other: Self) -> Self {
                Self(self.0.$binary(other.0), self.1.$binary(other.1))
            })*
            $(#[inline(always)]
            fn $shift(self, by: u32) -> Self {
                Self(self.0.$shift(by), self.1.$shift(by))
            })*
        }
    };
}
partwise_operations!(implement);

impl Vector for Pair {
    const PARTS: usize = 4;
    const REGISTERS: usize = 32;

    #[inline(always)]
    fn enter<T>(work: impl FnOnce() -> T) -> T {
        Half::enter(work)
    }

    #[inline(always)]
    fn splat16(value: i16) -> Self {
        Self(Half::splat16(value), Half::splat16(value))
    }

    #[inline(always)]
    fn splat32(value: u32) -> Self {
        Self(Half::splat32(value), Half::splat32(value))
    }

    #[inline(always)]
    fn splat64(value: u64) -> Self {
        Self(Half::splat64(value), Half::splat64(value))
    }

    #[inline(always)]
    fn load<T: Integer>(values: &[T]) -> Self {
        Self(
            Half::load(values),
            Half::load(&values[32 / size_of::<T>()..]),
        )
    }

    #[inline(always)]
    fn store<T: Integer>(self, values: &mut [T]) {
        self.0.store(values);
        self.1.store(&mut values[32 / size_of::<T>()..]);
    }

    #[inline(always)]
    fn load_parts<'a>(part: impl Fn(usize) -> &'a [u8]) -> Self {
        Self(
            Half::load_parts(&part),
            Half::load_parts(|index| part(2 + index)),
        )
    }

    #[inline(always)]
    fn store_part(self, index: usize, out: &mut [u8; 16]) {
        [self.0, self.1][index / 2].store_part(index % 2, out);
    }

    #[inline(always)]
    fn exchange(self, other: Self, parts: usize) -> (Self, Self) {
        if parts == 2 {
            return (Self(self.0, other.0), Self(self.1, other.1));
        }
        let (low, high) = (self.0.exchange(other.0, 1), self.1.exchange(other.1, 1));
        (Self(low.0, high.0), Self(low.1, high.1))
    }
}

impl Ifma for Pair {
    #[inline(always)]
    fn add_low52(self, a: Self, b: Self) -> Self {
        self.add64(product_bits(a, b, 0))
    }

    #[inline(always)]
    fn add_high52(self, a: Self, b: Self) -> Self {
        self.add64(product_bits(a, b, 52))
    }
}

/// The 52 bits of each product that start at bit `first`.
#[inline(never)]
fn product_bits(a: Pair, b: Pair, first: u32) -> Pair {
    const LOW: u64 = (1 << 52) - 1;
    let (mut left, mut right) = ([0u64; 8], [0u64; 8]);
    a.store(&mut left);
    b.store(&mut right);
    for (a, b) in left.iter_mut().zip(right) {
        *a = (u128::from(*a & LOW).wrapping_mul(u128::from(b & LOW)) >> first) as u64 & LOW;
    }
    Pair::load(&left)
}
