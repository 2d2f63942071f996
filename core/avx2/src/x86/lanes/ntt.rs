//! The number-theoretic transform of FIPS 203, and products of transformed polynomials.
//!
//! Levels whose butterflies span less than a register first shuffle two registers, so that the ends
//! of each butterfly face each other. Nothing shuffles them back: the transform keeps that order.
//! Neighbours 2i and 2i + 1 stay together throughout, which is how `vpmaddwd` wants them.
//!
//! The assertions at the end of the file prove the bounds for every input the contracts allow.

use super::super::field::{Constant, Field};
use super::vector::Vector;
use crate::{COEFFICIENT_BOUND, NttFactor, PRODUCT_BOUND, Poly};

pub(super) const Q: i32 = 3329;
type Zq = Field<Q>;

#[inline(always)]
pub(crate) fn ntt<V: Vector>(poly: &mut Poly) {
    // Eight registers hold a block. A polynomial of two blocks is split first.
    let blocks = 32 / V::SHORTS;
    if blocks == 2 {
        for at in (0..128).step_by(V::SHORTS) {
            let (a, b) = (V::load(&poly[at..]), V::load(&poly[at + 128..]));
            let (a, b) = split(a, b, splat(&Zq::ROOTS[1]));
            a.store(&mut poly[at..]);
            b.store(&mut poly[at + 128..]);
        }
    }
    for block in 0..blocks {
        let mut v = load_block::<V>(poly, block);
        unroll!(level in [0, 1, 2] {
            unroll!(butterfly in [0, 1, 2, 3] {
                let (i, j, node) = wiring(blocks + block, level, butterfly);
                (v[i], v[j]) = split(v[i], v[j], splat(&Zq::ROOTS[node]));
            });
        });
        unroll!(level in [0, 1, 2, 3] {
            unroll!(pair in [0, 1, 2, 3] {
                if SPANS[level] < V::SHORTS {
                    let (a, b) = face(v[2 * pair], v[2 * pair + 1], SPANS[level]);
                    let root = tables::<V>().roots[level].at(4 * block + pair);
                    (v[2 * pair], v[2 * pair + 1]) = split(a, b, root);
                }
            });
        });
        store_block(v, poly, block);
    }
}

/// NTT⁻¹ but for its factor 1/128, which is part of every [`factor`].
#[inline(always)]
fn inverse_ntt<V: Vector>(poly: &mut Poly) {
    let blocks = 32 / V::SHORTS;
    for block in 0..blocks {
        let mut v = load_block::<V>(poly, block);
        unroll!(level in [3, 2, 1, 0] {
            unroll!(pair in [0, 1, 2, 3] {
                if SPANS[level] < V::SHORTS {
                    let root = tables::<V>().inverse_roots[level].at(4 * block + pair);
                    let (a, b) = merge(v[2 * pair], v[2 * pair + 1], root, SPANS[level]);
                    (v[2 * pair], v[2 * pair + 1]) = unface(a, b, SPANS[level]);
                }
            });
        });
        unroll!(level in [2, 1, 0] {
            unroll!(butterfly in [0, 1, 2, 3] {
                let (i, j, node) = wiring(blocks + block, level, butterfly);
                let root = splat(&Zq::INVERSE_ROOTS[node]);
                (v[i], v[j]) = merge(v[i], v[j], root, (j - i) * V::SHORTS);
            });
        });
        store_block(v, poly, block);
    }
    if blocks == 2 {
        for at in (0..128).step_by(V::SHORTS) {
            let (a, b) = (V::load(&poly[at..]), V::load(&poly[at + 128..]));
            let (a, b) = merge(a, b, splat(&Zq::INVERSE_ROOTS[1]), 128);
            a.store(&mut poly[at..]);
            b.store(&mut poly[at + 128..]);
        }
    }
}

#[inline(always)]
pub(crate) fn import<V: Vector>(poly: &mut Poly) {
    for values in poly.chunks_exact_mut(2 * V::SHORTS) {
        let (mut a, mut b) = (V::load(values), V::load(&values[V::SHORTS..]));
        unroll!(level in [0, 1, 2, 3] {
            if SPANS[level] < V::SHORTS {
                (a, b) = face(a, b, SPANS[level]);
            }
        });
        a.store(values);
        b.store(&mut values[V::SHORTS..]);
    }
}

#[inline(always)]
pub(crate) fn export<V: Vector>(poly: &mut Poly) {
    for values in poly.chunks_exact_mut(2 * V::SHORTS) {
        let (mut a, mut b) = (V::load(values), V::load(&values[V::SHORTS..]));
        unroll!(level in [3, 2, 1, 0] {
            if SPANS[level] < V::SHORTS {
                (a, b) = unface(a, b, SPANS[level]);
            }
        });
        least_residue(a).store(values);
        least_residue(b).store(&mut values[V::SHORTS..]);
    }
}

/// (a₀ + a₁X)(b₀ + b₁X) mod X² − γ is (a₀, a₁)·(b₀, γb₁) + (a₀, a₁)·(b₁, b₀) X. A factor holds both
/// pairs, scaled to cancel the inverse transform's 128 and the 2⁻¹⁶ of a Montgomery reduction.
#[inline(always)]
pub(crate) fn factor<V: Vector>(poly: &Poly, factor: &mut NttFactor) {
    let scale = splat::<V>(&const { Zq::constant(SCALE) });
    for i in 0..256 / V::SHORTS {
        let b = V::load(&poly[i * V::SHORTS..]);
        let swapped = b.shl32(16).or(b.shr32(16));
        let pairs = &mut factor[2 * i * V::SHORTS..];
        reduce(times(b, tables::<V>().twists.at(i))).store(pairs);
        reduce(times(swapped, scale)).store(&mut pairs[V::SHORTS..]);
    }
}

#[inline(always)]
pub(crate) fn inner_product<V: Vector>(factors: &[NttFactor], operands: &[Poly], out: &mut Poly) {
    assert_eq!(factors.len(), operands.len());
    for_width!(factors.len(), K in [1, 2, 3, 4] => sum_products::<V, K>(factors, operands, out));
    inverse_ntt::<V>(out);
}

#[inline(always)]
fn sum_products<V: Vector, const K: usize>(
    factors: &[NttFactor],
    operands: &[Poly],
    out: &mut Poly,
) {
    const { assert!(K <= MOST_PRODUCTS) };
    for i in 0..256 / V::SHORTS {
        let (mut even, mut odd) = (V::splat32(0), V::splat32(0));
        for k in 0..K {
            let (a, pairs) = (
                V::load(&operands[k][i * V::SHORTS..]),
                &factors[k][2 * i * V::SHORTS..],
            );
            even = even.add32(a.mul_pairs16(V::load(pairs)));
            odd = odd.add32(a.mul_pairs16(V::load(&pairs[V::SHORTS..])));
        }
        let (low, high) = (even.blend16(odd.shl32(16)), even.shr32(16).blend16(odd));
        montgomery(high, low.mul_low16(V::splat16(Zq::INVERSE))).store(&mut out[i * V::SHORTS..]);
    }
}

/// The Cooley-Tukey butterfly.
#[inline(always)]
fn split<V: Vector>(a: V, b: V, root: [V; 2]) -> (V, V) {
    let t = times(b, root);
    (a.add16(t), a.sub16(t))
}

/// The Gentleman-Sande butterfly, between coefficients `span` apart.
#[inline(always)]
fn merge<V: Vector>(a: V, b: V, root: [V; 2], span: usize) -> (V, V) {
    let sum = if reduces_at(span) {
        reduce(a.add16(b))
    } else {
        a.add16(b)
    };
    (sum, times(a.sub16(b), root))
}

const fn reduces_at(span: usize) -> bool {
    span == 4 || span == 32
}

/// Puts coefficients that are `span` apart in the same lane of two registers. [`Tables::faced`] is
/// the same move on indices.
#[inline(always)]
fn face<V: Vector>(a: V, b: V, span: usize) -> (V, V) {
    match span {
        8.. => a.exchange(b, span / 8),
        _ => (a.low32(b), a.high32(b)),
    }
}

#[inline(always)]
fn unface<V: Vector>(a: V, b: V, span: usize) -> (V, V) {
    match span {
        8.. => a.exchange(b, span / 8),
        _ => (a.even32(b), a.odd32(b)),
    }
}

/// The two ends of a butterfly among the eight registers of `node`, and the node of its root.
#[inline(always)]
const fn wiring(node: usize, level: usize, butterfly: usize) -> (usize, usize, usize) {
    let (distance, group) = (4 >> level, butterfly >> (2 - level));
    let first = butterfly + group * distance;
    (first, first + distance, (node << level) + group)
}

#[inline(always)]
fn load_block<V: Vector>(poly: &Poly, block: usize) -> [V; 8] {
    let mut v = [V::splat16(0); 8];
    unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] { v[i] = V::load(&poly[(8 * block + i) * V::SHORTS..]) });
    v
}

#[inline(always)]
fn store_block<V: Vector>(v: [V; 8], poly: &mut Poly, block: usize) {
    unroll!(i in [0, 1, 2, 3, 4, 5, 6, 7] { v[i].store(&mut poly[(8 * block + i) * V::SHORTS..]) });
}

#[inline(always)]
fn splat<V: Vector>([w, w_over_q]: &Constant) -> [V; 2] {
    [V::splat16(w[0]), V::splat16(w_over_q[0])]
}

/// x·w, within ±`product_bound(|x|)`.
#[inline(always)]
fn times<V: Vector>(x: V, [w, w_over_q]: [V; 2]) -> V {
    montgomery(x.mul_high16(w), x.mul_low16(w_over_q))
}

#[inline(always)]
fn montgomery<V: Vector>(high: V, quotient: V) -> V {
    high.sub16(quotient.mul_high16(V::splat16(Q as i16)))
}

/// x, within ±`reduced_bound(|x|)`.
#[inline(always)]
pub(super) fn reduce<V: Vector>(x: V) -> V {
    let quotient = x.mul_round16(V::splat16(Zq::RECIPROCAL as i16));
    x.sub16(quotient.mul_low16(V::splat16(Q as i16)))
}

#[inline(always)]
fn least_residue<V: Vector>(x: V) -> V {
    const { assert!(Zq::reduced_bound(1 << 15) < Q) };
    let x = reduce(x);
    x.add16(x.shr16(15).mul_low16(V::splat16(Q as i16)))
}

#[inline(always)]
fn tables<V: Vector>() -> &'static Tables {
    static TABLES: [Tables; 2] = [Tables::new(16), Tables::new(32)];
    &TABLES[V::SHORTS / 32]
}

/// The constants that differ from lane to lane, for one size of register.
#[repr(C, align(64))]
struct Tables {
    /// For each of [`SPANS`], the root of each butterfly.
    roots: [Constants<128>; 4],
    inverse_roots: [Constants<128>; 4],
    /// [`SCALE`] for the even coefficients, and γ times that for the odd.
    twists: Constants<256>,
}

impl Tables {
    /// Follows the index of each coefficient through the shuffles.
    const fn new(lanes: usize) -> Self {
        let mut tables = Self {
            roots: [Constants::ZERO; 4],
            inverse_roots: [Constants::ZERO; 4],
            twists: Constants::ZERO,
        };
        let mut at = 0;
        while at < 256 {
            let butterfly = at / (2 * lanes) * lanes + at % lanes;
            let mut level = if lanes == 32 { 0 } else { 1 };
            while level < 4 {
                let node = (256 + Self::index(lanes, level, at)) / (2 * SPANS[level]);
                tables.roots[level].set(butterfly, Zq::ROOTS[node]);
                tables.inverse_roots[level].set(butterfly, Zq::INVERSE_ROOTS[node]);
                level += 1;
            }
            let pair = (Self::index(lanes, 3, at) / 2) as u8;
            let gamma = Zq::power(Zq::ROOT, pair.reverse_bits() as i32 + 1);
            let twist = if at % 2 == 0 { SCALE } else { SCALE * gamma };
            tables.twists.set(at, Zq::constant(twist));
            at += 1;
        }
        tables
    }

    /// The coefficient that lies at `at` after the shuffles up to `level`.
    const fn index(lanes: usize, level: usize, mut at: usize) -> usize {
        let mut undone = 0;
        while undone <= level && SPANS[level - undone] < lanes {
            at = Self::faced(lanes, SPANS[level - undone], at);
            undone += 1;
        }
        at
    }

    /// Where [`face`] fetched position `at` from.
    const fn faced(lanes: usize, span: usize, at: usize) -> usize {
        let second = at / lanes % 2;
        if span >= 8 {
            at & !lanes & !span | (second * span) | (at / span % 2 * lanes)
        } else {
            at & !lanes & !6 | (second * 4) | (at / 4 % 2 * 2) | (at / 2 % 2 * lanes)
        }
    }
}

/// A [`Constant`] for each of `N` lanes.
#[derive(Clone, Copy)]
struct Constants<const N: usize>([[i16; N]; 2]);

impl<const N: usize> Constants<N> {
    const ZERO: Self = Self([[0; N]; 2]);

    const fn set(&mut self, lane: usize, [w, w_over_q]: Constant) {
        (self.0[0][lane], self.0[1][lane]) = (w[0], w_over_q[0]);
    }

    #[inline(always)]
    fn at<V: Vector>(&self, register: usize) -> [V; 2] {
        let first = register * V::SHORTS;
        [V::load(&self.0[0][first..]), V::load(&self.0[1][first..])]
    }
}

/// The distances between the ends of a butterfly that may lie within a register.
const SPANS: [usize; 4] = [16, 8, 4, 2];
/// 2¹⁶/128.
const SCALE: i32 = 512;
const MOST_PRODUCTS: usize = 4;

const _: () = {
    assert!(Zq::ROOT == 17);

    let (mut operand, mut level) = (COEFFICIENT_BOUND, 0);
    while level < 7 {
        (operand, level) = (operand + Zq::product_bound(operand), level + 1);
    }
    assert!(operand < 1 << 15);

    // An overflow of this product would fail to compile too.
    let factor = Zq::reduced_bound(Zq::product_bound(1 << 15));
    let sum = 2 * MOST_PRODUCTS as i32 * operand * factor;

    let (mut value, mut span) = (sum / (1 << 16) + Q / 2 + 2, 2);
    while span <= 128 {
        let both = 2 * value;
        assert!(both < 1 << 15);
        let sum = if reduces_at(span) {
            Zq::reduced_bound(both)
        } else {
            both
        };
        let product = Zq::product_bound(both);
        (value, span) = (if sum > product { sum } else { product }, 2 * span);
    }
    assert!(value <= PRODUCT_BOUND);
};
