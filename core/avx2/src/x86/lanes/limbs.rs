//! Integers modulo p = 2²⁵⁵ − 19, one in each 64-bit lane.
//!
//! An element is ten limbs of 25 or 26 bits for 32-bit multipliers, or five of 51 bits for IFMA. It
//! is *carried* if no limb exceeds its width by more than [`SLACK`]. Products are carried. Sums and
//! differences take carried elements, and are fit to be multiplied.

use super::vector::{Ifma, Vector};

/// Repeats a block for each limb.
macro_rules! each_limb {
    ($i:ident < $n:tt $body:block) => {
        unroll!($i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] { if $i < $n $body })
    };
}

/// The arithmetic that depends on the multiplier.
pub(crate) trait Limbs<const N: usize>: Vector {
    fn multiply(a: &[Self; N], b: &[Self; N]) -> [Self; N];
    fn square(a: &[Self; N]) -> [Self; N];
    /// a + [`A24`]·b, carried.
    fn add_a24_times(a: &[Self; N], b: &[Self; N]) -> [Self; N];
    /// Makes a sum or difference fit to be multiplied.
    fn settle(a: [Self; N]) -> [Self; N];
}

#[inline(always)]
pub(super) fn add<V: Limbs<N>, const N: usize>(a: &[V; N], b: &[V; N]) -> [V; N] {
    let mut sum = *a;
    each_limb!(i < N { sum[i] = a[i].add64(b[i]) });
    V::settle(sum)
}

/// a + 2p − b, which keeps every limb positive.
#[inline(always)]
pub(super) fn subtract<V: Limbs<N>, const N: usize>(a: &[V; N], b: &[V; N]) -> [V; N] {
    let mut difference = *a;
    each_limb!(i < N {
        let p = mask(N, i) - if i == 0 { 18 } else { 0 };
        difference[i] = a[i].add64(V::splat64(2 * p)).sub64(b[i]);
    });
    V::settle(difference)
}

/// `yes` in the lanes where `mask` is all ones, and `no` where it is zero.
#[inline(always)]
pub(super) fn select<V: Vector, const N: usize>(mask: V, yes: &[V; N], no: &[V; N]) -> [V; N] {
    let mut chosen = *no;
    each_limb!(i < N { chosen[i] = no[i].xor(mask.and(yes[i].xor(no[i]))) });
    chosen
}

/// The low 255 bits of four words.
#[inline(always)]
pub(super) fn from_words<V: Vector, const N: usize>(words: [V; 4]) -> [V; N] {
    let mut limbs = [words[0]; N];
    each_limb!(i < N {
        let (word, bit) = (offset(N, i) as usize / 64, offset(N, i) % 64);
        let mut limb = words[word].shr64(bit);
        if bit + width(N, i) > 64 {
            limb = limb.or(words[word + 1].shl64(64 - bit));
        }
        limbs[i] = limb.and(V::splat64(mask(N, i)));
    });
    limbs
}

/// The least residue of a carried element, which is below 2p.
#[inline(always)]
pub(super) fn to_words<V: Vector, const N: usize>(limbs: &[V; N]) -> [V; 4] {
    // x ≥ p exactly when x + 19 reaches 2²⁵⁵. Then x − p is x + 19 without that bit.
    let mut excess = V::splat64(19);
    each_limb!(i < N { excess = limbs[i].add64(excess).shr64(width(N, i)) });
    let (mut words, mut sum) = ([V::splat64(0); 4], times_19(excess));
    each_limb!(i < N {
        sum = limbs[i].add64(if i == 0 { sum } else { sum.shr64(width(N, i - 1)) });
        let limb = sum.and(V::splat64(mask(N, i)));
        let (word, bit) = (offset(N, i) as usize / 64, offset(N, i) % 64);
        words[word] = words[word].or(limb.shl64(bit));
        if bit + width(N, i) > 64 {
            words[word + 1] = limb.shr64(64 - bit);
        }
    });
    words
}

/// A product of two odd limbs counts twice, since each lies half a bit above 25.5·i. Products that
/// reach 2²⁵⁵ come back times 19. Each product is a function, so that the ladder fits the cache.
impl<V: Vector> Limbs<10> for V {
    #[inline(always)]
    fn multiply(a: &[V; 10], b: &[V; 10]) -> [V; 10] {
        V::enter(
            #[inline(always)]
            move || {
                let mut wrapped = *b;
                each_limb!(j < 10 { wrapped[j] = b[j].mul_wide32(V::splat64(19)) });
                let mut columns = *a;
                each_limb!(k < 10 {
                    let mut sums = [V::splat64(0); 2];
                    each_limb!(i < 10 {
                        let other = if i <= k { b[k - i] } else { wrapped[10 + k - i] };
                        sums[i % 2] = sums[i % 2].add64(a[i].mul_wide32(other));
                    });
                    columns[k] = sums[0].add64(sums[1].shl64(1 - k as u32 % 2));
                });
                carry_ten(columns)
            },
        )
    }

    #[inline(always)]
    fn square(a: &[V; 10]) -> [V; 10] {
        V::enter(
            #[inline(always)]
            move || {
                let mut columns = [V::splat64(0); 10];
                each_limb!(k < 10 {
                    each_limb!(i < 10 {
                        let j = (10 + k - i) % 10;
                        if i <= j {
                            // 38 times an odd limb still fits 32 bits.
                            let (twice, odd) = (u32::from(i < j), (i & j & 1) as u32);
                            let (left, right) = match i + j < 10 {
                                true => (a[i].shl64(twice), a[j].shl64(odd)),
                                false => (a[i].shl64(twice), a[j].mul_wide32(V::splat64(19 << odd))),
                            };
                            columns[k] = columns[k].add64(left.mul_wide32(right));
                        }
                    });
                });
                carry_ten(columns)
            },
        )
    }

    #[inline(always)]
    fn add_a24_times(a: &[V; 10], b: &[V; 10]) -> [V; 10] {
        let mut columns = *a;
        each_limb!(i < 10 { columns[i] = a[i].add64(b[i].mul_wide32(V::splat64(A24))) });
        carry_ten(columns)
    }

    #[inline(always)]
    fn settle(a: [V; 10]) -> [V; 10] {
        a
    }
}

/// Two chains of carries, side by side.
#[inline(always)]
fn carry_ten<V: Vector>(mut limbs: [V; 10]) -> [V; 10] {
    unroll!(i in [0, 4, 1, 5, 2, 6, 3, 7, 4, 8, 9, 0] {
        let carry = limbs[i].shr64(width(10, i));
        limbs[i] = limbs[i].and(V::splat64(mask(10, i)));
        let next = (i + 1) % 10;
        limbs[next] = limbs[next].add64(if next == 0 { times_19(carry) } else { carry });
    });
    limbs
}

/// The high half of a product starts at bit 52, so it counts twice in the next column.
impl<V: Ifma> Limbs<5> for V {
    #[inline(always)]
    fn multiply(a: &[V; 5], b: &[V; 5]) -> [V; 5] {
        let (mut low, mut high) = ([V::splat64(0); 10], [V::splat64(0); 10]);
        each_limb!(i < 5 {
            each_limb!(j < 5 {
                low[i + j] = low[i + j].add_low52(a[i], b[j]);
                high[i + j + 1] = high[i + j + 1].add_high52(a[i], b[j]);
            });
        });
        fold_five(low, high)
    }

    #[inline(always)]
    fn square(a: &[V; 5]) -> [V; 5] {
        let (mut low, mut high) = ([V::splat64(0); 10], [V::splat64(0); 10]);
        each_limb!(j < 5 {
            each_limb!(i < j {
                low[i + j] = low[i + j].add_low52(a[i], a[j]);
                high[i + j + 1] = high[i + j + 1].add_high52(a[i], a[j]);
            });
        });
        each_limb!(k < 10 { (low[k], high[k]) = (low[k].shl64(1), high[k].shl64(1)) });
        each_limb!(i < 5 {
            low[2 * i] = low[2 * i].add_low52(a[i], a[i]);
            high[2 * i + 1] = high[2 * i + 1].add_high52(a[i], a[i]);
        });
        fold_five(low, high)
    }

    #[inline(always)]
    fn add_a24_times(a: &[V; 5], b: &[V; 5]) -> [V; 5] {
        let (mut low, mut high) = ([V::splat64(0); 10], [V::splat64(0); 10]);
        each_limb!(i < 5 {
            low[i] = a[i].add_low52(b[i], V::splat64(A24));
            high[i + 1] = high[i + 1].add_high52(b[i], V::splat64(A24));
        });
        fold_five(low, high)
    }

    /// All five carries at once.
    #[inline(always)]
    fn settle(a: [V; 5]) -> [V; 5] {
        let mut limbs = a;
        each_limb!(i < 5 {
            let (limb, carry) = (a[i].and(V::splat64(mask(5, i))), a[(i + 4) % 5].shr64(51));
            limbs[i] = if i == 0 { limb.add_low52(carry, V::splat64(19)) } else { limb.add64(carry) };
        });
        limbs
    }
}

#[inline(always)]
fn fold_five<V: Ifma>(mut low: [V; 10], high: [V; 10]) -> [V; 5] {
    each_limb!(k < 10 { low[k] = low[k].add64(high[k].shl64(1)) });
    let mut limbs = [low[0]; 5];
    each_limb!(k < 5 { limbs[k] = low[k].add64(times_19(low[k + 5])) });
    <V as Limbs<5>>::settle(limbs)
}

#[inline(always)]
fn times_19<V: Vector>(x: V) -> V {
    x.add64(x.shl64(1)).add64(x.shl64(4))
}

/// The first bit of limb `i` of `n`.
#[inline(always)]
const fn offset(n: usize, i: usize) -> u32 {
    (255 * i).div_ceil(n) as u32
}

#[inline(always)]
const fn width(n: usize, i: usize) -> u32 {
    offset(n, i + 1) - offset(n, i)
}

#[inline(always)]
const fn mask(n: usize, i: usize) -> u64 {
    (1 << width(n, i)) - 1
}

/// (486662 − 2)/4.
const A24: u64 = 121_665;
const SLACK: u64 = 1 << 18;

// Arithmetic on constants that overflowed 64 bits would fail to compile too.
const _: () = {
    // Ten limbs. A difference is the largest operand, and column 0 the largest column.
    let (even, odd) = (3 * (1 << 26) + SLACK, 3 * (1 << 25) + SLACK);
    assert!(19 * even < 1 << 32 && 38 * odd < 1 << 32);
    let column = even * even + 19 * (4 * even * even + 5 * 2 * odd * odd);
    let carried_into = column + (column >> 24);
    // Limbs 1 and 5 take the last carries, from limbs 0 and 4.
    assert!(((1 << 26) + 19 * (carried_into >> 25)) >> 26 < SLACK);
    // 2p − b stays positive.
    assert!((1 << 25) + SLACK < 2 * (mask(10, 1) - 18));

    // Five limbs. A column has at most five low halves and five high ones.
    assert!((1 << 51) + SLACK < 2 * (mask(5, 0) - 18) && (1 << 51) + SLACK < 1 << 52);
    let folded = (1 + 19) * (5 + 2 * 5) * (1u64 << 52);
    assert!(19 * (folded >> 51) < SLACK);
};
