//! Server CPU per item for the calls that the generator does not make: BatchOpen, and JSON.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytes::Bytes;
use futures_util::future::try_join_all;
use kemd_formats::hpke::{self, Aead, Kdf, Suite};
use kemd_proto::client::Recipient;
use kemd_proto::v1::{self, decapsulate_result, open_result};

use super::cpu::{self, SAMPLE_TIME, Sampling};
use super::kernel::Kernel;
use super::report::{Report, least};
use super::rig::{Rig, Server};
use crate::load::{Load, Mode};

pub(super) async fn run(options: Sampling, rig: &Rig, report: &mut Report) -> Result<()> {
    let Sampling { algorithm, rounds } = options;
    let (kemd, floor) = (rig.kemd("kemd", &[]).await?, rig.floor().await?);
    let (kernel, workload) = (Kernel::new(algorithm)?, kemd.workload(algorithm, 1).await?);
    let client = kemd.client().await?;
    let key = client.recipient(&format!("{algorithm}.0")).await?;
    let (open, opened) = batch_open(&key)?;
    let [batch, unary] = json_calls(&key)?;
    let channel = kemd.json_channel()?;

    let mut costs = [const { Vec::new() }; 6];
    for _ in 0..rounds {
        let round = [
            kernel.micros(Mode::Batch),
            open_micros(&key)?,
            (cpu::sample(&floor, Mode::Batch, &workload.for_floor()).await?).micros,
            sample(&kemd, Load::BATCH_SIZE, async || {
                Ok(client.call(open.clone()).await? == opened)
            })
            .await?,
            sample(&kemd, Load::BATCH_SIZE, async || {
                Ok(channel
                    .post(&batch.path, &batch.body)
                    .await?
                    .body()
                    .trim_ascii()
                    == batch.reply)
            })
            .await?,
            sample(&kemd, 1, async || {
                Ok(channel
                    .post(&unary.path, &unary.body)
                    .await?
                    .body()
                    .trim_ascii()
                    == unary.reply)
            })
            .await?,
        ];
        (costs.iter_mut().zip(round)).for_each(|(costs, cost)| costs.push(cost));
    }
    let [kernel, schedule, floor, open, batch, unary] = costs.map(least);

    report.heading(format!("{algorithm}, BatchOpen of 32 bytes: CPU per item"));
    report.note("kernel", kernel, "µs");
    report.note("key schedule and AEAD", schedule, "µs");
    report.note("floor", floor, "µs");
    let floors = if rig.is_isolated { 3.0 } else { 2.0 };
    report.at_most("kemd", open, "µs", kernel + schedule + floors * floor);
    report.heading(format!("{algorithm}, JSON over HTTP/2: CPU per item"));
    report.note("batch", batch, "µs");
    report.note("unary", unary, "µs");
    Ok(())
}

/// Microseconds for each of the `items` of a call, which says whether its reply was right.
async fn sample(kemd: &Server, items: u32, call: impl AsyncFn() -> Result<bool>) -> Result<f64> {
    let (before, end) = (kemd.process.cpu_time()?, Instant::now() + SAMPLE_TIME);
    let repeat = async |_| {
        let mut calls = 0;
        while Instant::now() < end {
            ensure!(call().await?, "the server gave a wrong reply");
            calls += 1;
        }
        Ok(calls)
    };
    let in_flight = if items == 1 { 64 } else { 8 };
    let calls: u32 = try_join_all((0..in_flight).map(repeat)).await?.iter().sum();
    Ok((kemd.process.cpu_time()? - before).as_secs_f64() * 1e6 / f64::from(calls * items))
}

/// A request, and the reply that it must get.
fn batch_open(key: &Recipient) -> Result<(v1::BatchOpenRequest, v1::BatchOpenResponse)> {
    let (mut items, mut results) = (Vec::new(), Vec::new());
    for number in 0..Load::BATCH_SIZE {
        let plaintext = vec![number as u8; 32];
        items.push(v1::OpenItem {
            envelope: key.seal(b"", &plaintext)?.to_bytes().into(),
            ..Default::default()
        });
        let outcome = Some(open_result::Outcome::Plaintext(plaintext.into()));
        results.push(v1::OpenResult { outcome });
    }
    let name = key.name().to_string();
    Ok((
        v1::BatchOpenRequest { name, items },
        v1::BatchOpenResponse { results },
    ))
}

/// What opening a message takes once its secret is known.
fn open_micros(key: &Recipient) -> Result<f64> {
    let suite = Suite::new(key.key().algorithm(), Kdf::default(), Aead::default());
    // A wrong secret costs the same: the tag is checked last.
    let (_, secret) = key.encapsulate()?;
    let sample = || {
        let start = Instant::now();
        (0..64).for_each(|_| {
            drop(black_box(hpke::open(
                suite, &secret, &[0; 32], b"", &[0; 48],
            )))
        });
        start.elapsed().as_secs_f64() * 1e6 / 64.0
    };
    let end = Instant::now() + Duration::from_millis(20);
    Ok(least(std::iter::from_fn(|| {
        (Instant::now() < end).then(sample)
    })))
}

struct JsonCall {
    path: String,
    body: Bytes,
    reply: Bytes,
}

/// A batch, and a unary call.
fn json_calls(key: &Recipient) -> Result<[JsonCall; 2]> {
    let (mut items, mut secrets, version) = (Vec::new(), Vec::new(), key.version());
    for _ in 0..Load::BATCH_SIZE {
        let (ciphertext, secret) = key.encapsulate()?;
        items.push(v1::DecapsulateItem {
            version,
            ciphertext: ciphertext.bytes,
            ..Default::default()
        });
        secrets.push(Bytes::copy_from_slice(secret.as_bytes()));
    }
    let unary = JsonCall {
        path: format!("/v1/keys/{}/decapsulate", key.name()),
        body: serde_json::to_vec(&items[0])?.into(),
        reply: serde_json::to_vec(&v1::DecapsulateResponse {
            version,
            shared_secret: secrets[0].clone(),
        })?
        .into(),
    };
    let results = secrets.into_iter().map(|secret| v1::DecapsulateResult {
        outcome: Some(decapsulate_result::Outcome::SharedSecret(secret)),
    });
    let batch = JsonCall {
        path: format!("/v1/keys/{}/batch-decapsulate", key.name()),
        body: serde_json::to_vec(&serde_json::json!({ "items": items }))?.into(),
        reply: serde_json::to_vec(&v1::BatchDecapsulateResponse {
            results: results.collect(),
        })?
        .into(),
    };
    Ok([batch, unary])
}
