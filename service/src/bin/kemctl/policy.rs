//! `kemctl policy`: what a policy file means, with no server.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use kemd::offline::{Installation, PolicyFile};
use kemd_formats::KeyName;
use serde_json::json;

use crate::console::Console;
use crate::exit::Exit;
use crate::files::{mistake, read_text};
use crate::table::{Table, yes_or_no};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Check a policy as the server would
    Check(Source),
    /// Say what a caller may do, and by which rule
    Explain {
        #[command(flatten)]
        source: Source,
        /// An identity, such as cert:billing
        #[arg(long, value_name = "IDENTITY")]
        caller: String,
        /// A file with the claims of the caller's token, as JSON
        #[arg(long, value_name = "FILE")]
        claims: Option<PathBuf>,
        /// The key [default: any]
        #[arg(long, value_name = "NAME")]
        key: Option<KeyName>,
        /// Only this right; exit with 4 if it is not allowed
        #[arg(long)]
        right: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct Source {
    /// The policy, or - for standard input [default: the server's]
    file: Option<PathBuf>,
    #[command(flatten)]
    installation: Installation,
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Check(source) => source.read().map(|_| console.note("the policy is valid")),
            Self::Explain {
                source,
                caller,
                claims,
                key,
                right,
            } => {
                let claims = claims.as_deref().map(read_text).transpose()?;
                let claims = claims.as_ref().map(|json| json.as_str());
                let verdicts =
                    (source
                        .read()?
                        .explain(&caller, claims, key.as_ref(), right.as_deref()))
                    .map_err(|error| Exit::Invalid.because(format!("{error:#}")))?;
                let mut table = Table::new(&["right", "allowed", "because"]);
                for verdict in &verdicts {
                    let because = match (verdict.line, verdict.allowed) {
                        (Some(line), true) => format!("the grant on line {line}"),
                        (Some(line), false) => format!("the denial on line {line}"),
                        (None, _) => "nothing grants it".into(),
                    };
                    table.row(&[&verdict.right, &yes_or_no(verdict.allowed), &because]);
                }
                console.show(&json!({"rights": verdicts}), table)?;
                if right.is_some() && verdicts.iter().any(|verdict| !verdict.allowed) {
                    return Err(Exit::Denied.because("it is not allowed"));
                }
                Ok(())
            }
        }
    }
}

impl Source {
    fn read(self) -> Result<PolicyFile> {
        let path = self.file.map_or_else(|| self.installation.policy(), Ok)?;
        PolicyFile::parse(&read_text(&path)?).map_err(|error| mistake(&path, &error))
    }
}
