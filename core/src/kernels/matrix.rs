//! Dense matrix products modulo 2¹⁶.

use kemd_avx2::PANEL;

use crate::Backend;
use crate::buffer::{Buffer, Rows};
use crate::kem::Prepared;

/// The right-hand side of a product, cut into panels of columns so that it streams from memory.
pub(crate) struct Panels {
    rows: usize,
    values: Buffer<i16>,
}

impl Panels {
    /// Has `fill` write each row in turn.
    pub(crate) fn new(
        rows: usize,
        columns: usize,
        mut fill: impl FnMut(usize, &mut [i16]),
    ) -> Self {
        let mut row = Buffer::new(columns.next_multiple_of(PANEL));
        let mut values = Buffer::new(rows * row.len());
        for i in 0..rows {
            fill(i, &mut row[..columns]);
            for (panel, part) in values
                .chunks_mut(rows * PANEL)
                .zip(row.as_chunks::<PANEL>().0)
            {
                panel[i * PANEL..][..PANEL].copy_from_slice(part);
            }
        }
        Self { rows, values }
    }

    /// `left` × `self`, where `left` is stored by rows. The result may have extra rows and columns.
    pub(crate) fn multiply(&self, backend: Backend, left: &[i16]) -> Rows<i16> {
        if !left.len().is_multiple_of(4 * self.rows) {
            let mut padded = Buffer::new(left.len().next_multiple_of(4 * self.rows));
            padded[..left.len()].copy_from_slice(left);
            return self.multiply(backend, &padded);
        }
        let mut out = self.product_for(left);
        if let Some(simd) = backend.0 {
            simd.matrix_product(left, &self.values, self.rows, out.flat_mut());
            return out;
        }
        for (panel, values) in self.values.chunks(self.rows * PANEL).enumerate() {
            for (i, left) in left.chunks(self.rows).enumerate() {
                let mut sums = [0i16; PANEL];
                for (&entry, row) in left.iter().zip(values.as_chunks::<PANEL>().0) {
                    for (sum, value) in sums.iter_mut().zip(row) {
                        *sum = sum.wrapping_add(entry.wrapping_mul(*value));
                    }
                }
                out[i][panel * PANEL..][..PANEL].copy_from_slice(&sums);
            }
        }
        out
    }

    /// [`multiply`](Self::multiply) for a `left` of 0, 1 and -1, which is faster the taller it is.
    pub(crate) fn multiply_ternary(&self, backend: Backend, left: &[i16]) -> Rows<i16> {
        match backend.0 {
            Some(simd)
                if self.rows.is_multiple_of(2) && left.len().is_multiple_of(16 * self.rows) =>
            {
                let mut out = self.product_for(left);
                simd.ternary_product(
                    left,
                    &self.values,
                    self.rows,
                    out.flat_mut(),
                    &mut Buffer::new(left.len() / 2),
                );
                out
            }
            _ => self.multiply(backend, left),
        }
    }

    fn product_for(&self, left: &[i16]) -> Rows<i16> {
        Rows::new(left.len() / self.rows, self.values.len() / self.rows)
    }
}

impl Prepared for Panels {
    fn memory_size(&self) -> usize {
        self.values.memory_size()
    }
}
