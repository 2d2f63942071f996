//! Working memory: aligned for vectors, and wiped on drop.

use std::ops::{Deref, DerefMut, Index, IndexMut};

/// A slice on the heap that starts as zeros.
pub(crate) struct Buffer<T: Copy + Default> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Buffer<T> {
    pub(crate) fn new(len: usize) -> Self {
        let slack = CACHE_LINE / size_of::<T>();
        let mut storage = vec![T::default(); len + slack];
        let start = storage.as_ptr().align_offset(CACHE_LINE).min(slack);
        storage.truncate(start + len);
        Self { storage, start }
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
        self.storage.capacity() * size_of::<T>()
    }
}

impl<T: Copy + Default> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T: Copy + Default> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..]
    }
}

impl<T: Copy + Default> Drop for Buffer<T> {
    fn drop(&mut self) {
        wipe(&mut self.storage);
    }
}

/// One value of equal length for each request of a group, in a single allocation.
pub(crate) struct Rows<T: Copy + Default = u8> {
    values: Buffer<T>,
    count: usize,
    width: usize,
}

impl<T: Copy + Default> Rows<T> {
    pub(crate) fn new(count: usize, width: usize) -> Self {
        Self {
            values: Buffer::new(count * width),
            count,
            width,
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

    pub(crate) fn flat(&self) -> &[T] {
        &self.values
    }

    pub(crate) fn flat_mut(&mut self) -> &mut [T] {
        &mut self.values
    }
}

impl<T: Copy + Default> Index<usize> for Rows<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.values[row * self.width..][..self.width]
    }
}

impl<T: Copy + Default> IndexMut<usize> for Rows<T> {
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.width..][..self.width]
    }
}

/// Zeroes memory at the speed of `memset`, which writing each element as volatile does not reach.
pub(crate) fn wipe<T: Copy + Default>(values: &mut [T]) {
    values.fill(T::default());
    zeroize::optimization_barrier(values);
}

const CACHE_LINE: usize = 64;
