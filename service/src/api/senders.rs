//! The calls that need only the public key.

use bytes::Bytes;
use kemd_core::{EncapsulationKey, SystemRandom};
use kemd_formats::keys::{PublicKeyFormat, encode_public_key};
use kemd_proto::v1;

use super::app::App;
use super::call::{Call, outcome_of};
use super::fields;
use super::tally::Fared;
use crate::keys::Pinned;
use crate::model::error::{Reason, Result};
use crate::model::record::Purpose;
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
        let format = fields::optional(&request.format)?.unwrap_or(PublicKeyFormat::Raw);
        let (record, raw) = (&version.record, version.half.as_bytes());
        // The message and its encoding, which may be base64.
        call.hold(raw.len() * 5 / 2)?;
        let public_key = encode_public_key(record.algorithm, raw, format)
            .map_err(|error| Reason::InvalidArgument.because(error))?;
        Ok(v1::PublicKey {
            name: record.name.to_string(),
            version: record.version,
            algorithm: record.algorithm.name().into(),
            public_key: public_key.into(),
            fingerprint: record.fingerprint.to_string(),
            format: format.name().into(),
            cache_lifetime: Some(self.settings.keys.public_key_lifetime.0.into()),
            purpose: version.key.purpose.to_string(),
        })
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

        let result = self
            .with_public_key(call, &version, |version| {
                version.half.encapsulate(&mut SystemRandom)
            })
            .await;
        let subject = Subject {
            key: Some(record.name.clone()),
            version: Some(record.version),
            algorithm: Some(record.algorithm),
            driver: Some(self.engine.software().driver.name()),
        };
        call.tally([Fared {
            subject: &subject,
            outcome: outcome_of(&result),
            len: 0,
        }]);
        let (ciphertext, secret) = result?;
        Ok(v1::EncapsulateResponse {
            version: record.version,
            ciphertext: ciphertext.into(),
            shared_secret: Bytes::from_owner(secret),
            fingerprint: record.fingerprint.to_string(),
        })
    }

    /// Runs one public-key operation on the software driver's workers, in the caller's turn.
    pub(super) async fn with_public_key<
        T: Send + 'static,
        E: std::fmt::Display + Send + 'static,
    >(
        &self,
        call: &Call,
        version: &Pinned<EncapsulationKey>,
        operation: impl FnOnce(&Pinned<EncapsulationKey>) -> Result<T, E> + Send + 'static,
    ) -> Result<T> {
        let (version, work) = (version.clone(), self.engine.work(version.record.algorithm));
        call.spend(work.price())?;
        let result = self
            .engine
            .software()
            .run(&call.ticket(), work, move || operation(&version))
            .await?;
        result.map_err(|error| Reason::Internal.because(error))
    }

    async fn version_to_send_to(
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
