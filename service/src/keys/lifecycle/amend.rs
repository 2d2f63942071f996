//! How every change to a key is made: read, decide, and compare-and-swap. A change that loses the
//! race tries again with all other writers held off, so no flood can starve it.

use std::sync::Arc;

use kemd_formats::KeyName;
use tokio::time::Instant;

use crate::engine::{Engine, Ticket, Unsaved};
use crate::keys::cache::Cache;
use crate::keys::repository::{Repository, Turn};
use crate::keys::stored::{Edit, StoredKey};
use crate::limits::{Account, Locks};
use crate::model::clock::Clock;
use crate::model::error::{Error, Reason, Result};
use crate::model::holdings::Holdings;
use crate::model::identity::Identity;
use crate::store::{Event, History};

pub(crate) struct Lifecycle {
    pub(crate) clock: Clock,
    pub(super) repository: Arc<Repository>,
    pub(super) engine: Arc<Engine>,
    cache: Arc<Cache>,
    quotas: Quotas,
    history: History,
    /// New versions of a key take turns, first within one caller and then among callers.
    pub(super) adding: (Locks<(KeyName, Identity)>, Locks<KeyName>),
}

/// What an owner may have in the store, under the policy of the moment.
pub(crate) type Quotas = Box<dyn Fn(&Identity) -> Holdings + Send + Sync>;

/// Who is making a change, and how.
pub(crate) struct Author<'a> {
    pub(crate) account: &'a Account,
    pub(crate) deadline: Instant,
    pub(crate) request_id: &'a str,
    pub(crate) dry_run: bool,
}

/// What to write, if anything, and what to answer once it is written.
pub(super) type Decision<T> = (Option<Edit>, T);

impl Author<'_> {
    pub(super) fn ticket(&self) -> Ticket {
        Ticket {
            caller: self.account.identity().clone(),
            deadline: self.deadline.into(),
        }
    }

    /// Gives up waiting at the deadline.
    pub(super) async fn in_time<T>(&self, wait: impl Future<Output = T>) -> Result<T> {
        let waited = tokio::time::timeout_at(self.deadline, wait).await;
        waited.map_err(|_| too_late())
    }
}

impl Lifecycle {
    pub(in crate::keys) fn new(
        repository: Arc<Repository>,
        cache: Arc<Cache>,
        engine: Arc<Engine>,
        clock: Clock,
        (quotas, history): (Quotas, History),
    ) -> Self {
        Self {
            clock,
            repository,
            engine,
            cache,
            quotas,
            history,
            adding: Default::default(),
        }
    }

    /// An edit to `key` that goes into its history.
    pub(super) fn edit(
        &self,
        mut key: StoredKey,
        author: &Author<'_>,
        (action, version): (&str, u32),
        detail: String,
    ) -> Edit {
        key.record.updated = self.clock.now();
        let event = Event {
            time: key.record.updated,
            actor: author.account.identity().to_string(),
            action: action.into(),
            version,
            request_id: author.request_id.into(),
            detail,
        };
        Edit {
            event: Some(event),
            ..Edit::silent(key, None)
        }
    }

    /// Changes what is stored already. `decide` reads the store, and must not wait for a device.
    pub(super) async fn amend<T, F>(&self, author: &Author<'_>, decide: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<Decision<T>>>,
    {
        let _turn = author.in_time(author.account.turn_to_amend()).await?;
        self.carry_out(author, None, decide).await
    }

    /// `unsaved` is a new key pair, which is erased unless the store may have committed it.
    pub(super) async fn carry_out<T, F>(
        &self,
        author: &Author<'_>,
        mut unsaved: Option<Unsaved>,
        decide: impl Fn() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<Decision<T>>>,
    {
        let (mut turn, mut attempts) = (None, 0);
        loop {
            let (edit, answer) = decide().await?;
            let Some(edit) = edit else { return Ok(answer) };
            attempts += 1;
            match self.commit(&edit, author, turn, &mut unsaved).await {
                Err(error) if error.reason == Reason::Conflict && attempts < MAX_ATTEMPTS => {}
                committed => return committed.map(|()| answer),
            }
            turn = Some(self.repository.take_turn(author.account.identity()).await?);
        }
    }

    async fn commit(
        &self,
        edit: &Edit,
        author: &Author<'_>,
        turn: Option<Turn<'_>>,
        unsaved: &mut Option<Unsaved>,
    ) -> Result<()> {
        if author.deadline <= Instant::now() {
            return Err(too_late());
        }
        let (key, caller) = (&edit.key.record, author.account.identity());
        let limits = (
            (self.quotas)(&Identity::from_record(&key.owner)),
            self.history,
        );
        let staged = self.repository.stage(edit, limits, caller, turn).await?;
        if author.dry_run {
            return Ok(());
        }

        // A commit that fails may have happened all the same.
        if let Some(key_pair) = unsaved.take() {
            key_pair.keep();
        }
        let committed = staged.commit().await;
        self.cache.forget(&key.name);
        if let (Ok(()), Some(event)) = (&committed, &edit.event) {
            let (version, action, actor) = (event.version, &event.action, &event.actor);
            tracing::info!(key = %key.name, version, action, actor, "key changed");
        }
        committed
    }
}

fn too_late() -> Error {
    Reason::DeadlineExceeded.because("the deadline passed before anything was changed")
}

const MAX_ATTEMPTS: u32 = 4;
