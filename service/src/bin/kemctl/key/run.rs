//! The calls that each `kemctl key` command makes.

use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use futures_util::TryStreamExt;
use kemd_core::Algorithm;
use kemd_formats::text;
use kemd_proto::client::{Call, Paged};
use kemd_proto::connection::Connection;
use kemd_proto::{Client, v1};
use serde_json::json;
use zeroize::Zeroizing;

use super::tables::{self, Describe};
use super::{Command, Retirement, Target, Targets};
use crate::console::Console;
use crate::fleet::{Bulk, PAGE_SIZE, Selection, report_damaged};
use crate::{files, table};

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
    pub(crate) async fn run(self, connection: &Connection, console: &Console) -> Result<()> {
        let (client, server) = (&connection.client()?, &connection.server);
        let session = Session {
            client,
            server,
            console,
        };
        match self {
            Self::Create {
                key,
                version,
                traits,
                schedule,
                labels,
                description,
            } => {
                let request = v1::CreateKeyRequest {
                    name: key.name,
                    algorithm: version.algorithm,
                    allow_weak: version.allow_weak,
                    purpose: traits.purpose.unwrap_or_default(),
                    placement: traits.placement.unwrap_or_default(),
                    rotation_period: schedule.rotation_period.map(Into::into),
                    use_budget: schedule.use_budget.unwrap_or_default(),
                    request_id: version.request_id,
                    dry_run: key.dry_run,
                    labels,
                    description: description.unwrap_or_default(),
                };
                session.change(key.dry_run, request).await
            }
            Self::Import {
                key,
                version,
                input,
                new_version,
                traits,
            } => {
                let request = v1::ImportKeyRequest {
                    name: key.name,
                    private_key: compact(files::read(&input)?, &version.algorithm),
                    algorithm: version.algorithm,
                    allow_weak: version.allow_weak,
                    purpose: traits.purpose.unwrap_or_default(),
                    placement: traits.placement.unwrap_or_default(),
                    new_version,
                    request_id: version.request_id,
                    dry_run: key.dry_run,
                };
                session.change(key.dry_run, request).await
            }
            Self::List(selection) => session.list(&selection).await,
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
            Self::Update {
                keys,
                schedule,
                set_label,
                remove_label,
                description,
            } => {
                let request = v1::UpdateKeyRequest {
                    rotation_period: schedule.rotation_period.map(Into::into),
                    use_budget: schedule.use_budget,
                    set_labels: set_label,
                    remove_labels: remove_label,
                    description,
                    ..Default::default()
                };
                match (keys.name.clone(), keys.dry_run) {
                    (Some(name), dry_run) => {
                        session
                            .change(
                                dry_run,
                                v1::UpdateKeyRequest {
                                    name,
                                    dry_run,
                                    ..request
                                },
                            )
                            .await
                    }
                    (None, _) => session.bulk(&keys).update(request).await,
                }
            }
            Self::Rotate {
                keys,
                version,
                staged,
            } => {
                let request = v1::RotateKeyRequest {
                    algorithm: version.algorithm,
                    allow_weak: version.allow_weak,
                    staged,
                    request_id: version.request_id,
                    ..Default::default()
                };
                match (keys.name.clone(), keys.dry_run) {
                    (Some(name), dry_run) => {
                        session
                            .change(
                                dry_run,
                                v1::RotateKeyRequest {
                                    name,
                                    dry_run,
                                    ..request
                                },
                            )
                            .await
                    }
                    (None, _) => session.bulk(&keys).rotate(request).await,
                }
            }
            Self::Off(key) => session.set_state(key, Some(true), None).await,
            Self::On(key) => session.set_state(key, Some(false), None).await,
            Self::Archive(key) => session.set_state(key, None, Some(true)).await,
            Self::Unarchive(key) => session.set_state(key, None, Some(false)).await,
            Self::Promote(target) => {
                session
                    .change(
                        target.key.dry_run,
                        about_version!(PromoteVersionRequest, target),
                    )
                    .await
            }
            Self::Enable(target) => {
                session
                    .change(
                        target.key.dry_run,
                        about_version!(EnableVersionRequest, target),
                    )
                    .await
            }
            Self::Restore(target) => {
                session
                    .change(
                        target.key.dry_run,
                        about_version!(RestoreVersionRequest, target),
                    )
                    .await
            }
            Self::Disable(Retirement {
                target,
                allow_primary,
            }) => {
                let request =
                    about_version!(DisableVersionRequest, target, allow_primary: allow_primary);
                session.change(target.key.dry_run, request).await
            }
            Self::Destroy { retirement, delay } => session.destroy(retirement, delay).await,
        }
    }
}

struct Session<'a> {
    client: &'a Client,
    server: &'a str,
    console: &'a Console,
}

impl Session<'_> {
    async fn change<C: Call<Reply: Describe>>(&self, dry_run: bool, request: C) -> Result<()> {
        let reply = self.client.call(request).await?;
        if dry_run {
            self.console
                .note("dry run: this would be the result; nothing was changed");
        }
        self.console.show(&reply, reply.describe())
    }

    fn bulk<'a>(&'a self, keys: &'a Targets) -> Bulk<'a> {
        Bulk {
            client: self.client,
            server: self.server,
            console: self.console,
            selection: &keys.selection,
            dry_run: keys.dry_run,
        }
    }

    async fn set_state(
        &self,
        key: Target,
        disabled: Option<bool>,
        archived: Option<bool>,
    ) -> Result<()> {
        let Target { name, dry_run } = key;
        self.change(
            dry_run,
            v1::SetKeyStateRequest {
                name,
                disabled,
                archived,
                dry_run,
            },
        )
        .await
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
        self.change(target.key.dry_run, request).await
    }

    async fn list(&self, selection: &Selection) -> Result<()> {
        let all = self.gather(selection.request()).await?;
        self.console.show(&all, tables::keys(&all.keys))?;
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
        let versions = tables::versions(&all.versions);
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
        self.console.show(&all, tables::events(&all.events))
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
