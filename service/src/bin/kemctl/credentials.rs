//! `kemctl credentials`: the local CA in a server's data directory.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Subcommand};
use kemd::offline::{Installation, LocalCa};
use serde_json::json;

use crate::console::Console;
use crate::table::Table;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a folder of credentials for a client
    Issue {
        /// The client's DNS name or SPIFFE URI
        name: String,
        /// The folder for ca.pem, cert.pem and key.pem
        #[arg(long, short, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        lifetime: Lifetime,
        #[command(flatten)]
        installation: Installation,
    },
    /// Renew the certificates of the CA, the server and the operator; a running server follows
    Renew {
        /// A further DNS name or IP address for the server; may be repeated
        #[arg(long = "server-name", value_name = "NAME", value_delimiter = ',')]
        server_names: Vec<String>,
        #[command(flatten)]
        lifetime: Lifetime,
        #[command(flatten)]
        installation: Installation,
    },
    /// Revoke a client's certificate; a running server refuses it within seconds
    Revoke {
        /// The client's cert.pem
        certificate: PathBuf,
        #[command(flatten)]
        installation: Installation,
    },
}

#[derive(Args)]
pub(crate) struct Lifetime {
    /// How long the certificate lasts [default: 365d]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    lifetime: Option<Duration>,
}

impl Lifetime {
    fn get(&self) -> Duration {
        self.lifetime.unwrap_or(LocalCa::DEFAULT_LIFETIME)
    }
}

impl Command {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Issue {
                name,
                out,
                lifetime,
                installation,
            } => {
                if out.join("key.pem").exists() {
                    console.confirm(format_args!(
                        "the credentials in {} will be replaced",
                        out.display()
                    ))?;
                }
                let identity = installation
                    .local_ca()?
                    .issue(&name, lifetime.get(), &out)?;
                let folder = out.display().to_string();
                console.note("this identity may do only what the policy grants it");
                console.show(
                    &json!({"identity": identity, "credentials": folder}),
                    Table::fields(&[("Identity", &identity), ("Credentials", &folder)]),
                )
            }
            Self::Renew {
                server_names,
                lifetime,
                installation,
            } => {
                installation
                    .local_ca()?
                    .renew(&server_names, lifetime.get())?;
                console.note("renewed the certificates of the CA, the server and the operator");
                Ok(())
            }
            Self::Revoke {
                certificate,
                installation,
            } => {
                console.confirm(format_args!(
                    "{} will be refused for good",
                    certificate.display()
                ))?;
                installation.local_ca()?.revoke(&certificate)?;
                console.note(format_args!("revoked {}", certificate.display()));
                Ok(())
            }
        }
    }
}
