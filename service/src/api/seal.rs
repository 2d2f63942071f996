//! Sealing envelopes here, for senders that cannot do it themselves.

use bytes::Bytes;
use kemd_core::{EncapsulationKey, Random, SystemRandom};
use kemd_formats::Envelope;
use kemd_formats::hpke::{Aead, Kdf};
use kemd_proto::{MAX_REQUEST_BYTES, v1};
use zeroize::Zeroizing;

use super::app::App;
use super::batch::{limit_batch, refuse_whole};
use super::call::{Call, outcome_of};
use super::fields;
use super::tally::Fared;
use crate::engine::Work;
use crate::keys::Pinned;
use crate::model::error::{Reason, Result};
use crate::model::record::{Purpose, VersionRecord};

/// Something to seal, and to whom.
pub(super) struct Plain {
    pub(super) target: Pinned<EncapsulationKey>,
    pub(super) suite: (Kdf, Aead),
    pub(super) aad: Bytes,
    pub(super) plaintext: Bytes,
}

impl App {
    pub(crate) async fn seal(
        &self,
        call: &Call,
        request: v1::SealRequest,
    ) -> Result<v1::SealResponse> {
        let request = v1::BatchSealRequest {
            name: request.name,
            items: vec![v1::SealItem {
                plaintext: request.plaintext,
                aad: request.aad,
            }],
            version: request.version,
            kdf: request.kdf,
            aead: request.aead,
        };
        let sealed = self.seal_items(call, request).await?.pop();
        let envelope = sealed.expect("one result for one item")?;
        Ok(v1::SealResponse {
            envelope: envelope.to_bytes().into(),
            version: envelope.version(),
        })
    }

    pub(crate) async fn batch_seal(
        &self,
        call: &Call,
        request: v1::BatchSealRequest,
    ) -> Result<v1::EnvelopeResults> {
        let sealed = self.seal_items(call, request).await?;
        refuse_whole(sealed.iter())?;
        Ok(v1::EnvelopeResults {
            results: sealed.into_iter().map(result_of).collect(),
        })
    }

    pub(crate) async fn generate_data_key(
        &self,
        call: &Call,
        request: v1::GenerateDataKeyRequest,
    ) -> Result<v1::DataKey> {
        call.key(&request.name)?;
        let mut key = Zeroizing::new(vec![0; fields::secret_len(request.length)?]);
        (SystemRandom.fill(&mut key)).map_err(|error| Reason::Internal.because(error))?;
        let plaintext = Bytes::from_owner(key);
        let seal = v1::SealRequest {
            name: request.name,
            plaintext: plaintext.clone(),
            aad: request.aad,
            ..Default::default()
        };
        let v1::SealResponse { envelope, version } = self.seal(call, seal).await?;
        Ok(v1::DataKey {
            plaintext: if request.without_plaintext {
                Bytes::new()
            } else {
                plaintext
            },
            envelope,
            version,
        })
    }

    async fn seal_items(
        &self,
        call: &Call,
        request: v1::BatchSealRequest,
    ) -> Result<Vec<Result<Envelope>>> {
        let target = (self.version_to_send_to(call, &request.name, request.version)).await?;
        target.key.require_purpose(Purpose::Envelope)?;
        limit_batch(call, request.items.len())?;
        let suite = (
            fields::or_default(&request.kdf)?,
            fields::or_default(&request.aead)?,
        );
        let plain = |v1::SealItem { plaintext, aad }| {
            if plaintext.len() + aad.len() > MAX_PLAINTEXT {
                return Err(Reason::InvalidArgument.because(
                    "an envelope holds at most 4 MiB, with its aad; use a data key or a sealed file",
                ));
            }
            Ok(Plain {
                target: target.clone(),
                suite,
                aad,
                plaintext,
            })
        };
        let plain: Vec<_> = request.items.into_iter().map(plain).collect();
        call.spend(self.price_of_sealing(&plain))?;
        let sealed = self.seal_each(call, plain).await?;

        self.count_for_team(call, &target.key, sealed.iter().flatten().count() as u64);
        let subject = self.sent_to(&target.record);
        call.tally(sealed.iter().map(|envelope| Fared {
            subject: &subject,
            outcome: outcome_of(envelope),
            len: 0,
        }));
        Ok(sealed)
    }

    pub(super) fn price_of_sealing(&self, items: &[Result<Plain>]) -> u64 {
        let price = |item: &Plain| self.work_of(item).price();
        items.iter().flatten().map(price).sum()
    }

    /// Seals on the software driver's workers, a short job at a time. The caller has been charged.
    pub(super) async fn seal_each(
        &self,
        call: &Call,
        items: Vec<Result<Plain>>,
    ) -> Result<Vec<Result<Envelope>>> {
        let bytes: usize = items.iter().flatten().map(Plain::sealed_len).sum();
        if bytes > MAX_REQUEST_BYTES && items.len() > 1 {
            return Err(Reason::BatchTooLarge.because(format!(
                "the envelopes of a batch may take 8 MiB, and these would take {bytes} bytes; split it"
            )));
        }
        // The envelopes and their encoding, which may be base64.
        call.hold(bytes * 5 / 2)?;

        let (mut sealed, mut items) = (Vec::with_capacity(items.len()), items.into_iter());
        while items.len() > 0 {
            let (mut job, mut work) = (Vec::new(), Work::default());
            while !work.fills_a_job()
                && let Some(item) = items.next()
            {
                item.iter().for_each(|item| work.add(self.work_of(item)));
                job.push(item);
            }
            let has_work = job.iter().any(Result::is_ok);
            let seal = move || Vec::from_iter(job.into_iter().map(|item| item?.seal()));
            sealed.extend(match has_work {
                true => (self.engine.software().run(&call.ticket(), work, seal)).await?,
                false => seal(),
            });
        }
        Ok(sealed)
    }

    fn work_of(&self, item: &Plain) -> Work {
        let mut work = self.engine.work(item.target.record.algorithm);
        work.add(Work::of_aead(item.plaintext.len() + item.aad.len()));
        work
    }
}

impl Plain {
    fn seal(self) -> Result<Envelope> {
        let (VersionRecord { name, version, .. }, key) = (&self.target.record, &self.target.half);
        let (kdf, aead) = self.suite;
        Envelope::seal(name, *version, key, kdf, aead, &self.aad, &self.plaintext)
            .map_err(|error| Reason::Internal.because(error))
    }

    /// At most.
    fn sealed_len(&self) -> usize {
        MAX_HEADER_AND_TAG
            + self.target.record.algorithm.info().ciphertext_len
            + self.plaintext.len()
    }
}

pub(super) fn result_of(sealed: Result<Envelope>) -> v1::EnvelopeResult {
    match sealed {
        Ok(envelope) => v1::EnvelopeResult {
            envelope: envelope.to_bytes().into(),
            name: envelope.key_name().to_string(),
            version: envelope.version(),
            error: None,
        },
        Err(error) => v1::EnvelopeResult {
            error: Some(error.into()),
            ..Default::default()
        },
    }
}

/// So that the envelope fits in an Open request on either protocol.
const MAX_PLAINTEXT: usize = 4 << 20;
const MAX_HEADER_AND_TAG: usize = 192;
