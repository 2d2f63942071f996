//! The encryption schemes, one call at a time: `speed.sh --encryption`.

use std::time::{Duration, Instant};

use kemd_core::encryption::danger_cpa::{self, additive};
use kemd_core::encryption::{DecryptionKey, EncryptionKey, Parameters, cca};
use kemd_core::{Algorithm, Backend, SystemRandom};

use crate::{Outcome, microseconds, time};

/// Prints a table of the sets under `algorithms`, and of those that belong to no KEM.
pub(crate) fn run(algorithms: &[Algorithm], backend: Backend, duration: Duration) -> Outcome<()> {
    let mut rows = Vec::new();
    for parameters in algorithms.iter().copied().flat_map(cca::parameters) {
        rows.push(row(parameters, backend)?);
    }
    let cpa = algorithms.iter().copied().flat_map(danger_cpa::parameters);
    for parameters in cpa.chain([
        danger_cpa::lizard_classical(),
        danger_cpa::lizard_recommended(),
        danger_cpa::lizard_paranoid(),
        danger_cpa::lizard_smartphone(),
        danger_cpa::lizard_32(),
        danger_cpa::lizard_32_packed(),
    ]) {
        rows.push(row(parameters, backend)?);
    }
    for parameters in [additive::parameters(), additive::parameters_packed()] {
        let (mut row, ciphertext) = (
            row(parameters, backend)?,
            vec![0; parameters.ciphertext_len()],
        );
        additive::add(&ciphertext, &ciphertext)?;
        row.cells
            .push(cell(16, move || additive::add(&ciphertext, &ciphertext)));
        rows.push(row);
    }

    let (mut rounds, start) = (0, Instant::now());
    while rounds == 0 || start.elapsed() < duration {
        for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
            cell.best = cell.best.min((cell.sample)());
        }
        rounds += 1;
    }

    println!("{backend}, in microseconds; the best of {rounds} rounds.\n");
    println!(
        "| Set | Generate | Load public key | Encrypt | Decrypt | Add |\n|---|--:|--:|--:|--:|--:|"
    );
    for Row { name, cells } in rows {
        let mut times = Vec::from_iter(cells.iter().map(|cell| microseconds(cell.best)));
        times.resize(5, "-".into());
        println!("| `{name}` | {} |", times.join(" | "));
    }
    Ok(())
}

struct Row {
    name: String,
    cells: Vec<Cell>,
}

/// In nanoseconds.
struct Cell {
    sample: Box<dyn Fn() -> f64>,
    best: f64,
}

fn row<Kind: 'static>(parameters: Parameters<Kind>, backend: Backend) -> Outcome<Row> {
    let generate = move || DecryptionKey::generate(parameters, backend, &mut SystemRandom);
    let private = generate()?;
    let encoded = private.public_key();
    let load = move || EncryptionKey::from_bytes(parameters, backend, &encoded);
    let (public, message) = (load()?, vec![42; parameters.message_len()]);
    let encrypt = move || public.encrypt(&message, &mut SystemRandom);
    let ciphertext = encrypt()?;
    let decrypt = move || private.decrypt(&ciphertext);
    decrypt()?;
    Ok(Row {
        name: format!("{parameters:?}"),
        cells: vec![
            cell(1, generate),
            cell(1, load),
            cell(8, encrypt),
            cell(8, decrypt),
        ],
    })
}

fn cell<T>(repeats: u32, work: impl Fn() -> T + 'static) -> Cell {
    Cell {
        sample: Box::new(move || time(repeats, &work)),
        best: f64::MAX,
    }
}
