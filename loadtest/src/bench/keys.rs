//! A store with many keys against one with ten times as many.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use futures_util::stream::{self, StreamExt, TryStreamExt};
use kemd_core::Algorithm;
use kemd_proto::{Client, v1};

use super::idle::idle_memory;
use super::report::{Report, least, median};
use super::rig::{Rig, Server, round_trip};

#[derive(Args)]
pub(super) struct Options {
    /// The keys in the smaller store
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(1000..=100_000))]
    keys: u32,
    /// The bound on the key cache, in MiB
    #[arg(long, default_value_t = 32)]
    cache: u32,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let cache_size = format!("{}MiB", options.cache);
    let bound = f64::from(options.cache) * 1.048_576;
    let mut servers = Vec::new();
    for count in [options.keys, 10 * options.keys] {
        report.heading(format!("{count} {} keys in SQLite", Algorithm::default()));
        let data_dir = format!("{count}-keys");
        let start = async || {
            rig.kemd(&data_dir, &[("KEMD_KEYS_CACHE_SIZE", &cache_size)])
                .await
        };

        let kemd = start().await?;
        let create = async |client: &Client, name: String| {
            Ok(client
                .create_key(&name, Algorithm::default())
                .await
                .map(drop)?)
        };
        report.note(
            "created",
            for_every_key(&kemd, count, create).await?,
            "keys/s",
        );
        drop(kemd);

        let kemd = start().await?;
        report.at_most(
            "ready after kill -9",
            kemd.time_to_ready.as_secs_f64(),
            "s",
            2.0,
        );
        report.note("memory when ready", kemd.process.memory()?, "MB");
        let rate = for_every_key(&kemd, count, async |client, name| {
            round_trip(client, &name).await
        })
        .await?;
        report.note("each fetched, loaded and used once", rate, "keys/s");
        let status = kemd.client().await?.call(v1::GetStatusRequest {}).await?;
        report.at_most(
            "the cache, by its own count",
            status.cache_bytes as f64 / 1e6,
            "MB",
            bound,
        );
        report.at_most(
            "peak memory (the bound plus an idle server)",
            kemd.process.peak_memory()?,
            "MB",
            bound + idle_memory(rig),
        );
        servers.push(kemd);
    }

    let (mut fewer, mut more) = (Vec::new(), Vec::new());
    for _ in 0..5 {
        fewer.push(page_millis(&servers[0]).await?);
        more.push(page_millis(&servers[1]).await?);
    }
    let (fewer, more) = (least(fewer), least(more));
    report.heading(format!("Listing every key: the median page of {PAGE_SIZE}"));
    report.note("the smaller store", fewer, "ms");
    report.note("the larger store", more, "ms");
    report.at_most(
        "larger against smaller (10% for noise)",
        more / fewer,
        "times",
        1.1,
    );
    Ok(())
}

/// Returns the keys done each second.
async fn for_every_key(
    kemd: &Server,
    count: u32,
    job: impl AsyncFn(&Client, String) -> Result<()>,
) -> Result<f64> {
    // The server throttles a caller's cache misses, so this may need many tries.
    let client = kemd
        .target
        .clone()
        .cache_bytes(0)
        .max_attempts(100)
        .connect()
        .await?;
    let start = Instant::now();
    let jobs = stream::iter(0..count).map(|number| job(&client, format!("key-{number:07}")));
    jobs.buffer_unordered(16).try_collect::<()>().await?;
    Ok(f64::from(count) / start.elapsed().as_secs_f64())
}

async fn page_millis(kemd: &Server) -> Result<f64> {
    let request = v1::ListKeysRequest {
        page_size: PAGE_SIZE,
        ..Default::default()
    };
    let mut pages = std::pin::pin!(kemd.client().await?.pages(request));
    let (mut times, mut asked) = (Vec::new(), Instant::now());
    while let Some(page) = pages.try_next().await? {
        if page.keys.len() == PAGE_SIZE as usize {
            times.push(asked.elapsed().as_secs_f64() * 1e3);
        }
        asked = Instant::now();
    }
    ensure!(!times.is_empty(), "the server listed no full page");
    Ok(median(&times))
}

const PAGE_SIZE: u32 = 100;
