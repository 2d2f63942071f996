//! Laying a group of messages out for the kernels that take one in each vector lane.

use std::ops::Range;

use kemd_avx2::Batch;

use crate::buffer::Rows;

/// Cuts `0..count` into runs of `longest`, and what is left.
#[inline]
pub(super) fn runs(count: usize, longest: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = std::iter::successors(Some(0), move |start| Some(start + longest));
    (starts.take_while(move |&start| start < count))
        .map(move |start| start..count.min(start + longest))
}

/// Some rows of input and the same rows of output, for a kernel to put in its lanes.
#[inline]
pub(super) fn batch<'a>(input: &'a Rows, output: &'a mut Rows, rows: Range<usize>) -> Batch<'a> {
    Batch {
        count: rows.len(),
        input: input.span(rows.clone()),
        input_len: input.stride(),
        output_len: output.stride(),
        output: output.span_mut(rows),
    }
}

#[inline(always)]
pub(super) fn join<const P: usize>(parts: [&[u8]; P], out: &mut [u8]) {
    let mut at = 0;
    for part in parts {
        out[at..][..part.len()].copy_from_slice(part);
        at += part.len();
    }
}

#[inline]
pub(super) fn joined_len(parts: &[&[u8]]) -> usize {
    parts.iter().map(|part| part.len()).sum()
}
