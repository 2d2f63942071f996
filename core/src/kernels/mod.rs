//! Arithmetic and hashing shared by the schemes. Each routine calls its vector kernel if the back end
//! has one, and is otherwise its plain portable twin.

pub(crate) mod aes;
pub(crate) mod bits;
pub(crate) mod curve;
pub(crate) mod hash;
mod lanes;
pub(crate) mod matrix;
#[cfg(all(test, target_arch = "x86_64"))]
mod ntt_tests;
pub(crate) mod ring;
pub(crate) mod sampler;
pub(crate) mod sha2;
#[cfg(test)]
mod tests;

use crate::Backend;

impl Backend {
    /// Runs plain loops with AVX2 on a vector back end. `work` must be marked for inlining.
    #[inline(always)]
    pub(crate) fn vectorized<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Some(simd) => simd.vectorized(work),
            None => work(),
        }
    }

    /// `out[i] = f(a[i])`, for all of `out`.
    #[inline(always)]
    pub(crate) fn map<T, A: Copy>(self, out: &mut [T], a: &[A], f: impl Fn(A) -> T) {
        self.zip(out, a, a, |a, _| f(a));
    }

    /// `out[i] = f(a[i], b[i])`, for all of `out`.
    #[inline(always)]
    pub(crate) fn zip<T, A: Copy, B: Copy>(
        self,
        out: &mut [T],
        a: &[A],
        b: &[B],
        f: impl Fn(A, B) -> T,
    ) {
        let (a, b) = (&a[..out.len()], &b[..out.len()]);
        self.vectorized(
            #[inline(always)]
            move || {
                for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                    *out = f(a, b);
                }
            },
        );
    }

    /// `out[i] = f(out[i], a[i])`, for all of `out`.
    #[inline(always)]
    pub(crate) fn update<T: Copy, A: Copy>(self, out: &mut [T], a: &[A], f: impl Fn(T, A) -> T) {
        let a = &a[..out.len()];
        self.vectorized(
            #[inline(always)]
            move || {
                for (out, &a) in out.iter_mut().zip(a) {
                    *out = f(*out, a);
                }
            },
        );
    }
}
