//! Kernel speed on each vector back end, in units of libcrux's ML-KEM-768 decapsulation. Run
//! `speed.sh`.
//!
//! Machines are noisy, so all candidates take turns and each keeps the best of many short samples.

#[cfg(feature = "encryption")]
mod encryption;

use std::error::Error;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use kemd_core::{
    Algorithm, Backend, DecapsulationKey, EncapsulationKey, SystemRandom, decapsulate_mixed,
};
use rustix::time::{ClockId, clock_gettime};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let (mut seconds, mut algorithms, mut encryption) = (None, Vec::new(), false);
    let mut backends: Vec<_> = Backend::available()
        .filter(|&backend| backend != Backend::PORTABLE)
        .collect();
    backends.reverse();
    let mut arguments = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench");
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--seconds" => {
                let number = arguments.next().ok_or("--seconds needs a number")?;
                seconds = Some(Duration::from_secs(number.parse()?));
            }
            "--encryption" => encryption = true,
            "--portable" => backends = vec![Backend::PORTABLE],
            name => algorithms.push(name.parse()?),
        }
    }
    if algorithms.is_empty() {
        algorithms = Algorithm::ALL.to_vec();
    }
    if encryption {
        #[cfg(not(feature = "encryption"))]
        return Err("run core/benches/speed.sh".into());
        #[cfg(feature = "encryption")]
        return encryption::run(
            &algorithms,
            backends.pop().unwrap_or(Backend::PORTABLE),
            seconds.unwrap_or(Duration::from_secs(20)),
        );
    }
    let subjects = |algorithm| {
        backends
            .iter()
            .map(|&backend| Subject::new(algorithm, backend))
            .collect()
    };
    let mut rows: Vec<Vec<Subject>> = algorithms
        .into_iter()
        .map(subjects)
        .collect::<Outcome<_>>()?;

    let program = std::env::var("KEM_PEER").map_err(|_| "run core/benches/speed.sh")?;
    let mut peer = Command::new(program)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut ask = peer.stdin.take().ok_or("no pipe")?;
    let mut answers = BufReader::new(peer.stdout.take().ok_or("no pipe")?).lines();

    let (mut peers, mut rounds, start) = ([[f64::NAN; 3]; 3], 0, Instant::now());
    while start.elapsed() < seconds.unwrap_or(Duration::from_secs(90)) {
        for row in &mut rows {
            writeln!(ask)?;
            let times = answers.next().ok_or("the peer stopped")??;
            for (best, time) in peers.as_flattened_mut().iter_mut().zip(times.split(' ')) {
                *best = best.min(time.parse()?);
            }
            row.iter_mut().for_each(|subject| subject.sample(rounds));
        }
        rounds += 1;
    }
    drop(ask);
    peer.wait()?;

    let unit = peers[0][1];
    println!("{rounds} rounds; one unit is {unit:.0} ns. A target follows a slash.\n");
    println!("| Peer | `ml-kem-512` | `ml-kem-768` | `ml-kem-1024` |\n|---|--:|--:|--:|");
    for (name, times) in PEERS.iter().zip(peers) {
        let cells = times.map(|time| format!("{:.2}", time / unit).replace("NaN", "-"));
        println!("| {name} | {} |", cells.join(" | "));
    }
    table(&rows, ["batch of 64", "alone"], |subject| {
        subject.decapsulation(unit)
    });
    table(&rows, ["encapsulate", "16 keys / 1 key"], |subject| {
        subject.others(unit)
    });

    println!("\nIn microseconds:");
    let titles = ["batch of 64", "alone", "encapsulate", "key generation"];
    table(&rows, titles, |subject| {
        [0, 1, 2, 4].map(|i| microseconds(subject.best[i]))
    });
    println!("\n| ML-KEM-768 by | µs |\n|---|--:|");
    for subject in rows
        .iter()
        .flatten()
        .filter(|it| it.algorithm == Algorithm::MlKem768)
    {
        for (how, time) in ["in a batch", "alone"].iter().zip(subject.best) {
            println!(
                "| kemd, {}, {how} | {} |",
                subject.backend,
                microseconds(time)
            );
        }
    }
    for (name, times) in PEERS.iter().zip(peers) {
        println!("| {name} | {} |", microseconds(times[1]));
    }
    Ok(())
}

fn microseconds(nanoseconds: f64) -> String {
    let decimals = usize::from(nanoseconds < 100e3);
    format!("{:.decimals$}", nanoseconds / 1e3)
}

/// A row for each algorithm, and `N` columns for each back end.
fn table<const N: usize>(
    rows: &[Vec<Subject>],
    titles: [&str; N],
    cells: impl Fn(&Subject) -> [String; N],
) {
    let line = |row: &[Subject], cells: &dyn Fn(&Subject) -> [String; N]| {
        row.iter().flat_map(cells).collect::<Vec<_>>().join(" | ")
    };
    let heading = line(&rows[0], &|subject| {
        titles.map(|title| format!("{}, {title}", subject.backend))
    });
    println!(
        "\n| Algorithm | {heading} |\n|---|{}",
        "--:|".repeat(N * rows[0].len())
    );
    for row in rows {
        println!("| `{}` | {} |", row[0].algorithm, line(row, &cells));
    }
}

struct Subject {
    algorithm: Algorithm,
    backend: Backend,
    keys: Vec<DecapsulationKey>,
    public: EncapsulationKey,
    /// 64 ciphertexts for the first key, and 64 that take the keys in turn.
    ciphertexts: [Vec<Vec<u8>>; 2],
    /// Nanoseconds: in a batch, alone, to encapsulate, in a mixed batch, to generate a key.
    best: [f64; 5],
}

impl Subject {
    fn new(algorithm: Algorithm, backend: Backend) -> Outcome<Self> {
        let keys = (0..16)
            .map(|_| DecapsulationKey::generate(algorithm, backend, &mut SystemRandom))
            .collect::<Result<Vec<_>, _>>()?;
        let mut public = (keys.iter())
            .map(|key| EncapsulationKey::from_bytes(algorithm, backend, key.public_key()))
            .collect::<Result<Vec<_>, _>>()?;
        let ciphertexts = |key_count: usize| -> Outcome<Vec<_>> {
            (0..64)
                .map(|i| Ok(public[i % key_count].encapsulate(&mut SystemRandom)?.0))
                .collect()
        };
        Ok(Self {
            algorithm,
            backend,
            ciphertexts: [ciphertexts(1)?, ciphertexts(16)?],
            public: public.swap_remove(0),
            keys,
            best: [f64::MAX; 5],
        })
    }

    fn sample(&mut self, round: u32) {
        // Matrix sets are a hundred times dearer, and sit out most rounds.
        let repeats = (200 / self.algorithm.info().cost).max(1);
        if repeats == 1 && !round.is_multiple_of(16) {
            return;
        }
        let batch: Vec<_> = self.ciphertexts[0].iter().map(Vec::as_slice).collect();
        let mixed = self.ciphertexts[1].iter().map(Vec::as_slice);
        let mixed: Vec<_> = self.keys.iter().cycle().zip(mixed).collect();
        let key = &self.keys[0];
        let times = [
            time(1, || key.decapsulate_batch(&batch)) / 64.0,
            time(repeats, || key.decapsulate(batch[0])),
            time(repeats, || self.public.encapsulate(&mut SystemRandom)),
            time(1, || decapsulate_mixed(&mixed)) / 64.0,
            time(1, || {
                DecapsulationKey::generate(self.algorithm, self.backend, &mut SystemRandom)
            }),
        ];
        self.best = std::array::from_fn(|i| self.best[i].min(times[i]));
    }

    fn decapsulation(&self, unit: f64) -> [String; 2] {
        let targets = TARGETS
            .iter()
            .find(|(algorithm, ..)| *algorithm == self.algorithm);
        let targets = match self.backend.name() {
            "avx2" => targets.map(|targets| targets.1),
            "avx512" => targets.map(|targets| targets.2),
            _ => None,
        };
        [0, 1].map(|i| against(self.best[i] / unit, targets.map(|targets| targets[i])))
    }

    fn others(&self, unit: f64) -> [String; 2] {
        let [batch, _, encapsulate, mixed, _] = self.best;
        let target = |target| (self.algorithm == Algorithm::MlKem768).then_some(target);
        [
            against(encapsulate / unit, target(0.30)),
            against(mixed / batch, Some(1.1)),
        ]
    }
}

fn against(measured: f64, target: Option<f64>) -> String {
    match target {
        Some(target) if measured > target => format!("{measured:.2} / {target:.2} (missed)"),
        Some(target) => format!("{measured:.2} / {target:.2}"),
        None => format!("{measured:.2}"),
    }
}

/// Nanoseconds for one call, after a call to warm the caches. A batch of matrix ciphertexts outlasts
/// a time slice, so this counts only the time that the thread ran.
fn time<T>(repeats: u32, work: impl Fn() -> T) -> f64 {
    black_box(work());
    let start = clock_gettime(ClockId::ThreadCPUTime);
    for _ in 0..repeats {
        black_box(work());
    }
    let spent = clock_gettime(ClockId::ThreadCPUTime) - start;
    (spent.tv_sec as f64 * 1e9 + spent.tv_nsec as f64) / f64::from(repeats)
}

const PEERS: [&str; 3] = ["libcrux", "graviola", "aws-lc-rs"];

/// In units, for an item of a batch and alone, on AVX2 and on AVX-512. For the research schemes, the
/// first pair is 3 and 1.5 times the speed of their own variable-time C, or 1.3 and 1 times for
/// matrix Lizard.
const TARGETS: [(Algorithm, [f64; 2], [f64; 2]); 22] = [
    (Algorithm::MlKem512, [0.30, 0.50], [0.17, 0.36]),
    (Algorithm::MlKem768, [0.38, 0.60], [0.22, 0.43]),
    (Algorithm::MlKem1024, [0.50, 0.85], [0.29, 0.62]),
    (Algorithm::XWing, [2.3, 2.9], [1.65, 2.8]),
    (Algorithm::RLizardCat1, [1.10, 2.20], [0.78, 2.20]),
    (Algorithm::RLizardCat3N1024, [2.19, 4.39], [2.19, 4.39]),
    (Algorithm::RLizardCat3N2048, [2.92, 5.83], [2.92, 5.83]),
    (Algorithm::RLizardCat5, [4.00, 8.00], [4.00, 8.00]),
    (Algorithm::LizardCat1N536, [20.4, 26.5], [20.4, 26.5]),
    (Algorithm::LizardCat1N663, [21.5, 28.0], [21.5, 28.0]),
    (Algorithm::LizardCat3N816, [35.0, 45.5], [35.0, 45.5]),
    (Algorithm::LizardCat3N952, [40.3, 52.4], [40.3, 52.4]),
    (Algorithm::LizardCat5N1088, [53.2, 69.2], [53.2, 69.2]),
    (Algorithm::LizardCat5N1300, [51.8, 67.4], [51.8, 67.4]),
    (Algorithm::Lac128V2, [0.73, 1.47], [0.70, 1.47]),
    (Algorithm::Lac192V2, [2.06, 4.13], [2.06, 4.13]),
    (Algorithm::Lac256V2, [2.41, 4.81], [2.41, 4.81]),
    (Algorithm::Tiger128, [0.62, 1.24], [0.52, 1.24]),
    (Algorithm::Tiger192, [0.99, 1.98], [0.99, 1.98]),
    (Algorithm::Tiger256, [1.39, 2.77], [1.39, 2.77]),
    (Algorithm::LizarMongComfort, [0.55, 1.10], [0.50, 1.10]),
    (Algorithm::LizarMongStrong, [1.13, 2.27], [1.13, 2.27]),
];
