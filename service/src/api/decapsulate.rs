//! The one path that every use of a private key takes, and the two plain calls on it.
//!
//! Nothing here can tell a valid ciphertext from an invalid one: both yield a secret.

use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use kemd_core::SharedSecret;
use kemd_formats::{Fingerprint, KeyName};
use kemd_proto::v1::decapsulate_result::Outcome;
use kemd_proto::{MAX_BATCH_ITEMS, v1};
use zeroize::Zeroizing;

use super::call::{outcome_of, require_version};
use super::{App, Call, fields};
use crate::keys::{KeyRecord, LoadedVersion, Purpose};
use crate::model::error::{Reason, Result};
use crate::telemetry::Subject;

/// One ciphertext, and the version that it is said to be for.
pub(super) struct Wanted {
    pub(super) name: KeyName,
    pub(super) version: u32,
    pub(super) fingerprint: Option<Fingerprint>,
    pub(super) ciphertext: Bytes,
}

/// How one item fared.
pub(super) struct Recovered {
    pub(super) subject: Subject,
    pub(super) secret: Result<SharedSecret>,
}

impl Wanted {
    pub(super) fn new(
        name: &KeyName,
        version: u32,
        fingerprint: &str,
        ciphertext: Bytes,
    ) -> Result<Self> {
        require_version(version)?;
        Ok(Self {
            name: name.clone(),
            version,
            fingerprint: fields::optional(fingerprint)?,
            ciphertext,
        })
    }
}

impl App {
    pub(crate) async fn decapsulate(
        &self,
        call: &Call,
        request: v1::DecapsulateRequest,
    ) -> Result<v1::DecapsulateResponse> {
        let name = call.key_version(&request.name, request.version)?;
        let wanted = Wanted::new(
            &name,
            request.version,
            &request.fingerprint,
            request.ciphertext,
        );
        let secret = self
            .shared_secrets(call, Some(&name), &[wanted])
            .await?
            .pop();
        Ok(v1::DecapsulateResponse {
            version: request.version,
            shared_secret: secret.expect("one result for one item")?,
        })
    }

    pub(crate) async fn batch_decapsulate(
        &self,
        call: &Call,
        request: v1::BatchDecapsulateRequest,
    ) -> Result<v1::BatchDecapsulateResponse> {
        let name = call.key(&request.name)?;
        limit_batch(call, request.items.len())?;
        let wanted = |item: v1::DecapsulateItem| {
            Wanted::new(&name, item.version, &item.fingerprint, item.ciphertext)
        };
        let secrets = self
            .shared_secrets(
                call,
                Some(&name),
                &request.items.into_iter().map(wanted).collect::<Vec<_>>(),
            )
            .await?;
        let result = |secret: Result<Bytes>| v1::DecapsulateResult {
            outcome: Some(
                secret.map_or_else(|error| Outcome::Error(error.into()), Outcome::SharedSecret),
            ),
        };
        Ok(v1::BatchDecapsulateResponse {
            results: secrets.into_iter().map(result).collect(),
        })
    }

    /// Raw decapsulation. The secrets share one buffer, which is wiped when the last is dropped.
    pub(super) async fn shared_secrets(
        &self,
        call: &Call,
        key: Option<&KeyName>,
        items: &[Result<Wanted>],
    ) -> Result<Vec<Result<Bytes>>> {
        let recovered = self.recover(call, Purpose::Decapsulate, key, items).await;
        call.tally(
            recovered
                .iter()
                .map(|item| (&item.subject, outcome_of(&item.secret))),
        );
        if key.is_some() {
            refuse_whole(recovered.iter().map(|item| &item.secret))?;
        }

        let secrets = || {
            recovered
                .iter()
                .filter_map(|item| item.secret.as_ref().ok())
                .map(SharedSecret::as_bytes)
        };
        let mut buffer = Zeroizing::new(Vec::with_capacity(secrets().map(<[u8]>::len).sum()));
        secrets().for_each(|secret| buffer.extend_from_slice(secret));
        let mut buffer = Bytes::from_owner(buffer);
        let share = |item: &Recovered| {
            item.secret
                .as_ref()
                .map(|secret| buffer.split_to(secret.as_bytes().len()))
                .map_err(Clone::clone)
        };
        Ok(recovered.iter().map(share).collect())
    }

    /// Checks each item against the policy and its key, and decapsulates those that pass. `key` is
    /// the one that the call names, if it names one.
    pub(super) async fn recover(
        &self,
        call: &Call,
        purpose: Purpose,
        key: Option<&KeyName>,
        items: &[Result<Wanted>],
    ) -> Vec<Recovered> {
        let versions = Versions::load(self, call, purpose, items).await;
        let checked: Vec<_> = (items.iter().zip(versions.of_items()))
            .map(|(item, version)| check(item.as_ref().map_err(Clone::clone)?, version))
            .collect();
        let accepted = || checked.iter().flatten();

        let work = accepted()
            .map(|(version, _)| u64::from(version.record.algorithm.info().cost))
            .sum();
        let paid = call.spend(work);
        let mut jobs = Vec::with_capacity(items.len());
        if paid.is_ok() {
            jobs.extend(accepted().map(|(version, item)| (&version.private_key, &item.ciphertext)));
        }
        let answers = self.engine.decapsulate(&call.ticket(), &jobs).await;

        let mut answers = answers.iter();
        let mut uses = vec![0; versions.distinct.len()];
        let mut recovered = Vec::with_capacity(items.len());
        for ((item, checked), slot) in items.iter().zip(&checked).zip(&versions.slots) {
            let item = item.as_ref().ok();
            let answer = checked.as_ref().ok().and_then(|_| answers.next());
            let secret = match (checked, &paid, answer) {
                (Err(error), ..) | (_, Err(error), _) => Err(error.clone()),
                (.., answer) => answer.expect("the engine answers each item").secret.clone(),
            };
            let version = slot.and_then(|slot| versions.distinct[slot].as_ref().ok());
            if let (Some(slot), Ok(_)) = (slot, &secret) {
                uses[*slot] += 1;
            }
            let subject = Subject {
                key: item.map(|item| &item.name).or(key).cloned(),
                version: item.map(|item| item.version),
                algorithm: version.map(|version| version.record.algorithm),
                driver: answer.map(|answer| answer.driver),
            };
            recovered.push(Recovered { subject, secret });
        }

        for (version, count) in versions.distinct.iter().zip(uses) {
            if let (Ok(version), 1..) = (version, count) {
                self.usage
                    .count(&version.key, version.record.version, count);
            }
        }
        recovered
    }
}

/// The versions that a call's items name, each authorised and looked up once.
struct Versions {
    distinct: Vec<Result<Arc<LoadedVersion>>>,
    /// For each item, its place in `distinct`; `None` for an item that was malformed.
    slots: Vec<Option<usize>>,
}

impl Versions {
    async fn load(app: &App, call: &Call, purpose: Purpose, items: &[Result<Wanted>]) -> Self {
        let mut versions = Self {
            distinct: Vec::new(),
            slots: Vec::with_capacity(items.len()),
        };
        let mut seen = HashMap::new();
        // Most calls name one version throughout, and never need the map.
        let mut last = None;
        for item in items {
            let Ok(Wanted { name, version, .. }) = item else {
                versions.slots.push(None);
                continue;
            };
            let id = (*version, name);
            if last.is_none_or(|(last_id, _)| last_id != id) {
                seen.extend(last);
                let slot = seen.get(&id).copied().unwrap_or(versions.distinct.len());
                if slot == versions.distinct.len() {
                    versions
                        .distinct
                        .push(Self::load_one(app, call, purpose, id, slot > 0).await);
                }
                last = Some((id, slot));
            }
            versions.slots.push(last.map(|(_, slot)| slot));
        }
        versions
    }

    async fn load_one(
        app: &App,
        call: &Call,
        purpose: Purpose,
        (version, name): (u32, &KeyName),
        is_extra: bool,
    ) -> Result<Arc<LoadedVersion>> {
        call.authorize(name)?;
        let version = app
            .cache
            .version(name, Some(version), call.lookup())
            .await?;
        require_purpose(&version.key, purpose)?;
        // A call keeps its keys in memory even if the cache lets them go.
        if is_extra && version.private_key.memory_size() > LARGE_KEY {
            call.hold(version.private_key.memory_size() + version.public_key.memory_size())?;
        }
        Ok(version)
    }

    fn of_items(&self) -> impl Iterator<Item = Option<&Result<Arc<LoadedVersion>>>> {
        self.slots
            .iter()
            .map(|slot| slot.map(|slot| &self.distinct[slot]))
    }
}

fn check<'a>(
    item: &'a Wanted,
    version: Option<&'a Result<Arc<LoadedVersion>>>,
) -> Result<(&'a LoadedVersion, &'a Wanted)> {
    let loaded = version
        .expect("a well-formed item has a slot")
        .as_ref()
        .map_err(Clone::clone)?;
    let Wanted {
        name,
        version,
        fingerprint,
        ciphertext,
    } = item;
    let (algorithm, actual) = (loaded.record.algorithm, loaded.record.fingerprint);
    if let Some(expected) = fingerprint.filter(|&expected| expected != actual) {
        return Err(Reason::FingerprintMismatch.because(format!(
            "key {name} version {version} has fingerprint {actual}, not {expected}; the ciphertext was made for another key pair"
        )));
    }
    let (expected, actual) = (algorithm.info().ciphertext_len, ciphertext.len());
    if actual != expected {
        return Err(Reason::WrongCiphertextLength.because(format!(
            "key {name} version {version} is {algorithm}, whose ciphertexts have {expected} bytes; this one has {actual}"
        )));
    }
    Ok((loaded, item))
}

pub(super) fn require_purpose(key: &KeyRecord, purpose: Purpose) -> Result<()> {
    let cure = match key.purpose {
        own if own == purpose => return Ok(()),
        Purpose::Both => return Ok(()),
        Purpose::Decapsulate => "use encapsulate and decapsulate",
        Purpose::Envelope => "use seal and open",
    };
    Err(Reason::WrongPurpose.because(format!(
        "the purpose of key {} is {}; {cure}, or another key",
        key.name, key.purpose
    )))
}

pub(super) fn limit_batch(call: &Call, items: usize) -> Result<()> {
    if items == 0 {
        return Err(Reason::InvalidArgument.because("a batch needs at least one item"));
    }
    refuse_large_batch(items)?;
    call.hold(items * ITEM_OVERHEAD)
}

/// The protocols ask this before they decode a batch: millions of empty items fit in one request.
pub(crate) fn refuse_large_batch(items: usize) -> Result<()> {
    if items > MAX_BATCH_ITEMS {
        return Err(Reason::BatchTooLarge.because(format!(
            "a batch holds at most {MAX_BATCH_ITEMS} items and this has {items}; split it"
        )));
    }
    Ok(())
}

/// Fails a batch as a whole if all its items failed alike, for a reason that is not about any item.
pub(super) fn refuse_whole<'a, T: 'a>(
    mut results: impl Iterator<Item = &'a Result<T>>,
) -> Result<()> {
    let Some(Err(first)) = results.next() else {
        return Ok(());
    };
    let general = first.reason.is_retryable()
        || matches!(first.reason, Reason::KeyNotFound | Reason::WrongPurpose);
    let alike = |result: &Result<T>| {
        result
            .as_ref()
            .is_err_and(|error| error.reason == first.reason)
    };
    if general && results.all(alike) {
        Err(first.clone())
    } else {
        Ok(())
    }
}

/// The memory of one item's bookkeeping and reply.
pub(super) const ITEM_OVERHEAD: usize = 512;
const LARGE_KEY: usize = 256 << 10;
