//! Master key rotation: one commit makes a new key active, then records move to it one by one.
//! Each record names its master key, so the work can stop anywhere and be taken up again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use kemd_hsm_driver::MasterKeyId;
use kemd_proto::v1;

use super::call::parse_key_name;
use super::change::Author;
use super::listing::bad_page_token;
use super::{App, Call};
use crate::keys::Edit;
use crate::model::error::{Reason, Result};
use crate::store::Head;

impl App {
    pub(crate) async fn get_master_key_status(
        &self,
        _: &Call,
        _: v1::GetMasterKeyStatusRequest,
    ) -> Result<v1::MasterKeyStatus> {
        self.master_keys.reload().await?;
        self.master_key_status().await
    }

    pub(crate) async fn rotate_master_key(
        &self,
        _: &Call,
        _: v1::RotateMasterKeyRequest,
    ) -> Result<v1::MasterKeyStatus> {
        let _one_at_a_time = self.rotating_master_key.lock().await;
        self.master_keys.require_saved().await?;
        let head = self.vault.store.read().head().await?;
        self.follow_master_key(&head).await?;

        let active = self.vault.keyring.active().id();
        let newest = match self
            .vault
            .keyring
            .ids()
            .pop()
            .filter(|&newest| newest != active)
        {
            Some(newest) => newest,
            None => match self.master_key_status().await? {
                unfinished if unfinished.pending_records > 0 => return Ok(unfinished),
                _ => self.master_keys.add_key().await?,
            },
        };
        let mut writer = self
            .vault
            .store
            .write(&head.master_key, "master key rotation")
            .await?;
        writer.set_master_key(&newest.to_string()).await?;
        writer.commit().await?;
        self.vault.keyring.activate(newest)?;
        tracing::info!(from = %active, to = %newest, "master key rotated");
        self.master_key_status().await
    }

    pub(crate) async fn rewrap_records(
        &self,
        call: &Call,
        request: v1::RewrapRecordsRequest,
    ) -> Result<v1::RewrapRecordsResponse> {
        let after = match request.page_token.split_once('/') {
            None if request.page_token.is_empty() => ("", 0),
            Some((name, version)) if parse_key_name(name).is_ok() => {
                (name, version.parse().map_err(|_| bad_page_token())?)
            }
            _ => return Err(bad_page_token()),
        };
        let head = self.vault.store.read().head().await?;
        self.follow_master_key(&head).await?;
        self.master_keys.require_saved().await?;
        let pending = self
            .vault
            .store
            .read()
            .not_under(&head.master_key, after, REWRAP_ROWS)
            .await?;

        let (author, started) = (Author::of(call, "", false)?, Instant::now());
        let mut reply = v1::RewrapRecordsResponse::default();
        for (name, version) in &pending {
            match self.rewrap_version(name, *version, &author).await {
                Ok(records) => reply.rewrapped_records += records,
                // One bad record must not hold up the rest.
                Err(error)
                    if !error.reason.is_retryable()
                        || error.reason == Reason::MasterKeyUnavailable =>
                {
                    reply.warnings.push(error.to_string())
                }
                Err(error) => return Err(error),
            }
            reply.next_page_token = format!("{name}/{version}");
            if started.elapsed() > REWRAP_TIME {
                break;
            }
        }
        if pending.is_empty() {
            self.scrub_due
                .store(true, std::sync::atomic::Ordering::Relaxed);
        }
        Ok(reply)
    }

    /// Takes up the master key that the store names as active.
    pub(super) async fn follow_master_key(&self, head: &Head) -> Result<()> {
        let id: MasterKeyId = head.master_key.parse()?;
        if self.vault.keyring.activate(id).is_err() {
            self.master_keys.reload().await?;
        }
        Ok(self.vault.keyring.activate(id)?)
    }

    /// Returns how many records this counts as: every commit also moves the key's own record, and
    /// that is counted with its first version.
    async fn rewrap_version(&self, name: &str, number: u32, author: &Author<'_>) -> Result<u64> {
        let name = parse_key_name(name)?;
        let attempt = || async {
            let key = self.vault.existing_key(&name).await?;
            let moved = async {
                let version = self.vault.version(&key.record, number).await?;
                self.commit(Edit::silent(key.clone(), Some(version)), author)
                    .await
            };
            let moved = moved.await;
            // A damaged version must not keep its key's record under the old master key.
            if moved
                .as_ref()
                .is_err_and(|error| error.reason == Reason::RecordDamaged)
            {
                self.commit(Edit::silent(key, None), author).await?;
            }
            moved
        };
        self.change(&name, author, attempt).await?;
        Ok(if number == 1 { 2 } else { 1 })
    }

    async fn master_key_status(&self) -> Result<v1::MasterKeyStatus> {
        let mut reader = self.vault.store.read();
        let active = reader.head().await?.master_key;
        let loaded: Vec<_> = self
            .vault
            .keyring
            .ids()
            .iter()
            .map(ToString::to_string)
            .collect();
        let mut records: BTreeMap<_, _> = loaded
            .iter()
            .chain([&active])
            .map(|id| (id.clone(), 0))
            .collect();
        for (id, count) in reader.records_by_master_key().await? {
            *records.entry(id).or_default() += count;
        }

        let describe = |(id, records): (String, u64)| v1::MasterKey {
            active: id == active,
            loaded: loaded.contains(&id),
            id,
            records,
        };
        let mut master_keys: Vec<_> = records.into_iter().map(describe).collect();
        master_keys.sort_by_key(|key| loaded.iter().position(|id| *id == key.id));
        let pending_records = master_keys
            .iter()
            .filter(|key| !key.active)
            .map(|key| key.records)
            .sum();
        Ok(v1::MasterKeyStatus {
            master_keys,
            pending_records,
        })
    }
}

const REWRAP_ROWS: u32 = 200;
const REWRAP_TIME: Duration = Duration::from_secs(1);
