//! The loop-abort check of key generation (LizarMong, section 4.4).
//!
//! A fault that cuts a sampling loop short leaves a secret or its noise mostly zero, and the public
//! key then gives the secret away. So every such loop must prove that it reached its last index.

use std::hint::black_box;

use crate::Error;
use crate::buffer::Buffer;
use crate::ct::Mask;

/// Has `sample` write `len` small values, and checks that it wrote every one.
pub(crate) fn complete(len: usize, sample: impl FnOnce(&mut [i16])) -> Result<Buffer<i16>, Error> {
    let mut values = Buffer::collect(std::iter::repeat_n(UNWRITTEN, len));
    sample(black_box(&mut values));
    let unwritten = black_box(&*values)
        .iter()
        .fold(0, |any, value| any | ((value ^ (value << 1)) & UNWRITTEN));
    verdict(Mask::equal(unwritten, 0)).map(|()| values)
}

/// Checks that a ternary vector has exactly `weight` non-zero entries.
pub(crate) fn weight(values: &[i16], weight: usize) -> Result<(), Error> {
    verdict(has_weight(black_box(values), weight))
}

pub(crate) fn has_weight(values: &[i16], weight: usize) -> Mask {
    Mask::equal(
        values
            .iter()
            .fold(0, |sum: i16, value| sum.wrapping_add(value & 1)),
        weight as i64,
    )
}

fn verdict(sound: Mask) -> Result<(), Error> {
    // Public: a key that fails is thrown away, and all that pass look alike.
    sound.declassify().then_some(()).ok_or(Error::Fault)
}

/// In a small value of either sign, this bit equals the one below it.
const UNWRITTEN: i16 = 1 << 14;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_aborted_loop_is_noticed() {
        let run = |stop: usize| {
            complete(64, |out| (0..stop).for_each(|i| out[i] = i as i16 - 32)).map(drop)
        };
        assert_eq!(run(64), Ok(()));
        assert_eq!(run(63), Err(Error::Fault));
        assert_eq!(run(0), Err(Error::Fault));
        assert_eq!(weight(&[1, 0, -1, 0], 2), Ok(()));
        assert_eq!(weight(&[1, 0, 0, 0], 2), Err(Error::Fault));
    }
}
