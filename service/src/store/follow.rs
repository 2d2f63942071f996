//! Learning what other replicas have written.

use super::{Head, Store};
use crate::model::error::Result;

/// The store's state, and how it differs from all that this process saw before the poll began.
#[derive(Debug)]
pub(crate) struct Progress {
    pub(crate) head: Head,
    pub(crate) changed: Changed,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Changed {
    Keys(Vec<String>),
    /// Too many to list.
    Many,
    /// The store's history does not include what this process has seen, so anything may differ.
    Forked,
}

impl Store {
    /// Each change is reported once, so the caller must act on it. Polls must not overlap. One that
    /// fails or is cancelled loses nothing.
    pub(crate) async fn poll(&self) -> Result<Progress> {
        let seen = *self.seen.lock();
        let mut reader = self.snapshot().await?;
        let head = reader.head().await?;
        let changed = match reader.changed_since(seen, MAX_CHANGES).await? {
            _ if head.revision < seen => Changed::Forked,
            names if names.len() == MAX_CHANGES as usize => Changed::Many,
            names => Changed::Keys(names),
        };
        *self.seen.lock() = head.revision;
        Ok(Progress { head, changed })
    }
}

const MAX_CHANGES: u32 = 1000;
