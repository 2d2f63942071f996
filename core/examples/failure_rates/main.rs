//! Recomputes the failure rates in docs/algorithms.md and docs/library.md, and fails if either page
//! or the catalogue disagrees:
//!
//! ```sh
//! cargo run -p kemd-core --features encryption --example failure_rates -- [EFFORT [SEED]]
//! ```
//!
//! The models share no code with the schemes. EFFORT multiplies the work of those that sample.

mod distribution;
mod lac;
mod lizard;
mod noise;
mod splitting;
mod xef;

use std::error::Error;

use kemd_core::{Algorithm, AlgorithmInfo};

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let (effort, seed) = match &words[..] {
        [] => (1, 0),
        [effort] => (effort.parse()?, 0),
        [effort, seed] => (effort.parse()?, seed.parse()?),
        _ => return Err("usage: failure_rates [EFFORT [SEED]]".into()),
    };
    if !(1..=10_000).contains(&effort) {
        return Err("EFFORT must be from 1 to 10000".into());
    }
    let page = read_page("algorithms.md")?;

    let mut disagreements = 0;
    println!("{:20} {:>9} {:>9}", "log2 of failure", "catalogue", "model");
    for &algorithm in Algorithm::ALL {
        let (name, info) = (algorithm.name(), algorithm.info());
        let (published, model) = (info.recomputed_failure_log2, model(name, effort, seed));
        let shown = model.map(|model| format!("{:.1}", model.log2));
        println!("{name:20} {:>9} {:>9}", or_dash(published), or_dash(shown));
        if !agrees(published, model) {
            eprintln!("{name}: the catalogue disagrees with the model");
            disagreements += 1;
        }
        if !is_listed(&page, name, info) {
            eprintln!("{name}: no row of docs/algorithms.md ends with the catalogue's two rates");
            disagreements += 1;
        }
    }
    disagreements += check_special_sets(&read_page("library.md")?);
    match disagreements {
        0 => Ok(()),
        _ => Err(format!("{disagreements} disagreements").into()),
    }
}

/// The catalogue lists only KEMs, so these are compared with the page alone. Counts disagreements.
fn check_special_sets(page: &str) -> usize {
    let mut disagreements = 0;
    for (names, copies, set) in lizard::SPECIAL_SETS {
        let log2 = set.failure_of_multiple(*copies).log2();
        for name in *names {
            println!("{name:30} {log2:>9.1}");
            if !has_row(page, name, &format!("| {log2:.0} |")) {
                eprintln!("{name}: no row of docs/library.md ends with the model's rate");
                disagreements += 1;
            }
        }
    }
    disagreements
}

fn read_page(name: &str) -> Result<String, String> {
    let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))
}

#[derive(Clone, Copy)]
struct Estimate {
    log2: f64,
    /// In bits.
    tolerance: f64,
}

fn model(name: &str, effort: usize, seed: u64) -> Option<Estimate> {
    let (chance, tolerance) = if let Some(set) = find(lizard::SETS, name) {
        (set.failure(), ROUNDING)
    } else if let Some(set) = find(lac::SETS, name) {
        (set.failure(), ROUNDING)
    } else {
        let chance = splitting::failure(find(noise::SETS, name)?, effort, seed);
        (chance, ROUNDING + SAMPLING / (effort as f64).sqrt())
    };
    let log2 = chance.log2();
    Some(Estimate { log2, tolerance })
}

fn find<'a, T>(sets: &'a [(&str, T)], name: &str) -> Option<&'a T> {
    sets.iter().find(|set| set.0 == name).map(|set| &set.1)
}

fn agrees(published: Option<f64>, model: Option<Estimate>) -> bool {
    match (published, model) {
        (Some(published), Some(model)) => (published - model.log2).abs() <= model.tolerance,
        (None, None) => true,
        _ => false,
    }
}

fn is_listed(page: &str, name: &str, info: &AlgorithmInfo) -> bool {
    let (claimed, recomputed) = (info.claimed_failure_log2, info.recomputed_failure_log2);
    has_row(
        page,
        name,
        &format!("| {claimed} | {} |", or_dash(recomputed)),
    )
}

fn has_row(page: &str, name: &str, end: &str) -> bool {
    let start = format!("| `{name}` |");
    page.lines()
        .any(|row| row.starts_with(&start) && row.ends_with(end))
}

fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

/// Rates are published in whole bits.
const ROUNDING: f64 = 0.5;
/// About three standard deviations of splitting at an effort of 1, in bits.
const SAMPLING: f64 = 3.5;
