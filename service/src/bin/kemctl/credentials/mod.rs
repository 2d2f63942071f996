//! `kemctl credentials`: the local CA in a server's data directory.

mod secrets;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use clap::{ArgGroup, Args, Subcommand};
use kemd::offline::{Installation, LocalCa};
use serde_json::json;

use self::secrets::Release;
use crate::console::Console;
use crate::table::Table;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make the CA, certificates and master key of a Kubernetes release, in --data-dir
    Init(Release),
    /// Print the Secrets that the Helm chart needs, for kubectl
    Secrets {
        #[command(flatten)]
        release: Release,
        /// The master key's too. Give those to `kubectl create`, which never replaces one
        #[arg(long)]
        with_master_key: bool,
    },
    /// List the certificates that were issued to clients
    List(Installation),
    /// Make a folder of credentials for a client
    Issue {
        /// The client's DNS name or SPIFFE URI
        name: String,
        /// The folder for ca.pem, cert.pem and key.pem
        #[arg(long, short, value_name = "DIR")]
        out: PathBuf,
        /// Certify the key of this signing request, which then never leaves the client
        #[arg(long, value_name = "FILE")]
        csr: Option<PathBuf>,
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
    #[command(group(ArgGroup::new("which").required(true)))]
    Revoke {
        /// The client's cert.pem
        #[arg(group = "which")]
        certificate: Option<PathBuf>,
        /// Every certificate on record for this DNS name or SPIFFE URI
        #[arg(long, group = "which")]
        name: Option<String>,
        /// The certificate with this serial number, as the audit log has it
        #[arg(long, value_name = "HEX", group = "which", value_parser = LocalCa::serial)]
        serial: Option<String>,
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
            Self::Init(release) => release.init(console),
            Self::Secrets {
                release,
                with_master_key,
            } => release.print_secrets(with_master_key),
            Self::List(installation) => list(console, &installation.local_ca()?),
            Self::Issue {
                name,
                out,
                csr,
                lifetime,
                installation,
            } => {
                if out
                    .join(if csr.is_some() { "cert.pem" } else { "key.pem" })
                    .exists()
                {
                    console.confirm(format_args!(
                        "the credentials in {} will be replaced",
                        out.display()
                    ))?;
                }
                let ca = installation.local_ca()?;
                let identity = match csr {
                    Some(request) => ca.issue_for_request(&name, &request, lifetime.get(), &out)?,
                    None => ca.issue(&name, lifetime.get(), &out)?,
                };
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
                certificate: Some(file),
                installation,
                ..
            } => {
                console.confirm(format_args!("{} will be refused for good", file.display()))?;
                installation.local_ca()?.revoke(&file)?;
                console.note(format_args!("revoked {}", file.display()));
                Ok(())
            }
            Self::Revoke {
                name,
                serial,
                installation,
                ..
            } => revoke(console, &installation.local_ca()?, name, serial),
        }
    }
}

fn revoke(
    console: &Console,
    ca: &LocalCa,
    name: Option<String>,
    serial: Option<String>,
) -> Result<()> {
    let (mut serials, issued) = (Vec::from_iter(serial), ca.issued()?);
    if let Some(name) = &name {
        serials = ca.serials_of(name)?;
        console.warn(OLDER_ONES);
    }
    let describe = |serial: &String| match issued.iter().find(|it| it.serial == *serial) {
        Some(it) => format!("{serial} ({})", it.identity),
        None => format!("{serial} (not on record, so check that it is typed right)"),
    };
    let described = Vec::from_iter(serials.iter().map(describe)).join(", ");
    console.confirm(format_args!("{described} will be refused for good"))?;
    ca.revoke_serials(&serials)?;
    console.note(format_args!(
        "revoked {described}; a cluster needs `credentials secrets` applied again"
    ));
    console.show(&json!({"revoked": serials}), "")
}

fn list(console: &Console, ca: &LocalCa) -> Result<()> {
    let (mut table, mut rows) = (
        Table::new(&["identity", "serial", "expires", "state"]),
        Vec::new(),
    );
    for it in ca.issued()? {
        let state = match (it.is_revoked, it.expires < SystemTime::now()) {
            (true, _) => "revoked",
            (_, true) => "expired",
            _ => "valid",
        };
        let expires = humantime::format_rfc3339_seconds(it.expires).to_string();
        table.row(&[&it.identity, &it.serial, &expires, &state]);
        rows.push(json!({"identity": it.identity, "serial": it.serial, "expireTime": expires, "state": state}));
    }
    console.note(OLDER_ONES);
    console.show(&json!({"certificates": rows}), table)
}

const OLDER_ONES: &str = "certificates from the first release or deploy/new-secrets are not on record; \
                          they need a serial, which the audit log has, or a deny rule";
