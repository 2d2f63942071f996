//! Kernel speed, in units of the fastest other ML-KEM-768 decapsulation. Run `speed.sh`.
//!
//! Machines are noisy, so all candidates take turns and each keeps the best of many short samples.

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
    let (mut seconds, mut algorithms) = (60, Vec::new());
    let mut arguments = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench");
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--seconds" => {
                seconds = arguments
                    .next()
                    .ok_or("--seconds needs a number")?
                    .parse()?
            }
            name => algorithms.push(name.parse()?),
        }
    }
    if algorithms.is_empty() {
        algorithms = Algorithm::ALL.to_vec();
    }
    let mut subjects = algorithms
        .into_iter()
        .map(Subject::new)
        .collect::<Outcome<Vec<_>>>()?;

    let program = std::env::var("KEM_PEER").map_err(|_| "run core/benches/speed.sh")?;
    let mut peer = Command::new(program)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut ask = peer.stdin.take().ok_or("no pipe")?;
    let mut answers = BufReader::new(peer.stdout.take().ok_or("no pipe")?).lines();

    let (mut peers, mut rounds, start) = ([f64::MAX; 2], 0, Instant::now());
    while start.elapsed() < Duration::from_secs(seconds) {
        for subject in &mut subjects {
            writeln!(ask)?;
            for (best, time) in peers
                .iter_mut()
                .zip(answers.next().ok_or("the peer stopped")??.split(' '))
            {
                *best = best.min(time.parse()?);
            }
            subject.sample(rounds);
        }
        rounds += 1;
    }
    drop(ask);
    peer.wait()?;

    let [libcrux, aws] = peers;
    println!("{} back end, {rounds} rounds", Backend::detect());
    println!(
        "ML-KEM-768: libcrux {libcrux:.0} ns, aws-lc-rs {aws:.0} ns; the faster is one unit\n"
    );
    println!(
        "| Algorithm | Batch of 64 | Target | Alone | Target | Encapsulate | 16 keys / 1 key | Key generation |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for subject in &subjects {
        subject.report(libcrux.min(aws));
    }
    Ok(())
}

struct Subject {
    algorithm: Algorithm,
    keys: Vec<DecapsulationKey>,
    public: EncapsulationKey,
    /// 64 ciphertexts for the first key, and 64 that take the keys in turn.
    ciphertexts: [Vec<Vec<u8>>; 2],
    /// Nanoseconds: in a batch, alone, to encapsulate, in a mixed batch, to generate a key.
    best: [f64; 5],
}

impl Subject {
    fn new(algorithm: Algorithm) -> Outcome<Self> {
        let backend = Backend::detect();
        let keys = (0..16)
            .map(|_| DecapsulationKey::generate(algorithm, backend, &mut SystemRandom))
            .collect::<Result<Vec<_>, _>>()?;
        let public =
            |i: usize| EncapsulationKey::from_bytes(algorithm, backend, keys[i].public_key());
        let ciphertexts = |key_count: usize| -> Outcome<Vec<_>> {
            (0..64)
                .map(|i| Ok(public(i % key_count)?.encapsulate(&mut SystemRandom)?.0))
                .collect()
        };
        Ok(Self {
            algorithm,
            public: public(0)?,
            ciphertexts: [ciphertexts(1)?, ciphertexts(16)?],
            keys,
            best: [f64::MAX; 5],
        })
    }

    fn sample(&mut self, round: u32) {
        // Matrix sets are a hundred times dearer, and sit out most rounds.
        let repeats = (200 / self.algorithm.info().cost).max(1);
        if repeats == 1 && !round.is_multiple_of(8) {
            return;
        }
        let batch: Vec<_> = self.ciphertexts[0].iter().map(Vec::as_slice).collect();
        let mixed: Vec<_> = self
            .keys
            .iter()
            .cycle()
            .zip(self.ciphertexts[1].iter().map(Vec::as_slice))
            .collect();
        let key = &self.keys[0];
        let times = [
            time(1, || key.decapsulate_batch(&batch)) / 64.0,
            time(repeats, || key.decapsulate(batch[0])),
            time(repeats, || self.public.encapsulate(&mut SystemRandom)),
            time(1, || decapsulate_mixed(&mixed)) / 64.0,
            time(1, || {
                DecapsulationKey::generate(self.algorithm, Backend::detect(), &mut SystemRandom)
            }),
        ];
        self.best = std::array::from_fn(|i| self.best[i].min(times[i]));
    }

    fn report(&self, unit: f64) {
        let [batch, alone, encapsulate, mixed, _] = self.best.map(|time| time / unit);
        let targets = TARGETS
            .iter()
            .find(|(algorithm, ..)| *algorithm == self.algorithm);
        let against = |measured: f64, target: Option<f64>| match target {
            Some(target) if measured > target => format!("{measured:.2} | {target:.2} (missed)"),
            Some(target) => format!("{measured:.2} | {target:.2}"),
            None => format!("{measured:.2} | -"),
        };
        println!(
            "| `{}` | {} | {} | {encapsulate:.2} | {:.2} | {:.0} µs |",
            self.algorithm,
            against(batch, targets.map(|target| target.1)),
            against(alone, targets.map(|target| target.2)),
            mixed / batch,
            self.best[4] / 1e3,
        );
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

/// In units, for an item of a batch and alone: 3 and 1.5 times the speed of each scheme's own
/// variable-time C code, or 1.3 and 1 times for matrix Lizard.
const TARGETS: [(Algorithm, f64, f64); 19] = [
    (Algorithm::MlKem768, 1.10, 1.10),
    (Algorithm::RLizardCat1, 1.10, 2.20),
    (Algorithm::RLizardCat3N1024, 2.19, 4.39),
    (Algorithm::RLizardCat3N2048, 2.92, 5.83),
    (Algorithm::RLizardCat5, 4.00, 8.00),
    (Algorithm::LizardCat1N536, 20.4, 26.5),
    (Algorithm::LizardCat1N663, 21.5, 28.0),
    (Algorithm::LizardCat3N816, 35.0, 45.5),
    (Algorithm::LizardCat3N952, 40.3, 52.4),
    (Algorithm::LizardCat5N1088, 53.2, 69.2),
    (Algorithm::LizardCat5N1300, 51.8, 67.4),
    (Algorithm::Lac128V2, 0.73, 1.47),
    (Algorithm::Lac192V2, 2.06, 4.13),
    (Algorithm::Lac256V2, 2.41, 4.81),
    (Algorithm::Tiger128, 0.62, 1.24),
    (Algorithm::Tiger192, 0.99, 1.98),
    (Algorithm::Tiger256, 1.39, 2.77),
    (Algorithm::LizarMongComfort, 0.55, 1.10),
    (Algorithm::LizarMongStrong, 1.13, 2.27),
];
