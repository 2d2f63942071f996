//! `kemctl report`: what needs attention among many keys, or who may use one.

use std::io::{self, Write};
use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use futures_util::TryStreamExt;
use kemd_proto::{Client, v1};
use serde_json::json;

use super::selection::Selection;
use crate::console::{Console, printable, to_json};
use crate::table::{Table, or_dash, time};

#[derive(Args)]
pub(crate) struct Report {
    #[command(flatten)]
    selection: Selection,
    /// How long an enabled version must have gone unused to be idle [default: 90d]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    idle_for: Option<Duration>,
    /// Say instead who may use this key
    #[arg(long, value_name = "NAME", conflicts_with_all = ["prefix", "labels", "archived", "idle_for"])]
    key: Option<String>,
}

impl Report {
    /// Findings are printed as they come, so that memory does not grow with the fleet.
    pub(crate) async fn run(self, client: &Client, console: &Console) -> Result<()> {
        if let Some(name) = self.key {
            return access(client, console, name).await;
        }
        let v1::ListKeysRequest {
            prefix,
            labels,
            archived,
            ..
        } = self.selection.request();
        let idle_for = self.idle_for.map(Into::into);
        let request = v1::GetReportRequest {
            prefix,
            labels,
            archived,
            idle_for,
            ..Default::default()
        };
        let (mut pages, mut out) = (
            pin!(client.pages(request)),
            io::BufWriter::new(io::stdout()),
        );
        let (mut keys, mut findings, mut has_idle) = (0, 0, false);
        while let Some(page) = pages.try_next().await? {
            keys += u64::from(page.keys);
            for finding in &page.findings {
                let before = match (console.wants_json(), findings) {
                    (true, 0) => "{\"findings\": [\n".into(),
                    (true, _) => ",".into(),
                    (false, 0) => line("FINDING", "VERSION", "SINCE", "KEY"),
                    (false, _) => String::new(),
                };
                write!(out, "{before}{}", describe(console, finding)?)?;
                (findings, has_idle) = (findings + 1, has_idle || finding.kind == "idle");
            }
            out.flush()?;
        }
        if console.wants_json() {
            let start = if findings == 0 {
                "{\"findings\": ["
            } else {
                ""
            };
            writeln!(
                out,
                "{start}], \"keys\": {keys}, \"warning\": {}}}",
                json!(has_idle.then_some(COLD_DATA))
            )?;
            out.flush()?;
        }
        console.note(format_args!("keys examined: {keys}; findings: {findings}"));
        if has_idle {
            console.warn(COLD_DATA);
        }
        Ok(())
    }
}

fn describe(console: &Console, finding: &v1::Finding) -> Result<String> {
    if console.wants_json() {
        return to_json(finding);
    }
    let version = or_dash((finding.version > 0).then_some(finding.version));
    Ok(line(
        &finding.kind,
        &version,
        &time(finding.since),
        &finding.name,
    ))
}

fn line(kind: &str, version: &str, since: &str, key: &str) -> String {
    printable(format_args!("{kind:11}  {version:7}  {since:20}  {key}")) + "\n"
}

async fn access(client: &Client, console: &Console, name: String) -> Result<()> {
    let reply = client.call(v1::GetKeyAccessRequest { name }).await?;
    let mut table = Table::new(&["effect", "callers", "claims", "rights", "line"]);
    for rule in &reply.rules {
        let [callers, claims, rights] =
            [&rule.callers, &rule.claims, &rule.rights].map(|it| it.join(", "));
        table.row(&[&rule.effect, &callers, &claims, &rights, &rule.line]);
    }
    console.show(&reply, table)
}

const COLD_DATA: &str = "an idle version may still hold data that is seldom read, such as backups; \
                         rewrap that, and disable the version for a good while before you destroy it";
