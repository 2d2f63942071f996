//! Reading the store through the master key: every record that comes out has been checked.

use kemd_formats::KeyName;

use super::notary::Notary;
use super::rows;
use crate::keys::stored::{StoredKey, StoredVersion, about};
use crate::model::error::{Error, Reason, Result};
use crate::model::record::{KeyRecord, VersionRecord};
use crate::model::time::Time;
use crate::store::{Event, Names, Reader, Usage, VersionRow};

/// The latest state, or one unchanging snapshot.
///
/// In a list, only a record that is damaged has an error of its own. One that this replica merely
/// cannot read, as when it lacks a master key, fails the whole list.
pub(crate) struct View {
    pub(super) reader: Reader,
    pub(super) notary: Notary,
}

/// A version in a list.
pub(crate) struct Listed {
    pub(crate) version: u32,
    pub(crate) record: Result<VersionRecord>,
    pub(crate) usage: Usage,
}

impl View {
    pub(crate) async fn key(&mut self, name: &KeyName) -> Result<Option<StoredKey>> {
        let row = self.reader.key(name.as_str()).await?;
        let mut checked = (self.notary.verify(Vec::from_iter(row), |row| &row.signed)).await?;
        let key = checked.pop().map(|(row, verdict)| rows::key(&row, verdict));
        key.transpose()
    }

    pub(crate) async fn existing_key(&mut self, name: &KeyName) -> Result<StoredKey> {
        self.key(name).await?.ok_or_else(|| {
            Reason::KeyNotFound.because(format!(
                "there is no key named {name}; check the name or create it"
            ))
        })
    }

    /// Up to `limit` keys after `after`, by name. `ranges` must be sorted, and must not overlap.
    pub(crate) async fn keys(
        &mut self,
        ranges: &[Names<'_>],
        after: &str,
        limit: u32,
    ) -> Result<Vec<(String, Result<StoredKey>)>> {
        let found = self.reader.keys_matching(ranges, after, limit).await?;
        let mut keys = Vec::with_capacity(found.len());
        for (row, verdict) in self.notary.verify(found, |row| &row.signed).await? {
            let key = whole_or_damaged(rows::key(&row, verdict))?;
            keys.push((row.name, key));
        }
        Ok(keys)
    }

    pub(crate) async fn key_count(&mut self) -> Result<u64> {
        self.reader.key_count().await
    }

    /// A version with its key pair.
    pub(crate) async fn version(&mut self, key: &KeyRecord, version: u32) -> Result<StoredVersion> {
        key.require_version(version)?;
        let row = self.reader.wrapped(key.name.as_str(), version).await?;
        let mut checked = (self.notary.verify(Vec::from_iter(row), |row| &row.signed)).await?;
        let (row, verdict) = checked.pop().ok_or_else(|| missing(key, version))?;
        rows::version(&key.name, row, verdict)
    }

    /// A version without its key pair.
    pub(crate) async fn version_record(
        &mut self,
        key: &KeyRecord,
        version: u32,
    ) -> Result<(VersionRecord, Usage)> {
        key.require_version(version)?;
        match self.versions(&key.name, version - 1, 1).await?.pop() {
            Some(listed) if listed.version == version => Ok((listed.record?, listed.usage)),
            _ => Err(missing(key, version)),
        }
    }

    /// Up to `limit` versions after `after`.
    pub(crate) async fn versions(
        &mut self,
        name: &KeyName,
        after: u32,
        limit: u32,
    ) -> Result<Vec<Listed>> {
        let found = self.reader.versions(name.as_str(), after, limit).await?;
        let checked = self.notary.verify(found, |row| &row.signed).await?;
        (checked.into_iter())
            .map(|(row, verdict)| listed(name, &row, verdict))
            .collect()
    }

    /// The first `limit` versions of `keys`, by name and number.
    pub(crate) async fn versions_of(
        &mut self,
        keys: &[KeyRecord],
        limit: u32,
    ) -> Result<Vec<(KeyName, Listed)>> {
        let names = Vec::from_iter(keys.iter().map(|key| key.name.as_str()));
        let found = self.reader.versions_of(&names, limit).await?;
        let checked = self.notary.verify(found, |(_, row)| &row.signed).await?;
        let version = |((name, row), verdict): ((String, _), _)| {
            let name: KeyName = name
                .parse()
                .map_err(|error| Reason::Internal.because(error))?;
            listed(&name, &row, verdict).map(|version| (name, version))
        };
        checked.into_iter().map(version).collect()
    }

    /// Up to `limit` events after the revision `after`, each with its revision.
    pub(crate) async fn events(
        &mut self,
        name: &KeyName,
        after: i64,
        limit: u32,
    ) -> Result<Vec<(i64, Event)>> {
        self.reader.events(name.as_str(), after, limit).await
    }

    pub(crate) async fn event_of_request(
        &mut self,
        name: &KeyName,
        request_id: &str,
    ) -> Result<Option<Event>> {
        (self.reader.event_of_request(name.as_str(), request_id)).await
    }

    /// Up to `limit` keys (as version 0) and versions that the index says are due, the longest
    /// waiting first. Only their records can confirm it.
    pub(crate) async fn due(&mut self, now: Time, limit: u32) -> Result<Vec<(Time, String, u32)>> {
        self.reader.due(now, limit).await
    }

    /// The names after `after` of up to `limit` keys that the index says are due later than `time`.
    pub(crate) async fn due_after(
        &mut self,
        time: Time,
        after: &str,
        limit: u32,
    ) -> Result<Vec<String>> {
        self.reader.due_after(time, after, limit).await
    }
}

fn listed(name: &KeyName, row: &VersionRow, verdict: rows::Verdict) -> Result<Listed> {
    Ok(Listed {
        version: row.version,
        record: whole_or_damaged(rows::listed(name, row, verdict))?,
        usage: row.usage,
    })
}

fn whole_or_damaged<T>(checked: Result<T>) -> Result<Result<T>> {
    match checked {
        Err(error) if error.reason != Reason::RecordDamaged => Err(error),
        checked => Ok(checked),
    }
}

fn missing(key: &KeyRecord, version: u32) -> Error {
    let message = "its row is missing from the store; restore it from a backup";
    about(&key.name, version)(Reason::RecordDamaged.because(message))
}
