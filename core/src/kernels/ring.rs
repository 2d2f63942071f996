//! Products in Z\[X\]/(Xⁿ + 1), for n = 512, 1024 or 2048.
//!
//! One side of a product must be ternary, and its weight times the largest coefficient of the other
//! side must stay within [`RING_PRODUCT_BOUND`]. Schemes meet that by construction, whatever bytes
//! they are sent, and [`fits`] checks it for each parameter set at compile time.

use kemd_avx2::RING_PRODUCT_BOUND;

use crate::Backend;
use crate::buffer::Buffer;
use crate::kem::Prepared;

/// Whether products are exact for this weight and this largest coefficient.
pub(crate) const fn fits(weight: usize, largest: usize) -> bool {
    largest <= 2048 && weight * largest <= RING_PRODUCT_BOUND as usize
}

/// A polynomial that belongs to a key, prepared once for many products on one back end.
pub(crate) struct Factor(Buffer<i16>);

impl Factor {
    pub(crate) fn new(backend: Backend, coefficients: &[i16]) -> Self {
        let n = coefficients.len();
        match backend.0 {
            Some(simd) => {
                let mut factor = Buffer::new(4 * n);
                simd.ring_factor(coefficients, &mut factor, &mut Buffer::new(2 * n));
                Self(factor)
            }
            // f(n-1), ..., f(0), -f(n-1), ..., -f(0): each row of the product's matrix is a window.
            None => Self(Buffer::collect((0..2 * n).map(|i| match i < n {
                true => coefficients[n - 1 - i],
                false => coefficients[2 * n - 1 - i].wrapping_neg(),
            }))),
        }
    }

    /// A polynomial given as one unsigned byte for each coefficient.
    pub(crate) fn of_bytes(backend: Backend, bytes: &[u8]) -> Self {
        Self::new(
            backend,
            &Buffer::collect(bytes.iter().map(|&byte| byte.into())),
        )
    }
}

impl Prepared for Factor {
    fn memory_size(&self) -> usize {
        self.0.memory_size()
    }
}

/// Multiplies one polynomial after another by [`Factor`]s, without allocating.
pub(crate) struct Multiplier {
    backend: Backend,
    modulus: i32,
    /// The operand, and then the product: 2n values each.
    space: Buffer<i16>,
}

impl Multiplier {
    /// Products will be congruent modulo `modulus` (251, or a power of two), but not reduced.
    pub(crate) fn new(backend: Backend, n: usize, modulus: i32) -> Self {
        Self {
            backend,
            modulus,
            space: Buffer::new(4 * n),
        }
    }

    /// Sets the polynomial that [`times`](Self::times) multiplies.
    pub(crate) fn load(&mut self, coefficients: &[i16]) -> &mut Self {
        let n = coefficients.len();
        match self.backend.0 {
            Some(simd) => simd.ring_operand(coefficients, &mut self.space[..2 * n]),
            None => self.space[..n].copy_from_slice(coefficients),
        }
        self
    }

    pub(crate) fn times(&mut self, factor: &Factor) -> &mut [i16] {
        let n = self.space.len() / 4;
        let (operand, product) = self.space.split_at_mut(2 * n);
        match self.backend.0 {
            Some(simd) => simd.ring_product(operand, &factor.0, self.modulus, product),
            None => {
                // 2¹¹ mod the modulus, to fold a sum into 16 bits without dividing it.
                let radix = (1 << 11) % self.modulus;
                for (out, row) in product.iter_mut().zip(factor.0.windows(n).take(n).rev()) {
                    let terms = operand
                        .iter()
                        .zip(row)
                        .map(|(&x, &f)| i32::from(x) * i32::from(f));
                    let sum = terms.fold(0, i32::wrapping_add);
                    *out = ((sum >> 11) * radix + (sum & 0x7ff)) as i16;
                }
            }
        }
        &mut product[..n]
    }
}
