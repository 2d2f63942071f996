//! `kemctl status`, `whoami` and `algorithms`.

use std::fmt::Write;

use anyhow::Result;
use indicatif::HumanBytes;
use kemd_proto::{Client, v1};

use crate::console::{Console, printable};
use crate::exit::Exit;
use crate::table::{Table, duration, or_dash, time, yes_or_no};

pub(crate) async fn status(client: &Client, console: &Console) -> Result<()> {
    let status = client.call(v1::GetStatusRequest {}).await?;
    for file in &status.broken_files {
        console.warn(format_args!(
            "the {file} file is broken, and its last good contents are in use; see `kemd check`"
        ));
    }
    let summary = Table::fields(&[
        ("Ready", &yes_or_no(status.ready)),
        ("Release", &status.release),
        ("Uptime", &duration(status.uptime)),
        ("Back end", &status.backend),
        ("Workers", &status.workers),
        ("Store", &status.store),
        ("Store age", &duration(status.store_age)),
        ("Key cache", &HumanBytes(status.cache_bytes)),
        ("Queued items", &status.queued_items),
    ]);
    let mut devices = Table::new(&[
        "driver",
        "device",
        "healthy",
        "keys",
        "slots",
        "decapsulations",
        "per second",
        "faults",
        "resets",
        "detail",
    ]);
    for device in &status.devices {
        devices.row(&[
            &device.driver,
            &device.name,
            &yes_or_no(device.healthy),
            &device.slots_used,
            &or_dash((device.slots != 0).then_some(device.slots)),
            &device.decapsulations,
            &device.throughput.round(),
            &device.faults,
            &device.resets,
            &device.detail,
        ]);
    }
    let mut protections = Table::new(&["protection", "in force", "detail"]);
    for it in &status.protections {
        protections.row(&[&it.name, &yes_or_no(it.in_force), &it.detail]);
    }
    console.show(&status, format_args!("{summary}\n{devices}\n{protections}"))?;
    if !status.ready {
        return Err(Exit::Unavailable.because("the service is not ready"));
    }
    Ok(())
}

pub(crate) async fn whoami(client: &Client, console: &Console) -> Result<()> {
    let caller = client.call(v1::WhoAmIRequest {}).await?;
    let limit = |limit: Option<u64>| {
        let limit = limit.filter(|&limit| limit < i64::MAX as u64);
        limit.map_or_else(|| "no limit".to_owned(), |limit| limit.to_string())
    };
    let summary = Table::fields(&[
        ("Identity", &caller.identity),
        ("Expires", &time(caller.expire_time)),
        (
            "Work per second",
            &limit(caller.work_per_second.map(u64::from)),
        ),
        ("Most keys", &limit(Some(caller.max_keys))),
        ("Most versions", &limit(Some(caller.max_versions))),
        ("Most stored bytes", &limit(Some(caller.max_stored_bytes))),
    ]);
    let mut grants = Table::new(&["keys", "rights"]);
    for grant in &caller.grants {
        grants.row(&[&grant.keys.join(", "), &grant.rights.join(", ")]);
    }
    for denial in &caller.denials {
        grants.row(&[
            &denial.keys.join(", "),
            &format_args!("denied: {}", denial.rights.join(", ")),
        ]);
    }
    if caller.grants.is_empty() {
        return console.show(
            &caller,
            format_args!("{summary}\nThe policy grants this identity nothing.\n"),
        );
    }
    console.show(&caller, format_args!("{summary}\n{grants}"))
}

pub(crate) async fn algorithms(client: &Client, console: &Console) -> Result<()> {
    let reply = client.call(v1::ListAlgorithmsRequest {}).await?;
    let mut table = Table::new(&[
        "name",
        "status",
        "category",
        "public key",
        "ciphertext",
        "secret",
        "claimed failure",
        "recomputed",
        "placements",
    ]);
    let power = |exponent: f64| format!("2^{exponent}");
    for algorithm in &reply.algorithms {
        table.row(&[
            &algorithm.name,
            &algorithm.status,
            &algorithm.claimed_category,
            &algorithm.public_key_bytes,
            &algorithm.ciphertext_bytes,
            &algorithm.shared_secret_bytes,
            &power(algorithm.claimed_failure_log2),
            &or_dash(algorithm.recomputed_failure_log2.map(power)),
            &algorithm.placements.join(","),
        ]);
    }

    let mut text = format!("{table}\nSizes are in bytes. Categories are NIST's, as claimed.\n");
    let same_notes = |a: &v1::Algorithm, b: &v1::Algorithm| {
        (&a.known_attacks, &a.compatibility) == (&b.known_attacks, &b.compatibility)
    };
    for family in reply.algorithms.chunk_by(same_notes) {
        let names: Vec<_> = family
            .iter()
            .map(|algorithm| algorithm.name.as_str())
            .collect();
        writeln!(text, "\n{}", printable(names.join(", ")))?;
        writeln!(
            text,
            "  Known attacks: {}",
            printable(&family[0].known_attacks)
        )?;
        writeln!(text, "  Matches: {}", printable(&family[0].compatibility))?;
    }
    writeln!(text, "\n{}", printable(&reply.notice))?;
    console.show(&reply, text)
}
