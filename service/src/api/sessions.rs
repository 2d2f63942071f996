//! The receiving side of HPKE's secret export.
//!
//! As in a plain decapsulation, an altered `enc` gives an unrelated secret and no error.

use bytes::Bytes;
use kemd_core::{Algorithm, SharedSecret};
use kemd_formats::KeyName;
use kemd_formats::hpke::{Aead, Exporter, Kdf, Suite};
use kemd_formats::session::Offer;
use kemd_formats::text::is_same_name;
use kemd_proto::v1;

use super::app::App;
use super::call::Call;
use super::fields;
use super::message::{blame_envelope, open_failed};
use super::recover::Wanted;
use crate::model::error::{Reason, Result};
use crate::model::record::Purpose;

/// What the sender made.
enum Opening {
    Offer(Offer),
    /// With no AEAD, the suite is the export-only one.
    Hpke(Kdf, Option<Aead>),
}

impl App {
    pub(crate) async fn export_secret(
        &self,
        call: &Call,
        request: v1::ExportSecretRequest,
    ) -> Result<v1::ExportSecretResponse> {
        let name = call.key(&request.name)?;
        let len = fields::secret_len(request.length)?;
        if request.info.len().max(request.context.len()) > MAX_CONTEXT_LEN {
            return Err(Reason::InvalidArgument.because(format!(
                "the context and the info may each have at most {MAX_CONTEXT_LEN} bytes; hash a longer one"
            )));
        }
        let (opening, wanted) = Opening::of(&name, &request)?;
        let version = wanted.version;
        let wanted = [Ok(wanted)];
        let recovered = (self.recover(call, Purpose::Envelope, Some(&name), &wanted)).await;
        let item = &recovered[0];

        let secret = match (&item.secret, item.subject.algorithm) {
            (Ok(secret), Some(algorithm)) => opening.export(algorithm, secret, &request, len),
            (Err(error), _) if matches!(opening, Opening::Offer(_)) => {
                Err(blame_envelope(error.clone()))
            }
            (secret, _) => Err(secret.clone().err().unwrap_or_else(open_failed)),
        };
        call.tally([item.fared(&secret)]);
        Ok(v1::ExportSecretResponse {
            secret: secret?,
            version,
        })
    }
}

impl Opening {
    fn of(name: &KeyName, request: &v1::ExportSecretRequest) -> Result<(Self, Wanted)> {
        let v1::ExportSecretRequest {
            version,
            enc,
            info,
            kdf,
            aead,
            fingerprint,
            ..
        } = request;
        if request.offer.is_empty() {
            let has_aead = !is_same_name(aead, "export-only");
            let aead = has_aead.then(|| fields::or_default(aead)).transpose()?;
            let wanted = Wanted::new(name, *version, fingerprint, enc.clone())?;
            return Ok((Self::Hpke(fields::or_default(kdf)?, aead), wanted));
        }
        let others = [
            enc.len(),
            info.len(),
            kdf.len(),
            aead.len(),
            fingerprint.len(),
        ];
        if *version != 0 || others != [0; 5] {
            return Err(Reason::InvalidArgument.because(
                "an offer says everything but the context and the length; leave the other fields out",
            ));
        }
        let offer = Offer::parse(&request.offer).ok();
        let offer = (offer.filter(|offer| offer.key_name() == name)).ok_or_else(open_failed)?;
        let wanted = Wanted {
            name: name.clone(),
            version: offer.version(),
            fingerprint: Some(offer.fingerprint()),
            ciphertext: Bytes::copy_from_slice(offer.enc()),
            is_joined: false,
        };
        Ok((Self::Offer(offer), wanted))
    }

    fn export(
        &self,
        algorithm: Algorithm,
        secret: &SharedSecret,
        request: &v1::ExportSecretRequest,
        len: usize,
    ) -> Result<Bytes> {
        let export = |suite: Exporter| suite.export(secret, &request.info, &request.context, len);
        let exported = match *self {
            Self::Offer(ref offer) => offer.export(secret, &request.context, len),
            Self::Hpke(kdf, Some(aead)) => export(Suite::new(algorithm, kdf, aead).into()),
            Self::Hpke(kdf, None) => export(Exporter::without_aead(algorithm, kdf)),
        };
        (exported.map(Bytes::from_owner)).map_err(|error| Reason::InvalidArgument.because(error))
    }
}

/// HKDF hashes the context again for each block of output, on the async thread.
const MAX_CONTEXT_LEN: usize = 1024;
