//! The changes that make a key pair: create, import and rotate.
//!
//! Nothing but other new versions of the same key waits while a driver makes one.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use bytes::Bytes;
use kemd_core::Algorithm;
use kemd_formats::{Fingerprint, KeyName};
use kemd_hsm_driver::KeyId;

use super::amend::{Author, Lifecycle};
use crate::keys::stored::{Edit, StoredKey, StoredVersion};
use crate::model::error::{Reason, Result};
use crate::model::holdings::Holdings;
use crate::model::quoting::quoted;
use crate::model::record::{KeyRecord, State, VersionRecord};
use crate::model::time::{Time, jittered};

/// Where a new version's key pair comes from.
pub(crate) enum Source {
    /// `None` keeps the algorithm of the primary version.
    Generate(Option<Algorithm>),
    /// An encoded private key, and what custody found in it.
    Import(Bytes, Algorithm, Fingerprint),
}

/// Why the service rotates a key by itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Trigger {
    Schedule,
    /// The use budget of this version is spent.
    Budget(u32),
}

pub(crate) struct Added {
    pub(crate) key: KeyRecord,
    /// That of the key's latest version, if this very call made it.
    pub(crate) made: Option<Algorithm>,
}

struct Addition<'a> {
    name: &'a KeyName,
    onto: Onto<'a>,
    source: &'a Source,
    action: &'static str,
    promote: bool,
}

#[derive(Clone, Copy)]
enum Onto<'a> {
    Blank(&'a KeyRecord),
    Existing,
    Due(Trigger),
}

impl Lifecycle {
    /// Has custody look at an encoded private key.
    pub(crate) async fn inspect(
        &self,
        encoded: Bytes,
        algorithm: Option<Algorithm>,
        author: &Author<'_>,
    ) -> Result<Source> {
        let work = self.engine.key_work(algorithm.unwrap_or_default());
        author.account.spend(work.price())?;
        let ticket = author.ticket();
        let inspected = (self.engine).inspect_import(&ticket, encoded.clone(), algorithm);
        let (algorithm, public_key) = inspected.await?;
        Ok(Source::Import(
            encoded,
            algorithm,
            Fingerprint::of(&public_key),
        ))
    }

    /// Stores a blank key, with its first version.
    pub(crate) async fn create(
        &self,
        key: &KeyRecord,
        source: &Source,
        author: &Author<'_>,
    ) -> Result<Added> {
        let addition = Addition {
            name: &key.name,
            onto: Onto::Blank(key),
            source,
            action: source.action("create"),
            promote: true,
        };
        self.add(&addition, author).await
    }

    /// Adds a version to a key, as its primary or staged for later.
    pub(crate) async fn extend(
        &self,
        name: &KeyName,
        source: &Source,
        promote: bool,
        author: &Author<'_>,
    ) -> Result<Added> {
        let addition = Addition {
            name,
            onto: Onto::Existing,
            source,
            action: source.action(if promote { "rotate" } else { "stage" }),
            promote,
        };
        self.add(&addition, author).await
    }

    /// The new version, unless no rotation was due after all.
    pub(crate) async fn rotate_if_due(
        &self,
        name: &KeyName,
        trigger: Trigger,
        author: &Author<'_>,
    ) -> Result<Option<u32>> {
        let addition = Addition {
            name,
            onto: Onto::Due(trigger),
            source: &Source::Generate(None),
            action: "rotate",
            promote: true,
        };
        let started = self.clock.now();
        let Added { key, made } = self.add(&addition, author).await?;
        // A retired key skips its turn.
        if made.is_none() && trigger == Trigger::Schedule && trigger.is_due(&key, started) {
            let is_unchanged = |current: &KeyRecord| *current == key;
            (self.restart_schedule_if(name, is_unchanged, author)).await?;
        }
        Ok(made.map(|_| key.latest_version))
    }

    async fn add(&self, addition: &Addition<'_>, author: &Author<'_>) -> Result<Added> {
        let (name, (callers, keys)) = (addition.name, &self.adding);
        let line = (name.clone(), author.account.identity().clone());
        let turns = async { (callers.lock(line).await, keys.lock(name.clone()).await) };
        let _turns = author.in_time(turns).await?;

        let mut attempts = 0;
        loop {
            attempts += 1;
            match self.add_once(addition, author).await {
                Err(error) if error.reason == Reason::Conflict && attempts < MAX_ATTEMPTS => {
                    tokio::time::sleep(jittered(BACKOFF * attempts)).await;
                }
                added => return added,
            }
        }
    }

    /// It is a `Conflict` if another replica adds a version meanwhile.
    async fn add_once(&self, addition: &Addition<'_>, author: &Author<'_>) -> Result<Added> {
        let key = match self.base(addition, author).await? {
            Break(key) => return Ok(Added { key, made: None }),
            Continue(key) => key.record,
        };
        let (version, algorithm) = addition.next_of(&key)?;
        let home = self.engine.home(key.placement, algorithm)?;
        let (info, account) = (algorithm.info(), author.account);
        let _memory = account.reserve(COPIES * (info.public_key_len + info.private_key_len))?;
        account.spend(self.engine.key_work(algorithm).price())?;

        // A dry run must leave nothing behind on a token.
        let lane = if author.dry_run {
            self.engine.software()
        } else {
            home
        };
        let (name, ticket) = (key.name.clone(), author.ticket());
        let wanted = (KeyId { name, version }, algorithm);
        let made = (self.engine).make(lane, &ticket, wanted, addition.source.encoded());
        let (key_pair, unsaved) = made.await?;
        let stored = StoredVersion {
            record: VersionRecord {
                name: key.name.clone(),
                version,
                algorithm,
                fingerprint: Fingerprint::of(&key_pair.public_key),
                state: State::Enabled,
                imported: matches!(addition.source, Source::Import(..)),
                created: self.clock.now(),
                destruction: None,
            },
            key_pair: Some(key_pair),
            filed_under: String::new(),
        };

        let decide = || async {
            let base = match self.base(addition, author).await? {
                Break(key) => return Ok((None, Added { key, made: None })),
                Continue(base) => base,
            };
            let next = addition.next_of(&base.record)?;
            if (next, base.record.placement) != ((version, algorithm), key.placement) {
                return Err(
                    Reason::Conflict.because("another call is changing this key; try again")
                );
            }
            let edit = self.append(base, stored.clone(), addition, author);
            let (key, made) = (edit.key.record.clone(), Some(algorithm));
            Ok((Some(edit), Added { key, made }))
        };
        self.carry_out(author, Some(unsaved), decide).await
    }

    /// The key to add to, or the key as it stands if there is nothing to do.
    async fn base(
        &self,
        addition: &Addition<'_>,
        author: &Author<'_>,
    ) -> Result<ControlFlow<KeyRecord, StoredKey>> {
        let (name, mut view) = (addition.name, self.repository.latest());
        let key = match addition.onto {
            Onto::Blank(blank) => match view.key(name).await? {
                Some(key) => key,
                None => return Ok(Continue(StoredKey::unstored(blank.clone()))),
            },
            _ => view.existing_key(name).await?,
        };
        let record = &key.record;
        let is_needless = match addition.onto {
            Onto::Due(trigger) if !trigger.is_due(record, self.clock.now()) => true,
            // Someone retired this key on purpose. A fresh version would bring it back.
            Onto::Due(_) => {
                let (primary, _) = view.version_record(record, record.primary_version).await?;
                record.disabled || primary.state != State::Enabled
            }
            _ => self.is_repeat(record, addition, author).await?,
        };
        match addition.onto {
            _ if is_needless => Ok(Break(key.record)),
            Onto::Blank(_) => Err(Reason::KeyExists.because(format!(
                "key {name} already exists; rotate it, or choose another name"
            ))),
            _ => Ok(Continue(key)),
        }
    }

    fn append(
        &self,
        mut key: StoredKey,
        stored: StoredVersion,
        addition: &Addition<'_>,
        author: &Author<'_>,
    ) -> Edit {
        let VersionRecord {
            version, algorithm, ..
        } = stored.record;
        key.record.latest_version = version;
        if addition.promote {
            key.record.promote(&stored.record, self.clock.now());
        }
        let detail = match addition.onto {
            Onto::Due(Trigger::Schedule) => format!("{algorithm}, on schedule"),
            Onto::Due(Trigger::Budget(_)) => format!("{algorithm}, use budget spent"),
            _ => algorithm.to_string(),
        };
        Edit {
            gain: Holdings {
                keys: (key.revision == 0).into(),
                ..stored.holdings()
            },
            version: Some(stored),
            ..self.edit(key, author, (addition.action, version), detail)
        }
    }

    /// Whether this very request has been carried out before. If its id made any other version, a
    /// success would have the caller believe in a key pair that was never stored.
    async fn is_repeat(
        &self,
        key: &KeyRecord,
        addition: &Addition<'_>,
        author: &Author<'_>,
    ) -> Result<bool> {
        let (name, id, mut view) = (&key.name, author.request_id, self.repository.latest());
        if id.is_empty() {
            return Ok(false);
        }
        let Some(event) = view.event_of_request(name, id).await? else {
            return Ok(false);
        };
        if event.version > key.latest_version {
            let message = "another replica has just carried out this request";
            return Err(Reason::Conflict.because(message));
        }
        let (made, _) = view.version_record(key, event.version).await?;
        if event.action == addition.action
            && event.actor == author.account.identity().as_str()
            && addition.source.could_give(&made)
        {
            return Ok(true);
        }
        Err(Reason::RequestIdReused.because(format!(
            "request id {} was used for another change to key {name}; use a new one",
            quoted(id)
        )))
    }
}

impl Addition<'_> {
    /// The number and the algorithm of the version to make.
    fn next_of(&self, key: &KeyRecord) -> Result<(u32, Algorithm)> {
        let version = key.latest_version.checked_add(1).ok_or_else(|| {
            let message = "this key has used every version number; create another key";
            Reason::QuotaExceeded.because(message)
        })?;
        Ok((version, self.source.algorithm().unwrap_or(key.algorithm)))
    }
}

impl Source {
    pub(crate) fn algorithm(&self) -> Option<Algorithm> {
        match *self {
            Self::Generate(algorithm) => algorithm,
            Self::Import(_, algorithm, _) => Some(algorithm),
        }
    }

    fn action(&self, if_generated: &'static str) -> &'static str {
        match self {
            Self::Generate(_) => if_generated,
            Self::Import(..) => "import",
        }
    }

    fn encoded(&self) -> Option<Bytes> {
        match self {
            Self::Generate(_) => None,
            Self::Import(encoded, ..) => Some(encoded.clone()),
        }
    }

    fn could_give(&self, version: &VersionRecord) -> bool {
        match *self {
            Self::Generate(wanted) => wanted.is_none_or(|wanted| wanted == version.algorithm),
            Self::Import(.., fingerprint) => fingerprint == version.fingerprint,
        }
    }
}

impl Trigger {
    fn is_due(self, key: &KeyRecord, now: Time) -> bool {
        match self {
            Self::Schedule => key.next_rotation.is_some_and(|time| time <= now),
            Self::Budget(version) => version == key.primary_version && key.use_budget > 0,
        }
    }
}

/// How many times over a key pair is in memory between its driver and the database.
const COPIES: usize = 5;
const MAX_ATTEMPTS: u32 = 20;
const BACKOFF: Duration = Duration::from_millis(5);
