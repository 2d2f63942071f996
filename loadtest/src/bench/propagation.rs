//! How soon every replica refuses a version that was disabled through one of them.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use futures_util::future::try_join_all;
use kemd_core::Algorithm;
use kemd_proto::client::Ciphertext;
use kemd_proto::client::reason;
use kemd_proto::{Client, v1};

use super::report::{Report, greatest, median};
use super::rig::{Rig, round_trip};

#[derive(Args)]
pub(super) struct Options {
    /// An empty PostgreSQL database, which is left with keys in it
    #[arg(long, value_name = "URL")]
    store: String,
    /// How many versions to disable
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

pub(super) async fn run(options: Options, rig: &Rig, report: &mut Report) -> Result<()> {
    let (mut replicas, mut clients) = (Vec::new(), Vec::new());
    for name in ["first", "second", "third"] {
        let replica = rig
            .kemd(name, &[("KEMD_STORE_URL", &options.store)])
            .await?;
        clients.push(replica.client().await?);
        replicas.push(replica);
    }

    let mut delays = Vec::new();
    for (round, operator) in (0..options.rounds).zip(clients.iter().cycle()) {
        let name = format!("propagation-{round}");
        operator.create_key(&name, Algorithm::default()).await?;
        // Now every replica has the version in its cache.
        try_join_all(clients.iter().map(|client| round_trip(client, &name))).await?;
        let (ciphertext, _) = operator.encapsulate(&name).await?;

        let start = Instant::now();
        let version = ciphertext.version;
        operator
            .call(v1::DisableVersionRequest {
                name,
                version,
                allow_primary: true,
                ..Default::default()
            })
            .await?;
        try_join_all(
            clients
                .iter()
                .map(|client| until_refused(client, &ciphertext)),
        )
        .await?;
        delays.push(start.elapsed().as_secs_f64() * 1e3);
    }
    report.heading("From sending DisableVersion until three replicas refuse the version");
    report.note("median", median(&delays), "ms");
    report.at_most(
        &format!("worst of {}", delays.len()),
        greatest(delays),
        "ms",
        2000.0,
    );
    Ok(())
}

async fn until_refused(client: &Client, ciphertext: &Ciphertext) -> Result<()> {
    let start = Instant::now();
    loop {
        match client.decapsulate(ciphertext).await {
            Ok(_) => ensure!(
                start.elapsed() < Duration::from_secs(60),
                "a replica never refused"
            ),
            Err(error) if error.reason() == Some(reason::VERSION_NOT_ENABLED) => return Ok(()),
            Err(error) => bail!(error),
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}
