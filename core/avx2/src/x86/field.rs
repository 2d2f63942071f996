//! The constants and bounds of 16-bit modular arithmetic, worked out at compile time.

/// Arithmetic modulo the prime `P`, on signed 16-bit representatives.
pub(super) struct Field<const P: i32>;

/// w·2¹⁶ mod P and its product with P⁻¹ mod 2¹⁶, each twice so that a load can broadcast it.
pub(super) type Constant = [[i16; 2]; 2];

impl<const P: i32> Field<P> {
    /// Bounds the Montgomery product of a constant and a value within ±x.
    pub(super) const fn product_bound(x: i32) -> i32 {
        x * (P / 2) / (1 << 16) + P / 2 + 2
    }

    /// Bounds the Barrett reduction, by [`Self::RECIPROCAL`], of a value within ±x.
    pub(super) const fn reduced_bound(x: i32) -> i32 {
        x * (Self::RECIPROCAL * P - (1 << 15)).abs() / (1 << 15) + P / 2 + 2
    }

    pub(super) const fn power(base: i32, exponent: i32) -> i32 {
        let (mut result, mut i) = (1, 0);
        while i < exponent {
            (result, i) = (result * base % P, i + 1);
        }
        result
    }

    pub(super) const fn constant(w: i32) -> Constant {
        let w = ((w % P * (1 << 16) + P / 2) % P - P / 2) as i16;
        [[w; 2], [w.wrapping_mul(Self::INVERSE); 2]]
    }

    /// Node k of the splitting tree, whose children are 2k and 2k + 1, splits with `root` raised to
    /// k with its seven bits reversed. `root` has order 256.
    const fn roots(root: i32) -> [Constant; 128] {
        let (mut table, mut k) = ([[[0; 2]; 2]; 128], 0);
        while k < 128 {
            table[k] = Self::constant(Self::power(root, ((k as u8).reverse_bits() / 2) as i32));
            k += 1;
        }
        table
    }

    pub(super) const ROOT: i32 = {
        let mut root = 2;
        while Self::power(root, 128) != P - 1 {
            root += 1;
        }
        root
    };
    pub(super) const ROOTS: [Constant; 128] = Self::roots(Self::ROOT);
    pub(super) const INVERSE_ROOTS: [Constant; 128] = Self::roots(Self::power(Self::ROOT, 255));
    /// P⁻¹ mod 2¹⁶: the odd numbers modulo 2¹⁶ have exponent 2¹⁴.
    pub(super) const INVERSE: i16 = (P as i16).wrapping_pow((1 << 14) - 1);
    pub(super) const RECIPROCAL: i32 = ((1 << 15) + P / 2) / P;
}
