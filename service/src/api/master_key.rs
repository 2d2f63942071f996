//! The calls that rotate the master key, and move records to the new one.

use std::time::{Duration, Instant};

use kemd_proto::v1;

use super::app::App;
use super::call::{Call, parse_key_name};
use super::listing::bad_page_token;
use crate::keys::MasterKeyUse;
use crate::model::error::{Reason, Result};

impl App {
    pub(crate) async fn get_master_key_status(
        &self,
        _: &Call,
        _: v1::GetMasterKeyStatusRequest,
    ) -> Result<v1::MasterKeyStatus> {
        let master_keys = &self.keys.repository.master_keys;
        master_keys.reload().await?;
        Ok(describe(master_keys.uses().await?))
    }

    pub(crate) async fn rotate_master_key(
        &self,
        _: &Call,
        _: v1::RotateMasterKeyRequest,
    ) -> Result<v1::MasterKeyStatus> {
        let master_keys = &self.keys.repository.master_keys;
        master_keys.rotate().await?;
        Ok(describe(master_keys.uses().await?))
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
        let (repository, lifecycle) = (&self.keys.repository, &self.keys.lifecycle);
        let pending = repository.master_keys.pending(after, REWRAP_ROWS).await?;

        let (author, started) = (call.author("", false)?, Instant::now());
        let mut reply = v1::RewrapRecordsResponse::default();
        for (name, version) in &pending {
            let moved = async {
                lifecycle
                    .rewrap(&parse_key_name(name)?, *version, &author)
                    .await
            };
            match moved.await {
                // A key's own record is counted with its first version.
                Ok(()) => reply.rewrapped_records += if *version == 1 { 2 } else { 1 },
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
            repository.scrub_soon();
        }
        Ok(reply)
    }
}

fn describe(uses: Vec<MasterKeyUse>) -> v1::MasterKeyStatus {
    let pending = uses.iter().filter(|key| !key.is_active);
    let describe = |key: MasterKeyUse| v1::MasterKey {
        id: key.id,
        active: key.is_active,
        loaded: key.is_held,
        records: key.records,
    };
    v1::MasterKeyStatus {
        pending_records: pending.map(|key| key.records).sum(),
        master_keys: uses.into_iter().map(describe).collect(),
    }
}

const REWRAP_ROWS: u32 = 200;
const REWRAP_TIME: Duration = Duration::from_secs(1);
