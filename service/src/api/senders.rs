//! Public keys, and encapsulating to them.

use bytes::Bytes;
use kemd_core::{EncapsulationKey, SystemRandom};
use kemd_formats::keys::{PublicKeyFormat, encode_public_key};
use kemd_proto::v1;

use super::app::App;
use super::call::{Call, outcome_of};
use super::fields;
use super::tally::Fared;
use crate::install::settings::Settings;
use crate::keys::Pinned;
use crate::model::error::{Reason, Result};
use crate::model::record::{Purpose, VersionRecord};
use crate::telemetry::Subject;

impl App {
    pub(crate) async fn get_public_key(
        &self,
        call: &Call,
        request: v1::GetPublicKeyRequest,
    ) -> Result<v1::PublicKey> {
        let version = self
            .version_to_send_to(call, &request.name, request.version)
            .await?;
        // The message and its encoding, which may be base64.
        call.hold(version.half.as_bytes().len() * 5 / 2)?;
        describe_public_key(&version, &request.format, &self.settings)
    }

    pub(crate) async fn encapsulate(
        &self,
        call: &Call,
        request: v1::EncapsulateRequest,
    ) -> Result<v1::EncapsulateResponse> {
        let version = self
            .version_to_send_to(call, &request.name, request.version)
            .await?;
        version.key.require_purpose(Purpose::Decapsulate)?;
        let record = &version.record;
        call.hold(record.algorithm.info().ciphertext_len * 5 / 2)?;

        let (key, work) = (version.clone(), self.engine.work(record.algorithm));
        let result = async {
            call.spend(work.price())?;
            let encapsulate = move || key.half.encapsulate(&mut SystemRandom);
            let made = (self
                .engine
                .software()
                .run(&call.ticket(), work, encapsulate))
            .await?;
            made.map_err(|error| Reason::Internal.because(error))
        };
        let result = result.await;
        call.tally([Fared {
            subject: &self.sent_to(record),
            outcome: outcome_of(&result),
            len: 0,
        }]);
        let (ciphertext, secret) = result?;
        self.count_for_team(call, &version.key, 1);
        Ok(v1::EncapsulateResponse {
            version: record.version,
            ciphertext: ciphertext.into(),
            shared_secret: Bytes::from_owner(secret),
            fingerprint: record.fingerprint.to_string(),
        })
    }

    pub(super) fn sent_to(&self, record: &VersionRecord) -> Subject {
        Subject {
            key: Some(record.name.clone()),
            version: Some(record.version),
            algorithm: Some(record.algorithm),
            driver: Some(self.engine.software().driver.name()),
        }
    }

    pub(super) async fn version_to_send_to(
        &self,
        call: &Call,
        name: &str,
        version: u32,
    ) -> Result<Pinned<EncapsulationKey>> {
        let name = if version == 0 {
            call.key(name)?
        } else {
            call.key_version(name, version)?
        };
        let version = self
            .keys
            .cache
            .public(
                &name,
                Some(version).filter(|&version| version > 0),
                call.lookup(),
            )
            .await?;
        call.note_version(version.record.version, version.record.algorithm);
        Ok(version)
    }
}

pub(super) fn describe_public_key(
    version: &Pinned<EncapsulationKey>,
    format: &str,
    settings: &Settings,
) -> Result<v1::PublicKey> {
    let format = fields::optional(format)?.unwrap_or(PublicKeyFormat::Raw);
    if format == PublicKeyFormat::Age {
        // age cannot know that nothing would ever open its files.
        version.key.require_purpose(Purpose::Envelope)?;
    }
    let (record, raw) = (&version.record, version.half.as_bytes());
    let public_key = encode_public_key(record.algorithm, raw, format)
        .map_err(|error| Reason::InvalidArgument.because(error))?;
    Ok(v1::PublicKey {
        name: record.name.to_string(),
        version: record.version,
        algorithm: record.algorithm.name().into(),
        public_key: public_key.into(),
        fingerprint: record.fingerprint.to_string(),
        format: format.name().into(),
        cache_lifetime: Some(settings.keys.public_key_lifetime.0.into()),
        purpose: version.key.purpose.to_string(),
    })
}
