//! Raw decapsulation, of one ciphertext or a batch.

use bytes::Bytes;
use kemd_core::SharedSecret;
use kemd_formats::KeyName;
use kemd_proto::v1;
use kemd_proto::v1::decapsulate_result::Outcome;
use zeroize::Zeroizing;

use super::app::App;
use super::batch::{limit_batch, refuse_whole};
use super::call::Call;
use super::recover::{Recovered, Wanted};
use crate::model::error::Result;
use crate::model::record::Purpose;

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
        call.tally(recovered.iter().map(|item| item.fared(&item.secret)));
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
}
