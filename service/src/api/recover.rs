//! The one path that every use of a private key takes.
//!
//! Nothing here can tell a valid ciphertext from an invalid one: both yield a secret.

use std::borrow::Cow;
use std::collections::HashMap;

use bytes::Bytes;
use kemd_core::SharedSecret;
use kemd_formats::{Fingerprint, KeyName};

use super::app::App;
use super::call::{Call, outcome_of, require_version};
use super::fields;
use super::operation::Operation;
use super::tally::Fared;
use crate::engine::Placed;
use crate::keys::Pinned;
use crate::model::error::{Error, Reason, Result};
use crate::model::record::Purpose;
use crate::telemetry::Subject;

/// One ciphertext, and the version that it is said to be for.
#[derive(Clone)]
pub(super) struct Wanted {
    pub(super) name: KeyName,
    pub(super) version: u32,
    pub(super) fingerprint: Option<Fingerprint>,
    pub(super) ciphertext: Bytes,
    /// Whether more follows the ciphertext, whose length only its version tells.
    pub(super) is_joined: bool,
}

/// How one item fared.
#[derive(Clone)]
pub(super) struct Recovered {
    pub(super) subject: Subject,
    pub(super) secret: Result<SharedSecret>,
    len: usize,
    /// Whether it failed because its key had died with a driver's process.
    is_lost: bool,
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
            is_joined: false,
        })
    }
}

impl Recovered {
    pub(super) fn fared<T>(&self, result: &Result<T>) -> Fared<'_> {
        Fared {
            subject: &self.subject,
            outcome: outcome_of(result),
            len: self.len,
        }
    }
}

impl App {
    /// Checks each item against the policy and its key, and decapsulates those that pass. `key` is
    /// the one that the call names, if it names one.
    pub(super) async fn recover(
        &self,
        call: &Call,
        purpose: Purpose,
        key: Option<&KeyName>,
        items: &[Result<Wanted>],
    ) -> Vec<Recovered> {
        let mut recovered = self.recover_once(call, purpose, key, items).await;
        let lost = (items.iter().zip(&recovered)).filter(|(_, first)| first.is_lost);
        let lost: Vec<_> = lost.map(|(item, _)| item.clone()).collect();
        if !lost.is_empty() {
            // Looking their keys up again loads them into the new process.
            let again = Box::pin(self.recover_once(call, purpose, key, &lost)).await;
            let lost = recovered.iter_mut().filter(|first| first.is_lost);
            (lost.zip(&again)).for_each(|(first, second)| first.clone_from(second));
        }
        recovered
    }

    async fn recover_once(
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

        // An item that is refused is charged too, and in full if its key was loaded for it.
        let price = |version: Option<&Result<Pinned<Placed>>>| match version {
            Some(Ok(version)) => u64::from(version.record.algorithm.info().cost),
            _ => 1,
        };
        let paid = call.spend(versions.of_items().map(price).sum());
        let mut jobs = Vec::with_capacity(items.len());
        if paid.is_ok() {
            jobs.extend(
                checked
                    .iter()
                    .flatten()
                    .map(|(key, bytes)| (*key, &**bytes)),
            );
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
            recovered.push(Recovered {
                subject: Subject {
                    key: item.map(|item| &item.name).or(key).cloned(),
                    version: item.map(|item| item.version),
                    algorithm: version.map(|version| version.record.algorithm),
                    driver: answer.map(|answer| answer.driver.name()),
                },
                len: item.map_or(0, |item| item.ciphertext.len()),
                is_lost: answer.is_some()
                    && secret.is_err()
                    && version.is_some_and(|version| version.half.is_lost()),
                secret,
            });
        }

        for (version, count) in versions.distinct.iter().zip(uses) {
            if let (Ok(version), 1..) = (version, count) {
                (self.keys.usage).count(&version.key, version.record.version, count);
                self.count_for_team(call, &version.key, count);
            }
        }
        recovered
    }
}

/// The versions that a call's items name, each authorised and looked up once.
struct Versions<'a> {
    distinct: Vec<Result<Pinned<Placed>>>,
    /// For each item, its place in `distinct`; `None` for an item that was malformed.
    slots: Vec<Option<usize>>,
    /// A refusal that further lookups would only meet again: of one key, or of all.
    lasting: Option<(Option<&'a KeyName>, Error)>,
}

impl<'a> Versions<'a> {
    async fn load(app: &App, call: &Call, purpose: Purpose, items: &'a [Result<Wanted>]) -> Self {
        let mut versions = Self {
            distinct: Vec::new(),
            slots: Vec::with_capacity(items.len()),
            lasting: None,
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
                    let version = versions.load_one(app, call, purpose, id).await;
                    versions.distinct.push(version);
                }
                last = Some((id, slot));
            }
            versions.slots.push(last.map(|(_, slot)| slot));
        }
        versions
    }

    async fn load_one(
        &mut self,
        app: &App,
        call: &Call,
        purpose: Purpose,
        (version, name): (u32, &'a KeyName),
    ) -> Result<Pinned<Placed>> {
        call.authorize(name)?;
        if let Some((key, error)) = &self.lasting
            && key.is_none_or(|key| key == name)
        {
            return Err(error.clone());
        }
        let (cache, lookup) = (&app.keys.cache, call.lookup());
        let version = match call.arrival.operation {
            Operation::Rescue => Box::pin(cache.to_rescue_from(name, version, lookup)).await,
            _ => cache.private(name, version, lookup).await,
        };
        let version = version.and_then(|version| {
            version.key.require_purpose(purpose)?;
            Ok(version)
        });
        version.inspect_err(|error| match error.reason {
            Reason::Overloaded | Reason::RateLimited => self.lasting = Some((None, error.clone())),
            Reason::KeyNotFound | Reason::KeyDisabled | Reason::WrongPurpose => {
                self.lasting = Some((Some(name), error.clone()));
            }
            _ => {}
        })
    }

    fn of_items(&self) -> impl Iterator<Item = Option<&Result<Pinned<Placed>>>> {
        (self.slots.iter()).map(|slot| slot.map(|slot| &self.distinct[slot]))
    }
}

fn check<'a>(
    item: &'a Wanted,
    version: Option<&'a Result<Pinned<Placed>>>,
) -> Result<(&'a Placed, Cow<'a, Bytes>)> {
    let loaded = version.expect("a well-formed item has a slot");
    let loaded = loaded.as_ref().map_err(Clone::clone)?;
    let (name, version) = (&item.name, item.version);
    let (algorithm, actual) = (loaded.record.algorithm, loaded.record.fingerprint);
    if let Some(expected) = item.fingerprint.filter(|&expected| expected != actual) {
        return Err(Reason::FingerprintMismatch.because(format!(
            "key {name} version {version} has fingerprint {actual}, not {expected}; \
             the ciphertext was made for another key pair"
        )));
    }
    let (expected, actual) = (algorithm.info().ciphertext_len, item.ciphertext.len());
    if item.is_joined && actual > expected {
        return Ok((&loaded.half, Cow::Owned(item.ciphertext.slice(..expected))));
    }
    if actual != expected {
        return Err(Reason::WrongCiphertextLength.because(format!(
            "key {name} version {version} is {algorithm}, whose ciphertexts have {expected} bytes; \
             this one has {actual}"
        )));
    }
    Ok((&loaded.half, Cow::Borrowed(&item.ciphertext)))
}
