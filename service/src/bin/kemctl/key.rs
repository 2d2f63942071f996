//! `kemctl key`: the life of a key and its versions.

use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use clap::{ArgGroup, Args, Subcommand};
use futures_util::TryStreamExt;
use kemd_core::Algorithm;
use kemd_formats::text;
use kemd_proto::client::{Call, Paged};
use kemd_proto::{Client, v1};
use serde_json::json;
use zeroize::Zeroizing;

use crate::console::Console;
use crate::exit::Exit;
use crate::key_tables::{self, Describe};
use crate::{files, public_key, table};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Create a key and its first version
    Create {
        #[command(flatten)]
        key: NewVersion,
        #[command(flatten)]
        traits: Traits,
        #[command(flatten)]
        schedule: Schedule,
    },
    /// Create a key from a private key file, or add the file to a key as a staged version
    Import {
        #[command(flatten)]
        key: NewVersion,
        /// A JWK, an age identity, PKCS#8 as PEM or DER or, with --algorithm, raw bytes, hex or base64
        #[arg(long = "in", short, value_name = "FILE", default_value = "-")]
        input: PathBuf,
        /// Add a version to an existing key; `key promote` then makes it primary
        #[arg(long, conflicts_with_all = ["purpose", "placement"])]
        new_version: bool,
        #[command(flatten)]
        traits: Traits,
    },
    /// List the keys that you may read
    List {
        /// Only keys whose names start with this
        #[arg(long, default_value = "", hide_default_value = true)]
        prefix: String,
    },
    /// Describe a key and its versions
    Show {
        /// The key's name
        name: String,
        /// Describe only this version
        #[arg(long, value_name = "N")]
        version: Option<u32>,
    },
    /// List who changed a key, how and when
    History {
        /// The key's name
        name: String,
    },
    /// Print a public key, which is all that a sender needs
    Public(public_key::Export),
    /// Change when a key rotates by itself
    #[command(group(ArgGroup::new("change").required(true).multiple(true).args(["rotation_period", "use_budget"])))]
    Update {
        #[command(flatten)]
        key: Target,
        #[command(flatten)]
        schedule: Schedule,
    },
    /// Add a version and make it primary; older versions keep working
    Rotate {
        #[command(flatten)]
        key: NewVersion,
        /// Leave the primary version as it is, until `key promote`
        #[arg(long)]
        staged: bool,
    },
    /// Make a version primary
    Promote(Version),
    /// Stop a version from being used, until `key enable`
    Disable(Retirement),
    /// Let a disabled version be used again
    Enable(Version),
    /// Stop a version from being used, and erase its private key after a delay
    Destroy {
        #[command(flatten)]
        retirement: Retirement,
        /// How long `key restore` remains possible [default: 30d]
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
        delay: Option<Duration>,
    },
    /// Cancel a scheduled destruction, leaving the version disabled
    Restore(Version),
}

#[derive(Args)]
pub(crate) struct Target {
    /// The key's name
    name: String,
    /// Check the request and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub(crate) struct NewVersion {
    #[command(flatten)]
    key: Target,
    /// A name from `kemctl algorithms` [default: the key's or the file's own, else ml-kem-768]
    #[arg(long, short, default_value = "", hide_default_value = true)]
    algorithm: String,
    /// Consent to an algorithm whose status is "weak"
    #[arg(long)]
    allow_weak: bool,
    /// Makes it safe to run the command again: a repeated id acts once
    #[arg(long, value_name = "ID", default_value = "", hide_default_value = true)]
    request_id: String,
}

#[derive(Args)]
pub(crate) struct Traits {
    /// What the key is for, for good: decapsulate, envelope or both [default: both]
    #[arg(long)]
    purpose: Option<String>,
    /// Where the key works, for good: software, card, sealed, pkcs11 or auto [default: software]
    #[arg(long)]
    placement: Option<String>,
}

#[derive(Args)]
pub(crate) struct Schedule {
    /// Rotate this often, such as 90d; 0 for never
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    rotation_period: Option<Duration>,
    /// Rotate once the primary version has been used this often; 0 for no limit
    #[arg(long, value_name = "COUNT")]
    use_budget: Option<u64>,
}

#[derive(Args)]
pub(crate) struct Version {
    #[command(flatten)]
    key: Target,
    /// The version's number
    #[arg(long, value_name = "N")]
    version: u32,
}

#[derive(Args)]
pub(crate) struct Retirement {
    #[command(flatten)]
    target: Version,
    /// Consent to retiring the primary version, which leaves senders without a public key
    #[arg(long)]
    allow_primary: bool,
}

/// The request `$request` about one version, with any further fields.
macro_rules! about_version {
    ($request:ident, $target:expr $(, $field:ident: $value:expr)*) => {
        v1::$request {
            name: $target.key.name.clone(),
            version: $target.version,
            dry_run: $target.key.dry_run,
            $($field: $value,)*
        }
    };
}

impl Command {
    pub(crate) async fn run(self, client: &Client, console: &Console) -> Result<()> {
        let session = Session { client, console };
        match self {
            Self::Create {
                key,
                traits,
                schedule,
            } => {
                let request = v1::CreateKeyRequest {
                    name: key.key.name.clone(),
                    algorithm: key.algorithm,
                    allow_weak: key.allow_weak,
                    purpose: traits.purpose.unwrap_or_default(),
                    placement: traits.placement.unwrap_or_default(),
                    rotation_period: schedule.rotation_period.map(Into::into),
                    use_budget: schedule.use_budget.unwrap_or_default(),
                    request_id: key.request_id,
                    dry_run: key.key.dry_run,
                };
                session.change(&key.key, request).await
            }
            Self::Import {
                key,
                input,
                new_version,
                traits,
            } => {
                let request = v1::ImportKeyRequest {
                    name: key.key.name.clone(),
                    private_key: compact(files::read(&input)?, &key.algorithm),
                    algorithm: key.algorithm,
                    allow_weak: key.allow_weak,
                    purpose: traits.purpose.unwrap_or_default(),
                    placement: traits.placement.unwrap_or_default(),
                    new_version,
                    request_id: key.request_id,
                    dry_run: key.key.dry_run,
                };
                session.change(&key.key, request).await
            }
            Self::List { prefix } => session.list(prefix).await,
            Self::Show {
                name,
                version: None,
            } => session.show(name).await,
            Self::Show {
                name,
                version: Some(version),
            } => {
                let version = client.call(v1::GetVersionRequest { name, version }).await?;
                console.show(&version, version.describe())
            }
            Self::History { name } => session.history(name).await,
            Self::Public(export) => export.run(client, console).await,
            Self::Update { key, schedule } => {
                let request = v1::UpdateKeyRequest {
                    name: key.name.clone(),
                    rotation_period: schedule.rotation_period.map(Into::into),
                    use_budget: schedule.use_budget,
                    dry_run: key.dry_run,
                };
                session.change(&key, request).await
            }
            Self::Rotate { key, staged } => {
                let request = v1::RotateKeyRequest {
                    name: key.key.name.clone(),
                    algorithm: key.algorithm,
                    allow_weak: key.allow_weak,
                    staged,
                    request_id: key.request_id,
                    dry_run: key.key.dry_run,
                };
                session.change(&key.key, request).await
            }
            Self::Promote(target) => {
                session
                    .change(&target.key, about_version!(PromoteVersionRequest, target))
                    .await
            }
            Self::Enable(target) => {
                session
                    .change(&target.key, about_version!(EnableVersionRequest, target))
                    .await
            }
            Self::Restore(target) => {
                session
                    .change(&target.key, about_version!(RestoreVersionRequest, target))
                    .await
            }
            Self::Disable(Retirement {
                target,
                allow_primary,
            }) => {
                let request =
                    about_version!(DisableVersionRequest, target, allow_primary: allow_primary);
                session.change(&target.key, request).await
            }
            Self::Destroy { retirement, delay } => session.destroy(retirement, delay).await,
        }
    }
}

struct Session<'a> {
    client: &'a Client,
    console: &'a Console,
}

impl Session<'_> {
    async fn change<C: Call<Reply: Describe>>(&self, key: &Target, request: C) -> Result<()> {
        let reply = self.client.call(request).await?;
        if key.dry_run {
            self.console
                .note("dry run: this would be the result; nothing was changed");
        }
        self.console.show(&reply, reply.describe())
    }

    async fn destroy(&self, retirement: Retirement, delay: Option<Duration>) -> Result<()> {
        let Retirement {
            target,
            allow_primary,
        } = retirement;
        let delay = delay.map(Into::into);
        let request = about_version!(DestroyVersionRequest, target, allow_primary: allow_primary, delay: delay);
        if !request.dry_run {
            // Nobody should be asked to confirm what the service would refuse.
            let rehearsal = v1::DestroyVersionRequest {
                dry_run: true,
                ..request.clone()
            };
            let version = self.client.call(rehearsal).await?;
            self.console.confirm(format_args!(
                "version {} of {} (uses: {}, last: {}) stops working now and is erased at {}, \
                 after which nothing sealed to it can be read",
                version.version,
                version.name,
                version.use_count,
                table::time(version.last_use_time),
                table::time(version.destroy_time),
            ))?;
        }
        self.change(&target.key, request).await
    }

    async fn list(&self, prefix: String) -> Result<()> {
        let request = v1::ListKeysRequest {
            prefix,
            page_size: PAGE_SIZE,
            ..Default::default()
        };
        let all = self.gather(request).await?;
        self.console.show(&all, key_tables::keys(&all.keys))?;
        report_damaged("keys", &all.damaged_keys)
    }

    async fn show(&self, name: String) -> Result<()> {
        let key = self
            .client
            .call(v1::GetKeyRequest { name: name.clone() })
            .await?;
        let request = v1::ListVersionsRequest {
            name,
            page_size: PAGE_SIZE,
            ..Default::default()
        };
        let all = self.gather(request).await?;
        let mut json = json!(key);
        json["versions"] = json!(all.versions);
        let versions = key_tables::versions(&all.versions);
        self.console
            .show(&json, format_args!("{}\n{versions}", key.describe()))?;
        report_damaged("versions", &all.damaged_versions)
    }

    async fn history(&self, name: String) -> Result<()> {
        let request = v1::ListKeyEventsRequest {
            name,
            page_size: PAGE_SIZE,
            ..Default::default()
        };
        let all = self.gather(request).await?;
        self.console.show(&all, key_tables::events(&all.events))
    }

    /// Every page as one reply.
    async fn gather<C: Paged<Reply: Page>>(&self, request: C) -> Result<C::Reply> {
        let mut all = C::Reply::default();
        let mut pages = pin!(self.client.pages(request));
        while let Some(page) = pages.try_next().await? {
            all.append(page);
        }
        Ok(all)
    }
}

trait Page: Default {
    fn append(&mut self, next: Self);
}

impl Page for v1::ListKeysResponse {
    fn append(&mut self, next: Self) {
        self.keys.extend(next.keys);
        self.damaged_keys.extend(next.damaged_keys);
    }
}

impl Page for v1::ListVersionsResponse {
    fn append(&mut self, next: Self) {
        self.versions.extend(next.versions);
        self.damaged_versions.extend(next.damaged_versions);
    }
}

impl Page for v1::ListKeyEventsResponse {
    fn append(&mut self, next: Self) {
        self.events.extend(next.events);
    }
}

/// The service reads any encoding, but the largest keys fit in a request only as raw bytes.
fn compact(file: Zeroizing<Vec<u8>>, algorithm: &str) -> Bytes {
    let len = algorithm
        .parse()
        .map(|known: Algorithm| known.info().private_key_len);
    let raw = (len
        .ok()
        .filter(|_| file.len() > kemd_proto::MAX_REQUEST_BYTES / 2))
    .and_then(|len| text::decode_binary(&file, &[len]).ok());
    Bytes::from_owner(raw.unwrap_or(file))
}

fn report_damaged(what: &str, damaged: &[impl ToString]) -> Result<()> {
    if damaged.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = damaged.iter().map(ToString::to_string).collect();
    let names = names.join(", ");
    Err(Exit::Damaged.because(format!(
        "these {what} are left out because their records are damaged: {names}"
    )))
}

const PAGE_SIZE: u32 = 1000;
