//! Moving envelopes to a primary version, without showing the caller what they hold.

use std::collections::HashMap;

use kemd_core::{Algorithm, Status};
use kemd_formats::{Envelope, KeyName};
use kemd_proto::v1;

use super::app::App;
use super::batch::{limit_batch, refuse_whole};
use super::call::Call;
use super::message::Message;
use super::seal::{Plain, result_of};
use crate::access::Right;
use crate::model::error::{Error, Reason, Result};
use crate::model::record::{Purpose, VersionRecord};
use crate::telemetry::Subject;

/// Where envelopes go, and what the caller consents to.
struct Move {
    /// `None` for each envelope's own key.
    target: Option<KeyName>,
    allow_imported: bool,
    allow_weaker: bool,
}

impl App {
    pub(crate) async fn rewrap(
        &self,
        call: &Call,
        request: v1::RewrapRequest,
    ) -> Result<v1::RewrapResponse> {
        call.require_right()?;
        let how = Move {
            target: target(call, &request.target_key)?,
            allow_imported: request.allow_imported,
            allow_weaker: request.allow_weaker,
        };
        let message = Message::envelope(&request.envelope, request.aad)?;
        if let Message::Envelope { envelope, .. } = &message {
            call.key_version(envelope.key_name().as_str(), envelope.version())?;
        }
        let moved = self.move_each(call, &how, vec![Ok(message)]).await?.pop();
        let envelope = moved.expect("one result for one item")?;
        Ok(v1::RewrapResponse {
            envelope: envelope.to_bytes().into(),
            name: envelope.key_name().to_string(),
            version: envelope.version(),
        })
    }

    pub(crate) async fn batch_rewrap(
        &self,
        call: &Call,
        request: v1::BatchRewrapRequest,
    ) -> Result<v1::EnvelopeResults> {
        call.require_right()?;
        let how = Move {
            target: target(call, &request.target_key)?,
            allow_imported: request.allow_imported,
            allow_weaker: request.allow_weaker,
        };
        self.move_batch(call, &how, request.items).await
    }

    /// What sets it apart is its right, and that `recover` takes disabled versions for it.
    pub(crate) async fn rescue(
        &self,
        call: &Call,
        request: v1::RescueRequest,
    ) -> Result<v1::EnvelopeResults> {
        call.require_right()?;
        let how = Move {
            target: None,
            allow_imported: request.allow_imported,
            allow_weaker: request.allow_weaker,
        };
        self.move_batch(call, &how, request.items).await
    }

    async fn move_batch(
        &self,
        call: &Call,
        how: &Move,
        items: Vec<v1::RewrapItem>,
    ) -> Result<v1::EnvelopeResults> {
        limit_batch(call, items.len())?;
        let message = |item: v1::RewrapItem| Message::envelope(&item.envelope, item.aad);
        let messages = items.into_iter().map(message).collect();
        let moved = self.move_each(call, how, messages).await?;
        // The items name their own keys, so only a passing trouble is common to them all.
        if matches!(&moved[0], Err(error) if error.reason.is_retryable()) {
            refuse_whole(moved.iter())?;
        }
        Ok(v1::EnvelopeResults {
            results: moved.into_iter().map(result_of).collect(),
        })
    }

    async fn move_each(
        &self,
        call: &Call,
        how: &Move,
        mut messages: Vec<Result<Message>>,
    ) -> Result<Vec<Result<Envelope>>> {
        let mut denied = Vec::new();
        for (index, message) in messages.iter_mut().enumerate() {
            if let Ok(Message::Envelope { envelope, .. }) = message
                && let Err(error) = how.require_rights(call, envelope.key_name())
            {
                denied.push((index, envelope.key_name().clone()));
                *message = Err(error);
            }
        }
        let (mut recovered, plaintexts) = self.open_each(call, None, &messages).await?;

        let (mut targets, mut plain) = (HashMap::new(), Vec::with_capacity(messages.len()));
        for (message, plaintext) in messages.into_iter().zip(plaintexts) {
            let prepare = async {
                let plaintext = plaintext?;
                let Message::Envelope { envelope, aad, .. } = message? else {
                    return Err(Reason::Internal.because("only envelopes are rewrapped"));
                };
                let name = how.target.as_ref().unwrap_or(envelope.key_name());
                if !targets.contains_key(name) {
                    let target = self.keys.cache.public(name, None, call.lookup()).await;
                    targets.insert(name.clone(), target);
                }
                let target = targets[name].clone()?;
                target.key.require_purpose(Purpose::Envelope)?;
                how.require_consent(&envelope, &target.record)?;
                let suite = envelope.suite();
                Ok(Plain {
                    target,
                    suite: (suite.kdf(), suite.aead()),
                    aad,
                    plaintext,
                })
            };
            plain.push(prepare.await);
        }
        // The caller was admitted to the first half, and must not be refused for its cost now.
        call.owe(self.price_of_sealing(&plain));
        let moved = self.seal_each(call, plain).await;

        for (index, source) in denied {
            recovered[index].subject.key = Some(source);
        }
        // The private keys have been used, so they are recorded even if nothing came of it.
        let refuse_all = |error: &Error| {
            let refusal = Err::<(), _>(error.clone());
            call.tally(recovered.iter().map(|item| item.fared(&refusal)));
        };
        let moved = moved.inspect_err(refuse_all)?;
        call.tally((recovered.iter().zip(&moved)).map(|(item, moved)| item.fared(moved)));
        if let Some(envelope) = how.target.as_ref().and(moved.iter().flatten().next()) {
            call.mention(destination(envelope));
        }
        Ok(moved)
    }
}

impl Move {
    /// Whoever moves data to another key may be able to open it there.
    fn require_rights(&self, call: &Call, source: &KeyName) -> Result<()> {
        match &self.target {
            Some(target) if target != source => call.authorize_for(Right::Open, source),
            _ => Ok(()),
        }
    }

    /// Whoever imported a private key may still hold it, and would be able to read what is moved to it.
    fn require_consent(&self, source: &Envelope, target: &VersionRecord) -> Result<()> {
        let VersionRecord {
            name,
            version,
            algorithm,
            ..
        } = target;
        let refuse = |why: String, flag: &str| {
            Err(Reason::ConsentRequired.because(format!(
                "version {version}, the primary version of key {name}, {why}; to go ahead, pass {flag}"
            )))
        };
        let stays = (source.key_name(), source.version()) == (name, *version);
        if target.imported && !stays && !self.allow_imported {
            return refuse(
                "was made outside the service".into(),
                "--allow-imported (allowImported)",
            );
        }
        let before = source.suite().algorithm();
        if is_weaker(*algorithm, before) && !self.allow_weaker {
            return refuse(
                format!("is {algorithm}, which is weaker than {before}"),
                "--allow-weaker (allowWeaker)",
            );
        }
        Ok(())
    }
}

fn target(call: &Call, name: &str) -> Result<Option<KeyName>> {
    (!name.is_empty()).then(|| call.key(name)).transpose()
}

/// The audit log must say where data went, as well as where it came from.
fn destination(envelope: &Envelope) -> Subject {
    Subject {
        key: Some(envelope.key_name().clone()),
        version: Some(envelope.version()),
        ..Subject::default()
    }
}

/// X-Wing holds ML-KEM-768 whole, so a draft ranks with a standard.
fn is_weaker(target: Algorithm, source: Algorithm) -> bool {
    let standing = |algorithm: Algorithm| match algorithm.info().status {
        Status::Standard | Status::Draft => 2,
        Status::Research => 1,
        _ => 0,
    };
    standing(target) < standing(source)
        || target.info().claimed_category < source.info().claimed_category
}
