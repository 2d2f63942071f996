//! How every change to a key is made: read, decide, compare-and-swap, and again if another replica
//! got there first.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use kemd_formats::KeyName;
use tokio::sync::Mutex;

use super::{App, Call, fields};
use crate::engine::Ticket;
use crate::keys::{Edit, KeyRecord, StoredKey};
use crate::model::error::{Reason, Result};
use crate::model::identity::Identity;
use crate::model::time::{self, Time};
use crate::store::{Event, History};

/// Who is making a change, and how.
pub(super) struct Author<'a> {
    pub(super) ticket: Ticket,
    pub(super) request_id: &'a str,
    pub(super) dry_run: bool,
}

impl<'a> Author<'a> {
    pub(super) fn of(call: &Call, request_id: &'a str, dry_run: bool) -> Result<Self> {
        call.note_dry_run(dry_run);
        Ok(Self {
            ticket: call.ticket(),
            request_id: fields::request_id(request_id)?,
            dry_run,
        })
    }

    /// An edit to `key` that goes into its history.
    pub(super) fn edit(
        &self,
        mut key: StoredKey,
        action: &str,
        version: u32,
        detail: String,
    ) -> Edit {
        key.record.updated = Time::now();
        let event = Event {
            time: key.record.updated,
            actor: self.ticket.caller.to_string(),
            action: action.into(),
            version,
            request_id: self.request_id.into(),
            detail,
        };
        Edit {
            event: Some(event),
            ..Edit::silent(key, None)
        }
    }
}

/// Makes this replica's changes to one key take turns, so that they do not conflict.
pub(super) struct KeyLocks {
    locks: [Mutex<()>; LOCKS],
    hasher: RandomState,
}

impl KeyLocks {
    pub(super) fn new() -> Self {
        Self {
            locks: std::array::from_fn(|_| Mutex::new(())),
            hasher: RandomState::new(),
        }
    }
}

impl App {
    /// Runs `attempt`, which reads the key and commits an edit, until it meets no conflict.
    pub(super) async fn change<T, F>(
        &self,
        name: &KeyName,
        author: &Author<'_>,
        attempt: impl Fn() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let KeyLocks { locks, hasher } = &self.key_locks;
        let _turn = locks[hasher.hash_one(name) as usize % LOCKS].lock().await;
        let mut attempts = 0;
        loop {
            if author.ticket.deadline <= Instant::now() {
                return Err(Reason::DeadlineExceeded
                    .because("the deadline passed before anything was changed"));
            }
            attempts += 1;
            match attempt().await {
                Err(error) if error.reason == Reason::Conflict && attempts < MAX_ATTEMPTS => {
                    self.follow_master_key(&self.vault.store.read().head().await?)
                        .await?;
                    tokio::time::sleep(time::jittered(BACKOFF * attempts)).await;
                }
                result => return result,
            }
        }
    }

    pub(super) async fn commit(&self, edit: Edit, author: &Author<'_>) -> Result<KeyRecord> {
        let quota = self
            .access
            .permissions(&Identity::from_record(&edit.key.record.owner))
            .quota;
        let action = edit.event.as_ref().map(|event| event.action.as_str());
        let history = History {
            exempt: matches!(action, Some("disable" | "schedule-destruction" | "destroy")),
            ..History::capped(&self.settings.keys)
        };
        let caller = author.ticket.caller.to_string();
        let committed = self
            .vault
            .commit(&edit, quota, history, &caller, author.dry_run)
            .await;
        // Even after an error: a commit that timed out may have happened.
        self.cache
            .forget(std::slice::from_ref(&edit.key.record.name))
            .await;
        committed?;
        if let Some(Event {
            actor,
            action,
            version,
            ..
        }) = edit.event.filter(|_| !author.dry_run)
        {
            tracing::info!(key = %edit.key.record.name, version, action, actor, "key changed");
        }
        Ok(edit.key.record)
    }
}

const LOCKS: usize = 256;
const MAX_ATTEMPTS: u32 = 20;
const BACKOFF: Duration = Duration::from_millis(5);
