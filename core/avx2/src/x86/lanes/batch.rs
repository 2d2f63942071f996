//! Moves words between the rows of a [`Batch`] and the lanes of vectors.

use super::vector::Vector;
use crate::Batch;

/// The same stretch of eight inputs. Lanes beyond the last input repeat it.
pub(super) struct Reader<'a>([&'a [u8]; 8]);

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn new(batch: &Batch<'a>, first_row: usize, start: usize, len: usize) -> Self {
        let mut rows: [&[u8]; 8] = [&[]; 8];
        unroll!(lane in [0, 1, 2, 3, 4, 5, 6, 7] {
            let row = (first_row + lane).min(batch.count - 1);
            rows[lane] = &batch.input[row * batch.input_len + start..][..len];
        });
        Self(rows)
    }

    /// The two 64-bit words at byte `at` of each row.
    #[inline(always)]
    pub(super) fn pair<V: Vector>(&self, at: usize) -> [V; 2] {
        let even = V::load_parts(
            #[inline(always)]
            |part| &self.0[2 * part][at..],
        );
        let odd = V::load_parts(
            #[inline(always)]
            |part| &self.0[2 * part + 1][at..],
        );
        [even.low64(odd), even.high64(odd)]
    }
}

/// Writes two 64-bit words at byte `at` of each row of output, from `first_row` to the last.
#[inline(always)]
pub(super) fn write<V: Vector>(batch: &mut Batch<'_>, first_row: usize, at: usize, [a, b]: [V; 2]) {
    assert!(at + 16 <= batch.output_len);
    let rows = [a.low64(b), a.high64(b)];
    unroll!(lane in [0, 1, 2, 3, 4, 5, 6, 7] {
        let rest = batch.output.get_mut((first_row + lane) * batch.output_len + at..);
        if lane < V::WORDS && let Some(out) = rest.and_then(<[u8]>::first_chunk_mut) {
            rows[lane % 2].store_part(lane / 2, out);
        }
    });
}

/// Clears secrets that a kernel kept on the stack.
#[inline(always)]
pub(super) fn wipe<V: Vector>(vectors: &mut [V]) {
    vectors.fill(V::splat64(0));
    std::hint::black_box(vectors);
}
