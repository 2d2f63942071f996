//! Figures, printed beside their targets as they are measured.

use std::fmt::Display;

#[derive(Default)]
pub(super) struct Report {
    missed: bool,
}

impl Report {
    pub(super) fn heading(&self, text: impl Display) {
        println!("\n{text}");
    }

    /// A figure that has no target.
    pub(super) fn note(&self, what: &str, value: f64, unit: &str) {
        println!("{}", row(what, value, unit).trim_end());
    }

    pub(super) fn at_most(&mut self, what: &str, value: f64, unit: &str, limit: f64) {
        self.judge(&row(what, value, unit), "at most", limit, value <= limit);
    }

    pub(super) fn at_least(&mut self, what: &str, value: f64, unit: &str, limit: f64) {
        self.judge(&row(what, value, unit), "at least", limit, value >= limit);
    }

    pub(super) fn all_met(&self) -> bool {
        !self.missed
    }

    fn judge(&mut self, row: &str, relation: &str, limit: f64, met: bool) {
        self.missed |= !met;
        println!(
            "{row} target: {relation} {}, {}",
            number(limit),
            if met { "met" } else { "MISSED" }
        );
    }
}

/// The smallest sample. Noise only ever adds time, so this is the steadiest estimate of a cost.
pub(super) fn least(samples: impl IntoIterator<Item = f64>) -> f64 {
    samples.into_iter().fold(f64::NAN, f64::min)
}

pub(super) fn greatest(samples: impl IntoIterator<Item = f64>) -> f64 {
    samples.into_iter().fold(f64::NAN, f64::max)
}

pub(super) fn median(samples: &[f64]) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

fn row(what: &str, value: f64, unit: &str) -> String {
    format!("  {what:<44}{:>10} {unit:<8}", number(value))
}

fn number(value: f64) -> String {
    let decimals = match value.abs() {
        1000.0.. => 0,
        100.0.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}")
}
