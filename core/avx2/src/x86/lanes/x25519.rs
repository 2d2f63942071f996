//! The Montgomery ladder of RFC 7748, with one scalar and one point in each lane.
//!
//! Lanes share nothing, not even the final inversion, so a point of low order gives zero in its own
//! lane and disturbs no other.

use std::hint::black_box;

use super::batch::{Reader, wipe, write};
use super::limbs::{Limbs, add, from_words, select, subtract, to_words};
use crate::Batch;

#[inline(always)]
pub(crate) fn x25519<V: Limbs<N>, const N: usize>(mut batch: Batch<'_>) {
    assert!(batch.count <= V::WORDS && batch.input_len == 64);
    let reader = Reader::new(&batch, 0, 0, 64);
    let ([k0, k1], [k2, k3]) = (reader.pair::<V>(0), reader.pair::<V>(16));
    let ([u0, u1], [u2, u3]) = (reader.pair::<V>(32), reader.pair::<V>(48));
    let (zero, one) = (V::splat64(0), V::splat64(1));
    // Clamping. The ladder starts below bit 255.
    let mut scalar = [k0.and(V::splat64(!7)), k1, k2, k3.or(V::splat64(1 << 62))];

    let x1: [V; N] = from_words([u0, u1, u2, u3]);
    let unit = from_words([one, zero, zero, zero]);
    let (mut x2, mut z2, mut x3, mut z3) = (unit, [zero; N], x1, unit);
    let mut previous = zero;
    for t in (0..255).rev() {
        let bit = scalar[t / 64].shr64(t as u32 % 64).and(one);
        // Hidden from the optimiser, which would make a masked load of the selection.
        let swap = black_box(zero.sub64(bit.xor(previous)));
        previous = bit;

        let (a, b) = (add(&x2, &z2), subtract(&x2, &z2));
        let (c, d) = (add(&x3, &z3), subtract(&x3, &z3));
        // The addition treats both points alike, so only the doubling needs the swap.
        let (da, cb) = (V::multiply(&d, &a), V::multiply(&c, &b));
        let (aa, bb) = (
            V::square(&select(swap, &c, &a)),
            V::square(&select(swap, &d, &b)),
        );
        let e = subtract(&aa, &bb);
        let (difference, scaled) = (V::square(&subtract(&da, &cb)), V::add_a24_times(&aa, &e));
        x3 = V::square(&add(&da, &cb));
        x2 = V::multiply(&aa, &bb);
        z3 = V::multiply(&x1, &difference);
        z2 = V::multiply(&e, &scaled);
    }

    // The last bit is zero, so no swap is left to undo.
    let [w0, w1, w2, w3] = to_words(&shift_and_multiply(&invert(&z2), 0, &x2));
    write(&mut batch, 0, 0, [w0, w1]);
    write(&mut batch, 0, 16, [w2, w3]);
    wipe(&mut scalar);
}

/// z to the power p − 2 = 2⁵(2²⁵⁰ − 1) + 11. `ones_n` is z to the power 2ⁿ − 1.
#[inline(always)]
fn invert<V: Limbs<N>, const N: usize>(z: &[V; N]) -> [V; N] {
    let z9 = shift_and_multiply(z, 3, z);
    let z11 = shift_and_multiply(z, 1, &z9);
    let ones_5 = shift_and_multiply(&z11, 1, &z9);
    let ones_10 = shift_and_multiply(&ones_5, 5, &ones_5);
    let ones_20 = shift_and_multiply(&ones_10, 10, &ones_10);
    let ones_40 = shift_and_multiply(&ones_20, 20, &ones_20);
    let ones_50 = shift_and_multiply(&ones_40, 10, &ones_10);
    let ones_100 = shift_and_multiply(&ones_50, 50, &ones_50);
    let ones_200 = shift_and_multiply(&ones_100, 100, &ones_100);
    let ones_250 = shift_and_multiply(&ones_200, 50, &ones_50);
    shift_and_multiply(&ones_250, 5, &z11)
}

/// Squares `x` `squarings` times, which shifts its exponent, and multiplies by `y`.
#[inline(always)]
fn shift_and_multiply<V: Limbs<N>, const N: usize>(
    x: &[V; N],
    squarings: usize,
    y: &[V; N],
) -> [V; N] {
    V::enter(
        #[inline(always)]
        move || {
            let mut x = *x;
            for _ in 0..squarings {
                x = V::square(&x);
            }
            V::multiply(&x, y)
        },
    )
}
