//! The calls that describe keys, versions and history. They read the store, not the cache.

use std::str::FromStr;

use kemd_proto::v1;

use super::{App, Call, fields};
use crate::access::Right;
use crate::keys::{Stored, version_not_found};
use crate::model::error::{Error, Reason, Result};
use crate::store::KeyRow;

impl App {
    pub(crate) async fn get_key(&self, call: &Call, request: v1::GetKeyRequest) -> Result<v1::Key> {
        let name = call.key(&request.name)?;
        Ok(self.vault.existing_key(&name).await?.record.into())
    }

    pub(crate) async fn list_keys(
        &self,
        call: &Call,
        request: v1::ListKeysRequest,
    ) -> Result<v1::ListKeysResponse> {
        call.require_right()?;
        let size = page_size(call, request.page_size)?;
        let is_name_like =
            |text: &str| text.len() <= 128 && text.bytes().all(|byte| byte.is_ascii_graphic());
        if !is_name_like(&request.prefix) {
            return Err(Reason::InvalidArgument.because("prefix must be the start of a key name"));
        }
        if !is_name_like(&request.page_token) {
            return Err(bad_page_token());
        }

        let mut rows = self
            .readable_keys(call, &request.prefix, request.page_token, size + 1)
            .await?;
        let mut page = v1::ListKeysResponse {
            next_page_token: cut(&mut rows, size, |row| row.name.clone()),
            ..Default::default()
        };
        for row in rows {
            match Stored(&self.vault.keyring).key(&row) {
                Ok(key) => page.keys.push(key.record.into()),
                Err(_) => page.damaged_keys.push(row.name),
            }
        }
        Ok(page)
    }

    pub(crate) async fn get_version(
        &self,
        call: &Call,
        request: v1::GetVersionRequest,
    ) -> Result<v1::KeyVersion> {
        let name = call.key_version(&request.name, request.version)?;
        let key = self.vault.existing_key(&name).await?.record;
        let row = self
            .vault
            .store
            .read()
            .versions(name.as_str(), request.version - 1, 1)
            .await?
            .pop();
        let row = row
            .filter(|row| row.version == request.version)
            .ok_or_else(|| version_not_found(&key, request.version))?;
        let record = Stored(&self.vault.keyring).version_record(&name, row.version, &row.signed)?;
        Ok(fields::describe_version(&key, &record, row.usage))
    }

    pub(crate) async fn list_versions(
        &self,
        call: &Call,
        request: v1::ListVersionsRequest,
    ) -> Result<v1::ListVersionsResponse> {
        let name = call.key(&request.name)?;
        let (size, after) = (
            page_size(call, request.page_size)?,
            page_start(&request.page_token)?,
        );
        let key = self.vault.existing_key(&name).await?.record;

        let mut rows = self
            .vault
            .store
            .read()
            .versions(name.as_str(), after, size + 1)
            .await?;
        let mut page = v1::ListVersionsResponse {
            next_page_token: cut(&mut rows, size, |row| row.version.to_string()),
            ..Default::default()
        };
        for row in rows {
            match Stored(&self.vault.keyring).version_record(&name, row.version, &row.signed) {
                Ok(record) => page
                    .versions
                    .push(fields::describe_version(&key, &record, row.usage)),
                Err(_) => page.damaged_versions.push(row.version),
            }
        }
        Ok(page)
    }

    pub(crate) async fn list_key_events(
        &self,
        call: &Call,
        request: v1::ListKeyEventsRequest,
    ) -> Result<v1::ListKeyEventsResponse> {
        let name = call.key(&request.name)?;
        let (size, after) = (
            page_size(call, request.page_size)?,
            page_start(&request.page_token)?,
        );
        self.vault.existing_key(&name).await?;

        let mut rows = self
            .vault
            .store
            .read()
            .events(name.as_str(), after, size + 1)
            .await?;
        let next_page_token = cut(&mut rows, size, |(revision, _)| revision.to_string());
        Ok(v1::ListKeyEventsResponse {
            events: rows.into_iter().map(|(_, event)| event.into()).collect(),
            next_page_token,
        })
    }

    /// Each of the caller's patterns is one range of names, so a page costs the same however many
    /// keys other callers have.
    async fn readable_keys(
        &self,
        call: &Call,
        prefix: &str,
        mut after: String,
        limit: u32,
    ) -> Result<Vec<KeyRow>> {
        let mut patterns: Vec<_> = call.permissions.keys_with(Right::Read).collect();
        patterns.sort();
        let mut rows = Vec::new();
        for pattern in patterns {
            let start = match (pattern.stem.starts_with(prefix), pattern.matches(prefix)) {
                (true, _) => &pattern.stem,
                (false, true) => prefix,
                (false, false) => continue,
            };
            let wanted = if pattern.is_prefix {
                limit - rows.len() as u32
            } else {
                1
            };
            let found = self.vault.store.read().keys(start, &after, wanted).await?;
            rows.extend(found.into_iter().filter(|row| pattern.matches(&row.name)));
            if rows.len() == limit as usize {
                break;
            }
            after = rows.last().map_or(after, |row| row.name.clone());
        }
        Ok(rows)
    }
}

fn page_size(call: &Call, requested: u32) -> Result<u32> {
    let size = if requested == 0 {
        DEFAULT_PAGE_SIZE
    } else {
        requested.min(MAX_PAGE_SIZE)
    };
    call.hold(size as usize * ROW_MEMORY)?;
    Ok(size)
}

fn page_start<T: Default + FromStr>(token: &str) -> Result<T> {
    if token.is_empty() {
        Ok(T::default())
    } else {
        token.parse().map_err(|_| bad_page_token())
    }
}

/// Cuts `rows`, which has one too many if there are more, to a page. Returns the next page's token.
fn cut<T>(rows: &mut Vec<T>, size: u32, token: impl Fn(&T) -> String) -> String {
    let more = rows.len() > size as usize;
    rows.truncate(size as usize);
    rows.last().filter(|_| more).map(token).unwrap_or_default()
}

pub(super) fn bad_page_token() -> Error {
    Reason::InvalidArgument.because("pageToken must be the nextPageToken of an earlier reply")
}

const DEFAULT_PAGE_SIZE: u32 = 100;
const MAX_PAGE_SIZE: u32 = 1000;
const ROW_MEMORY: usize = 1024;
