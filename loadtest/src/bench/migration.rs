//! What it costs to move a table's envelopes to a new version, beside opening and sealing them.

use anyhow::{Result, ensure};
use bytes::Bytes;
use clap::Args;
use kemd_core::Algorithm;
use kemd_proto::client::{Error, RewrapOptions};

use super::report::{Report, least};
use super::rig::{Rig, Server};

#[derive(Args)]
pub(super) struct Options {
    /// The key's algorithm
    #[arg(long, default_value_t)]
    algorithm: Algorithm,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let kemd = rig.kemd("kemd", &[]).await?;
    let client = kemd.client().await?;
    client.create_key(KEY, options.algorithm).await?;
    let row = |number| {
        (
            Bytes::from(format!("{number:016}")),
            Bytes::from(format!("row {number}")),
        )
    };
    let rows = Vec::from_iter((0..ROWS).map(row));
    let key = client.recipient(KEY).await?;
    let seal =
        |(text, aad): &(Bytes, Bytes)| Ok((key.seal(aad, text)?.to_bytes().into(), aad.clone()));
    let table = rows.iter().map(seal).collect::<Result<Vec<_>>>()?;
    client.rotate_key(KEY).await?;

    let (mut costs, options) = ([const { Vec::new() }; 3], RewrapOptions::default());
    for _ in 0..ROUNDS {
        costs[0].push(timed(&kemd, client.open_all(KEY, &table)).await?.0);
        costs[1].push(timed(&kemd, client.seal_all(KEY, &rows)).await?.0);
        let (cost, moved) = timed(&kemd, client.rewrap_all(&table, &options)).await?;
        ensure!(
            moved.iter().all(|it| it.version() == 2),
            "an envelope stayed"
        );
        costs[2].push(cost);
    }
    let [open, seal, rewrap] = costs.map(least);
    let calls = rig
        .audit_log("kemd")?
        .matches(r#""operation":"batch_rewrap""#)
        .count();

    report.heading(format!(
        "{ROWS} envelopes of 16 bytes, in batches: CPU for each"
    ));
    report.note("open", open, "µs");
    report.note("seal", seal, "µs");
    report.at_most("rewrap", rewrap, "µs", 1.3 * (open + seal));
    report.at_most(
        "calls to rewrap them all",
        calls as f64 / f64::from(ROUNDS),
        "",
        20.0,
    );
    Ok(())
}

/// The server's microseconds for each row, and the results, none of which may be a refusal.
async fn timed<T>(
    kemd: &Server,
    calls: impl Future<Output = Result<Vec<Result<T, Error>>, Error>>,
) -> Result<(f64, Vec<T>)> {
    let before = kemd.process.cpu_time()?;
    let results = calls.await?.into_iter().collect::<Result<_, _>>()?;
    let spent = kemd.process.cpu_time()? - before;
    // Lets the audit log be written.
    tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    Ok((spent.as_secs_f64() * 1e6 / f64::from(ROWS), results))
}

const KEY: &str = "table";
const ROWS: u32 = 20_000;
const ROUNDS: u32 = 7;
