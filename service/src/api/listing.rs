//! The calls that describe keys, versions and history. They read the store, not the cache.

use std::str::FromStr;

use kemd_proto::v1;

use super::app::App;
use super::call::Call;
use super::fields;
use super::selection::{KEY_MEMORY, Selection, is_name_like};
use crate::model::error::{Error, Reason, Result};

impl App {
    pub(crate) async fn get_key(&self, call: &Call, request: v1::GetKeyRequest) -> Result<v1::Key> {
        let name = call.key(&request.name)?;
        let key = self.keys.repository.latest().existing_key(&name).await?;
        Ok(key.record.into())
    }

    pub(crate) async fn list_keys(
        &self,
        call: &Call,
        request: v1::ListKeysRequest,
    ) -> Result<v1::ListKeysResponse> {
        let selection = Selection::new(call, &request.prefix, &request.labels, &request.archived)?;
        let size = page_size(call, request.page_size, KEY_MEMORY)?;
        if !is_name_like(&request.page_token) {
            return Err(bad_page_token());
        }
        let mut view = self.keys.repository.latest();
        let page = selection.page(&mut view, &request.page_token, size).await?;
        Ok(v1::ListKeysResponse {
            keys: page.keys.into_iter().map(Into::into).collect(),
            next_page_token: page.next,
            damaged_keys: page.damaged,
        })
    }

    pub(crate) async fn get_version(
        &self,
        call: &Call,
        request: v1::GetVersionRequest,
    ) -> Result<v1::KeyVersion> {
        let name = call.key_version(&request.name, request.version)?;
        let mut view = self.keys.repository.latest();
        let key = view.existing_key(&name).await?.record;
        let (record, usage) = view.version_record(&key, request.version).await?;
        Ok(fields::describe_version(&key, &record, usage))
    }

    pub(crate) async fn list_versions(
        &self,
        call: &Call,
        request: v1::ListVersionsRequest,
    ) -> Result<v1::ListVersionsResponse> {
        let name = call.key(&request.name)?;
        let (size, after) = (
            page_size(call, request.page_size, ROW_MEMORY)?,
            page_start(&request.page_token)?,
        );
        let mut view = self.keys.repository.latest();
        let key = view.existing_key(&name).await?.record;

        let mut rows = view.versions(&name, after, size + 1).await?;
        let mut page = v1::ListVersionsResponse {
            next_page_token: cut(&mut rows, size, |row| row.version.to_string()),
            ..Default::default()
        };
        for row in rows {
            match row.record {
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
            page_size(call, request.page_size, ROW_MEMORY)?,
            page_start(&request.page_token)?,
        );
        let mut view = self.keys.repository.latest();
        view.existing_key(&name).await?;

        let mut rows = view.events(&name, after, size + 1).await?;
        let next_page_token = cut(&mut rows, size, |(revision, _)| revision.to_string());
        Ok(v1::ListKeyEventsResponse {
            events: rows.into_iter().map(|(_, event)| event.into()).collect(),
            next_page_token,
        })
    }
}

fn page_size(call: &Call, requested: u32, row_memory: usize) -> Result<u32> {
    let size = if requested == 0 {
        DEFAULT_PAGE_SIZE
    } else {
        requested.min(MAX_PAGE_SIZE)
    };
    call.hold(size as usize * row_memory)?;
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
