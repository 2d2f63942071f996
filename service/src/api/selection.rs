//! Which keys a list or a report is about: those that the caller may read, by prefix and label.

use super::call::Call;
use crate::access::Right;
use crate::keys::{StoredKey, View};
use crate::model::error::{Reason, Result};
use crate::model::labels::{self, Labels};
use crate::model::record::KeyRecord;
use crate::store::Names;

pub(super) struct Selection {
    /// Sorted, and not overlapping. So a page costs the same however many keys others have.
    ranges: Vec<[String; 2]>,
    labels: Labels,
    includes_archived: bool,
}

/// Some selected keys, and the names of damaged ones, which may or may not be selected.
#[derive(Default)]
pub(super) struct KeyPage {
    pub(super) keys: Vec<KeyRecord>,
    pub(super) damaged: Vec<String>,
    /// The last name that was looked at; empty if there are no more.
    pub(super) next: String,
}

impl Selection {
    pub(super) fn new(call: &Call, prefix: &str, labels: &str, archived: &str) -> Result<Self> {
        call.require_right()?;
        if !is_name_like(prefix) {
            return Err(Reason::InvalidArgument.because("prefix must be the start of a key name"));
        }
        let includes_archived = match archived.trim().to_ascii_lowercase().as_str() {
            "" | "exclude" => false,
            "include" => true,
            _ => return Err(Reason::InvalidArgument.because("archived is exclude or include")),
        };
        Ok(Self {
            ranges: call.permissions.ranges(Right::Read, prefix),
            labels: labels::parse(labels.split(',').filter(|label| !label.trim().is_empty()))?,
            includes_archived,
        })
    }

    /// Looks at up to `size` keys after `after`, so a page may have none and yet not be the last.
    pub(super) async fn page(&self, view: &mut View, after: &str, size: u32) -> Result<KeyPage> {
        let ranges = Vec::from_iter(
            self.ranges
                .iter()
                .map(|[from, to]| Names::Between(from, to)),
        );
        let mut keys = view.keys(&ranges, after, size + 1).await?;
        let mut page = KeyPage::default();
        if keys.len() > size as usize {
            keys.pop();
            page.next.extend(keys.last().map(|(name, _)| name.as_str()));
        }
        for (name, key) in keys {
            match key {
                Ok(StoredKey { record, .. }) if self.includes(&record) => page.keys.push(record),
                Ok(_) => {}
                Err(_) => page.damaged.push(name),
            }
        }
        Ok(page)
    }

    fn includes(&self, key: &KeyRecord) -> bool {
        (self.includes_archived || !key.archived)
            && (self.labels.iter()).all(|(name, value)| key.labels.get(name) == Some(value))
    }
}

pub(super) fn is_name_like(text: &str) -> bool {
    text.len() <= 128 && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// A key's record with the longest labels and description.
pub(super) const KEY_MEMORY: usize = 4096;
