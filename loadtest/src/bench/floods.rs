//! One caller sends what costs the server most, while another decapsulates and disables.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytes::Bytes;
use clap::{Args, ValueEnum};
use futures_util::future::try_join_all;
use kemd_core::Algorithm;
use kemd_proto::client::Error;
use kemd_proto::{Client, v1};
use parking_lot::Mutex;
use tokio::time::sleep;

use super::idle::idle_memory;
use super::report::{Report, greatest};
use super::rig::{Rig, Server, round_trip};
use crate::load::parse_duration;

#[derive(Args)]
pub(super) struct Options {
    /// Which floods to send [default: all]
    floods: Vec<Flood>,
    /// How long each lasts
    #[arg(long, default_value = "8s", value_parser = parse_duration)]
    duration: Duration,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Flood {
    /// Batches that each name 1,024 versions of a large key
    Versions,
    /// New keys of the largest algorithm
    Creates,
    /// Batches of versions that do not exist
    Refusals,
    /// JSON bodies of 8 MB that are malformed
    Json,
    /// Connections that are kept open, under a limit of 128 open files
    Connections,
}

/// The calls of one flood.
struct Flooder<'a> {
    kemd: &'a Server,
    client: Client,
    json: Bytes,
    kept: Mutex<Vec<Client>>,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let floods = match &options.floods[..] {
        [] => Flood::value_variants(),
        chosen => chosen,
    };
    for &flood in floods {
        let (name, sizes) = (
            format!("{flood:?}"),
            [CACHE, BUFFER].map(|size| format!("{size}MiB")),
        );
        let settings = [
            ("KEMD_KEYS_CACHE_SIZE", &*sizes[0]),
            ("KEMD_LIMITS_BUFFER_SIZE", &*sizes[1]),
        ];
        let open_files = matches!(flood, Flood::Connections).then_some(128);
        let kemd = rig.kemd_with_files(&name, &settings, open_files).await?;
        let (flooder, quiet) = (Flooder::new(&kemd, flood).await?, Quiet::new(&kemd).await?);

        let (end, outcomes) = (
            Instant::now() + options.duration,
            Mutex::new(BTreeMap::new()),
        );
        let send = async |sender| {
            for number in (sender..)
                .step_by(SENDERS)
                .take_while(|_| Instant::now() < end)
            {
                let outcome = flooder.send(flood, number).await?;
                *outcomes.lock().entry(outcome).or_insert(0.0) += 1.0;
            }
            anyhow::Ok(())
        };
        let senders = try_join_all((0..SENDERS).map(send));
        let (_, quiet) = tokio::try_join!(senders, quiet.run(end))?;

        report.heading(format!(
            "{name}, with a {CACHE} MiB cache and a {BUFFER} MiB buffer"
        ));
        for (outcome, calls) in outcomes.into_inner() {
            report.note(&format!("flood: {outcome}"), calls, "calls");
        }
        let guide = idle_memory(rig) + f64::from(CACHE + BUFFER) * 1.048_576;
        report.at_most("peak memory", kemd.process.peak_memory()?, "MB", guide);
        for (what, calls) in quiet {
            let served = 100.0 * calls.iter().flatten().count() as f64 / calls.len() as f64;
            let slowest = greatest(calls.iter().flatten().map(Duration::as_secs_f64));
            report.at_least(
                &format!("quiet {what} served, of {}", calls.len()),
                served,
                "%",
                100.0,
            );
            report.note("  the slowest", slowest * 1e3, "ms");
        }
    }
    Ok(())
}

impl<'a> Flooder<'a> {
    async fn new(kemd: &'a Server, flood: Flood) -> Result<Self> {
        let client = kemd.target.clone().max_attempts(1).connect().await?;
        client.create_key("noisy", Algorithm::RLizardCat5).await?;
        if let Flood::Versions = flood {
            for _ in 1..BATCH {
                client.rotate_key("noisy").await?;
            }
        }
        let json = [br#"{"dryRun":""#, &vec![0x7f; 8_000_000][..], br#""}"#].concat();
        Ok(Self {
            kemd,
            client,
            json: json.into(),
            kept: Mutex::default(),
        })
    }

    /// Makes one call, and says how it ended.
    async fn send(&self, flood: Flood, number: usize) -> Result<String> {
        let batch = |first: u32| {
            let item = |index: u32| v1::DecapsulateItem {
                // Each call goes through the versions in another order.
                version: first + (index * (2 * (number as u32 % BATCH) + 1)) % BATCH,
                ciphertext: Bytes::from_static(&[0]),
                ..Default::default()
            };
            self.client.call(v1::BatchDecapsulateRequest {
                name: "noisy".into(),
                items: (0..BATCH).map(item).collect(),
            })
        };
        Ok(match flood {
            Flood::Versions => outcome(batch(1).await),
            Flood::Refusals => outcome(batch(2).await),
            Flood::Creates => {
                let request = v1::CreateKeyRequest {
                    name: format!("noisy-{number}"),
                    algorithm: Algorithm::LizardCat5N1088.to_string(),
                    allow_weak: true,
                    ..Default::default()
                };
                outcome(self.client.call(request).await)
            }
            Flood::Json => {
                let reply = self.kemd.json_channel()?.post("/v1/keys", &self.json).await;
                reply.map_or(BROKEN.into(), |reply| {
                    format!("HTTP {}", reply.status().as_u16())
                })
            }
            Flood::Connections => {
                sleep(Duration::from_millis(200)).await;
                let client = self
                    .kemd
                    .target
                    .clone()
                    .max_attempts(1)
                    .timeout(Duration::from_secs(2));
                let client = client.connect_lazy()?;
                let reply = client.call(v1::WhoAmIRequest {}).await;
                self.kept.lock().extend(reply.is_ok().then_some(client));
                outcome(reply)
            }
        })
    }
}

/// A caller that connects afresh for each round, and never retries.
struct Quiet<'a>(&'a Server);

/// How long each call took, or `None` if it failed.
type Calls = Vec<Option<Duration>>;

impl<'a> Quiet<'a> {
    async fn new(kemd: &'a Server) -> Result<Self> {
        let client = kemd.other_callers_target.clone().connect().await?;
        client.create_key(QUIET, Algorithm::default()).await?;
        ensure!(client.rotate_key(QUIET).await?.primary_version == 2);
        Ok(Self(kemd))
    }

    async fn run(&self, end: Instant) -> Result<[(&'static str, Calls); 2]> {
        let (mut decapsulations, mut changes) = (Calls::new(), Calls::new());
        while Instant::now() < end {
            sleep(Duration::from_millis(100)).await;
            let client = (self.0.other_callers_target.clone().max_attempts(1)).connect_lazy()?;
            decapsulations.push(timed(round_trip(&client, QUIET)).await);
            let disable = v1::DisableVersionRequest {
                name: QUIET.into(),
                version: 1,
                ..Default::default()
            };
            changes.push(timed(client.call(disable)).await);
            let enable = v1::EnableVersionRequest {
                name: QUIET.into(),
                version: 1,
                ..Default::default()
            };
            changes.push(timed(client.call(enable)).await);
        }
        Ok([
            ("round trips", decapsulations),
            ("disables and enables", changes),
        ])
    }
}

async fn timed<T, E: std::fmt::Display>(
    call: impl Future<Output = Result<T, E>>,
) -> Option<Duration> {
    let started = Instant::now();
    let reply = call
        .await
        .inspect_err(|error| eprintln!("the quiet caller: {error}"));
    reply.ok().map(|_| started.elapsed())
}

fn outcome<T>(reply: Result<T, Error>) -> String {
    reply.map_or_else(
        |error| error.reason().unwrap_or(BROKEN).into(),
        |_| "answered".into(),
    )
}

const QUIET: &str = "quiet";
const BROKEN: &str = "cut off";
const SENDERS: usize = 64;
const BATCH: u32 = 1024;
/// In MiB.
const CACHE: u32 = 32;
const BUFFER: u32 = 48;
