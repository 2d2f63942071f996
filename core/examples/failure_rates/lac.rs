//! LAC v2: given the weights of s, e, r and e1, the noise e·r - e1·s is taken as Gaussian and bits
//! as independent; the result is averaged over the weights. Correlation is left out.

use crate::distribution::Distribution;

pub(crate) struct Lac {
    n: usize,
    /// The chance that an entry of a small polynomial is not 0.
    density: f64,
    /// Whether each bit is sent twice.
    d2: bool,
}

impl Lac {
    pub(crate) fn failure(&self) -> f64 {
        let small = Distribution::ternary(self.density);
        let c2_noise = c2_rounding().map(|rounding| rounding.plus(&small));

        // A product of polynomials of weights v and w has variance vw/n.
        let weight = small.map(i32::abs).sum_of(self.n);
        let to_steps = |vw| (f64::from(vw) / self.n as f64 / VARIANCE_STEP).round() as i32;
        let variance = weight.times(&weight).map(to_steps).sum_of(2);

        let given = |(steps, chance): (i32, f64)| {
            let products = gaussian(f64::from(steps) * VARIANCE_STEP);
            let rates = c2_noise.iter().map(|c2| self.bit_error(&products.plus(c2)));
            chance * too_many_errors(rates.sum::<f64>() / 2.0)
        };
        variance.iter().map(given).sum()
    }

    fn bit_error(&self, noise: &Distribution) -> f64 {
        let read_as = |sent: i32, one: bool| {
            let received = noise.map(|noise| (125 * sent + noise).rem_euclid(Q));
            if self.d2 {
                let distance = received.map(|y| (y - 125).abs()).sum_of(2);
                distance.chance(|distance| (distance <= 125) == one)
            } else {
                received.chance(|y| (62..=187).contains(&y) == one)
            }
        };
        (read_as(0, true) + read_as(1, false)) / 2.0
    }
}

/// The error of keeping 4 bits, at even and at odd places. An even coefficient of 248 or more
/// carries into its neighbour's lowest bit.
fn c2_rounding() -> [Distribution; 2] {
    let error = |v: i32, carry: i32| (((v + 8) & 0xF0 ^ carry) - v + 125).rem_euclid(Q) - 125;
    let carries = (0..Q).map(|even| if even >= 248 { 16 } else { 0 });
    [
        Distribution::uniform((0..Q).map(|v| error(v, 0))),
        Distribution::uniform(carries.flat_map(|carry| (0..Q).map(move |v| error(v, carry)))),
    ]
}

fn gaussian(variance: f64) -> Distribution {
    let weight = |x: i32| (-f64::from(x * x) / (2.0 * variance)).exp();
    Distribution::weighted((-Q..=Q).map(|x| (x, weight(x))))
}

/// The chance that a BCH word has more wrong bits than the code corrects.
fn too_many_errors(rate: f64) -> f64 {
    let (mut ways, mut total) = (1.0, 0.0);
    for wrong in 1..=WORD_BITS {
        ways *= f64::from(WORD_BITS + 1 - wrong) / f64::from(wrong);
        if wrong > CORRECTED {
            total += ways * rate.powi(wrong) * (1.0 - rate).powi(WORD_BITS - wrong);
        }
    }
    total
}

const Q: i32 = 251;
const WORD_BITS: i32 = 264 + 171;
const CORRECTED: i32 = 20;
const VARIANCE_STEP: f64 = 0.25;

#[rustfmt::skip]
pub(crate) const SETS: &[(&str, Lac)] = &[
    ("lac-128-v2", Lac { n: 512, density: 0.5, d2: false }),
    ("lac-192-v2", Lac { n: 1024, density: 0.25, d2: false }),
    ("lac-256-v2", Lac { n: 1024, density: 0.5, d2: true }),
];
