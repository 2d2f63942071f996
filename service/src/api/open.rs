//! Opening HPKE messages and envelopes.

use bytes::Bytes;
use kemd_formats::KeyName;
use kemd_proto::v1;
use kemd_proto::v1::open_result::Outcome;

use super::app::App;
use super::batch::{limit_batch, refuse_whole};
use super::call::Call;
use super::message::{Message, blame_envelope, open_failed};
use super::recover::Recovered;
use crate::engine::Work;
use crate::model::error::Result;
use crate::model::record::Purpose;

impl App {
    pub(crate) async fn open(
        &self,
        call: &Call,
        request: v1::OpenRequest,
    ) -> Result<v1::OpenResponse> {
        let v1::OpenRequest {
            name,
            version,
            enc,
            ciphertext,
            info,
            aad,
            kdf,
            aead,
            fingerprint,
            envelope,
        } = request;
        let message = Message::new(v1::OpenItem {
            version,
            enc,
            ciphertext,
            info,
            aad,
            kdf,
            aead,
            fingerprint,
            envelope,
        });
        let (name, version) = match &message {
            Ok(Message::Envelope { envelope, .. }) if name.is_empty() => {
                (call.key(envelope.key_name().as_str())?, envelope.version())
            }
            Ok(Message::Envelope { envelope, .. }) => (call.key(&name)?, envelope.version()),
            Err(error) if name.is_empty() => return call.require_right().and(Err(error.clone())),
            _ => (call.key(&name)?, version),
        };
        let plaintext = self
            .open_all(call, &name, &[message])
            .await?
            .pop()
            .expect("one result for one item")?;
        Ok(v1::OpenResponse {
            plaintext,
            name: name.to_string(),
            version,
        })
    }

    pub(crate) async fn batch_open(
        &self,
        call: &Call,
        request: v1::BatchOpenRequest,
    ) -> Result<v1::BatchOpenResponse> {
        let name = call.key(&request.name)?;
        limit_batch(call, request.items.len())?;
        let plaintexts = self
            .open_all(
                call,
                &name,
                &request
                    .items
                    .into_iter()
                    .map(Message::new)
                    .collect::<Vec<_>>(),
            )
            .await?;
        let result = |plaintext: Result<Bytes>| v1::OpenResult {
            outcome: Some(
                plaintext.map_or_else(|error| Outcome::Error(error.into()), Outcome::Plaintext),
            ),
        };
        Ok(v1::BatchOpenResponse {
            results: plaintexts.into_iter().map(result).collect(),
        })
    }

    async fn open_all(
        &self,
        call: &Call,
        name: &KeyName,
        messages: &[Result<Message>],
    ) -> Result<Vec<Result<Bytes>>> {
        let (recovered, plaintexts) = self.open_each(call, Some(name), messages).await?;
        let fared = recovered.iter().zip(&plaintexts);
        call.tally(fared.map(|(item, plaintext)| item.fared(plaintext)));
        refuse_whole(plaintexts.iter())?;
        Ok(plaintexts)
    }

    /// How each message's decapsulation fared, and its plaintext. The caller tallies them.
    pub(super) async fn open_each(
        &self,
        call: &Call,
        key: Option<&KeyName>,
        messages: &[Result<Message>],
    ) -> Result<(Vec<Recovered>, Vec<Result<Bytes>>)> {
        let bytes: usize = messages.iter().flatten().map(Message::len).sum();
        call.hold(bytes)?;
        let wanted: Vec<_> = messages
            .iter()
            .map(|message| message.as_ref().map_err(Clone::clone)?.wanted(key))
            .collect();
        let recovered = self.recover(call, Purpose::Envelope, key, &wanted).await;
        // Only now: a large message could otherwise leave nothing to pay for its decapsulation.
        call.owe(Work::of_aead(bytes).price());

        let open = |(message, item): (&Result<Message>, &Recovered)| match (
            message,
            &item.secret,
            item.subject.algorithm,
        ) {
            (Ok(message), Ok(secret), Some(algorithm)) => {
                message.open(algorithm, secret).map(Bytes::from_owner)
            }
            (Ok(Message::Envelope { .. }), Err(error), _) => Err(blame_envelope(error.clone())),
            (_, secret, _) => Err(secret.clone().err().unwrap_or_else(open_failed)),
        };
        let plaintexts = messages.iter().zip(&recovered).map(open).collect();
        Ok((recovered, plaintexts))
    }
}
