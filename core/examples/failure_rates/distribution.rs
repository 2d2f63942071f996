//! Distributions of integers, exact far into their tails: nothing is ever subtracted.

#[derive(Clone)]
pub(crate) struct Distribution {
    least: i32,
    chances: Vec<f64>,
}

impl Distribution {
    /// From values and their weights, in any order and on any scale.
    pub(crate) fn weighted(weights: impl IntoIterator<Item = (i32, f64)>) -> Self {
        let mut weights: Vec<_> = weights.into_iter().collect();
        let total: f64 = weights.iter().map(|&(_, weight)| weight).sum();
        weights.retain(|&(_, weight)| weight > NEGLIGIBLE * total);
        let values = || weights.iter().map(|&(value, _)| value);
        let (least, most) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
        let mut chances = vec![0.0; (most - least + 1) as usize];
        for (value, weight) in weights {
            chances[(value - least) as usize] += weight / total;
        }
        Self { least, chances }
    }

    pub(crate) fn uniform(values: impl IntoIterator<Item = i32>) -> Self {
        Self::weighted(values.into_iter().map(|value| (value, 1.0)))
    }

    /// 1 or -1 with a chance of `density` together, and otherwise 0.
    pub(crate) fn ternary(density: f64) -> Self {
        Self::weighted([(-1, density / 2.0), (0, 1.0 - density), (1, density / 2.0)])
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (i32, f64)> {
        (self.least..).zip(self.chances.iter().copied())
    }

    pub(crate) fn chance(&self, event: impl Fn(i32) -> bool) -> f64 {
        let outcomes = self.iter().filter(|&(value, _)| event(value));
        outcomes.map(|(_, chance)| chance).sum()
    }

    pub(crate) fn map(&self, f: impl Fn(i32) -> i32) -> Self {
        Self::weighted(self.iter().map(|(value, chance)| (f(value), chance)))
    }

    /// The product of independent draws.
    pub(crate) fn times(&self, other: &Self) -> Self {
        let row = |(x, p): (i32, f64)| other.iter().map(move |(y, q)| (x * y, p * q));
        Self::weighted(self.iter().flat_map(row))
    }

    /// The sum of independent draws.
    pub(crate) fn plus(&self, other: &Self) -> Self {
        let mut chances = vec![0.0; self.chances.len() + other.chances.len() - 1];
        for (shift, p) in other.chances.iter().enumerate() {
            for (sum, q) in chances[shift..].iter_mut().zip(&self.chances) {
                *sum += p * q;
            }
        }
        Self::weighted((self.least + other.least..).zip(chances))
    }

    /// The sum of `count` independent draws.
    pub(crate) fn sum_of(&self, count: usize) -> Self {
        if count == 0 {
            return Self::uniform([0]);
        }
        let half = self.sum_of(count / 2);
        match count % 2 {
            0 => half.plus(&half),
            _ => half.plus(&half).plus(self),
        }
    }
}

/// 2⁻⁴⁹⁸: far below any rate here, and its square is still a normal number.
const NEGLIGIBLE: f64 = 1e-150;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_far_tail_of_a_sum_is_exact() {
        let heads = Distribution::uniform([0, 1]).sum_of(401);
        let expected = 402f64.log2() - 401.0;
        assert!((heads.chance(|count| count >= 400).log2() - expected).abs() < 1e-9);
    }
}
