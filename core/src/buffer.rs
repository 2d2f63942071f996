//! Working memory: aligned for vectors, wiped on drop, and then reused by the same thread.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

use arrayvec::ArrayVec;
use bytemuck::Pod;

/// A slice on the heap that starts as zeros.
pub(crate) struct Buffer<T> {
    /// All zeros outside `bytes`.
    storage: Box<[u64]>,
    bytes: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn new(len: usize) -> Self {
        let size = len * size_of::<T>();
        let words = size.div_ceil(8).max(1);
        let storage = match with_spares(words, ArrayVec::pop) {
            Some(spare) => spare.unwrap_or_else(|| allocate(words.next_power_of_two())),
            None => allocate(words),
        };
        Self::within(storage, size)
    }

    /// For part of a key, which lives too long to be worth rounding up to a size that is reused.
    pub(crate) fn lasting(len: usize) -> Self {
        let size = len * size_of::<T>();
        Self::within(allocate(size.div_ceil(8)), size)
    }

    fn within(storage: Box<[u64]>, size: usize) -> Self {
        let start = storage.as_ptr().addr().wrapping_neg() % (8 * SLACK);
        Self {
            storage,
            bytes: start..start + size,
            element: PhantomData,
        }
    }

    pub(crate) fn collect(values: impl ExactSizeIterator<Item = T>) -> Self {
        let mut buffer = Self::new(values.len());
        for (slot, value) in buffer.iter_mut().zip(values) {
            *slot = value;
        }
        buffer
    }

    pub(crate) fn copy_of(values: &[T]) -> Self {
        Self::collect(values.iter().copied())
    }

    pub(crate) fn memory_size(&self) -> usize {
        size_of_val(&*self.storage)
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u8>(&self.storage)[self.bytes.clone()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(self.bytes_mut())
    }
}

impl<T> Buffer<T> {
    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.storage)[self.bytes.clone()]
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        wipe(self.bytes_mut());
        let storage = std::mem::take(&mut self.storage);
        let words = storage.len() - SLACK;
        if words.is_power_of_two() {
            with_spares(words, |spares| spares.try_push(storage));
        }
    }
}

fn allocate(words: usize) -> Box<[u64]> {
    vec![0; words + SLACK].into()
}

type Spares = ArrayVec<Box<[u64]>, 6>;

/// This thread's wiped buffers of the power of two that holds `words`, unless that is too large to
/// keep. They spare a request both the allocator and a second pass of zeroing, and come to less than
/// 400 KiB.
fn with_spares<R>(words: usize, action: impl FnOnce(&mut Spares) -> R) -> Option<R> {
    const SIZES: usize = LARGEST_SPARE.ilog2() as usize + 1;
    thread_local! {
        static SPARES: RefCell<[Spares; SIZES]> = const { RefCell::new([const { ArrayVec::new_const() }; SIZES]) };
    }
    let size = words.next_power_of_two().ilog2() as usize;
    SPARES
        .try_with(|spares| spares.borrow_mut().get_mut(size).map(action))
        .ok()?
}

/// One value of equal length for each request of a group, in a single allocation.
pub(crate) struct Rows<T = u8> {
    values: Buffer<T>,
    count: usize,
    width: usize,
    /// From the start of one row to the next.
    stride: usize,
}

impl<T: Pod> Rows<T> {
    pub(crate) fn new(count: usize, width: usize) -> Self {
        Self::with_margin(count, width, 0)
    }

    /// Leaves `margin` values after each row, which only the flat view shows.
    pub(crate) fn with_margin(count: usize, width: usize, margin: usize) -> Self {
        let stride = width + margin;
        Self {
            values: Buffer::new(count * stride),
            count,
            width,
            stride,
        }
    }

    /// Has `fill` write each row, which starts as zeros.
    pub(crate) fn build(count: usize, width: usize, mut fill: impl FnMut(usize, &mut [T])) -> Self {
        let mut rows = Self::new(count, width);
        for i in 0..count {
            fill(i, &mut rows[i]);
        }
        rows
    }

    /// `rows` is not empty.
    pub(crate) fn copy_of(rows: &[&[T]]) -> Self {
        Self::build(rows.len(), rows[0].len(), |i, row| {
            row.copy_from_slice(rows[i])
        })
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    /// Some of the rows, end to end.
    pub(crate) fn span(&self, rows: Range<usize>) -> &[T] {
        &self.values[rows.start * self.stride..rows.end * self.stride]
    }

    pub(crate) fn span_mut(&mut self, rows: Range<usize>) -> &mut [T] {
        &mut self.values[rows.start * self.stride..rows.end * self.stride]
    }

    pub(crate) fn flat(&self) -> &[T] {
        &self.values
    }

    pub(crate) fn flat_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}

impl<T: Pod> Index<usize> for Rows<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.values[row * self.stride..][..self.width]
    }
}

impl<T: Pod> IndexMut<usize> for Rows<T> {
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.stride..][..self.width]
    }
}

/// Zeroes memory at the speed of `memset`, which writing each element as volatile does not reach.
pub(crate) fn wipe<T: Copy + Default>(values: &mut [T]) {
    values.fill(T::default());
    zeroize::optimization_barrier(values);
}

/// Words to spare for alignment: one cache line.
const SLACK: usize = 8;
/// In words.
const LARGEST_SPARE: usize = 4096;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_buffer_is_wiped_before_it_is_reused() {
        let mut secret = Buffer::<u8>::new(1000);
        secret.fill(0xff);
        let address = secret.as_ptr().addr();
        drop(secret);

        let reused = Buffer::<i16>::new(512);
        assert_eq!((reused.as_ptr().addr(), address % 64), (address, 0));
        assert!(reused.storage.iter().all(|&word| word == 0));
    }
}
