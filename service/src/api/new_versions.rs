//! The calls that make a key pair: create, import and rotate.

use std::sync::Arc;

use kemd_core::{Algorithm, DecapsulationKey};
use kemd_formats::{Fingerprint, KeyName};
use kemd_hsm_driver::KeyId;
use kemd_proto::v1;

use super::change::Author;
use super::{App, Call, fields};
use crate::keys::{Edit, KeyRecord, State, StoredKey, StoredVersion, VersionRecord};
use crate::model::error::{Reason, Result};
use crate::model::quoting::quoted;
use crate::model::time::Time;
use crate::store::Holdings;

/// Where a new version's key pair comes from.
#[derive(Clone)]
pub(super) enum Source {
    /// `None` keeps the algorithm of the primary version.
    Generate(Option<Algorithm>),
    Import(Arc<DecapsulationKey>),
}

/// A version to add.
pub(super) struct Addition<'a> {
    pub(super) source: Source,
    pub(super) promote: bool,
    pub(super) action: &'a str,
    /// Why, if the service decided.
    pub(super) cause: Option<&'a str>,
}

impl App {
    pub(crate) async fn create_key(
        &self,
        call: &Call,
        request: v1::CreateKeyRequest,
    ) -> Result<v1::Key> {
        let name = call.key(&request.name)?;
        let author = Author::of(call, &request.request_id, request.dry_run)?;
        let algorithm = fields::algorithm(&request.algorithm)?.unwrap_or_default();
        fields::consent_to(algorithm, request.allow_weak)?;
        let key = KeyRecord {
            rotation_period: request
                .rotation_period
                .map(fields::rotation_period)
                .transpose()?
                .flatten(),
            use_budget: request.use_budget,
            ..blank_key(call, name, &request.purpose, &request.placement)?
        };
        let addition = Addition {
            source: Source::Generate(Some(algorithm)),
            promote: true,
            action: "create",
            cause: None,
        };
        self.create(call, key, &addition, &author).await
    }

    pub(crate) async fn import_key(
        &self,
        call: &Call,
        request: v1::ImportKeyRequest,
    ) -> Result<v1::Key> {
        let name = call.key(&request.name)?;
        let author = Author::of(call, &request.request_id, request.dry_run)?;
        let (algorithm, backend) = (fields::algorithm(&request.algorithm)?, self.engine.backend);
        let work = key_work(algorithm.unwrap_or_default());
        call.spend(work)?;
        let private_key = request.private_key.clone();
        let decode =
            move || kemd_formats::keys::decode_private_key(&private_key, algorithm, backend);
        let private_key = self
            .engine
            .software
            .run(&author.ticket, work, decode)
            .await?;
        let private_key = private_key.map_err(|error| Reason::InvalidPrivateKey.because(error))?;
        fields::consent_to(private_key.algorithm(), request.allow_weak)?;

        let addition = Addition {
            source: Source::Import(Arc::new(private_key)),
            promote: !request.new_version,
            action: "import",
            cause: None,
        };
        if !request.new_version {
            return self
                .create(
                    call,
                    blank_key(call, name, &request.purpose, &request.placement)?,
                    &addition,
                    &author,
                )
                .await;
        }
        if !request.purpose.is_empty() || !request.placement.is_empty() {
            return Err(Reason::InvalidArgument.because(
                "a key's purpose and placement are fixed; leave them out with newVersion",
            ));
        }
        let attempt = || async {
            self.add_once(
                call,
                self.vault.existing_key(&name).await?,
                &addition,
                &author,
            )
            .await
        };
        self.change(&name, &author, attempt).await
    }

    pub(crate) async fn rotate_key(
        &self,
        call: &Call,
        request: v1::RotateKeyRequest,
    ) -> Result<v1::Key> {
        let name = call.key(&request.name)?;
        let author = Author::of(call, &request.request_id, request.dry_run)?;
        let algorithm = fields::algorithm(&request.algorithm)?;
        algorithm
            .map(|algorithm| fields::consent_to(algorithm, request.allow_weak))
            .transpose()?;

        let attempt = || async {
            let key = self.vault.existing_key(&name).await?;
            let source = Source::Generate(algorithm);
            let action = if request.staged { "stage" } else { "rotate" };
            self.add_once(
                call,
                key,
                &Addition {
                    source,
                    promote: !request.staged,
                    action,
                    cause: None,
                },
                &author,
            )
            .await
        };
        self.change(&name, &author, attempt).await
    }

    /// Makes a key pair and commits it as the key's next version.
    pub(super) async fn add_version(
        &self,
        mut key: StoredKey,
        addition: &Addition<'_>,
        author: &Author<'_>,
    ) -> Result<KeyRecord> {
        let exhausted = || {
            Reason::QuotaExceeded
                .because("this key has used every version number; create another key")
        };
        let version = key
            .record
            .latest_version
            .checked_add(1)
            .ok_or_else(exhausted)?;
        let (id, algorithm) = (
            KeyId {
                name: key.record.name.clone(),
                version,
            },
            addition.source.algorithm(&key.record),
        );

        let home = self.engine.home(key.record.placement, algorithm)?;
        // A dry run must leave nothing behind on a token.
        let lane = if author.dry_run {
            &self.engine.software
        } else {
            home
        };
        let (driver, source) = (lane.driver.clone(), addition.source.clone());
        let make = move || match source {
            Source::Generate(_) => driver.generate(&id, algorithm),
            Source::Import(private_key) => driver.import(&id, &private_key),
        };
        let key_pair = lane
            .run(&author.ticket, key_work(algorithm), make)
            .await??;

        let record = VersionRecord {
            name: key.record.name.clone(),
            version,
            algorithm,
            fingerprint: Fingerprint::of(&key_pair.public_key),
            state: State::Enabled,
            imported: matches!(addition.source, Source::Import(_)),
            created: Time::now(),
            destruction: None,
        };
        key.record.latest_version = version;
        if addition.promote {
            key.record.promote(&record);
        }
        let stored = StoredVersion {
            record,
            key_pair: Some(key_pair.clone()),
        };
        let gain = Holdings {
            keys: (key.revision == 0).into(),
            ..stored.holdings()
        };
        let detail = addition.cause.map_or_else(
            || algorithm.to_string(),
            |cause| format!("{algorithm}, {cause}"),
        );
        let edit = Edit {
            version: Some(stored),
            gain,
            ..author.edit(key, addition.action, version, detail)
        };

        let committed = self.commit(edit, author).await;
        // After any other error the commit may have happened, and the key pair must stay.
        if committed
            .as_ref()
            .is_err_and(|error| matches!(error.reason, Reason::Conflict | Reason::QuotaExceeded))
        {
            let driver = lane.driver.clone();
            if let Err(error) = tokio::task::spawn_blocking(move || driver.erase(&key_pair)).await?
            {
                tracing::warn!(%error, "an unused key pair was left on its device");
            }
        }
        committed
    }

    async fn create(
        &self,
        call: &Call,
        record: KeyRecord,
        addition: &Addition<'_>,
        author: &Author<'_>,
    ) -> Result<v1::Key> {
        let name = &record.name;
        let attempt = || async {
            let Some(existing) = self.vault.key(name).await? else {
                return self
                    .add_once(
                        call,
                        StoredKey {
                            record: record.clone(),
                            revision: 0,
                            tag: Vec::new(),
                        },
                        addition,
                        author,
                    )
                    .await;
            };
            if self.is_repeat(&existing.record, addition, author).await? {
                return Ok(existing.record.into());
            }
            Err(Reason::KeyExists.because(format!(
                "key {name} already exists; rotate it, or choose another name"
            )))
        };
        self.change(name, author, attempt).await
    }

    /// Adds the version, unless an earlier request with the same id did.
    async fn add_once(
        &self,
        call: &Call,
        key: StoredKey,
        addition: &Addition<'_>,
        author: &Author<'_>,
    ) -> Result<v1::Key> {
        if self.is_repeat(&key.record, addition, author).await? {
            return Ok(key.record.into());
        }
        let algorithm = addition.source.algorithm(&key.record);
        call.spend(key_work(algorithm))?;
        let key = self.add_version(key, addition, author).await?;
        call.note_version(key.latest_version, algorithm);
        Ok(key.into())
    }

    /// Whether this very request has been carried out before. If its id made any other version, a
    /// success would have the caller believe in a key pair that was never stored.
    async fn is_repeat(
        &self,
        key: &KeyRecord,
        addition: &Addition<'_>,
        author: &Author<'_>,
    ) -> Result<bool> {
        let (name, id) = (&key.name, author.request_id);
        if id.is_empty() {
            return Ok(false);
        }
        let Some(event) = self
            .vault
            .store
            .read()
            .event_of_request(name.as_str(), id)
            .await?
        else {
            return Ok(false);
        };
        if event.version > key.latest_version {
            return Err(
                Reason::Conflict.because("another replica has just carried out this request")
            );
        }
        let made = self.vault.version(key, event.version).await?.record;
        if event.action == addition.action
            && event.actor == author.ticket.caller.as_str()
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

impl Source {
    fn algorithm(&self, key: &KeyRecord) -> Algorithm {
        match self {
            Self::Generate(algorithm) => algorithm.unwrap_or(key.algorithm),
            Self::Import(private_key) => private_key.algorithm(),
        }
    }

    fn could_give(&self, version: &VersionRecord) -> bool {
        match self {
            Self::Generate(algorithm) => {
                algorithm.is_none_or(|algorithm| algorithm == version.algorithm)
            }
            Self::Import(private_key) => {
                Fingerprint::of(private_key.public_key()) == version.fingerprint
            }
        }
    }
}

/// A key that has no version yet.
fn blank_key(call: &Call, name: KeyName, purpose: &str, placement: &str) -> Result<KeyRecord> {
    let now = Time::now();
    Ok(KeyRecord {
        name,
        purpose: fields::or_default(purpose)?,
        placement: fields::or_default(placement)?,
        owner: call.identity().to_string(),
        primary_version: 0,
        algorithm: Algorithm::default(),
        latest_version: 0,
        created: now,
        updated: now,
        rotation_period: None,
        next_rotation: None,
        use_budget: 0,
    })
}

/// Making and storing a key pair counts as this many decapsulations' work.
fn key_work(algorithm: Algorithm) -> u64 {
    20 * u64::from(algorithm.info().cost)
}
